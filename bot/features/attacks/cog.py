"""The command `/attack`."""

from typing import Annotated

from bot.commands.base import Cog, component_handler, slash_command
from bot.commands.check_options import CommonOddsOptions, CommonRollOptions
from bot.commands.common_options import NO_MODIFIER, ModifierOption
from bot.commands.options import OptionInfo
from bot.core import access, character_selector
from bot.core.attack_rules import AttackTerms
from bot.core.attack_targets import TARGET_MENU_SELECTOR
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.features.attacks import service, targeting
from bot.features.attacks.models import MAX_TARGETS
from bot.features.attacks.targeting import TARGET_OPTION_INFO, WITH_OPTION_INFO
from bot.model.caller import Caller
from bot.model.entity_ref import EntityRef
from bot.ui.reply import Reply
from rules import limits
from rules.value_type import value_type
from rules.weapons import MAX_DAMAGE_LENGTH


@value_type(kw_only=True)
class AttackOptions:
    """The options of `/attack` that describe the attack."""

    target: Annotated[str, TARGET_OPTION_INFO]
    with_: Annotated[str | None, WITH_OPTION_INFO] = None
    damage: Annotated[
        str | None,
        OptionInfo(
            "Damage such as 2d6+3. With no weapon there is no roll to hit",
            max_length=MAX_DAMAGE_LENGTH,
        ),
    ] = None
    save: Annotated[
        str | None,
        OptionInfo(
            "What each target rolls for half damage, such as DEX 15",
            max_length=limits.MAX_NAME_LENGTH,
        ),
    ] = None
    difficulty: Annotated[
        str | None,
        OptionInfo(
            "The difficulty of the roll to hit. Only a GM can replace a target's defence",
            max_length=limits.MAX_NAME_LENGTH,
        ),
    ] = None
    modifier: ModifierOption = NO_MODIFIER

    def build_request(self, ctx: Context) -> CheckRequest:
        """Return the request for `service.ANY_ATTACK`."""
        targets = (
            []
            if self.target == TARGET_MENU_SELECTOR
            else character_selector.select_characters(ctx, self.target, MAX_TARGETS)
        )
        terms = AttackTerms(self.damage, self.save)
        return CheckRequest(
            self.with_ or "", self.difficulty, self.modifier, tuple(targets), (terms,)
        )


def _roll_attack(ctx: Context, options: AttackOptions, common: CommonRollOptions) -> Reply:
    request = options.build_request(ctx)
    has_attacker = common.character or service.ANY_ATTACK.needs_sheet(request)
    attacker = access.get_playable_character(ctx, common.character) if has_attacker else None
    return service.execute_attack(ctx, attacker, request, common.secret, common.comment)


class AttackCog(Cog):
    """`/attack`."""

    @slash_command("attack")
    async def roll_attack(
        self,
        caller: Caller,
        options: AttackOptions,
        common_options: CommonRollOptions,
        odds: Annotated[bool, OptionInfo("Show the exact odds, and roll nothing")] = False,
    ) -> Reply:
        """Roll to hit and for damage, which one press then applies"""
        if not odds:
            return await self.actions.write_in_campaign(
                caller, _roll_attack, options, common_options
            )
        odds_options = CommonOddsOptions(
            common_options.character, common_options.comment, common_options.secret
        )
        return await odds_options.run_odds(
            self.actions, caller, service.ANY_ATTACK, options.build_request
        )

    @component_handler("attack_on")
    async def on_attack_on(
        self, caller: Caller, campaign: int, attacker_ref: EntityRef, name_tag: str, picked: str
    ) -> Reply:
        """Attack the target that was selected in the target menu."""
        return await self.actions.write_in_campaign(
            caller, targeting.attack_selected_target, campaign, attacker_ref, name_tag, picked
        )
