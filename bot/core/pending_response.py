"""Responses to a pending effect: who may press a button, and which targets it covers."""

from collections.abc import Iterable, Sequence
from typing import Any

from bot.core import roll_events
from bot.core.context import Context
from bot.core.pending_effect import PendingEffect, get_pending_effect
from bot.core.pending_render import append_question
from bot.core.pending_rolls import save_pending_effect
from bot.core.roll_followup import render_current_roll
from bot.model.entity_ref import EntityRef
from bot.model.roll import VOID, Roll
from bot.model.visibility import VisibleRoll
from bot.ui import pagination
from bot.ui.markdown import strip_markdown
from bot.ui.reply import Reply, SelectMenu, SelectOption
from rules.dice.random_source import Draw
from rules.refusal import Refusal
from rules.value_type import value_type

_ALL_TARGETS = "all"


@value_type
class EffectResponse:
    """One press of the button `label` on the pending `effect` of `visible_roll`."""

    ctx: Context
    visible_roll: VisibleRoll
    effect: PendingEffect[Any]
    label: str

    @property
    def roll(self) -> Roll:
        return self.visible_roll.roll

    def save_effect(self, effect: PendingEffect[Any], draws: Sequence[Draw] = ()) -> VisibleRoll:
        """Store the updated `effect` as an event of the roll, with any dice that it drew."""
        return save_pending_effect(self.ctx, self.visible_roll, self.label, effect, draws)

    def ask_choice(
        self,
        visible_roll: VisibleRoll,
        index: int,
        question: str,
        placeholder: str,
        options: Iterable[SelectOption],
    ) -> Reply:
        """Show `visible_roll`, and ask the caller `question` about the target at `index`.

        A selection executes the response again, with the option's value as its `choice`.
        """
        indexed_options = [option._replace(value=f"{index}.{option.value}") for option in options]
        return append_question(
            render_current_roll(self.ctx, visible_roll),
            question,
            self.build_menu(placeholder, indexed_options),
        )

    def build_menu(self, placeholder: str, options: Sequence[SelectOption]) -> SelectMenu:
        arguments = (self.visible_roll.campaign_id, self.roll.ref, self.effect.revision, self.label)
        return SelectMenu(placeholder, "blow_pick", arguments, options)


def handle_response(
    ctx: Context,
    campaign_id: int,
    roll_ref: EntityRef,
    revision: int,
    label: str,
    selected_value: str = "",
) -> Reply:
    """Execute the response `label` to a roll's pending effect, or ask for its target.

    `selected_value` is a target index or `all`, optionally followed by a dot and a choice.
    """
    visible_roll = roll_events.get_roll_by_ref(ctx, campaign_id, roll_ref)
    roll = visible_roll.roll
    if not ((effect := get_pending_effect(roll)) and roll.is_public):
        raise Refusal("That roll has nothing to apply.")
    response = EffectResponse(ctx, visible_roll, effect, label)
    page = pagination.parse_page_choice(selected_value)
    selector, _, choice = selected_value.partition(".") if page is None else ("", "", "")
    states = effect.target_states
    available = [
        index for index in range(len(states)) if label in effect.list_responses(roll, index)
    ]
    selected = [index for index in available if selector in ("", _ALL_TARGETS, str(index))]
    if roll.find_event(VOID) or revision != effect.revision or not selected:
        return render_current_roll(ctx, visible_roll)
    played = _list_played_indices(response)
    has_responded = any(states[index].is_resolved for index in played)
    permitted = [index for index in available if ctx.is_gm or index in played]
    if {*selected}.isdisjoint(permitted):
        if has_responded:
            return render_current_roll(ctx, visible_roll)
        role = "attacker" if effect.is_attacker_response(label) else "target"
        raise Refusal(f"Only the {role}'s player or a GM can press {label}.")
    participants = effect.load_participants(ctx, roll)
    permitted = [index for index in permitted if states[index].character in participants]
    if not (indices := [index for index in selected if index in permitted]):
        raise Refusal("That character is no longer in this campaign.")
    is_batch = effect.is_batch_response(label)
    if selector:
        needs_menu = len(indices) > 1 and not is_batch
    elif page is not None:
        needs_menu = True
    elif not is_batch or effect.is_attacker_response(label):
        needs_menu = len(indices) > 1
    elif played_indices := [index for index in indices if index in played]:
        indices, needs_menu = played_indices, False
    else:
        # A GM's repeated press must not go on to respond for a player.
        needs_menu = has_responded or len(indices) > 1
    if needs_menu:
        return _append_target_menu(response, render_current_roll(ctx, visible_roll), indices, page)
    reply = effect.execute_response(response, indices, choice)
    remaining = [index for index in permitted if index not in indices]
    if selector and is_batch and remaining:
        return _append_target_menu(response, reply, remaining)
    return reply


def _list_played_indices(response: EffectResponse) -> list[int]:
    """Return the targets whose responder the caller plays. A GM plays those with no owner."""
    ctx, effect, roll = response.ctx, response.effect, response.roll
    participants = effect.load_participants(ctx, roll)
    responders = (
        participants.get(effect.get_responder_number(roll, index, response.label))
        for index in range(len(effect.target_states))
    )
    return [
        index
        for index, responder in enumerate(responders)
        if (responder.is_owned_by(ctx.caller.user) if responder and responder.owner else ctx.is_gm)
    ]


def _append_target_menu(
    response: EffectResponse, reply: Reply, indices: Sequence[int], page: int | None = None
) -> Reply:
    effect = response.effect
    options = [
        SelectOption(
            state.get_display_name(response.ctx.is_gm),
            str(index),
            strip_markdown(effect.describe_pending(state)),
        )
        for index, state in enumerate(effect.target_states)
        if index in indices
    ]
    if len(indices) > 1 and effect.is_batch_response(response.label):
        options.insert(0, SelectOption(f"All {len(indices)}", _ALL_TARGETS))
    menu = pagination.paginate_menu(
        response.build_menu("Choose a target", ()), options, lambda option: option, page
    )
    question = f"Choose the target for **{response.label}** on roll {response.roll.number}."
    return append_question(reply, question, menu)
