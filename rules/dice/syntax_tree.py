"""The syntax tree of dice notation, used by both the roller and the odds planner."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple, override

from rules import limits
from rules.refusal import Refusal, format_inline_code
from rules.text_parsing import round_half_up
from rules.value_type import value_type

# A Fraction exists only between an exact division and the function that rounds it.
type Amount = int | Fraction
type Operation = Callable[[Any, Any], Amount]


class Interpretation(NamedTuple):
    """One meaning of an ambiguous request: an unambiguous `text`, and its description."""

    text: str
    meaning: str


class NotationError(Refusal):
    """A `Refusal` for the error at offset `at` in `text`.

    If the text is ambiguous, `readings` holds its interpretations.
    """

    def __init__(
        self, message: str, text: str, at: int, readings: Sequence[Interpretation] = ()
    ) -> None:
        super().__init__(message, text, at, readings)
        self.cause = message
        self.text = text
        self.at = at
        self.readings = readings

    @override
    def __str__(self) -> str:
        """Include the interpretations, for callers that cannot offer them as buttons."""
        options = " or ".join(
            format_inline_code(interpretation.text) for interpretation in self.readings
        )
        return f"{self.cause} Write {options}." if options else self.cause


@value_type
class Condition:
    """The values that a modifier matches, as inclusive ranges."""

    ranges: tuple[tuple[int, int], ...] = ()
    top_face: bool = False

    def __contains__(self, value: Any) -> bool:
        # A loop, because any() takes three times as long and this runs for every die.
        for low, high in self.ranges:  # noqa: SIM110
            if low <= value <= high:
                return True
        return False

    def filter_values(self, values: Sequence[int]) -> set[int]:
        """Return the matching `values`, which is faster than testing each one with `in`."""
        return {value for low, high in self.ranges for value in values if low <= value <= high}

    def __or__(self, other: Condition) -> Condition:
        return Condition(self.ranges + other.ranges, self.top_face or other.top_face)

    def resolve_top_face(self, faces: range) -> Condition:
        """Return this condition with `top_face` replaced by the highest of `faces`."""
        top = faces[-1]
        return Condition((*self.ranges, (top, top))) if self.top_face else self

    def count_matching_faces(self, faces: range) -> int:
        match_count, next_face = 0, faces.start
        for low, high in sorted(self.resolve_top_face(faces).ranges):
            start, stop = max(low, next_face), min(high + 1, faces.stop)
            if start < stop:
                match_count, next_face = match_count + stop - start, stop
        return match_count


@value_type
class Keep:
    """Keep `number` dice from one end, or with `drop` all but `number` from the other."""

    highest: bool
    number: int
    drop: bool

    def count_kept(self, pool_size: int) -> int:
        """Return how many of `pool_size` dice this modifier keeps."""
        selected_count = min(pool_size, self.number)
        return pool_size - selected_count if self.drop else selected_count


@value_type
class Reroll:
    """Reroll the dice that match, once or until none does."""

    condition: Condition
    once: bool


class ExplosionStyle(Enum):
    """How an explosion's extra dice count."""

    EXPLODE = "!"
    COMPOUND = "!!"
    PENETRATE = "!p"


@value_type
class Explode:
    """Add a die for each that matches."""

    condition: Condition
    style: ExplosionStyle

    def get_extra_die_value(self, face: int) -> int:
        """Return the value of an extra die that rolled `face`."""
        return face - 1 if self.style is ExplosionStyle.PENETRATE else face


@value_type
class Bound:
    """Clamp each die to `limit`, which is a minimum if `raises` and otherwise a maximum."""

    limit: int
    raises: bool

    def clamp_value(self, value: int) -> int:
        return max(value, self.limit) if self.raises else min(value, self.limit)


@value_type
class Score:
    """Count successes minus failures."""

    success: Condition
    failure: Condition

    def get_score(self, value: int) -> int:
        """Return 1 for a success, -1 for a failure, and 0 for neither or both."""
        return (value in self.success) - (value in self.failure)


type Modifier = Keep | Reroll | Explode | Bound


@value_type
class Dice:
    """A pool of dice with its modifiers, and its offset in the text."""

    number: Node
    sides: Node
    fate: bool
    modifiers: tuple[Modifier, ...]
    score: Score | None
    offset: int

    def get_faces(self, sides: int) -> range:
        return range(-1, 2) if self.fate else range(1, sides + 1)

    def count_kept(self) -> int:
        """Return how many dice are kept, ignoring explosions. A rolled count is the maximum."""
        kept_count = self.number if isinstance(self.number, int) else limits.MAX_DICE
        for modifier in self.modifiers:
            kept_count = (
                modifier.count_kept(kept_count) if isinstance(modifier, Keep) else kept_count
            )
        return kept_count

    def check_sides(self, sides: int) -> None:
        """Reject invalid `sides`, and a reroll or explosion that never ends or never applies."""
        if not 1 <= sides <= limits.MAX_SIDES:
            raise Refusal(f"A die has from 1 to {limits.MAX_SIDES:,} sides, not {sides:,}.")
        can_exceed_faces = False
        for modifier in self.modifiers:
            if isinstance(modifier, (Reroll, Explode)):
                verb = "reroll" if isinstance(modifier, Reroll) else "explode"
                once = isinstance(modifier, Reroll) and modifier.once
                match_count = modifier.condition.count_matching_faces(self.get_faces(sides))
                if match_count == sides and not once:
                    raise Refusal(
                        f"Every face would {verb}, so the roll would never end. Leave one face out."
                    )
                if not match_count and not (once and can_exceed_faces):
                    raise Refusal(
                        f"No face of a d{'F' if self.fate else sides} would {verb}. To compare "
                        "the total, put a space before the sign, as in `3d6! >= 12`."
                    )
            can_exceed_faces = can_exceed_faces or isinstance(modifier, (Explode, Bound))


@value_type
class Group:
    """A list of expressions, of which those selected by `keeps` are summed."""

    members: tuple[Node, ...]
    keeps: tuple[Keep, ...]


# An operation, its right operand, and its offset in the text.
type Step = tuple[Operation, Node, int]


@value_type
class Chain:
    """Operations of one precedence, flat so that a long sum needs no deep recursion."""

    first: Node
    steps: tuple[Step, ...]


@value_type
class Call:
    """A function of one argument, or one that folds several, two at a time."""

    function: Callable[..., Amount]
    arguments: tuple[Node, ...]


@value_type
class Macro:
    """An expanded macro. Errors inside it are reported at `offset`, where its name is."""

    expression: Node
    offset: int


type Node = int | Dice | Group | Chain | Call | Macro


@value_type
class Request:
    """A parsed line of notation. In `text`, aliases are rewritten to canonical notation.

    `layout` is the notation split after each pool, so that its faces can be inserted there. A line
    of several rolls has one request for each in `subrequests`, and no comment of its own.
    """

    text: str
    expression: Node
    compare: Callable[[Any, Any], bool] | None
    against: Node
    repeats: int
    comment: str | None
    layout: tuple[str, ...]
    # Offsets in `text`: the expression's start, its end, and the end of any comparison.
    start: int
    expression_end: int
    end: int
    # Layout indices: of the only kept d20, and of each sorted pool (1 ascending, -1 descending).
    d20: int | None = None
    sort_orders: tuple[tuple[int, int], ...] = ()
    subrequests: tuple[Request, ...] = ()

    @property
    def rolls(self) -> tuple[Request, ...]:
        return self.subrequests or (self,)

    @property
    def notation(self) -> str:
        """The notation of this roll alone, without its comment."""
        repeat = f"{self.repeats}x " if self.repeats > 1 else ""
        return repeat + self.text[self.start : self.end].strip()

    def check_one_roll(self) -> None:
        """Raise a `NotationError` that offers each roll, if the request has several."""
        if self.subrequests:
            readings = [
                Interpretation(
                    request.notation,
                    f"is roll {roll_number}" + f": {request.comment or ''}".rstrip(": "),
                )
                for roll_number, request in enumerate(self.subrequests, start=1)
            ]
            raise NotationError("Odds are for one roll at a time.", self.text, self.end, readings)


ROUNDING_FUNCTIONS: dict[str, Callable[..., Amount]] = {
    "ceil": math.ceil,
    "floor": math.floor,
    "round": round_half_up,
}
FOLD_FUNCTIONS: dict[str, Callable[..., Amount]] = {"min": min, "max": max}
FUNCTIONS: dict[str, Callable[..., Amount]] = {"abs": abs, **ROUNDING_FUNCTIONS, **FOLD_FUNCTIONS}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    "≤": operator.le,
    ">=": operator.ge,
    "≥": operator.ge,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


def apply_operation(operation: Operation, left: Amount, right: Amount) -> Amount:
    """Apply `operation`, and raise a `Refusal` on division by zero or overflow."""
    try:
        amount = operation(left, right)
    except ZeroDivisionError:
        raise Refusal(
            "That divides by zero. Use `max(1, …)` to keep the divisor at 1 or more."
        ) from None
    if amount > limits.MAX_NUMBER or amount < -limits.MAX_NUMBER:
        raise Refusal(f"A total can have {limits.MAX_DIGITS} digits at most.")
    return amount


def check_dice_count(dice_count: int) -> None:
    """Raise a `Refusal` if `dice_count` is negative or exceeds `limits.MAX_DICE`."""
    if dice_count < 0:
        raise Refusal(
            f"{dice_count:,} dice cannot be rolled. Use `max(0, …)` to keep the count at 0 or more."
        )
    if dice_count > limits.MAX_DICE:
        raise build_dice_limit_error()


def build_dice_limit_error() -> Refusal:
    return Refusal(f"One command can roll {limits.MAX_DICE:,} dice at most. Roll fewer at a time.")
