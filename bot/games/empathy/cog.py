"""The `/empathy` commands."""

from typing import Annotated

from bot.commands.base import Cog, slash_command
from bot.commands.check_options import CommonOddsOptions, CommonRollOptions
from bot.commands.common_options import NO_MODIFIER, ModifierOption, SubjectsOption
from bot.commands.options import OptionInfo
from bot.core import autocomplete as core_autocomplete
from bot.core import character_selector
from bot.core.autocomplete import allow_free_text
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.games.empathy.attempt_check import ATTEMPT_CHECK
from bot.games.empathy.effects import render_effect_updated, set_effect, suggest_skills
from bot.games.empathy.options import (
    EmpathyOptions,
    EmpValueOption,
    IntelligenceOption,
    WillingOption,
    WillpowerOption,
)
from bot.games.empathy.task_check import TASK_CHECK
from bot.model.caller import Caller
from bot.ui.reply import Reply
from rules import limits, text_parsing
from rules.empathy.task import Difficulty
from rules.refusal import Refusal
from rules.value_type import value_type


@value_type(kw_only=True)
class RollOptions:
    """The options shared by `/empathy roll` and `/empathy odds`."""

    skill: Annotated[str, OptionInfo("An Empathic skill, or its level", suggest_skills)]
    emp: EmpValueOption = None
    difficulty: Annotated[
        Difficulty | None,
        OptionInfo("Routine by default. If you leave it out, the odds list every difficulty"),
    ] = None
    modifier: ModifierOption = NO_MODIFIER
    subject: SubjectsOption = None
    willpower: WillpowerOption = None
    int_: IntelligenceOption = None
    willing: WillingOption = False

    def build_request(self, ctx: Context) -> CheckRequest:
        subjects = (
            tuple(
                character_selector.select_characters(ctx, self.subject, ATTEMPT_CHECK.max_targets)
            )
            if self.subject
            else ()
        )
        options = EmpathyOptions(
            self.willpower, self.int_, None if self.emp is None else str(self.emp), self.willing
        )
        return CheckRequest(self.skill, self.difficulty, self.modifier, subjects, (options,))


class EmpathyCog(Cog):
    """The subcommands of `/empathy`."""

    group = "empathy"
    description = "Empathy power levels"

    @slash_command("roll")
    async def roll_attempt(
        self, caller: Caller, options: RollOptions, common_options: CommonRollOptions
    ) -> Reply:
        """Roll an Empathic skill, with its power level and stage"""
        return await common_options.run_roll(
            self.actions, caller, ATTEMPT_CHECK, options.build_request
        )

    @slash_command("odds")
    async def show_odds(
        self, caller: Caller, options: RollOptions, common_options: CommonOddsOptions
    ) -> Reply:
        """Show the odds of each outcome and stage"""
        return await common_options.run_odds(
            self.actions, caller, ATTEMPT_CHECK, options.build_request
        )

    @slash_command("task")
    async def roll_task(
        self,
        caller: Caller,
        *,
        attribute: Annotated[
            str | None,
            OptionInfo(
                "An attribute or a number (default: the skill's own)",
                core_autocomplete.suggest_values,
            ),
        ] = None,
        skill: Annotated[
            str | None, OptionInfo("A skill, or its level", core_autocomplete.suggest_values)
        ] = None,
        difficulty: Annotated[Difficulty | None, OptionInfo("Routine by default")] = None,
        modifier: ModifierOption = NO_MODIFIER,
        common_options: CommonRollOptions,
    ) -> Reply:
        """Roll any attribute and skill, with no power level"""
        if not (name := skill or attribute):
            raise Refusal("Give an `attribute`, a `skill`, or both.")
        if not attribute and text_parsing.is_number(name):
            raise Refusal("A skill given as a number needs `attribute` too.")
        is_lone_number = not skill and text_parsing.is_number(name)
        options = EmpathyOptions(attribute=None if is_lone_number else attribute)
        request = CheckRequest(name, difficulty, modifier, options=(options,))
        return await common_options.run_roll(self.actions, caller, TASK_CHECK, lambda _: request)

    @slash_command("effect")
    async def set_skill_effect(
        self,
        caller: Caller,
        skill: Annotated[
            str,
            OptionInfo(
                "The skill to change. Any skill that you name becomes Empathic",
                allow_free_text(suggest_skills),
            ),
        ],
        unit: Annotated[
            str | None,
            OptionInfo(
                "The unit that the power level is measured in, such as m or kg. "
                "Type none to clear it"
            ),
        ] = None,
        stages: Annotated[
            str | None,
            OptionInfo(
                "The effect of each stage, separated by semicolons. Type none to clear them",
                max_length=limits.MAX_REQUEST_LENGTH,
            ),
        ] = None,
    ) -> Reply:
        """GM: set what a skill's power level does"""
        return render_effect_updated(
            await self.actions.write_in_campaign(caller, set_effect, skill, unit, stages)
        )
