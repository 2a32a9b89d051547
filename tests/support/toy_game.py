"""Coins, a game for tests: a d6 plus a value, and oaths sworn to other players."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from bot.commands.base import Cog, slash_command
from bot.commands.check_options import CommonOddsOptions, CommonRollOptions
from bot.commands.options import OptionInfo
from bot.core import access, history
from bot.core.checks import Check, CheckRequest, OddsView, PreparedRoll
from bot.core.game import Game
from bot.core.odds import format_chance, serialize_fraction
from bot.core.results import Outcome, RollResult, RollView
from bot.core.sections import SheetSection
from bot.model.caller import User
from bot.model.campaign import RuleSet
from bot.model.change import ChangeKind
from bot.model.serialization import register_stored
from bot.ui.markdown import escape_markdown
from bot.ui.reply import build_reply
from rules import names, text_parsing
from rules.value_type import value_type
from rules.values import get_effective_value_or_default


@register_stored("toy rules")
@value_type(slots=False)
class CoinRules(RuleSet):
    par: Annotated[int, OptionInfo("Coins: the total to reach")] = 5


@value_type(slots=False)
class Oath:
    name: str
    to: User


OATHS = SheetSection("toy oaths", Oath, noun="oath", count_label="oaths")


@register_stored("toy toss")
@value_type(slots=False)
class Toss(RollResult):
    skill: str
    total: int
    won: bool

    @property
    def label(self):
        return self.skill

    @property
    def outcome(self):
        return Outcome("heads" if self.won else "tails", self.won, self.total)

    def render_view(self, visible_roll, show_details):
        fields = {
            "dice": visible_roll.roll.faces,
            "total": self.total,
            "outcome": self.outcome.verdict,
        }
        return RollView(
            escape_markdown(self.skill),
            [f"{self.total}: {self.outcome.verdict}"],
            fields,
            ("outcome",),
        )


@dataclass(kw_only=True)
class TossPlan(PreparedRoll):
    skill: str
    bonus: int
    par: int

    def roll_dice(self, dice):
        total = dice(6, 1)[0] + self.bonus
        return Toss(self.skill, total, total >= self.par)

    async def compute_odds(self, run_job):
        chance = Fraction(sum(face + self.bonus >= self.par for face in range(1, 7)), 6)
        return OddsView(
            escape_markdown(self.skill),
            [format_chance(chance)],
            {"chance": serialize_fraction(chance)},
        )


class TossCheck(Check):
    def build_roll(self, ctx, character, request):
        par = (
            request.parse_difficulty("Coins", text_parsing.parse_int)
            or ctx.campaign.rules[CoinRules].par
        )
        bonus = (
            get_effective_value_or_default(character.sheet.values, request.name, 0)
            + request.modifier.total
        )
        return TossPlan(character=character, skill=request.name, bonus=bonus, par=par)


def swear_oath(ctx, oath):
    character = access.get_playable_character(ctx, None)
    sworn = character.with_entries(
        OATHS, {**character.sheet[OATHS], names.normalize_name(oath.name): oath}
    )
    history.record_change(ctx, "swear", ChangeKind.EDIT, character, sworn)


Skill = Annotated[str, OptionInfo("A value on the sheet")]


class CoinCog(Cog):
    group = "coins"
    description = "A toy"

    @slash_command("roll")
    async def roll_toss(self, caller, skill: Skill, how: CommonRollOptions):
        """Toss"""
        return await how.run_roll(self.actions, caller, TossCheck(), lambda _: CheckRequest(skill))

    @slash_command("odds")
    async def show_odds(self, caller, skill: Skill, how: CommonOddsOptions):
        """The odds of a toss"""
        return await how.run_odds(self.actions, caller, TossCheck(), lambda _: CheckRequest(skill))

    @slash_command("swear")
    async def add_oath(
        self,
        caller,
        oath: Annotated[str, OptionInfo("What")],
        to: Annotated[User, OptionInfo("To whom")],
    ):
        """Swear an oath"""
        await self.actions.write_in_campaign(caller, swear_oath, Oath(oath, to))
        return build_reply("Sworn.")


class Coins(Game):
    key = "coins"
    title = "Coins"
    cogs = (CoinCog,)
    checks = (TossCheck(),)
    sections = (OATHS,)
    house_rules = CoinRules
