"""Merits, Flaws and Knacks, and the prices of traits, adds and attributes."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum

from rules import names
from rules.refusal import Refusal, quote_user_text
from rules.torg.charts import Edition
from rules.torg.skills import ATTRIBUTES
from rules.value_type import value_type
from rules.values import Values, get_effective_value_or_default

LEVEL_NAMES = frozendict({1: "Minor", 2: "Major", 3: "Superior"})
# Cumulative price by level: Possibilities in classic, XP in Eternity.
TRAIT_PRICES = (0, 5, 15, 30)
UPKEEP_PRICE = 1
ATTRIBUTE_POINTS = 66
FIRST_ADD_PRICE = 5
FIRST_ADD_PRICE_WITH_TEACHER = 2
# An attribute point costs its new value multiplied by this.
ATTRIBUTE_PRICE_MULTIPLIER = frozendict({Edition.CLASSIC: 3, Edition.ETERNITY: 2})


class TraitKind(StrEnum):
    """A Knack, a Merit or a Flaw."""

    KNACK = "Knack"
    MERIT = "Merit"
    FLAW = "Flaw"

    def build_key(self, name: str) -> str:
        """Return the sheet key of the trait of this kind called `name`."""
        return f"{self.lower()}:{names.normalize_name(name)}"


class Upkeep(StrEnum):
    """When a trait costs a Possibility."""

    USE = "use"
    SCENE = "scene"
    NONE = "none"


@value_type
class Trait:
    """A Knack, Merit or Flaw. A Knack is named after its skill.

    `creation` is the number of levels taken at character creation.
    """

    kind: TraitKind
    name: str
    level: int
    creation: int = 0
    upkeep: Upkeep = Upkeep.NONE
    reason: str = ""
    paid_scene: int | None = None

    def __post_init__(self) -> None:
        if self.level not in LEVEL_NAMES or not 0 <= self.creation <= self.level:
            raise Refusal(f"A {self.kind}'s level is 1, 2 or 3.")

    def get_upkeep_due(self, scene: int) -> int:
        """Return the Possibilities that invoking the trait costs in `scene`."""
        is_paid = self.upkeep is Upkeep.SCENE and self.paid_scene == scene
        return 0 if is_paid or self.upkeep is Upkeep.NONE else UPKEEP_PRICE


type Traits = Mapping[str, Trait]


def get_knack_level(traits: Traits, skill: str) -> int:
    knack = traits.get(TraitKind.KNACK.build_key(skill))
    return knack.level if knack else 0


def acquire_trait(existing: Trait | None, requested: Trait) -> tuple[Trait, int]:
    """Raise `existing` to `requested`. Return the trait and its price."""
    if existing is None:
        trait, old_level = requested, 0
    else:
        trait = replace(
            existing,
            level=requested.level,
            creation=requested.creation or min(existing.creation, requested.level),
            upkeep=requested.upkeep,
            reason=requested.reason or existing.reason,
        )
        old_level = existing.level
        is_unchanged = trait == replace(existing, reason=trait.reason)
        if is_unchanged or (requested.level < old_level and requested.kind is not TraitKind.FLAW):
            raise Refusal(
                f"The {existing.kind} {quote_user_text(existing.name)} is already at level "
                f"{old_level}. Give a higher `level`. A GM can remove it with `level:0`."
            )
    is_free = requested.creation or requested.kind is TraitKind.FLAW
    return trait, 0 if is_free else TRAIT_PRICES[trait.level] - TRAIT_PRICES[old_level]


def count_attribute_points(values: Values, traits: Traits) -> tuple[int, int]:
    """Return the points spent on attributes, and on Merits not offset by Flaws."""
    merit_points = sum(
        trait.creation * (-1 if trait.kind is TraitKind.FLAW else 1) for trait in traits.values()
    )
    return sum(get_effective_value_or_default(values, name, 0) for name in ATTRIBUTES), max(
        0, merit_points
    )


def get_attribute_price(edition: Edition, new_value: int, gm_price: int | None = None) -> int:
    """Return the price of raising an attribute by one point to `new_value`."""
    return ATTRIBUTE_PRICE_MULTIPLIER[edition] * max(new_value, 1) if gm_price is None else gm_price


def get_add_price(
    edition: Edition,
    add_number: int,
    has_teacher: bool,
    knack_level: int,
    gm_price: int | None = None,
) -> int:
    """Return the price of add `add_number`: Possibilities in classic, XP in Eternity."""
    is_classic = edition is Edition.CLASSIC
    first_add_price = FIRST_ADD_PRICE_WITH_TEACHER if has_teacher else FIRST_ADD_PRICE
    price = (
        (first_add_price if add_number == 1 and is_classic else add_number)
        if gm_price is None
        else gm_price
    )
    if add_number == 1 and knack_level:
        return price // 2 if is_classic else max(price // 2, min(price, 1))
    return price
