"""The commands and buttons of attacks."""

from typing import Annotated

from bot.commands.base import slash_command
from bot.commands.check_options import CommonRollOptions
from bot.commands.common_options import NO_MODIFIER, ModifierOption
from bot.commands.options import OptionInfo
from bot.core import access
from bot.core.attack_targets import TARGET_MENU_SELECTOR
from bot.core.context import Context
from bot.features.attacks import service, targeting
from bot.features.characters import target_menu
from bot.games.torg import autocomplete as torg_autocomplete
from bot.games.torg.check import TorgOptions
from bot.games.torg.command_group import TorgGroupCog
from bot.games.torg.fight import attack_check
from bot.games.torg.fight.attack_check import MultiActionOptions
from bot.model.caller import Caller
from bot.ui.reply import Reply
from rules.value_type import value_type

WITH_OPTION_INFO = OptionInfo(
    "A weapon, unarmed, or an interaction skill such as taunt", targeting.suggest_attack_names
)


@value_type(kw_only=True)
class AttackOptions:
    """The options of `/torg attack`."""

    with_: Annotated[str, WITH_OPTION_INFO]
    target: Annotated[str, targeting.TARGET_OPTION_INFO]
    effort: MultiActionOptions
    modifier: ModifierOption = NO_MODIFIER
    dn: Annotated[
        str | None,
        OptionInfo(
            "GM: a DN to use instead of the target's defence", torg_autocomplete.autocomplete_dns
        ),
    ] = None
    terms: TorgOptions


def _run_attack(ctx: Context, options: AttackOptions, common_options: CommonRollOptions) -> Reply:
    attacker = access.get_playable_character(ctx, common_options.character)
    method_name = options.with_
    menu_only_options = AttackOptions(
        with_=method_name,
        target=TARGET_MENU_SELECTOR,
        effort=MultiActionOptions(),
        terms=TorgOptions(),
    )
    if options == menu_only_options and common_options == CommonRollOptions(
        common_options.character
    ):
        method = attack_check.find_attack_method(ctx, attacker, method_name)
        full_name = method if isinstance(method, str) else method.name
        return target_menu.render_target_menu(ctx, attacker, full_name)
    check_options = (options.terms, options.effort)
    request = attack_check.build_attack_request(
        ctx, method_name, options.target, options.dn, options.modifier, *check_options
    )
    return service.execute_attack(
        ctx,
        attacker,
        request,
        common_options.secret,
        common_options.comment,
        attack_check.ATTACK_CHECK,
    )


class FightCog(TorgGroupCog):
    """The subcommands of `/torg` for attacks."""

    @slash_command("attack")
    async def roll_attack(
        self, caller: Caller, options: AttackOptions, common_options: CommonRollOptions
    ) -> Reply:
        """Attack with a weapon or an interaction skill, and calculate the damage"""
        return await self.actions.write_in_campaign(caller, _run_attack, options, common_options)
