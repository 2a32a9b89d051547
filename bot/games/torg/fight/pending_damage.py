"""Blows that await a response, shared by attacks and Eternity soaks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Self, override

from bot.core.context import Context
from bot.core.pending_effect import APPLY, PendingEffect, get_pending_effect
from bot.core.pending_response import EffectResponse
from bot.core.pending_rolls import save_pending_effect
from bot.games.torg.fight.target_state import COUNTER, DEFEAT_TEST, SOAK, BlowStage, TargetState
from bot.games.torg.models import TorgResult
from bot.games.torg.roll_effect import RollEffect
from bot.model.roll import VOID, Roll
from bot.model.visibility import SYSTEM_VIEWER, VisibleRoll
from bot.store import rolls
from bot.ui.reply import ButtonStyle, Reply
from rules.torg.charts import Edition
from rules.torg.interaction import CHOICE_NAMES
from rules.value_type import value_type
lazy from bot.games.torg.fight import damage_service


@value_type(kw_only=True)
class PendingDamage(PendingEffect[TargetState], RollEffect):
    """An effect with one blow per target in `struck`. `draft` is its `revision`."""

    edition: Edition
    struck: tuple[TargetState, ...]
    draft: int = 0

    @property
    @override
    def target_states(self) -> tuple[TargetState, ...]:
        return self.struck

    @override
    def with_target_states(self, target_states: Iterable[TargetState]) -> Self:
        return replace(self, struck=tuple(target_states))

    @property
    @override
    def revision(self) -> int:
        return self.draft

    @property
    @override
    def is_closed(self) -> bool:
        return any(
            target_state.sequel or target_state.stage is not BlowStage.WAITING
            for target_state in self.struck
        )

    @override
    def list_responses(self, roll: Roll, index: int) -> list[str]:
        target_state, result = self.struck[index], roll.current_result
        if target_state.sequel or target_state.stage is BlowStage.APPLIED:
            return []
        if target_state.is_resolved:
            return [DEFEAT_TEST]
        has_spend = isinstance(result, TorgResult) and result.counterable_spends
        can_counter = has_spend and not (self.is_closed or target_state.countered)
        return [response for response in target_state.answers if can_counter or response != COUNTER]

    @override
    def describe_pending(self, target_state: TargetState) -> str:
        return "needs a Defeat test" if target_state.is_resolved else f"takes {target_state.blow}"

    @override
    def execute_response(
        self, response: EffectResponse, indices: Sequence[int], choice: str
    ) -> Reply:
        return damage_service.execute_response(response, self, indices, choice)

    @override
    def is_batch_response(self, label: str) -> bool:
        return label not in (SOAK, COUNTER, DEFEAT_TEST)

    @override
    def is_attacker_response(self, label: str) -> bool:
        return label in CHOICE_NAMES

    @override
    def get_button_style(self, label: str) -> ButtonStyle:
        return ButtonStyle.DANGER if label in (APPLY, DEFEAT_TEST) else ButtonStyle.SECONDARY

    @override
    def list_dependent_rolls(self) -> list[int]:
        return [target_state.sequel for target_state in self.struck if target_state.sequel]


def load_non_void_rolls(ctx: Context, numbers: list[int]) -> list[Roll]:
    loaded_rolls = (
        rolls.load_rolls(ctx.tx, ctx.campaign.id, SYSTEM_VIEWER, numbers) if numbers else []
    )
    return [roll for roll in loaded_rolls if not roll.find_event(VOID)]


def get_pending_damage(roll: Roll) -> PendingDamage | None:
    effect = get_pending_effect(roll)
    return effect if isinstance(effect, PendingDamage) else None


def update_target_states(
    ctx: Context, roll_number: int, event_kind: str, update: Callable[[TargetState], TargetState]
) -> bool:
    """Apply `update` to each target of a roll. Return False if it is void or has no damage."""
    for roll in load_non_void_rolls(ctx, [roll_number]):
        if pending_damage := get_pending_damage(roll):
            updated = pending_damage.with_target_states(map(update, pending_damage.struck))
            visible_roll = VisibleRoll(ctx.campaign.id, roll, ctx.viewer)
            save_pending_effect(ctx, visible_roll, event_kind, updated)
            return True
    return False


def reopen_blow(ctx: Context, source_number: int, followup_roll: Roll) -> None:
    """Make a blow pending again when its soak or Defeat test is voided."""

    def reopen_target(target_state: TargetState) -> TargetState:
        is_affected = target_state.sequel == followup_roll.number
        return replace(target_state, sequel=None) if is_affected else target_state

    update_target_states(ctx, source_number, "reopened", reopen_target)


def transfer_blow(ctx: Context, source_number: int, followup_roll: Roll) -> None:
    """Give an amended soak or Defeat test the blow that the void of its original reopened."""
    for roll in load_non_void_rolls(ctx, [source_number] if followup_roll.amendment else []):
        pending_damage = get_pending_damage(roll)
        for index, target_state in enumerate(pending_damage.struck if pending_damage else ()):
            is_reopened = (
                target_state.character == followup_roll.character and not target_state.sequel
            )
            if pending_damage and is_reopened:
                updated = pending_damage.with_target_state(
                    index, replace(target_state, sequel=followup_roll.number)
                )
                visible_roll = VisibleRoll(ctx.campaign.id, roll, ctx.viewer)
                save_pending_effect(ctx, visible_roll, "transferred", updated)
