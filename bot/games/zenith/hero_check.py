"""The 3d6 roll to hit of a campaign with `to_hit:hero`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

from bot.core.checks import Check, CheckRequest, JobRunner, OddsView, PreparedRoll
from bot.core.context import Context
from bot.core.history import EditResult
from bot.core.results import Outcome, Refund, RollResult, RollView
from bot.games.zenith import endurance_service
from bot.games.zenith.check import PushOption
from bot.games.zenith.models import END_REFUND_NOTE, format_payment, format_push
from bot.games.zenith.sections import POWERS
from bot.model.character import Character
from bot.model.roll import Roll
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.number_format import format_signed_term
from rules import limits, names, text_parsing
from rules.dice import Source
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.value_type import value_type
from rules.values import get_effective_value
from rules.zenith import to_hit
from rules.zenith.endurance import END, MAX_PUSH

_OCV_KEY = "ocv"


@register_stored("zenith hero to hit")
@value_type(kw_only=True)
class HeroToHitResult(RollResult):
    """A 3d6 roll by a character with `ocv`. `end` was paid with it, and includes `push`."""

    faces: tuple[int, ...]
    ocv: int
    modifier: int
    highest_dcv: int
    push: int = 0
    end: int = 0
    end_left: int = 0

    @property
    @override
    def label(self) -> str:
        return "OCV"

    @property
    @override
    def has_personal_cost(self) -> bool:
        return True

    @property
    @override
    def outcome(self) -> Outcome:
        automatic_verdicts = {to_hit.MIN_TOTAL: "always hits", to_hit.MAX_TOTAL: "always misses"}
        verdict = automatic_verdicts.get(sum(self.faces), f"hits DCV {self.highest_dcv}")
        return Outcome(verdict, score=self.highest_dcv)

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        total, modifier = (
            sum(self.faces),
            format_signed_term(self.modifier) if self.modifier else "",
        )
        lines = [
            format_push(self.push) if self.push else None,
            f"3d6 [{', '.join(map(str, self.faces))}] = {total}: **{self.outcome.verdict}**",
            format_payment(self.end, self.end_left) if self.end else None,
        ]
        fields = {"dice": [*self.faces], "total": total, "end": self.end or None}
        return RollView(f"OCV {self.ocv}{modifier}", lines, fields, ())

    @override
    def build_refund(
        self, ctx: Context, roll: Roll, reverted_edits: Sequence[EditResult]
    ) -> Refund | None:
        return Refund(END_REFUND_NOTE) if reverted_edits else None

    @override
    def validate(self) -> None:
        limits.require_condition(len(self.faces) == to_hit.DICE_COUNT, "`faces` must have 3 items.")
        limits.check_range(*self.faces, min_value=1, max_value=to_hit.SIDES)
        limits.check_range(self.push, max_value=MAX_PUSH)
        limits.check_range(self.end, self.end_left)


@dataclass(kw_only=True, slots=True)
class PreparedHeroToHit(PreparedRoll):
    """A prepared 3d6 roll, whose `end_cost` is paid with it."""

    ocv: int
    modifier: int
    push: int
    end_cost: int

    @override
    def roll_dice(self, dice: Source) -> HeroToHitResult:
        assert self.character
        faces = tuple(dice(to_hit.SIDES, to_hit.DICE_COUNT))
        return HeroToHitResult(
            faces=faces,
            ocv=self.ocv,
            modifier=self.modifier,
            highest_dcv=to_hit.calculate_highest_dcv(sum(faces), self.ocv + self.modifier),
            push=self.push,
            end=self.end_cost,
            end_left=self.character.get_balance(END) - self.end_cost if self.end_cost else 0,
        )

    @override
    def pay_costs(self, ctx: Context, visible_roll: VisibleRoll) -> VisibleRoll:
        endurance_service.deduct_end(ctx, visible_roll.roll, self.end_cost)
        return visible_roll

    @override
    async def compute_odds(self, run_job: JobRunner) -> OddsView:
        raise Refusal("The odds of a roll to hit depend on its target. Add one with `on NAME`.")


class HeroToHitCheck(Check):
    """Rolls the attacker's OCV. The request's `name` is the weapon's skill.

    A signed number is added to the OCV, and a power supplies the END cost.
    """

    option_types = (PushOption,)

    @override
    def build_roll(
        self, ctx: Context, character: Character | None, request: CheckRequest
    ) -> PreparedHeroToHit:
        assert character
        if _OCV_KEY not in character.sheet.values:
            raise Refusal(
                f"{quote_user_text(character.name)} has no OCV, which this campaign's attacks "
                f"use. Add it, as in {format_inline_code('/character set values:OCV 7')}."
            )
        is_bonus = request.name.startswith(("+", "-")) and text_parsing.is_number(request.name)
        power = character.sheet[POWERS].get(names.normalize_name(request.name))
        push = request.get_options(PushOption).push or 0
        end_cost = endurance_service.calculate_total_cost(character, request.name, power, push)
        endurance_service.require_affordable(character, end_cost, request)
        return PreparedHeroToHit(
            character=character,
            ocv=get_effective_value(character.sheet.values, _OCV_KEY),
            modifier=request.modifier.total
            + (text_parsing.parse_int(request.name) if is_bonus else 0),
            push=push,
            end_cost=end_cost,
        )


HERO_TO_HIT_CHECK = HeroToHitCheck()
