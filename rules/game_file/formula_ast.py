"""The syntax tree of a formula, and its evaluator. Rolling and odds both use the tree.

Each `let` is inlined, and a pool's bare name becomes a `total`, so the only names left are those of
inputs and buttons.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from rules.dice.syntax_tree import apply_operation
from rules.value_type import value_type


@value_type
class Name:
    """An input, or the number of times that a button has been pressed."""

    name: str


@value_type
class FaceRange:
    """The faces from `low` to `high`, both included. None leaves that end open."""

    low: Node | None
    high: Node | None


@value_type
class Symbols:
    """A filter on symbol dice. A face counts once for each of `letters` that it shows."""

    letters: str

    def count_matches(self, face: str) -> int:
        """Return how many of the symbols on `face` are in `letters`."""
        return sum(letter in self.letters for letter in face)


# None matches every face.
type FaceFilter = FaceRange | Symbols | None


@value_type
class PoolAggregate:
    """The `count`, `total`, `highest` or `lowest` of the matching dice, or 0 if none match.

    Only a `count` can filter by `Symbols`.
    """

    kind: str
    pools: tuple[str, ...]
    faces: FaceFilter = None


@value_type(slots=False)
class Operation:
    """One of `STRICT_OPERATORS`, or the short-circuiting `and`, `or` or `if`.

    `not` and `abs` have one argument, `if` three, and the rest two. `-x` is `0 - x`.
    """

    operator: str
    arguments: tuple[Node, ...]

    @cached_property
    def variable_names(self) -> tuple[str, ...]:
        """The name of each `Name` under this node."""
        return tuple(node.name for node, _ in walk_nodes(self) if isinstance(node, Name))


type Node = int | Name | PoolAggregate | Operation

AGGREGATE_FUNCTIONS: dict[str, Callable[[Sequence[int]], int]] = {
    "count": len,
    "total": sum,
    "highest": max,
    "lowest": min,
}
STRICT_OPERATORS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "min": min,
    "max": max,
    "abs": abs,
    "not": operator.not_,
}


def apply_operator(name: str, left: int, right: int | None = None) -> int:
    """Apply the strict operator `name`, and refuse division by zero or an oversized result."""
    function = STRICT_OPERATORS[name]
    return int(function(left) if right is None else apply_operation(function, left, right))


def get_children(node: Node) -> tuple[Node, ...]:
    """Return the formulas directly under `node`."""
    if isinstance(node, Operation):
        return node.arguments
    return get_range_bounds(node.faces) if isinstance(node, PoolAggregate) else ()


def get_range_bounds(faces: FaceFilter) -> tuple[Node, ...]:
    """Return the formulas at the closed ends of `faces`, if it is a range."""
    bounds = (faces.low, faces.high) if isinstance(faces, FaceRange) else ()
    return tuple(bound for bound in bounds if bound is not None)


def walk_nodes(node: Node) -> Iterator[tuple[Node, int]]:
    """Yield `node` and all its descendants, each with its depth."""
    stack = [(node, 1)]
    while stack:
        node, depth = stack.pop()
        yield node, depth
        stack += [(child, depth + 1) for child in get_children(node)]


class Evaluator:
    """Evaluate formulas from the values of names and the faces of pools.

    A name missing from `numbers` is an omitted optional input, and whatever depends on it evaluates
    to None. `symbols` has the sides of each pool of symbol dice.
    """

    def __init__(
        self,
        numbers: Mapping[str, int],
        pools: Mapping[str, Sequence[int]],
        symbols: Mapping[str, Sequence[str]],
    ) -> None:
        self.numbers, self.pools, self.symbols = numbers, pools, symbols
        self._aggregate_cache: dict[int, tuple[PoolAggregate, int | None]] = {}

    def evaluate_formula(self, node: Node) -> int | None:
        """Return the value of `node`, or None if it is unknown."""
        if isinstance(node, int):
            return node
        if isinstance(node, Name):
            return self.numbers.get(node.name)
        if isinstance(node, Operation):
            return self._evaluate_operation(node.operator, node.arguments)
        # Cache by id, since hashing would walk the tree. Holding the node prevents reuse of its id.
        if (entry := self._aggregate_cache.get(id(node))) is None:
            entry = self._aggregate_cache[id(node)] = node, self._evaluate_aggregate(node)
        return entry[1]

    def evaluate_condition(self, condition: Node) -> bool | None:
        """Return whether `condition` is nonzero, or None if it is unknown."""
        value = self.evaluate_formula(condition)
        return None if value is None else value != 0

    def count_die_matches(self, pool: str, faces: FaceFilter) -> list[int] | None:
        """Return how many times each die of `pool` matches `faces`, or None if unknown."""
        dice = self.pools[pool]
        if faces is None:
            return [1] * len(dice)
        if isinstance(faces, Symbols):
            sides = self.symbols.get(pool)
            return [faces.count_matches(sides[die - 1]) if sides else 0 for die in dice]
        low = min(dice, default=0) if faces.low is None else self.evaluate_formula(faces.low)
        high = max(dice, default=0) if faces.high is None else self.evaluate_formula(faces.high)
        return None if low is None or high is None else [low <= die <= high for die in dice]

    def _evaluate_aggregate(self, aggregate: PoolAggregate) -> int | None:
        matching_faces: list[int] = []
        for pool in aggregate.pools:
            weights = self.count_die_matches(pool, aggregate.faces)
            if weights is None:
                return None
            for die, weight in zip(self.pools[pool], weights, strict=True):
                matching_faces += [die] * weight
        return AGGREGATE_FUNCTIONS[aggregate.kind](matching_faces) if matching_faces else 0

    def _evaluate_operation(self, name: str, arguments: tuple[Node, ...]) -> int | None:
        if name == "if":
            is_true = self.evaluate_condition(arguments[0])
            if is_true is not None:
                return self.evaluate_formula(arguments[1 if is_true else 2])
            then_value = self.evaluate_formula(arguments[1])
            return then_value if then_value == self.evaluate_formula(arguments[2]) else None
        if name in ("and", "or"):
            short_circuit_value = name == "or"
            left = self.evaluate_condition(arguments[0])
            if (
                left is short_circuit_value
                or (right := self.evaluate_condition(arguments[1])) is short_circuit_value
            ):
                return int(short_circuit_value)
            return None if left is None or right is None else int(not short_circuit_value)
        first = self.evaluate_formula(arguments[0])
        if len(arguments) == 1:
            return None if first is None else apply_operator(name, first)
        second = self.evaluate_formula(arguments[1])
        return None if first is None or second is None else apply_operator(name, first, second)
