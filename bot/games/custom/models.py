"""The stored result of a data-driven roll, and its rendering. Stored text is not Markdown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import override

from bot.core.context import Context
from bot.core.results import Outcome, RollResult, RollView
from bot.games.custom import sheet_binding
from bot.games.custom.sheet_binding import SheetEffect
from bot.model.roll import Roll
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.store import characters
from bot.ui.markdown import escape_markdown, format_bold, format_subtext, join_with_dots
from bot.ui.number_format import format_percent
from bot.ui.reply import Button
from rules import checks, limits, text_parsing
from rules.game_file.limits import MAX_BUTTONS, MAX_CHECK_TEXT_LENGTH, MAX_LABEL_LENGTH
from rules.value_type import value_type

# One kind of event for every button, since a button's name could be `void` or `reveal`.
PRESS_EVENT = "press"


@value_type
class PoolResult:
    """A pool's faces or symbols. `new` has the indices that the last press rolled.

    If the pool counts as one total, `behind` has the individual dice.
    """

    name: str
    notation: str
    faces: tuple[int | str, ...]
    new: tuple[int, ...] = ()
    behind: tuple[int, ...] = ()

    def format_faces(self, include_name: bool) -> str:
        """Return the notation and faces as Markdown, with rerolled faces in bold."""
        faces = ", ".join(
            format_bold(str(face)) if index in self.new else escape_markdown(str(face))
            for index, face in enumerate(self.faces)
        )
        dice = f"[{', '.join(map(str, self.behind))}] = {faces}" if self.behind else f"[{faces}]"
        label = f"{self.name} {self.notation}" if include_name else self.notation
        return f"{escape_markdown(label)} {dice}"


@value_type
class ButtonOffer:
    """An available button, its costs, and the chance of success if it is pressed.

    With `choose`, the chance assumes that the lowest dice are selected. `short` is whether the
    sheet could not pay at the time of the roll.
    """

    name: str
    label: str
    costs: tuple[SheetEffect, ...] = ()
    chance: float | None = None
    choose: bool = False
    short: bool = False

    @property
    def description(self) -> str | None:
        """The label, costs and chance as Markdown, or None if there is no cost or chance."""
        qualifier = " by rerolling the lowest dice" if self.choose else ""
        chance = (
            None if self.chance is None else f"{format_percent(self.chance)} to succeed{qualifier}"
        )
        details = [
            _format_effects(self.costs, show_remaining=False),
            "costs more than the sheet has" if self.short else chance,
        ]
        return (
            join_with_dots(escape_markdown(self.label), ", ".join(filter(None, details)))
            if any(details)
            else None
        )


@value_type
class PressRecord:
    """A past press. `was` is the verdict before it, and `worse` has any discarded dice."""

    label: str
    was: str
    costs: tuple[SheetEffect, ...] = ()
    worse: tuple[int, ...] = ()


@register_stored("game roll", version=2)
@value_type(kw_only=True)
class GameResult(RollResult):
    """A roll of a data-driven `game`: the request, the dice and the verdict.

    `named` is the outcome's name, and `effects` are its changes. With no outcome, `brief` is the
    public part of `line`. `state` is stored only while there are `offers`, and a roll's first
    result stores the check's `definition` for its buttons. `consequences` describe what the sheet's
    triggers then changed. A roll to hit that `is_graded` against each target always has its `state`
    and `definition`.
    """

    game: str
    name: str
    attempt: str
    defaults: str = ""
    pools: tuple[PoolResult, ...] = ()
    line: str = ""
    brief: str = ""
    named: str | None = None
    success: bool | None = None
    score: int | None = None
    tags: tuple[str, ...] = ()
    values: Mapping[str, int] = field(default_factory=dict)
    effects: tuple[SheetEffect, ...] = ()
    consequences: tuple[str, ...] = ()
    pressed: tuple[PressRecord, ...] = ()
    offers: tuple[ButtonOffer, ...] = ()
    state: checks.RollState | None = None
    definition: str = ""
    is_graded: bool = False

    @property
    @override
    def label(self) -> str:
        return self.name

    @property
    @override
    def input_text(self) -> str:
        return f"{self.attempt}, {self.defaults}"

    @property
    @override
    def outcome(self) -> Outcome:
        verdict = ", ".join([self.named or self.brief or "rolled", *self.tags])
        return Outcome(verdict, self.success, self.score)

    def with_press(
        self,
        label: str,
        costs: tuple[SheetEffect, ...],
        new_state: checks.RollState,
        consequences: tuple[str, ...],
    ) -> GameResult:
        """Return a copy that records a press, as the base of the result for `new_state`."""
        discarded_faces = new_state.dice if new_state.stood else ()
        press = PressRecord(label, self.outcome.verdict, costs, discarded_faces)
        return replace(self, pressed=(*self.pressed, press), consequences=consequences)

    @override
    def render_view(self, visible_roll: VisibleRoll, show_details: bool) -> RollView:
        roll = visible_roll.roll
        rerolled_faces = [
            face for event in roll.marks for _, faces in event.draws for face in faces
        ]
        fields = {
            "dice": roll.faces + rerolled_faces if show_details else [],
            "outcome": self.named,
            "tags": list(self.tags),
            "values": dict(self.values) if show_details else None,
        }
        # A button's cost would be visible on the sheet, and would reveal a secret result.
        deferred_offers = [
            offer for offer in self.offers if offer.costs and roll.character and not roll.is_public
        ]
        buttons = [
            Button(
                offer.label,
                "game_press",
                (visible_roll.campaign_id, roll.ref, len(self.pressed), index),
            )
            for index, offer in enumerate(self.offers)
            if offer not in deferred_offers
        ]
        if not show_details:
            lines = [format_bold(self.outcome.verdict), self._format_effects_line(roll)]
            return RollView(
                escape_markdown(self.name), lines, fields, ("outcome", "tags"), (), buttons
            )
        breakdown = [
            *self._iter_press_lines(),
            join_with_dots(
                *(pool.format_faces(include_name=len(self.pools) > 1) for pool in self.pools)
            ),
            self._format_verdict(),
            self._format_effects_line(roll),
            escape_markdown(", ".join(self.consequences)) if roll.secret is None else None,
            *(
                format_subtext(offer.description)
                for offer in self.offers
                if offer not in deferred_offers
            ),
            format_subtext(
                f"{escape_markdown(', '.join(offer.label for offer in deferred_offers))}: "
                f"available after Reveal"
            )
            if deferred_offers
            else "",
        ]
        notes = [
            escape_markdown(self.game),
            self.defaults and f"by default: {escape_markdown(self.defaults)}",
        ]
        return RollView(
            escape_markdown(self.attempt), breakdown, fields, ("outcome", "tags"), notes, buttons
        )

    def _iter_press_lines(self) -> Iterator[str | None]:
        for press in self.pressed:
            discarded_text = (
                f"[{', '.join(map(str, press.worse))}] was no better, so the earlier dice are kept"
                if press.worse
                else None
            )
            summary = f"Was {escape_markdown(press.was)}, then {escape_markdown(press.label)}"
            yield format_subtext(
                summary, _format_effects(press.costs, show_remaining=True), discarded_text
            )

    def _format_verdict(self) -> str:
        if self.named is None:
            return join_with_dots(
                self.line and format_bold(self.line), *map(format_bold, self.tags)
            )
        line = f"{escape_markdown(self.line)}: " if self.line else ""
        return join_with_dots(line + format_bold(self.named), *map(format_bold, self.tags))

    def _format_effects_line(self, roll: Roll) -> str | None:
        if not self.effects:
            return None
        # A secret roll's changes are applied later, when the sheet may have other values.
        text = _format_effects(self.effects, show_remaining=roll.secret is None)
        return f"{text}, applied on Reveal" if roll.character and not roll.is_public else text

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        if self.effects and roll.character:
            character = characters.load_character(ctx.tx, ctx.campaign.id, roll.character)
            amounts = {effect.name: effect.by for effect in self.effects}
            sheet_binding.save_changes(
                ctx, sheet_binding.format_outcome_reason(roll), roll, character, amounts
            )

    @override
    def validate(self) -> None:
        buttons: list[PressRecord | ButtonOffer] = [*self.pressed, *self.offers]
        costs = (cost for button in buttons for cost in button.costs)
        text_parsing.check_lines(*(effect.name for effect in (*self.effects, *costs)))
        text_parsing.check_lines(*(button.label for button in buttons), max_length=MAX_LABEL_LENGTH)
        text_parsing.check_lines(self.game, self.named, *self.tags)
        limits.check_count(len(self.offers), MAX_BUTTONS, "buttons")
        limits.require_condition(
            all(0 <= (offer.chance or 0) <= 1 for offer in self.offers),
            "A button's `chance` must be from 0 to 1.",
        )
        limits.check_length(self.definition, MAX_CHECK_TEXT_LENGTH, "A check")
        texts = (
            str(text) for pool in self.pools for text in (pool.name, pool.notation, *pool.faces)
        )
        text_parsing.check_lines(
            *(self.name, self.attempt, self.defaults, self.line, self.brief, *texts),
            *self.consequences,
            *(press.was for press in self.pressed),
            max_length=limits.MAX_EXPANDED_REQUEST_LENGTH,
        )


def _format_effects(effects: Sequence[SheetEffect], show_remaining: bool) -> str:
    return ", ".join(
        f"{escape_markdown(effect.name)} {effect.by:+}"
        + (f" → {effect.left}" if show_remaining and effect.left is not None else "")
        for effect in effects
    )
