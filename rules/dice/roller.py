"""Evaluation of a syntax tree with rolled dice."""

from dataclasses import dataclass
from functools import reduce
from typing import cast

from rules import limits
from rules.dice.pool import Pool
from rules.dice.random_source import Draw, Source
from rules.dice.syntax_tree import (
    Amount,
    Bound,
    Call,
    Chain,
    Dice,
    Explode,
    Group,
    Keep,
    Macro,
    Node,
    NotationError,
    Request,
    Reroll,
    apply_operation,
    build_dice_limit_error,
    check_dice_count,
)
from rules.refusal import Refusal


@dataclass(slots=True)
class RepeatResult:
    """The result of one repeat of a roll."""

    total: int
    passed: bool | None
    pools: list[Pool]


@dataclass(slots=True)
class Roll:
    """The result of rolling a request."""

    request: Request
    repeat_results: list[RepeatResult]
    draws: list[Draw]

    @property
    def total(self) -> int:
        """The total; with repeats or several rolls, the sum of them all."""
        results = self.repeat_results
        return results[0].total if len(results) == 1 else sum(self.totals)

    @property
    def totals(self) -> list[int]:
        return [result.total for result in self.repeat_results]

    @property
    def passed(self) -> list[bool | None] | None:
        """Whether each total passed its comparison, or None if no roll has a comparison."""
        passed = [result.passed for result in self.repeat_results]
        return None if passed.count(None) == len(passed) else passed

    @property
    def dice(self) -> list[int]:
        """The faces, in the order drawn."""
        return [face for _, faces in self.draws for face in faces]

    @property
    def comment(self) -> str | None:
        return (
            "; ".join(request.comment for request in self.request.rolls if request.comment) or None
        )


def roll_request(request: Request, source: Source) -> Roll:
    """Roll every repeat of every roll in `request`, drawing faces from `source`."""
    roller = _Roller(request.text, source)
    results: list[RepeatResult] = []
    for subrequest in request.subrequests or (request,):
        remaining_repeats, node = subrequest.repeats, subrequest.expression
        while remaining_repeats:
            remaining_repeats -= 1
            pools = roller.pools = []
            total = roller.roll_dice(node) if type(node) is Dice else roller.evaluate_node(node)
            passed = (
                subrequest.compare(total, roller.evaluate_node(subrequest.against))
                if subrequest.compare
                else None
            )
            results.append(RepeatResult(total, passed, pools))  # type: ignore[arg-type]
    return Roll(request, results, roller.draws)


class _NotConstantError(Exception):
    """Raised when constant folding reaches a die."""


def _reject_draw(sides: int, number: int) -> list[int]:
    raise _NotConstantError


def fold_constant(node: Node, text: str) -> Node:
    """Return the value of `node` if it contains no dice, and otherwise `node` itself."""
    if isinstance(node, int):
        return node
    roller = _Roller(text, _reject_draw)
    roller.pools = []
    try:
        value = roller.evaluate_node(node)
    except _NotConstantError:
        return node
    return node if roller.pools else int(value)


class _Roller:
    """Evaluates a syntax tree, and records the dice that it draws."""

    __slots__ = ("draws", "is_fate", "pools", "remaining_dice", "source", "text")

    # The pools of the current repeat. The caller resets this before each one.
    pools: list[Pool]
    # Whether the last pool has Fate dice, whose values are 2 less than the faces drawn.
    is_fate: bool

    def __init__(self, text: str, source: Source) -> None:
        self.text = text
        self.source = source
        self.remaining_dice = limits.MAX_DICE
        self.draws: list[Draw] = []

    def evaluate_node(self, node: Node) -> Amount:
        if type(node) is Dice:
            return self.roll_dice(node)
        if type(node) is Chain:
            return self.evaluate_chain(node)
        if isinstance(node, int):
            return node
        if isinstance(node, Call):
            values = [self.evaluate_node(argument) for argument in node.arguments]
            return reduce(node.function, values) if values[1:] else node.function(values[0])
        if isinstance(node, Group):
            return self.evaluate_group(node)
        return self.evaluate_macro(cast("Macro", node))

    def evaluate_chain(self, chain: Chain) -> Amount:
        first = chain.first
        amount = self.roll_dice(first) if type(first) is Dice else self.evaluate_node(first)
        for operation, operand, offset in chain.steps:
            right = operand if type(operand) is int else self.evaluate_node(operand)
            try:
                amount = apply_operation(operation, amount, right)
            except Refusal as refusal:
                raise NotationError(str(refusal), self.text, offset) from None
        return amount

    def evaluate_macro(self, macro: Macro) -> Amount:
        try:
            return self.evaluate_node(macro.expression)
        except NotationError as error:
            raise NotationError(str(error), self.text, macro.offset) from None

    def evaluate_group(self, group: Group) -> int:
        # Inside a rounding function a member may be a Fraction, which sorts and sums like an int.
        pool = Pool(cast("list[int]", [self.evaluate_node(member) for member in group.members]))
        for keep in group.keeps:
            pool.apply_keep(keep)
        self.pools.append(pool)
        return pool.compute_total()

    def roll_dice(self, dice: Dice) -> int:
        number, sides = dice.number, dice.sides
        try:
            if type(number) is not int or type(sides) is not int:
                number, sides = int(self.evaluate_node(number)), int(self.evaluate_node(sides))
                check_dice_count(number)
                dice.check_sides(sides)
            self.remaining_dice -= number
            if self.remaining_dice < 0:
                raise build_dice_limit_error()
            faces = self.source(sides, number)
            self.draws.append((sides, faces))
            self.is_fate = dice.fate
            pool = Pool([face - 2 for face in faces] if dice.fate else faces.copy(), dice.score)
            self.pools.append(pool)
            for modifier in dice.modifiers:
                if type(modifier) is Keep:
                    pool.apply_keep(modifier)
                elif type(modifier) is Reroll:
                    pool.apply_reroll(modifier, self.draw_extra_die)
                elif type(modifier) is Explode:
                    pool.apply_explosion(modifier, 1 if dice.fate else sides, self.draw_extra_die)
                elif type(modifier) is Bound:
                    pool.apply_bound(modifier)
            return pool.compute_total()
        except NotationError:
            raise
        except Refusal as refusal:
            raise NotationError(str(refusal), self.text, dice.offset) from None

    def draw_extra_die(self) -> int:
        """Add a die to the last draw, and return its value."""
        if not self.remaining_dice:
            raise build_dice_limit_error()
        self.remaining_dice -= 1
        sides, faces = self.draws[-1]
        (face,) = self.source(sides, 1)
        faces.append(face)
        return face - 2 if self.is_fate else face
