"""The ids of the Discord messages that display each subject, written in batches."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import islice

from sqlalchemy import bindparam, select

from bot.model.subject import Subject
from bot.store.prepared import PreparedStatement, bind_list
from bot.store.schema import campaigns, messages
from bot.store.store import DatabaseUnavailableError, Store
from bot.store.transaction import Transaction

# Message ids by channel id.
type MessageIds = Mapping[int, int]

_FLUSH_DELAY_SECONDS = 1.0
# Small enough that one write does not noticeably delay the commands that share its commit.
_MAX_SUBJECTS_PER_WRITE = 500
_MATCHES_SUBJECT = (
    messages.c.campaign_id == bindparam("campaign"),
    messages.c.kind == bindparam("of_kind"),
    messages.c.number == bindparam("of_number"),
)
_SELECT = PreparedStatement(
    select(messages.c.channel_id, messages.c.message_id).where(*_MATCHES_SUBJECT)
)
_DELETE = PreparedStatement(messages.delete().where(*_MATCHES_SUBJECT))
_SELECT_CAMPAIGN_IDS = PreparedStatement(
    select(campaigns.c.id).where(campaigns.c.id.in_(bind_list("ids")))
)


class MessageIdStore:
    """A write-behind store of message ids.

    A crash loses the last second's ids. Their subjects are then posted again when they change.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unsaved: dict[Subject, MessageIds] = {}
        self._flush_timer: asyncio.TimerHandle | None = None
        self._flush_task: asyncio.Task[None] | None = None

    async def load_ids(self, subject: Subject) -> MessageIds:
        """Return the message ids of `subject`, or none if the database is unavailable."""
        if subject in self._unsaved:
            return self._unsaved[subject]
        with suppress(DatabaseUnavailableError):
            return await self._store.run_read(None, partial(select_ids, subject))
        return {}

    def set_ids(self, subject: Subject, message_ids: MessageIds) -> None:
        """Replace the message ids of `subject`, and schedule the write."""
        self._unsaved[subject] = message_ids
        if not self._flush_timer:
            loop = asyncio.get_running_loop()
            self._flush_timer = loop.call_later(_FLUSH_DELAY_SECONDS, self._start_flush)

    async def flush_ids(self) -> None:
        """Write the unsaved ids now."""
        await self._start_flush()

    def _start_flush(self) -> asyncio.Task[None]:
        if self._flush_timer:
            self._flush_timer.cancel()
            self._flush_timer = None
        if not self._flush_task or self._flush_task.done():
            self._flush_task = asyncio.create_task(self._write_unsaved())
        return self._flush_task

    async def _write_unsaved(self) -> None:
        # After a failure the ids stay in memory until the next flush.
        with suppress(DatabaseUnavailableError):
            while batch := dict(islice(self._unsaved.items(), _MAX_SUBJECTS_PER_WRITE)):
                await self._store.run_write(None, partial(_replace_ids, batch))
                for subject, message_ids in batch.items():
                    if self._unsaved[subject] is message_ids:
                        del self._unsaved[subject]


def _build_parameters(subject: Subject) -> dict[str, int | str]:
    return {"campaign": subject.campaign_id, "of_kind": subject.kind, "of_number": subject.number}


def select_ids(subject: Subject, tx: Transaction) -> MessageIds:
    """Return the stored message ids of `subject`, which omit those that are not yet written."""
    return dict(tx.execute_read(_SELECT, **_build_parameters(subject)).all())


def _replace_ids(batch: Mapping[Subject, MessageIds], tx: Transaction, _: object) -> None:
    # A campaign may have been deleted since its message was sent.
    subject_campaign_ids = {subject.campaign_id for subject in batch}
    campaign_ids = {*tx.execute_read(_SELECT_CAMPAIGN_IDS, ids=subject_campaign_ids).scalars()}
    rows = [
        subject._asdict() | {"channel_id": channel_id, "message_id": message_id}
        for subject, message_ids in batch.items()
        if subject.campaign_id in campaign_ids
        for channel_id, message_id in message_ids.items()
    ]
    tx.execute_many(_DELETE, [*map(_build_parameters, batch)])
    tx.insert_rows(messages, rows)
