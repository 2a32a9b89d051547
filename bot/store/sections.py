"""Queries on campaign-scoped sections.

A section is one row of `documents` with number 0, or else has one numbered row per entry.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import select

from bot.model.documents import Visibility
from bot.model.keyed_section import RowPerEntrySection
from bot.model.sheet import Section
from bot.store.document_rows import (
    HAS_KIND,
    IN_CAMPAIGNS,
    load_cached_body,
    replace_row,
)
from bot.store.prepared import PreparedStatement
from bot.store.schema import documents
from bot.store.transaction import Transaction
from rules import names

_columns = documents.c
_SELECT_SUMMARIES = PreparedStatement(
    select(_columns.campaign_id, _columns.number, _columns.name, _columns.visibility).where(
        IN_CAMPAIGNS, HAS_KIND
    )
)


class EntrySummary(NamedTuple):
    """The metadata of a section entry, available without loading its body."""

    number: int
    title: str
    secret: bool


def load_section[T](tx: Transaction, campaign_id: int, section: Section[T]) -> Mapping[str, T]:
    """Return the entries of a single-row section, by key."""
    return load_cached_body(tx, campaign_id, section.format, 0) or {}


def list_entries(
    tx: Transaction, campaign_id: int, section: RowPerEntrySection[Any]
) -> Mapping[str, EntrySummary]:
    """Return a summary of each entry of `section`, sorted by key."""

    def load_summaries(campaign_ids: list[int]) -> dict[int, dict[str, EntrySummary]]:
        summaries_by_campaign: dict[int, dict[str, EntrySummary]] = {
            id_: {} for id_ in campaign_ids
        }
        for id_, number, title, visibility in tx.execute_read(
            _SELECT_SUMMARIES, campaigns=campaign_ids, kind=section.kind
        ):
            summaries_by_campaign[id_][names.normalize_name(title)] = EntrySummary(
                number, title, visibility == Visibility.GMS
            )
        return {
            id_: dict(sorted(summaries.items())) for id_, summaries in summaries_by_campaign.items()
        }

    return tx.get_or_load_batch(campaign_id, (section.kind, "listing"), load_summaries)


def load_entry[T](
    tx: Transaction, campaign_id: int, section: RowPerEntrySection[T], key: str
) -> T | None:
    summary = list_entries(tx, campaign_id, section).get(key)
    return (
        load_cached_body(tx, campaign_id, section.format, summary.number)[key] if summary else None
    )


def save_section[T](
    tx: Transaction, campaign_id: int, section: Section[T], entries: Mapping[str, T]
) -> None:
    section.validate_all(entries)
    replace_row(tx, campaign_id, section.format, 0, entries)


def save_entries[T](
    tx: Transaction,
    campaign_id: int,
    section: RowPerEntrySection[T],
    entries: Mapping[str, T | None],
    next_number: Callable[[], int],
) -> None:
    """Save `entries`. A value of None deletes its entry; other entries are unchanged."""
    summaries = list_entries(tx, campaign_id, section)
    retained = {key: entry for key, entry in entries.items() if entry is not None}
    section.validate_count(len(summaries.keys() - entries.keys()) + len(retained))
    section.validate_all(retained)
    for key in entries:
        number = summaries[key].number if key in summaries else next_number()
        body = {key: retained[key]} if key in retained else None
        replace_row(tx, campaign_id, section.format, number, body)
