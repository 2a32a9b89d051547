"""The exception for user errors, and helpers that embed user text in its message."""

_MAX_QUOTE_LENGTH = 120


class Refusal(ValueError):
    """A request that cannot be fulfilled. The message is shown to the user.

    The message names the cause and says what to type. It is plain text, in which `backticks` mark
    something to type. Embed user input with `quote_user_text` or `format_inline_code`.
    """


def quote_user_text(text: str) -> str:
    """Return `text` sanitized, truncated and in quotation marks."""
    return f"“{_sanitize_text(text)}”"


def format_inline_code(text: str) -> str:
    """Return `text` sanitized, truncated and in backticks."""
    return f"`{_sanitize_text(text)}`"


def _sanitize_text(text: str) -> str:
    line = " ".join(text.replace("`", "'").split())
    return line if len(line) <= _MAX_QUOTE_LENGTH else line[: _MAX_QUOTE_LENGTH - 1] + "…"
