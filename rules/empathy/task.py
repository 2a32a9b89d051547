"""The d20 task, and the power level of a successful Empathic attempt."""

import math
from bisect import bisect_right
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from rules.dice import Source
from rules.refusal import Refusal
from rules.value_type import value_type

ATTRIBUTES = ("STR", "CON", "AGL", "INT", "EDU", "CHR", "EMP")
TASK_SIDES = 20
POWER_SIDES = 10
CRITICAL_MARGIN = 10
# The minimum power level of each stage, starting at stage 1.
STAGE_TABLE = (1, 10, 18, 28, 37, 46)
POINTS_PER_STAGE = 9


class Difficulty(StrEnum):
    """A task's difficulty, which multiplies its target."""

    SIMPLISTIC = "simplistic"
    ROUTINE = "routine"
    STANDARD = "standard"
    FORMIDABLE = "formidable"
    IMPOSSIBLE = "impossible"


DIFFICULTY_FACTORS = dict(
    zip(Difficulty, map(Fraction, ("4", "2", "1", "1/2", "1/4")), strict=True)
)


class Verdict(StrEnum):
    """The outcome of a task."""

    OUTSTANDING = "outstanding"
    SUCCESS = "success"
    RESISTED = "resisted"
    FAILURE = "failure"
    CATASTROPHIC = "catastrophic"


SUCCESSES = (Verdict.OUTSTANDING, Verdict.SUCCESS)


class PowerLevelRule(StrEnum):
    """The house rule on whether EMP counts in a power level."""

    WITH_EMP = "with-emp"
    SKILL_ONLY = "skill-only"


class StageRule(StrEnum):
    """The house rule for converting a power level to a stage."""

    TABLE = "table"
    NINES = "nines"

    def get_stage(self, power: int) -> int:
        if self is StageRule.NINES and power > 0:
            return 1 + power // POINTS_PER_STAGE
        return bisect_right(STAGE_TABLE, power)


@value_type
class Task:
    """A d20 roll against `attribute` plus `skill`, or `attribute` alone if `skill` is None."""

    attribute: int
    skill: int | None
    difficulty: Difficulty = Difficulty.ROUTINE
    modifier: int = 0

    def __post_init__(self) -> None:
        if self.attribute < 0 or (self.skill or 0) < 0:
            raise Refusal(
                "An attribute or a skill cannot be below 0. For a penalty, "
                "use a modifier such as `-2`."
            )

    @property
    def factor(self) -> Fraction:
        return DIFFICULTY_FACTORS[self.difficulty] / (2 if self.skill == 0 else 1)

    @property
    def target(self) -> int:
        return math.floor((self.attribute + (self.skill or 0) + self.modifier) * self.factor)

    def get_outcome(self, face: int) -> Verdict:
        margin = self.target - face
        if face == 1 or (margin >= 0 and face != TASK_SIDES):
            return Verdict.OUTSTANDING if margin >= CRITICAL_MARGIN else Verdict.SUCCESS
        return Verdict.CATASTROPHIC if -margin >= CRITICAL_MARGIN else Verdict.FAILURE

    def roll_die(self, source: Source) -> int:
        return source(TASK_SIDES, 1)[0]


class AttemptRoll(NamedTuple):
    """A rolled attempt. A failed task rolls no d10, so `power` and `stage` are None."""

    faces: tuple[int, ...]
    outcome: Verdict
    power: int | None = None
    stage: int | None = None


@value_type
class Attempt:
    """The use of an Empathic skill, against a subject's Willpower and INT."""

    task: Task
    willpower: int = 0
    intelligence: int = 0
    power_level: PowerLevelRule = PowerLevelRule.WITH_EMP
    stages: StageRule = StageRule.TABLE

    @property
    def resistance(self) -> int:
        return self.willpower + self.intelligence if self.willpower >= 1 else 0

    @property
    def base_power(self) -> int:
        """The power level before the d10 and the resistance."""
        emp = self.task.attribute if self.power_level is PowerLevelRule.WITH_EMP else 0
        return emp + (self.task.skill or 0)

    def roll_dice(self, source: Source) -> AttemptRoll:
        """Roll the task and, if it succeeds, the d10 for the power level."""
        face = self.task.roll_die(source)
        outcome = self.task.get_outcome(face)
        if outcome not in SUCCESSES:
            return AttemptRoll((face,), outcome)
        faces = (face, *source(POWER_SIDES, 1))
        power = self.base_power + faces[1] - self.resistance
        if power <= 0:
            return AttemptRoll(faces, Verdict.RESISTED, 0, 0)
        power *= 2 if outcome is Verdict.OUTSTANDING else 1
        return AttemptRoll(faces, outcome, power, self.stages.get_stage(power))
