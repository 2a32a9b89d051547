"""Change sheet values for a data-driven check."""

from collections.abc import Iterable, Mapping

from bot.core import history, pools
from bot.core.conditions import CONDITIONS
from bot.core.context import Context
from bot.core.counters import AddValue
from bot.core.operations import apply_operation
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.roll import Roll
from rules import names
from rules.checks.definition import format_display_name
from rules.value_type import value_type


@value_type
class SheetEffect:
    """A change of `by` to a value. `left` is the new value, if a sheet has it."""

    name: str
    by: int
    left: int | None = None


def _find_sheet_name(ctx: Context, character: Character, name: str) -> str:
    """Return the name under which the sheet has the value `name`, or would store it."""
    values = character.sheet.values
    key = names.expand_abbreviation(name, values)
    return values[key].name if key else pools.get_value(ctx, character, name).name


def can_pay(ctx: Context, character: Character, costs: Iterable[SheetEffect]) -> bool:
    """Return whether `costs` leave every value of `character` at 0 or more."""
    return all(
        cost.by > 0
        or character.get_balance(_find_sheet_name(ctx, character, cost.name)) >= -cost.by
        for cost in costs
    )


def apply_changes(
    ctx: Context, character: Character | None, amounts: Mapping[str, int]
) -> tuple[Character | None, tuple[SheetEffect, ...]]:
    """Return `character` with `amounts` added, and the effects. Nothing is stored.

    Each value stops at its maximum, and at 0 unless the schema lets it be negative.
    """
    effects = []
    for file_value_name, delta in amounts.items():
        common_field = ctx.games.common_fields.get(names.normalize_name(file_value_name))
        name = common_field.name if common_field else format_display_name(file_value_name)
        new_value = None
        if character:
            name = _find_sheet_name(ctx, character, name)
            character = apply_operation(
                ctx, character, AddValue(name, delta, capped=True, floored=True)
            )
            value = character.sheet.values.get(names.normalize_name(name))
            new_value = value.number if value else None
        effects.append(SheetEffect(name, delta, new_value))
    return character, tuple(effects)


def list_consequences(
    before: Character | None, after: Character | None, effects: Iterable[SheetEffect]
) -> tuple[str, ...]:
    """Describe what triggers and absorption changed, besides the values of `effects`."""
    if not before or not after or before is after:
        return ()
    effect_keys = names.index_by_key(effect.name for effect in effects)
    old_conditions, new_conditions = before.sheet[CONDITIONS], after.sheet[CONDITIONS]
    return (
        *(
            f"{value.name} {before.get_balance(key)} → {value.number}"
            for key, value in after.sheet.values.items()
            if key not in effect_keys and value.number != before.get_balance(key)
        ),
        *(
            f"{'now' if key in new_conditions else 'no longer'} {condition.name}"
            for key, condition in {**old_conditions, **new_conditions}.items()
            if (key in old_conditions) != (key in new_conditions) and not condition.secret
        ),
    )


def save_changes(
    ctx: Context, reason: str, roll: Roll, character: Character | None, amounts: Mapping[str, int]
) -> tuple[Character | None, tuple[SheetEffect, ...]]:
    """Apply `amounts`, and store them as a change that only a GM can undo."""
    updated, effects = apply_changes(ctx, character, amounts)
    if character and updated and amounts:
        updated = history.record_change(
            ctx, reason, ChangeKind.SPEND, character, updated, roll
        ).character
    return updated, effects


def format_outcome_reason(roll: Roll) -> str:
    """Return the log's reason for an outcome's changes, by which a press finds them."""
    return f"outcome of roll {roll.number}"
