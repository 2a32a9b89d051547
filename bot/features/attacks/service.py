"""Resolving the options of `/attack` to a check, and rolling it."""

from typing import override

from bot.core import access, attack_targets, pending_render, roll_service
from bot.core.attack_rules import AttackTerms
from bot.core.checks import Check, CheckRequest, PreparedRoll
from bot.core.context import Context
from bot.features.attacks import parser
from bot.features.attacks.check import ATTACK_CHECK, get_deciding_rules
from bot.model.character import Character
from bot.model.roll import Secret
from bot.ui.reply import Reply


class AnyAttackCheck(Check):
    """Accepts the options of `/attack`: the request's `name` is `with`, as typed."""

    @override
    def needs_sheet(self, request: CheckRequest) -> bool:
        damage = request.get_options(AttackTerms).damage
        return bool(request.name) or not damage or "@" in damage

    @override
    def attach_request[P: PreparedRoll](self, prepared_roll: P, request: CheckRequest) -> P:
        """Keep the parsed request, which the attack's own check has attached."""
        return prepared_roll

    @override
    def build_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedRoll:
        if not request.targets:
            target = attack_targets.prompt_for_target(ctx, character, "Who is the target?")
            request = request._replace(targets=(target,))
        if request.name or not request.get_options(AttackTerms).damage:
            assert character
            _, check, request, comment = parser.parse_with_option(ctx, character, request)
            prepared_roll = check.prepare_roll(ctx, character, request)
            prepared_roll.comment = comment
            return prepared_roll
        check = get_deciding_rules(ctx, character, request).get_own_check() or ATTACK_CHECK
        return check.prepare_roll(ctx, character or _find_default_attacker(ctx, request), request)


ANY_ATTACK = AnyAttackCheck()


def _find_default_attacker(ctx: Context, request: CheckRequest) -> Character | None:
    """Return a player's character, as the caster of a fireball, unless it is a target."""
    character = None if ctx.is_gm else access.get_active_character(ctx)
    target_numbers = [target.number for target in request.targets]
    return character if character and character.number not in target_numbers else None


def execute_attack(
    ctx: Context,
    attacker: Character | None,
    request: CheckRequest,
    secret: Secret | None = None,
    comment: str | None = None,
    check: Check = ANY_ATTACK,
) -> Reply:
    """Roll and store the attack in `request`, by an `attacker` that the caller may play.

    A game's own command, whose `request` needs no parsing, passes that game's `check`.
    """
    prepared_roll = check.prepare_roll(ctx, attacker, request)
    prepared_roll.is_attack = True
    visible_roll = roll_service.execute_roll(ctx, prepared_roll, secret, comment)
    return pending_render.render_new_roll(ctx, visible_roll)
