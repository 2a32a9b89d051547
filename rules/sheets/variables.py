"""The names that a schema's formulas can use, and their values on one sheet.

`dex` is what a roll adds, `dex_score` the number on the sheet, and `hp_max` a pool's maximum.
In a trigger's `if`, `hp_change` is how much the change added to `hp`, and is 0 elsewhere.
`is_prone` is 1 while the character has that condition, and `is_npc` for an NPC.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import override

from rules import names
from rules.game_file.formula_ast import Evaluator, Name, Node, Operation
from rules.refusal import Refusal
from rules.sheets.schema import MODIFIER_VARIABLE, Field, Role, Schema
from rules.values import Values, get_effective_value

NPC_FLAG = "npc"
# A `Name` in a parsed formula is `KIND:key`.
VALUE, SCORE, MAXIMUM, CHANGE, FLAG = "value", "score", "max", "change", "is"


class FormulaScope(Mapping[str, Node]):
    """Resolves the words of a formula, for `FormulaParser`. Iteration yields the plain ones."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._fields = {key: field for field in fields for key in field.keys}

    @override
    def __getitem__(self, word: str) -> Node:
        if field := self._fields.get(names.normalize_name(word)):
            return Name(f"{VALUE}:{field.key}")
        if word.startswith(f"{FLAG}_"):
            return Name(f"{FLAG}:{names.normalize_name(word.removeprefix(FLAG))}")
        name, _, kind = word.rpartition("_")
        if kind not in (SCORE, MAXIMUM, CHANGE):
            raise KeyError(word)
        return Name(f"{kind}:{self._fields[names.normalize_name(name)].key}")

    @override
    def __iter__(self) -> Iterator[str]:
        return iter({field.name.lower().replace(" ", "_"): None for field in self._fields.values()})

    @override
    def __len__(self) -> int:
        return len([*self.__iter__()])


def list_variables(formula: Node) -> tuple[str, ...]:
    """Return the `KIND:key` of each variable that `formula` reads."""
    if isinstance(formula, Operation):
        return formula.variable_names
    return (formula.name,) if isinstance(formula, Name) else ()


def _evaluate_or_none(formula: Node, numbers: Mapping[str, int]) -> int | None:
    """Return None on division by zero or overflow, which must not make a sheet unreadable."""
    try:
        return Evaluator(numbers, {}, {}).evaluate_formula(formula)
    except Refusal:
        return None


class SheetVariables:
    """A sheet as its schema reads it. `flags` has its conditions' keys, and any `NPC_FLAG`.

    Each method returns None if the result depends on a value that the sheet lacks, divides by zero
    or overflows.
    """

    def __init__(self, schema: Schema, values: Values, flags: Collection[str] = ()) -> None:
        self.schema, self.values, self._flags = schema, values, flags
        self._cache: dict[str, int | None] = {}
        self._previous: SheetVariables | None = None

    def with_previous(self, previous: SheetVariables) -> SheetVariables:
        """Return a copy whose `CHANGE` variables are the differences from `previous`."""
        sheet = SheetVariables(self.schema, self.values, self._flags)
        sheet._previous = previous
        return sheet

    def get_score(self, field: Field) -> int | None:
        """Return the number on the sheet, with any attribute that it adds to, or the default."""
        if (key := field.find_key(self.values)) is not None:
            return get_effective_value(self.values, key)
        if field.default is not None:
            return self.evaluate_formula(field.default)
        return 0 if field.role is Role.POOL and field.counts_up else None

    def get_value(self, field: Field) -> int | None:
        """Return what a roll or a formula uses: an attribute's modifier, or else the score."""
        score = self.get_score(field)
        value = field.find_value(self.values)
        if score is None or field.modifier is None or (value and field.is_modifier(value)):
            return score
        return _evaluate_or_none(field.modifier, {MODIFIER_VARIABLE: score})

    def get_maximum(self, field: Field) -> int | None:
        """Return the maximum on the sheet, or else the schema's."""
        value = field.find_value(self.values)
        if value and value.maximum is not None:
            return value.maximum
        return None if field.maximum is None else self.evaluate_formula(field.maximum)

    def evaluate_formula(self, formula: Node) -> int | None:
        numbers = {}
        for variable in list_variables(formula):
            if variable not in self._cache:
                self._cache[variable] = self._read_variable(variable)
            if (number := self._cache[variable]) is None:
                return None
            numbers[variable] = number
        return _evaluate_or_none(formula, numbers)

    def _get_change(self, field: Field) -> int:
        if self._previous is None:
            return 0
        return (self.get_score(field) or 0) - (self._previous.get_score(field) or 0)

    def _read_variable(self, variable: str) -> int | None:
        kind, _, key = variable.partition(":")
        if kind == FLAG:
            return int(key in self._flags)
        if kind == CHANGE:
            return self._get_change(self.schema.fields[key])
        read = {VALUE: self.get_value, SCORE: self.get_score, MAXIMUM: self.get_maximum}[kind]
        return read(self.schema.fields[key])
