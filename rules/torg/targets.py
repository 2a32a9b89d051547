"""A target's defence and Toughness, read from its sheet."""

from collections.abc import Iterable

from rules import names
from rules.refusal import Refusal
from rules.sheets.schema import Schema
from rules.sheets.variables import SheetVariables
from rules.torg.charts import Edition
from rules.torg.health import SHOCK_ATTRIBUTE, Health, get_field_score
from rules.torg.interaction import find_interaction_skill
from rules.torg.skills import CANONICAL_NAMES, get_attribute_value, get_standard_attribute
from rules.value_type import value_type
from rules.values import Values, get_effective_value

ARMOUR = "armour"
TOUGHNESS_ATTRIBUTE = frozendict({Edition.CLASSIC: "TOU", Edition.ETERNITY: "STR"})
_TOUGHNESS_FIELD = frozendict({Edition.CLASSIC: "total Toughness", Edition.ETERNITY: "Toughness"})
DODGE = "dodge"
MELEE = "melee weapons"
UNARMED = "unarmed combat"


class MissingAttributeError(Refusal):
    """A target lacks `attribute`. The message omits it, as the sheet may be an NPC's."""

    def __init__(self, attribute: str) -> None:
        super().__init__("A target's sheet is missing a value that this attack needs. Ask the GM.")
        self.attribute = attribute


@value_type
class Target:
    """A snapshot of an attack's target. `defence` includes any active defence.

    `toughness` excludes `armour`, which armour piercing can reduce.
    """

    health: Health
    defence: int
    toughness: int = 0
    armour: int = 0


def build_target(
    edition: Edition,
    schema: Schema,
    skill: str,
    values: Values,
    conditions: Iterable[str] = (),
    weapon_skills: Iterable[str] = (),
    active_defence: int = 0,
) -> Target:
    """Build the target of an attack with `skill` from a sheet's values.

    With no `skill` there is no roll to hit, so no defence is read.
    Raises `MissingAttributeError` if the sheet lacks a required attribute.
    """
    health = Health.from_sheet(edition, schema, values, conditions)
    defence = (
        _get_skill_value(edition, values, get_defence_skill(edition, skill, weapon_skills))
        + active_defence
        if skill
        else 0
    )
    if find_interaction_skill(edition, skill):
        return Target(health, defence)
    sheet = SheetVariables(schema, values)
    if (toughness := get_field_score(sheet, _TOUGHNESS_FIELD[edition])) is None:
        raise MissingAttributeError(TOUGHNESS_ATTRIBUTE[edition])
    if health.shock_limit is None:
        raise MissingAttributeError(SHOCK_ATTRIBUTE[edition])
    armour = get_field_score(sheet, ARMOUR) or 0
    return Target(health, defence, toughness - armour, armour)


def get_defence_skill(edition: Edition, skill: str, weapon_skills: Iterable[str]) -> str:
    """Return the skill that opposes `skill`, given the target's own `weapon_skills`."""
    if _matches_skill(skill, MELEE) or _matches_skill(skill, UNARMED):
        return (
            MELEE
            if any(_matches_skill(weapon_skill, MELEE) for weapon_skill in weapon_skills)
            else UNARMED
        )
    return find_interaction_skill(edition, skill) or DODGE


def _matches_skill(skill: str, base_skill: str) -> bool:
    return names.normalize_name(skill.partition("(")[0]) == names.normalize_name(base_skill)


def _get_skill_value(edition: Edition, values: Values, skill: str) -> int:
    """Return the highest value among the specializations of `skill`, or its attribute."""
    trained_values = [
        get_attribute_value(values, value) + value.number
        for value in values.values()
        if value.attribute and _matches_skill(value.name, skill)
    ]
    if trained_values:
        return max(trained_values)
    attribute = get_standard_attribute(edition, skill) or ""
    if attribute not in values:
        raise MissingAttributeError(CANONICAL_NAMES[attribute])
    return get_effective_value(values, attribute)
