"""Queries on a campaign's documents."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import and_, bindparam, func, or_, select

from bot.model.action_record import DocumentEdit
from bot.model.documents import Document, Visibility
from bot.model.roll import VOID
from bot.model.serialization import (
    StorageFormat,
    get_format,
    get_format_by_kind,
    list_imported_kinds,
    list_stored_classes,
)
from bot.model.visibility import Viewer
from bot.store.document_rows import (
    IN_CAMPAIGN,
    IN_CAMPAIGNS,
    MATCHES_KIND,
    load_cached_body,
    replace_row,
)
from bot.store.prepared import PreparedStatement, bind_list
from bot.store.schema import documents, marks
from bot.store.transaction import Row, Transaction

_columns = documents.c
_HAS_ANY_KIND = _columns.kind.in_(bind_list("kinds"))
_HAS_NUMBER = _columns.number.in_(bind_list("numbers"))
_HAS_OWNER = _columns.owner_id == bindparam("owner")
_HAS_TITLE_PART = _columns.name.contains(bindparam("title_part"))
_IS_VISIBLE = or_(
    _columns.visibility.in_(bind_list("visibilities")), _columns.owner_id == bindparam("viewer")
)
_BODY_COLUMNS = _columns.number, _columns.kind, _columns.version, _columns.body

_SELECT_BY_KIND = PreparedStatement(
    select(_columns.number, _columns.version, _columns.body)
    .where(MATCHES_KIND)
    .order_by(_columns.number),
    numbers=_HAS_NUMBER,
)
_SELECT_VISIBLE_BY_KIND = PreparedStatement(
    select(_columns.number, _columns.version, _columns.body).where(MATCHES_KIND, _IS_VISIBLE),
    owner=_HAS_OWNER,
    title=_columns.name == bindparam("title"),
)
_SELECT_ANY_BY_TITLE = PreparedStatement(
    select(_columns.number).where(MATCHES_KIND, _HAS_TITLE_PART).limit(1)
)
_COUNT_BY_KIND = PreparedStatement(select(func.count()).where(MATCHES_KIND))
_SELECT_VISIBLE_KINDS = PreparedStatement(
    select(_columns.kind).where(IN_CAMPAIGN, _IS_VISIBLE).distinct()
)
_SELECT_UNNUMBERED = PreparedStatement(
    select(_columns.campaign_id, _columns.kind, _columns.version, _columns.body).where(
        IN_CAMPAIGNS, _HAS_ANY_KIND, _columns.number == 0
    )
)
_SELECT_PENDING = PreparedStatement(
    select(*_BODY_COLUMNS).where(IN_CAMPAIGN, _columns.waiting).order_by(_columns.number.desc()),
    owner=_HAS_OWNER,
)
_SELECT_NEWEST_BY_TITLE = PreparedStatement(
    select(*_BODY_COLUMNS)
    .where(IN_CAMPAIGN, _HAS_TITLE_PART, _columns.waiting == bindparam("is_pending"))
    .order_by(_columns.number.desc())
    .limit(1)
)
_SELECT_VOIDED_ROLLS = PreparedStatement(
    select(marks.c.roll).where(marks.c.campaign_id == bindparam("campaign"), marks.c.kind == VOID)
)
_IS_COMPLETED = and_(
    IN_CAMPAIGN,
    _HAS_ANY_KIND,
    # SQLite uses no index for IS NOT, so it searches by kind and never reads a campaign's notes.
    _columns.waiting.is_not(True),
    _columns.name.startswith("\n"),
)
_SELECT_COMPLETED_TITLES = PreparedStatement(
    select(_columns.number, _columns.name).where(_IS_COMPLETED)
)
_SELECT_COMPLETED = PreparedStatement(select(*_BODY_COLUMNS).where(_IS_COMPLETED, _HAS_NUMBER))


def load_document[T: Document](
    tx: Transaction, campaign_id: int, document_type: type[T], number: int = 0
) -> T | None:
    """Return a document, or None if it does not exist."""
    storage_format = get_format(document_type)
    document: T | None = (
        load_cached_body(tx, campaign_id, storage_format, number)
        if number
        else load_unnumbered(tx, campaign_id, storage_format.kind)
    )
    return document


def load_unnumbered(tx: Transaction, campaign_id: int, kind: str) -> Any:
    """Return the unnumbered document of `kind`, or None. Its class is imported only if it exists.

    Every roll reads unnumbered documents, so one query loads them for the whole transaction.
    """
    # These are in the cache key, because an import may add more.
    kinds = list_imported_kinds(Document)
    if kind not in kinds:
        kinds = (*kinds, kind)

    def load_unnumbered_rows(campaign_ids: list[int]) -> dict[int, dict[str, tuple[int, str]]]:
        rows_by_campaign: dict[int, dict[str, tuple[int, str]]] = {id_: {} for id_ in campaign_ids}
        for id_, kind, version, body in tx.execute_read(
            _SELECT_UNNUMBERED, campaigns=campaign_ids, kinds=list(kinds)
        ):
            rows_by_campaign[id_][kind] = version, body
        return rows_by_campaign

    row = tx.get_or_load_batch(campaign_id, ("unnumbered", kinds), load_unnumbered_rows).get(kind)
    return get_format_by_kind(kind).decode_cached(*row) if row else None


def load_documents[T: Document](
    tx: Transaction,
    campaign_id: int,
    document_type: type[T],
    numbers: Iterable[int] | None = None,
) -> dict[int, T]:
    """Return the documents of `document_type` by number: all, or only those in `numbers`."""
    storage_format = get_format(document_type)
    rows = tx.execute_read(
        _SELECT_BY_KIND,
        campaign=campaign_id,
        kind=storage_format.kind,
        numbers=None if numbers is None else list(numbers),
    )
    return {number: storage_format.decode_payload(version, body) for number, version, body in rows}


def count_documents(tx: Transaction, campaign_id: int, document_type: type[Document]) -> int:
    kind = get_format(document_type).kind
    return int(tx.execute_read(_COUNT_BY_KIND, campaign=campaign_id, kind=kind).scalar_one())


def iter_document_pages[T: Document](
    tx: Transaction,
    campaign_id: int,
    document_type: type[T],
    viewer: Viewer,
    *,
    after: int = 0,
    until: int | None = None,
    newest_first: bool = False,
    owner_id: int | None = None,
    title: str | None = None,
) -> Iterator[dict[int, T]]:
    """Yield pages of documents by number, from above `after` up to and including `until`.

    Only those that `viewer` owns, or whose `visibility` permits `viewer`, are included.
    """
    storage_format = get_format(document_type)
    parameters = {
        "campaign": campaign_id,
        "kind": storage_format.kind,
        "owner": owner_id,
        "title": title,
        **_bind_viewer(viewer),
    }
    for page in tx.iter_pages(
        _SELECT_VISIBLE_BY_KIND,
        _columns.number,
        parameters,
        after=after,
        until=until,
        newest_first=newest_first,
    ):
        yield {
            number: storage_format.decode_payload(version, body) for number, version, body in page
        }


def _bind_viewer(viewer: Viewer) -> Row:
    visibilities = [Visibility.EVERYONE.value, *([Visibility.GMS.value] if viewer.is_gm else [])]
    return {"visibilities": visibilities, "viewer": viewer.user_id}


def list_pending_documents(
    tx: Transaction, campaign_id: int, owner_id: int | None = None
) -> list[tuple[int, Document]]:
    """Return the pending documents with their numbers, oldest first, optionally by owner."""
    rows = tx.execute_read(_SELECT_PENDING, campaign=campaign_id, owner=owner_id).all()
    tx.charge_inline_budget(sum(len(row.body) for row in rows))
    return [_deserialize_document(row) for row in reversed(rows)]


def build_roll_title(roll_numbers: Iterable[int]) -> str:
    """Return a title that indexes a document by `roll_numbers`.

    It cannot collide with a user's title, which never contains a line break.
    """
    return "".join(f"\n{number}\n" for number in roll_numbers)


def find_document_for_roll(
    tx: Transaction, campaign_id: int, roll_number: int
) -> tuple[int, Document] | None:
    """Return the number and document that a roll was made for, or None.

    The index is scanned from the newest row, so a recent document is found quickly.
    """
    title_part = build_roll_title([roll_number])
    for is_pending in (True, False):
        if row := tx.execute_read(
            _SELECT_NEWEST_BY_TITLE,
            campaign=campaign_id,
            title_part=title_part,
            is_pending=is_pending,
        ).first():
            return _deserialize_document(row)
    return None


def has_title_part(
    tx: Transaction, campaign_id: int, document_type: type[Document], part: str
) -> bool:
    """Return whether the title of any document of `document_type` contains `part`."""
    kind = get_format(document_type).kind
    rows = tx.execute_read(_SELECT_ANY_BY_TITLE, campaign=campaign_id, kind=kind, title_part=part)
    return rows.first() is not None


def list_completed_with_voided_roll(
    tx: Transaction, campaign_id: int, base_class: type
) -> list[tuple[int, Document]]:
    """Return the instances of `base_class` that are not pending but refer to a voided roll."""
    voided_numbers = {
        *map(str, tx.execute_read(_SELECT_VOIDED_ROLLS, campaign=campaign_id).scalars())
    }
    if not voided_numbers:
        return []
    kinds = [get_format(stored_class).kind for stored_class in list_stored_classes(base_class)]
    titles = tx.execute_read(_SELECT_COMPLETED_TITLES, campaign=campaign_id, kinds=kinds)
    numbers = [number for number, title in titles if not voided_numbers.isdisjoint(title.split())]
    rows = (
        tx.execute_read(_SELECT_COMPLETED, campaign=campaign_id, kinds=kinds, numbers=numbers).all()
        if numbers
        else ()
    )
    tx.charge_inline_budget(sum(len(row.body) for row in rows))
    return [*map(_deserialize_document, rows)]


def _deserialize_document(row: Any) -> tuple[int, Document]:
    return row.number, get_format_by_kind(row.kind).decode_cached(row.version, row.body)


def iter_documents(
    tx: Transaction, campaign_id: int, gm: Viewer
) -> Iterator[tuple[int, StorageFormat[Any], Any]]:
    """Yield the number, format and payload of each document that `gm` may read."""
    parameters = {"campaign": campaign_id, **_bind_viewer(gm._replace(is_gm=True))}
    for kind in sorted(tx.execute_read(_SELECT_VISIBLE_KINDS, **parameters).scalars()):
        storage_format = get_format_by_kind(kind)
        for page in tx.iter_pages(
            _SELECT_VISIBLE_BY_KIND, _columns.number, parameters | {"kind": kind}, after=-1
        ):
            yield from (
                (row.number, storage_format, storage_format.decode_payload(row.version, row.body))
                for row in page
            )


def save_document(tx: Transaction, campaign_id: int, document: Document, number: int = 0) -> None:
    document.validate(tx.campaigns.require_by_id(campaign_id))
    _replace_document(tx, campaign_id, type(document), number, document)


def delete_document(
    tx: Transaction, campaign_id: int, document_type: type[Document], number: int = 0
) -> None:
    _replace_document(tx, campaign_id, document_type, number, None)


def _replace_document(
    tx: Transaction,
    campaign_id: int,
    document_type: type[Document],
    number: int,
    body: Document | None,
) -> None:
    storage_format = get_format(document_type)
    journal = tx.get_journal(campaign_id)
    if journal and not (body and body.is_derived):
        earlier_edit = journal.documents.get((storage_format.kind, number))
        before = (
            earlier_edit.before
            if earlier_edit
            else load_document(tx, campaign_id, document_type, number)
        )
        journal.documents[storage_format.kind, number] = DocumentEdit(number, before, body)
    replace_row(tx, campaign_id, storage_format, number, body)
