"""Opposed checks. The challenger rolls first, and the winner is derived from the rolls."""

from dataclasses import replace

from bot.core import access, roll_render
from bot.core.character_selector import select_by_name
from bot.core.context import Context
from bot.features.contests import deferred_check, opponent_service
from bot.features.contests.models import Contest
from bot.features.contests.render import find_character_info, list_spend_buttons, sanitize_label
from bot.model.character import Character
from bot.model.entity_ref import EntityRef
from bot.model.roll import VOID, Secret
from bot.ui.markdown import (
    escape_markdown,
    truncate_text,
)
from bot.ui.reply import Button, Message, Reply, build_reply
from rules import modifiers
from rules.modifiers import Modifier
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

_MAX_BUTTON_NAME_LENGTH = 40


@value_type(kw_only=True)
class ContestRequest:
    """The options of `/contest`."""

    skill: str
    rival_name: str
    rival_skill: str | None
    modifier: Modifier
    rival_modifier: Modifier
    character_name: str | None


def start_contest(ctx: Context, request: ContestRequest) -> Reply:
    """Roll the challenger's check and post the contest.

    An NPC's check is rolled immediately if possible. Otherwise the contest is left pending.
    """
    character = access.get_playable_character(ctx, request.character_name)
    rival = select_by_name(ctx, request.rival_name)
    hidden_modifier = request.rival_modifier
    if modifiers.get_modifier_parts(hidden_modifier):
        ctx.require_gm("give `their_modifier`")
    _validate_contestants(character, rival)
    challenger_check = deferred_check.parse_deferred_check(
        ctx, character, request.skill, request.modifier
    )
    if not (rival_text := request.rival_skill or challenger_check.base_name):
        raise Refusal(
            f"{quote_user_text(request.skill)} applies only to your side. In `their`, say what "
            f"{quote_user_text(rival.name)} rolls."
        )
    # A game with its own grammar resolves the name again for each sheet.
    is_same_check = not (
        request.rival_skill
        or challenger_check.dice
        or challenger_check.get_game(ctx, character).check_names
    )
    source = challenger_check.copy_for_opponent(ctx, character) if is_same_check else rival_text
    rival_check, rival_roll = opponent_service.prepare_check(
        ctx, rival, source, challenger_check, hidden_modifier
    )
    visible_rolls = [
        deferred_check.roll_as_owner(
            ctx, character, challenger_check.prepare_roll(ctx, character, None, Modifier())
        )
    ]
    is_immediate = rival.npc and rival_roll is not None
    if rival_roll and is_immediate:
        # Totals that a player can request repeatedly would disclose the NPC's skill.
        visible_rolls.append(
            deferred_check.roll_as_owner(ctx, rival, rival_roll, None if ctx.is_gm else Secret.GM)
        )
    reply = Contest(
        by=ctx.caller.user,
        rolls=tuple(visible_roll.roll.number for visible_roll in visible_rolls),
        challenger=character.number,
        rival=rival.number,
        due=None if is_immediate else rival_check,
        hidden=Modifier() if is_immediate else hidden_modifier,
    ).post_check(ctx)
    if modifiers.get_modifier_parts(hidden_modifier) and not is_immediate:
        note = Message(
            f"The players will not see {escape_markdown(rival.name)}'s {hidden_modifier.total:+}."
        )
        return reply.prepend_messages(note)
    return reply


def _validate_contestants(challenger: Character, rival: Character) -> None:
    if challenger.number == rival.number:
        raise Refusal(
            f"{quote_user_text(challenger.name)} cannot be on both sides. Name another character "
            "in `against`."
        )
    if rival.retired:
        raise Refusal(f"{quote_user_text(rival.name)} is retired.")
    if challenger.system != rival.system:
        raise Refusal(
            f"{quote_user_text(challenger.name)} and {quote_user_text(rival.name)} are from "
            "different games, so they cannot roll against each other."
        )


def answer_contest(ctx: Context, campaign_id: int, ref: EntityRef) -> Reply:
    """Roll the rival's pending check."""
    contest = Contest.load_by_ref(ctx, campaign_id, ref)
    if not contest.due:
        return contest.render_unchanged(ctx, ref.number)
    rival = access.require_playable(ctx, access.get_character_by_number(ctx, contest.rival))
    if not [
        visible_roll
        for visible_roll in contest.load_rolls(ctx)
        if not visible_roll.roll.find_event(VOID)
    ]:
        raise Refusal("The challenger's roll is void or hidden from you. Press Decline.")
    if rival.npc:
        opponent_service.validate_deferred_check(ctx, rival, contest.due)
    prepared_roll = contest.due.prepare_roll(ctx, rival, None, contest.hidden)
    # An NPC's side waits only if a player chose it, and the total of `1d1+@HP` is a sheet value.
    visible_roll = deferred_check.roll_as_owner(
        ctx, rival, prepared_roll, Secret.GM if rival.npc else None
    )
    return replace(contest, due=None, hidden=Modifier()).save_update(ctx, ref.number, visible_roll)


def decline_contest(ctx: Context, campaign_id: int, ref: EntityRef) -> Reply:
    """Decline as the rival's owner or a GM. The challenger may not, having seen their roll."""
    contest = Contest.load_by_ref(ctx, campaign_id, ref)
    if not contest.is_pending:
        return contest.render_unchanged(ctx, ref.number)
    rival = find_character_info(ctx, contest.rival)
    if not (rival and rival.is_owned_by(ctx.caller.user)):
        ctx.require_gm("decline a contest for the challenged character")
    return replace(contest, due=None, hidden=Modifier(), declined=True).save_update(ctx, ref.number)


def refresh_contest(ctx: Context, campaign_id: int, ref: EntityRef) -> Reply:
    """Render the contest's current state."""
    return Contest.load_by_ref(ctx, campaign_id, ref).render_unchanged(ctx, ref.number)


def resolve_spend_button(
    ctx: Context, campaign_id: int, ref: EntityRef, label: str
) -> Button | Reply:
    """Return the roll's own button that the shared spend button `label` refers to.

    If that is ambiguous or out of date, return the reply to send instead.
    """
    contest = Contest.load_by_ref(ctx, campaign_id, ref)
    visible_rolls = contest.load_rolls(ctx)
    caller_rolls = [
        visible_roll
        for visible_roll in visible_rolls
        if visible_roll.roll.roller.id == ctx.caller.user.id
    ]
    if not caller_rolls:
        ctx.require_gm("spend on someone else's roll")
    candidates = [
        (visible_roll.roll, button)
        for visible_roll in (visible_rolls if ctx.is_gm else caller_rolls)
        for button in list_spend_buttons(ctx, visible_roll)
        if sanitize_label(button.label) == label and not contest.declined
    ]
    if not candidates:
        if any(
            sanitize_label(button.label) == label
            for visible_roll in visible_rolls
            for button in list_spend_buttons(ctx, visible_roll)
        ):
            raise Refusal(f"{quote_user_text(label)} cannot be spent on your roll now.")
        return contest.render_unchanged(ctx, ref.number)
    if len(candidates) == 1 and candidates[0][0].roller.id == ctx.caller.user.id:
        return candidates[0][1]
    buttons = [
        button._replace(
            label=f"For {truncate_text(roll_render.get_actor_name(roll), _MAX_BUTTON_NAME_LENGTH)}"
        )
        for roll, button in candidates
    ]
    result = contest.render_state(ctx, ref.number).result
    return build_reply(f"{escape_markdown(label)}: on whose roll?", buttons=buttons, result=result)
