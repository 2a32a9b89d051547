"""Tracking of each GM's newest character, so that an edit does not hit the wrong sheet."""

from collections.abc import Iterable
from typing import NamedTuple, Self, override

from bot.core.context import Context
from bot.core.history import EditResult
from bot.model.caller import User
from bot.model.campaign import Campaign
from bot.model.documents import Document
from bot.model.serialization import register_stored
from bot.store import documents
from rules import limits
from rules.value_type import value_type


class RecentCharacter(NamedTuple):
    """A GM, and the number of the last character that they created."""

    by: User
    character: int


@register_stored("newest characters")
@value_type
class RecentCharacters(Document):
    """The GMs who have created a character for someone else, and not selected one since."""

    made: tuple[RecentCharacter, ...] = ()

    @property
    @override
    def is_derived(self) -> bool:
        return True

    @override
    def without_user(self, user: User) -> Self:
        return type(self)(tuple(entry for entry in self.made if entry.by.id != user.id))

    @override
    def validate(self, campaign: Campaign) -> None:
        for entry in self.made:
            entry.by.validate()
            limits.check_range(entry.character, max_value=campaign.last_character)


def record_created_characters(ctx: Context, edit_results: Iterable[EditResult]) -> None:
    """Record the last character that a GM created in `edit_results`.

    A character that the GM owns becomes active instead, so it clears the record.
    """
    created = [result.character for result in edit_results if result.edit.revision is None]
    if created and ctx.is_gm:
        _set_recent_character(
            ctx, None if created[-1].is_owned_by(ctx.caller.user) else created[-1].number
        )


def clear_recent_character(ctx: Context) -> None:
    _set_recent_character(ctx, None)


def get_recent_character_number(ctx: Context) -> int | None:
    """Return the number of the character recorded for the caller, if they are a GM."""
    numbers = (
        entry.character for entry in _load_document(ctx).made if entry.by.id == ctx.caller.user.id
    )
    return next(numbers, None) if ctx.is_gm else None


def _load_document(ctx: Context) -> RecentCharacters:
    return documents.load_document(ctx.tx, ctx.campaign.id, RecentCharacters) or RecentCharacters()


def _set_recent_character(ctx: Context, number: int | None) -> None:
    user, document = ctx.caller.user, _load_document(ctx)
    entries = (
        *document.without_user(user).made,
        *([RecentCharacter(user, number)] if number else []),
    )
    if entries != document.made:
        documents.save_document(ctx.tx, ctx.campaign.id, RecentCharacters(entries))
