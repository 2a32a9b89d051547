"""A note in a campaign's journal."""

from typing import NamedTuple, override

from bot.core.context import Context
from bot.core.posted_document import PostedDocument
from bot.model.caller import User, validate_id, validate_timestamp
from bot.model.campaign import Campaign
from bot.model.documents import Visibility
from bot.model.entity_ref import format_ref
from bot.model.serialization import register_stored
from bot.ui.reply import Message
from rules import limits, text_parsing
from rules.value_type import value_type
lazy from bot.features.journal.note_render import render_public_note

MAX_NOTE_COUNT = 5_000
MAX_NOTE_LENGTH = 2_000


@register_stored("note")
@value_type
class Note(PostedDocument):
    """A text, optionally `about` a character. Only its author and the GMs see a `secret` one."""

    by: User
    at: int
    text: str
    nonce: int
    about: int | None = None
    secret: bool = False
    # The source channel and the channel that controls its visibility. None if campaign-wide.
    channel_id: int | None = None
    shown_through: int | None = None
    # The GM who last edited another user's note.
    editor: User | None = None

    @property
    @override
    def title(self) -> str | None:
        """Indexes the note by the number of its character."""
        return str(self.about) if self.about else None

    @property
    @override
    def owner(self) -> User:
        return self.by

    @property
    @override
    def visibility(self) -> Visibility:
        return Visibility.GMS if self.secret else Visibility.EVERYONE

    @override
    def render_message(self, ctx: Context, number: int) -> Message | None:
        return None if self.secret else render_public_note(ctx, number, self)

    @override
    def validate(self, campaign: Campaign) -> None:
        for user in filter(None, (self.by, self.editor)):
            user.validate()
        validate_timestamp(self.at)
        validate_id(self.channel_id or 0)
        validate_id(self.shown_through or 0)
        limits.check_range(self.nonce)
        limits.check_range(self.about, min_value=1, max_value=campaign.last_character)
        limits.require_condition(self.text, "A note cannot be empty.")
        limits.check_length(self.text, MAX_NOTE_LENGTH, "A note")
        limits.require_condition(
            self.text == text_parsing.strip_control_characters(self.text),
            "A note has an unprintable character.",
        )


class VisibleNote(NamedTuple):
    """A note and its number. `character_name` is None unless its viewer knows that character."""

    number: int
    note: Note
    character_name: str | None

    @property
    def ref(self) -> str:
        """The text of the note's `EntityRef`, for a custom id."""
        return format_ref(self.number, self.note.nonce)


class NoteFilter(NamedTuple):
    """A character's number, or 0 for any note, and whether to list only secret notes."""

    about: int = 0
    only_secret: bool = False
