"""Queries on the change history of a campaign's sheets."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from sqlalchemy import Integer, and_, bindparam, case, exists, func, or_, select

from bot.model.caller import User
from bot.model.change import BUTTON_REVERTED_KINDS, Change, ChangeKind, Edit
from bot.model.codec import Codec
from bot.model.roll import VOID
from bot.model.serialization import Versioned
from bot.model.visibility import Viewer
from bot.store.compression import compress_json, decompress_json
from bot.store.prepared import PreparedStatement, bind_list
from bot.store.schema import changes, marks
from bot.store.transaction import Row, Transaction
from bot.store.visibility_filter import IS_GM, bind_viewer, build_channel_filters

_EDITS_CODEC: Codec[tuple[Edit, ...]] = Codec(tuple[Versioned[Edit], ...])
_columns = changes.c
_SUMMARY_COLUMNS = [
    *(column for column in _columns if column.name not in ("edits", "first_edit")),
    func.coalesce(_columns.first_edit, _columns.edits).label("edits"),
]
_IN_CAMPAIGN = _columns.campaign_id == bindparam("campaign")
_HAS_NUMBER = _columns.number.in_(bind_list("numbers"))
_IS_AFTER = _columns.number > bindparam("after")
_IS_OWN = _columns.by_id == bindparam("viewer")
_IS_ACCESSIBLE = and_(_IN_CAMPAIGN, or_(~_columns.private, _IS_OWN))
_VISIBLE_EDIT_COUNT = case((IS_GM, _columns.edit_count), else_=_columns.open_edits)
_IS_FULLY_VISIBLE = _columns.edit_count == _VISIBLE_EDIT_COUNT

_SELECT_BY_NUMBER = PreparedStatement(
    select(changes).where(_IN_CAMPAIGN, _HAS_NUMBER).order_by(_columns.number),
    max_edit_count=_columns.edit_count <= bindparam("max_edit_count"),
)
# With ORDER BY, SQLite would scan all of the campaign's changes and not use `ix_changes_roll`.
_SELECT_BY_ROLL = PreparedStatement(
    select(changes).where(_IN_CAMPAIGN, _columns.roll == bindparam("roll"))
)
_SELECT_REFUNDS = PreparedStatement(
    select(changes).where(
        _IN_CAMPAIGN, _IS_AFTER, _columns.kind == ChangeKind.FINAL.value, _columns.roll.is_not(None)
    )
)
_SELECT_FULLY_VISIBLE = PreparedStatement(
    select(changes).where(_IS_ACCESSIBLE, _IS_FULLY_VISIBLE),
    access_filters=build_channel_filters(
        changes, lambda is_viewable: or_(_IS_OWN, _columns.channel_id.is_(None), is_viewable)
    ),
    numbers=_HAS_NUMBER,
    author=_columns.by_id == bindparam("author"),
    until=_columns.number <= bindparam("until"),
)
_SELECT_PARTLY_VISIBLE = _SELECT_FULLY_VISIBLE.replace_statement(
    select(changes).where(_IS_ACCESSIBLE, _VISIBLE_EDIT_COUNT > 0)
)
_SELECT_RECENT_SUMMARIES = _SELECT_FULLY_VISIBLE.replace_statement(
    select(*_SUMMARY_COLUMNS, _VISIBLE_EDIT_COUNT.label("seen"))
    .where(_IS_ACCESSIBLE, _VISIBLE_EDIT_COUNT > 0, _IS_AFTER)
    .order_by(_columns.number.desc())
    .limit(bindparam("max_count", type_=Integer))
)
_SELECT_LAST_ACTIVE = PreparedStatement(
    select(changes)
    .where(
        _IN_CAMPAIGN,
        _IS_AFTER,
        _IS_OWN,
        ~_columns.undone,
        ~exists().where(
            marks.c.campaign_id == bindparam("campaign"),
            marks.c.roll == _columns.roll,
            marks.c.kind == VOID,
        ),
        _columns.kind.not_in([kind.value for kind in BUTTON_REVERTED_KINDS]),
        or_(_IS_FULLY_VISIBLE, _columns.kind == ChangeKind.SPEND.value),
    )
    .order_by(_columns.number.desc())
    .limit(1)
)
_UPDATE = PreparedStatement(changes.update().where(_IN_CAMPAIGN, _HAS_NUMBER))


def add_change(tx: Transaction, campaign_id: int, change: Change) -> None:
    """Validate and insert `change`, and record it in the undo journal."""
    change.validate(tx.campaigns.require_by_id(campaign_id))
    tx.insert_rows(changes, [serialize_change(campaign_id, change)])
    if journal := tx.get_journal(campaign_id):
        journal.changes.append(change)


def set_undone(tx: Transaction, campaign_id: int, number: int, undone: bool) -> None:
    tx.execute_write(_UPDATE, campaign=campaign_id, numbers=[number], undone=undone)


def set_roll(tx: Transaction, campaign_id: int, numbers: Collection[int], roll_number: int) -> None:
    """Attribute the changes with `numbers` to another roll."""
    if numbers:
        tx.execute_write(_UPDATE, campaign=campaign_id, numbers=numbers, roll=roll_number)


def list_changes_for_roll(tx: Transaction, campaign_id: int, roll_number: int) -> list[Change]:
    rows = tx.execute_read(_SELECT_BY_ROLL, campaign=campaign_id, roll=roll_number)
    return [_deserialize_change(tx, row) for row in sorted(rows, key=attrgetter("number"))]


def load_visible_change(
    tx: Transaction, campaign_id: int, viewer: Viewer, number: int
) -> Change | None:
    """Return change `number`, or None unless `viewer` may see all of its edits."""
    row = tx.execute_read(
        _SELECT_FULLY_VISIBLE, **bind_viewer(campaign_id, viewer), numbers=[number]
    ).first()
    return _deserialize_with_budget(tx, row) if row else None


def load_changes(tx: Transaction, campaign_id: int, numbers: Sequence[int]) -> list[Change]:
    """Return the changes with `numbers`, oldest first, with no visibility check."""
    rows = tx.execute_read(_SELECT_BY_NUMBER, campaign=campaign_id, numbers=numbers)
    return [_deserialize_with_budget(tx, row) for row in rows]


def load_change(
    tx: Transaction, campaign_id: int, number: int, max_edit_count: int | None = None
) -> Change | None:
    """Return change `number` unless it exceeds `max_edit_count`, with no visibility check."""
    row = tx.execute_read(
        _SELECT_BY_NUMBER, campaign=campaign_id, numbers=[number], max_edit_count=max_edit_count
    ).first()
    return _deserialize_with_budget(tx, row) if row else None


def list_refunds_after(tx: Transaction, campaign_id: int, number: int) -> list[Change]:
    """Return the changes that voids have made since change `number`."""
    rows = tx.execute_read(_SELECT_REFUNDS, campaign=campaign_id, after=number)
    return [_deserialize_with_budget(tx, row) for row in rows]


def find_edit(tx: Transaction, campaign_id: int, number: int, character_number: int) -> Edit | None:
    """Return the edit that change `number` made to a character, or None."""
    change = load_change(tx, campaign_id, number)
    edits = change.edits if change else ()
    return next((edit for edit in edits if edit.character == character_number), None)


def list_recent_changes(
    tx: Transaction,
    campaign_id: int,
    viewer: Viewer,
    max_count: int,
    author_id: int | None = None,
    before: int | None = None,
    after: int = 0,
) -> list[tuple[Change, int]]:
    """Return pairs of a change and the number of its edits that `viewer` may know of.

    The newest is first, and only the first edit of each change is loaded. A change is omitted if
    none of those edits had an effect.
    """
    parameters = bind_viewer(campaign_id, viewer) | {"author": author_id, "after": after}
    summaries: list[tuple[Change, int]] = []
    while missing_count := max_count - len(summaries):
        until = before - 1 if before else None
        rows = tx.execute_read(
            _SELECT_RECENT_SUMMARIES, **parameters, until=until, max_count=missing_count
        ).all()
        summaries += filter(None, (_summarize_change(tx, campaign_id, row) for row in rows))
        if len(rows) < missing_count:
            break
        before = rows[-1].number
    return summaries


def _summarize_change(tx: Transaction, campaign_id: int, row: Any) -> tuple[Change, int] | None:
    change = _deserialize_with_budget(tx, row)
    if change.edits[0].has_effect:
        return change, row.seen
    if row.seen > 1:
        [change] = load_changes(tx, campaign_id, [change.number])
    edits = tuple(edit for edit in change.edits[: row.seen] if edit.has_effect)
    return (replace(change, edits=edits[:1]), len(edits)) if edits else None


def find_last_active_change(
    tx: Transaction, campaign_id: int, viewer: Viewer, after: int
) -> Change | None:
    """Return the viewer's last change above number `after` that is not undone or voided.

    A spend is returned even if it is hidden from the viewer, so that `/undo` refuses it instead of
    undoing an earlier change.
    """
    row = tx.execute_read(
        _SELECT_LAST_ACTIVE,
        campaign=campaign_id,
        viewer=viewer.user_id,
        is_gm=viewer.is_gm,
        after=after,
    ).first()
    return _deserialize_with_budget(tx, row) if row else None


def iter_changes(tx: Transaction, campaign_id: int, viewer: Viewer) -> Iterator[Change]:
    """Yield the changes whose edits are all visible to `viewer`, oldest first."""
    pages = tx.iter_pages(_SELECT_FULLY_VISIBLE, _columns.number, bind_viewer(campaign_id, viewer))
    return (_deserialize_change(tx, row) for page in pages for row in page)


def iter_visible_edits(
    tx: Transaction, campaign_id: int, viewer: Viewer, after: int, until: int
) -> Iterator[Edit]:
    """Yield the edits that `viewer` may see, of the changes above `after` and up to `until`."""
    parameters = bind_viewer(campaign_id, viewer)
    for page in tx.iter_pages(
        _SELECT_PARTLY_VISIBLE, _columns.number, parameters, after=after, until=until
    ):
        for row in page:
            edits = _deserialize_change(tx, row).edits
            yield from edits if viewer.is_gm else edits[: row.open_edits]


def _deserialize_with_budget(tx: Transaction, row: Any) -> Change:
    tx.charge_inline_budget(len(row.edits))
    return _deserialize_change(tx, row)


def _deserialize_change(tx: Transaction, row: Any) -> Change:
    author = User(row.by_id, row.by_name)
    edits = _EDITS_CODEC.decode_json(decompress_json(tx, row.edits))
    return Change(
        row.number,
        author,
        row.at,
        row.why,
        ChangeKind(row.kind),
        row.open_edits,
        edits,
        row.undone,
        row.roll,
        row.private,
        row.channel_id,
        row.shown_through,
    )


def serialize_change(campaign_id: int, change: Change) -> Row:
    return {
        "campaign_id": campaign_id,
        "number": change.number,
        "by_id": change.by.id,
        "by_name": change.by.name,
        "at": change.at,
        "why": change.why,
        "kind": change.kind.value,
        "open_edits": change.open_edits,
        "edits": compress_json(_EDITS_CODEC.encode_json(change.edits)),
        "first_edit": _EDITS_CODEC.encode_json(change.edits[:1]) if change.edits[1:] else None,
        "edit_count": len(change.edits),
        "undone": change.undone,
        "roll": change.roll,
        "private": change.private,
        "channel_id": change.channel_id,
        "shown_through": change.shown_through,
    }
