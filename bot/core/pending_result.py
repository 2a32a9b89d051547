"""The base class of a result that is a pending effect, such as an attack or a proposed `/mark`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple, Self, override

from bot.core import change_render, history, pending_render, status_render
from bot.core.context import Context
from bot.core.history import EditResult
from bot.core.notices import RollOffer
from bot.core.pending_effect import APPLY, DECLINE, EffectTarget, PendingEffect
from bot.core.pending_response import EffectResponse
from bot.core.results import RollResult
from bot.core.roll_service import record_draws
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.roll import VOID, Roll
from bot.model.visibility import VisibleRoll
from bot.store import characters
from bot.ui.markdown import (
    escape_markdown,
    format_bold,
    format_subtext,
    strip_markdown,
    truncate_text,
)
from bot.ui.reply import Message, Reply
from rules import text_parsing
from rules.dice import Source
from rules.dice.random_source import Draw
from rules.value_type import value_type

_MAX_SUMMARY_LENGTH = 300


class TargetStatus(StrEnum):
    """A target's status. It is `UNAFFECTED` if there is nothing to apply, as after a miss."""

    PENDING = "pending"
    APPLIED = "applied"
    DECLINED = "declined"
    UNAFFECTED = "unaffected"


@value_type(kw_only=True)
class ResultTarget(EffectTarget):
    """A target of a `PendingResult`. Subclass it for more fields, each with a default.

    `summary` is public plain text, set at **Apply**: the edit to a player character's sheet, or an
    NPC's new conditions.
    """

    status: TargetStatus = TargetStatus.PENDING
    summary: str = ""

    @property
    @override
    def is_pending(self) -> bool:
        return self.status is TargetStatus.PENDING

    @property
    @override
    def is_resolved(self) -> bool:
        return self.status in (TargetStatus.APPLIED, TargetStatus.DECLINED)

    def format_status(self, visible_roll: VisibleRoll) -> str | None:
        """Return the response as public Markdown, or None if there is none or the roll is void."""
        if not self.is_resolved or visible_roll.roll.find_event(VOID):
            return None
        return f"{self.status}: {escape_markdown(self.summary)}" if self.summary else self.status

    @override
    def validate_fields(self) -> None:
        EffectTarget.validate_fields(self)
        text_parsing.check_lines(self.summary, max_length=_MAX_SUMMARY_LENGTH)


class AppliedTarget[T: ResultTarget](NamedTuple):
    """A target's changed `character`, not yet stored, and its `target_state`.

    `notes` are Markdown calculations. Only the GM who pressed **Apply** is sent an NPC's, and a
    player character's become part of its summary.
    """

    character: Character
    target_state: T
    notes: Sequence[str] = ()


@value_type(kw_only=True)
class PendingResult[T: ResultTarget](PendingEffect[T], RollResult, ABC):
    """A result that changes each of its `targets` when that target's player presses **Apply**.

    A subclass redeclares `targets` with its own type, and builds them with `build_targets`. Its
    view shows each target's `format_status`, and has `build_buttons` as its `public_buttons`.
    `pending_render.render_new_roll` announces it. Permissions, mentions, `/catchup`, undo and void
    need no further code.
    """

    responses: ClassVar[tuple[str, ...]] = (APPLY,)
    # The reason of the change, before "from roll 12".
    change_reason: ClassVar[str] = "damage"

    targets: tuple[T, ...]

    @abstractmethod
    def apply_to_target(
        self, ctx: Context, target_state: T, character: Character, dice: Source
    ) -> AppliedTarget[T]:
        """Apply the effect to `character` with `apply_operation`, and store nothing.

        Faces drawn from `dice`, such as a save's, are logged with the roll's **Apply** event.
        """

    def get_change_kind(self, ctx: Context, targets: Sequence[Character]) -> ChangeKind:
        """Return the kind of the change that **Apply** makes to `targets`."""
        return ChangeKind.SPEND

    @property
    @override
    def pending_effect(self) -> Self:
        return self

    @override
    def with_pending_effect(self, effect: PendingEffect[Any]) -> RollResult:
        assert isinstance(effect, PendingResult)
        return effect

    @property
    @override
    def target_states(self) -> tuple[T, ...]:
        return self.targets

    @override
    def with_target_states(self, target_states: Iterable[T]) -> Self:
        return replace(self, targets=tuple(target_states))

    @override
    def list_responses(self, roll: Roll, index: int) -> Sequence[str]:
        return self.responses if self.targets[index].is_pending else ()

    @override
    def execute_response(
        self, response: EffectResponse, indices: Sequence[int], choice: str
    ) -> Reply:
        draws: list[Draw] = []
        if response.label == DECLINE:
            effect, gm_lines = self.with_status(TargetStatus.DECLINED, indices), list[str]()
        else:
            dice = record_draws(response.ctx.dice, draws)
            effect, gm_lines = self.apply_to_targets(response.ctx, response.roll, indices, dice)
        reply = pending_render.render_changed_roll(
            response.ctx, response.save_effect(effect, draws)
        )
        return reply.append_messages(Message("\n".join(gm_lines))) if gm_lines else reply

    def with_status(self, status: TargetStatus, indices: Sequence[int]) -> Self:
        """Return a copy in which the targets at `indices` have `status`."""
        return self.with_target_states(
            replace(state, status=status) if index in indices else state
            for index, state in enumerate(self.targets)
        )

    def apply_to_targets(
        self, ctx: Context, roll: Roll, indices: Sequence[int], dice: Source
    ) -> tuple[Self, list[str]]:
        """Store one change for `indices`. Return the new result, and the GM's lines on NPCs."""
        states = [self.targets[index] for index in indices]
        loaded = characters.load_characters(
            ctx.tx, ctx.campaign.id, [state.character for state in states]
        )
        characters_by_number = {character.number: character for character in loaded}
        originals = [characters_by_number[state.character] for state in states]
        applied_targets = [
            self.apply_to_target(ctx, state, character, dice)
            for state, character in zip(states, originals, strict=True)
        ]
        edit_results = history.record_changes(
            ctx,
            f"{self.change_reason} from roll {roll.number}",
            self.get_change_kind(ctx, originals),
            [*zip(originals, (applied.character for applied in applied_targets), strict=True)],
            roll=roll,
        )
        # A player character's summary already shows the result of each trigger and limit.
        ctx.notices = [
            (character, notice)
            for character, notice in ctx.notices
            if character.npc or isinstance(notice, RollOffer)
        ]
        result, gm_lines = self, list[str]()
        for index, before, applied, edit_result in zip(
            indices, originals, applied_targets, edit_results, strict=True
        ):
            summary = _build_summary(ctx, before, edit_result, applied.notes)
            result = result.with_target_state(
                index, replace(applied.target_state, status=TargetStatus.APPLIED, summary=summary)
            )
            if before.npc:
                edit_text = change_render.format_edit(edit_result.edit)
                lines = (f"{format_bold(before.name)}: {edit_text}", format_subtext(*applied.notes))
                gm_lines += filter(None, lines)
        return result, gm_lines

    @override
    def validate(self) -> None:
        self.validate_fields()


def _build_summary(
    ctx: Context, before: Character, edit_result: EditResult, notes: Sequence[str]
) -> str:
    if before.npc:
        old, new = (
            [condition.name for condition in status_render.list_public_conditions(ctx, character)]
            for character in (before, edit_result.character)
        )
        gained_names = [name for name in new if name not in old]
        text = f"now {', '.join(gained_names)}" if gained_names else ""
    else:
        suffix = f" ({'; '.join(notes)})" if notes else ""
        text = strip_markdown(change_render.format_edit(edit_result.edit) + suffix)
    return text_parsing.collapse_whitespace(truncate_text(text, _MAX_SUMMARY_LENGTH))
