"""The stored result of a roll of dice notation, and its rendering."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, override

from bot.core.results import Outcome, RollResult, RollView
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown, strip_markdown
from bot.ui.reply import MAX_MESSAGE_LENGTH, Button, build_text_file, count_utf16_units
from rules import limits
from rules.refusal import Refusal
from rules.text_parsing import collapse_whitespace
from rules.value_type import value_type

_POOL_PLACEHOLDER = "\0"
_OPERATOR = re.compile(r"(?:(?<=[\d)\0]) *|(?<=\w) *(?=[+*]|[-/] *[\d(]))([-+*]|//?|[<>=≤≥]=?) *")
# Decreasing numbers of dice to show per pool, tried until the message fits.
_TRUNCATION_LIMITS = (30, 10, 3)
# The length reserved for the roller's name and the footer.
_RESERVED_LENGTH = 320

_MISMATCH_MESSAGE = "The dice do not fit their notation."
_FRACTION = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*)?")


class RecordedPool(NamedTuple):
    """A pool's `values` in the order drawn, and the indices of each category of die.

    `was` has the earlier faces of changed dice. An `order` of 1 displays the values ascending, and
    -1 descending.
    """

    values: list[int | str]
    dropped: tuple[int, ...] = ()
    exploded: tuple[int, ...] = ()
    successes: tuple[int, ...] = ()
    failures: tuple[int, ...] = ()
    was: tuple[tuple[int, list[int]], ...] = ()
    order: int = 0

    def validate_fields(self) -> None:
        """Raise `Refusal` if an index is out of range or a value is not a number."""
        indices = self.dropped + self.exploded + self.successes + self.failures
        limits.check_range(*indices, *dict(self.was), max_value=len(self.values) - 1)
        limits.check_range(self.order, min_value=-1, max_value=1)
        for value in self.values:
            if not (isinstance(value, int) or _FRACTION.fullmatch(value)):
                raise Refusal("A die's value is not a number.")


class RecordedRepeat(NamedTuple):
    """One repeat of a roll. `natural` is a 20 or a 1 on its lone kept d20."""

    total: int
    passed: bool | None
    pools: list[RecordedPool]
    natural: int | None = None


class RecordedRoll(NamedTuple):
    """One roll of a request. `words` is its comment, set only if it is one of several."""

    layout: tuple[str, ...]
    throws: list[RecordedRepeat]
    words: str | None = None


@register_stored("dice", version=2)
@value_type
class DiceResult(RollResult):
    """A roll of notation. It stores the `macros` that it used, so anyone can repeat it."""

    request: str
    rolls: list[RecordedRoll]
    macros: dict[str, str]

    @property
    def repeats(self) -> list[RecordedRepeat]:
        return [repeat for roll in self.rolls for repeat in roll.throws]

    @property
    @override
    def label(self) -> str:
        return "; ".join(line.partition(" #")[0] for line in self.request.split("\n"))

    @property
    @override
    def outcome(self) -> Outcome:
        repeats = self.repeats
        verdict = ", ".join(
            str(repeat.total) if repeat.passed is None else _format_pass_or_fail(repeat)
            for repeat in repeats
        )
        if len(repeats) > 1:
            return Outcome(verdict)
        return Outcome(verdict, repeats[0].passed, repeats[0].total)

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        roll, repeats = visible_roll.roll, self.repeats
        has_comparison = any(repeat.passed is not None for repeat in repeats)
        fields = {
            "dice": roll.faces,
            "totals": [repeat.total for repeat in repeats],
            "passed": [repeat.passed for repeat in repeats] if has_comparison else None,
            "comment": roll.comment,
        }
        max_length = (
            MAX_MESSAGE_LENGTH
            - _RESERVED_LENGTH
            - count_utf16_units(escape_markdown(roll.comment or ""))
        )
        text, files = _format_breakdown(self, None), []
        if count_utf16_units(text) > max_length:
            files = [build_text_file(f"roll-{roll.number}.txt", strip_markdown(text))]
            shortened = (_format_breakdown(self, max_dice) for max_dice in _TRUNCATION_LIMITS)
            totals = ", ".join(map(_format_total, repeats))
            text = next(
                (
                    candidate
                    for candidate in shortened
                    if count_utf16_units(candidate) <= max_length
                ),
                f"**{totals}**",
            )
        buttons = (
            [Button("Again", "again", (visible_roll.campaign_id, roll.ref))] if show_details else []
        )
        outcome_fields = ("comment", "passed" if has_comparison else "totals")
        return RollView(None, [text], fields, outcome_fields, buttons=buttons, files=files)

    @override
    def to_exportable(self) -> DiceResult:
        return replace(self, macros={}) if self.macros else self

    @override
    def validate(self) -> None:
        limits.require_condition(self.rolls, _MISMATCH_MESSAGE)
        for layout, repeats, comment in self.rolls:
            limits.require_condition(repeats, _MISMATCH_MESSAGE)
            limits.check_length(comment or "", limits.MAX_COMMENT_LENGTH, "A comment")
            for repeat in repeats:
                limits.require_condition(len(repeat.pools) + 1 == len(layout), _MISMATCH_MESSAGE)
                limits.require_condition(
                    repeat.natural in (None, 1, 20), "A natural roll must be 1 or 20."
                )
                for pool in repeat.pools:
                    pool.validate_fields()


def format_notation(layout: tuple[str, ...]) -> str:
    """Format `layout` as Markdown notation, without any dice values."""
    return "".join(_format_layout(layout))


def _format_pass_or_fail(repeat: RecordedRepeat) -> str:
    return "pass" if repeat.passed else "fail"


def _format_total(repeat: RecordedRepeat) -> str:
    return (
        str(repeat.total)
        if repeat.passed is None
        else f"{repeat.total}: {_format_pass_or_fail(repeat)}"
    )


def _format_breakdown(result: DiceResult, max_dice: int | None) -> str:
    lines = []
    for roll in result.rolls:
        first, *rest = _format_layout(roll.layout)
        comment = f"{escape_markdown(collapse_whitespace(roll.words))}: " if roll.words else ""
        for repeat in roll.throws:
            pools = zip(repeat.pools, rest, strict=True)
            terms = "".join(
                [f" [{_format_pool(pool, max_dice)}]{suffix}" for pool, suffix in pools]
            )
            sign = "=" if repeat.passed is None else "→"
            natural = f" · natural {repeat.natural}" if repeat.natural else ""
            lines.append(f"{comment}{first}{terms} {sign} **{_format_total(repeat)}**{natural}")
    return "\n".join(lines)


@lru_cache(maxsize=1024)
def _format_layout(layout: tuple[str, ...]) -> tuple[str, ...]:
    # The placeholder gives an operator that follows a pool a left operand to match.
    spaced = _OPERATOR.sub(r" \1 ", _POOL_PLACEHOLDER.join(layout).strip()).replace("*", "×")
    return tuple(escape_markdown(spaced).split(_POOL_PLACEHOLDER))


def _format_pool(pool: RecordedPool, max_dice: int | None) -> str:
    dice = [*map(str, pool.values if pool.order else pool.values[:max_dice])]
    for index, earlier_faces in pool.was:
        if index < len(dice):
            dice[index] = f"{'+'.join(map(str, earlier_faces))}→{dice[index]}"
    for indices, style in (
        (pool.exploded, "{}!"),
        (pool.successes, "{}✓"),
        (pool.failures, "{}✗"),
        (pool.dropped, "~~{}~~"),
    ):
        for index in indices:
            if index < len(dice):
                dice[index] = style.format(dice[index])
    if pool.order:
        indices = tuple(
            sorted(range(len(dice)), key=lambda index: pool.order * Fraction(pool.values[index]))
        )
        dice = [dice[index] for index in indices[:max_dice]]
    omitted_count = len(pool.values) - len(dice)
    return ", ".join(dice) + (f", … {omitted_count:,} more" if omitted_count else "")
