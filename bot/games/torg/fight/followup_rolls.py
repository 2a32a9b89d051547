"""Eternity's follow-up rolls to a blow: the soak and the Defeat test."""

from dataclasses import replace
from typing import Self, override

from bot.core import conditions, history, roll_service
from bot.core.checks import CheckPurpose, CheckRequest, register_check
from bot.core.conditions import Condition
from bot.core.context import Context
from bot.core.pending_effect import APPLY
from bot.core.results import RollView
from bot.games.torg import health
from bot.games.torg.check import TorgCheck, TorgOptions
from bot.games.torg.fight import sheet_service
from bot.games.torg.fight.pending_damage import PendingDamage, reopen_blow, transfer_blow
from bot.games.torg.fight.target_state import DEFEAT_TEST, SOAK, TargetState
from bot.games.torg.house_rules import get_edition
from bot.games.torg.models import TorgResult
from bot.games.torg.roll_effect import RollEffect
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.roll import VOID, Roll
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.store import characters, rolls
from bot.ui.markdown import join_with_dots
from rules import limits
from rules.dice import Source
from rules.refusal import Refusal, quote_user_text
from rules.torg.action import RolledAction
from rules.torg.charts import Edition
from rules.torg.damage_result import SOAK_DN, Blow, apply_eternity_soak
from rules.torg.health import (
    DEAD,
    DEFEAT_ATTRIBUTES,
    DEFEAT_DN,
    DEFEATED,
    UNCONSCIOUS,
    get_defeat_result,
)
from rules.torg.skills import find_skill, needs_training
from rules.value_type import value_type

_REALITY = "reality"
# How many of a character's latest rolls are searched for an earlier Defeat test.
_SEARCH_LIMIT = 50
_CONDITION_LABELS = {DEAD: "Dies", UNCONSCIOUS: "Knocked out"}
_INJURY_LABELS = {"permanent": "a permanent Injury", "until healed": "an Injury until healed"}
_INJURY_CONDITIONS = {"permanent": "permanent injury", "until healed": "injury until healed"}
# The conditions that a spend on a Defeat test can remove.
_REVERSIBLE_CONDITIONS = (DEAD, *_INJURY_CONDITIONS.values())


@register_stored("torg soak")
@value_type(kw_only=True)
class SoakEffect(PendingDamage):
    """A reality test against a blow from roll `source`. `whole` is the unsoaked blow."""

    source: int
    whole: Blow

    @property
    @override
    def survives_amendment(self) -> bool:
        return True

    @override
    def get_label(self, skill: str) -> str:
        return SOAK

    @override
    def recalculate_for_roll(self, rolled_action: RolledAction, dice: Source) -> Self:
        target_state = replace(
            self.struck[0], blow=apply_eternity_soak(self.whole, rolled_action.outcome)
        )
        return replace(self, struck=(target_state,), draft=self.draft + 1)

    @override
    def extend_view(
        self, view: RollView, result: TorgResult, visible_roll: VisibleRoll, show_details: bool
    ) -> RollView:
        [target_state] = self.struck
        line = f"Soaking {self.whole} from roll {self.source} leaves **{target_state.blow}**"
        return view._replace(
            fields=view.fields | {"blows": [str(target_state.blow)]},
            outcome_fields=(*view.outcome_fields, "blows"),
            public_lines=[
                join_with_dots(
                    line,
                    None
                    if visible_roll.roll.find_event(VOID)
                    else target_state.format_status(show_details),
                )
            ],
            public_buttons=self.build_buttons(visible_roll.campaign_id, visible_roll.roll),
        )

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        PendingDamage.apply_effects(self, ctx, roll)
        transfer_blow(ctx, self.source, roll)

    @override
    def revert_effects(self, ctx: Context, roll: Roll) -> None:
        PendingDamage.revert_effects(self, ctx, roll)
        reopen_blow(ctx, self.source, roll)

    @override
    def validate_fields(self) -> None:
        PendingDamage.validate_fields(self)
        limits.require_condition(len(self.struck) == 1, "A soak must have exactly one target.")
        limits.require_condition(
            self.struck[0].answers == (APPLY,), "A soak has no damage to apply."
        )
        limits.check_range(self.source, min_value=1)


@register_stored("torg defeat test")
@value_type(kw_only=True)
class DefeatTestEffect(RollEffect):
    """The Defeat test required by a blow from roll `source`, and its result.

    `source` is 0 if no attack dealt the wounds. `had` lists the conditions from before the test,
    which a spend never removes.
    """

    source: int
    had: tuple[str, ...] = ()
    condition: str = DEAD
    injury: str | None = None

    @property
    @override
    def survives_amendment(self) -> bool:
        return True

    @override
    def get_label(self, skill: str) -> str:
        return DEFEAT_TEST

    @override
    def recalculate_for_roll(self, rolled_action: RolledAction, dice: Source) -> Self:
        condition, injury = get_defeat_result(rolled_action.outcome)
        return replace(self, condition=condition, injury=injury)

    @override
    def extend_view(
        self, view: RollView, result: TorgResult, visible_roll: VisibleRoll, show_details: bool
    ) -> RollView:
        injury = f", with {_INJURY_LABELS[self.injury]}" if self.injury else ""
        return view._replace(
            title=join_with_dots(DEFEAT_TEST, view.title),
            public_lines=[f"**{_CONDITION_LABELS[self.condition]}{injury}.**"],
        )

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        """Apply the result. A spend can revert a death or an Injury, but not the knockout."""
        transfer_blow(ctx, self.source, roll)
        if character := characters.load_character(ctx.tx, ctx.campaign.id, roll.character or 0):
            after = character
            for name in _REVERSIBLE_CONDITIONS:
                if name not in self.had:
                    after = conditions.remove_condition(ctx, after, name)
            after = conditions.add_condition(ctx, after, Condition(self.condition))
            if self.injury:
                after = conditions.add_condition(
                    ctx, after, Condition(_INJURY_CONDITIONS[self.injury])
                )
            history.record_change(
                ctx, f"Defeat test of roll {roll.number}", ChangeKind.SPEND, character, after, roll
            )

    @override
    def revert_effects(self, ctx: Context, roll: Roll) -> None:
        reopen_blow(ctx, self.source, roll)

    @override
    def validate_fields(self) -> None:
        limits.check_range(self.source)
        is_valid = self.condition in _CONDITION_LABELS and self.injury in (None, *_INJURY_LABELS)
        limits.require_condition(
            is_valid and {*self.had} <= {*_REVERSIBLE_CONDITIONS},
            "A Defeat test has an unknown result.",
        )


class FollowUpCheck(TorgCheck):
    """The action of a soak or a Defeat test, whose effect is added to the prepared roll."""

    result_type = None
    is_reassignable = False


FOLLOW_UP_CHECK = register_check("torg follow-up", FollowUpCheck())


def roll_soak(ctx: Context, source_roll: Roll, target_state: TargetState) -> VisibleRoll:
    """Roll an Eternity soak for the target, and charge a Possibility."""
    assert target_state.blow
    edition = Edition.ETERNITY
    character = sheet_service.deduct_possibility(
        ctx, edition, sheet_service.load_target(ctx, target_state), SOAK
    )
    is_untrained = needs_training(edition, find_skill(character.sheet.values, edition, _REALITY))
    if is_untrained:
        ctx.require_gm("press Soak for someone with no adds in reality")
    request = CheckRequest(
        _REALITY, str(SOAK_DN), options=(TorgOptions(unskilled=is_untrained or None),)
    )
    target_states = (replace(target_state, name=character.name, hidden=False, answers=(APPLY,)),)
    effect = SoakEffect(
        edition=edition, struck=target_states, source=source_roll.number, whole=target_state.blow
    )
    visible_roll = _roll_for_owner(ctx, character, request, effect)
    sheet_service.pay_for_response(ctx, edition, target_state, SOAK, visible_roll.roll)
    return visible_roll


def roll_defeat_test(ctx: Context, source_roll: Roll, target_state: TargetState) -> VisibleRoll:
    """Roll the Defeat test that the blow of `source_roll` requires."""
    return _roll_defeat_test(ctx, sheet_service.load_target(ctx, target_state), source_roll.number)


def roll_offered_defeat_test(ctx: Context, character: Character) -> VisibleRoll:
    """Roll the Defeat test that a trigger offered, for wounds that no attack dealt.

    The button outlives its roll, so a second test in one scene needs confirmation.
    """
    name = quote_user_text(character.name)
    if not can_roll_defeat_test(ctx, character):
        condition_names = health.load_health(ctx, Edition.ETERNITY, character).conditions
        state = DEAD if DEAD in condition_names else "no longer defeated"
        raise Refusal(f"{name} is {state}, and so needs no Defeat test.")
    if number := _find_defeat_test(ctx, character):
        ctx.caller.require_confirmation(
            f"{name} already made a Defeat test, in roll {number}. Make another, for new wounds?",
            "Roll another",
            f"defeat test after {number}",
        )
    return _roll_defeat_test(ctx, character, 0)


def can_roll_defeat_test(ctx: Context, character: Character) -> bool:
    """Return whether `character` is defeated and alive."""
    condition_names = health.load_health(ctx, Edition.ETERNITY, character).conditions
    return DEFEATED in condition_names and DEAD not in condition_names


def is_defeat_test(roll: Roll) -> bool:
    result = roll.current_result
    return isinstance(result, TorgResult) and isinstance(result.stake, DefeatTestEffect)


def _find_defeat_test(ctx: Context, character: Character) -> int | None:
    """Return the roll number of the character's latest valid Defeat test in this scene."""
    for roll in rolls.list_recent_rolls(
        ctx.tx, ctx.campaign.id, ctx.viewer, _SEARCH_LIMIT, character=character.number
    ):
        if is_defeat_test(roll) and roll.scene == ctx.campaign.scene and not roll.find_event(VOID):
            return roll.number
    return None


def _roll_defeat_test(ctx: Context, character: Character, source_number: int) -> VisibleRoll:
    """Roll a Defeat test with the lower of the character's STR and SPI."""
    attributes = (
        find_skill(character.sheet.values, Edition.ETERNITY, name) for name in DEFEAT_ATTRIBUTES
    )
    lower_attribute = min(attributes, key=lambda attribute: attribute.value)
    condition_names = health.load_health(ctx, Edition.ETERNITY, character).conditions
    effect = DefeatTestEffect(
        source=source_number,
        had=tuple(name for name in _REVERSIBLE_CONDITIONS if name in condition_names),
    )
    return _roll_for_owner(
        ctx, character, CheckRequest(lower_attribute.name, str(DEFEAT_DN)), effect
    )


def _roll_for_owner(
    ctx: Context, character: Character, request: CheckRequest, effect: RollEffect
) -> VisibleRoll:
    """Roll as the character's owner, who can then spend even if a GM pressed the button."""
    if get_edition(ctx) is not Edition.ETERNITY:
        raise Refusal("That roll exists only in Eternity, and the campaign has changed edition.")
    prepared_roll = FOLLOW_UP_CHECK.build_roll(ctx, character, request)
    # The REQUEST purpose suppresses the Again button.
    FOLLOW_UP_CHECK.attach_request(prepared_roll, request._replace(purpose=CheckPurpose.REQUEST))
    prepared_roll.stake = effect
    return roll_service.execute_roll(
        ctx, prepared_roll, None, None, roller=character.owner, is_involuntary=True
    )
