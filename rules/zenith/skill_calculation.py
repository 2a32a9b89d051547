"""Calculate a power skill from the stored power, the sheet's values and the tables."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from rules import names, text_parsing
from rules.dice import roll
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.value_type import value_type
from rules.values import Values, get_effective_value, get_names_by_key
from rules.zenith import cost
from rules.zenith.power import Power, Powers, Training
from rules.zenith.tables import HOUSE_CODE, MAX_IMPROVEMENT, Cell, Table, TableLookup, TableValue

BOOK_TABLES_NOTE = "The book's tables are a PDF beside Mike Bourke's article at Campaign Mastery."


class MissingCode(NamedTuple):
    """A missing input: the power has no learning code."""

    power: str


class MissingBasis(NamedTuple):
    """A missing input: the sheet lacks a value that the basis refers to."""

    basis: str


class MissingCost(NamedTuple):
    """A missing input: no GM has entered the costs of an imported power's kind."""

    label: str


type MissingInput = Cell | MissingCode | MissingBasis | MissingCost


class MissingTableDataError(Refusal):
    """A calculation needs a table cell, learning code, basis or cost that has not been entered."""

    def __init__(self, missing_input: MissingInput) -> None:
        super().__init__(describe_missing_input(missing_input))
        self.missing_input = missing_input


def describe_missing_input(missing_input: MissingInput) -> str:
    if isinstance(missing_input, MissingBasis):
        return (
            f"The basis, {quote_user_text(missing_input.basis)}, "
            f"needs a value that is not on the sheet. "
            "Add it with `/character set`, or choose another basis with `/power set`."
        )
    if isinstance(missing_input, MissingCost):
        return (
            f"Missing: the cost of a level of {quote_user_text(missing_input.label)}, which is "
            "not in a Hero Designer file. A GM can enter it once for every power of that kind."
        )
    if isinstance(missing_input, MissingCode):
        suggested_command = format_inline_code(f"/power set name:{missing_input.power} code:d")
        return (
            f"Missing: the learning code for {quote_user_text(missing_input.power)}. Give it, "
            f"as in {suggested_command}. {BOOK_TABLES_NOTE}"
        )
    return f"Missing cell: {describe_cell(missing_input)}. {BOOK_TABLES_NOTE}"


def describe_cell(cell: Cell) -> str:
    return {
        Table.BASE: f"base table, column {cell.code}, basis {cell.row}",
        Table.COST: f"cost table, column {cell.code}, improvement +{cell.row}",
        Table.PRICE: f"price table, column {cell.code}, base skill {cell.row}",
        Table.FREE: f"cost table, column {cell.code}, the improvement that {cell.row} SP buy",
    }[cell.table]


def resolve_percentage_key(values: Values, key: str) -> str:
    """Return the key of a stat's percentage (`STR#` for `STR`) if present, or else `key`."""
    return f"{key}#" if f"{key}#" in values else key


def evaluate_basis(basis: str, values: Values) -> int | None:
    """Evaluate a number, a value's name, or an expression such as `8+@STR`.

    Returns None if `values` lacks a name that `basis` refers to.
    """
    if (key := names.normalize_name(basis)) in values and not text_parsing.is_number(basis):
        return get_effective_value(values, resolve_percentage_key(values, key))
    if not is_expression(basis):
        return None
    missing_names = []

    def resolve_reference(name: str) -> tuple[str, int]:
        if value_key := names.match_prefix(name, get_names_by_key(values), "value", stat=True):
            return name, get_effective_value(values, value_key)
        missing_names.append(name)
        return name, 1

    def reject_dice(sides: int, number: int) -> list[int]:
        raise Refusal("A basis cannot contain dice. Use a value or a formula, such as `8+@STR`.")

    if text_parsing.is_number(basis):
        return text_parsing.parse_int(basis)
    result = roll(basis, reject_dice, resolve_reference)
    if result.comment or result.passed or result.request.repeats > 1:
        raise Refusal(
            f"A basis is a value's name or a sum such as `8+@STR`, not {quote_user_text(basis)}."
        )
    return None if missing_names else result.total


def is_expression(basis: str) -> bool:
    """Return whether `basis` is a number or an expression, rather than a value's name."""
    return "@" in basis or text_parsing.normalize_to_ascii(basis)[:1] in "0123456789-+("


class SkillBreakdown:
    """The steps in calculating the skill of a power or congruent group.

    A step with a missing input is None. `members` are sorted by descending cost, and `costs` has
    the same order.
    """

    def __init__(
        self, members: Sequence[Power], training: Training, basis: int | None, tables: TableLookup
    ) -> None:
        self.members, self.training, self.basis, self.tables = members, training, basis, tables
        self.costs = [*map(_calculate_cost, members)]
        # The class code before any Expert Version, which still determines the base.
        self.original_class = min(
            [cost.get_class_code(power.base_cost or Fraction(0)) for power in members]
        )
        codes = [*map(_get_learning_code, members)]
        self.members_without_code = [
            power for power, code in zip(members, codes, strict=True) if not code
        ]
        self.code = (
            None
            if self.members_without_code and not tables.use_house_formulas
            else min([code or HOUSE_CODE for code in codes])
        )
        self.free_points = cost.calculate_free_points(
            power_cost.get_effective_cost(power.focus)
            for power, power_cost in zip(members, self.costs, strict=True)
        )
        self.base = (
            None
            if basis is None
            else tables.get_value(Cell(Table.BASE, self.original_class, basis))
        )
        self.free_improvement = self._get_free_improvement(self.free_points)

    @property
    def class_code(self) -> str:
        is_upgraded = self.training.expert and self.original_class in cost.FUNDAMENTAL_CLASSES
        return cost.get_expert_class(self.original_class) if is_upgraded else self.original_class

    @property
    def retained_bought(self) -> int | None:
        """The bought points that a rise in free improvement has not replaced, if known."""
        bought, bought_at = self.training.bought, self.training.bought_at
        if bought_at is None or bought_at >= self.free_points:
            return bought
        previous_free = self._get_free_improvement(bought_at)
        if not self.free_improvement or not previous_free:
            return None
        return max(0, bought - max(0, self.free_improvement.value - previous_free.value))

    @property
    def bought(self) -> int:
        retained = self.training.bought if self.retained_bought is None else self.retained_bought
        return min(
            retained,
            MAX_IMPROVEMENT - (self.free_improvement.value if self.free_improvement else 0),
        )

    @property
    def skill(self) -> int | None:
        if not self.base or not self.free_improvement or self.retained_bought is None:
            return None
        improvement = self.free_improvement.value + self.bought + self.training.expert_bought
        return self.base.value - self.training.reduction + improvement

    def require_skill(self) -> int:
        """Return the skill, or raise `MissingTableDataError` for the first missing input."""
        if (skill := self.skill) is None:
            raise MissingTableDataError(self.missing_inputs[0])
        return skill

    @property
    def uses_house_tables(self) -> bool:
        return bool(
            (self.base and self.base.is_from_house_formula)
            or (self.free_improvement and self.free_improvement.is_from_house_formula)
            or (self.members_without_code and self.tables.use_house_formulas)
        )

    @property
    def missing_inputs(self) -> list[MissingInput]:
        missing_inputs: list[MissingInput] = []
        if self.basis is None:
            missing_inputs.append(MissingBasis(self.members[0].basis))
        elif not self.base:
            missing_inputs.append(Cell(Table.BASE, self.original_class, self.basis))
        if not self.code:
            missing_inputs.append(MissingCode(self.members_without_code[0].name))
        elif not self.free_improvement:
            missing_inputs.append(Cell(Table.FREE, self.code, self.free_points))
        elif self.retained_bought is None:
            missing_inputs.append(Cell(Table.FREE, self.code, self.training.bought_at or 0))
        return missing_inputs

    def _get_free_improvement(self, points: int) -> TableValue | None:
        return self.tables.get_value(Cell(Table.FREE, self.code, points)) if self.code else None


def _calculate_cost(power: Power) -> cost.Cost:
    return cost.calculate_cost(power.points or Fraction(0), power.modifiers)


def _get_sort_key(power: Power) -> tuple[Fraction, str]:
    return -_calculate_cost(power).get_effective_cost(power.focus), power.name


def _get_learning_code(power: Power) -> str | None:
    return power.code or cost.find_learning_code(power.kind_name)


@value_type(slots=False)
class PowerSheet:
    """A character's powers, with the values and tables that their skills depend on."""

    powers: Powers
    values: Values
    tables: TableLookup

    def resolve_key(self, name: str, min_length: int = names.MIN_EDIT_PREFIX_LENGTH) -> str:
        """Return the key of the power that `name` matches or abbreviates, or raise `Refusal`."""
        if (key := names.normalize_name(name)) in self.powers:
            return key
        return names.match_or_raise(
            name,
            self.get_names_by_key(),
            "power",
            "Add it with `/power add`.",
            min_length=min_length,
        )

    def get_names_by_key(self) -> dict[str, str]:
        return {key: power.name for key, power in self.powers.items()}

    def get_lead_key(self, key: str) -> str:
        """Return the key of the power that holds the training for the power `key`."""
        return self.powers[key].congruent or key

    def get_follower_keys(self, key: str) -> list[str]:
        return self._followers_by_lead.get(key, [])

    @cached_property
    def _followers_by_lead(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for key, power in self.powers.items():
            if power.congruent:
                groups.setdefault(power.congruent, []).append(key)
        return groups

    @cached_property
    def _breakdown_cache(self) -> dict[str, SkillBreakdown]:
        return {}

    def get_breakdown(self, key: str) -> SkillBreakdown | None:
        """Return the power's cached skill breakdown, or None if it has no points."""
        if self.powers[key].points is None:
            return None
        lead_key = self.get_lead_key(key)
        if lead_key not in self._breakdown_cache:
            self._breakdown_cache[lead_key] = self._calculate_breakdown(lead_key)
        return self._breakdown_cache[lead_key]

    def list_missing_inputs(self, key: str) -> list[MissingInput]:
        if pending_cost := self.powers[key].pending_cost:
            return [MissingCost(pending_cost.label)]
        breakdown = self.get_breakdown(key)
        return breakdown.missing_inputs if breakdown else []

    def _calculate_breakdown(self, lead_key: str) -> SkillBreakdown:
        group = [self.powers[member] for member in (lead_key, *self.get_follower_keys(lead_key))]
        members = sorted(group, key=_get_sort_key) if len(group) > 1 else group
        return SkillBreakdown(
            members, group[0].training, self._get_basis(members[0].basis), self.tables
        )

    @cached_property
    def _basis_cache(self) -> dict[str, int | None]:
        return {}

    def _get_basis(self, basis: str) -> int | None:
        if basis not in self._basis_cache:
            try:
                self._basis_cache[basis] = evaluate_basis(basis, self.values)
            except Refusal:
                # The basis was valid when stored, so the sheet's values have changed since.
                self._basis_cache[basis] = None
        return self._basis_cache[basis]
