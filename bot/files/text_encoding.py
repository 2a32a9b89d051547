"""Decoding of an uploaded file. A code page cannot be detected, so the user is asked."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from bot.files import format_detection
from bot.model.prompt import AmbiguousInputError, Choice
from rules import limits, text_parsing

_CODE_PAGES = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "mac_roman": "Mac",
}
_WORD_SEPARATOR_PATTERN = re.compile(r'[ \t\r\n,;|"]+')
_MAX_SAMPLE_WORD_LENGTH = 20
# A code fence on the first or the last line. Any other may be the content of a cell.
_ENCLOSING_FENCE_PATTERN = re.compile(r"\A`{3,}[ \t]*[\w-]*[ \t]*(?=\r?\n)|(?<=\n)`{3,}\s*\Z")


def decode_text(
    content: bytes, answers: Mapping[str, str], allowed_formats: Collection[str] = ()
) -> str:
    """Decode `content`, using the encoding in `answers` if the user has chosen one.

    A Markdown code fence around the text is removed. Blank text is refused, as is text that
    starts like a format other than those in `allowed_formats`.
    """
    format_detection.reject_binary_formats(content)
    # This distinguishes UTF-8, UTF-16 and UTF-32 in any text, with or without a byte-order mark.
    encoding = answers.get("encoding") or json.detect_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        format_detection.reject_text_formats(content.decode(encoding, "replace"), allowed_formats)
        if encoding != "utf-8":
            raise format_detection.build_unsupported_format_error("damaged Unicode text") from None
        text = _decode_code_page(content)
    text = _ENCLOSING_FENCE_PATTERN.sub("", text)
    limits.require_condition(bool(text.strip()), "That file is empty.")
    format_detection.reject_text_formats(text, allowed_formats)
    return text


def _decode_code_page(content: bytes) -> str:
    code_pages_by_text: dict[str, list[str]] = {}
    for code_page in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            code_pages_by_text.setdefault(content.decode(code_page), []).append(code_page)
    if [*code_pages_by_text.values()] == [[*_CODE_PAGES]]:
        return next(iter(code_pages_by_text))
    word_lists = [_list_non_ascii_words(text) for text in code_pages_by_text]
    raise AmbiguousInputError(
        "That file is not saved as Unicode, so its letters can be read in several ways. "
        "Which is spelled correctly? If none is, save it as CSV UTF-8 or xlsx.",
        [
            Choice(
                f"{_format_sample(words, word_lists)} "
                f"({', '.join(_CODE_PAGES[code_page] for code_page in code_pages)})",
                {"encoding": code_pages[0]},
            )
            for words, code_pages in zip(word_lists, code_pages_by_text.values(), strict=True)
        ],
    )


def _list_non_ascii_words(text: str) -> list[str]:
    return [word for word in _WORD_SEPARATOR_PATTERN.split(text) if not word.isascii()]


def _format_sample(words: list[str], word_lists: Collection[list[str]]) -> str:
    """Return the first of `words`, and the first that differs from each other decoding."""
    distinguishing_words = (
        next(
            (
                word
                for word, other_word in zip(words, other_words, strict=False)
                if word != other_word
            ),
            words[0],
        )
        for other_words in word_lists
    )
    sample_words = dict.fromkeys([words[0], *distinguishing_words])
    return ", ".join(
        text_parsing.strip_control_characters(word)[:_MAX_SAMPLE_WORD_LENGTH]
        for word in sample_words
    )
