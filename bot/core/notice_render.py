"""Adding an action's notices to its reply. Only a GM sees an NPC's, and only in private."""

import zlib
from collections.abc import Sequence
from itertools import batched

from bot.core import access, change_render
from bot.core.context import Context
from bot.core.notices import LimitNotice, Notice, RollOffer, TriggerNotice
from bot.model.character import Character
from bot.ui.markdown import escape_markdown, format_bold, format_subtext
from bot.ui.reply import Button, ButtonStyle, Message, Reply

_MAX_LISTED_LIMITS = 3
_OFFERS_PER_MESSAGE = 10
_MAX_NAME_LENGTH = 30

type _Notices = Sequence[tuple[Character, Notice]]


def hash_check_name(name: str) -> int:
    """Return the number that identifies the offered check `name` in a button's custom id."""
    return zlib.crc32(name.encode())


def append_notices(ctx: Context, reply: Reply) -> Reply:
    """Return `reply` with the limits that the action reached, and the rolls that it calls for."""
    notices = [entry for entry in ctx.notices if ctx.is_gm or not entry[0].npc]
    messages = [*reply.messages]
    has_public_message = any(message.public for message in messages)
    public_notices = [entry for entry in notices if has_public_message and not entry[0].npc]
    private_notices = [entry for entry in notices if entry not in public_notices]
    if all(message.edit or message.is_update for message in messages):
        # An edited message shows the new state, and does not list the changes.
        lines = [*_format_trigger_edits(notices), _format_limits(notices)]
        if text := "\n".join(filter(None, lines)):
            messages.append(Message(text))
    else:
        _append_line(messages, _format_limits(public_notices), public=True)
        _append_line(messages, _format_limits(private_notices), public=False)
    messages += _build_offer_messages(ctx, public_notices, public=True)
    messages += _build_offer_messages(ctx, private_notices, public=False)
    return reply._replace(messages=messages)


def _append_line(messages: list[Message], line: str | None, public: bool) -> None:
    """Add `line` to the first new message with that visibility, or else as another message."""
    if not line:
        return
    for index, message in enumerate(messages):
        if message.public == public and not (message.edit or message.is_update):
            messages[index] = message._replace(text=f"{message.text}\n{line}")
            return
    messages.append(Message(line, public))


def _format_trigger_edits(notices: _Notices) -> list[str]:
    return [
        f"{format_bold(character.name)}: {change_render.format_edit(notice.edit)}"
        for character, notice in notices
        if isinstance(notice, TriggerNotice)
    ]


def _format_limits(notices: _Notices) -> str | None:
    texts = [
        escape_markdown(f"{character.name}: {notice.name} stops at {notice.number}, ")
        + f"not {notice.requested}"
        for character, notice in notices
        if isinstance(notice, LimitNotice)
    ]
    if len(texts) > _MAX_LISTED_LIMITS + 1:
        texts[_MAX_LISTED_LIMITS:] = [f"{len(texts) - _MAX_LISTED_LIMITS} more stop at a limit"]
    return format_subtext(*texts)


def format_roll_offer(character: Character, name: str) -> str:
    return f"{format_bold(character.name)} is due a roll: {escape_markdown(name)}"


def build_offer_button(
    ctx: Context, character: Character, name: str, shows_character: bool = False
) -> Button:
    """Return the button that rolls the offered check `name` for `character`."""
    return Button(
        f"{character.name[:_MAX_NAME_LENGTH]}: {name}" if shows_character else name,
        "offered_roll",
        (*access.build_character_ref(ctx, character), hash_check_name(name)),
        ButtonStyle.PRIMARY,
    )


def _build_offer_messages(ctx: Context, notices: _Notices, public: bool) -> list[Message]:
    offers = {
        (character.number, notice.name): character
        for character, notice in notices
        if isinstance(notice, RollOffer)
    }
    return [
        Message(
            "\n".join(format_roll_offer(character, name) for (_, name), character in batch),
            public,
            [
                build_offer_button(ctx, character, name, shows_character=len(offers) > 1)
                for (_, name), character in batch
            ],
        )
        for batch in batched(offers.items(), _OFFERS_PER_MESSAGE, strict=False)
    ]
