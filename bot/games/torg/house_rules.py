"""Torg's house rules."""

from typing import Annotated

from bot.commands.options import OptionInfo
from bot.core.context import Context
from bot.model.campaign import RuleSet
from bot.model.serialization import register_stored
from rules.torg.charts import Edition
from rules.torg.die import BotchRule
from rules.value_type import value_type


@register_stored("torg rules")
@value_type
class TorgRules(RuleSet):
    """The campaign's edition, and its classic botch check rule."""

    edition: Annotated[Edition, OptionInfo("Torg's edition")] = Edition.CLASSIC
    botch: Annotated[
        BotchRule,
        OptionInfo(
            "Classic Torg: check for a botch after a 1 on the first die, on any die, or never"
        ),
    ] = BotchRule.CHECK


def get_edition(ctx: Context) -> Edition:
    return ctx.campaign.rules[TorgRules].edition
