"""One target's blow, and its resolution stage."""

from enum import StrEnum
from typing import override

from bot.core.conditions import Condition
from bot.core.pending_effect import APPLY, EffectTarget
from bot.ui.markdown import escape_markdown, join_with_dots
from rules import limits, text_parsing
from rules.torg.damage_result import Blow
from rules.torg.interaction import CHOICE_NAMES
from rules.value_type import value_type

SOAK = "Soak"
COUNTER = "Counter"
DEFEAT_TEST = "Defeat test"


class BlowStage(StrEnum):
    """A blow's resolution stage. Spending on its roll is allowed only while `WAITING`."""

    WAITING = "waiting"
    # A classic soak has started, and its result has not been selected yet.
    SOAKING = "soaking"
    APPLIED = "applied"
    # Applied, and a Defeat test is required.
    DEFEATED = "defeated"


@value_type(kw_only=True)
class TargetState(EffectTarget):
    """A target's current `blow`, which is None for a miss.

    `answers` are the responses allowed before the blow is applied. `sequel` is the number of the
    soak or Defeat test roll that took the blow over. Once it is applied, `figures` and `gained` are
    the resulting damage totals and new conditions.
    """

    blow: Blow | None = None
    answers: tuple[str, ...] = ()
    stage: BlowStage = BlowStage.WAITING
    countered: bool = False
    sequel: int | None = None
    figures: tuple[str, ...] = ()
    gained: tuple[str, ...] = ()

    @property
    @override
    def is_resolved(self) -> bool:
        return self.stage in (BlowStage.APPLIED, BlowStage.DEFEATED)

    @property
    @override
    def is_pending(self) -> bool:
        return not self.sequel and (
            self.stage is BlowStage.DEFEATED or (bool(self.blow) and not self.is_resolved)
        )

    def format_status(self, show_details: bool) -> str | None:
        """Return the blow's resolution as Markdown, or None if it is unresolved."""
        if not self.is_resolved:
            return f"soaked in roll {self.sequel}" if self.sequel else None
        totals = ", ".join(self.figures) if show_details or not self.npc else ""
        effects = str(self.blow).split(", ")
        labels = [Condition(name).label for name in self.gained if name not in effects]
        noun = "conditions" if len(labels) > 1 else "condition"
        return join_with_dots(
            f"applied, now at {escape_markdown(totals)}" if totals else "applied",
            f"new {noun}: {escape_markdown(', '.join(labels))}" if labels else None,
            f"Defeat test in roll {self.sequel}" if self.sequel else None,
        )

    @override
    def validate_fields(self) -> None:
        EffectTarget.validate_fields(self)
        limits.check_range(self.sequel, min_value=1)
        text_parsing.check_lines(*self.figures, *self.gained)
        are_responses_known = {*self.answers} <= {APPLY, SOAK, COUNTER, *CHOICE_NAMES}
        can_apply = not {*self.answers} <= {SOAK, COUNTER}
        is_consistent = not self.answers if self.blow is None else can_apply or not self.blow
        limits.require_condition(
            are_responses_known and is_consistent, "A target's responses do not match its damage."
        )
