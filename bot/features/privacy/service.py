"""Export and erase a user's personal data."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.core import history
from bot.core.action_runner import offloadable, offloadable_export
from bot.core.context import Context
from bot.core.posted_document import PostedDocument
from bot.core.worker_runner import offload_if_many_rolls
from bot.features.log import exporter as log_exporter
from bot.features.roll_requests.models import RollRequest
from bot.model.caller import User, build_user_scope_key
from bot.model.campaign import Campaign
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.documents import Document
from bot.model.portrait import PortraitImage
from bot.model.serialization import get_format, list_stored_classes
from bot.model.visibility import Viewer
from bot.store import action_records, characters, documents, macros, privacy

_CHARACTER_BATCH_SIZE = 20


class UserData(NamedTuple):
    """All data stored about a user. Characters, texts and rolls include their campaign's name."""

    user: User
    macros: dict[str, str]
    gm_campaign_names: list[str]
    characters: list[tuple[str, Character]]
    texts_by_kind: dict[str, list[tuple[str, PostedDocument]]]
    portraits: list[PortraitImage]
    rolls: Iterator[dict[str, object]]


@offloadable_export
def export_user_data[R](ctx: Context, render: Callable[[UserData], R]) -> R:
    """Collect the caller's data and return `render` of it.

    `render` runs inside the transaction, because the rolls are read lazily.
    """
    tx, user = ctx.tx, ctx.caller.user
    user_campaigns = [
        campaign
        for campaign_id in privacy.list_campaigns_with_user(tx, user.id)
        if (campaign := tx.campaigns.get_by_id(campaign_id))
    ]
    offload_if_many_rolls(
        tx, privacy.count_rolls(tx, user.id, [campaign.id for campaign in user_campaigns])
    )
    gm_campaign_names = {
        campaign.id: campaign.name
        for campaign in user_campaigns
        if any(gm.id == user.id for gm in campaign.gms)
    }
    owned_characters = [
        (name, character)
        for campaign_id, name, summary in characters.list_owned_in_all_campaigns(tx, user.id)
        for character in characters.load_characters(tx, campaign_id, [summary.number])
    ]

    def iter_roll_rows() -> Iterator[dict[str, object]]:
        for campaign in user_campaigns:
            is_gm = (
                ctx.is_gm if campaign.id == ctx.campaign.id else campaign.id in gm_campaign_names
            )
            for row in log_exporter.iter_rows(tx, campaign.id, Viewer(user.id, is_gm), user.id):
                yield row | {"campaign": campaign.name}

    roll_rows = ctx.report_progress(iter_roll_rows(), "rolls")
    return render(
        UserData(
            user,
            macros.load_macros(tx, user.id),
            [*gm_campaign_names.values()],
            owned_characters,
            _load_texts(ctx, user_campaigns),
            [image for _, image in _load_owned_documents(ctx, user_campaigns, PortraitImage)],
            roll_rows,
        )
    )


def _load_texts(
    ctx: Context, campaigns: list[Campaign]
) -> dict[str, list[tuple[str, PostedDocument]]]:
    """Return the caller's posted documents by kind, each with its campaign's name."""
    return {
        get_format(stored_class).kind: _load_owned_documents(ctx, campaigns, stored_class)
        for stored_class in list_stored_classes(PostedDocument)
    }


def _load_owned_documents[T: Document](
    ctx: Context, campaigns: list[Campaign], document_type: type[T]
) -> list[tuple[str, T]]:
    """Return the caller's documents of `document_type`, each with its campaign's name."""
    viewer = Viewer(ctx.caller.user.id, is_gm=False)
    return [
        (campaign.name, document)
        for campaign in campaigns
        for page in documents.iter_document_pages(
            ctx.tx, campaign.id, document_type, viewer, owner_id=viewer.user_id
        )
        for document in page.values()
    ]


def find_user_campaigns(ctx: Context) -> tuple[list[int], int]:
    """Return the ids of campaigns with the caller's data, and their roll count in those.

    The caller's personal campaign is excluded. This scans every campaign, so it runs as a read,
    which blocks no writer.
    """
    tx, user_id = ctx.tx, ctx.caller.user.id
    personal_campaign = tx.campaigns.get_by_scope(build_user_scope_key(user_id))
    campaign_ids = privacy.list_campaigns_with_user(tx, user_id)
    campaign_ids = [
        campaign_id
        for campaign_id in campaign_ids
        if not (personal_campaign and campaign_id == personal_campaign.id)
    ]
    return campaign_ids, privacy.count_rolls(tx, user_id, campaign_ids)


@offloadable
def erase_user_data(ctx: Context, user_id: int, requested_at: int, campaign_ids: list[int]) -> None:
    """Remove the user from `campaign_ids`, and queue their other data for the store's purge."""
    tx = ctx.tx
    ctx.require_unexpired(requested_at if user_id == ctx.caller.user.id else 0, "/privacy delete")
    tx.lock_user(user_id)
    if personal_campaign := tx.campaigns.get_by_scope(build_user_scope_key(user_id)):
        tx.campaigns.mark_deleted(personal_campaign.id)
    for campaign_id in campaign_ids:
        if campaign := tx.campaigns.get_by_id(campaign_id):
            _leave_campaign(ctx, campaign)
    privacy.begin_erasure(tx, user_id, campaign_ids)


def _assign_unattributed_requests(ctx: Context, campaign_id: int) -> None:
    """Attribute authorless commented requests to the caller, so that they are erased too."""
    # The query's cost grows with the campaign, so a large one must move to a worker first.
    ctx.tx.charge_inline_budget(privacy.measure_documents(ctx.tx, campaign_id, RollRequest))
    for number, request in documents.load_documents(ctx.tx, campaign_id, RollRequest).items():
        if request.comment and not request.by:
            documents.save_document(
                ctx.tx, campaign_id, replace(request, by=ctx.caller.user), number
            )
            action_records.delete_records_containing(ctx.tx, campaign_id, request.comment)


def _leave_campaign(ctx: Context, campaign: Campaign) -> None:
    tx, user = ctx.tx, ctx.caller.user
    if any(gm.id == user.id for gm in campaign.gms):
        _assign_unattributed_requests(ctx, campaign.id)
    campaign = ctx.save_campaign(
        campaign._replace(gms=tuple(gm for gm in campaign.gms if gm.id != user.id))
    )
    summaries = characters.list_characters(
        tx, campaign.id, Viewer(user.id, False), owner_id=user.id
    )
    # Load in batches, so that exceeding the inline budget moves this to a worker early.
    numbers = [summary.number for summary in summaries]
    batches = (
        numbers[start : start + _CHARACTER_BATCH_SIZE]
        for start in range(0, len(numbers), _CHARACTER_BATCH_SIZE)
    )
    owned_characters = [
        character
        for batch in batches
        for character in characters.load_characters(tx, campaign.id, batch)
    ]
    pairs = [
        (character, replace(character, owner=None, retired=True)) for character in owned_characters
    ]
    history.record_changes(ctx, "its player left", ChangeKind.FINAL, pairs, campaign)
