"""Operations on a sheet. A change stores its operations, so that `core.replay` can repeat them."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import override

from bot.core.context import Context
from bot.model.change import Patch, StoredOperation, compute_edit
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.model.sheet import Sheet
from rules import limits
from rules.value_type import value_type
lazy from bot.core.triggers import run_triggers, settle_assignment


class Operation(StoredOperation, ABC):
    """A stored dataclass that states what was requested, such as "add 6", and not its result.

    Its limits and consequences belong in `apply_to`, which stores nothing.
    """

    __slots__ = ()

    @abstractmethod
    def apply_to(self, ctx: Context, character: Character) -> Character:
        """Return the changed character, or raise `Refusal`. Commands call `apply_operation`."""

    def is_triggered(self, character: Character) -> bool:
        """Return whether applying it to `character` calls for a follow-up, such as a roll."""
        return False

    def list_follow_up_rolls(self, ctx: Context, roll_number: int, character: int) -> list[int]:
        """Return the numbers of the rolls that were made because it was triggered."""
        return []

    def update_roll(self, ctx: Context, roll_number: int, character: Character) -> str | None:
        """Update its roll after a replay has changed `is_triggered`, and return a note for the GM.

        `character` is the replayed state just before this operation.
        """
        return None


class TriggeringOperation(Operation):
    """An operation on one value or condition, after which the schema's triggers run."""

    __slots__ = ()

    @abstractmethod
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        """Return `character` changed within any limits, before any trigger runs."""

    @override
    def apply_to(self, ctx: Context, character: Character) -> Character:
        return run_triggers(ctx, character, self.change_sheet(ctx, character))


@register_stored("revert changes")
@value_type
class RevertChanges(StoredOperation):
    """Marks an edit as a correction. A replay skips it, and the changes with these `numbers`."""

    numbers: tuple[int, ...]

    @override
    def validate(self, character_number: int) -> None:
        limits.check_range(*self.numbers, min_value=1)


@register_stored("assign entries")
@value_type
class AssignEntries(StoredOperation):
    """The part of an edit that its other operations do not account for."""

    before: Patch
    after: Patch

    @override
    def validate(self, character_number: int) -> None:
        self.before.validate(character_number)
        self.after.validate(character_number)


def apply_operation(ctx: Context, character: Character, operation: Operation) -> Character:
    """Apply `operation`, and append it to the operations that `history` will store."""
    after = operation.apply_to(ctx, character)
    initial_sheet = _get_initial_sheet(character)
    return replace(
        after,
        pending_operations=(*character.pending_operations, operation),
        operation_sheets=(initial_sheet, after.sheet) if initial_sheet else (),
    )


def _get_initial_sheet(character: Character) -> Sheet | None:
    """Return the sheet that the pending operations alone turn into the current one, if known."""
    if not character.pending_operations:
        return character.sheet
    initial_sheet, final_sheet = character.operation_sheets or (None, None)
    return initial_sheet if final_sheet is character.sheet else None


def append_operation(before: Character, after: Character, operation: StoredOperation) -> Character:
    """Return `after` with `operation` in place of any that were applied since `before`."""
    return replace(
        after, pending_operations=(*before.pending_operations, operation), operation_sheets=()
    )


def complete_change(
    ctx: Context, before: Character, after: Character
) -> tuple[Character, tuple[StoredOperation, ...]]:
    """Apply floors and triggers to the part of a change that no operation made.

    Returns the final character, and the operations that turn `before` into it. There are none for
    a plain assignment that had no further effect.
    """
    operations = after.pending_operations[len(before.pending_operations) :]
    if any(isinstance(operation, RevertChanges) for operation in operations):
        return after, operations
    if not before.pending_operations and _get_initial_sheet(after) is before.sheet:
        return after, operations
    expected = before
    for operation in operations:
        expected = operation.apply_to(ctx, expected)
    settled = settle_assignment(ctx, expected, after)
    if expected.sheet == after.sheet or (not operations and settled.sheet == after.sheet):
        return settled, operations
    remainder = compute_edit(expected, after)
    if not remainder.after.sections:
        return settled, operations
    old, new = (Patch(sections=patch.sections) for patch in (remainder.before, remainder.after))
    return settled, (*operations, AssignEntries(old, new))
