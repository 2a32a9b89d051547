"""Find the events since the caller's last roll, change, post or note."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bot.core.context import Context
from bot.features.journal.models import Note
from bot.features.journal.note_render import format_note_heading
from bot.features.journal.note_service import filter_visible_notes
from bot.features.log import change_render
from bot.features.log import render as log_render
from bot.features.posts.models import Post
from bot.model.subject import Subject
from bot.model.visibility import VisibleRoll
from bot.store import changes, documents, message_ids, rolls
from bot.ui.markdown import format_bold, format_message_url, quote_comment, truncate_text
from rules.text_parsing import collapse_whitespace

_MAX_EVENTS = 10
_MAX_NOTE_PREVIEW_LENGTH = 60
# Bounds the scan, so that a long run of entries hidden from the caller cannot slow it.
_MAX_SCANNED_ENTRIES = 2_000


class Event(NamedTuple):
    """A roll, a change, a post or a note, formatted as a line that starts with its type."""

    timestamp: int
    line: str
    # Set for a post or a note.
    author_id: int | None = None


class MissedEvents(NamedTuple):
    """The latest events, oldest first, and whether earlier ones may exist."""

    events: list[Event]
    has_more: bool


def get_missed_events(ctx: Context) -> MissedEvents:
    """Return the events visible to the caller since they last acted."""
    tx, campaign, viewer, user_id = ctx.tx, ctx.campaign, ctx.viewer, ctx.caller.user.id
    roll_number = campaign.last_roll - _MAX_SCANNED_ENTRIES
    change_number = campaign.last_change - _MAX_SCANNED_ENTRIES
    action_timestamps = []
    # Query as a GM, because a blind roll counts as an action though its roller cannot see it.
    for last_roll in rolls.list_recent_rolls(
        tx, campaign.id, viewer._replace(is_gm=True), 1, roller_id=user_id, after=roll_number
    ):
        roll_number = last_roll.number
        action_timestamps.append(last_roll.at)
    for last_change, _ in changes.list_recent_changes(
        tx, campaign.id, viewer, 1, author_id=user_id, after=change_number
    ):
        change_number = last_change.number
        action_timestamps.append(last_change.at)
    text_events = []
    for latest_events in (_iter_post_events(ctx), _iter_note_events(ctx)):
        for event in islice(latest_events, _MAX_EVENTS + 1):
            if event.author_id == user_id:
                action_timestamps.append(event.timestamp)
                break
            text_events.append(event)
    min_timestamp = max(action_timestamps, default=0)
    events = [
        *_list_roll_events(ctx, roll_number, min_timestamp),
        *_list_change_events(ctx, change_number, min_timestamp),
        *(event for event in text_events if event.timestamp >= min_timestamp),
    ]
    # Timestamps are in seconds, so restore log order first for the stable sort to break ties.
    events.reverse()
    events.sort(key=lambda event: event.timestamp)
    is_scan_truncated = (
        not action_timestamps
        and max(campaign.last_roll, campaign.last_change) > _MAX_SCANNED_ENTRIES
    )
    return MissedEvents(events[-_MAX_EVENTS:], len(events) > _MAX_EVENTS or is_scan_truncated)


def _list_roll_events(ctx: Context, after_number: int, min_timestamp: int) -> list[Event]:
    campaign, viewer = ctx.campaign, ctx.viewer
    if after_number == campaign.last_roll:
        return []
    return [
        Event(
            roll.at, f"Roll {log_render.format_roll_line(VisibleRoll(campaign.id, roll, viewer))}"
        )
        for roll in rolls.list_recent_rolls(
            ctx.tx, campaign.id, viewer, _MAX_EVENTS + 1, after=after_number
        )
        if roll.at >= min_timestamp
    ]


def _list_change_events(ctx: Context, after_number: int, min_timestamp: int) -> list[Event]:
    if after_number == ctx.campaign.last_change:
        return []
    latest_changes = changes.list_recent_changes(
        ctx.tx, ctx.campaign.id, ctx.viewer, _MAX_EVENTS + 1, after=after_number
    )
    return [
        Event(change.at, f"Change {change_render.format_change_line(change, edits)}")
        for change, edits in latest_changes
        if change.at >= min_timestamp
    ]


def _iter_post_events(ctx: Context) -> Iterator[Event]:
    """Yield the visible posts, newest first. A line has no prose, which may contain a spoiler."""
    viewer = ctx.viewer
    for page in _iter_recent_pages(ctx, Post):
        for number, post in page.items():
            if viewer.can_view_channel(post.channel_id, post.shown_through):
                line = f"{_format_post_link(ctx, number, post)} by {format_bold(post.name)}"
                yield Event(post.at, line, post.author.id)


def _format_post_link(ctx: Context, number: int, post: Post) -> str:
    """Return the word `Post`, as a link if the id of the post's message is stored."""
    subject = Subject.from_document(ctx.campaign.id, post, number)
    if message_id := message_ids.select_ids(subject, ctx.tx).get(post.channel_id):
        return f"[Post]({format_message_url(ctx.caller.server_id, post.channel_id, message_id)})"
    return "Post"


def _iter_note_events(ctx: Context) -> Iterator[Event]:
    """Yield the visible notes, newest first."""
    for page in _iter_recent_pages(ctx, Note):
        for visible_note in filter_visible_notes(ctx, ctx.viewer, page):
            note = visible_note.note
            preview = truncate_text(collapse_whitespace(note.text), _MAX_NOTE_PREVIEW_LENGTH)
            line = f"{format_note_heading(visible_note)}: {quote_comment(preview)}"
            yield Event(note.at, line, note.by.id)


def _iter_recent_pages[T: (Note, Post)](
    ctx: Context, document_type: type[T]
) -> Iterator[dict[int, T]]:
    campaign = ctx.campaign
    return documents.iter_document_pages(
        ctx.tx,
        campaign.id,
        document_type,
        after=max(0, campaign.last_document - _MAX_SCANNED_ENTRIES),
        newest_first=True,
        viewer=ctx.viewer,
    )
