"""Damage with no roll to hit, such as a fall or a trap. It is applied or soaked like any blow."""

from dataclasses import dataclass
from typing import Any, override

from bot.core.checks import JobRunner, OddsView, PreparedRoll
from bot.core.context import Context
from bot.core.pending_effect import PendingEffect
from bot.core.results import Outcome, RollResult, RollView
from bot.games.torg.fight.attack_effect import AttackEffect
from bot.games.torg.fight.odds import build_attack_odds_view
from bot.model.roll import Roll
from bot.model.serialization import Versioned, register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown
from bot.ui.reply import Reply
from rules.dice import Source
from rules.torg.attack import Attack
from rules.torg.weapons import format_bonus_dice
from rules.value_type import value_type


def _format_label(attack: Attack) -> str:
    return f"Damage {attack.damage}{format_bonus_dice(attack.bonus_dice)}"


@register_stored("torg direct damage")
@value_type
class DirectDamageResult(RollResult):
    """A result whose `effect` hits every target, with no d20."""

    effect: Versioned[AttackEffect]

    @property
    @override
    def label(self) -> str:
        return _format_label(self.effect.attack)

    @property
    @override
    def outcome(self) -> Outcome:
        return Outcome("hit", succeeded=True)

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        faces = [face for hit in self.effect.hits for die in hit.bonus_dice for face in die]
        view = RollView(self.label, [], {"dice": faces}, ())
        return self.effect.add_targets(view, visible_roll, show_details)

    @property
    @override
    def pending_effect(self) -> AttackEffect:
        return self.effect

    @override
    def with_pending_effect(self, effect: PendingEffect[Any]) -> DirectDamageResult:
        assert isinstance(effect, AttackEffect)
        return DirectDamageResult(effect)

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        self.effect.apply_effects(ctx, roll)

    @override
    def revert_effects(self, ctx: Context, roll: Roll) -> None:
        self.effect.revert_effects(ctx, roll)

    @override
    def append_followups(self, ctx: Context, visible_roll: VisibleRoll, reply: Reply) -> Reply:
        return self.effect.append_followups(ctx, visible_roll, reply)

    @override
    def list_dependent_rolls(self) -> list[int]:
        return self.effect.list_dependent_rolls()

    @override
    def validate(self) -> None:
        self.effect.validate_fields()


@dataclass(kw_only=True, slots=True)
class PreparedDirectDamage(PreparedRoll):
    """Direct damage, whose `effect` has no hits yet."""

    effect: AttackEffect

    @property
    @override
    def can_change_sheet(self) -> bool:
        return True

    @override
    def roll_dice(self, dice: Source) -> DirectDamageResult:
        attack = self.effect.attack
        return DirectDamageResult(self.effect.with_hits(attack, attack.roll_direct_damage(dice)))

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        attack, target_names = self.effect.attack, [target.name for target in self.effect.struck]
        heading = f"{_format_label(attack)} against {escape_markdown(', '.join(target_names))}"
        return await build_attack_odds_view(attack, None, heading, target_names, run_job)
