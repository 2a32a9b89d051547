"""Shock, wounds and conditions, and what a blow adds to them.

What the totals cause (a knockout, defeat or death) is in the triggers of each edition's schema.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple, Self

from rules import names
from rules.sheets.schema import Schema, Trigger
from rules.sheets.triggers import find_trigger
from rules.sheets.variables import NPC_FLAG, SheetVariables
from rules.torg.charts import Edition
from rules.torg.damage_result import Blow, InteractionEffect, Knockout
from rules.value_type import value_type
from rules.values import Value, Values

SHOCK = "shock"
WOUNDS = "wounds"
SHOCK_LIMIT = "shock limit"
WOUND_LIMIT = "wound limit"

ORD = "ord"
K = "k"
UNCONSCIOUS = "unconscious"
KNOCKED_DOWN = "knocked down"
DEAD = "dead"
DEFEATED = "defeated"
DISCONNECTED = "disconnected"
INCAPACITATING_CONDITIONS = (UNCONSCIOUS, DEAD, DEFEATED)
# Eternity's two-level conditions. Each level is worth `MODIFIER_PER_LEVEL`.
STYMIED_LEVELS = (InteractionEffect.STYMIED.value, InteractionEffect.VERY_STYMIED.value)
VULNERABLE_LEVELS = (InteractionEffect.VULNERABLE.value, InteractionEffect.VERY_VULNERABLE.value)
MODIFIER_PER_LEVEL = 2
# Conditions that last one round, or in Eternity until the target's next turn ends.
TEMPORARY_CONDITIONS = (
    KNOCKED_DOWN,
    InteractionEffect.UNSKILLED.value,
    *STYMIED_LEVELS,
    *VULNERABLE_LEVELS,
)

SHOCK_ATTRIBUTE = frozendict({Edition.CLASSIC: "TOU", Edition.ETERNITY: "SPI"})
_SHOCK_LIMIT_FIELD = frozendict({Edition.CLASSIC: "TOU", Edition.ETERNITY: SHOCK_LIMIT})
SECOND_K_SHOCK = 2
FATIGUE_SHOCK = 2
WOUND_LEVELS = ("wounded", "heavy", "mortal", DEAD)
DEFAULT_WOUND_LIMIT = 3

DEFEAT_DN = 10
DEFEAT_ATTRIBUTES = ("STR", "SPI")


class DefeatResult(NamedTuple):
    """The result of a Defeat test: a condition, and the duration of any Injury."""

    condition: str
    injury: str | None = None


DEFEAT_RESULTS = frozendict(
    {
        "failure": DefeatResult(DEAD),
        "standard": DefeatResult(UNCONSCIOUS, "permanent"),
        "good": DefeatResult(UNCONSCIOUS, "until healed"),
        "outstanding": DefeatResult(UNCONSCIOUS),
    }
)


@value_type
class Health:
    """A snapshot of a character's damage. If `shock_limit` is None, shock never knocks out."""

    edition: Edition
    shock: int = 0
    wounds: int = 0
    conditions: tuple[str, ...] = ()
    shock_limit: int | None = None
    wound_limit: int = DEFAULT_WOUND_LIMIT

    @classmethod
    def from_sheet(
        cls, edition: Edition, schema: Schema, values: Values, conditions: Iterable[str]
    ) -> Self:
        """Build from a sheet's values and condition names. Negative damage counts as 0."""
        condition_names = tuple(sorted({name.lower() for name in conditions}))
        sheet = SheetVariables(schema, values, names.index_by_key(condition_names))
        wound_limit = get_field_score(sheet, WOUND_LIMIT)
        return cls(
            edition=edition,
            shock=max(0, get_field_score(sheet, SHOCK) or 0),
            wounds=max(0, get_field_score(sheet, WOUNDS) or 0),
            conditions=condition_names,
            shock_limit=get_field_score(sheet, _SHOCK_LIMIT_FIELD[edition]),
            wound_limit=DEFAULT_WOUND_LIMIT if wound_limit is None else wound_limit,
        )

    @property
    def is_ord(self) -> bool:
        return ORD in self.conditions

    @property
    def is_incapacitated(self) -> bool:
        return any(condition in self.conditions for condition in INCAPACITATING_CONDITIONS)

    @property
    def vulnerability(self) -> int:
        """The bonus to attacks against this character."""
        return (
            MODIFIER_PER_LEVEL * get_condition_level(self.conditions, VULNERABLE_LEVELS)
            if self.edition is Edition.ETERNITY
            else 0
        )

    def subtract_conditions(self, other: Self) -> tuple[str, ...]:
        """Return the conditions that this state has and `other` does not."""
        return tuple(name for name in self.conditions if name not in other.conditions)

    def apply_blow(self, schema: Schema, blow: Blow) -> Self:
        """Return the state after `blow`, and after the triggers of `schema` that it sets off."""
        return self._run_triggers(schema, blow, is_npc=False)[0]

    def needs_defeat_test(self, schema: Schema, blow: Blow, is_npc: bool) -> bool:
        """Return whether `blow` sets off a trigger of `schema` that offers a roll."""
        return any(trigger.roll for trigger in self._run_triggers(schema, blow, is_npc)[1])

    def _run_triggers(self, schema: Schema, blow: Blow, is_npc: bool) -> tuple[Self, list[Trigger]]:
        shock = blow.shock + (FATIGUE_SHOCK if InteractionEffect.FATIGUED in blow.effects else 0)
        is_classic = self.edition is Edition.CLASSIC
        health = (self._add_classic_blow if is_classic else self._add_eternity_blow)(blow, shock)
        before, fired = self._to_variables(schema, is_npc), list[Trigger]()
        while trigger := find_trigger(
            (candidate for candidate in schema.triggers if candidate not in fired),
            before,
            after := health._to_variables(schema, is_npc),
        ):
            fired.append(trigger)
            numbers = {SHOCK: health.shock, WOUNDS: health.wounds} | {
                key: max(0, after.evaluate_formula(formula) or 0)
                for key, formula in trigger.effect.assignments.items()
            }
            conditions = {*health.conditions, *trigger.effect.added_conditions}
            health = health._with_damage(numbers[SHOCK], numbers[WOUNDS], conditions)
        return health, fired

    def _to_variables(self, schema: Schema, is_npc: bool) -> SheetVariables:
        numbers = {
            SHOCK: self.shock,
            WOUNDS: self.wounds,
            _SHOCK_LIMIT_FIELD[self.edition]: self.shock_limit,
            WOUND_LIMIT: self.wound_limit,
        }
        values = {
            names.normalize_name(name): Value(name, number)
            for name, number in numbers.items()
            if number is not None
        }
        flags = {*names.index_by_key(self.conditions)} - {NPC_FLAG}
        return SheetVariables(schema, values, flags | {NPC_FLAG} if is_npc else flags)

    def _add_classic_blow(self, blow: Blow, shock: int) -> Self:
        had_k, knockout = K in self.conditions, blow.knockout
        if knockout is Knockout.EITHER:
            knockout = Knockout.O if had_k else Knockout.K
        if knockout is Knockout.K and had_k:
            shock += SECOND_K_SHOCK
        is_gained_by_condition = {
            K: knockout in (Knockout.K, Knockout.BOTH),
            UNCONSCIOUS: knockout is Knockout.BOTH or (knockout is Knockout.O and had_k),
            KNOCKED_DOWN: blow.knockdown,
            **{effect.value: effect in TEMPORARY_CONDITIONS for effect in blow.effects},
        }
        condition_names = {
            *self.conditions,
            *(name for name, is_gained in is_gained_by_condition.items() if is_gained),
        }
        return self._with_damage(self.shock + shock, self.wounds + blow.wounds, condition_names)

    def _add_eternity_blow(self, blow: Blow, shock: int) -> Self:
        condition_names = set(self.conditions)
        for levels in (STYMIED_LEVELS, VULNERABLE_LEVELS):
            if added_levels := get_condition_level(blow.effects, levels):
                new_level = min(
                    get_condition_level(condition_names, levels) + added_levels, len(levels)
                )
                condition_names = condition_names - set(levels) | {levels[new_level - 1]}
        return self._with_damage(self.shock + shock, self.wounds + blow.wounds, condition_names)

    def _with_damage(self, shock: int, wounds: int, conditions: set[str]) -> Self:
        return replace(self, shock=shock, wounds=wounds, conditions=tuple(sorted(conditions)))


def get_condition_level(conditions: Collection[str], levels: tuple[str, ...]) -> int:
    """Return the highest 1-based position in `levels` that `conditions` has, or 0."""
    return max(
        (level for level, name in enumerate(levels, start=1) if name in conditions), default=0
    )


def get_defeat_result(outcome: str | None) -> DefeatResult:
    """Return the result of a Defeat test with `outcome`. A mishap counts as a failure."""
    return DEFEAT_RESULTS.get(outcome or "", DEFEAT_RESULTS["failure"])


def get_field_score(sheet: SheetVariables, name: str) -> int | None:
    """Return the typed or derived number of the field `name`, or None if there is none."""
    field = sheet.schema.find_field(name)
    return sheet.get_score(field) if field else None
