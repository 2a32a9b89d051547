"""A dramatic skill resolution challenge, whose progress is derived from its rolls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, Self, override

from bot.core import roll_render
from bot.core.context import Context
from bot.core.pending import PendingAction, load_character_infos, redirect_actions
from bot.core.roll_followup import RenderedCheck
from bot.features.contests.models import PendingCheck
from bot.features.contests.render import list_spend_buttons
from bot.games.torg import KEY
from bot.games.torg.drama.models import RoundCard, get_round_card
from bot.games.torg.house_rules import get_edition
from bot.games.torg.models import TorgResult
from bot.model.caller import validate_id
from bot.model.campaign import Campaign
from bot.model.roll import VOID
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.store import characters
from bot.ui.markdown import escape_markdown, format_bold, format_subtext, join_with_dots
from bot.ui.reply import Button, ButtonStyle, Message
from rules import limits, text_parsing
from rules.torg import challenge as rules
from rules.torg.challenge import Step, StepAttempt
from rules.torg.charts import Edition
from rules.torg.drama import STEP_LETTERS, Dilemma
from rules.value_type import value_type

MAX_ATTEMPTS = 200
# The last argument of a `challenge_try` button. Any other value is a count of steps, from 2.
ONE_STEP, LAST_DITCH = 0, 1
_DILEMMA_DESCRIPTIONS = {
    Dilemma.COMPLICATION: f"a failure gives {rules.COMPLICATION_MODIFIER} on every later roll",
    Dilemma.SETBACK: "a failure undoes the last completed step",
    Dilemma.CRITICAL: "a failure undoes every completed step",
}


def _is_eternity(ctx: Context) -> bool:
    return get_edition(ctx) is Edition.ETERNITY


class RolledAttempt(NamedTuple):
    """An attempt whose roll is not void."""

    step_attempt: StepAttempt
    visible_roll: VisibleRoll
    succeeded: bool


class ChallengeState(NamedTuple):
    """A challenge's derived state. `card` is the current Drama card, if it is open.

    `missed_attempts` has the past rounds that had a dilemma and no attempt.
    """

    attempts: Sequence[RolledAttempt]
    remaining_steps: tuple[int, ...]
    complication_count: int
    is_open: bool
    card: RoundCard | None
    missed_attempts: Sequence[StepAttempt]


@register_stored("torg challenge", version=2)
@value_type(kw_only=True)
class Challenge(PendingCheck):
    """Steps to complete within `rounds` rounds, of which `round` have begun.

    `tries` has one attempt per roll. The challenge is limited to its channel, unless both that
    channel and the caller's are campaign-wide (`heard_by_all`).
    `dilemmas` has an attempt with no steps for each round whose card showed a dilemma. `assistants`
    has the numbers of the characters who assist in the current round.
    """

    name: str
    steps: tuple[Step, ...]
    rounds: int
    round: int
    scene: int
    channel_id: int
    heard_by_all: bool
    tries: tuple[StepAttempt, ...] = ()
    dilemmas: tuple[StepAttempt, ...] = ()
    assistants: tuple[int, ...] = ()

    @property
    @override
    def is_pending(self) -> bool:
        """True even after it is solved, because voiding a roll can reopen it."""
        return not self.declined and self.round <= self.rounds

    def is_in_current_channel(self, ctx: Context) -> bool:
        return self.channel_id == ctx.caller.channel_id or (
            self.heard_by_all and ctx.is_campaign_wide
        )

    def begin_round(self, card: RoundCard | None) -> Self:
        """Return the challenge in its next round, under `card`."""
        number, dilemma = self.round + 1, card.steps.dilemma if card else None
        dilemmas = (*self.dilemmas, StepAttempt(number, (), dilemma)) if dilemma else self.dilemmas
        return replace(self, round=number, dilemmas=dilemmas, assistants=())

    def load_state(self, ctx: Context) -> ChallengeState:
        """Derive the challenge's state from its non-void rolls."""
        attempts_by_roll = dict(zip(self.rolls, self.tries, strict=True))
        attempts = [
            RolledAttempt(
                attempts_by_roll[visible_roll.roll.number],
                visible_roll,
                bool(result.outcome.succeeded),
            )
            for visible_roll in self.load_rolls(ctx)
            if isinstance(result := visible_roll.roll.current_result, TorgResult)
            and not visible_roll.roll.find_event(VOID)
        ]
        tried_rounds = {self.round, *(attempt.step_attempt.round for attempt in attempts)}
        missed_attempts = [
            attempt for attempt in self.dilemmas if attempt.round not in tried_rounds
        ]
        outcomes = [
            *((attempt.step_attempt, attempt.succeeded) for attempt in attempts),
            *((attempt, False) for attempt in missed_attempts),
        ]
        outcomes.sort(key=lambda outcome: outcome[0].round)
        remaining_steps, complication_count = rules.calculate_progress(len(self.steps), outcomes)
        is_open = bool(remaining_steps) and self.is_pending and self.scene == ctx.campaign.scene
        card = get_round_card(ctx) if is_open and self.round else None
        return ChallengeState(
            attempts, remaining_steps, complication_count, is_open, card, missed_attempts
        )

    def get_failed_characters(self, state: ChallengeState) -> set[int | None]:
        """Return the numbers of the characters who have failed in this round."""
        round_attempts = (
            attempt for attempt in state.attempts if attempt.step_attempt.round == self.round
        )
        return {
            attempt.visible_roll.roll.character
            for attempt in round_attempts
            if not attempt.succeeded
        }

    def _is_round_used(self, ctx: Context, state: ChallengeState) -> bool:
        """Return whether Eternity's one roll per round has been made."""
        return _is_eternity(ctx) and any(
            attempt.step_attempt.round == self.round for attempt in state.attempts
        )

    def list_attempt_buttons(
        self, ctx: Context, number: int, state: ChallengeState
    ) -> list[Button]:
        """Return the Try buttons. Each encodes the current state, so it works only once."""
        if not state.card or self._is_round_used(ctx, state):
            return []
        state_arguments = (
            *self.get_handler_arguments(ctx, number),
            self.round,
            len(self.rolls),
            state.remaining_steps[0],
        )
        allowed_count = len([*takewhile(state.card.steps.is_allowed, state.remaining_steps)])
        labels = {ONE_STEP: "Try"} if allowed_count else {}
        if _is_eternity(ctx):
            labels |= {count: f"Try {count} steps" for count in range(2, allowed_count + 1)}
        if self.round == self.rounds:
            labels[LAST_DITCH] = "Try all"
        return [
            Button(
                label,
                "challenge_try",
                (*state_arguments, scope),
                ButtonStyle.SECONDARY if scope else ButtonStyle.SUCCESS,
            )
            for scope, label in labels.items()
        ]

    @override
    def render_state(self, ctx: Context, number: int) -> RenderedCheck:
        state = self.load_state(ctx)
        latest_attempt = state.attempts[-1] if state.attempts else None
        visible_roll = (
            latest_attempt.visible_roll
            if latest_attempt and latest_attempt.step_attempt.round == self.round
            else None
        )
        round_label = f"round {self.round} of {self.rounds}" if state.card else None
        lines = [
            join_with_dots(format_bold(self.name), round_label),
            *self._render_steps(state),
            *self._render_status_lines(ctx, state),
            visible_roll and f"\n{roll_render.render_public_roll(visible_roll).message.text}",
        ]
        buttons = [
            *self._list_buttons(ctx, number, state),
            *(list_spend_buttons(ctx, visible_roll) if visible_roll else ()),
        ]
        if state.is_open:
            buttons.append(
                Button("End (GM)", "challenge_end", self.get_handler_arguments(ctx, number))
            )
        result = {
            "done": [
                STEP_LETTERS[index]
                for index in range(len(self.steps))
                if index not in state.remaining_steps
            ],
            "solved": not state.remaining_steps,
            "open": state.is_open,
            "round": min(self.round, self.rounds),
        }
        return RenderedCheck(Message("\n".join(filter(None, lines)), True, buttons), result)

    def _list_buttons(self, ctx: Context, number: int, state: ChallengeState) -> list[Button]:
        buttons = self.list_attempt_buttons(ctx, number, state)
        if buttons and _is_eternity(ctx):
            buttons.append(
                Button(
                    "Assist",
                    "challenge_assist",
                    (*self.get_handler_arguments(ctx, number), self.round),
                )
            )
        return buttons

    def _render_steps(self, state: ChallengeState) -> Iterator[str]:
        for index, step in enumerate(self.steps):
            line = f"`{STEP_LETTERS[index]}` {escape_markdown(step.skill)}, DN {step.dn}"
            if index not in state.remaining_steps:
                yield f"{line} ✓"
            else:
                yield f"{line} ◀" if state.is_open and index == state.remaining_steps[0] else line

    def _render_status_lines(self, ctx: Context, state: ChallengeState) -> Iterator[str | None]:
        if not state.remaining_steps:
            yield "**Every step is done.**"
        elif not state.is_open:
            yield (
                "**Time has run out.**" if self.round > self.rounds else "This challenge has ended."
            )
        elif not state.card:
            yield "Waiting for the GM to flip a Drama card with `/torg round`."
        elif self._is_round_used(ctx, state):
            yield "This round's roll has been made. Wait for the next round."
        else:
            steps, letter = state.card.steps, STEP_LETTERS[state.remaining_steps[0]]
            if (
                state.missed_attempts
                and (last_missed := state.missed_attempts[-1]).round == self.round - 1
            ):
                yield (
                    f"Nobody rolled during last round's {last_missed.dilemma}, which counts as a "
                    "failure."
                )
            if steps.dilemma:
                yield f"**{steps.dilemma.capitalize()}:** {_DILEMMA_DESCRIPTIONS[steps.dilemma]}."
                yield "If nobody rolls this round, it counts as a failure."
            elif steps.is_allowed(state.remaining_steps[0]):
                yield f"Step {letter} can be tried."
            else:
                yield f"This round's card does not allow step {letter}."
            penalty = rules.COMPLICATION_MODIFIER * state.complication_count
            yield format_subtext(
                f"Complications: {penalty}" if penalty else None,
                f"Assisting: {self._format_assistants(ctx)}" if self.assistants else None,
                "Final round: Try all attempts every remaining step in one harder roll"
                if self.round == self.rounds
                else None,
            )

    def _format_assistants(self, ctx: Context) -> str:
        return escape_markdown(
            ", ".join(assistant.name for assistant in load_character_infos(ctx, self.assistants))
        )

    @override
    def list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        actions = self._list_round_actions(ctx, number)
        return (
            actions
            if self.is_in_current_channel(ctx)
            else redirect_actions(ctx, self.channel_id, actions)
        )

    def _list_round_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        if not (state := self.load_state(ctx)).is_open:
            return []
        label = f"Challenge {format_bold(self.name)}"
        if not state.card:
            return [PendingAction(f"{label}: needs `/torg round`")]
        if not (buttons := self._list_buttons(ctx, number, state)):
            next_round = state.card.build_next_round_button(ctx.campaign.id)
            return [PendingAction(f"{label}: waiting for the next round", buttons=[next_round])]
        party = characters.list_characters(
            ctx.tx, ctx.campaign.id, ctx.viewer, npc=False, retired=False
        )
        failed_numbers = self.get_failed_characters(state)
        step_label = f"{label}: step {STEP_LETTERS[state.remaining_steps[0]]}"
        characters_by_owner = {
            character.owner.id: character
            for character in party
            if character.owner
            and character.system == KEY
            and character.number not in failed_numbers
        }
        return [
            PendingAction(step_label, character.owner, character.name, buttons)
            for character in characters_by_owner.values()
        ]

    @override
    def validate(self, campaign: Campaign) -> None:
        PendingCheck.validate(self, campaign)
        text_parsing.check_lines(self.name, *(step.skill for step in self.steps))
        validate_id(self.channel_id)
        limits.check_range(len(self.steps), min_value=1, max_value=len(STEP_LETTERS))
        limits.check_range(self.scene, *(step.dn for step in self.steps))
        limits.check_range(self.rounds, min_value=1, max_value=rules.MAX_ROUNDS)
        limits.check_range(self.round, max_value=self.rounds + 1)
        limits.check_count(len(self.tries), MAX_ATTEMPTS, "attempts in a challenge")
        limits.require_condition(
            len(self.tries) == len(self.rolls), "A challenge attempt has no roll."
        )
        limits.check_range(*self.assistants, min_value=1, max_value=campaign.last_character)
        limits.check_count(len(self.dilemmas), self.round, "dilemmas in a challenge")
        for attempt in (*self.tries, *self.dilemmas):
            limits.check_range(*attempt.steps, max_value=len(self.steps) - 1)
