"""Collect what happened in one scene, as one viewer may see it."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.core import roll_render
from bot.core.context import Context
from bot.core.results import RollResult
from bot.features.gm.models import Scene, SceneStart
from bot.features.journal.models import Note, VisibleNote
from bot.features.journal.net_changes import NetChange, compute_net_changes
from bot.features.journal.note_service import filter_visible_notes
from bot.features.posts.models import Post
from bot.features.posts.render import format_post_text, load_post_rolls
from bot.model.roll import VOID, Roll
from bot.model.visibility import Viewer, VisibleRoll
from bot.store import changes, documents, rolls
from rules.refusal import Refusal

# Bounds a worker's memory, in a campaign that rolls for years without starting a scene.
MAX_SCANNED_ROLLS = 10_000


class RenderedPost(NamedTuple):
    """A post and its number, with its prose and results as `markdown`."""

    number: int
    post: Post
    markdown: str


class Recap(NamedTuple):
    """One scene, oldest first. Scene 0 is the time before the first scene.

    `net_changes` is None if an earlier release started the scene, since its start is unknown.
    """

    number: int
    scene: Scene | None
    notes: list[VisibleNote]
    posts: list[RenderedPost]
    notable_rolls: list[VisibleRoll]
    has_earlier_rolls: bool
    net_changes: list[NetChange] | None


def build_channel_viewer(ctx: Context) -> Viewer:
    """Return a viewer of only what everyone in the caller's channel may see."""
    caller = ctx.caller
    if ctx.viewer.only_channel_id is not None:
        return Viewer(None, is_gm=False, only_channel_id=caller.channel_id)
    channel_ids = {caller.channel_id, caller.visibility_channel_id or caller.channel_id}
    return Viewer(None, is_gm=False, get_viewable_channels=lambda: channel_ids)


def build_recap(ctx: Context, viewer: Viewer, number: int) -> Recap:
    tx, campaign = ctx.tx, ctx.campaign
    if not min(1, campaign.scene) <= number <= campaign.scene:
        raise Refusal("The scene has changed since that recap. Use `/log recap` again.")
    scenes = documents.load_documents(tx, campaign.id, Scene, [number, number + 1])
    starts = {scene_number: scene.start for scene_number, scene in scenes.items()}
    starts[0] = SceneStart(0, 0)
    starts[campaign.scene + 1] = SceneStart(campaign.last_change, campaign.last_document)
    start, end = starts.get(number), starts.get(number + 1)
    # A scene without a start predates every note and post, so 0 is a valid bound.
    after, until = (bound.last_document if bound else 0 for bound in (start, end))
    note_pages = documents.iter_document_pages(
        tx, campaign.id, Note, after=after, until=until, viewer=viewer
    )
    notes = [note for page in note_pages for note in filter_visible_notes(ctx, viewer, page)]
    scene_rolls = rolls.list_recent_rolls(
        tx, campaign.id, viewer, MAX_SCANNED_ROLLS + 1, scene=number
    )
    posts = [*_iter_posts(ctx, viewer, after, until)]
    posted_rolls = {roll for _, post, _ in posts for roll in post.roll_numbers}
    notable_rolls = [
        VisibleRoll(campaign.id, roll, viewer)
        for roll in reversed(scene_rolls[:MAX_SCANNED_ROLLS])
        if roll.number not in posted_rolls and _is_notable(roll)
    ]
    net_changes = None
    if start and end:
        net_changes = compute_net_changes(
            changes.iter_visible_edits(tx, campaign.id, viewer, start.last_change, end.last_change)
        )
    has_earlier_rolls = len(scene_rolls) > MAX_SCANNED_ROLLS
    return Recap(
        number, scenes.get(number), notes, posts, notable_rolls, has_earlier_rolls, net_changes
    )


def _iter_posts(ctx: Context, viewer: Viewer, after: int, until: int) -> Iterator[RenderedPost]:
    pages = documents.iter_document_pages(
        ctx.tx, ctx.campaign.id, Post, viewer, after=after, until=until
    )
    for page in pages:
        posts = {
            number: post
            for number, post in page.items()
            if viewer.can_view_channel(post.channel_id, post.shown_through)
        }
        rolls_by_number = load_post_rolls(ctx, posts.values())
        for number, post in posts.items():
            yield RenderedPost(number, post, format_post_text(post, rolls_by_number))


def _is_notable(roll: Roll) -> bool:
    """Return whether `roll` succeeded or failed, has a comment, or had something spent on it."""
    result = roll.current_result
    if roll.find_event(VOID) or not isinstance(result, RollResult):
        return False
    has_comment = bool(roll.comment) and not roll_render.has_generated_label(roll)
    has_spend = any(event.draws for event in roll.marks)
    return result.outcome.succeeded is not None or has_comment or has_spend
