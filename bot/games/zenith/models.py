"""The stored result of a Zenith-3 check, and its rendering."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import override

from bot.core.context import Context
from bot.core.history import EditResult
from bot.core.results import Outcome, Refund, RollResult, RollView
from bot.model.roll import Roll
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import escape_markdown, join_with_dots
from bot.ui.number_format import format_count, format_signed_term
from bot.ui.reply import Button
from rules import limits, text_parsing
from rules.value_type import value_type
from rules.zenith.check import SIDES, SkillCheck, find_nearest_difficulty
from rules.zenith.endurance import MAX_PUSH

HOUSE_TABLES_LABEL = "house tables"
END_REFUND_NOTE = "Its END is refunded."
MISSING_INPUT_PREFIX = "missing: "


def format_payment(end: int, end_left: int | None) -> str:
    return join_with_dots(f"Paid **{end} END**", None if end_left is None else f"{end_left} left")


def format_push(push: int) -> str:
    return f"Pushed by {format_count(push, 'active point')}"


@value_type(kw_only=True)
class Target:
    """A check and its target's breakdown. `house` is whether house formulas were used."""

    check: SkillCheck
    skill: str | None = None
    specialty: str | None = None
    house: bool = False
    needs_roll: bool = True
    parts: Mapping[str, int] = field(default_factory=dict)
    modifier: int = 0
    category: str
    number: int

    @classmethod
    def from_check(
        cls, check: SkillCheck, skill: str | None, specialty: str | None = None, house: bool = False
    ) -> Target:
        modifier = check.modifier
        return cls(
            check=check,
            skill=skill,
            specialty=specialty,
            house=house,
            needs_roll=check.needs_roll,
            parts=check.modifiers_by_name,
            modifier=modifier,
            category=find_nearest_difficulty(modifier).value,
            number=limits.check_number(check.target),
        )

    @property
    def title(self) -> str:
        specialty = f" ({escape_markdown(self.specialty)})" if self.specialty else ""
        category_text = f", {escape_markdown(self.category)}" if self.needs_roll else ""
        return (
            f"{escape_markdown(self.skill or 'skill')} "
            f"{self.check.skill}%{specialty}{category_text}"
        )

    @property
    def breakdown_text(self) -> str | None:
        check = self.check
        if not self.parts and not check.offset:
            return None
        parts = "".join(
            f"{format_signed_term(amount)} {escape_markdown(name)}"
            for name, amount in self.parts.items()
        )
        clamp_note = (
            f" (capped at {self.modifier:+})" if sum(self.parts.values()) != self.modifier else ""
        )
        offset = f"{format_signed_term(check.offset)} offset" if check.offset else ""
        return f"Target {check.skill}{parts}{clamp_note}{offset} = {self.number}"


@register_stored("zenith", version=2)
@value_type
class ZenithResult(RollResult):
    """A d% roll against a target. `face` is None for a routine use; `end` is the END cost."""

    target: Target
    face: int | None
    verdict: str
    default_use: str = ""
    end: int = 0
    paid: bool = False
    end_left: int | None = None

    @property
    @override
    def label(self) -> str:
        return self.target.skill or f"{self.target.check.skill}%"

    @property
    @override
    def has_personal_cost(self) -> bool:
        return True

    @property
    @override
    def outcome(self) -> Outcome:
        margin = None if self.face is None else self.target.number - self.face
        return Outcome(self.verdict, self.verdict != "failure", margin)

    @property
    def payment_text(self) -> str:
        return format_payment(self.end, self.end_left)

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        target, face, verdict = self.target, self.face, escape_markdown(self.verdict)
        show_target = show_details and face is not None
        margin = self.outcome.score if show_target else None
        fields = {
            "dice": [face] if face else [],
            "skill": target.check.skill,
            "modifier": target.modifier if show_target else None,
            "category": target.category,
            "target": target.number if show_target else None,
            "margin": margin,
            "outcome": self.verdict,
            "end": self.end or None,
        }
        lines: list[str | None]
        if face is None:
            lines = ["**Routine use:** it works, with no roll."]
        elif show_target:
            margin_text = f" by {abs(margin)}" if margin else ""
            lines = [
                target.breakdown_text,
                f"d% [{face}] against {target.number}: **{verdict}**{margin_text}",
            ]
        else:
            lines = [f"d% [{face}]: **{verdict}**"]
        if not self.outcome.succeeded and self.default_use:
            lines.append(f"Default use: {escape_markdown(self.default_use)}")
        notes = [HOUSE_TABLES_LABEL if target.house else None]
        buttons = []
        if self.paid:
            lines.append(self.payment_text)
        elif self.end:
            handler_arguments = (visible_roll.campaign_id, visible_roll.roll.ref)
            buttons.append(Button(f"Pay {self.end} END", "pay_end", handler_arguments))
        return RollView(target.title, lines, fields, ("outcome",), notes, buttons)

    @override
    def build_refund(
        self, ctx: Context, roll: Roll, reverted_edits: Sequence[EditResult]
    ) -> Refund | None:
        unpaid = replace(self, paid=False, end_left=None)
        return Refund(END_REFUND_NOTE, unpaid) if reverted_edits else None

    @override
    def validate(self) -> None:
        target = self.target
        limits.require_condition(
            target.needs_roll == bool(self.face), "`face` does not match `target.needs_roll`."
        )
        limits.check_range(self.face, min_value=1, max_value=SIDES)
        text_parsing.check_lines(target.skill, target.specialty, target.category, self.verdict)
        limits.check_range(self.end, self.end_left)


@register_stored("zenith push")
@value_type
class PushedResult(ZenithResult):
    """A roll with `push` extra active points.

    It has no Again button, because no check declares it as its result type.
    """

    push: int = 1

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        base_view = ZenithResult.render_view(self, visible_roll, show_details)
        return base_view._replace(
            lines=[format_push(self.push), *base_view.lines],
            fields=base_view.fields | {"push": self.push},
        )

    @override
    def validate(self) -> None:
        ZenithResult.validate(self)
        limits.check_range(self.push, min_value=1, max_value=MAX_PUSH)
