"""The stored result of an attack."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Self, override

from bot.core import conditions
from bot.core.attack_rules import AttackRules
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.core.history import EditResult
from bot.core.operations import apply_operation
from bot.core.pending_result import AppliedTarget, PendingResult, ResultTarget, TargetStatus
from bot.core.results import Outcome, Refund, RollResult, RollView
from bot.features.attacks import saves
from bot.features.attacks.operations import TakeDamage
from bot.features.attacks.saves import SaveResult
from bot.model.character import Character
from bot.model.roll import Roll
from bot.model.serialization import Versioned, register_stored
from bot.model.visibility import VisibleRoll
from rules import limits, text_parsing
from rules.damage.model import Damage, DamageModel, DamageRoll, Grade
from rules.damage.shared_roll import roll_shared_damage
from rules.dice import Source
from rules.refusal import Refusal
from rules.value_type import value_type
lazy from bot.features.attacks import render

MAX_TARGETS = 20
GRADE_LABELS = frozendict({Grade.MISS: "miss", Grade.HIT: "hit", Grade.CRITICAL: "critical hit"})


@value_type(kw_only=True)
class AttackTarget(ResultTarget):
    """A target's `grade` against its `defence`, and, if it `can_save`, its rolled `save`."""

    grade: Grade = Grade.HIT
    defence: int | None = None
    can_save: bool = True
    save: SaveResult | None = None

    @property
    def is_hit(self) -> bool:
        return self.grade is not Grade.MISS


@value_type
class DamageSpec:
    """Damage as typed, with the number of each `@name` and the request's `options`."""

    text: str
    variables: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    options: tuple[Versioned[object], ...] = ()

    def build_model(self, rules: AttackRules) -> DamageModel:
        def get_variable(name: str) -> tuple[str, int]:
            if name not in self.variables:
                raise Refusal("The damage of that roll can no longer be read.")
            return self.variables[name]

        model = rules.parse_damage(self.text, get_variable)
        return rules.adjust_damage(model, CheckRequest("", options=self.options))


@register_stored("attack")
@value_type(kw_only=True)
class AttackResult(PendingResult[AttackTarget]):
    """An attack in the game with the key `game`. With no `to_hit`, every target is hit.

    `damage_faces` has every damage die drawn, by its sides, so that a spend never rerolls one.
    `save` is as typed, and the last `save_die_count` faces of the roll belong to saves.
    `regrade_count` is how often a spend has changed a grade.
    """

    targets: tuple[AttackTarget, ...]
    game: str
    weapon: str = ""
    to_hit: Versioned[RollResult] | None = None
    defence_name: str = ""
    damage: DamageSpec
    damage_rolls: Mapping[Grade, DamageRoll] = field(default_factory=dict)
    damage_faces: Mapping[int, Sequence[int]] = field(default_factory=dict)
    save: str | None = None
    save_die_count: int = 0
    regrade_count: int = 0

    @property
    @override
    def revision(self) -> int:
        return self.regrade_count

    @property
    @override
    def label(self) -> str:
        first, *others = self.targets
        target_text = f"{len(self.targets)} targets" if others else first.get_display_name()
        return f"{self.weapon or self.damage.text} on {target_text}"

    @property
    @override
    def input_text(self) -> str:
        value_names = [name for name, _ in self.damage.variables.values()]
        return ", ".join([self.to_hit.input_text if self.to_hit else "", *value_names])

    @property
    @override
    def outcome(self) -> Outcome:
        hit_count = sum(target.is_hit for target in self.targets)
        if not self.to_hit:
            verdict = f"{self.damage_rolls[Grade.HIT].damage.total} damage"
        elif len(self.targets) == 1:
            verdict = GRADE_LABELS[self.targets[0].grade]
        else:
            verdict = f"{hit_count} of {len(self.targets)} hit"
        return Outcome(verdict, hit_count > 0)

    @property
    def is_final(self) -> bool:
        """Whether any damage has been applied, after which no spend can change the roll."""
        return any(target.is_resolved for target in self.targets)

    def get_damage(self, target: AttackTarget) -> Damage:
        """Return the damage to a `target` that was hit: after any save, and before defences."""
        damage = self.damage_rolls[target.grade].damage
        return damage.scale_by(target.save.factor) if target.save else damage

    def with_grades(self, rules: AttackRules, model: DamageModel, dice: Source) -> Self:
        """Grade each target against `to_hit`, and roll the damage that the grades need."""
        grades_by_defence = {
            defence: rules.grade_result(self.to_hit, defence) if self.to_hit else Grade.HIT
            for defence in {target.defence for target in self.targets}
        }
        grades = [grades_by_defence[target.defence] for target in self.targets]
        rolls, faces = roll_shared_damage(model, grades, dice, self.damage_faces)
        targets = tuple(
            replace(
                target,
                grade=grade,
                can_save=grade in rules.save_grades,
                save=target.save if grade in (Grade.MISS, *rules.save_grades) else None,
                status=TargetStatus.UNAFFECTED if grade is Grade.MISS else TargetStatus.PENDING,
            )
            for target, grade in zip(self.targets, grades, strict=True)
        )
        return replace(self, targets=targets, damage_rolls=rolls, damage_faces=faces)

    def _get_rules(self, ctx: Context) -> AttackRules:
        return ctx.games.get_game(ctx, self.game).get_attack_rules(ctx)

    @property
    @override
    def check_result(self) -> RollResult:
        return self.to_hit or self

    @override
    def with_check_result(self, ctx: Context, result: RollResult, dice: Source) -> RollResult:
        if self.is_final:
            raise Refusal("It is too late to change that roll, because its damage is applied.")
        return self.with_to_hit(self._get_rules(ctx), result, dice)

    def with_to_hit(self, rules: AttackRules, result: RollResult, dice: Source) -> Self:
        """Return a copy whose `to_hit` is `result`, with the grades and the damage that follow."""
        updated = replace(self, to_hit=result)
        if all(
            rules.grade_result(result, target.defence) is target.grade for target in self.targets
        ):
            return updated
        regraded = updated.with_grades(rules, self.damage.build_model(rules), dice)
        return replace(regraded, regrade_count=self.regrade_count + 1)

    @override
    def apply_to_target(
        self, ctx: Context, target_state: AttackTarget, character: Character, dice: Source
    ) -> AppliedTarget[AttackTarget]:
        if self.save and target_state.can_save and not target_state.save:
            save = saves.prepare_save(ctx, self._get_rules(ctx), character, self.save)
            save_result = saves.roll_save(save, dice)
            # A character who became an NPC after the attack must not show its save.
            is_npc = target_state.npc or character.npc
            target_state = replace(target_state, save=save_result, npc=is_npc)
        operation = TakeDamage(
            self.game,
            self.get_damage(target_state),
            target_state.grade,
            ctx.campaign.scene,
            conditions.get_active_round(ctx, character),
        )
        return AppliedTarget(apply_operation(ctx, character, operation), target_state)

    @override
    def describe_pending(self, target_state: AttackTarget) -> str:
        return f"takes {render.format_damage(self, target_state)}"

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        return render.render_attack(self, visible_roll, show_details)

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        if self.to_hit:
            self.to_hit.apply_effects(ctx, roll)
        super().apply_effects(ctx, roll)

    @override
    def build_refund(
        self, ctx: Context, roll: Roll, reverted_edits: Sequence[EditResult]
    ) -> Refund | None:
        own_edits = [edit for edit in reverted_edits if edit.character.number == roll.character]
        refund = self.to_hit.build_refund(ctx, roll, own_edits) if self.to_hit else None
        has_damage = self.is_final and (len(own_edits) < len(reverted_edits) or not self.to_hit)
        notes = [
            refund.note if refund else None,
            "Its damage is taken back." if has_damage else None,
        ]
        result = replace(self, to_hit=refund.result) if refund and refund.result else None
        return Refund(" ".join(filter(None, notes)), result) if any(notes) else None

    @override
    def validate(self) -> None:
        super().validate()
        limits.check_count(len(self.targets), MAX_TARGETS, "targets")
        limits.check_range(self.save_die_count)
        text_parsing.check_lines(self.game, self.weapon, self.defence_name)
        text_parsing.check_lines(
            self.damage.text,
            self.save,
            *(text for roll in self.damage_rolls.values() for text in roll[1:]),
            max_length=limits.MAX_EXPANDED_REQUEST_LENGTH,
        )
        if self.to_hit:
            self.to_hit.validate()
        for target in self.targets:
            has_roll = target.grade in self.damage_rolls
            is_consistent = has_roll if target.is_hit else target.status is TargetStatus.UNAFFECTED
            limits.require_condition(
                is_consistent and (self.to_hit or target.grade is Grade.HIT),
                "A target's `grade` does not match the attack's damage.",
            )
            if target.save:
                target.save.validate_fields()
