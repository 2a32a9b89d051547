"""Reading tables from CSV files and workbooks, and writing CSV."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import IO, NamedTuple

from bot.files import text_encoding, workbook
from bot.files.header import (
    SEPARATORS,
    Cells,
    Columns,
    Confidence,
    Header,
    HeaderFinder,
    count_filled_cells,
)
from bot.files.temp_files import encode_in_chunks, write_temp_file
from bot.model.prompt import AmbiguousInputError, Choice
from rules import limits, names, text_parsing
from rules.refusal import Refusal, quote_user_text

HEADER_SEARCH_ROWS = 50
_MAX_COLUMNS = 16_384
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


class CsvQuotingError(Refusal):
    """The text has invalid CSV quoting for the separator that was tried."""


class SpreadsheetSource(NamedTuple):
    """A file's content, and the user's answers to prompts about how to read it."""

    content: bytes
    answers: Mapping[str, str]


class _Grid(NamedTuple):
    """A file's first rows with the header among them, and an iterator over its other rows."""

    header: Header
    first_rows: list[Cells]
    other_rows: Iterator[Cells]

    @property
    def rank(self) -> tuple[Confidence, int]:
        return self.header.confidence, count_filled_cells(self.first_rows[self.header.row_index])


class Row(NamedTuple):
    """A row's non-empty cells by column key, and its 1-based row number."""

    number: int
    cells: dict[str, str]


class Spreadsheet(NamedTuple):
    """A table's headings and rows, both keyed by normalized heading."""

    headings: dict[str, str]
    rows: list[Row]


@contextmanager
def annotate_cell_errors(row_number: int, heading: str | None) -> Iterator[None]:
    """Add the row number and column heading to any `Refusal`, except a prompt, in the block."""
    try:
        yield
    except AmbiguousInputError:
        raise
    except Refusal as refusal:
        raise build_cell_error(row_number, heading, str(refusal)) from None


def build_cell_error(row_number: int, heading: str | None, cause: str) -> Refusal:
    location = (
        f"Row {row_number}, column {quote_user_text(heading)}" if heading else f"Row {row_number}"
    )
    return Refusal(f"{location}: {cause} Nothing was imported.")


def validate_size(size: int) -> None:
    if size > limits.MAX_SPREADSHEET_BYTES:
        raise Refusal(f"A spreadsheet can be {limits.MAX_SPREADSHEET_BYTES // 2**20} MB at most.")


def read_columns(
    source: SpreadsheetSource, columns: Columns, optional_description: str
) -> Spreadsheet:
    """Read a table with `columns`. `optional_description` names the others, for errors."""
    description = "".join(f"`{key}`, " for key in columns.required) + f"and {optional_description}"
    return read_table(source, columns.find_header, description, columns.get_keys)


def read_table(
    source: SpreadsheetSource,
    find_header: HeaderFinder,
    description: str,
    get_keys: Callable[[Cells, Sequence[Cells]], list[str]] = lambda row, _: [
        *map(names.normalize_name, row)
    ],
) -> Spreadsheet:
    """Read the table below the row that `find_header` returns.

    `description` says what a header has, for an error. `get_keys` returns the column keys, given
    the headings and a sample of the rows.
    """
    validate_size(len(source.content))
    load_grid = _load_workbook if workbook.is_workbook(source.content) else _load_text
    if not (grid := load_grid(source, find_header)):
        raise Refusal(f"No header row was found. It should have {description}.")
    index = _choose_header_index(grid, source.answers, description)
    titles = [*map(text_parsing.collapse_whitespace, grid.first_rows[index])]
    sample = grid.first_rows[index + 1 :]
    keys = get_keys(titles, sample)
    titles = [title or key for title, key in zip(titles, keys, strict=True)]
    return _build_spreadsheet(
        index + 1, titles, keys, enumerate(chain(sample, grid.other_rows), index + 2)
    )


def _choose_header_index(grid: _Grid, answers: Mapping[str, str], description: str) -> int:
    """Return the header's row index. Ask if a row of data could be lost by a wrong guess."""
    index, confidence, rival_index = grid.header
    if rival_index is None and confidence > Confidence.POSITION:
        return index
    candidates = {str(row + 1): row for row in (rival_index, index) if row is not None}
    if (answer := answers.get("header_row")) in candidates:
        return candidates[answer]
    previews = " or ".join(
        f"row {number} ({quote_user_text(', '.join(filter(None, grid.first_rows[row])))})"
        for number, row in candidates.items()
    )
    raise AmbiguousInputError(
        f"Is the header {previews}? If not, add a header row that has {description}.",
        [Choice(f"Row {number} is the header", {"header_row": number}) for number in candidates],
    )


def is_dash(cell: str) -> bool:
    """People put a dash in a cell to say that it is empty."""
    return len(cell) == 1 and text_parsing.normalize_to_ascii(cell) == "-"


def is_total_label(cell: str) -> bool:
    return names.normalize_name(cell) in ("total", "totals", "grandtotal", "sum")


def _load_grid(rows: Iterable[Cells], find_header: HeaderFinder) -> _Grid | None:
    other_rows: Iterator[Cells] = ([*map(unescape_formula, row)] for row in rows)
    first_rows = [*islice(other_rows, HEADER_SEARCH_ROWS)]
    header = find_header(first_rows)
    return _Grid(header, first_rows, other_rows) if header else None


def _load_workbook(source: SpreadsheetSource, find_header: HeaderFinder) -> _Grid | None:
    worksheets = workbook.iter_worksheets(source.content)
    grids = {name: grid for name, rows in worksheets if (grid := _load_grid(rows, find_header))}
    with_headings = {name: grid for name, grid in grids.items() if grid.header.has_headings}
    return choose_worksheet(with_headings or grids, source.answers)


def choose_worksheet[T](worksheets: Mapping[str, T], answers: Mapping[str, str]) -> T | None:
    """Return the only worksheet or the one in `answers`, or else prompt the user to choose."""
    if len(worksheets) < 2:
        return next(iter(worksheets.values()), None)
    if selected := worksheets.get(answers.get("tab", "")):
        return selected
    raise AmbiguousInputError(
        f"The table could be on the tab {names.format_alternatives([*worksheets][:6])}. "
        f"Which should be read?",
        [
            Choice(text_parsing.collapse_whitespace(name) or "Unnamed", {"tab": name})
            for name in worksheets
        ],
    )


def _load_text(source: SpreadsheetSource, find_header: HeaderFinder) -> _Grid | None:
    text, grids = text_encoding.decode_text(*source), []
    # A title row misleads `csv.Sniffer`, so choose the separator that gives the best header.
    for separator in SEPARATORS:
        if grid := _load_grid(iter_valid_rows(text, separator), find_header):
            # A quoting error is reported only once its separator has been chosen.
            rows = islice(iter_csv_rows(text, separator), len(grid.first_rows), None)
            grids.append(grid._replace(other_rows=([*map(unescape_formula, row)] for row in rows)))
    return max(grids, key=lambda grid: grid.rank, default=None)


def iter_valid_rows(text: str, separator: str) -> Iterator[Cells]:
    """Yield the rows of `text` that precede the first quoting error."""
    with suppress(CsvQuotingError):
        yield from iter_csv_rows(text, separator)


def iter_csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Yield the rows of `text`, or raise `CsvQuotingError` at the first invalid one."""
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, start=1):  # noqa: B007
            yield row
    except csv.Error:
        cause = "A quotation mark is out of place or never closed."
        raise CsvQuotingError(str(build_cell_error(number + 1, None, cause))) from None


def _build_spreadsheet(
    header_row_number: int,
    titles: Sequence[str],
    keys: Sequence[str],
    numbered_rows: Iterator[tuple[int, Sequence[str]]],
) -> Spreadsheet:
    limits.check_count(count_filled_cells(titles), _MAX_COLUMNS, "columns")
    headings, rows = dict[str, str](), list[Row]()
    for key, title in zip(keys, titles, strict=True):
        if key in headings:
            raise build_cell_error(header_row_number, title, "That heading is there twice.")
        headings |= {key: title} if title else {}
    for number, row in numbered_rows:
        filled_cells = {
            index: text
            for index, cell in enumerate(row)
            if cell and (text := text_parsing.strip_control_characters(cell))
        }
        # The first column may have no heading, as in a table with a blank corner cell.
        cells_without_heading = [
            text
            for index, text in filled_cells.items()
            if index and not any(titles[index : index + 1])
        ]
        if cells_without_heading:
            raise build_cell_error(
                number,
                None,
                f"{quote_user_text(cells_without_heading[0])} has no heading. "
                f"Put quotes around text with a comma.",
            )
        if filled_cells:
            rows.append(Row(number, {keys[index]: text for index, text in filled_cells.items()}))
            limits.check_count(len(rows), limits.MAX_SPREADSHEET_ROWS, "rows in a spreadsheet")
    if not rows:
        raise Refusal("That spreadsheet has a header, but no rows under it.")
    return Spreadsheet(headings, rows)


def write_csv(
    header: Sequence[str],
    rows: Iterable[Mapping[str, object]],
    compression_threshold: int | None = None,
) -> IO[bytes]:
    """Return a temporary CSV file, with the byte-order mark that Excel needs for UTF-8.

    It is gzipped if it exceeds `compression_threshold` bytes.
    """
    writer, header_row = csv.writer(_EchoFile()), dict(zip(header, header, strict=True))
    chunks = encode_in_chunks(
        writer.writerow([escape_formula(row.get(heading)) for heading in header])
        for row in chain([header_row], rows)
    )
    return write_temp_file(chain([codecs.BOM_UTF8], chunks), compression_threshold)


class _EchoFile:
    """A file-like object that makes `csv.writer.writerow` return the formatted line."""

    def write(self, line: str) -> str:
        return line


def escape_formula(cell: object) -> object:
    """Prefix formula-like text with an apostrophe, and format a boolean as `true` or blank."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip("'").startswith(_FORMULA_PREFIXES) else cell
    if isinstance(cell, bool):
        return "true" if cell else ""
    return cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if escape_formula(cell[1:]) == cell else cell
