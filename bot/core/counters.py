"""Operations on counters: the values that change during play."""

from dataclasses import replace
from typing import override

from bot.core import pools
from bot.core.context import Context
from bot.core.operations import TriggeringOperation, apply_operation
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.model.sheet import ITEMS, VALUES
from rules import names
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.sheets.schema import Role
from rules.value_type import value_type
from rules.values import Value, get_names_by_key


@value_type
class ValueOperation(TriggeringOperation):
    """An operation on the value called `name`, which starts from 0 if the sheet lacks it."""

    name: str

    @override
    def validate(self, character_number: int) -> None:
        names.check_name(self.name)


@register_stored("add to value")
@value_type
class AddValue(ValueOperation):
    """Add `amount`, less any loss that another pool absorbs. See `pools.add_within_limits`."""

    amount: int
    capped: bool = False
    floored: bool = False

    @override
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        character, amount = pools.absorb_loss(ctx, character, self.name, self.amount)
        return pools.add_within_limits(ctx, character, self.name, amount, self.capped, self.floored)


@register_stored("set value")
@value_type
class SetValue(ValueOperation):
    """Set it to `number`, with the limits of `AddValue`. Nothing absorbs the difference."""

    number: int
    capped: bool = False

    @override
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        amount = self.number - pools.get_floored_number(ctx, character, self.name)
        return pools.add_within_limits(ctx, character, self.name, amount, self.capped, False)


@register_stored("set maximum")
@value_type
class SetMaximum(ValueOperation):
    """Set its maximum, and lower its number to that if necessary."""

    maximum: int

    @override
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        value = pools.get_value(ctx, character, self.name)
        key = names.normalize_name(value.name)
        if key in character.sheet[ITEMS]:
            raise Refusal(f"{quote_user_text(self.name)} is an item, so it cannot have a maximum.")
        value = replace(value, number=min(value.number, self.maximum), maximum=self.maximum)
        return character.with_entries(VALUES, {**character.sheet.values, key: value})


@register_stored("fill value")
@value_type
class FillValue(ValueOperation):
    """Set it to its maximum."""

    @override
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        maximum = pools.get_maximum(ctx, character, pools.get_value(ctx, character, self.name))
        if maximum is None:
            example = format_inline_code(
                f"/character set values:{self.name} 12/12 character:{character.name}"
            )
            raise Refusal(
                f"{quote_user_text(character.name)} has no maximum for "
                f"{quote_user_text(self.name)}. "
                f"Set a maximum first, as in {example}."
            )
        return SetValue(self.name, maximum, capped=True).change_sheet(ctx, character)


@register_stored("pay price")
@value_type
class PayPrice(ValueOperation):
    """Subtract `price`, or refuse if the character has less."""

    price: int

    @override
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        balance = pools.get_value(ctx, character, self.name).number
        if self.price > balance:
            raise Refusal(
                f"Not enough {self.name}: that costs {self.price}, "
                f"and {quote_user_text(character.name)} has "
                f"{balance}. A GM can give more with `/gm award`."
            )
        return SetValue(self.name, balance - self.price).change_sheet(ctx, character)


def adjust_counter(ctx: Context, character: Character, name: str, delta: int) -> Character:
    """Return `character` with `delta` added to `name`, within its floor and maximum."""
    return apply_operation(ctx, character, AddValue(name, delta, capped=True))


def pay_price(ctx: Context, character: Character, currency: str, price: int) -> Character:
    """Subtract `price` from `currency`, or raise `Refusal` if the balance is too low."""
    return apply_operation(ctx, character, PayPrice(currency, price)) if price else character


def get_counters(ctx: Context, character: Character) -> dict[str, Value]:
    """Return the sheet's pools and currencies, and any other value with a maximum, by key.

    If the game has checks, its pools that count up are included even while the sheet lacks them.
    """
    game, values = ctx.get_game(character), character.sheet.values
    counters = {}
    for field in pools.list_counter_fields(ctx, character):
        if value := field.find_value(values):
            counters[names.normalize_name(value.name)] = value
        elif field.counts_up and game.checks and field.key in game.get_schema(ctx).fields:
            counters[field.key] = pools.get_value(ctx, character, field.name)
    return counters | {key: value for key, value in values.items() if value.maximum is not None}


def is_adjustable_when_locked(ctx: Context, character: Character, name: str) -> bool:
    """Return whether the owner may change the counter `name` on a locked sheet."""
    if pools.is_declared_pool(pools.find_field(ctx, character, name)):
        return True
    has_maximum = pools.get_value(ctx, character, name).maximum is not None
    return has_maximum and not pools.has_role(ctx, character, name, Role.CURRENCY)


def get_adjustment_kind(ctx: Context, character: Character, name: str) -> ChangeKind:
    """Return the kind of the change that `adjust_counter` makes to `name`."""
    return ChangeKind.PLAY if is_adjustable_when_locked(ctx, character, name) else ChangeKind.EDIT


def get_counter_names(ctx: Context, character: Character) -> dict[str, str]:
    """Return the names of the schema's counters and the sheet's values, by key."""
    fields = ctx.get_schema(character).list_fields(*pools.COUNTER_ROLES)
    return {field.key: field.name for field in fields} | get_names_by_key(character.sheet.values)


def get_change_kind(ctx: Context, character: Character, *value_names: str) -> ChangeKind:
    """Return the kind of an assignment: `PLAY` if all `value_names` are pools, or else `EDIT`."""
    is_play = all(
        pools.is_declared_pool(pools.find_field(ctx, character, name)) for name in value_names
    )
    return ChangeKind.PLAY if is_play else ChangeKind.EDIT


def resolve_counter_name(ctx: Context, character: Character, input_text: str) -> str:
    """Resolve `input_text` to a value on the sheet, or else to a pool or a currency."""
    sheet_names = get_names_by_key(character.sheet.values)
    fields = pools.list_counter_fields(ctx, character)
    all_names = {field.key: field.name for field in fields} | sheet_names
    input_text = pools.get_value(ctx, character, input_text).name
    if names.normalize_name(input_text) in all_names:
        return (
            sheet_names[key]
            if (key := names.expand_abbreviation(input_text, sheet_names))
            else all_names[names.normalize_name(input_text)]
        )
    for candidates in (sheet_names, all_names):
        if key := names.match_prefix(
            input_text, candidates, "value", stat=True, min_length=names.MIN_EDIT_PREFIX_LENGTH
        ):
            return candidates[key]
    hint = "Add it with `/character set`."
    raise names.build_unknown_name_error(
        input_text, get_counter_names(ctx, character), "value", hint
    )
