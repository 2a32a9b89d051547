"""The validated definition of a game's attack."""

from collections.abc import Mapping
from enum import StrEnum
from fractions import Fraction

from rules.dice.syntax_tree import Request
from rules.game_file.formula_ast import Name, Node
from rules.sheets.schema import Effect
from rules.value_type import value_type

# The variables that an attack adds to those of the target's sheet.
DAMAGE, TAKEN, CRITICAL = "damage", "taken", "critical"
ATTACK_VARIABLE_KIND = "attack"


def build_variable(name: str) -> Name:
    """Return the formula node of the attack variable or damage type `name`."""
    return Name(f"{ATTACK_VARIABLE_KIND}:{name}")


class CriticalRule(StrEnum):
    """How a critical hit changes the damage. The values are those of `critical_damage`."""

    NORMAL = "normal"
    DOUBLE_DICE = "double dice"
    DOUBLE_TOTAL = "double total"
    MAXIMUM = "maximum"
    MAXIMUM_PLUS_ROLL = "maximum plus roll"


# A rule, or the dice that a critical hit adds.
type CriticalDamage = CriticalRule | Request


@value_type(slots=False)
class DamageType:
    """A word that can follow the damage dice, such as `cutting`."""

    name: str
    aliases: tuple[str, ...]
    critical_damage: CriticalDamage


@value_type(slots=False)
class ConditionalEffect:
    """An `effect` on the target if `condition` is true of its sheet before the damage."""

    condition: Node
    effect: Effect


@value_type(slots=False, kw_only=True)
class DiceDamageRules:
    """Damage in dice notation. `taken` is the formula of the loss to the field with key `pool`.

    `default_sides` completes `2d+1`. If `explodes`, each die is rerolled and added on its top face.
    """

    pool: str
    taken: Node
    effects: tuple[ConditionalEffect, ...]
    types: tuple[DamageType, ...]
    critical_damage: CriticalDamage
    default_sides: int | None
    explodes: bool


@value_type(slots=False)
class HeroDamageRules:
    """The damage of `rules.damage.hero`, in `edition` unless the damage text gives another."""

    edition: int


@value_type(slots=False, kw_only=True)
class Attack:
    """A game's attack. The first of `check_names` is the roll to hit, unless another is named.

    `defence` is the key of the target's field that is the check's difficulty. If there are
    `defence_skills`, that applies only to a roll of one of those fields. A successful outcome hits.
    `save_factors` has the damage multiplier of a save's outcomes, and 1 for those that it lacks.
    If it is empty, a success halves the damage.
    """

    check_names: tuple[str, ...]
    defence: str | None
    defence_skills: frozenset[str]
    critical_outcomes: frozenset[str]
    save_check_name: str
    save_factors: Mapping[str, Fraction]
    critical_skips_save: bool
    damage: DiceDamageRules | HeroDamageRules
