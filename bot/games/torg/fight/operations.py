"""The operation that applies a blow to a sheet, and its effect on the roll that dealt it."""

from dataclasses import replace
from typing import override

from bot.core.conditions import Condition
from bot.core.context import Context
from bot.games.torg.fight.pending_damage import (
    get_pending_damage,
    load_non_void_rolls,
    update_target_states,
)
from bot.games.torg.fight.target_state import BlowStage, TargetState
from bot.games.torg.operations import HealthOperation
from bot.games.torg.schema import load_edition_schema
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.ui.markdown import format_bold
from bot.ui.number_format import format_count
from rules.torg.damage_result import Blow
from rules.torg.health import TEMPORARY_CONDITIONS, Health
from rules.value_type import value_type


@register_stored("torg hit")
@value_type(kw_only=True)
class TakeHit(HealthOperation):
    """Apply `blow`, and any knockout or defeat. It triggers if a Defeat test is due.

    `exempt_round` is the round in which the target's turn was in progress, as in `Condition`.
    """

    blow: Blow
    exempt_round: int | None = None

    @override
    def change_health(self, health: Health) -> Health:
        return health.apply_blow(load_edition_schema(self.edition), self.blow)

    @override
    def create_condition(self, name: str) -> Condition:
        if name in TEMPORARY_CONDITIONS:
            return Condition(name, 1, self.scene, exempt_round=self.exempt_round)
        return Condition(name)

    @override
    def is_triggered(self, character: Character) -> bool:
        schema = load_edition_schema(self.edition)
        return self.read_health(character).needs_defeat_test(schema, self.blow, character.npc)

    def update_target_state(self, target_state: TargetState, character: Character) -> TargetState:
        """Return `target_state` updated for applying this hit to `character`."""
        before = self.read_health(character)
        after = self.change_health(before)
        damage_totals = (
            *([format_count(after.wounds, "wound")] if after.wounds != before.wounds else []),
            *([f"{after.shock} shock"] if after.shock != before.shock else []),
        )
        stage = BlowStage.DEFEATED if self.is_triggered(character) else BlowStage.APPLIED
        return replace(
            target_state,
            stage=stage,
            figures=damage_totals,
            gained=after.subtract_conditions(before),
        )

    @override
    def list_follow_up_rolls(self, ctx: Context, roll_number: int, character: int) -> list[int]:
        return [
            target_state.sequel
            for roll in load_non_void_rolls(ctx, [roll_number])
            if (pending_damage := get_pending_damage(roll))
            for target_state in pending_damage.struck
            if target_state.character == character and target_state.sequel
        ]

    @override
    def update_roll(self, ctx: Context, roll_number: int, character: Character) -> str | None:
        def update_target(target_state: TargetState) -> TargetState:
            if target_state.character == character.number and target_state.is_resolved:
                return self.update_target_state(target_state, character)
            return target_state

        if not update_target_states(ctx, roll_number, "replayed", update_target):
            return None
        verb = "now needs" if self.is_triggered(character) else "no longer needs"
        return f"{format_bold(character.name)} {verb} a Defeat test for roll {roll_number}."
