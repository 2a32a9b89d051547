"""Look up cells in the base, cost and price tables. A missing cell is never guessed."""

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from rules.value_type import value_type
from rules.zenith.cost import CODES

MAX_IMPROVEMENT = 75
HOUSE_BASE_RANGE = (-80, 100)
HOUSE_CODE = "d"


class BookTable(StrEnum):
    """A table that is printed in the book."""

    BASE = "base"
    COST = "cost"
    PRICE = "price"


class Table(StrEnum):
    """A table that supports lookups, including the derived `FREE` table."""

    BASE = "base"
    COST = "cost"
    PRICE = "price"
    # The inverse of the cost table: the improvement that a number of free points buys.
    FREE = "free"

    @property
    def book_table(self) -> BookTable:
        return BookTable.COST if self is Table.FREE else BookTable(self.value)


class Cell(NamedTuple):
    """The coordinates of a table cell."""

    table: Table
    code: str
    row: int

    @property
    def address(self) -> str:
        return f"{self.table} {self.code.upper()} {self.row}"

    @classmethod
    def from_address(cls, address: str) -> Cell:
        """Parse an address such as `base F 15`."""
        table, code, row = address.split()
        return cls(Table(table), code, int(row))


class Band(NamedTuple):
    """An inclusive range of rows that have the same value in one column."""

    low: int
    high: int
    value: int


class TableValue(NamedTuple):
    """The result of a table lookup."""

    value: int
    is_from_house_formula: bool = False


BOOK_CELLS = frozendict({"base F 15": 5, "cost D 35": 35, "cost D 40": 40})


@value_type(slots=False)
class CampaignTables:
    """A campaign's entered cells by address, and its imported columns by table and code."""

    cells: Mapping[str, int] = field(default_factory=dict)
    columns: Mapping[Table, Mapping[str, tuple[Band, ...]]] = field(default_factory=dict)

    def get_column(self, table: Table, code: str) -> tuple[Band, ...]:
        return self.columns.get(table, {}).get(code.upper(), ())

    def get_imported_value(self, cell: Cell) -> int | None:
        bands = self.get_column(cell.table, cell.code)
        return next((value for low, high, value in bands if low <= cell.row <= high), None)


@value_type(slots=False)
class TableLookup:
    """All of a campaign's sources of table values."""

    campaign_tables: CampaignTables = field(default_factory=CampaignTables)
    use_house_formulas: bool = False

    @cached_property
    def _value_cache(self) -> dict[Cell, TableValue | None]:
        return {}

    def get_value(self, cell: Cell) -> TableValue | None:
        """Look up `cell` in the campaign's tables, the article's cells, then the house formulas."""
        if cell not in self._value_cache:
            self._value_cache[cell] = self._find_value(cell)
        return self._value_cache[cell]

    def _find_value(self, cell: Cell) -> TableValue | None:
        if cell.row == 0 and cell.table in (Table.COST, Table.FREE):
            return TableValue(0)
        value = self.campaign_tables.cells.get(cell.address)
        if value is None:
            value = (
                self._find_free_improvement(cell)
                if cell.table is Table.FREE
                else self._get_imported_or_book_value(cell)
            )
        if value is not None:
            return TableValue(min(value, MAX_IMPROVEMENT) if cell.table is Table.FREE else value)
        return (
            TableValue(calculate_house_value(cell), is_from_house_formula=True)
            if self.use_house_formulas
            else None
        )

    def _get_imported_or_book_value(self, cell: Cell) -> int | None:
        value = self.campaign_tables.get_imported_value(cell)
        return BOOK_CELLS.get(cell.address) if value is None else value

    def _find_free_improvement(self, cell: Cell) -> int | None:
        points, cells = cell.row, self.campaign_tables.cells
        prefix = f"{Table.COST} {cell.code.upper()} "
        column = self.campaign_tables.get_column(Table.COST, cell.code)
        single_cells = cells if column else {**BOOK_CELLS, **cells}
        affordable_rows = [
            int(address.removeprefix(prefix))
            for address, cost in single_cells.items()
            if cost == points and address.startswith(prefix)
        ]
        affordable_rows += [
            row for _, row, cost in column if cells.get(f"{prefix}{row}", cost) <= points
        ]
        return max(affordable_rows, default=0 if column else None)


def calculate_house_value(cell: Cell) -> int:
    """Return the value that the house formulas give for `cell`."""
    code_index = CODES.index(cell.code.upper())
    cost_in_tenths = 7 + code_index
    if cell.table is Table.BASE:
        return max(HOUSE_BASE_RANGE[0], min(HOUSE_BASE_RANGE[1], cell.row - 2 * code_index))
    if cell.table is Table.FREE:
        return min(MAX_IMPROVEMENT, cell.row * 10 // cost_in_tenths)
    return max(0, -(-cell.row * cost_in_tenths // 10))
