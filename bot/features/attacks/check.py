"""The `Check` of an attack, in any game that does not have its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import override

from bot.core import attack_rules
from bot.core.attack_rules import AttackRules, AttackTerms, Save, ToHit
from bot.core.attack_targets import validate_targets
from bot.core.checks import (
    Check,
    CheckPurpose,
    CheckRequest,
    JobRunner,
    OddsView,
    PreparedRoll,
    register_check,
)
from bot.core.context import Context
from bot.core.pending_effect import build_targets
from bot.core.results import RollResult
from bot.core.roll_service import record_draws
from bot.core.sheet_variables import build_sheet_lookup
from bot.features.attacks import odds, saves
from bot.features.attacks.models import MAX_TARGETS, AttackResult, AttackTarget, DamageSpec
from bot.features.attacks.operations import read_defences
from bot.model.character import Character
from bot.model.roll import Redaction, Roll, RollEvent
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown, join_with_dots
from rules import names
from rules.damage.model import DamageModel, Defences, Grade, MissingValueError
from rules.damage.odds import OddsTarget
from rules.dice import NotationError, Source
from rules.dice.random_source import Draw
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.weapons import Weapon


@dataclass(kw_only=True, slots=True)
class PreparedAttack(PreparedRoll):
    """An attack whose `base_result` has the fields that need no dice.

    `saves` has those to roll with the attack, by the target's index. `odds_targets` is set only for
    `CheckPurpose.ODDS`.
    """

    rules: AttackRules
    base_result: AttackResult
    to_hit: PreparedRoll | None
    model: DamageModel
    saves: Mapping[int, Save]
    odds_targets: Sequence[OddsTarget]

    @property
    @override
    def can_change_sheet(self) -> bool:
        return True

    @override
    def roll_dice(self, dice: Source) -> AttackResult:
        to_hit = self.to_hit.roll_dice(dice) if self.to_hit else None
        result = replace(self.base_result, to_hit=to_hit).with_grades(self.rules, self.model, dice)
        save_draws: list[Draw] = []
        save_dice = record_draws(dice, save_draws)
        targets = tuple(
            replace(target, save=saves.roll_save(self.saves[index], save_dice))
            if target.can_save and index in self.saves
            else target
            for index, target in enumerate(result.targets)
        )
        save_die_count = sum(len(faces) for _, faces in save_draws)
        return replace(result, targets=targets, save_die_count=save_die_count)

    @override
    def pay_costs(self, ctx: Context, visible_roll: VisibleRoll) -> VisibleRoll:
        return self.to_hit.pay_costs(ctx, visible_roll) if self.to_hit else visible_roll

    @override
    def inherit_state(self, original: Roll) -> None:
        super().inherit_state(original)
        self._inherit_saves(original)
        if self.to_hit and isinstance(original.result, RollResult):
            self.to_hit.inherit_state(replace(original, result=original.result.check_result))

    def _inherit_saves(self, original: Roll) -> None:
        """Keep each target's save, unless the attack drew them all and so can draw them again."""
        first, current = original.result, original.current_result
        if not (isinstance(first, AttackResult) and isinstance(current, AttackResult)):
            return
        saves_by_character = {
            target.character: target.save
            for result in (first, *(event.result for event in original.marks))
            if isinstance(result, AttackResult)
            for target in result.targets
            if target.save
        }
        drawn_numbers = {
            target.character for target in first.targets if target.save and first.save_die_count
        }
        targets = tuple(
            replace(target, save=saves_by_character.get(target.character))
            for target in self.base_result.targets
        )
        if any(target.save and target.character not in drawn_numbers for target in targets) or any(
            target.is_hit and not target.save for target in current.targets
        ):
            # A player's attack leaves its other saves until Apply, though a GM amends it.
            self.saves = {}
            self.base_result = replace(self.base_result, targets=targets)
            self.has_inherited_saves = any(target.save for target in targets)

    @override
    def replay_event(self, result: RollResult, event: RollEvent, dice: Source) -> RollResult | None:
        if not (self.to_hit and isinstance(event.result, AttackResult)):
            return None
        assert isinstance(result, AttackResult)
        check_event = replace(event, result=event.result.check_result)
        to_hit = self.to_hit.replay_event(result.check_result, check_event, dice)
        return to_hit and result.with_to_hit(self.rules, to_hit, dice)

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        result = self.base_result
        target_names = [target.name for target in result.targets]
        heading = join_with_dots(
            (result.weapon or result.damage.text)
            + (f" on {target_names[0]}" if len(target_names) == 1 else ""),
            result.save and f"save {result.save}",
        )
        return await odds.build_odds_view(
            escape_markdown(heading), self.model, self.odds_targets, target_names, run_job
        )


class AttackCheck(Check):
    """The attack that `core.attack_rules` describes."""

    max_targets = MAX_TARGETS

    @override
    def needs_sheet(self, request: CheckRequest) -> bool:
        return bool(request.name)

    @override
    def build_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedAttack:
        terms, targets = request.get_options(AttackTerms), request.targets
        rules = get_deciding_rules(ctx, character, request)
        _validate_request(character, request)
        weapon = find_weapon(ctx, character, request) if character and request.name else None
        damage = _read_damage(ctx, rules, character, weapon, request)
        all_defences = [_read_target_defences(ctx, rules, target) for target in targets]
        to_hit = (
            _prepare_to_hit(ctx, rules, character, weapon, request)
            if character and weapon
            else None
        )
        target_states = build_targets(ctx, AttackTarget, targets)
        if to_hit and to_hit.defences:
            target_states = tuple(
                replace(state, defence=defence)
                for state, defence in zip(target_states, to_hit.defences, strict=True)
            )
        # A weapon's name is public, so an NPC's skill or bonus must not be shown as one.
        is_named_weapon = character and weapon in rules.game.list_weapons(ctx, character)
        prepared_saves = _prepare_saves(ctx, rules, request)
        is_odds = request.purpose is CheckPurpose.ODDS
        # A GM's view has the name of a hidden target, and an NPC's defence and save.
        is_redacted = any(state.npc or state.hidden for state in target_states)
        return PreparedAttack(
            character=character,
            redaction=Redaction.OPTIONS if is_redacted else None,
            rules=rules,
            base_result=AttackResult(
                targets=target_states,
                game=rules.game.key,
                weapon=weapon.name if weapon and is_named_weapon else "",
                defence_name=to_hit.defence_name if to_hit else "",
                damage=damage,
                save=terms.save,
            ),
            to_hit=to_hit.prepared_roll if to_hit else None,
            model=damage.build_model(rules),
            saves=prepared_saves if ctx.is_gm else {},
            odds_targets=_build_odds_targets(
                ctx, rules, targets, all_defences, to_hit, prepared_saves
            )
            if is_odds
            else (),
        )


ATTACK_CHECK = register_check("attack", AttackCheck())


def get_deciding_rules(
    ctx: Context, attacker: Character | None, request: CheckRequest
) -> AttackRules:
    """Return the rules of the attacker's game, or of the targets' if there is no roll to hit."""
    if attacker and request.name:
        return ctx.get_game(attacker).get_attack_rules(ctx)
    if len({target.system for target in request.targets}) > 1:
        raise Refusal("Those targets are in different games. Attack each game's separately.")
    return ctx.get_game(request.targets[0]).get_attack_rules(ctx)


def find_weapon(ctx: Context, attacker: Character, request: CheckRequest) -> Weapon:
    """Return the weapon called `request.name`, or else one that rolls that name for `damage`."""
    key = names.normalize_name(request.name)
    for weapon in ctx.get_game(attacker).list_weapons(ctx, attacker):
        if names.normalize_name(weapon.name) == key:
            return weapon
    if not (damage := request.get_options(AttackTerms).damage):
        raise Refusal(
            f"{quote_user_text(request.name)} is not a weapon. Give the attack a `damage`, or add "
            "a weapon with `/character weapon`."
        )
    return Weapon(request.name, request.name, damage)


def _validate_request(attacker: Character | None, request: CheckRequest) -> None:
    if not request.name and (request.difficulty or request.modifier.total):
        raise Refusal(
            "With no `with` there is no roll to hit, so `difficulty` and `modifier` do not apply. "
            "A save has its own difficulty, as in `save:DEX 15`."
        )
    validate_targets(attacker, request)


def _read_damage(
    ctx: Context,
    rules: AttackRules,
    attacker: Character | None,
    weapon: Weapon | None,
    request: CheckRequest,
) -> DamageSpec:
    """Validate the damage, and read each `@name` in it from the sheet of `attacker`."""
    text = request.get_options(AttackTerms).damage or (weapon.damage if weapon else "")
    variables: dict[str, tuple[str, int]] = {}

    def read_variable(name: str) -> tuple[str, int]:
        if (value := build_sheet_lookup(ctx, attacker).match_value(name)) is None:
            raise Refusal(f"The attacker's sheet has no value called {quote_user_text(name)}.")
        return variables.setdefault(name, (value.name, value.number))

    try:
        rules.parse_damage(text, read_variable)
    except NotationError as error:
        # Its position and its interpretations refer to `text`, and not to the line of a `/roll`.
        raise Refusal(f"In the damage {quote_user_text(text)}: {error}") from None
    options = (options for options in request.options if not isinstance(options, AttackTerms))
    return DamageSpec(text, variables, tuple(options))


def _read_target_defences(ctx: Context, rules: AttackRules, target: Character) -> Defences:
    try:
        return read_defences(ctx, rules.game, target)
    except MissingValueError as error:
        raise _build_missing_value_error(ctx, target, error.name) from None


def _prepare_to_hit(
    ctx: Context, rules: AttackRules, attacker: Character, weapon: Weapon, request: CheckRequest
) -> ToHit:
    try:
        return rules.prepare_to_hit(ctx, attacker, weapon, request)
    except MissingValueError as error:
        *others, last = request.targets
        # The error does not identify its target, so each of the others is tried alone.
        for target in others:
            _prepare_to_hit(ctx, rules, attacker, weapon, request._replace(targets=(target,)))
        raise _build_missing_value_error(ctx, last, error.name) from None


def _build_missing_value_error(ctx: Context, target: Character, name: str) -> Refusal:
    if not ctx.viewer.can_view_sheet(target):
        return Refusal(
            "That attack needs a value that is not on the target's sheet. A GM can see which by "
            "making the same attack with `odds:true`."
        )
    return Refusal(
        f"That attack needs the {quote_user_text(name)} of {quote_user_text(target.name)}, which "
        f"is not on the sheet. Add it with {format_inline_code('/character set')}."
    )


def _prepare_saves(ctx: Context, rules: AttackRules, request: CheckRequest) -> dict[int, Save]:
    """Prepare the save of each target whose sheet the caller can view, by its index."""
    if not (text := request.get_options(AttackTerms).save):
        return {}
    save_request = saves.parse_save(ctx, rules, text)
    if not ctx.is_gm:
        saves.require_difficulty(rules, save_request)
    return {
        index: saves.prepare_save(ctx, rules, target, text, request.purpose)
        for index, target in enumerate(request.targets)
        if ctx.viewer.can_view_sheet(target)
    }


def _build_odds_targets(
    ctx: Context,
    rules: AttackRules,
    targets: Sequence[Character],
    all_defences: Sequence[Defences],
    to_hit: ToHit | None,
    prepared_saves: Mapping[int, Save],
) -> list[OddsTarget]:
    certain = Fraction(1)
    grade_chances = to_hit.chances if to_hit else ()
    if not grade_chances:
        chance = attack_rules.require_success_chance(to_hit.prepared_roll) if to_hit else certain
        grade_chances = [{Grade.HIT: chance}] * len(targets)
    return [
        OddsTarget(
            defences,
            odds.build_drop_rule(ctx, target, defences),
            grade_chances[index],
            prepared_saves[index].compute_factor_chances()
            if prepared_saves
            else {certain: certain},
            rules.save_grades,
        )
        for index, (target, defences) in enumerate(zip(targets, all_defences, strict=True))
    ]
