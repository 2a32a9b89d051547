"""The commands and buttons of a Torg roll."""

from typing import Annotated

from bot.commands.base import component_handler, slash_command
from bot.commands.check_options import CommonOddsOptions, CommonRollOptions
from bot.commands.common_options import NO_MODIFIER, ModifierOption
from bot.commands.options import OptionInfo
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.features.attacks import targeting
from bot.features.campaigns.render import render_settings_update
from bot.features.campaigns.service import update_settings
from bot.games.torg import autocomplete, card_service, spend_service
from bot.games.torg.check import ACTION_CHECK, TorgOptions
from bot.games.torg.command_group import TorgGroupCog
from bot.games.torg.fight import attack_check
from bot.games.torg.fight.attack_check import MultiActionOptions
from bot.games.torg.fight.cog import WITH_OPTION_INFO
from bot.games.torg.reconnection import ReconnectionOptions
from bot.model.caller import Caller
from bot.model.entity_ref import EntityRef
from bot.ui.reply import Reply
from rules.refusal import Refusal
from rules.torg.charts import Edition
from rules.torg.die import DieKind
from rules.value_type import value_type

SKILL_OPTION_INFO = OptionInfo(
    "A skill or attribute on the sheet, or a number such as 13", autocomplete.autocomplete_skills
)
DnOption = Annotated[
    str | None,
    OptionInfo(
        "The difficulty number, such as 12; Eternity also accepts a name, such as Hard",
        autocomplete.autocomplete_dns,
    ),
]


@value_type(kw_only=True)
class RollOptions:
    """The options of `/torg roll`."""

    skill: Annotated[str, SKILL_OPTION_INFO]
    dn: DnOption = None
    modifier: ModifierOption = NO_MODIFIER
    terms: TorgOptions
    reconnection: ReconnectionOptions

    def to_request(self, _: Context) -> CheckRequest:
        options = (self.terms, self.reconnection)
        return CheckRequest(self.skill, self.dn, self.modifier, options=options)


@value_type(kw_only=True)
class OddsOptions:
    """The options of `/torg odds`: either a skill, or a weapon and targets."""

    skill: Annotated[str | None, SKILL_OPTION_INFO] = None
    dn: DnOption = None
    modifier: ModifierOption = NO_MODIFIER
    with_: Annotated[str | None, WITH_OPTION_INFO] = None
    target: Annotated[str | None, targeting.TARGET_OPTION_INFO] = None
    effort: MultiActionOptions
    terms: TorgOptions

    def to_request(self, ctx: Context) -> CheckRequest:
        if self.skill and not (self.with_ or self.target) and self.effort == MultiActionOptions():
            return CheckRequest(self.skill, self.dn, self.modifier, options=(self.terms,))
        if self.skill or not (self.with_ and self.target):
            raise Refusal(
                "Give a `skill`, as in `skill:dodge dn:12`. For an attack, give both `with` and "
                "`target` instead, as in `with:Pistol target:Trooper`."
            )
        check_options = (self.terms, self.effort)
        return attack_check.build_attack_request(
            ctx, self.with_, self.target, self.dn, self.modifier, *check_options
        )


class TorgCog(TorgGroupCog):
    """`/torg roll` and `/torg odds`."""

    @slash_command("roll")
    async def roll_skill(
        self, caller: Caller, options: RollOptions, common_options: CommonRollOptions
    ) -> Reply:
        """Roll a skill, with its Knack and a botch check"""
        return await common_options.run_roll(self.actions, caller, ACTION_CHECK, options.to_request)

    @slash_command("odds")
    async def show_odds(
        self, caller: Caller, options: OddsOptions, common_options: CommonOddsOptions
    ) -> Reply:
        """Show the odds of a roll, or the chance that an attack hits, wounds or drops its target"""
        check = ACTION_CHECK if options.skill else attack_check.ATTACK_CHECK
        return await common_options.run_odds(self.actions, caller, check, options.to_request)

    @component_handler("spend")
    async def on_spend(
        self, caller: Caller, campaign: int, roll: EntityRef, spend_kind: DieKind
    ) -> Reply:
        return await self.actions.write_in_campaign(
            caller, spend_service.spend_on_roll, campaign, roll, spend_kind
        )

    @component_handler("favored")
    async def on_favored(self, caller: Caller, campaign: int, roll: EntityRef) -> Reply:
        return await self.actions.write_in_campaign(
            caller, spend_service.reroll_favored_skill, campaign, roll
        )

    @component_handler("cards_for_roll")
    async def on_cards_for_roll(self, caller: Caller, campaign: int, roll: EntityRef) -> Reply:
        return await self.actions.run_read(caller, card_service.render_card_menu, campaign, roll)

    @component_handler("card_on_roll")
    async def on_card_on_roll(
        self, caller: Caller, campaign: int, roll: EntityRef, *, picked: str
    ) -> Reply:
        return await self.actions.write_in_campaign(
            caller, card_service.play_card, campaign, roll, picked
        )

    @component_handler("edition")
    async def on_edition(self, caller: Caller, edition: Edition) -> Reply:
        return render_settings_update(
            *await self.actions.write_in_campaign(caller, update_settings, {"edition": edition})
        )
