"""The validated definition of a game and its checks.

Names are lower case, and every mapping is in the file's order.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeGuard

from rules.checks.attack.definition import Attack
from rules.game_file.formula_ast import FaceFilter, Name, Node, walk_nodes
from rules.sheets.schema import Schema
from rules.text_parsing import collapse_whitespace
from rules.value_type import value_type

# The amount to add to each sheet value, by its name in the file, such as `fate_points`.
type Changes = Mapping[str, Node]
# Literal text interleaved with formulas.
type Template = tuple[str | Node, ...]
# A number for each input, or notation for one that takes dice. An optional one may be absent.
type Inputs = Mapping[str, int | str]

# The name of the input that receives a roll's modifier.
MODIFIER_INPUT = "modifier"


def format_display_name(name: str) -> str:
    """Return `name` with each run of underscores replaced by one space."""
    return collapse_whitespace(name.replace("_", " "))


@value_type(slots=False)
class Input:
    """A number that a roll is given.

    `from_sheet` is the name in a default of `@name`, and `default` is then the fallback for a sheet
    without that value. `implicit` is the value when the input's name is typed without one.
    `sheet_names` are the sheet values that belong to this input and not to the modifier.
    `followed_by` is the input whose value must follow this one's after a slash, as in `1/1d6`.
    """

    name: str
    default: int | str | None
    from_sheet: str | None
    min_value: int | None
    max_value: int | None
    choices: Mapping[str, int]
    accepts_dice: bool
    optional: bool
    about: str
    aliases: tuple[str, ...]
    implicit: int | None
    sheet_names: tuple[str, ...]
    followed_by: str | None

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.optional and not self.from_sheet

    @property
    def is_choice_only(self) -> bool:
        """Whether the input accepts only its choices and its default."""
        return bool(self.choices) and self.min_value is None and self.max_value is None

    def clamp_value(self, value: int) -> int:
        """Return `value`, limited to the input's bounds."""
        value = value if self.min_value is None else max(self.min_value, value)
        return value if self.max_value is None else min(self.max_value, value)


@value_type(slots=False)
class Pool:
    """Dice that are rolled if `condition` is true. `symbols` lists a symbol die's sides.

    If `maximize` is true, each die shows its highest face and is not rolled. The formulas read
    only earlier pools, and no optional input.
    """

    name: str
    notation: Template
    condition: Node
    symbols: tuple[str, ...]
    maximize: Node = 0


@value_type(slots=False)
class ResultRow:
    """An outcome or a tag. With no `if`, its condition is 1. Two rows may share a name."""

    name: str
    condition: Node
    changes: Changes
    success: bool


@value_type(slots=False)
class Button:
    """An action that can follow a roll. `reroll` has the faces to reroll, by pool."""

    name: str
    label: str
    condition: Node
    reroll: Mapping[str, FaceFilter]
    up_to: int | None
    choose: bool
    max_presses: int
    best: Node | Literal["outcome"] | None
    changes: Changes
    about: str

    def replaces_pool(self, pool: str) -> bool:
        """Return whether the button rolls `pool` from scratch, and not die by die."""
        rerolls_all_faces = pool in self.reroll and self.reroll[pool] is None
        return rerolls_all_faces and self.up_to is None and not self.choose


@dataclass(frozen=True, eq=False)
class Check:
    """One kind of roll. `load_stored_check(text)` rebuilds it, without `about` texts.

    `show` is the reply's line, split before each comma, semicolon, `against` and `vs`, so that a
    part that needs a missing input can be omitted. No formula reads `unused_inputs`.
    If `while_unconscious`, an unconscious character rolls it without being asked to confirm.
    """

    name: str
    text: str
    about: str
    inputs: Mapping[str, Input]
    pools: Mapping[str, Pool]
    lets: Mapping[str, Node]
    outcomes: tuple[ResultRow, ...]
    tags: tuple[ResultRow, ...]
    buttons: Mapping[str, Button]
    show: tuple[Template, ...]
    score: Node | None
    against: str | None
    unused_inputs: frozenset[str]
    while_unconscious: bool = False

    @cached_property
    def symbols(self) -> dict[str, tuple[str, ...]]:
        """The sides of each pool of symbol dice, by pool name."""
        return {name: pool.symbols for name, pool in self.pools.items() if pool.symbols}

    def parse_dice_count(self, name: str, word: str) -> str | None:
        """Return the 8 of `8d6` or `8D`, if each pool that reads input `name` is that many d6s.

        The first input may be part of a formula for the dice count, as in `(pool + modifier)d6`.
        """
        match = re.fullmatch("([0-9]+)d([0-9]*)", word.lower())
        if not match or self.inputs[name].accepts_dice:
            return None
        is_first = name == next(iter(self.inputs))

        def uses_input(part: str | Node) -> bool:
            if isinstance(part, str) or not is_first:
                return part == Name(name)
            return any(node == Name(name) for node, _ in walk_nodes(part))

        suffixes = [
            pool.notation[1:] for pool in self.pools.values() if any(map(uses_input, pool.notation))
        ]
        pattern = re.compile(f"d{match[2] or '[0-9]+'}")
        is_count = all(
            len(suffix) == 1 and pattern.fullmatch(str(suffix[0])) for suffix in suffixes
        )
        return match[1] if suffixes and is_count else None

    def is_dice_input(self, part: str | Node) -> TypeGuard[Name]:
        """Return whether `part` of a pool's notation names an input that accepts dice."""
        return (
            isinstance(part, Name)
            and part.name in self.inputs
            and self.inputs[part.name].accepts_dice
        )


@value_type(slots=False)
class Example:
    """A scripted roll and its expected result.

    A field that is None is not tested. An `outcome` of "" expects no outcome.
    """

    check: str
    input_values: Inputs
    faces: tuple[int, ...]
    presses: tuple[str, ...]
    outcome: str | None
    tags: tuple[str, ...] | None
    values: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Game:
    """A loaded game file. `checked` names the source it was verified against, if any."""

    name: str
    about: str
    checked: str
    credit: str
    checks: Mapping[str, Check]
    examples: tuple[Example, ...]
    schema: Schema
    round_seconds: int | None = None
    attack: Attack | None = None

    @property
    def default_check(self) -> Check:
        """The first check in the file, which is rolled when none is named."""
        return next(iter(self.checks.values()))
