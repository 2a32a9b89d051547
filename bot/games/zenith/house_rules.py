"""Zenith-3's house rules."""

from enum import StrEnum
from typing import Annotated, override

from bot.commands.options import OptionInfo
from bot.model.campaign import RuleSet
from bot.model.serialization import register_stored
from rules import limits
from rules.value_type import value_type


class TableSource(StrEnum):
    """Whether a missing cell is requested from the GM or calculated by the house formulas."""

    BOOK = "book"
    HOUSE = "house"


class ToHitRule(StrEnum):
    """Whether an attack rolls its power's d% skill, or the Hero System's 3d6."""

    SKILL = "skill"
    HERO = "hero"


@register_stored("zenith rules", version=2)
@value_type
class ZenithRules(RuleSet):
    """The source of missing table cells, an offset for every d% target, and the roll to hit."""

    tables: Annotated[
        TableSource,
        OptionInfo(
            "Zenith-3: ask the GM for missing table cells (book), or calculate them (house)"
        ),
    ] = TableSource.BOOK
    offset: Annotated[
        int,
        OptionInfo(
            "Zenith-3: a number added to the target of every roll", min_value=-1000, max_value=1000
        ),
    ] = 0
    to_hit: Annotated[
        ToHitRule,
        OptionInfo("Zenith-3: attack with the power's d% (skill), or 3d6 with OCV and DCV (hero)"),
    ] = ToHitRule.SKILL

    @override
    def validate(self) -> None:
        limits.check_number(self.offset)
