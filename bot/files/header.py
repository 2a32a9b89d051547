"""Locate the header row of a spreadsheet, below any title rows."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from rules import names, text_parsing
from rules.value_type import value_type

type Cells = Sequence[str]
type HeaderFinder = Callable[[Sequence[Cells]], Header | None]

SEPARATORS = ",;\t|"


class Confidence(IntEnum):
    """The evidence that a row is the header, from the weakest."""

    # The table starts at this row, which could also be its first row of data.
    POSITION = auto()
    # The row has only one cell, an expected heading, which could also be a title.
    SINGLE_HEADING = auto()
    # The row has words above a column of numbers.
    COLUMN_TYPES = auto()
    # The row has the expected headings.
    HEADINGS = auto()


class Header(NamedTuple):
    """A header's row index. `rival_index` is an earlier row that could be the header instead."""

    row_index: int
    confidence: Confidence
    rival_index: int | None = None

    @property
    def has_headings(self) -> bool:
        return self.confidence in (Confidence.SINGLE_HEADING, Confidence.HEADINGS)


@value_type(slots=False)
class Columns:
    """The columns that a reader expects, each by its normalized heading.

    A key of `synonyms` replaces a column that is missing. If `name` is the only required column
    and no heading names it, it is the first column of text that is not `reserved`.
    """

    required: Sequence[str]
    synonyms: Mapping[str, str]
    reserved: Sequence[str] = ()

    @property
    def infers_name(self) -> bool:
        return [*self.required] == ["name"]

    def get_keys(self, headings: Cells, rows: Sequence[Cells] = ()) -> list[str]:
        """Return the key of each column. `rows` are a sample of the data below `headings`."""
        keys = [*map(names.normalize_name, headings)]
        for synonym, key in self.synonyms.items():
            if synonym in keys and key not in keys:
                keys[keys.index(synonym)] = key
        if self.infers_name and "name" not in keys:
            for index, key in enumerate(keys):
                if key not in self.reserved and _get_column_type(rows, index) is str:
                    keys[index] = "name"
                    break
        return keys

    def find_header(self, rows: Sequence[Cells]) -> Header | None:
        """Return the header among the first `rows` of a file."""
        inferred = self._infer_header(rows)
        header = find_matching_row(rows, self._has_headings)
        if not header or not inferred:
            return header or inferred
        if header.confidence < inferred.confidence:
            return inferred
        if inferred.row_index < header.row_index and self._uses_synonym(rows[header.row_index]):
            return header._replace(rival_index=inferred.row_index)
        return header

    def _uses_synonym(self, row: Cells) -> bool:
        return not {*self.required} <= {*map(names.normalize_name, row)}

    def _has_headings(self, row: Cells) -> bool:
        # A synonym such as "Hero" is also a plausible cell, so beside a number it is data.
        is_data = self._uses_synonym(row) and any(map(text_parsing.is_number, row))
        return not is_data and {*self.required} <= {*self.get_keys(row)}

    def _infer_header(self, rows: Sequence[Cells]) -> Header | None:
        index = _find_table_start(rows) if self.infers_name else None
        if index is None or any(map(text_parsing.is_number, rows[index])):
            return None
        headings, data = rows[index], rows[index + 1 :]
        # A whole line in one cell was split at the wrong separator.
        is_unsplit = len(headings) == 1 and any(char in headings[0] for char in SEPARATORS)
        if is_unsplit or "name" not in self.get_keys(headings, data):
            return None
        has_numbers = any(_get_column_type(data, column) is int for column in range(len(headings)))
        return Header(index, Confidence.COLUMN_TYPES if has_numbers else Confidence.POSITION)


def find_matching_row(rows: Sequence[Cells], is_header: Callable[[Cells], bool]) -> Header | None:
    """Return the first row that passes `is_header`, preferring one with several cells."""
    indices = [index for index, row in enumerate(rows) if is_header(row)]
    for index in indices:
        if count_filled_cells(rows[index]) > 1:
            return Header(index, Confidence.HEADINGS)
    return Header(indices[0], Confidence.SINGLE_HEADING) if indices else None


def count_filled_cells(row: Cells) -> int:
    return sum(map(bool, row))


def _find_table_start(rows: Sequence[Cells]) -> int | None:
    """Return the index of the first row that is as wide as the next one, so is not a title."""
    filled = [(index, row) for index, row in enumerate(rows) if any(row)]
    widths = [max(column for column, cell in enumerate(row) if cell) for _, row in filled]
    min_filled = min(2, max((count_filled_cells(row) for _, row in filled), default=0))
    for (index, row), width, next_width in zip(filled, widths, widths[1:], strict=False):
        has_blank_corner = not row[0] and width == next_width
        if width >= next_width and count_filled_cells(row) + has_blank_corner >= min_filled:
            return index
    return None


def _get_column_type(rows: Sequence[Cells], index: int) -> type | None:
    """Return `str` if most filled cells have a letter, `int` if not, or None if none is filled."""
    cells = [row[index] for row in rows if index < len(row) and row[index]]
    text_count = sum(any(map(str.isalpha, cell)) for cell in cells)
    return None if not cells else str if 2 * text_count > len(cells) else int
