"""Queries on the roll log. Every query that returns a roll filters by viewer."""

from bisect import bisect_left
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, and_, bindparam, exists, func, or_, select

from bot.model.caller import User
from bot.model.roll import AMEND, REVEAL, VOID, Roll, RollEvent
from bot.model.serialization import get_format
from bot.model.visibility import GM_VISIBLE_SECRETS, ROLLER_VISIBLE_SECRETS, Viewer
from bot.store.prepared import PreparedStatement, bind_list
from bot.store.roll_rows import (
    deserialize_event,
    deserialize_roll,
    serialize_event,
    serialize_roll,
)
from bot.store.schema import marks, rolls
from bot.store.transaction import Transaction
from bot.store.visibility_filter import IS_GM, bind_viewer, build_channel_filters

_columns = rolls.c
_MAX_AUTOCOMPLETE_RESULT_LENGTH = 3_000
# A longer result rarely repeats, so it is not worth caching.
_MAX_CACHED_RESULT_LENGTH, _MAX_CACHE_ENTRIES = 1_000, 64_000


class RollHeader(NamedTuple):
    """The columns of a roll that are independent of its dice and result."""

    number: int
    at: int
    scene: int
    roller_id: int
    roller_name: str
    channel_id: int
    shown_through: int | None
    character: int | None
    character_name: str | None
    comment: str | None


def _build_column_getter(*names: str) -> Callable[[Any], tuple[Any, ...]]:
    # Access by index is many times faster than access by name.
    return itemgetter(*map(_columns.keys().index, names))


_HEADER_GETTER = _build_column_getter(*RollHeader._fields)
_OUTCOME_GETTER = _build_column_getter(
    "result", "draws", "kind", "version", "secret", "redaction", "origin", "imported", "asked"
)


def build_event_filter(kind: str | None = None) -> ColumnElement[bool]:
    """Return the SQL condition that a roll has an event, of `kind` if that is given."""
    same_roll = and_(marks.c.campaign_id == _columns.campaign_id, marks.c.roll == _columns.number)
    return exists().where(same_roll, *([marks.c.kind == kind] if kind else []))


_IS_PUBLIC = or_(_columns.secret.is_(None), build_event_filter(REVEAL))
_IN_CAMPAIGN = _columns.campaign_id == bindparam("campaign")
_HAS_NUMBER = _columns.number.in_(bind_list("numbers"))
_IS_OWN = _columns.roller_id == bindparam("viewer")
_IS_VISIBLE = or_(
    _IS_PUBLIC,
    and_(_IS_OWN, _columns.secret.in_(ROLLER_VISIBLE_SECRETS)),
    and_(IS_GM, _columns.secret.in_(GM_VISIBLE_SECRETS)),
)
_CHANNEL_FILTERS = build_channel_filters(rolls, lambda is_viewable: or_(_IS_OWN, is_viewable))
_SELECT_VISIBLE_BY_NUMBER = PreparedStatement(
    select(rolls).where(_IN_CAMPAIGN, _IS_VISIBLE, _HAS_NUMBER).order_by(_columns.number),
    access_filters=_CHANNEL_FILTERS,
)
SELECT_VISIBLE = PreparedStatement(
    select(rolls).where(_IN_CAMPAIGN, _IS_VISIBLE),
    # A listing omits even the viewer's own rolls from other channels.
    access_filters={
        **_CHANNEL_FILTERS,
        "only_channel": _columns.channel_id == bindparam("only_channel"),
    },
    roller=_columns.roller_id == bindparam("roller"),
    character=_columns.character == bindparam("character"),
    scene=_columns.scene == bindparam("scene"),
)
_SELECT_RECENT_NUMBERS = SELECT_VISIBLE.replace_statement(
    SELECT_VISIBLE.statement.with_only_columns(_columns.number)
    .order_by(_columns.number.desc())
    .limit(bindparam("max_count", type_=Integer))
    .offset(bindparam("offset", type_=Integer))
)
_SELECT_SMALL = PreparedStatement(
    select(rolls)
    .where(
        _IN_CAMPAIGN, _HAS_NUMBER, func.length(_columns.result) < _MAX_AUTOCOMPLETE_RESULT_LENGTH
    )
    .order_by(_columns.number.desc())
)
_SELECT_ROLLERS = PreparedStatement(
    select(_columns.number, _columns.roller_id, _columns.roller_name)
    .where(_IN_CAMPAIGN, _HAS_NUMBER, ~build_event_filter(VOID))
    .order_by(_columns.number)
)
_SELECT_NEXT_SCENE = PreparedStatement(
    select(_columns.scene)
    .where(_IN_CAMPAIGN, _columns.number >= bindparam("low"))
    .order_by(_columns.number)
    .limit(1)
)
_SELECT_ANY_PUBLIC = PreparedStatement(
    select(_columns.number)
    .where(_IN_CAMPAIGN, _columns.character == bindparam("character"), _IS_PUBLIC)
    .limit(1)
)
_SELECT_ANY_CHARACTER = PreparedStatement(
    select(_columns.character)
    .where(_IN_CAMPAIGN, _columns.character.in_(bind_list("characters")))
    .limit(1)
)
_SELECT_ANY_LATER = PreparedStatement(
    select(_columns.number)
    .where(
        _IN_CAMPAIGN,
        _columns.number > bindparam("after"),
        _columns.kind == bindparam("kind"),
        ~build_event_filter(AMEND),
        ~build_event_filter(VOID),
    )
    .limit(1),
    character=_columns.character == bindparam("character"),
    roller=and_(_columns.roller_id == bindparam("roller"), _columns.character.is_(None)),
)
_SELECT_EVENTS = PreparedStatement(
    select(marks.c.roll, marks.c.kind, marks.c.body)
    .where(marks.c.campaign_id == bindparam("campaign"))
    .order_by(marks.c.roll, marks.c.position),
    numbers=marks.c.roll.in_(bind_list("numbers")),
    low=marks.c.roll.between(bindparam("low"), bindparam("high")),
)
_MATCHES_ROLL = marks.c.campaign_id == bindparam("campaign"), marks.c.roll == bindparam("number")
_SELECT_VOID = PreparedStatement(select(marks.c.roll).where(*_MATCHES_ROLL, marks.c.kind == VOID))
_UPDATE_EVENT = PreparedStatement(
    marks.update().where(*_MATCHES_ROLL, marks.c.position == bindparam("index"))
)


def build_public_roll_filter(
    campaign_id: Any, character: Any, is_viewable: ColumnElement[bool]
) -> ColumnElement[bool]:
    """Return the SQL condition that `character` has a public roll that matches `is_viewable`."""
    return exists().where(
        _columns.campaign_id == campaign_id,
        _columns.character == character,
        _IS_PUBLIC,
        is_viewable,
    )


def add_roll(tx: Transaction, campaign_id: int, roll: Roll) -> None:
    """Validate and stage `roll`, and record it in the undo journal."""
    roll.validate(tx.campaigns.require_by_id(campaign_id))
    tx.stage_roll(serialize_roll(campaign_id, roll))
    if journal := tx.get_journal(campaign_id):
        journal.rolls.append(roll)


def add_event(tx: Transaction, campaign_id: int, roll: Roll, event: RollEvent) -> None:
    """Validate `event`, append it to `roll`, and record it in the undo journal."""
    event.validate()
    tx.insert_rows(marks, [serialize_event(campaign_id, roll.number, len(roll.marks), event)])
    if journal := tx.get_journal(campaign_id):
        journal.roll_events.append((roll, event))


def replace_event(
    tx: Transaction, campaign_id: int, roll_number: int, index: int, event: RollEvent
) -> None:
    """Overwrite the roll's event at `index`."""
    row = serialize_event(campaign_id, roll_number, index, event)
    tx.execute_write(_UPDATE_EVENT, campaign=campaign_id, number=roll_number, index=index, **row)


def move_to_scene(tx: Transaction, campaign_id: int, scene: int, after: int) -> None:
    """Put the rolls numbered above `after` in `scene`, because the scene after it was undone."""
    conditions = (
        _columns.campaign_id == campaign_id,
        _columns.number > after,
        _columns.scene > scene,
    )
    tx.execute_write(rolls.update().where(*conditions).values(scene=scene))


def load_rolls(
    tx: Transaction, campaign_id: int, viewer: Viewer, numbers: Sequence[int]
) -> list[Roll]:
    """Return the rolls with `numbers` that `viewer` may see, oldest first."""
    rows = tx.flush_and_read(
        _SELECT_VISIBLE_BY_NUMBER, **bind_viewer(campaign_id, viewer), numbers=numbers
    )
    return _deserialize_with_events(tx, campaign_id, rows.all())


def list_rollers(
    tx: Transaction, campaign_id: int, numbers: Sequence[int]
) -> list[tuple[int, User]]:
    """Return the number and roller of each roll in `numbers` that is not void."""
    rows = tx.flush_and_read(_SELECT_ROLLERS, campaign=campaign_id, numbers=numbers)
    return [(number, User(id_, name)) for number, id_, name in rows]


def list_recent_rolls(
    tx: Transaction,
    campaign_id: int,
    viewer: Viewer,
    max_count: int,
    *,
    roller_id: int | None = None,
    character: int | None = None,
    scene: int | None = None,
    before: int | None = None,
    after: int = 0,
) -> list[Roll]:
    """Return up to `max_count` visible rolls that match every filter, newest first."""
    if scene:
        after = max(after, _find_scene_start(tx, campaign_id, scene) - 1)
        end_number = _find_scene_start(tx, campaign_id, scene + 1)
        before = min(before or end_number, end_number)
    parameters = bind_viewer(campaign_id, viewer) | {
        "roller": roller_id,
        "character": character or None,
        "scene": scene or None,
    }
    pages = tx.iter_pages(
        SELECT_VISIBLE,
        _columns.number,
        parameters,
        after=after,
        until=before - 1 if before else None,
        newest_first=True,
        max_rows=max_count,
    )
    return [roll for page in pages for roll in _deserialize_with_events(tx, campaign_id, page)]


def _find_scene_start(tx: Transaction, campaign_id: int, scene: int) -> int:
    """Return the roll number at which `scene` starts.

    Scene numbers never decrease, so a binary search needs no index.
    """

    def has_scene_started(number: int) -> bool:
        roll_scene = tx.flush_and_read(
            _SELECT_NEXT_SCENE, campaign=campaign_id, low=number
        ).scalar()
        return roll_scene is None or roll_scene >= scene

    numbers = range(tx.campaigns.require_by_id(campaign_id).last_roll + 1)
    return bisect_left(numbers, True, key=has_scene_started)


def list_autocomplete_rolls(
    tx: Transaction, campaign_id: int, viewer: Viewer, max_count: int
) -> list[Roll]:
    """Return the viewer's recent rolls without their events, omitting very large results."""
    numbers = _list_recent_numbers(tx, campaign_id, viewer, viewer.user_id, max_count)
    rows = tx.execute_read(_SELECT_SMALL, campaign=campaign_id, numbers=numbers)
    return [deserialize_roll(row, ()) for row in rows]


def _list_recent_numbers(
    tx: Transaction,
    campaign_id: int,
    viewer: Viewer,
    roller_id: int | None,
    max_count: int,
    offset: int = 0,
) -> Sequence[int]:
    parameters = bind_viewer(campaign_id, viewer) | {"roller": roller_id}
    rows = tx.flush_and_read(
        _SELECT_RECENT_NUMBERS, **parameters, max_count=max_count, offset=offset
    )
    return rows.scalars().all()


def iter_rendered_rolls[T](
    tx: Transaction,
    campaign_id: int,
    viewer: Viewer,
    roller_id: int | None,
    after: int,
    render_roll: Callable[[Roll], T],
) -> Iterator[tuple[RollHeader, T]]:
    """Yield each roll's header, and the value that `render_roll` returns for it.

    Values are cached by outcome, so `render_roll` must not depend on any `RollHeader` field.
    """
    cache = OrderedDict[object, T]()
    parameters = bind_viewer(campaign_id, viewer) | {"roller": roller_id}
    for page in tx.iter_pages(SELECT_VISIBLE, _columns.number, parameters, after=after):
        events_by_roll = load_events(tx, campaign_id, low=page[0].number, high=page[-1].number)
        for row in page:
            header, outcome_key = RollHeader._make(_HEADER_GETTER(row)), _OUTCOME_GETTER(row)
            if header.number in events_by_roll or len(outcome_key[0]) > _MAX_CACHED_RESULT_LENGTH:
                yield header, render_roll(deserialize_roll(row, events_by_roll.get(row.number, ())))
                continue
            if outcome_key in cache:
                cache.move_to_end(outcome_key)
            else:
                cache[outcome_key] = render_roll(deserialize_roll(row, ()))
                if len(cache) > _MAX_CACHE_ENTRIES:
                    cache.popitem(last=False)
            yield header, cache[outcome_key]


def find_number_before_last(
    tx: Transaction, campaign_id: int, viewer: Viewer, roller_id: int | None, roll_count: int
) -> int:
    """Return the number of the visible roll that precedes the last `roll_count`, or 0."""
    numbers = _list_recent_numbers(tx, campaign_id, viewer, roller_id, 1, offset=roll_count)
    return numbers[0] if numbers else 0


def has_rolled_in_public(tx: Transaction, campaign_id: int, character: int) -> bool:
    """Return whether `character` has a public or revealed roll."""
    rows = tx.flush_and_read(_SELECT_ANY_PUBLIC, campaign=campaign_id, character=character)
    return rows.first() is not None


def find_character_with_rolls(
    tx: Transaction, campaign_id: int, characters: Sequence[int]
) -> int | None:
    """Return the number of any one of `characters` that has a roll, or None."""
    rows = tx.flush_and_read(_SELECT_ANY_CHARACTER, campaign=campaign_id, characters=characters)
    return rows.scalar()


def is_void(tx: Transaction, campaign_id: int, number: int) -> bool:
    return tx.execute_read(_SELECT_VOID, campaign=campaign_id, number=number).first() is not None


def is_superseded(tx: Transaction, campaign_id: int, roll: Roll) -> bool:
    """Return whether the same character has a later, unvoided roll of the same kind.

    A roll with no character is matched by its roller. An amended roll keeps its original position.
    """
    rows = tx.flush_and_read(
        _SELECT_ANY_LATER,
        campaign=campaign_id,
        after=min((roll.number, *roll.replaced_rolls)),
        kind=get_format(type(roll.result)).kind,
        character=roll.character,
        roller=roll.roller.id if roll.character is None else None,
    )
    return rows.first() is not None


def _deserialize_with_events(tx: Transaction, campaign_id: int, rows: Sequence[Any]) -> list[Roll]:
    events_by_roll = (
        load_events(tx, campaign_id, numbers=[row.number for row in rows]) if rows else {}
    )
    return [deserialize_roll(row, events_by_roll.get(row.number, ())) for row in rows]


def load_events(tx: Transaction, campaign_id: int, **filters: Any) -> dict[int, list[RollEvent]]:
    """Return the events that match `filters` by roll number, with no visibility check."""
    events_by_roll = defaultdict(list)
    for number, kind, body in tx.execute_read(_SELECT_EVENTS, campaign=campaign_id, **filters):
        events_by_roll[number].append(deserialize_event(kind, body))
    return events_by_roll
