"""Keeping each subject's public messages current, by editing them after the response."""

import asyncio
import io
import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

import discord

from bot.gateway import channel_permissions, components, rest
from bot.gateway.mentions import build_allowed_mentions
from bot.gateway.responder import InteractionResponder
from bot.model.caller import Caller
from bot.model.subject import Subject
from bot.store.message_ids import MessageIds, MessageIdStore
from bot.ui.markdown import format_message_url
from bot.ui.reply import Delivery, File, Message, Reply

log = logging.getLogger(__name__)

# How long a response waits for the id of a message that is still being posted.
_POST_TIMEOUT_SECONDS = 1.0


@dataclass(slots=True)
class _SubjectState:
    """The shared state of the replies in progress that update one subject.

    `latest` has the newest message for each channel's audience (None is any), oldest first.
    `version` counts the replies, and `edited_version` is the last one whose edits were all sent.
    """

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    latest: dict[int | None, Message] = field(default_factory=dict)
    reply_count: int = 0
    version: int = 0
    edited_version: int = 0

    def add_message(self, message: Message) -> None:
        self.latest.pop(message.only_in, None)
        # The files are copied because the edit is sent after the reply has closed them.
        self.latest[message.only_in] = message._replace(
            files=[*map(_copy_file, message.files)], mentions=()
        )
        self.reply_count += 1
        self.version += 1

    def find_latest(self, channel_id: int) -> Message | None:
        """Return the newest message that the channel `channel_id` may see."""
        messages = reversed(self.latest.values())
        return next((message for message in messages if message.is_visible_in(channel_id)), None)


class MessageUpdater:
    """Sends replies, and edits the earlier messages of their subjects.

    One subject's edits are sent one at a time, always with its newest state, so the updates that
    arrive during an edit or a rate limit are coalesced into one.
    """

    def __init__(
        self,
        client: discord.Client,
        id_store: MessageIdStore,
        get_command_ids: Callable[[], Mapping[str, int]],
    ) -> None:
        self._client = client
        self._id_store = id_store
        self._get_command_ids = get_command_ids
        self._states: dict[Subject, _SubjectState] = {}
        # By subject, the task that is posting a message whose id is not yet stored.
        self._posting_tasks: dict[Subject, asyncio.Task[object] | None] = {}

    async def send_reply(
        self, responder: InteractionResponder, caller: Caller, reply: Reply
    ) -> None:
        """Send `reply` through `responder`, and then bring its subjects' messages up to date."""
        created, updates = list[Subject](), dict[Subject, Message]()
        for message in reply.messages:
            if not (subject := message.public_subject):
                continue
            if message.delivery is Delivery.CREATE:
                created.append(subject)
                self._posting_tasks[subject] = asyncio.current_task()
            else:
                updates[subject] = message
        for subject, message in updates.items():
            self._states.setdefault(subject, _SubjectState()).add_message(message)
        try:
            if updates:
                reply = await self._remove_edits(responder, caller, reply)
                self._posting_tasks |= {
                    subject: asyncio.current_task()
                    for subject, message in updates.items()
                    if message in reply.messages and not responder.can_edit(message)
                }
            await responder.send_reply(reply)
            for subject in created:
                self._posting_tasks.pop(subject, None)
                if message_id := responder.message_ids.get(subject):
                    self._save_ids(caller, subject, {caller.channel_id: message_id})
            for subject, message in updates.items():
                async with self._states[subject].lock:
                    await self._update_subject(responder, caller, subject, message, reply)
        finally:
            self._release_subjects(created, updates)

    def _release_subjects(self, created: Iterable[Subject], updated: Collection[Subject]) -> None:
        """Discard the state that only the current task's reply needed."""
        for subject in (*created, *updated):
            if self._posting_tasks.get(subject) is asyncio.current_task():
                del self._posting_tasks[subject]
        for subject in updated:
            self._states[subject].reply_count -= 1
            if not self._states[subject].reply_count:
                del self._states[subject]

    async def _remove_edits(
        self, responder: InteractionResponder, caller: Caller, reply: Reply
    ) -> Reply:
        """Return `reply` without the messages that are edited afterwards, or not sent at all."""
        messages, links = [], list[str]()
        for message in reply.messages:
            subject = message.public_subject
            if not (subject and message.is_update) or responder.can_edit(message):
                messages.append(message)
                continue
            if task := self._posting_tasks.get(subject):
                await asyncio.wait([task], timeout=_POST_TIMEOUT_SECONDS)
            message_ids = {
                channel_id: message_id
                for channel_id, message_id in (await self._id_store.load_ids(subject)).items()
                if message.is_visible_in(channel_id)
            }
            if not message_ids and message.is_postable_in(caller.channel_id):
                messages.append(message)
                continue
            for file in message.files:
                file.content.close()
            links += (
                format_message_url(caller.server_id, channel_id, message_id)
                for channel_id, message_id in message_ids.items()
            )
        # Every interaction needs a response.
        return reply._replace(messages=messages or [Message(" ".join(["Done.", *links[:1]]))])

    async def _update_subject(
        self,
        responder: InteractionResponder,
        caller: Caller,
        subject: Subject,
        message: Message,
        sent_reply: Reply,
    ) -> None:
        """Record the message that the response posted, edit the others, and repost if all fail."""
        state, stored_ids = self._states[subject], await self._id_store.load_ids(subject)
        message_ids, sent_id = dict(stored_ids), responder.message_ids.get(subject)
        if sent_id:
            is_repost = message.delivery is Delivery.REPOST
            message_ids = ({} if is_repost else message_ids) | {caller.channel_id: sent_id}
            await self._replace_ids(caller, subject, stored_ids, message_ids)
        elif not message.is_update or state.edited_version == state.version:
            return
        # Concurrent responses can reach Discord in any order, so then even this one is edited.
        current_id = sent_id if state.version == 1 else None
        state.edited_version = state.version
        outcomes = {
            channel_id: await self._try_edit(channel_id, message_id, latest)
            for channel_id, message_id in message_ids.items()
            if message_id != current_id and (latest := state.find_latest(channel_id))
        }
        if message in sent_reply.messages or any(outcomes.values()):
            return
        if message.is_postable_in(caller.channel_id) and (
            latest := state.find_latest(caller.channel_id)
        ):
            await responder.send_followup(latest)
            if sent_id := responder.message_ids.get(subject):
                self._save_ids(caller, subject, message_ids | {caller.channel_id: sent_id})

    async def _replace_ids(
        self, caller: Caller, subject: Subject, old_ids: MessageIds, new_ids: MessageIds
    ) -> None:
        """Store `new_ids`, and remove the components of the messages that they supersede."""
        if new_ids != old_ids:
            self._save_ids(caller, subject, new_ids)
        for channel_id, message_id in old_ids.items() - new_ids.items():
            await self._try_edit(channel_id, message_id, None)

    def _save_ids(self, caller: Caller, subject: Subject, message_ids: MessageIds) -> None:
        # The bot is not a member of such a chat, so Discord would refuse every edit.
        if not caller.has_separate_campaigns:
            self._id_store.set_ids(subject, message_ids)

    async def _try_edit(self, channel_id: int, message_id: int, message: Message | None) -> bool:
        """Replace a message with `message`, or remove its components if that is None."""
        data = (
            components.build_message_payload(message, self._get_command_ids())
            if message
            else {"components": [], "allowed_mentions": build_allowed_mentions()}
        )
        # Unlike an interaction's response, this edit needs Embed Links. Without it, Discord accepts
        # the edit but removes the embed, which has all of the message's text.
        if data.get("embeds") and channel_permissions.is_embed_denied(self._client, channel_id):
            return False
        try:
            await rest.edit_message(
                self._client, channel_id, message_id, data, message.files if message else ()
            )
        except rest.REQUEST_ERRORS as error:
            code = getattr(error, "code", None)
            log.info("Discord did not edit a message: %s, code %s", type(error).__name__, code)
            return False
        return True


def _copy_file(file: File) -> File:
    file.content.seek(0)
    return file._replace(content=io.BytesIO(file.content.read()))
