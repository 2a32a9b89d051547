"""Formatting, escaping and stripping of Discord's Markdown."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from bot.model.caller import User

# A user, role, channel or emoji token. It is not escaped, because each message lists the users that
# it may notify.
DISCORD_TOKEN_PATTERN = r"<(?:@[!&]?|#|a?:[A-Za-z0-9_]{2,32}:)[0-9]{1,20}>"
_MARKDOWN = re.compile(
    rf"({DISCORD_TOKEN_PATTERN})|[\\*_~|`\[\]<]|^[#>+-]|(?<=^\d)\.|(?<=^\d\d)\.", re.MULTILINE
)
# A backslash does not stop a mention or a link; a zero-width space inside it does.
_MENTION_OR_LINK = re.compile(r"@(?=everyone|here)|:(?=//)|\.(?=gg/|com/invite)", re.IGNORECASE)
_MARKUP = re.compile(r"\\([^\w\s]|_)|```\n?|`([^`\n]*)`|\*\*|__|^-# |^#{1,3} |\u200b", re.MULTILINE)


@lru_cache(maxsize=1024)
def escape_markdown(text: str) -> str:
    """Escape `text` so that Discord displays it literally."""
    return neutralize_mentions(_MARKDOWN.sub(lambda match: match[1] or "\\" + match[0], text))


def neutralize_mentions(text: str) -> str:
    """Disable mass mentions and links in `text`. This is sufficient inside code spans."""
    return _MENTION_OR_LINK.sub("\\g<0>\u200b", text)


def format_bold(text: str) -> str:
    """Escape `text` and make it bold."""
    return f"**{escape_markdown(text)}**"


def quote_comment(comment: str | None) -> str | None:
    """Escape `comment` and put it in quotation marks, to distinguish it from a roll's terms."""
    return f"“{escape_markdown(comment)}”" if comment else None


def escape_outside_code(text: str) -> str:
    """Escape `text` except for its code spans, as needed for a `Refusal` message."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return escape_markdown(text)
    return "`".join(
        neutralize_mentions(part) if index % 2 else escape_markdown(part)
        for index, part in enumerate(parts)
    )


def strip_markdown(markdown: str) -> str:
    return _MARKUP.sub(lambda match: match[1] or match[2] or "", markdown)


def format_subtext(*parts: str | None) -> str | None:
    """Join the non-empty `parts` as a line of subtext, or return None if there are none."""
    line = join_with_dots(*parts)
    return f"-# {line}" if line else None


def join_with_dots(*parts: str | None) -> str:
    """Join the non-empty `parts` with middle dots."""
    return " · ".join(filter(None, parts))


def format_relative_time(timestamp: int) -> str:
    """Format a Unix time as a token that Discord displays as `2 hours ago`, and keeps current."""
    return f"<t:{timestamp}:R>"


def format_message_url(server_id: int | None, channel_id: int, message_id: int) -> str:
    """Return the URL of a Discord message. `server_id` is None in a DM."""
    return f"https://discord.com/channels/{server_id or '@me'}/{channel_id}/{message_id}"


def format_table(rows: Iterable[Sequence[object]]) -> str:
    """Format `rows` as a code block. Only the first column is left-aligned."""
    cells = [[str(cell).replace("`", "'") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        " ".join(
            [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=False)]
        ).rstrip()
        for row in cells
    ]
    return "```\n" + neutralize_mentions("\n".join(lines)) + "\n```"


def truncate_text(text: str, max_length: int) -> str:
    """Shorten `text` to `max_length` characters, ending with an ellipsis if truncated."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def is_mentionable(user: User) -> bool:
    """Return whether `user` has a Discord id. Terminal ids are negative, erased ids 0."""
    return user.id > 0


def format_mentions(*users: User) -> str:
    """Format a mention of each user, or the name of one who has no Discord id.

    A mention notifies only the users in its message's `mentions`.
    """
    return " ".join(
        f"<@{user.id}>" if is_mentionable(user) else escape_markdown(f"@{user.name}")
        for user in users
    )
