"""Reading and writing one row of `documents`, which holds a document or part of a section."""

from typing import Any

from sqlalchemy import and_, bindparam, select

from bot.model.documents import Document, Visibility
from bot.model.keyed_section import RowPerEntrySection
from bot.model.serialization import (
    StorageFormat,
)
from bot.model.sheet import SECTIONS
from bot.store.prepared import PreparedStatement, bind_list
from bot.store.schema import documents
from bot.store.transaction import Row, Transaction

_columns = documents.c
IN_CAMPAIGN = _columns.campaign_id == bindparam("campaign")
IN_CAMPAIGNS = _columns.campaign_id.in_(bind_list("campaigns"))
HAS_KIND = _columns.kind == bindparam("kind")
MATCHES_KIND = and_(IN_CAMPAIGN, HAS_KIND)
_MATCHES_DOCUMENT = and_(MATCHES_KIND, _columns.number == bindparam("number"))

_SELECT_ONE = PreparedStatement(select(_columns.version, _columns.body).where(_MATCHES_DOCUMENT))
_DELETE = PreparedStatement(documents.delete().where(_MATCHES_DOCUMENT))


def load_cached_body(
    tx: Transaction, campaign_id: int, storage_format: StorageFormat[Any], number: int
) -> Any:
    """Return the decoded body of a row, or None. It is cached for the transaction."""

    def load_body() -> Any:
        row = tx.execute_read(
            _SELECT_ONE, campaign=campaign_id, kind=storage_format.kind, number=number
        ).first()
        tx.charge_inline_budget(len(row.body) if row else 0)
        return storage_format.decode_cached(row.version, row.body) if row else None

    return tx.get_or_load(campaign_id, (storage_format.kind, number), load_body)


def replace_row(
    tx: Transaction, campaign_id: int, storage_format: StorageFormat[Any], number: int, body: Any
) -> None:
    """Store `body`, or delete the row if `body` is None."""
    tx.execute_write(_DELETE, campaign=campaign_id, kind=storage_format.kind, number=number)
    if body is not None:
        tx.insert_rows(documents, [serialize_document(campaign_id, number, storage_format, body)])
    tx.invalidate_cache(campaign_id)


def serialize_document(
    campaign_id: int, number: int, storage_format: StorageFormat[Any], body: Any
) -> Row:
    document = body if isinstance(body, Document) else Document()
    title, visibility = document.title, document.visibility
    # A lookup of a document's kind would miss, and so import every registering module.
    section = None if document is body else SECTIONS[storage_format.kind]
    if isinstance(section, RowPerEntrySection):
        ((key, entry),) = body.items()
        title = section.get_title(key, entry)
        visibility = Visibility.GMS if section.is_secret(entry) else Visibility.EVERYONE
    return {
        "campaign_id": campaign_id,
        "kind": storage_format.kind,
        "number": number,
        "name": title,
        "owner_id": document.owner and document.owner.id,
        "visibility": visibility.value,
        "waiting": document.is_pending,
        "version": storage_format.version,
        "body": storage_format.codec.encode_json(body),
    }
