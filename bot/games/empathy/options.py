"""The options of Empathy's checks."""

from typing import Annotated

from bot.commands.options import OptionInfo
from bot.core.checks import CheckRequest
from bot.features.gm.service import suggest_skills
from bot.model.serialization import register_stored
from rules import limits, text_parsing
from rules.empathy.task import Difficulty, Task
from rules.value_type import value_type

EmpValueOption = Annotated[
    int | None, OptionInfo("EMP, needed when the skill is a number", min_value=0)
]
WillpowerOption = Annotated[
    int | None, OptionInfo("The subject's Willpower, if there is no sheet", min_value=0)
]
IntelligenceOption = Annotated[
    int | None, OptionInfo("The subject's INT, if there is no sheet", min_value=0)
]
WillingOption = Annotated[
    bool, OptionInfo("Empathy: the subject does not resist. Only a GM can set this for an NPC")
]


@register_stored("empathy terms")
@value_type
class EmpathyOptions:
    """The subject's values when it has no sheet, and the `attribute` that a skill adds to."""

    willpower: WillpowerOption = None
    int: IntelligenceOption = None
    attribute: Annotated[
        str | None,
        OptionInfo("Empathy: the attribute to add to a non-Empathic skill", suggest_skills),
    ] = None
    willing: WillingOption = False


@value_type
class TaskOptions:
    """The options of `/empathy task`. The check's name supplies whichever is not given."""

    attribute: Annotated[str | None, OptionInfo("The attribute that the named skill adds to")] = (
        None
    )
    skill: Annotated[str | None, OptionInfo("The skill that adds to the named attribute")] = None


@value_type
class EmpOption:
    """The `emp` option, which `EmpathyOptions` stores as a numeric `attribute`."""

    emp: EmpValueOption = None


def is_plain_task(request: CheckRequest) -> bool:
    """Return whether `request` adds its skill to a named attribute. A number means EMP."""
    attribute = request.get_options(EmpathyOptions).attribute
    return attribute is not None and not text_parsing.is_number(attribute)


def build_task(attribute: int, skill: int | None, request: CheckRequest) -> Task:
    difficulty = request.parse_difficulty("Empathy", Difficulty) or Difficulty.ROUTINE
    task = Task(attribute, skill, difficulty, request.modifier.total)
    limits.check_number(task.target)
    return task
