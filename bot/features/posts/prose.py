"""Conversion of a user's prose to Markdown that cannot imitate or conceal a result.

Emphasis, quotations and lists are kept. Code and subtext, which display results, are escaped, and
so are headings, links and mass mentions.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from bot.ui.markdown import DISCORD_TOKEN_PATTERN, neutralize_mentions

# Stands for a result while the segments are formatted as one text. A post has no control character.
_RESULT_PLACEHOLDER = "\0"
_EMPHASIS = r"\*\*|__|[*_]"
_SYNTAX = re.compile(
    rf"(?P<literal>{DISCORD_TOKEN_PATTERN}|\\[!-/:-@\[-`{{-~])"
    # A strikethrough cannot end inside a spoiler, which would reveal it.
    r"|(?P<fence>~~|\|\|)(?P<content>(?>\|\|.+?\|\||.)+?)(?P=fence)"
    rf"|(?P<emphasis>{_EMPHASIS})"
    # `>>>` would quote the rest of the message.
    r"|[\\`~|\[\]<#]|>(?=>)",
    re.DOTALL,
)


def format_segments(segments: Sequence[str]) -> list[str]:
    """Return each of the `segments` as Markdown. Markup may span several of them."""
    markdown = _escape_syntax(_RESULT_PLACEHOLDER.join(segments))
    return neutralize_mentions(markdown).split(_RESULT_PLACEHOLDER)


def _escape_syntax(text: str) -> str:
    marker_counts = Counter(match["emphasis"] for match in _SYNTAX.finditer(text))
    # An unpaired marker would pair with one in the text that follows the prose.
    unpaired = {marker for marker, count in marker_counts.items() if count % 2}

    def replace_syntax(match: re.Match[str]) -> str:
        if fence := match["fence"]:
            return _format_fenced_text(fence, match["content"])
        if marker := match["emphasis"]:
            marker_counts[marker] -= 1
            if marker_counts[marker] or marker not in unpaired:
                return marker
        return match["literal"] or "".join(f"\\{character}" for character in match[0])

    return _SYNTAX.sub(replace_syntax, text)


def _format_fenced_text(fence: str, content: str) -> str:
    """Format a spoiler or a strikethrough, whose `content` may contain one of the other kind."""
    content = _SYNTAX.sub(
        lambda match: (
            _enclose_prose(match["fence"], match["content"]) if match["fence"] else match[0]
        ),
        content,
    )
    return _enclose_prose(fence, content, _escape_syntax)


def _enclose_prose(fence: str, text: str, format_part: Callable[[str], str] = str) -> str:
    """Enclose `text` in `fence`, which is closed before each result and reopened after it."""
    return _RESULT_PLACEHOLDER.join(
        f"{fence}{format_part(part)}{fence}" if part.strip() else part
        for part in text.split(_RESULT_PLACEHOLDER)
    )
