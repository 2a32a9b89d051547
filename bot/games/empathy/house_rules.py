"""Empathy's house rules."""

from typing import Annotated

from bot.commands.options import OptionInfo
from bot.model.campaign import RuleSet
from bot.model.serialization import register_stored
from rules.empathy.task import PowerLevelRule, StageRule
from rules.value_type import value_type


@register_stored("empathy rules")
@value_type
class EmpathyRules(RuleSet):
    """How a power level is calculated, and how it converts to a stage."""

    power_level: Annotated[
        PowerLevelRule, OptionInfo("Empathy: whether EMP is added to the power level")
    ] = PowerLevelRule.WITH_EMP
    stages: Annotated[
        StageRule,
        OptionInfo("Empathy: use the printed table of stages, or add a stage every nine points"),
    ] = StageRule.TABLE
