"""Parse an attack's damage text into the dice of a hit and of a critical hit."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import override

from rules import names, text_parsing
from rules.checks.attack.definition import CriticalDamage, CriticalRule, DamageType, DiceDamageRules
from rules.checks.definition import format_display_name
from rules.damage.dice import DiceDamage, parse_damage_notation
from rules.damage.model import Damage, DamageRoll, Grade
from rules.dice import NameResolver, Source
from rules.dice.roller import roll_request
from rules.dice.syntax_tree import (
    Bound,
    Call,
    Chain,
    Condition,
    Dice,
    Explode,
    ExplosionStyle,
    Group,
    Keep,
    Macro,
    Node,
    Request,
)
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

_DICE_WITHOUT_SIDES = re.compile(r"(?<=[0-9])d(?![\w%(@{])", re.IGNORECASE)
# The number of dice of the pool at the end of a piece of `Request.layout`.
_POOL_COUNT = re.compile(r"(?<![\w)}])([0-9]*)(?=d[0-9%]+[^-+*/ ]*$)", re.IGNORECASE)
_MIN_TYPO_SIMILARITY = 0.8
_COMPOUND_EXPLOSION = Explode(Condition(top_face=True), ExplosionStyle.COMPOUND)


@value_type(slots=False)
class TypedDiceDamage(DiceDamage):
    """Dice damage whose `tags` has the name of its type, if any."""

    tags: tuple[str, ...] = ()

    @override
    def roll_damage(self, dice: Source, grade: Grade) -> DamageRoll:
        damage_roll = super().roll_damage(dice, grade)
        return damage_roll._replace(damage=damage_roll.damage._replace(tags=self.tags))

    @override
    def compute_distribution(self, grade: Grade) -> Mapping[Damage, int]:
        weights = super().compute_distribution(grade)
        return {damage._replace(tags=self.tags): weight for damage, weight in weights.items()}


def parse_damage(
    rules: DiceDamageRules, text: str, resolver: NameResolver | None = None
) -> TypedDiceDamage:
    """Parse `text`, which is dice notation and then any type, or raise `Refusal`."""
    notation, damage_type = _split_type(rules, text_parsing.collapse_whitespace(text))
    if rules.default_sides:
        notation = _DICE_WITHOUT_SIDES.sub(f"d{rules.default_sides}", notation)
    request = parse_damage_notation(notation, resolver)
    _reject_misplaced_type(rules, request.comment or "")
    if damage_type:
        words = (request.comment, format_display_name(damage_type.name))
        request = replace(request, comment=" ".join(filter(None, words)))
    critical_request = _build_critical_request(request, (damage_type or rules).critical_damage)
    tags = (damage_type.name,) if damage_type else ()
    if rules.explodes:
        request, critical_request = map(_add_explosions, (request, critical_request))
    return TypedDiceDamage(request, critical_request, tags)


def _index_types(rules: DiceDamageRules) -> dict[str, DamageType]:
    return {
        format_display_name(spelling): damage_type
        for damage_type in rules.types
        for spelling in (damage_type.name, *damage_type.aliases)
    }


def _split_type(rules: DiceDamageRules, text: str) -> tuple[str, DamageType | None]:
    """Return `text` without the longest spelling of a type that ends it, and that type."""
    types = _index_types(rules)
    for spelling in sorted(types, key=len, reverse=True):
        if text[-len(spelling) - 1 :].lower() == f" {spelling}":
            return text[: -len(spelling) - 1], types[spelling]
    return text, None


def _reject_misplaced_type(rules: DiceDamageRules, comment: str) -> None:
    """Refuse a `comment` that has a misspelled or second type, which would have no effect."""
    types = _index_types(rules)
    spellings = names.index_by_key(types)
    for word in comment.split() if types else ():
        if matches := names.find_close_matches(word, spellings, _MIN_TYPO_SIMILARITY):
            type_names = dict.fromkeys(format_display_name(types[match].name) for match in matches)
            raise Refusal(
                f"{quote_user_text(word)} is not read as a type of damage. End the damage with "
                f"one type, such as {names.format_alternatives([*type_names])}."
            )


def _build_critical_request(request: Request, rule: CriticalDamage) -> Request:
    expression, layout = request.expression, request.layout
    match rule:
        case CriticalRule.NORMAL:
            return request
        case CriticalRule.DOUBLE_DICE:
            expression = _map_dice(expression, _double_dice)
            pieces = (
                _POOL_COUNT.sub(lambda count: str(2 * int(count[1] or 1)), piece, count=1)
                for piece in layout[:-1]
            )
            layout = (*pieces, layout[-1])
        case CriticalRule.DOUBLE_TOTAL:
            expression = Chain(expression, ((operator.mul, 2, 0),))
            layout = _join_layouts(("(",), layout, (") × 2",))
        case CriticalRule.MAXIMUM:
            expression = _compute_maximum(request)
            layout = (f"maximum of {''.join(layout)}",)
        case CriticalRule.MAXIMUM_PLUS_ROLL:
            maximum = _compute_maximum(request)
            expression = Chain(maximum, ((operator.add, expression, 0),))
            layout = _join_layouts((f"maximum {maximum} + ",), layout)
        case _:
            expression = Chain(expression, ((operator.add, rule.expression, 0),))
            layout = _join_layouts(layout, (" + ",), rule.layout)
    return replace(request, expression=expression, layout=layout, d20=None, sort_orders=())


def _join_layouts(*layouts: tuple[str, ...]) -> tuple[str, ...]:
    pieces = [""]
    for first_piece, *other_pieces in layouts:
        pieces[-1:] = [pieces[-1] + first_piece, *other_pieces]
    return tuple(pieces)


def _compute_maximum(request: Request) -> int:
    """Return the total if each die shows its highest face, with no reroll or explosion."""

    def remove_rerolls(dice: Dice) -> Dice:
        modifiers = (modifier for modifier in dice.modifiers if isinstance(modifier, Keep | Bound))
        return replace(dice, modifiers=tuple(modifiers))

    request = _map_request_dice(request, remove_rerolls)
    return roll_request(request, lambda sides, dice_count: [sides] * dice_count).total


def _double_dice(dice: Dice) -> Dice:
    number = dice.number
    return replace(
        dice,
        number=2 * number if isinstance(number, int) else Chain(number, ((operator.mul, 2, 0),)),
        modifiers=tuple(
            replace(modifier, number=2 * modifier.number) if type(modifier) is Keep else modifier
            for modifier in dice.modifiers
        ),
    )


def _add_explosions(request: Request) -> Request:
    """Return `request` with `!!` on each pool that does not already explode."""

    def add_explosion(dice: Dice) -> Dice:
        if dice.sides == 1 or any(type(modifier) is Explode for modifier in dice.modifiers):
            return dice
        return replace(dice, modifiers=(_COMPOUND_EXPLOSION, *dice.modifiers))

    *pool_pieces, last_piece = request.layout
    layout = (*(piece if "!" in piece else f"{piece}!!" for piece in pool_pieces), last_piece)
    return replace(_map_request_dice(request, add_explosion), layout=layout)


def _map_request_dice(request: Request, transform: Callable[[Dice], Dice]) -> Request:
    return replace(request, expression=_map_dice(request.expression, transform))


def _map_dice(node: Node, transform: Callable[[Dice], Dice]) -> Node:
    """Return `node` with `transform` applied to each pool, except in a pool's count or sides."""
    match node:
        case Dice():
            return transform(node)
        case Group(members, keeps):
            return Group(tuple(_map_dice(member, transform) for member in members), keeps)
        case Chain(first, steps):
            return Chain(
                _map_dice(first, transform),
                tuple(
                    (operation, _map_dice(operand, transform), offset)
                    for operation, operand, offset in steps
                ),
            )
        case Call(function, arguments):
            return Call(function, tuple(_map_dice(argument, transform) for argument in arguments))
        case Macro(expression, offset):
            return Macro(_map_dice(expression, transform), offset)
        case _:
            return node
