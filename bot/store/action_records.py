"""Storing and finding action records, which are documents owned by the command's caller."""

from typing import Any, NamedTuple

from pydantic_core import to_json
from sqlalchemy import and_, bindparam, select

from bot.model.action_record import ACTIVE, ActionRecord
from bot.model.serialization import get_format
from bot.store.document_rows import serialize_document
from bot.store.prepared import PreparedStatement
from bot.store.schema import documents
from bot.store.transaction import Transaction

# A person's record is deleted once it is this many document numbers older than their newest.
RETENTION_WINDOW = 1_000

_columns = documents.c
_FORMAT = get_format(ActionRecord)
_IN_CAMPAIGN = and_(_columns.campaign_id == bindparam("campaign"), _columns.kind == _FORMAT.kind)
_IS_OWNED = _columns.owner_id == bindparam("owner")
_IS_BEFORE = _columns.number < bindparam("before")
_SELECT_NEWEST = PreparedStatement(
    select(_columns.number, _columns.version, _columns.body)
    .where(_IN_CAMPAIGN)
    .order_by(_columns.number.desc())
    .limit(1),
    owner=_IS_OWNED,
    before=_IS_BEFORE,
    title_pattern=_columns.name.like(bindparam("title_pattern")),
)
_DELETE_EXPIRED = PreparedStatement(documents.delete().where(_IN_CAMPAIGN, _IS_OWNED, _IS_BEFORE))


class NumberedRecord(NamedTuple):
    """An action record and its document number."""

    number: int
    record: ActionRecord


def add_record(tx: Transaction, campaign_id: int, number: int, record: ActionRecord) -> None:
    tx.insert_rows(documents, [serialize_document(campaign_id, number, _FORMAT, record)])
    if number > RETENTION_WINDOW:
        tx.execute_write(
            _DELETE_EXPIRED,
            campaign=campaign_id,
            owner=record.by.id,
            before=number - RETENTION_WINDOW,
        )


def delete_records_containing(tx: Transaction, campaign_id: int, text: str) -> None:
    """Delete the records whose body contains `text`, for an erasure with no author id."""
    contains_text = _columns.body.contains(to_json(text).decode(), autoescape=True)
    tx.execute_write(documents.delete().where(_IN_CAMPAIGN, contains_text), campaign=campaign_id)


def find_last_active_record(
    tx: Transaction, campaign_id: int, person_id: int, before: int | None = None
) -> NumberedRecord | None:
    """Return the newest record of `person_id`, numbered below `before`, that is not undone."""
    return _find_newest_record(
        tx, campaign_id, owner=person_id, before=before, title_pattern=f"{ACTIVE}%"
    )


def find_record_by_change(
    tx: Transaction, campaign_id: int, change_number: int
) -> NumberedRecord | None:
    return _find_newest_record(tx, campaign_id, title_pattern=f"% {change_number} %")


def _find_newest_record(tx: Transaction, campaign_id: int, **filters: Any) -> NumberedRecord | None:
    row = tx.execute_read(_SELECT_NEWEST, campaign=campaign_id, **filters).first()
    if row is None:
        return None
    tx.charge_inline_budget(len(row.body))
    return NumberedRecord(row.number, _FORMAT.decode_payload(row.version, row.body))
