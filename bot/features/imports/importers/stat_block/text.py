"""Remove a stat block's markup, and split it at its labels."""

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from rules import text_parsing

# Every repetition that can fail is bounded, so that the time is linear in the text's length.
_FRONT_MATTER = re.compile(r"\A\s*---\n(?:[\w-]+:.*\n(?:[ -]+ .*\n)*+)++---\n")
_LINE_BREAK_TAG = re.compile(r"<(?:br|/p|/tr|/h[1-6])\s?/?>", re.IGNORECASE)
_TAG_OR_IMAGE = re.compile(r"</?[A-Za-z!][^<>\n]{0,200}>|!\[[^\[\]\n]{0,200}\]\([^()\n]{0,300}\)")
_LINK = re.compile(
    r"\[\[(?:[^\[\]|\n]{0,200}\|)?([^\[\]\n]{1,200})\]\]|\[([^\[\]\n]{1,200})\]\([^()\n]{0,300}\)"
)
_EMPHASIS = re.compile(r"[`\\]|#{2,}|(?<![0-9])\*|\*(?![0-9])|(?<!\w)_++|(?<!_)_++(?!\w)")
# A sign that a line break separated from its dice, as in `(2d6` and `+ 3)`, is not a bullet.
_LINE_PREFIX = re.compile(r"^(?:[>#•▪●] ?|- (?![0-9]+(?:[),]|$))|\+ (?![0-9]))+")
_RULE = re.compile(r"[-=:_ ]{3,}")
# The PDF of SRD 5.1 has this for each space, and a PDF viewer can copy a hyphen as U+FFFE.
_PDF_SPACE = "\t\r \xa0"
_SOFT_HYPHEN = re.compile("\xad[\u2010\u2011\n]*|\ufffe")
_PAGE_FOOTER = re.compile(
    r"(?:\b[0-9]{1,3} )?System Reference Document 5\.2\S* ?"
    r"|System Reference Document 5\.1(?: [0-9]+)? ?"
)
_HYPHENATED_BREAK = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_EQUIPMENT = re.compile(
    r"""(?:^|(?<=[,;:)])) \ ?(?:(?:or|and)\ )? (?P<name>[^,;:()]{1,80}+)
    \((?P<details>(?:[^()]|\([^()]{0,40}\)){1,300}+)\)""",
    re.VERBOSE,
)
_EMPTY_FIELD = re.compile(r"[-⏤. ]*|none\.?|n/a", re.IGNORECASE)


def strip_markup(text: str) -> str:
    """Return the non-blank lines of `text`, with no Markdown, HTML or hyphenation."""
    text = _FRONT_MATTER.sub("", "\n".join(text.replace(_PDF_SPACE, " ").splitlines()))
    text = _TAG_OR_IMAGE.sub(" ", _LINE_BREAK_TAG.sub("\n", text))
    text = _LINK.sub(lambda match: match[1] or match[2], html.unescape(text))
    text = _SOFT_HYPHEN.sub("", unicodedata.normalize("NFKC", text))
    lines = (
        text_parsing.collapse_whitespace(
            text_parsing.normalize_to_ascii(_EMPHASIS.sub("", line.replace("|", " ")))
        )
        for line in text_parsing.strip_code_fences(text).splitlines()
    )
    stripped_lines = (
        _PAGE_FOOTER.sub("", _LINE_PREFIX.sub("", line))
        for line in lines
        if not _RULE.fullmatch(line)
    )
    return _HYPHENATED_BREAK.sub("", "\n".join(filter(None, stripped_lines)))


def split_fields(text: str, label_pattern: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Yield each `label` group of `label_pattern` in `text`, and the text up to the next one."""
    for match, next_match in pairwise([*label_pattern.finditer(text), None]):
        assert match
        end = next_match.start() if next_match else len(text)
        yield " ".join(match["label"].split()), text[match.end() : end].strip(" ,;\n")


def is_empty_field(text: str) -> bool:
    """Return whether `text` is a placeholder, such as a dash or `None`."""
    return bool(_EMPTY_FIELD.fullmatch(text))


def split_equipment(text: str) -> list[tuple[str, str]]:
    """Return the name and the parenthesized details of each item in `text` that has details."""
    return [
        (match["name"].strip(), match["details"])
        for match in _EQUIPMENT.finditer(text)
        if match["name"].strip()
    ]
