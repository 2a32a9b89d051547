"""The rolls and powers of an imported Hero System character, before a game converts them."""

from collections.abc import Sequence
from fractions import Fraction

from rules.value_type import value_type
from rules.values import Entry


@value_type
class ImportedRoll:
    """A skill or a characteristic roll, which succeeds on 3d6 at or under `target`."""

    name: str
    target: int
    is_stat_roll: bool = False


@value_type
class ImportedPower:
    """A power whose points are `fixed_points` + `levels` * `level_cost`.

    `level_cost` is None if it is unknown. Powers with the same `cost_label` have the same
    `level_cost`. `end_factor` multiplies the END cost that the active points give. `cost_warnings`
    describe each part of the cost that could not be read.
    """

    name: str
    kind: str
    cost_label: str
    levels: int
    fixed_points: Fraction
    level_cost: Fraction | None
    advantages: Fraction
    limitations: Fraction
    has_focus: bool
    end_factor: Fraction
    damage: str
    cost_warnings: Sequence[str]


@value_type
class HeroAbilities:
    """The parts of a character that each Hero System game stores differently."""

    edition: int
    characteristics: Sequence[Entry]
    rolls: Sequence[ImportedRoll]
    powers: Sequence[ImportedPower]
