"""Torg's operations on a character's shock, wounds and conditions."""

from abc import abstractmethod
from typing import override

from bot.core import conditions
from bot.core.conditions import CONDITIONS, Condition, RemoveCondition, SetCondition
from bot.core.context import Context
from bot.core.counters import AddValue
from bot.core.operations import Operation
from bot.games.torg.health import build_health
from bot.games.torg.schema import load_edition_schema
from bot.model.character import Character
from bot.model.serialization import register_stored
from rules import limits
from rules.torg import drama
from rules.torg.charts import Edition
from rules.torg.health import SHOCK, WOUNDS, Health
from rules.value_type import value_type


@value_type(kw_only=True)
class HealthOperation(Operation):
    """A change to `Health`, made in `scene`. `expired` are the conditions that had ended."""

    edition: Edition
    scene: int
    expired: tuple[Condition, ...] = ()

    @abstractmethod
    def change_health(self, health: Health) -> Health:
        """Return `health` after this operation."""

    @abstractmethod
    def create_condition(self, name: str) -> Condition:
        """Return a condition that this operation causes, with its duration."""

    def read_health(self, character: Character) -> Health:
        active = (
            condition.name
            for condition in character.sheet[CONDITIONS].values()
            if condition not in self.expired
        )
        return build_health(self.edition, character, active)

    @override
    def apply_to(self, ctx: Context, character: Character) -> Character:
        old = self.read_health(character)
        new = self.change_health(old)
        amounts = ((WOUNDS, new.wounds - old.wounds), (SHOCK, new.shock - old.shock))
        # `change_health` has run the triggers of `edition`, which apply to a target of any game.
        for name, amount in amounts:
            if amount:
                character = AddValue(name, amount).change_sheet(ctx, character)
        for operation in (
            *map(RemoveCondition, old.subtract_conditions(new)),
            *(SetCondition(self.create_condition(name)) for name in new.subtract_conditions(old)),
        ):
            character = operation.apply_to(ctx, character)
        return character

    @override
    def validate(self, character_number: int) -> None:
        limits.check_range(self.scene)


def list_expired_conditions(ctx: Context, character: Character) -> tuple[Condition, ...]:
    """Return the conditions that are on the sheet but no longer active."""
    active = conditions.list_active_conditions(ctx, character)
    return tuple(
        condition for condition in character.sheet[CONDITIONS].values() if condition not in active
    )


@register_stored("torg conflict effect")
@value_type(kw_only=True)
class ApplyConflictEffect(HealthOperation):
    """The `effect` of a drama card's conflict line, in the round with `round_stamp`."""

    effect: drama.ConflictEffect
    round_stamp: int

    @override
    def change_health(self, health: Health) -> Health:
        return drama.apply_conflict_effect(load_edition_schema(self.edition), health, self.effect)

    @override
    def create_condition(self, name: str) -> Condition:
        if name in drama.ROUND_CONDITIONS:
            return Condition(name, scene=self.scene, round_stamp=self.round_stamp)
        return Condition(name)
