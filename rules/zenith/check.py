"""The d% check and its modifiers."""

import math
from enum import StrEnum
from fractions import Fraction

from rules.dice import Source
from rules.refusal import Refusal
from rules.value_type import value_type

SIDES = 100
MAX_MODIFIER = 150
SPECIALTY_BONUS = 30
SIZE_FACTOR = 25
ENVIRONMENT_RATINGS = range(1, 11)


class Difficulty(StrEnum):
    """A task's difficulty, from the easiest."""

    TRIVIAL = "trivial"
    ROUTINE = "routine"
    EASY = "easy"
    MODERATE = "moderate"
    DIFFICULT = "difficult"
    VERY_DIFFICULT = "very difficult"
    EXTREMELY_DIFFICULT = "extremely difficult"
    ALMOST_IMPOSSIBLE = "almost impossible"
    ABSURD = "absurd"
    PERMISSION_DENIED = "permission denied"


DIFFICULTY_MODIFIERS = dict(
    zip(Difficulty, (100, 50, 25, 0, -10, -30, -50, -75, -100, -120), strict=True)
)


def find_nearest_difficulty(modifier: int) -> Difficulty:
    """Return the difficulty whose modifier is nearest `modifier`, the harder on a tie."""
    return min(
        reversed(Difficulty),
        key=lambda difficulty: abs(DIFFICULTY_MODIFIERS[difficulty] - modifier),
    )


def get_environment_modifier(rating: int) -> int:
    return rating * 10 - 50


@value_type
class Task:
    """The circumstances of a check that do not depend on the character."""

    difficulty: Difficulty = Difficulty.MODERATE
    modifier: int = 0
    environment: int | None = None
    size: Fraction | None = None
    range: Fraction | None = None
    routine: bool = False

    def __post_init__(self) -> None:
        if self.environment is not None and self.environment not in ENVIRONMENT_RATINGS:
            raise Refusal(f"`environment` must be from 1 to 10, not {self.environment}.")
        if (self.size is None) != (self.range is None):
            raise Refusal(
                "Give `size` and `range` together, in game inches (2 m each), "
                "as in `size:1 range:4`."
            )
        if any(measure is not None and measure <= 0 for measure in (self.size, self.range)):
            raise Refusal("`size` and `range` must be above 0.")


@value_type
class SkillCheck:
    """A skill percentage tested against a task."""

    skill: int
    task: Task
    specialty: bool = False
    expert: bool = False
    offset: int = 0

    @property
    def needs_roll(self) -> bool:
        return not self.task.routine or self.skill < 0

    @property
    def modifiers_by_name(self) -> dict[str, int]:
        """The nonzero modifiers, by display name."""
        task, difficulties = self.task, list(Difficulty)
        difficulty = Difficulty.ROUTINE if task.routine else task.difficulty
        effective_difficulty = (
            difficulties[max(0, difficulties.index(difficulty) - 1)] if self.expert else difficulty
        )
        modifiers = {
            difficulty.value: DIFFICULTY_MODIFIERS[difficulty],
            "Expert": DIFFICULTY_MODIFIERS[effective_difficulty] - DIFFICULTY_MODIFIERS[difficulty],
            "environment": get_environment_modifier(task.environment) if task.environment else 0,
            "size and range": (
                math.ceil((task.size / task.range - 1) * SIZE_FACTOR)
                if task.size and task.range
                else 0
            ),
            "specialty": SPECIALTY_BONUS if self.specialty else 0,
            "modifier": task.modifier,
        }
        return {name: amount for name, amount in modifiers.items() if amount}

    @property
    def modifier(self) -> int:
        return max(-MAX_MODIFIER, min(MAX_MODIFIER, sum(self.modifiers_by_name.values())))

    @property
    def target(self) -> int:
        return self.skill + self.modifier + self.offset

    def get_outcome(self, face: int | None) -> str:
        """Return `success` or `failure` for `face`, or `routine` if it is None."""
        if face is None:
            return "routine"
        return "success" if face <= self.target else "failure"

    def roll_die(self, source: Source) -> int | None:
        """Roll the d%, or return None if the check needs no roll."""
        return source(SIDES, 1)[0] if self.needs_roll else None
