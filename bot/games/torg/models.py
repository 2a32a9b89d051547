"""A Torg roll as it is stored and shown."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, override

from bot.core import conditions, counters, history, roll_void
from bot.core.conditions import CONDITIONS
from bot.core.context import Context
from bot.core.history import EditResult
from bot.core.operations import apply_operation
from bot.core.pending_effect import PendingEffect
from bot.core.results import Outcome, Refund, RollResult, RollView
from bot.features.decks import card_service
from bot.games.torg import render
from bot.games.torg.health import build_health
from bot.games.torg.roll_effect import RollEffect
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.roll import VOID, Redaction, Roll, RollEvent
from bot.model.serialization import Versioned, register_stored
from bot.model.sheet import VALUES
from bot.model.visibility import VisibleRoll
from bot.store import changes, characters
from bot.ui.reply import Button, ButtonStyle, Reply
from rules import limits, text_parsing
from rules.dice import Source
from rules.torg.action import Action, Die, RolledAction
from rules.torg.damage_result import Blow, InteractionEffect
from rules.torg.die import DIE_SIDES, DieKind, DieState
from rules.torg.health import DISCONNECTED, STYMIED_LEVELS
from rules.torg.odds import forecast_spend
from rules.torg.skills import POSSIBILITIES
from rules.value_type import value_type
lazy from bot.games.torg.consequences import apply_consequences

# The kind of roll event that records a card drawn for an approved action.
DRAW_EVENT = "draw"
FAVORED_EVENT, CARD_EVENT = "Favored", "Card"
UP = "up"
# The conditions that modify their bearer's rolls.
_ROLL_CONDITIONS = frozenset({UP, DISCONNECTED, *STYMIED_LEVELS, InteractionEffect.UNSKILLED.value})


class RecordedDie(NamedTuple):
    """A d20: its kind (`why`), its `face`, and the amount that it added (`counts`)."""

    why: DieKind
    face: int
    counts: int


class Bonus(NamedTuple):
    """The bonus number from the chart, after a Knack, and after an active defence."""

    charted: int
    lifted: int
    final: int


@register_stored("torg", version=3)
@value_type(kw_only=True)
class TorgResult(RollResult):
    """The stored result of a Torg action.

    `possibilities` is the sheet's balance at the time, and `lost` is the die lost to Stymied. One
    more spend reaches `hoped_level` with probability `hoped_chance`, which is None if negligible.
    `uses_up` is whether the roll consumes the sheet's Up condition. `rerolled` has the faces
    discarded by a Favored reroll. `dealt` is whether the character has a hand, and `played` names
    the bonus cards played from it. `backlash` and `disconnects` are what the outcome does to the
    roller.
    """

    action: Action
    skill: str | None = None
    possibilities: int | None = None
    stymied_modifier: int = 0
    wound_modifier: int = 0
    dice: tuple[RecordedDie, ...]
    die_total: int
    bonus: Bonus
    total: int
    margin: int | None = None
    level: str | None = None
    botched: bool = False
    glory: bool = False
    lost: DieKind | None = None
    loses_next: bool = False
    spent: tuple[DieKind, ...] = ()
    open_spends: tuple[DieKind, ...] = ()
    hoped_level: str | None = None
    hoped_chance: float | None = None
    stake: Versioned[RollEffect] | None = None
    uses_up: bool = False
    approved: bool = False
    favored: bool = False
    rerolled: tuple[int, ...] = ()
    countered: tuple[DieKind, ...] = ()
    dealt: bool = False
    played: tuple[str, ...] = ()
    backlash: Blow | None = None
    disconnects: bool = False

    @classmethod
    def from_rolled_action(
        cls,
        rolled_action: RolledAction,
        dice: Source,
        effect: RollEffect | None,
        **fixed_fields: Any,
    ) -> TorgResult:
        """Build a result. `fixed_fields` are the fields that do not depend on the dice."""
        return cls(**fixed_fields, **_calculate_result_fields(rolled_action, dice, effect))

    def with_rolled_action(self, rolled_action: RolledAction, dice: Source) -> TorgResult:
        """Return the result with its dice-dependent fields recalculated."""
        return replace(self, **_calculate_result_fields(rolled_action, dice, self.stake))

    def replay_spend(self, event: RollEvent, dice: Source) -> TorgResult | None:
        """Return the result after `event` of an amended roll, or None if that does not apply."""
        if event.kind == DRAW_EVENT:
            return self if self.earns_card else None
        spent, rolled_action = event.result, self.to_rolled_action()
        if not isinstance(spent, TorgResult):
            return None
        if event.kind == FAVORED_EVENT and self.can_reroll:
            result = replace(self, favored=False, rerolled=tuple(rolled_action.faces))
            return result.with_rolled_action(rolled_action.reroll_favored(dice), dice)
        if event.kind == CARD_EVENT:
            rolled_action = rolled_action.with_card_bonus(spent.action.cards - self.action.cards)
        elif event.kind in self.open_spends:
            rolled_action = rolled_action.apply_spend(DieKind(event.kind), dice)
        else:
            return None
        result = replace(self, possibilities=spent.possibilities, played=spent.played)
        return result.with_rolled_action(rolled_action, dice)

    @property
    def can_reroll(self) -> bool:
        return self.favored and not (self.spent or self.botched or self.action.cards)

    @property
    def can_play_cards(self) -> bool:
        return self.dealt and not (self.botched or self.action.die_options.ord)

    @property
    def can_spend_possibility(self) -> bool:
        return DieKind.POSSIBILITY in self.open_spends and (
            self.possibilities is None or self.possibilities > 0
        )

    @property
    def counterable_spends(self) -> list[DieKind]:
        """The spends whose dice still count toward the total."""
        return [spend for spend in self.spent if any(die.why is spend for die in self.dice)]

    def to_rolled_action(self) -> RolledAction:
        """Rebuild the rules object, so that a spend can continue from it."""
        dice = tuple(Die(kind, face) for kind, face, _ in self.dice)
        tally = DieState(self.die_total, (), self.botched, self.lost)
        return RolledAction(self.action, dice, tally, self.spent)

    @property
    @override
    def label(self) -> str:
        skill = self.skill or f"Torg {self.action.skill}"
        return self.stake.get_label(skill) if self.stake else skill

    @property
    @override
    def outcome(self) -> Outcome:
        if self.level is None:
            return Outcome(str(self.total), None, self.total)
        succeeded = not self.botched and (self.margin or 0) >= 0
        verdict = f"{self.level} success" if succeeded else self.level
        return Outcome(verdict, succeeded, None if self.botched else self.total)

    @property
    @override
    def contest_score(self) -> int | None:
        return None if self.botched else self.total

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        roll, possibilities = visible_roll.roll, self.possibilities
        fields = {
            "dice": [die.face for die in self.dice],
            "die_total": self.die_total,
            "bonus": self.bonus.final,
            "total": self.total,
            "margin": self.margin if show_details else None,
            "outcome": self.level,
            "possibilities": possibilities,
        }
        show_forecast = show_details and not (
            roll.find_event(VOID) or (self.stake and self.stake.is_closed)
        )
        view = RollView(
            render.format_heading(self, self.skill, show_details),
            [
                render.format_breakdown(self),
                render.format_verdict(self, show_details),
                render.format_stymied_note(self),
                render.format_played_cards(self),
            ],
            fields,
            ("outcome",) if self.level else ("total",),
            [
                None if possibilities is None else render.format_possibilities(possibilities),
                render.format_spend_forecast(self) if show_forecast else None,
            ],
            self._build_buttons(visible_roll, show_details),
        )
        if self.stake:
            view = self.stake.extend_view(view, self, visible_roll, show_details)
        if self.action.backlash or self.disconnects:
            lines = render.format_consequences(self)
            view = view._replace(public_lines=[*view.public_lines, *lines])
        return view

    def _build_buttons(self, visible_roll: VisibleRoll, show_details: bool) -> list[Button]:
        roll, buttons = visible_roll.roll, []
        # A missing button would tell the players that an NPC has no Possibilities.
        is_balance_hidden = roll.redaction is Redaction.NPC and not show_details
        handler_arguments = (visible_roll.campaign_id, roll.ref)
        if not (self.stake and self.stake.is_closed):
            buttons += [Button("Favored", "favored", handler_arguments)] if self.can_reroll else []
            for spend in self.open_spends:
                is_possibility = spend is DieKind.POSSIBILITY
                if is_possibility and not (self.can_spend_possibility or is_balance_hidden):
                    continue
                style = ButtonStyle.PRIMARY if is_possibility else ButtonStyle.SECONDARY
                buttons.append(Button(str(spend), "spend", (*handler_arguments, spend), style))
            buttons += (
                [Button("Card", "cards_for_roll", handler_arguments)] if self.can_play_cards else []
            )
        if self.earns_card and roll.is_public and not roll.has_active_event(DRAW_EVENT):
            buttons.append(Button("Draw", "approved_draw", handler_arguments, ButtonStyle.SUCCESS))
        return buttons

    @property
    def earns_card(self) -> bool:
        """Whether an approved action succeeded. For a defence, see `active_defence` too."""
        is_defending = self.action.defence and not self.botched
        return self.approved and bool(self.outcome.succeeded or is_defending)

    @property
    @override
    def pending_effect(self) -> PendingEffect[Any] | None:
        return self.stake if isinstance(self.stake, PendingEffect) else None

    @override
    def with_pending_effect(self, effect: PendingEffect[Any]) -> TorgResult:
        assert isinstance(effect, RollEffect)
        return replace(self, stake=effect)

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        if roll.amendment and not self.earns_card:
            card_service.revert_roll_cards(ctx, roll, is_earned_only=True)
        if self.uses_up and (
            character := characters.load_character(ctx.tx, ctx.campaign.id, roll.character or 0)
        ):
            updated_character = conditions.remove_condition(ctx, character, UP)
            history.record_change(
                ctx,
                f"Up on roll {roll.number}",
                ChangeKind.SPEND,
                character,
                updated_character,
                roll,
            )
        if self.stake:
            self.stake.apply_effects(ctx, roll)
        if self.backlash or self.disconnects or self.action.disconnected:
            apply_consequences(ctx, roll, self)

    @override
    def append_followups(self, ctx: Context, visible_roll: VisibleRoll, reply: Reply) -> Reply:
        return self.stake.append_followups(ctx, visible_roll, reply) if self.stake else reply

    @override
    def list_dependent_rolls(self) -> list[int]:
        return self.stake.list_dependent_rolls() if self.stake else []

    @override
    def depends_on_difference(self, roll: Roll, actual: Character, replayed: Character) -> bool:
        action = self.action
        old, new = (
            build_health(
                action.die_options.edition,
                character,
                (condition.name for condition in character.sheet[CONDITIONS].values()),
            )
            for character in (actual, replayed)
        )
        if roll.character != actual.number:
            is_target = self.stake is not None and self.stake.has_target(actual.number)
            return is_target and old.vulnerability != new.vulnerability
        if self.skill is None or action.wounds != old.wounds:
            return False
        return (
            replace(action, wounds=new.wounds).wound_modifier != self.wound_modifier
            or not _ROLL_CONDITIONS.isdisjoint({*old.conditions} ^ {*new.conditions})
            or RollResult.depends_on_difference(self, roll, actual, replayed)
        )

    @override
    def revert_effects(self, ctx: Context, roll: Roll) -> None:
        if self.stake:
            self.stake.revert_effects(ctx, roll)

    @override
    def build_refund(
        self, ctx: Context, roll: Roll, reverted_edits: Sequence[EditResult]
    ) -> Refund | None:
        cards = card_service.revert_roll_cards(ctx, roll)
        reverted_edits = reverted_edits or self._refund_legacy_spend(ctx, roll)
        for character, edit in reverted_edits:
            if character.number == roll.character and POSSIBILITIES in edit.after[VALUES]:
                refunded_result = replace(self, possibilities=character.get_balance(POSSIBILITIES))
                has_other_changes = (
                    cards or reverted_edits[1:] or edit.after.sections.keys() - {VALUES.kind}
                )
                suffix = ", and its other changes are undone." if has_other_changes else "."
                return Refund(f"Its Possibility is refunded{suffix}", refunded_result)
        return Refund("The roll's changes are undone.") if reverted_edits or cards else None

    def _refund_legacy_spend(self, ctx: Context, roll: Roll) -> list[EditResult]:
        """Refund a Possibility in first-format data, where changes do not name their roll."""
        is_paid = DieKind.POSSIBILITY in self.spent and self.possibilities is not None
        if not is_paid or changes.list_changes_for_roll(ctx.tx, ctx.campaign.id, roll.number):
            return []
        payers = characters.load_characters(ctx.tx, ctx.campaign.id, [roll.character or 0])
        pairs = [
            (character, apply_operation(ctx, character, counters.AddValue(POSSIBILITIES, 1)))
            for character in payers
        ]
        return roll_void.record_refund(ctx, roll, pairs)

    @override
    def validate(self) -> None:
        limits.require_condition(
            self.dice and self.dice[0].why is DieKind.FIRST, "There is no first die."
        )
        limits.check_range(*(die.face for die in self.dice), min_value=1, max_value=DIE_SIDES)
        limits.check_range(self.die_total, min_value=1)
        limits.require_condition(0 <= (self.hoped_chance or 0) <= 1, "A chance is not from 0 to 1.")
        text_parsing.check_lines(self.skill, self.level, self.hoped_level, *self.played)
        if self.stake:
            self.stake.validate_fields()


def _calculate_result_fields(
    rolled_action: RolledAction, dice: Source, effect: RollEffect | None
) -> dict[str, Any]:
    """Return the `TorgResult` fields that depend on the dice."""
    action = rolled_action.action
    state = rolled_action.tally
    forecast = forecast_spend(rolled_action)
    get_face_value = action.die_options.get_face_value
    return {
        "stake": effect and effect.recalculate_for_roll(rolled_action, dice),
        "action": action,
        "stymied_modifier": action.stymied_modifier,
        "wound_modifier": action.wound_modifier,
        "dice": tuple(
            RecordedDie(kind, face, get_face_value(kind, face)) for kind, face in rolled_action.dice
        ),
        "die_total": state.die_total,
        "bonus": Bonus(
            action.get_chart_bonus(state.die_total),
            action.get_knack_bonus(state.die_total),
            rolled_action.bonus,
        ),
        "total": rolled_action.total,
        "margin": rolled_action.margin,
        "level": rolled_action.outcome,
        "botched": state.botched,
        "backlash": rolled_action.backlash,
        "disconnects": rolled_action.disconnects,
        "glory": rolled_action.glory,
        "lost": state.lost_die,
        "loses_next": action.die_options.should_lose_next_die(state),
        "spent": rolled_action.spent,
        "open_spends": rolled_action.open_spends,
        "hoped_level": forecast.level if forecast else None,
        "hoped_chance": float(forecast.chance)
        if forecast and forecast.chance is not None
        else None,
    }
