"""Changes to the items on a sheet."""

from collections.abc import Iterable
from dataclasses import replace
from typing import override

from bot.core import pools
from bot.core.context import Context
from bot.core.operations import Operation
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.model.sheet import ITEMS
from rules import names
from rules.items import Item, index_items
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.value_type import value_type


@register_stored("change item")
@value_type
class ChangeItem(Operation):
    """Add `amount` to the quantity of the item `name`, or if `is_absolute`, set it to `amount`."""

    name: str
    amount: int
    is_absolute: bool = False

    @override
    def validate(self, character_number: int) -> None:
        names.check_name(self.name)

    @override
    def apply_to(self, ctx: Context, character: Character) -> Character:
        key, items = names.normalize_name(self.name), character.sheet[ITEMS]
        item = items.get(key, Item(self.name, 0))
        quantity = self.amount if self.is_absolute else item.quantity + self.amount
        if quantity < 0:
            raise Refusal(
                f"{quote_user_text(item.name)} cannot go below 0: "
                f"{quote_user_text(character.name)} has {item.quantity}."
            )
        return character.with_entries(ITEMS, {**items, key: replace(item, quantity=quantity)})


def get_item_names(ctx: Context, character: Character) -> dict[str, str]:
    """Return the names of the character's items by key, except any that a counter also has."""
    return {
        key: item.name
        for key, item in character.sheet[ITEMS].items()
        if not _is_counter(ctx, character, key)
    }


def is_item(ctx: Context, character: Character, name: str) -> bool:
    """Return whether `name` refers to one of the character's items.

    On the shared sheet, so does any name that is not a value or a counter.
    """
    key = names.normalize_name(name)
    if character.is_shared and key not in character.sheet.values:
        return not _is_counter(ctx, character, key)
    return key in get_item_names(ctx, character)


def _is_counter(ctx: Context, character: Character, key: str) -> bool:
    value = character.sheet.values.get(key)
    has_maximum = value is not None and value.maximum is not None
    return has_maximum or pools.has_role(ctx, character, key, *pools.COUNTER_ROLES)


def with_items(ctx: Context, character: Character, items: Iterable[Item]) -> Character:
    """Return `character` with `items` added. One that it already has gets the new quantity."""
    updated_items = dict(character.sheet[ITEMS])
    for key, item in index_items(items).items():
        if _is_counter(ctx, character, key):
            raise Refusal(
                f"{quote_user_text(item.name)} is a counter, and not an item. "
                f"Write it as a value: {format_inline_code(f'{item.name} {item.quantity}')}."
            )
        updated_items[key] = replace(updated_items.get(key, item), quantity=item.quantity)
    return character.with_entries(ITEMS, updated_items)
