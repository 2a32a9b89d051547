"""Detect a table's format and parse it, and write a table as importable CSV."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from bot.features.tables import grid_parser, markdown_parser
from bot.features.tables.layout import GridRow
from bot.features.tables.selection import format_prompt, select_index
from bot.files import spreadsheet, text_encoding, workbook
from bot.model.prompt import AmbiguousInputError, Choice
from rules import limits, text_parsing
from rules.tables import foundry, range_parser
from rules.tables.table import DiceMismatchError, ParsedTable, Table, build_table

_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{"])')
_COMMENT = re.compile(r"^//.*", re.MULTILINE)
# A plain list can be misdetected as one of these formats.
_LIST_LIKE_FORMATS = ("JSON", "YAML", "TOML")


class TableParseResult(NamedTuple):
    """A table, and the lines that were guessed to be its title or header."""

    table: Table
    headings: Sequence[str]


def parse_text(name: str, text: str, answers: Mapping[str, str]) -> TableParseResult:
    """Parse `text` as the table `name`. `answers` holds the replies to earlier prompts."""
    return _build_table(name, _parse_raw_table(name, text, answers, is_csv=False), answers)


def parse_file(
    name: str, file_name: str, source: spreadsheet.SpreadsheetSource
) -> TableParseResult:
    """Parse an uploaded workbook or text file as the table `name`."""
    if not workbook.is_workbook(source.content):
        text = text_encoding.decode_text(*source, allowed_formats=_LIST_LIKE_FORMATS).removeprefix(
            "\ufeff"
        )
        is_csv = file_name.lower().endswith((".csv", ".tsv"))
        raw_table = _parse_raw_table(name, text, source.answers, is_csv)
        return _build_file_table(name, raw_table, source.answers)
    tabs = workbook.iter_worksheets(source.content)
    rows_by_tab = {
        tab: lines for tab, rows in tabs if (lines := grid_parser.collect_nonempty_rows(rows))
    }
    lines = spreadsheet.choose_worksheet(rows_by_tab, source.answers) or []
    return _build_file_table(
        name, grid_parser.parse_grid(name, lines, source.answers), source.answers
    )


def _build_file_table(
    name: str, raw_table: ParsedTable, answers: Mapping[str, str]
) -> TableParseResult:
    result = _build_table(name, raw_table, answers)
    first_row = raw_table.rows[0]
    is_header = len(raw_table.rows) == 1 and first_row.span is None and first_row.source_number == 1
    limits.require_condition(not is_header, "That file has a header, but no rows under it.")
    return result


def _build_table(name: str, raw_table: ParsedTable, answers: Mapping[str, str]) -> TableParseResult:
    if "dice" in answers:
        raw_table = raw_table._replace(dice=answers["dice"])
    try:
        return TableParseResult(build_table(name, raw_table), raw_table.headings[:3])
    except DiceMismatchError as error:
        choices = [Choice(f"Use {dice}", {"dice": dice}) for dice in error.candidates]
        raise AmbiguousInputError(str(error), choices) from None


def _parse_raw_table(name: str, text: str, answers: Mapping[str, str], is_csv: bool) -> ParsedTable:
    text = text_parsing.strip_code_fences(text)
    if _JSON.match(uncommented := _COMMENT.sub("", text)):
        return foundry.parse_roll_table(
            uncommented,
            lambda titles: select_index("table", format_prompt(len(titles)), titles, answers),
        )
    if raw_table := markdown_parser.parse_document(name, text, answers):
        return raw_table
    lines = _split_delimited_text(text, is_csv)
    return (
        grid_parser.parse_grid(name, lines, answers)
        if lines
        else markdown_parser.parse_lists(name, text, answers)
    )


def _is_enumerated_list(text: str) -> bool:
    """Whether the commas in `text` are inside its rolls, as in `1,2 rain` and `3,4 sun`."""
    leads = [
        range_parser.parse_range_prefix(line) for line in text.splitlines() if line[:1].isdigit()
    ]
    spans = [lead.span for lead in leads if lead]
    return len(spans) == len(leads) > 1 and range_parser.is_contiguous(spans)


def _split_delimited_text(text: str, is_csv: bool) -> list[GridRow]:
    """Split `text` into columns. Return no rows for a list that only has punctuation."""
    candidates, is_multiline = [], len(text.strip().splitlines()) > 1
    separators = "\t|;" if not is_csv and _is_enumerated_list(text) else "\t|;,"
    for separator in separators if is_multiline or is_csv else "":
        # With the wrong separator, quotation marks seem misplaced.
        with suppress(spreadsheet.CsvQuotingError):
            lines = grid_parser.collect_nonempty_rows(spreadsheet.iter_csv_rows(text, separator))
            multi_cell_count = sum(len(line.cells) > 1 for line in lines)
            has_header = grid_parser.find_header_index(lines) is not None
            is_certain = has_header or grid_parser.find_roll_column(lines) is not None
            has_columns = multi_cell_count >= min(
                2, len(lines)
            ) > 0 and 2 * multi_cell_count >= len(lines)
            if (is_certain and has_columns) or (is_csv and (has_header or has_columns)):
                candidates.append((is_certain, multi_cell_count, lines))
    if candidates:
        return max(candidates, key=lambda candidate: candidate[:2])[2]
    if is_csv and is_multiline:
        return grid_parser.collect_nonempty_rows(
            [", ".join(filter(None, row))] for row in spreadsheet.iter_csv_rows(text, ",")
        )
    return []


def write_csv(table: Table) -> IO[bytes]:
    """Return `table` as a CSV file that `parse_file` can read."""
    rows = ({table.dice: str(span), "Result": text} for span, text in table.iter_rows())
    return spreadsheet.write_csv([table.dice, "Result"], rows)
