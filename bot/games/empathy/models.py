"""The stored results of Empathy tasks and attempts, and their rendering."""

from collections import defaultdict
from fractions import Fraction
from typing import Any, override

from bot.core.results import Outcome, RollResult, RollView
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown
from bot.ui.number_format import format_signed_term
from rules import limits, text_parsing
from rules.empathy.task import (
    POWER_SIDES,
    SUCCESSES,
    TASK_SIDES,
    PowerLevelRule,
    StageRule,
    Task,
    Verdict,
)
from rules.value_type import value_type

ORDINALS = ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten")
_VERDICT_LABELS = {
    Verdict.OUTSTANDING: "outstanding success",
    Verdict.CATASTROPHIC: "catastrophic failure",
}


@register_stored("task", version=2)
@value_type
class TaskResult(RollResult):
    """A d20 task roll. `attribute` and `skill` are None if they were entered as numbers."""

    task: Task
    factor: Fraction
    target: int
    face: int
    verdict: Verdict
    attribute: str | None = None
    skill: str | None = None

    @classmethod
    def from_task(
        cls, task: Task, face: int, attribute: str | None, skill: str | None
    ) -> TaskResult:
        return cls(task, task.factor, task.target, face, task.get_outcome(face), attribute, skill)

    @property
    @override
    def label(self) -> str:
        return self.skill or self.attribute or "task"

    @property
    @override
    def outcome(self) -> Outcome:
        return _build_outcome(self.verdict, self)

    @property
    def breakdown_text(self) -> str:
        factor = f"×{self.factor}, unskilled" if self.task.skill == 0 else f"×{self.factor}"
        return f"d20 [{self.face}] against {self.target} ({factor}): **{self.outcome.verdict}**"

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        fields = {"dice": [self.face], "target": self.target, "outcome": self.verdict.value}
        title = format_task_title(self.task, self.attribute or "attribute", self.skill)
        return RollView(title, [self.breakdown_text], fields, ("outcome",))

    @override
    def validate(self) -> None:
        limits.check_range(self.face, min_value=1, max_value=TASK_SIDES)
        text_parsing.check_lines(self.attribute)


@value_type(kw_only=True)
class SubjectResult:
    """The result of an attempt against one of several subjects."""

    subject: str | None
    npc: bool
    resistance: int
    power: int | None
    stage: int | None
    stage_text: str | None

    def get_visible_power(self, show_details: bool) -> int | None:
        """Return the power level, or None if it would reveal an NPC's resistance."""
        return self.power if show_details or not self.npc else None


@register_stored("empathy", version=2)
@value_type(kw_only=True)
class EmpathyResult(RollResult):
    """An Empathic task and, after a success, its power level.

    `subject` is None for an NPC whose name the players do not know. If `several` is not empty, the
    other fields describe the subject with the lowest resistance. `open_power` means that the
    rolling character is not an NPC, so summaries may show the power level.
    """

    task: TaskResult
    subject: str | None = None
    willpower: int = 0
    intelligence: int = 0
    resistance: int = 0
    power_level: PowerLevelRule
    stages: StageRule
    verdict: Verdict
    power_face: int | None = None
    power: int | None = None
    stage: int | None = None
    unit: str | None = None
    stage_text: str | None = None
    several: tuple[SubjectResult, ...] = ()
    willing: bool = False
    open_power: bool = False

    @property
    @override
    def label(self) -> str:
        return self.task.skill or "Empathy"

    @property
    @override
    def outcome(self) -> Outcome:
        outcome = _build_outcome(self.verdict, self.task)
        if not (self.open_power and self.stage):
            return outcome
        powers = [
            subject_result.get_visible_power(show_details=False) for subject_result in self.several
        ] or [self.power]
        stages = [subject_result.stage for subject_result in self.several] or [self.stage]
        power = "" if None in powers else f", power {'/'.join(map(str, powers))}"
        suffix = f"{power}, stage {'/'.join(map(str, stages))}"
        return outcome._replace(verdict=outcome.verdict + suffix)

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        task = self.task
        fields: dict[str, Any] = {
            "dice": [task.face, self.power_face]
            if show_details and self.power_face
            else [task.face],
            "target": task.target,
            "outcome": self.verdict.value,
            "power": self.power,
            "stage": self.stage,
        }
        if self.several:
            powers = [
                subject_result.get_visible_power(show_details) for subject_result in self.several
            ]
            fields |= {
                "power": None if None in powers else self.power,
                "powers": powers,
                "stages": [subject_result.stage for subject_result in self.several],
            }
        lines = [task.breakdown_text]
        if self.power is not None:
            lines += [
                _format_power_calculation(self) if show_details else "",
                *_format_effect_lines(self, show_details),
            ]
        subjects = ", ".join(_list_subject_names(self)) or self.subject
        title = format_task_title(task.task, "EMP", task.skill, subjects)
        return RollView(
            f"{title} (willing)" if self.willing else title, lines, fields, ("outcome",)
        )

    @override
    def validate(self) -> None:
        self.task.validate()
        limits.check_range(self.power_face, min_value=1, max_value=POWER_SIDES)
        for stage in (self.stage, *(subject_result.stage for subject_result in self.several)):
            limits.require_condition((stage or 0) >= 0, "A stage is below 0.")
        text_parsing.check_lines(
            self.subject, *(subject_result.subject for subject_result in self.several)
        )


def format_stage_name(stage: int) -> str:
    return f"Stage {ORDINALS[stage - 1] if stage <= len(ORDINALS) else stage}"


def format_task_title(
    task: Task, attribute: str, skill: str | None, subject: str | None = None
) -> str:
    level = "" if task.skill is None else f" + {escape_markdown(skill or 'skill')} {task.skill}"
    values_text = (
        f"{escape_markdown(attribute)} {task.attribute}{level}{format_signed_term(task.modifier)}"
    )
    return f"{values_text}, {task.difficulty}" + (
        f" on {escape_markdown(subject)}" if subject else ""
    )


def _build_outcome(verdict: Verdict, task: TaskResult) -> Outcome:
    return Outcome(
        _VERDICT_LABELS.get(verdict, verdict.value), verdict in SUCCESSES, task.target - task.face
    )


def _list_subject_names(result: EmpathyResult) -> list[str]:
    numbered_results = enumerate(result.several, start=1)
    return [
        subject_result.subject or f"Subject {number}" for number, subject_result in numbered_results
    ]


def _format_power_calculation(result: EmpathyResult) -> str:
    task = result.task.task
    emp = f"{task.attribute} + " if result.power_level is PowerLevelRule.WITH_EMP else ""
    resistance = f"{format_signed_term(-result.resistance)} resistance" if result.resistance else ""
    if any(subject_result.resistance for subject_result in result.several):
        resistance = (
            f" - resistance "
            f"{'/'.join(str(subject_result.resistance) for subject_result in result.several)}"
        )
    level = f"{emp}{task.skill} + d10 [{result.power_face}]{resistance}"
    return f"Power ({level}) × 2" if result.verdict is Verdict.OUTSTANDING else f"Power {level}"


def _format_effect_lines(result: EmpathyResult, show_details: bool) -> list[str]:
    if not result.stage:
        return ["**Resisted:** the attempt fails."]
    if result.several:
        return _format_subjects_by_stage(result, show_details)
    measure = f"reaches {result.power} {escape_markdown(result.unit)}; " if result.unit else ""
    basic = " (Basic Success)" if result.stage == 1 else ""
    effect_text = f": {escape_markdown(result.stage_text)}" if result.stage_text else basic
    return [
        f"**Power level {result.power}** · {measure}{format_stage_name(result.stage)}{effect_text}"
    ]


def _format_subjects_by_stage(result: EmpathyResult, show_details: bool) -> list[str]:
    """Group subjects by stage, highest first, so that each stage's text appears once."""
    subjects, texts = defaultdict[int, list[str]](list), dict[int, str | None]()
    for name, subject_result in zip(_list_subject_names(result), result.several, strict=True):
        stage, power = subject_result.stage or 0, subject_result.get_visible_power(show_details)
        measure = f", {power} {escape_markdown(result.unit)}" if result.unit else ""
        subjects[stage].append(
            escape_markdown(name) + (f" (power {power}{measure})" if power else "")
        )
        texts[stage] = subject_result.stage_text
    lines = []
    for stage in sorted(subjects, reverse=True):
        stage_label = format_stage_name(stage) if stage else "Resisted"
        lines.append(f"**{stage_label}:** {', '.join(subjects[stage])}")
        lines += [f"- {escape_markdown(text)}"] if (text := texts[stage]) else []
    return lines
