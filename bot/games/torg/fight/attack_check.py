"""The `Check` implementation for an attack."""

from dataclasses import dataclass, fields, replace
from typing import Annotated, override

from bot.commands.options import OptionInfo
from bot.core import character_selector, conditions
from bot.core.attack_rules import AttackRules, AttackTerms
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
from bot.games.torg import active_defence, health
from bot.games.torg import render as torg_render
from bot.games.torg.check import ACTION_CHECK, PreparedTorgRoll, TorgOptions
from bot.games.torg.fight.attack_effect import AttackEffect
from bot.games.torg.fight.direct_damage import PreparedDirectDamage
from bot.games.torg.fight.odds import build_attack_odds_view
from bot.games.torg.fight.target_state import TargetState
from bot.games.torg.house_rules import get_edition
from bot.games.torg.schema import load_edition_schema
from bot.games.torg.weapon_section import WEAPONS, get_available_weapons
from bot.model.character import Character
from bot.model.roll import Redaction
from bot.model.serialization import register_stored
from bot.ui.markdown import escape_markdown, join_with_dots
from rules import modifiers, names
from rules.modifiers import Modifier, ModifierPart
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.torg.attack import MAX_TARGETS, Attack
from rules.torg.charts import Edition, parse_dn
from rules.torg.groups import MAX_GROUP_SIZE
from rules.torg.health import VULNERABLE_LEVELS
from rules.torg.interaction import INTERACTION_SKILLS, find_interaction_skill
from rules.torg.skills import find_skill
from rules.torg.targets import MissingAttributeError, Target, build_target
from rules.torg.weapons import Weapon, resolve_references
from rules.value_type import value_type

_NO_ATTACKER_MESSAGE = "That `damage` reads a sheet, so give the attacker as `character`."


@register_stored("torg multi-action terms")
@value_type
class MultiActionOptions:
    """The number of attackers who act as one, and their number of actions."""

    count: Annotated[
        int,
        OptionInfo(
            "How many attackers make this attack as a group", min_value=1, max_value=MAX_GROUP_SIZE
        ),
    ] = 1
    actions: Annotated[
        int,
        OptionInfo(
            "How many actions you take this round, including this attack",
            min_value=1,
            max_value=MAX_GROUP_SIZE,
        ),
    ] = 1


@dataclass(kw_only=True, slots=True)
class PreparedAttack(PreparedTorgRoll):
    """A prepared action whose effect is an `AttackEffect`."""

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        effect, action = self.stake, replace(self.action, dn=None)
        assert isinstance(effect, AttackEffect)
        target_names = [target.name for target in effect.struck]
        heading = join_with_dots(
            effect.weapon and escape_markdown(effect.weapon),
            torg_render.format_heading(action, self.skill)
            + (f" against {escape_markdown(target_names[0])}" if len(target_names) == 1 else ""),
        )
        return await build_attack_odds_view(effect.attack, action, heading, target_names, run_job)


class AttackCheck(Check):
    """An attack with a weapon or an interaction skill, or direct damage if it has no name.

    A GM's DN replaces the defence.
    """

    option_types = (TorgOptions, MultiActionOptions)
    max_targets = MAX_TARGETS

    @override
    def needs_sheet(self, request: CheckRequest) -> bool:
        return bool(request.name)

    @override
    def build_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedRoll:
        _validate_request(ctx, character, request)
        redaction = Redaction.OPTIONS if any(target.npc for target in request.targets) else None
        if not request.name:
            effect = _build_direct_effect(ctx, character, request)
            return PreparedDirectDamage(character=character, redaction=redaction, effect=effect)
        assert character
        edition = get_edition(ctx)
        multi_action = request.get_options(MultiActionOptions)
        method = _resolve_method(ctx, character, request)
        weapon, skill = (method, method.skill) if isinstance(method, Weapon) else (None, method)
        if weapon:
            request = _apply_weapon_options(ctx, weapon, request)
        attack = Attack(
            edition=edition,
            skill=skill,
            targets=_build_targets(ctx, edition, character, skill, request),
            damage=weapon.get_damage_value(character.sheet.values) if weapon else None,
            ap=weapon.ap if weapon else 0,
            bonus_dice=weapon.bonus_dice if weapon else 0,
            count=multi_action.count,
            actions=multi_action.actions,
        )
        attack_parts = (
            ModifierPart(amount, f"for {name}") for name, amount in attack.modifiers.items()
        )
        modifier = modifiers.sum_modifier_parts(
            [*modifiers.get_modifier_parts(request.modifier), *attack_parts]
        )
        # With the lowest DN, the action succeeds if any target is hit.
        action_request = request._replace(
            name=skill, difficulty=str(min(attack.dns)), modifier=modifier
        )
        prepared_roll = ACTION_CHECK.build_roll(
            ctx, character, action_request, is_weapon_attack=weapon is not None
        )
        prepared_roll.stake = AttackEffect(
            edition=edition,
            struck=build_targets(ctx, TargetState, request.targets),
            attack=attack,
            weapon=weapon.name if weapon else None,
        )
        prepared_roll.redaction = redaction
        # The REQUEST purpose suppresses the Again button.
        prepared_roll.check_request = action_request._replace(purpose=CheckPurpose.REQUEST)
        return PreparedAttack(
            **{field.name: getattr(prepared_roll, field.name) for field in fields(prepared_roll)}
        )


ATTACK_CHECK = register_check("torg attack", AttackCheck())


class TorgAttackRules(AttackRules):
    """Sends `/attack` and its odds to `ATTACK_CHECK`."""

    @override
    def get_own_check(self) -> Check:
        return ATTACK_CHECK

    @override
    def list_attack_names(self, ctx: Context, attacker: Character) -> list[str]:
        return [*get_attack_methods(ctx, attacker)]


def build_attack_request(
    ctx: Context,
    method_name: str,
    target_text: str,
    dn: str | None,
    modifier: Modifier,
    *options: object,
) -> CheckRequest:
    """Build a request from the `with` and `target` options.

    `options` are a `TorgOptions` and a `MultiActionOptions`.
    """
    return CheckRequest(
        method_name,
        dn,
        modifier,
        tuple(character_selector.select_characters(ctx, target_text, MAX_TARGETS)),
        options,
    )


def get_attack_methods(ctx: Context, attacker: Character) -> dict[str, Weapon | str]:
    """Return the attacker's weapons and then the interaction skills, by name."""
    edition = get_edition(ctx)
    sheet_skills = (value.name for value in attacker.sheet.values.values() if value.attribute)
    skills = [
        *(name for name in sheet_skills if find_interaction_skill(edition, name)),
        *INTERACTION_SKILLS[edition],
    ]
    methods: dict[str, Weapon | str] = {
        weapon.name: weapon for weapon in get_available_weapons(attacker).values()
    }
    weapon_keys = names.index_by_key(methods)
    return methods | {
        name: name for name in skills if names.normalize_name(name) not in weapon_keys
    }


def find_attack_method(ctx: Context, attacker: Character, query: str) -> Weapon | str:
    """Find a weapon or interaction skill. A weapon also matches the name of its skill."""
    methods = get_attack_methods(ctx, attacker)
    names_by_key = names.index_by_key(methods)
    matching_weapons = [
        weapon
        for weapon in get_available_weapons(attacker).values()
        if names.normalize_name(weapon.skill) == names.normalize_name(query)
    ]
    if len(matching_weapons) == 1 and names.normalize_name(query) not in names_by_key:
        return matching_weapons[0]
    hint = "Add a weapon with `/torg weapon`."
    return methods[
        names_by_key[names.match_or_raise(query, names_by_key, "weapon or interaction skill", hint)]
    ]


def _resolve_method(ctx: Context, attacker: Character, request: CheckRequest) -> Weapon | str:
    """Find the request's method. With a `damage`, any skill can stand for a weapon."""
    if not (damage := _resolve_damage(ctx, attacker, request)):
        return find_attack_method(ctx, attacker, request.name)
    try:
        method = find_attack_method(ctx, attacker, request.name)
    except Refusal:
        skill = find_skill(attacker.sheet.values, get_edition(ctx), request.name)
        method = Weapon(skill.name, skill.name, 0)
    if isinstance(method, str):
        raise Refusal(f"An attack with {method} is an interaction, so it takes no `damage`.")
    return method.with_damage(damage)


def _resolve_damage(ctx: Context, attacker: Character | None, request: CheckRequest) -> str:
    """Return the request's damage text, with each `@name` read from the attacker's sheet."""

    def get_value(name: str) -> int:
        if not attacker:
            raise Refusal(_NO_ATTACKER_MESSAGE)
        return find_skill(attacker.sheet.values, get_edition(ctx), name).value

    return resolve_references(request.get_options(AttackTerms).damage or "", get_value)


def _build_direct_effect(
    ctx: Context, attacker: Character | None, request: CheckRequest
) -> AttackEffect:
    if request.difficulty or request.modifier.total:
        raise Refusal(
            "Without `with` there is no roll to hit, so leave out `difficulty` and `modifier`."
        )
    edition = get_edition(ctx)
    weapon = Weapon("that attack", "", 0).with_damage(_resolve_damage(ctx, attacker, request))
    if weapon.strength and not attacker:
        raise Refusal(_NO_ATTACKER_MESSAGE)
    attack = Attack(
        edition=edition,
        skill="",
        targets=_build_targets(ctx, edition, attacker, "", request),
        damage=weapon.get_damage_value(attacker.sheet.values if attacker else {}),
        bonus_dice=weapon.bonus_dice,
    )
    target_states = build_targets(ctx, TargetState, request.targets)
    return AttackEffect(edition=edition, struck=target_states, attack=attack)


def _apply_weapon_options(ctx: Context, weapon: Weapon, request: CheckRequest) -> CheckRequest:
    """Return `request` with the weapon's backlash and contradiction, where it has none itself."""
    options = request.get_options(TorgOptions)
    backlash = weapon.backlash if options.backlash is None else options.backlash
    contradiction = weapon.contradiction if options.contradiction is None else options.contradiction
    is_less_risky = backlash < weapon.backlash or contradiction < weapon.contradiction
    if is_less_risky and request.purpose is CheckPurpose.ROLL:
        ctx.require_unlocked("override a weapon's backlash or contradiction")
    return request.with_options(TorgOptions, backlash=backlash, contradiction=contradiction)


def _validate_request(ctx: Context, attacker: Character | None, request: CheckRequest) -> None:
    if request.get_options(AttackTerms).save:
        raise Refusal("Torg has no saves, so leave out `save`. A target can press Soak instead.")
    if request.get_options(TorgOptions).defence:
        raise Refusal(
            "An attack cannot use `defence:true`. For an active defence, use `/torg roll "
            "skill:dodge defence:true`."
        )
    if request.difficulty:
        ctx.require_gm("set the `dn` of an attack")
    validate_targets(attacker, request)


def _build_targets(
    ctx: Context, edition: Edition, attacker: Character | None, skill: str, request: CheckRequest
) -> tuple[Target, ...]:
    defence_bonuses, targets = active_defence.get_defence_bonuses(ctx, request.targets), []
    for character in request.targets:
        try:
            target = build_target(
                edition,
                load_edition_schema(edition),
                skill,
                character.sheet.values,
                conditions=health.list_condition_names(ctx, character),
                weapon_skills=[weapon.skill for weapon in character.sheet[WEAPONS].values()],
                active_defence=defence_bonuses.get(character.number, 0),
            )
        except MissingAttributeError as error:
            if not ctx.viewer.can_view_sheet(character):
                if not (attacker and request.name):
                    raise
                odds_command = (
                    f"/torg odds with:{request.name} target:{character.name} "
                    f"character:{attacker.name}"
                )
                raise Refusal(
                    f"{error} The GM can see what is missing with "
                    f"{format_inline_code(odds_command)}."
                ) from None
            fix_command = format_inline_code(
                f"/character set values:{error.attribute} 8 character:{character.name}"
            )
            raise Refusal(
                f"That attack needs the {error.attribute} of {quote_user_text(character.name)}, "
                f"which is not on the sheet. Add it: {fix_command}."
            ) from None
        dn = parse_dn(edition, request.difficulty) if request.difficulty else target.defence
        targets.append(_hide_secret_vulnerability(ctx, character, replace(target, defence=dn)))
    return tuple(targets)


def _hide_secret_vulnerability(ctx: Context, character: Character, target: Target) -> Target:
    """Convert an NPC's secret Vulnerable to a lower DN, as a modifier would reveal it."""
    secret_names = {
        condition.name.lower()
        for condition in conditions.list_active_conditions(ctx, character)
        if condition.secret
    }
    if not character.npc or secret_names.isdisjoint(VULNERABLE_LEVELS):
        return target
    other_conditions = tuple(
        name for name in target.health.conditions if name not in VULNERABLE_LEVELS
    )
    defence = target.defence - target.health.vulnerability
    return replace(
        target, defence=defence, health=replace(target.health, conditions=other_conditions)
    )
