"""Export a campaign to a file, and import a file as a new campaign."""

import gzip
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import IO, Any

from pydantic_core import to_json

from bot.core.action_runner import ActionRunner, offloadable_export
from bot.core.context import Context
from bot.core.game_registry import GameRegistry
from bot.core.worker_runner import offload_if_many_rolls
from bot.features.campaigns.import_validation import build_campaign, iter_validated_records
from bot.features.campaigns.selection import select_as_gm
from bot.features.campaigns.service import require_available_channel
from bot.files import campaign_file
from bot.files.campaign_file import PART_CODECS, CampaignFileReader, CampaignHeader
from bot.files.temp_files import BUFFER_BYTES, create_temp_file
from bot.model.caller import Caller, Upload
from bot.model.campaign import Campaign
from bot.model.documents import Document
from bot.model.roll import Roll
from bot.model.visibility import Viewer
from bot.store import bulk_insert, changes, characters, documents, rolls
from bot.store.transaction import Transaction
from rules import limits
from rules.refusal import Refusal

# The minimum validation throughput, from which the worker's timeout is calculated.
_MIN_BYTES_PER_SECOND = 500_000


@offloadable_export
def export_campaign(ctx: Context, campaign_id: int | None = None) -> tuple[str, IO[bytes]]:
    """Return the name and the export file of `campaign_id`, or of the channel's campaign."""
    if campaign_id is not None:
        ctx = select_as_gm(ctx, campaign_id)
    ctx.require_gm("export the campaign")
    offload_if_many_rolls(ctx.tx, ctx.campaign.last_roll)
    return export_for_viewer(ctx, ctx.viewer, pack_above=BUFFER_BYTES)


def export_for_viewer(
    ctx: Context, viewer: Viewer, pack_above: int | None = None
) -> tuple[str, IO[bytes]]:
    """Return the campaign's name, and a file of everything that `viewer` may see."""
    tx, campaign = ctx.tx, ctx.campaign
    last_numbers = (
        campaign.last_roll,
        campaign.last_change,
        campaign.last_character,
        campaign.last_document,
    )
    header = CampaignHeader(
        campaign.name,
        campaign.gms,
        campaign.rules,
        campaign.scene,
        *last_numbers,
        tuple(characters.get_active_numbers(tx, campaign.id).items()),
    )
    parts: dict[str, Any] = {
        "characters": characters.iter_characters(
            tx, campaign.id, include_npcs=True, include_shared=True
        ),
        "papers": _iter_portable_documents(tx, campaign.id, viewer),
        "changes": changes.iter_changes(tx, campaign.id, viewer),
    }
    entries = {name: map(PART_CODECS[name].encode_json, part) for name, part in parts.items()}
    serialized_rolls = ctx.report_progress(_serialize_rolls(tx, campaign.id, viewer), "rolls")
    return campaign.name, campaign_file.write_campaign_file(
        header, {**entries, "rolls": serialized_rolls}, pack_above
    )


def _serialize_rolls(tx: Transaction, campaign_id: int, viewer: Viewer) -> Iterator[str]:
    """Yield each roll as JSON. Rolls with identical payloads share one serialization."""
    header_fields = {"roller", *rolls.RollHeader._fields}

    def serialize_payload(roll: Roll) -> str:
        return (
            PART_CODECS["rolls"]
            .encode_json(roll.to_exportable(), exclude=header_fields)
            .removeprefix("{")
        )

    @lru_cache(maxsize=1024)
    def serialize_header(header_values: tuple[Any, ...]) -> str:
        fields = rolls.RollHeader(0, 0, *header_values)._asdict()
        del fields["number"], fields["at"]
        if fields["shown_through"] is None:
            del fields["shown_through"]
        roller = {"id": fields.pop("roller_id"), "name": fields.pop("roller_name")}
        return to_json({"roller": roller, **fields}).decode()[1:-1]

    for roll, payload_json in rolls.iter_rendered_rolls(
        tx, campaign_id, viewer, None, 0, serialize_payload
    ):
        yield f'{{"number":{roll.number},"at":{roll.at},{serialize_header(roll[2:])},{payload_json}'


def _iter_portable_documents(
    tx: Transaction, campaign_id: int, viewer: Viewer
) -> Iterator[campaign_file.DocumentEntry]:
    for number, stored_type, payload in documents.iter_documents(tx, campaign_id, viewer):
        if not isinstance(payload, Document) or payload.is_exportable:
            yield campaign_file.DocumentEntry(number, stored_type.wrap_envelope(payload))


async def import_upload(actions: ActionRunner, caller: Caller, upload: Upload) -> Campaign:
    """Check the channel and the size of `upload`, then import it."""
    await actions.run_read(caller, require_available_channel)
    campaign_file.validate_size(upload.size, limits.MAX_CAMPAIGN_FILE_BYTES)
    async with actions.import_queue.acquire_slot():
        source = io.BytesIO(await upload.read())
        return await import_file(actions, caller, source, limits.MAX_CAMPAIGN_FILE_BYTES)


async def import_file(
    actions: ActionRunner, caller: Caller, source: IO[bytes], max_bytes: int
) -> Campaign:
    """Import `source`, of at most `max_bytes`, as a new campaign in the caller's channel.

    The whole file is validated before anything is stored, and the channel is bound only after
    everything is stored.
    """
    caller.report_progress("Checking the file…")
    with source:
        job = partial(_validate_and_spool, source, max_bytes, actions.games)
        header, spooled = await actions.workers.run_job(
            job, timeout_seconds=30 + max_bytes // _MIN_BYTES_PER_SECOND
        )
    with spooled:
        size = spooled.seek(0, io.SEEK_END)
        spooled.seek(0)
        is_caller_gm = any(gm.id == caller.user.id for gm in header.gms)
        gms = header.gms if is_caller_gm else (*header.gms, caller.user)
        unsaved_campaign = build_campaign(header)._replace(server_id=caller.server_id, gms=gms)
        campaign = await actions.store.run_write(
            None, lambda tx, _: tx.campaigns.create_campaign(unsaved_campaign, is_importing=True)
        )
        try:
            for batch in bulk_insert.iter_batches(spooled):
                await actions.store.run_write(None, partial(_insert_batch, campaign.id, batch))
                caller.report_progress(f"Storing the campaign: {spooled.tell() / size:.0%}")
            await actions.run_write(caller, _finish_import, campaign.id, header)
        except Exception:
            # If this cleanup fails too, the partial import is purged after a day.
            with suppress(Refusal):
                await actions.store.run_write(
                    None, lambda tx, _: tx.campaigns.abandon_import(campaign.id)
                )
                await actions.store.purge_deleted()
            raise
    return campaign


def _insert_batch(campaign_id: int, batch: bulk_insert.Batch, tx: Transaction, _: object) -> None:
    bulk_insert.insert_batch(tx, campaign_id, batch)


def _finish_import(ctx: Context, campaign_id: int, header: CampaignHeader) -> None:
    ctx.tx.campaigns.get_by_id(campaign_id)
    ctx.tx.campaigns.bind_scope(require_available_channel(ctx), campaign_id)
    characters.set_active_characters(ctx.tx, campaign_id, dict(header.active))
    ctx.tx.campaigns.finish_import(campaign_id)


def _validate_and_spool(
    source: IO[bytes], max_bytes: int, games: GameRegistry
) -> tuple[CampaignHeader, IO[bytes]]:
    """Validate `source` in a worker. Return its header and a temporary file of its rows."""
    with create_temp_file() as utf8_copy:
        # The copy is compressed, because flushing a large temporary file delays database commits.
        with gzip.open(utf8_copy, "wb", compresslevel=1) as target:
            campaign_file.decompress_to_utf8(source, target, max_bytes)
        utf8_copy.seek(0)
        reader = CampaignFileReader(gzip.GzipFile(fileobj=utf8_copy, mode="rb"))
        spooled = create_temp_file()
        bulk_insert.write_batches(spooled, iter_validated_records(reader, games))
    return reader.header, spooled
