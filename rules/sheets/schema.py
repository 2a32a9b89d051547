"""A game's sheet schema. It belongs to the game, and is not stored with any sheet."""

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from functools import cached_property
from typing import cast

from rules import names
from rules.game_file.formula_ast import Evaluator, Name, Node, walk_nodes
from rules.value_type import value_type
from rules.values import Value, Values

# The name of the score in a `modifier` formula.
MODIFIER_VARIABLE = "value"


class Role(StrEnum):
    """What a field is for. The values are the keys of a game file's `sheet` table."""

    POOL = "pools"
    ATTRIBUTE = "attributes"
    SKILL = "skills"
    STAT = "stats"
    CURRENCY = "currencies"


@value_type(slots=False, kw_only=True)
class Field:
    """One name that a game knows. Other fields are referred to by their `key`.

    `default` is the value on a sheet that lacks the field: a skill's untrained value, or a stat's
    derived value. `modifier` converts an attribute's score, called `value`, to what a roll adds.
    With `max_modifier`, a sheet may have the modifier instead: by default, any number up to that.
    `check` names the game file's check that rolls the field, even a pool or a stat. If
    `is_implied`, the file's checks use the value but do not declare it, so it has no rules.
    A pool's `maximum` applies if the sheet gives none, and its losses come first from the pool
    `absorbed_by`. A `floor` of None allows any negative number. An `advancement` currency is spent
    only between adventures.
    """

    name: str
    role: Role
    aliases: tuple[str, ...] = ()
    default: Node | None = None
    modifier: Node | None = None
    max_modifier: int | None = None
    check: str | None = None
    is_implied: bool = False
    attribute: str | None = None
    counts_up: bool = False
    floor: int | None = None
    maximum: Node | None = None
    absorbed_by: str | None = None
    advancement: bool = False

    @cached_property
    def key(self) -> str:
        return names.normalize_name(self.name)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The keys under which a sheet can have this field, its own first."""
        return (self.key, *map(names.normalize_name, self.aliases))

    def is_modifier(self, value: Value) -> bool:
        """Return whether the number of `value` is this attribute's modifier, and not its score."""
        if self.max_modifier is None:
            return False
        return value.number <= self.max_modifier if value.is_score is None else not value.is_score

    def convert_score(self, score: int) -> int:
        """Return the `modifier` of `score`, or `score` if the field has no such formula."""
        if self.modifier is None:
            return score
        evaluator = Evaluator({MODIFIER_VARIABLE: score}, {}, {})
        return cast("int", evaluator.evaluate_formula(self.modifier))

    def find_key(self, values: Values) -> str | None:
        """Return the key under which `values` has this field: its name's or an alias's."""
        return next((key for key in self.keys if key in values), None)

    def find_value(self, values: Values) -> Value | None:
        """Return this field's entry in `values`, under its name or an alias."""
        key = self.find_key(values)
        return None if key is None else values[key]


@value_type(slots=False, kw_only=True)
class Effect:
    """Changes to a sheet, by field key, in the order in which they apply.

    To restore a pool is to fill it, or to clear it if it counts up.
    """

    restored_pools: tuple[str, ...] = ()
    assignments: Mapping[str, Node] = field(default_factory=dict)
    increments: Mapping[str, Node] = field(default_factory=dict)
    removed_conditions: tuple[str, ...] = ()
    added_conditions: tuple[str, ...] = ()


@value_type(slots=False, kw_only=True)
class Trigger:
    """An `effect` that applies when a change makes `condition` true, and a `roll` to offer."""

    condition: Node
    effect: Effect
    roll: str | None = None


@value_type(slots=False, kw_only=True)
class Rest:
    """A named `effect`, which `/rest` applies.

    It first restores the values whose `rest` is its name or, if `restores_all`, every pool.
    """

    name: str
    about: str = ""
    effect: Effect
    restores_all: bool = False

    @cached_property
    def key(self) -> str:
        return names.normalize_name(self.name)


@value_type(slots=False, kw_only=True)
class Schema:
    """A game's fields by key, in the order of display, with its triggers and its rests by key."""

    fields: Mapping[str, Field] = field(default_factory=dict)
    triggers: tuple[Trigger, ...] = ()
    rests: Mapping[str, Rest] = field(default_factory=dict)
    # Each die that a value can be, such as `d8`, and its number.
    ranks: Mapping[str, int] = field(default_factory=dict)
    # Whether a value that has no field and no maximum is a skill.
    open_skills: bool = False

    @cached_property
    def fields_by_any_key(self) -> Mapping[str, Field]:
        """The fields, by the key of each name and alias."""
        return {
            key: sheet_field for sheet_field in self.fields.values() for key in sheet_field.keys
        }

    @cached_property
    def names_by_any_key(self) -> Mapping[str, str]:
        """The fields' names, by the key of each name and alias."""
        return {key: sheet_field.name for key, sheet_field in self.fields_by_any_key.items()}

    @cached_property
    def trigger_keys(self) -> frozenset[str]:
        """The keys of the values and conditions that a trigger's condition can depend on."""
        # Any value can be stored as adds on top of an attribute.
        keys = {key for sheet_field in self.list_fields(Role.ATTRIBUTE) for key in sheet_field.keys}
        formulas, visited = [trigger.condition for trigger in self.triggers], set()
        while formulas:
            for node, _ in walk_nodes(formulas.pop()):
                key = node.name.partition(":")[2] if isinstance(node, Name) else ""
                keys.add(key)
                if key in self.fields and key not in visited:
                    visited.add(key)
                    keys.update(self.fields[key].keys)
                    formulas += (self.fields[key].default or 0, self.fields[key].maximum or 0)
        return frozenset(keys)

    def find_field(self, name: str) -> Field | None:
        """Return the field with the name or alias `name`, or None for a plain value."""
        return self.fields_by_any_key.get(names.normalize_name(name))

    def list_fields(self, *roles: Role) -> list[Field]:
        """Return the fields that have any of `roles`."""
        return [sheet_field for sheet_field in self.fields.values() if sheet_field.role in roles]
