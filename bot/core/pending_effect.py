"""The interface of a pending effect: a roll's change to its targets, which awaits **Apply**.

Most results subclass `core.pending_result.PendingResult`, which implements it.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

from bot.core import character_selector
from bot.core.context import Context
from bot.core.pending import PendingAction, load_character_infos
from bot.core.results import RollResult
from bot.model.caller import User
from bot.model.character import Character, CharacterInfo
from bot.model.roll import REVEAL, VOID, Redaction, Roll
from bot.model.visibility import Viewer, VisibleRoll
from bot.store import characters
from bot.ui.markdown import format_bold, format_mentions, join_with_dots
from bot.ui.reply import Button, ButtonStyle, Message, Reply
from rules import limits, text_parsing
from rules.value_type import value_type
lazy from bot.core import pending_rolls
lazy from bot.core.pending_response import EffectResponse

APPLY = "Apply"
DECLINE = "Decline"


@value_type(kw_only=True)
class EffectTarget(ABC):
    """A target's `character` number and its state. A `hidden` name is not shown to players."""

    character: int
    name: str
    npc: bool = False
    hidden: bool = False

    @property
    @abstractmethod
    def is_pending(self) -> bool:
        """Whether the target still needs a response on this roll."""

    @property
    @abstractmethod
    def is_resolved(self) -> bool:
        """Whether the effect has been applied or declined."""

    def get_display_name(self, show_details: bool = False) -> str:
        """Return the name, or "Someone" if it is hidden and `show_details` is false."""
        return "Someone" if self.hidden and not show_details else self.name

    def validate_fields(self) -> None:
        limits.check_range(self.character, min_value=1)
        text_parsing.check_lines(self.name)


def build_targets[T: EffectTarget](
    ctx: Context, target_type: type[T], targets: Sequence[Character]
) -> tuple[T, ...]:
    """Build a `target_type` for each target, hiding names that this channel has not seen."""
    hidden_numbers = {character.number for character in targets if not character.known}
    if hidden_numbers:
        channel_viewer = Viewer(None, is_gm=False, only_channel_id=ctx.caller.channel_id)
        known_characters = characters.list_characters(
            ctx.tx, ctx.campaign.id, channel_viewer, numbers=[*hidden_numbers]
        )
        hidden_numbers -= {
            character.number
            for character in (*known_characters, *character_selector.list_tracked_hidden_npcs(ctx))
        }
    return tuple(
        target_type(
            character=character.number,
            name=character.name,
            npc=character.npc,
            hidden=character.number in hidden_numbers,
        )
        for character in targets
    )


class PendingEffect[T: EffectTarget](ABC):
    """The part of a stored result that awaits a response for each of its `target_states`.

    A response is the label of a button. `apply_effects`, `revert_effects` and `append_followups`
    implement the methods of `RollResult`, which must delegate to them.
    """

    __slots__ = ()

    @property
    @abstractmethod
    def target_states(self) -> tuple[T, ...]: ...

    @abstractmethod
    def with_target_states(self, target_states: Iterable[T]) -> Self: ...

    @property
    def revision(self) -> int:
        """A number that changes with the amounts. A button of another revision does nothing."""
        return 0

    @abstractmethod
    def list_responses(self, roll: Roll, index: int) -> Sequence[str]:
        """Return the responses now available for the target at `index`, the main one first."""

    @abstractmethod
    def describe_pending(self, target_state: T) -> str:
        """Return public Markdown that follows the target's name, such as `takes 2 shock`."""

    @abstractmethod
    def execute_response(
        self, response: EffectResponse, indices: Sequence[int], choice: str
    ) -> Reply:
        """Execute an authorized `response` for the targets at `indices`, and store the effect.

        There is one index unless `is_batch_response`. `choice` is the value that was selected from
        a menu of `EffectResponse.ask_choice`, or else empty.
        """

    def is_batch_response(self, label: str) -> bool:
        """Return whether the response `label` can cover several targets at once."""
        return label in (APPLY, DECLINE)

    def is_attacker_response(self, label: str) -> bool:
        """Return whether the roll's character chooses `label`, instead of the target."""
        return False

    def get_button_style(self, label: str) -> ButtonStyle:
        return ButtonStyle.DANGER if label == APPLY else ButtonStyle.SECONDARY

    def with_target_state(self, index: int, target_state: T) -> Self:
        states = self.target_states
        return self.with_target_states((*states[:index], target_state, *states[index + 1 :]))

    def load_participants(self, ctx: Context, roll: Roll) -> dict[int, CharacterInfo]:
        """Return the attacker and the targets that are still in the campaign, by number."""
        numbers = (roll.character or 0, *(state.character for state in self.target_states))
        return {character.number: character for character in load_character_infos(ctx, numbers)}

    def get_responder_number(self, roll: Roll, index: int, label: str) -> int:
        """Return the number of the character whose player may choose the response `label`."""
        if self.is_attacker_response(label):
            return roll.character or 0
        return self.target_states[index].character

    def build_buttons(
        self, campaign_id: int, roll: Roll, indices: Iterable[int] | None = None
    ) -> list[Button]:
        """Return one button for each response available to `indices`, by default all targets."""
        if not roll.is_public:
            return []
        is_for_players_by_label = defaultdict[str, bool](bool)
        for index in range(len(self.target_states)) if indices is None else indices:
            for label in self.list_responses(roll, index):
                is_gm_only = (
                    roll.redaction is Redaction.NPC
                    if self.is_attacker_response(label)
                    else self.target_states[index].npc
                )
                is_for_players_by_label[label] |= not is_gm_only
        return [
            # The first release with pending effects fixed the handler's name.
            Button(
                label if is_for_players else f"{label} (GM)",
                "blow",
                (campaign_id, roll.ref, self.revision, label),
                self.get_button_style(label),
            )
            for label, is_for_players in is_for_players_by_label.items()
        ]

    def list_pending_actions(self, ctx: Context, roll: Roll) -> list[PendingAction]:
        """Return one pending action per player character, and one for all of the GM's."""
        indices_by_responder = defaultdict[CharacterInfo | None, list[int]](list)
        for index, responder in self._find_responders(ctx, roll).items():
            indices_by_responder[responder].append(index)
        return [
            PendingAction(
                self._format_pending_targets(roll, indices, show_details=ctx.is_gm),
                responder.owner if responder else None,
                responder.name if responder else None,
                self.build_buttons(ctx.campaign.id, roll, indices),
            )
            for responder, indices in indices_by_responder.items()
        ]

    def list_users_to_mention(self, ctx: Context, roll: Roll, indices: Iterable[int]) -> list[User]:
        """Return the players, other than the caller, who must respond for `indices`."""
        pc_indices = [index for index in indices if not self.target_states[index].npc]
        responders = self._find_responders(ctx, roll) if roll.is_public and pc_indices else {}
        return ctx.caller.filter_other_users(
            responder.owner for index in pc_indices if (responder := responders.get(index))
        )

    def _find_responders(self, ctx: Context, roll: Roll) -> dict[int, CharacterInfo | None]:
        """Map each pending target's index to the character that must respond, or None for a GM."""
        participants, responders = self.load_participants(ctx, roll), {}
        for index, state in enumerate(self.target_states):
            if state.is_pending and state.character in participants:
                label = self.list_responses(roll, index)[0]
                responder = participants.get(self.get_responder_number(roll, index, label))
                responders[index] = responder if responder and responder.owner else None
        return responders

    def _format_pending_targets(
        self, roll: Roll, indices: Iterable[int], show_details: bool
    ) -> str:
        return f"Roll {roll.number}: " + "; ".join(
            f"{format_bold(state.get_display_name(show_details))} {self.describe_pending(state)}"
            for state in map(self.target_states.__getitem__, indices)
        )

    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        is_pending = any(state.is_pending for state in self.target_states)
        pending_rolls.set_roll_pending(ctx, roll.number, is_pending)

    def revert_effects(self, ctx: Context, roll: Roll) -> None:
        pending_rolls.set_roll_pending(ctx, roll.number, is_pending=False)

    def append_followups(self, ctx: Context, visible_roll: VisibleRoll, reply: Reply) -> Reply:
        """Append a mention of each user to whom the latest event gave a pending action."""
        roll = visible_roll.roll
        if roll.find_event(VOID) or visible_roll.is_other_channel or not roll.marks:
            return reply
        previous = get_pending_effect(replace(roll, marks=roll.marks[:-1]))
        is_revealed = roll.marks[-1].kind == REVEAL
        announced_states = {
            (state.character, state.is_resolved)
            for state in (previous.target_states if previous and not is_revealed else ())
            if state.is_pending
        }
        indices = [
            index
            for index, state in enumerate(self.target_states)
            if state.is_pending and (state.character, state.is_resolved) not in announced_states
        ]
        if not (users := self.list_users_to_mention(ctx, roll, indices)):
            return reply
        description = self._format_pending_targets(roll, indices, show_details=False)
        text = join_with_dots(description, format_mentions(*users))
        return reply.append_messages(Message(text, True, mentions=users))

    def validate_fields(self) -> None:
        """Raise `Refusal` if the stored fields could not be rendered."""
        numbers = [state.character for state in self.target_states]
        limits.require_condition(numbers, "A pending effect has no target.")
        limits.require_condition(len({*numbers}) == len(numbers), "A target is listed twice.")
        limits.check_range(self.revision)
        for state in self.target_states:
            state.validate_fields()


def get_pending_effect(roll: Roll) -> PendingEffect[Any] | None:
    result = roll.current_result
    return result.pending_effect if isinstance(result, RollResult) else None
