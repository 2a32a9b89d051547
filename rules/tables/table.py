"""The random table model, and its construction from parsed rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, override

from rules import limits, names, text_parsing
from rules.refusal import Refusal, quote_user_text
from rules.tables import range_parser
from rules.tables.range_parser import UNBOUNDED, Span
from rules.value_type import value_type

MAX_TABLES = 500
MAX_ROWS = 10_000
MAX_ROW_LENGTH = 4_000
MAX_TABLE_TEXT_LENGTH = 1_000_000
MAX_PLACEHOLDERS = 500

# `[[dice]]` or `[[table name]]`, which is replaced with the result of a roll.
PLACEHOLDER = re.compile(r"\[\[ *([^\[\]\n ](?:[^\[\]\n]{0,198}[^\[\]\n ])?) *\]\]")
_DIGIT_DICE = re.compile(r"1?d(([2-9])\2{1,3})")


@value_type
class Table:
    """A table's rows in range order, stored as columns, which load ten times as fast."""

    name: str
    dice: str
    lows: tuple[int, ...]
    highs: tuple[int, ...]
    texts: tuple[str, ...]
    secret: bool = False

    def __len__(self) -> int:
        return len(self.texts)

    def iter_rows(self, start: int = 0) -> Iterator[tuple[Span, str]]:
        """Yield the range and text of each row, from the index `start`."""
        for index in range(start, len(self)):
            yield Span(self.lows[index], self.highs[index]), self.texts[index]

    def get_row_text(self, total: int, modifier: int) -> str:
        """Return the text of the row for `total`, which already includes `modifier`.

        If no row matches, as in d66's gaps, use the next row in the modifier's direction, or the
        end row.
        """
        if modifier < 0:
            return self.texts[max(0, bisect_right(self.lows, total) - 1)]
        return self.texts[min(len(self) - 1, bisect_left(self.highs, total))]

    def get_links(self) -> dict[str, str]:
        """Return the names of the tables that this one references, by key."""
        placeholders = dict.fromkeys(PLACEHOLDER.findall("\n".join(self.texts)))
        limits.check_count(len(placeholders), MAX_PLACEHOLDERS, "different `[[ ]]` in a table")
        return names.index_by_key(
            placeholder for placeholder in placeholders if not range_parser.is_dice(placeholder)
        )

    def count_unreachable_rows(self) -> int:
        """Return the number of rows that the dice cannot reach without a modifier."""
        totals = range_parser.list_possible_totals(self.dice)
        spans = zip(self.lows, self.highs, strict=True)
        return sum(range_parser.find_first_in_range(totals, *span) is None for span in spans)

    def validate_fields(self) -> None:
        """Raise a `Refusal` unless the rows are within limits and cover every total once."""
        limits.require_condition(
            0 < len(self) == len(self.lows) == len(self.highs),
            "A table needs at least one row, and a range for each row.",
        )
        limits.check_count(len(self), MAX_ROWS, "rows in a table")
        limits.check_length(max(self.texts, key=len), MAX_ROW_LENGTH, "A row")
        all_text = limits.check_length(" ".join(self.texts), MAX_TABLE_TEXT_LENGTH, "A table")
        limits.require_condition(
            all_text == text_parsing.collapse_whitespace(all_text),
            "A row is empty, or not one line.",
        )
        text_parsing.check_lines(self.dice)
        limits.check_range(self.lows[0], self.highs[-1], min_value=-UNBOUNDED)
        _check_coverage(self.dice, self.lows, self.highs, range(1, len(self) + 1))
        self.get_links()


class Row(NamedTuple):
    """A parsed row. `source_number` is its 1-based position in the input.

    `span` is None for a row of an unnumbered list.
    """

    source_number: int
    span: Span | None
    text: str
    weight: int = 1


class ParsedTable(NamedTuple):
    """A parser's output, before validation. `headings` are the lines that are not rows.

    `nearby_dice` and `section_dice` are mentioned in the text and the headings above the table.
    They may be unrelated to it, so they apply only if they match the rows.
    """

    dice: str | None
    rows: Sequence[Row]
    headings: Sequence[str] = ()
    nearby_dice: Sequence[str] = ()
    section_dice: Sequence[str] = ()


class DiceMismatchError(Refusal):
    """The stated dice do not match the rows, and each of `candidates` does."""

    def __init__(self, message: str, candidates: Sequence[str]) -> None:
        super().__init__(message, candidates)
        self.candidates = candidates

    @override
    def __str__(self) -> str:
        return str(self.args[0])


def build_table(name: str, parsed_table: ParsedTable) -> Table:
    """Build the table. Raises `DiceMismatchError` if the user must confirm its dice."""
    rows = [
        row._replace(text=text_parsing.collapse_whitespace(row.text)) for row in parsed_table.rows
    ]
    limits.require_condition(rows, "That table has no rows.")
    limits.check_count(len(rows), MAX_ROWS, "rows in a table")
    for row in rows:
        limits.require_condition(row.text, f"Row {row.source_number} has no text.")
        limits.check_length(row.text, MAX_ROW_LENGTH, f"Row {row.source_number}")
    if not parsed_table.dice:
        for dice in [
            *dict.fromkeys([*parsed_table.nearby_dice[:2], *parsed_table.section_dice[:2]])
        ]:
            if (table := _try_build_table(name, rows, dice)) and not table.count_unreachable_rows():
                return table
    try:
        table = _build_table_with_dice(name, rows, parsed_table.dice)
    except Refusal as error:
        candidates = [
            dice for dice in _infer_dice_candidates(rows) if _try_build_table(name, rows, dice)
        ]
        if not candidates:
            raise
        raise DiceMismatchError(str(error), candidates) from None
    if not parsed_table.dice and rows[0].span:
        for dice in parsed_table.nearby_dice[:1]:
            if _try_build_table(name, rows, dice):
                raise DiceMismatchError(
                    f"The text above the table mentions {quote_user_text(dice)}, "
                    f"which cannot reach every "
                    "row without a modifier. Which dice should be rolled?",
                    [table.dice, dice],
                )
    return table


def _infer_dice_candidates(rows: Sequence[Row]) -> list[str]:
    """Return the usual dice whose lowest and highest totals are those of `rows`."""
    if not all(row.span for row in rows):
        size = sum(row.weight for row in rows)
        return [_infer_single_die([Span(1, size)])] if size > 1 else []
    spans = sorted(_get_explicit_spans(rows))
    low, high = spans[0].low, spans[-1].high
    if low <= 1 or high == UNBOUNDED:
        return [_infer_single_die(spans)]
    if _DIGIT_DICE.fullmatch(f"d{high}") and str(low) == "1" * len(str(high)):
        return [f"d{high}"]
    return [f"{low}d{high // low}"] if high % low == 0 and high // low > 3 else []


def _try_build_table(name: str, rows: Sequence[Row], dice: str) -> Table | None:
    try:
        return _build_table_with_dice(name, rows, dice)
    except Refusal:
        return None


def _build_table_with_dice(name: str, rows: Sequence[Row], dice: str | None) -> Table:
    spans = (
        _get_explicit_spans(rows)
        if any(row.span for row in rows)
        else _assign_spans_by_weight(rows, dice)
    )
    spans, rows = map(list, zip(*sorted(zip(spans, rows, strict=True)), strict=True))
    lows, highs = zip(*spans, strict=True)
    resolved_dice = _resolve_dice(dice, spans) if dice else _infer_single_die(spans)
    advice = (
        "" if dice else " If the table uses other dice, such as `2d6`, put them on the first line."
    )
    _check_coverage(resolved_dice, lows, highs, [row.source_number for row in rows], advice)
    table = Table(name, resolved_dice, lows, highs, tuple(row.text for row in rows))
    table.validate_fields()
    return table


def _get_explicit_spans(rows: Sequence[Row]) -> list[Span]:
    spans = list[Span]()
    for row in rows:
        if row.span is None:
            raise Refusal(
                f"Row {row.source_number}, {quote_user_text(row.text)}, has no number, but the "
                "other rows do."
            )
        next_total = spans[-1].high + 1 if spans else 0
        wraps = row.span == (0, 0) and next_total in (10, 100, 1_000)
        spans.append(Span(next_total, next_total) if wraps else row.span)
    return spans


def _assign_spans_by_weight(rows: Sequence[Row], dice: str | None) -> list[Span]:
    """Assign the totals to unnumbered rows in order, `weight` totals to each row."""
    cumulative_weights = [0, *accumulate(row.weight for row in rows)]
    totals = (
        range_parser.list_possible_totals(dice) if dice else range(1, cumulative_weights[-1] + 1)
    )
    if len(totals) != cumulative_weights[-1]:
        missing_row_text = (
            f" {totals[cumulative_weights[-1]]} has no row."
            if len(totals) > cumulative_weights[-1]
            else ""
        )
        raise Refusal(
            f"{quote_user_text(dice or '')} has {len(totals):,} possible totals, but the rows "
            f"cover {cumulative_weights[-1]:,}.{missing_row_text} Give each row its numbers, as "
            "in `1-2 rain`, or leave out the dice."
        )
    return [Span(totals[start], totals[end - 1]) for start, end in pairwise(cumulative_weights)]


def _infer_single_die(spans: Sequence[Span]) -> str:
    max_total = spans[-1].low if spans[-1].high == UNBOUNDED else spans[-1].high
    if max_total == 66:
        # Without the count, this would be the two-digit dice, which make only 36 totals.
        return "1d66"
    return f"d{max_total + 1}-1" if _is_zero_based(spans) else f"d{max(1, max_total)}"


def _is_zero_based(spans: Sequence[Span]) -> bool:
    return spans[0].low == 0 and spans[-1].high in (9, 99, 999)


def _resolve_dice(dice: str, spans: Sequence[Span]) -> str:
    """Adjust `dice` if `spans` imply digit dice such as d88, or a d100 from 00 to 99."""
    low, high = spans[0].low, spans[-1].high
    if (digits := _DIGIT_DICE.fullmatch(dice)) and str(low) == "1" * len(digits[1]):
        digit_terms = (
            f"d{digits[2]}*{10**exponent}+" for exponent in range(len(digits[1]) - 1, 0, -1)
        )
        return "d66" if digits[1] == "66" else f"{''.join(digit_terms)}d{digits[2]}"
    if dice == "d66" and (low, high) == (1, 66):
        return "1d66"
    is_zero_based = _is_zero_based(spans) and dice.removeprefix("1") == f"d{high + 1}"
    return f"{dice}-1" if is_zero_based else dice


def _check_coverage(
    dice: str,
    lows: Sequence[int],
    highs: Sequence[int],
    row_numbers: Sequence[int],
    advice: str = "",
) -> None:
    totals = range_parser.list_possible_totals(dice)

    def check_gap(low: int, high: int, location: str) -> None:
        if (missing_total := range_parser.find_first_in_range(totals, low, high)) is not None:
            raise Refusal(
                f"{quote_user_text(dice)} can roll {missing_total}, which has no row: "
                f"{location}.{advice}"
            )

    for row_number, low, high in zip(row_numbers, lows, highs, strict=True):
        if low > high:
            raise Refusal(f"Row {row_number} runs backward, from {low} to {high}.")
    for index, (high, low) in enumerate(zip(highs, lows[1:], strict=False)):
        if low != high + 1:
            first_row, second_row = row_numbers[index : index + 2]
            duplicate_total = max(low, min(high, highs[index + 1], totals[0]))
            limits.require_condition(
                low > high, f"Row {first_row} and row {second_row} are both for {duplicate_total}."
            )
            check_gap(
                high + 1,
                low - 1,
                f"row {first_row} ends at {high}, and row {second_row} starts at {low}",
            )
    check_gap(-UNBOUNDED, lows[0] - 1, f"row {row_numbers[0]} starts at {lows[0]}")
    check_gap(highs[-1] + 1, UNBOUNDED, f"row {row_numbers[-1]} ends at {highs[-1]}")
