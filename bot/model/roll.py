"""A stored roll. It is immutable: a spend, a reveal or a void appends an event."""

from dataclasses import field, replace
from enum import StrEnum
from typing import Annotated, ClassVar

from pydantic import Field

from bot.model.caller import User, validate_id, validate_timestamp
from bot.model.campaign import Campaign
from bot.model.check_record import Amendment, StoredCheckRequest
from bot.model.entity_ref import format_ref
from bot.model.serialization import Versioned, register_stored
from rules import limits, text_parsing
from rules.dice.random_source import Draw
from rules.refusal import Refusal
from rules.value_type import value_type

AMEND = "amend"
REVEAL = "reveal"
VOID = "void"
# The kinds of the events that restore an earlier result.
UNDO, REDO = "undo", "redo"


class Secret(StrEnum):
    """Who sees a secret roll: its roller, its roller and the GMs, or the GMs alone."""

    ME = "me"
    GM = "gm"
    BLIND = "blind"


class Redaction(StrEnum):
    """What is hidden from the players, even when the roll is public."""

    # Everything except the NPC's name and the outcome.
    NPC = "npc"
    # The same for a player's roll, whose breakdown would reveal a GM's hidden modifier.
    BREAKDOWN = "working"
    # The GM's inputs: a request's modifiers, or an NPC's resistance.
    OPTIONS = "terms"


class DiceOrigin(StrEnum):
    """Whether the bot drew the faces, or they were entered from real dice."""

    BOT = "bot"
    HAND = "hand"


class StoredResult:
    """Base class of a roll's stored result. See `bot.core.results.RollResult`."""

    __slots__ = ()
    # Whether a player may undo their own event with this result. Otherwise only a GM may.
    allows_player_undo: ClassVar[bool] = False

    def validate(self) -> None:
        """Raise `Refusal` if the result could not be rendered."""

    def to_exportable(self) -> StoredResult:
        """Return the result without any data that is private to the roller."""
        return self


@register_stored("unreadable")
@value_type
class UnreadableResult(StoredResult):
    """A result that this release cannot decode, preserved as stored."""

    kind: str
    version: int
    text: str


def get_undo_kind(kind: str) -> str:
    """Return the kind of event that cancels an event of `kind` that has no result."""
    return f"undo {kind}"


@register_stored("mark", version=2)
@value_type
class RollEvent:
    """A later action on a roll. `result` is the new result, if the action changed it."""

    kind: str
    by: User | None
    at: int
    draws: list[Draw] = field(default_factory=list)
    origin: DiceOrigin = DiceOrigin.BOT
    reason: str | None = None
    result: Versioned[StoredResult] | None = None

    def validate(self) -> None:
        text_parsing.check_lines(self.kind, self.reason, max_length=limits.MAX_COMMENT_LENGTH)
        validate_timestamp(self.at)
        _validate_draws(self.draws)
        for part in (self.by, self.result):
            if part:
                part.validate()


@value_type
class Roll:
    """An entry in a campaign's log: the roller, the faces drawn, and the result."""

    number: int
    roller: User
    at: int
    channel_id: int
    scene: int
    character: int | None
    character_name: str | None
    secret: Secret | None
    redaction: Redaction | None
    origin: DiceOrigin
    comment: str | None
    draws: list[Draw]
    result: Versioned[StoredResult]
    marks: tuple[Versioned[RollEvent], ...] = ()
    asked: Versioned[StoredCheckRequest] | None = None
    # For a roll in a public thread: the channel whose viewers can view it.
    shown_through: int | None = None
    stamp: Annotated[int, Field(exclude=True)] = 0
    # True for every roll read from a campaign file, so the file omits it.
    imported: Annotated[bool, Field(exclude=True)] = False

    @property
    def ref(self) -> str:
        """The text of the roll's `EntityRef`, for a custom id."""
        return format_ref(self.number, self.stamp)

    @property
    def faces(self) -> list[int]:
        return [face for _, faces in self.draws for face in faces]

    @property
    def current_result(self) -> StoredResult:
        """The result after all of the roll's events."""
        for event in reversed(self.marks):
            if event.result:
                return event.result
        return self.result

    @property
    def amendment(self) -> Amendment | None:
        return self.asked.amendment if self.asked else None

    @property
    def replaced_rolls(self) -> tuple[int, ...]:
        """The numbers of the earlier versions of an amended roll, oldest first."""
        return self.amendment.replaced_rolls if self.amendment else ()

    @property
    def is_public(self) -> bool:
        return self.secret is None or self.find_event(REVEAL) is not None

    @property
    def is_outcome_only(self) -> bool:
        """Whether the players see only the outcome."""
        return self.redaction in (Redaction.NPC, Redaction.BREAKDOWN)

    def find_event(self, kind: str) -> RollEvent | None:
        """Return the first event of `kind`, or None."""
        for event in self.marks:
            if event.kind == kind:
                return event
        return None

    def has_active_event(self, kind: str) -> bool:
        """Return whether an event of `kind` exists, and has not been undone since."""
        relevant_kinds = (kind, get_undo_kind(kind))
        kinds = [event.kind for event in self.marks if event.kind in relevant_kinds]
        return kinds[-1:] == [kind]

    def to_exportable(self) -> Roll:
        """Return the roll without any result data that is private to the roller."""
        result = self.result.to_exportable()
        if result is self.result and not self.marks:
            return self
        events = (
            replace(event, result=event.result.to_exportable()) if event.result else event
            for event in self.marks
        )
        return replace(self, result=result, marks=tuple(events))

    def validate(self, campaign: Campaign) -> None:
        """Raise `Refusal` if the roll is invalid, or out of range for `campaign`."""
        limits.check_range(self.number, min_value=1, max_value=campaign.last_roll)
        limits.check_range(self.character, min_value=1, max_value=campaign.last_character)
        limits.check_range(self.scene, max_value=campaign.scene)
        validate_timestamp(self.at)
        validate_id(self.channel_id)
        validate_id(self.shown_through or 0)
        text_parsing.check_lines(self.character_name)
        text_parsing.check_lines(self.comment, max_length=limits.MAX_COMMENT_LENGTH)
        _validate_draws(self.draws)
        self.roller.validate()
        self.result.validate()
        if self.asked:
            self.asked.validate()
            _validate_draws(self.asked.amendment.unused_draws if self.asked.amendment else [])
        for event in self.marks:
            event.validate()


def _validate_draws(draws: list[Draw]) -> None:
    for sides, faces in draws:
        if faces and not 1 <= min(faces) <= max(faces) <= sides <= limits.MAX_SIDES:
            raise Refusal("A die has an impossible face.")
