"""Dramatic skill resolution: ordered steps, limited by Drama cards and a round count."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rules import limits, text_parsing
from rules.modifiers import Modifier, ModifierPart, sum_modifier_parts
from rules.refusal import Refusal, quote_user_text
from rules.torg.charts import NAMED_DNS, Edition, parse_dn
from rules.torg.drama import STEP_LETTERS, Dilemma
from rules.torg.groups import MULTI_ACTION_MODIFIER, get_multi_action_dn_increase
from rules.value_type import value_type

DEFAULT_ROUNDS = 5
MAX_ROUNDS = 20
COMPLICATION_MODIFIER = -1
ASSIST_BONUS = 1
LAST_DITCH_MODIFIER = -2
LAST_DITCH_DN = 4

_STEP_PATTERN = re.compile(
    rf"(?:[a-d][:.)] *)?(.+?)[ :=]+(?:dn *)?([0-9]+|{'|'.join(NAMED_DNS)})", re.IGNORECASE
)


@value_type
class Step:
    """One step of a challenge: a skill and its difficulty number."""

    skill: str
    dn: int


@value_type
class StepAttempt:
    """One roll in a challenge: its round, its step indices and the dilemma in force.

    Empty `steps` represents a round with a dilemma in which nobody rolled.
    """

    round: int
    steps: tuple[int, ...]
    dilemma: Dilemma | None = None

    @property
    def label(self) -> str:
        noun = "steps" if self.steps[1:] else "step"
        return f"{noun} {', '.join(STEP_LETTERS[step] for step in self.steps)}"


class Progress(NamedTuple):
    """The indices of the remaining steps, and the number of complications."""

    remaining_steps: tuple[int, ...]
    complication_count: int


def calculate_progress(step_count: int, attempts: Iterable[tuple[StepAttempt, bool]]) -> Progress:
    """Replay `attempts`, which are pairs of an attempt and whether it succeeded."""
    completed_steps, complication_count = set[int](), 0
    for attempt, succeeded in attempts:
        if succeeded:
            completed_steps.update(attempt.steps)
        elif len(completed_steps) == step_count:
            break
        elif attempt.dilemma is Dilemma.COMPLICATION:
            complication_count += 1
        elif attempt.dilemma is Dilemma.SETBACK:
            completed_steps = set(sorted(completed_steps)[:-1])
        elif attempt.dilemma is Dilemma.CRITICAL:
            completed_steps.clear()
    return Progress(
        tuple(step for step in range(step_count) if step not in completed_steps), complication_count
    )


def build_modifier(
    edition: Edition,
    complication_count: int,
    step_count: int,
    is_last_ditch: bool,
    assist_count: int,
) -> Modifier:
    """Return the modifier of one roll for `step_count` steps."""
    parts = [ModifierPart(COMPLICATION_MODIFIER * complication_count, Dilemma.COMPLICATION.value)]
    if edition is Edition.ETERNITY:
        parts.append(ModifierPart(ASSIST_BONUS * assist_count, "assistance"))
        parts.append(ModifierPart(MULTI_ACTION_MODIFIER * (step_count - 1), "multi-action"))
        parts.append(ModifierPart(LAST_DITCH_MODIFIER * is_last_ditch, "last ditch"))
    return sum_modifier_parts(part for part in parts if part.amount)


def get_dn_increase(edition: Edition, position: int, last_ditch_step_count: int) -> int:
    """Return the DN increase for the step at 1-based `position` of a last-ditch attempt."""
    if not last_ditch_step_count or edition is Edition.ETERNITY:
        return 0
    return LAST_DITCH_DN + (
        get_multi_action_dn_increase(position) if last_ditch_step_count > 1 else 0
    )


def parse_steps(edition: Edition, text: str) -> list[Step]:
    """Parse a list of steps such as `lockpicking 12, science 14`."""
    pieces = [
        piece
        for segment in re.split("[,;]", text_parsing.normalize_to_ascii(text))
        if (piece := segment.strip())
    ]
    if not 1 <= len(pieces) <= len(STEP_LETTERS):
        raise Refusal(
            f"`steps` needs 1 to {len(STEP_LETTERS)} steps, not {len(pieces)}. Example: "
            "`steps:lockpicking 12, science 14, find 10, stealth 12`."
        )
    return [_parse_step(edition, piece) for piece in pieces]


def _parse_step(edition: Edition, text: str) -> Step:
    if match := _STEP_PATTERN.fullmatch(text):
        return Step(match[1], limits.check_number(parse_dn(edition, match[2])))
    raise Refusal(
        f"The step {quote_user_text(text)} needs a skill and then a DN, as in `science 14`."
    )
