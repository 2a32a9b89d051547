"""Autocomplete for `/mark`."""

from collections.abc import Sequence
from contextlib import suppress

from bot.core import conditions, pools
from bot.core.autocomplete import AutocompleteInput, Suggestion, filter_suggestions
from bot.core.context import Context
from bot.features.status import resolver, service
from bot.model.character import Character
from bot.ui.reply import MAX_SELECT_OPTION_LENGTH
from rules.refusal import Refusal

_COMMON_CONDITIONS = ("prone", "stunned 1 round", "poisoned", "blinded", "frightened", "restrained")
_SHARED_SHEET_EXAMPLES = ("Clock = 0/6", "gold +10")


def suggest_operations(ctx: Context, autocomplete_input: AutocompleteInput) -> list[Suggestion]:
    """Complete the last comma-separated operation."""
    before, comma, last_item = autocomplete_input.text.rpartition(",")
    sheet_operations: list[str] = []
    general_operations: Sequence[str] = _COMMON_CONDITIONS
    with suppress(Refusal):
        target = service.resolve_mark_targets(ctx, autocomplete_input.other_options.get("who"))[0]
        if ctx.viewer.can_view_sheet(target):
            sheet_operations = _list_sheet_operations(ctx, target)
        if target.is_shared:
            general_operations = _SHARED_SHEET_EXAMPLES
    prefix = f"{before}, " if comma else ""
    completions = (
        prefix + suggestion.value
        for suggestion in filter_suggestions(
            autocomplete_input._replace(text=last_item), sheet_operations, general_operations
        )
    )
    return [
        Suggestion.from_value(text) for text in completions if len(text) <= MAX_SELECT_OPTION_LENGTH
    ]


def _list_sheet_operations(ctx: Context, character: Character) -> list[str]:
    counter_operations = []
    for key, name in resolver.get_markable_counters(ctx, character).items():
        value = character.sheet.values.get(key)
        if character.is_shared or pools.counts_up(ctx, character, key):
            counter_operations += [f"{name} +1", f"{name} -1"]
        else:
            counter_operations += [
                f"{name} -1",
                f"{name} full" if value and value.maximum else f"{name} +1",
            ]
    if character.is_shared:
        return counter_operations
    removals = (
        f"no {condition.label}" for condition in conditions.list_active_conditions(ctx, character)
    )
    return [*removals, *counter_operations, *ctx.get_game(character).conditions]
