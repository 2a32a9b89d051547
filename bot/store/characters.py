"""Queries on characters, and on each user's active character.

The shared sheet is a row of the same table. Listings and searches omit it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import BigInteger, and_, bindparam, func, or_, select, true

from bot.model.caller import User
from bot.model.character import SHARED_NAME, SHARED_SYSTEM, Character, CharacterInfo
from bot.model.serialization import VersionedCodec
from bot.model.sheet import Sheet
from bot.model.visibility import Viewer
from bot.store.prepared import LIKE_ESCAPE, PreparedStatement, bind_list, escape_like
from bot.store.rolls import build_public_roll_filter
from bot.store.schema import campaigns, characters, rolls, seats
from bot.store.transaction import Row, Transaction
from bot.store.visibility_filter import bind_viewer, build_channel_filters
from rules import names

_SHEET_CODEC = VersionedCodec(Sheet)
_columns = characters.c
_INFO_COLUMNS = (
    _columns.number,
    _columns.name,
    _columns.system,
    _columns.owner_id,
    _columns.owner_name,
    _columns.npc,
    _columns.known,
    _columns.retired,
)
_ALL_COLUMNS = (*_INFO_COLUMNS, _columns.revision, _columns.sheet, _columns.stamp)
_IN_CAMPAIGN = _columns.campaign_id == bindparam("campaign")
_IS_SHARED = _columns.system == SHARED_SYSTEM
_IS_LISTED = and_(_IN_CAMPAIGN, ~_IS_SHARED)
_HAS_NUMBER = _columns.number.in_(bind_list("numbers"))
_SELECT_BY_NUMBER = PreparedStatement(select(*_ALL_COLUMNS).where(_IN_CAMPAIGN, _HAS_NUMBER))
_SELECT_INFO_BY_NUMBER = PreparedStatement(select(*_INFO_COLUMNS).where(_IN_CAMPAIGN, _HAS_NUMBER))
_SELECT_SHARED = PreparedStatement(
    select(*_ALL_COLUMNS).where(
        _IN_CAMPAIGN, _columns.key == names.normalize_name(SHARED_NAME), _IS_SHARED
    )
)
_SELECT_ALL = PreparedStatement(
    select(*_ALL_COLUMNS).where(_IN_CAMPAIGN), omit_npcs=~_columns.npc, omit_shared=~_IS_SHARED
)
_SELECT_NEWEST_OWNED = PreparedStatement(
    select(*_ALL_COLUMNS)
    .where(_IN_CAMPAIGN, _columns.owner_id == bindparam("owner"), ~_columns.retired)
    .order_by(_columns.number.desc())
    .limit(1)
)
_SELECT_LAST_CHANGED_OWNED = PreparedStatement(
    select(*_INFO_COLUMNS)
    .where(_IN_CAMPAIGN, _columns.owner_id == bindparam("owner"), ~_columns.retired)
    .order_by(_columns.revision.desc(), _columns.number)
    .limit(bindparam("max_count", type_=BigInteger))
)
_SELECT_UNRETIRED_NUMBERS = PreparedStatement(
    select(_columns.number)
    .where(_IS_LISTED, ~_columns.retired)
    .order_by(_columns.npc, _columns.key, _columns.number),
    omit_npcs=~_columns.npc,
)
_SELECT_KNOWN = PreparedStatement(
    select(*_INFO_COLUMNS)
    .where(_IS_LISTED)
    .order_by(_columns.key)
    .limit(bindparam("max_count", type_=BigInteger))
    .offset(bindparam("offset", type_=BigInteger)),
    access_filters={
        **build_channel_filters(
            rolls,
            lambda is_viewable: or_(
                _columns.known,
                build_public_roll_filter(_columns.campaign_id, _columns.number, is_viewable),
            ),
        ),
        "all_channels": _columns.known,
        "all_characters": true(),
    },
    keys=_columns.key.in_(bind_list("keys")),
    numbers=_HAS_NUMBER,
    key_prefix=_columns.key.startswith(bindparam("key_prefix"), escape=LIKE_ESCAPE),
    key_substring=_columns.key.contains(bindparam("key_substring"), escape=LIKE_ESCAPE),
    owner=_columns.owner_id == bindparam("owner"),
    retired=_columns.retired == bindparam("retired"),
    npc=_columns.npc == bindparam("npc"),
    system=_columns.system == bindparam("system"),
)
_SELECT_KNOWN_NAMES = _SELECT_KNOWN.replace_statement(
    select(_columns.key, _columns.name).where(_IS_LISTED)
)
_SELECT_KNOWN_SYSTEMS = _SELECT_KNOWN.replace_statement(
    select(_columns.system).where(_IS_LISTED).distinct()
)
_COUNT_KNOWN = _SELECT_KNOWN.replace_statement(select(func.count()).where(_IS_LISTED))
_UPDATE = PreparedStatement(
    characters.update().where(_IN_CAMPAIGN, _columns.number == bindparam("which"))
)
_DELETE = PreparedStatement(characters.delete().where(_IN_CAMPAIGN, _HAS_NUMBER))

_HAS_PERSON = seats.c.person_id.in_(bind_list("people"))
_SELECT_ACTIVE = PreparedStatement(
    select(seats.c.campaign_id, seats.c.person_id, *_ALL_COLUMNS)
    .join_from(seats, characters)
    .where(seats.c.campaign_id.in_(bind_list("campaigns")), _HAS_PERSON)
)
_SELECT_ACTIVE_NUMBERS = PreparedStatement(
    select(seats.c.person_id, seats.c.character)
    .where(seats.c.campaign_id == bindparam("campaign"))
    .order_by(seats.c.person_id)
)
_DELETE_ACTIVE = PreparedStatement(
    seats.delete().where(seats.c.campaign_id == bindparam("campaign"), _HAS_PERSON)
)


def load_character(tx: Transaction, campaign_id: int, number: int) -> Character | None:
    return next(iter(load_characters(tx, campaign_id, [number])), None)


def load_characters(tx: Transaction, campaign_id: int, numbers: Iterable[int]) -> list[Character]:
    rows = tx.execute_read(_SELECT_BY_NUMBER, campaign=campaign_id, numbers=list(numbers)).all()
    tx.charge_inline_budget(sum(len(row.sheet) for row in rows))
    return [*map(_deserialize_character, rows)]


def load_shared_sheet(tx: Transaction, campaign_id: int) -> Character | None:
    row = tx.execute_read(_SELECT_SHARED, campaign=campaign_id).first()
    tx.charge_inline_budget(len(row.sheet) if row else 0)
    return _deserialize_character(row) if row else None


def iter_characters(
    tx: Transaction, campaign_id: int, *, include_npcs: bool, include_shared: bool = False
) -> Iterator[Character]:
    parameters = {
        "campaign": campaign_id,
        "omit_npcs": not include_npcs or None,
        "omit_shared": not include_shared or None,
    }
    pages = tx.iter_pages(_SELECT_ALL, _columns.number, parameters)
    return map(_deserialize_character, chain.from_iterable(pages))


def get_active_character(tx: Transaction, campaign_id: int, person_id: int) -> Character | None:
    """Return the active character of `person_id`, who must be a caller of `tx`."""

    def load_active_rows(campaign_ids: list[int]) -> Mapping[int, Mapping[int, Any]]:
        user_ids = list({caller.user.id for caller in tx.callers})
        rows_by_campaign: dict[int, dict[int, Any]] = {id_: {} for id_ in campaign_ids}
        for id_, user_id, *row in tx.execute_read(
            _SELECT_ACTIVE, campaigns=campaign_ids, people=user_ids
        ):
            rows_by_campaign[id_][user_id] = row
        return rows_by_campaign

    row = tx.get_or_load_batch(campaign_id, "seats", load_active_rows).get(person_id)
    return _deserialize_character(row) if row else None


def find_newest_owned(tx: Transaction, campaign_id: int, person_id: int) -> Character | None:
    """Return the newest unretired character that `person_id` owns."""
    row = tx.execute_read(_SELECT_NEWEST_OWNED, campaign=campaign_id, owner=person_id).first()
    return _deserialize_character(row) if row else None


def list_last_changed_owned(
    tx: Transaction, campaign_id: int, person_id: int, max_count: int
) -> list[CharacterInfo]:
    """Return up to `max_count` unretired characters of `person_id`, the last changed first."""
    rows = tx.execute_read(
        _SELECT_LAST_CHANGED_OWNED, campaign=campaign_id, owner=person_id, max_count=max_count
    )
    return [CharacterInfo(*_deserialize_info(row)) for row in rows]


def list_owned_in_all_campaigns(
    tx: Transaction, person_id: int
) -> list[tuple[int, str, CharacterInfo]]:
    """Return the campaign id, campaign name and info of each character of `person_id`."""
    query = select(campaigns.c.id, campaigns.c.name, *_INFO_COLUMNS).join_from(
        characters, campaigns
    )
    query = query.where(_columns.owner_id == person_id, campaigns.c.importing_since.is_(None))
    rows = tx.execute_read(query.order_by(_columns.campaign_id.desc(), _columns.number))
    return [(id_, name, CharacterInfo(*_deserialize_info(row))) for id_, name, *row in rows]


def list_characters(
    tx: Transaction,
    campaign_id: int,
    viewer: Viewer,
    *,
    keys: Iterable[str] | None = None,
    numbers: Iterable[int] | None = None,
    key_prefix: str = "",
    key_substring: str = "",
    owner_id: int | None = None,
    retired: bool | None = None,
    npc: bool | None = None,
    max_count: int | None = None,
    offset: int = 0,
) -> list[CharacterInfo]:
    """Return the characters known to `viewer` that match every filter, sorted by name."""
    rows = tx.execute_read(
        _SELECT_KNOWN,
        **_bind_known(campaign_id, viewer),
        keys=None if keys is None else list(keys),
        numbers=None if numbers is None else list(numbers),
        key_prefix=escape_like(key_prefix) if key_prefix else None,
        key_substring=escape_like(key_substring) if key_substring else None,
        owner=owner_id,
        retired=retired,
        npc=npc,
        max_count=2**62 if max_count is None else max_count,
        offset=offset,
    )
    return [CharacterInfo(*_deserialize_info(row)) for row in rows]


def load_character_infos(
    tx: Transaction, campaign_id: int, numbers: list[int]
) -> list[CharacterInfo]:
    """Return the characters with `numbers`, without sheets and with no visibility check."""
    rows = tx.execute_read(_SELECT_INFO_BY_NUMBER, campaign=campaign_id, numbers=numbers)
    return [CharacterInfo(*_deserialize_info(row)) for row in rows]


def list_unretired_numbers(
    tx: Transaction, campaign_id: int, *, include_npcs: bool
) -> Sequence[int]:
    """Return the numbers of unretired characters, sorted by name with NPCs last."""
    rows = tx.execute_read(
        _SELECT_UNRETIRED_NUMBERS, campaign=campaign_id, omit_npcs=not include_npcs or None
    )
    return rows.scalars().all()


def is_known(tx: Transaction, campaign_id: int, viewer: Viewer, number: int) -> bool:
    rows = tx.flush_and_read(_COUNT_KNOWN, **_bind_known(campaign_id, viewer), numbers=[number])
    return bool(rows.scalar_one())


def get_known_names(tx: Transaction, campaign_id: int, viewer: Viewer) -> dict[str, str]:
    """Return the names of the characters known to `viewer`, by normalized key."""
    return dict(tx.execute_read(_SELECT_KNOWN_NAMES, **_bind_known(campaign_id, viewer)).all())


def list_systems(tx: Transaction, campaign_id: int, viewer: Viewer) -> list[str]:
    """Return the distinct game systems of the characters known to `viewer`."""
    rows = tx.execute_read(_SELECT_KNOWN_SYSTEMS, **_bind_known(campaign_id, viewer))
    return list(rows.scalars())


def count_characters(
    tx: Transaction, campaign_id: int, viewer: Viewer, system: str | None = None
) -> int:
    """Count the characters known to `viewer`, optionally in one `system`."""
    rows = tx.execute_read(_COUNT_KNOWN, **_bind_known(campaign_id, viewer), system=system or None)
    return int(rows.scalar_one())


def count_hidden(tx: Transaction, campaign_id: int) -> int:
    query = select(func.count()).where(_IN_CAMPAIGN, ~_columns.known)
    return int(tx.execute_read(query, campaign=campaign_id).scalar_one())


def insert_characters(
    tx: Transaction, campaign_id: int, new_characters: Iterable[Character]
) -> None:
    if rows := [serialize_character(campaign_id, character) for character in new_characters]:
        tx.insert_rows(characters, rows)
        tx.invalidate_cache(campaign_id)


def update_characters(
    tx: Transaction, campaign_id: int, pairs: Iterable[tuple[Character, Character]]
) -> None:
    """Update only the columns that differ in each (before, after) pair.

    SQLite rebuilds the index entry of every column that an UPDATE sets.
    """
    rows_by_columns = defaultdict(list)
    for before, after in pairs:
        row = dict(
            sorted(
                _serialize_without_sheet(after).items() - _serialize_without_sheet(before).items()
            )
        )
        if after.sheet != before.sheet:
            row["sheet"] = after.sheet.encode_json(previous=before.sheet)
        if row:
            rows_by_columns[tuple(row)].append(
                {"campaign": campaign_id, "which": after.number, **row}
            )
    for rows in rows_by_columns.values():
        tx.execute_many(_UPDATE, rows)
        tx.invalidate_cache(campaign_id)


def delete_characters(tx: Transaction, campaign_id: int, numbers: list[int]) -> None:
    if numbers:
        tx.execute_write(_DELETE, campaign=campaign_id, numbers=numbers)
        tx.invalidate_cache(campaign_id)


def set_active_characters(
    tx: Transaction, campaign_id: int, numbers_by_user: Mapping[int, int]
) -> None:
    """Set active characters from a mapping of user id to character number."""
    if numbers_by_user:
        if journal := tx.get_journal(campaign_id):
            journal.active_after |= numbers_by_user
            if journal.active_before is None:
                journal.active_before = get_active_numbers(tx, campaign_id)
        tx.execute_write(_DELETE_ACTIVE, campaign=campaign_id, people=numbers_by_user.keys())
        rows = [
            {"campaign_id": campaign_id, "person_id": person_id, "character": number}
            for person_id, number in numbers_by_user.items()
        ]
        tx.insert_rows(seats, rows)
        tx.invalidate_cache(campaign_id)


def get_active_numbers(tx: Transaction, campaign_id: int) -> dict[int, int]:
    """Return each user's active character number, by user id."""
    return dict(tx.execute_read(_SELECT_ACTIVE_NUMBERS, campaign=campaign_id).all())


def _bind_known(campaign_id: int, viewer: Viewer) -> Row:
    """Return the parameters that restrict `_SELECT_KNOWN` to what `viewer` knows."""
    if viewer.is_gm:
        return {"campaign": campaign_id, "all_characters": True}
    return bind_viewer(campaign_id, viewer)


def _deserialize_info(row: Any) -> tuple[int, str, str, User | None, bool, bool, bool]:
    number, name, system, owner_id, owner_name, is_npc, is_known, is_retired = row[:8]
    owner = None if owner_id is None else User(owner_id, owner_name)
    return number, name, system, owner, is_npc, is_known, is_retired


def _deserialize_character(row: Any) -> Character:
    return Character(
        *_deserialize_info(row),
        revision=row[8],
        sheet=_SHEET_CODEC.decode_cached(row[9]),
        stamp=row[10] or 0,
    )


def serialize_character(campaign_id: int, character: Character) -> Row:
    keys = {"campaign_id": campaign_id, "number": character.number}
    return {
        **keys,
        **_serialize_without_sheet(character),
        "sheet": character.sheet.encode_json(),
    }


def _serialize_without_sheet(character: Character) -> Row:
    owner = character.owner
    return {
        "name": character.name,
        "key": names.normalize_name(character.name),
        "system": character.system,
        "owner_id": owner and owner.id,
        "owner_name": owner and owner.name,
        "npc": character.npc,
        "known": character.known,
        "retired": character.retired,
        "revision": character.revision,
        "stamp": character.stamp,
    }
