"""User input, stored for a day while a prompt or a rejected modal awaits a response."""

import secrets
from collections.abc import Mapping
from dataclasses import field

from sqlalchemy import bindparam, select

from bot.model.caller import Caller, Channel, User
from bot.model.codec import Codec
from bot.model.prompt import Choice
from bot.model.serialization import Versioned, register_stored
from bot.store.app_metadata import RETENTION_SECONDS
from bot.store.prepared import PreparedStatement, bind_list
from bot.store.schema import drafts
from bot.store.transaction import Transaction
from rules.value_type import value_type

_MAX_DRAFTS_PER_USER = 20


@register_stored("draft")
@value_type(kw_only=True)
class Draft:
    """An incomplete command or modal. `target` is `/command`, or a custom id.

    It is resumed under its original `interaction_id`, the idempotency key that makes it run once.
    `upload` is the name of the attachment option and of the file.
    """

    target: str
    interaction_id: int
    choices: tuple[Choice, ...]
    answers: Mapping[str, str] = field(default_factory=dict)
    plain: Mapping[str, str | bool | int | float] = field(default_factory=dict)
    people: Mapping[str, User] = field(default_factory=dict)
    channels: Mapping[str, Channel] = field(default_factory=dict)
    upload: tuple[str, str] | None = None


_DRAFT_CODEC: Codec[Draft] = Codec(Versioned[Draft])
_columns = drafts.c
_IS_OWNED = _columns.person_id == bindparam("person")
_SELECT_EXCESS_IDS = PreparedStatement(
    select(_columns.id)
    .where(_IS_OWNED)
    .order_by(_columns.at.desc())
    .offset(_MAX_DRAFTS_PER_USER - 1)
)
_SELECT_UNEXPIRED = PreparedStatement(
    select(_columns.body, _columns.content).where(
        _columns.id == bindparam("id"),
        _IS_OWNED,
        _columns.channel_id == bindparam("channel"),
        _columns.at > bindparam("expiry"),
    )
)
_DELETE = PreparedStatement(drafts.delete().where(_columns.id.in_(bind_list("ids"))))


def save_draft(tx: Transaction, caller: Caller, draft: Draft, content: bytes | None) -> int:
    """Store `draft` with its uploaded `content`, evict the oldest, and return the new id."""
    if excess_ids := tx.execute_read(_SELECT_EXCESS_IDS, person=caller.user.id).scalars().all():
        tx.execute_write(_DELETE, ids=excess_ids)
    draft_id = secrets.randbits(62)
    row = {
        "id": draft_id,
        "person_id": caller.user.id,
        "channel_id": caller.channel_id,
        "at": tx.now,
        "body": _DRAFT_CODEC.encode_json(draft),
        "content": content,
    }
    tx.insert_rows(drafts, [row])
    return draft_id


def load_draft(tx: Transaction, caller: Caller, draft_id: int) -> tuple[Draft, bytes | None] | None:
    """Return the caller's unexpired draft in this channel, and its uploaded content."""
    row = tx.execute_read(
        _SELECT_UNEXPIRED,
        id=draft_id,
        person=caller.user.id,
        channel=caller.channel_id,
        expiry=tx.now - RETENTION_SECONDS,
    ).first()
    return (_DRAFT_CODEC.decode_json(row.body), row.content) if row else None


def delete_draft(tx: Transaction, draft_id: int) -> None:
    tx.execute_write(_DELETE, ids=[draft_id])
