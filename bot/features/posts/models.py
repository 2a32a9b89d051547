"""The stored post."""

from dataclasses import replace
from typing import override

from bot.core.context import Context
from bot.core.posted_document import PostedDocument
from bot.core.roll_followup import ParentCheck, RenderedCheck, render_parent_update
from bot.features.posts import parser
from bot.model.caller import User, validate_id, validate_timestamp
from bot.model.campaign import Campaign
from bot.model.documents import Visibility
from bot.model.roll import Roll
from bot.model.serialization import register_stored
from bot.store import documents
from bot.ui.reply import Message
from rules import limits, text_parsing
from rules.value_type import value_type
lazy from bot.features.posts import render


@register_stored("post")
@value_type(kw_only=True)
class Post(ParentCheck, PostedDocument):
    """A public post. `text` is as typed, and `rolls` has a roll number for each of its `[[…]]`.

    A number is None if an earlier roll of the post made that roll invalid. `replaced_rolls` have
    been amended. With a `source_message_id`, the prose is in that message, and is not stored.
    """

    author: User
    at: int
    channel_id: int
    # For a post in a public thread: the channel whose viewers can view it.
    shown_through: int | None = None
    character: int | None = None
    character_name: str | None = None
    text: str
    rolls: tuple[int | None, ...] = ()
    replaced_rolls: tuple[int, ...] = ()
    source_message_id: int | None = None
    is_edited: bool = False
    stamp: int = 0

    @property
    def name(self) -> str:
        """The name of the character, or else of the author."""
        return self.character_name or self.author.name

    @property
    def roll_numbers(self) -> list[int]:
        return [number for number in self.rolls if number]

    @property
    @override
    def title(self) -> str:
        title = documents.build_roll_title([*self.roll_numbers, *self.replaced_rolls])
        if self.source_message_id is None:
            return title
        return title + build_source_key(self.author, self.source_message_id)

    @property
    @override
    def owner(self) -> User:
        return self.author

    @property
    @override
    def visibility(self) -> Visibility:
        return Visibility.EVERYONE

    @override
    def render_state(self, ctx: Context, number: int) -> RenderedCheck:
        return render.render_post(ctx, self, number)

    @override
    def render_message(self, ctx: Context, number: int) -> Message:
        return render_parent_update(ctx, self, number, self.channel_id).message

    @override
    def replace_roll(self, ctx: Context, number: int, original: Roll, replacement: Roll) -> None:
        rolls = (replacement.number if roll == original.number else roll for roll in self.rolls)
        post = replace(
            self, rolls=tuple(rolls), replaced_rolls=(*self.replaced_rolls, original.number)
        )
        documents.save_document(ctx.tx, ctx.campaign.id, post, number)

    @override
    def validate(self, campaign: Campaign) -> None:
        self.author.validate()
        validate_timestamp(self.at)
        for id_ in (self.channel_id, self.shown_through, self.source_message_id, self.stamp):
            validate_id(id_ or 0)
        limits.check_range(self.character, min_value=1, max_value=campaign.last_character)
        limits.check_range(
            *self.rolls, *self.replaced_rolls, min_value=1, max_value=campaign.last_roll
        )
        text_parsing.check_lines(self.character_name)
        limits.require_condition(
            self.text == text_parsing.strip_control_characters(self.text),
            "A post's `text` has control characters.",
        )
        limits.require_condition(
            len(parser.parse_post(self.text).expressions) == len(self.rolls),
            "A post's `rolls` do not match its `text`.",
        )


def build_source_key(author: User, message_id: int) -> str:
    """Return the part of a post's title that indexes it by its source message."""
    return f"\nmessage:{author.id}:{message_id}\n"
