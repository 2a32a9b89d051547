"""The words of a check's arguments, and the names and sheet values that they spell."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rules import names
from rules.sheets.lookup import SheetLookup, SheetValue

NUMBER_PATTERN = re.compile(r"[0-9][0-9.]*%?")
DICE_PATTERN = re.compile(r"[0-9]*d(?:[0-9%]|f\b)", re.IGNORECASE)
SIGNS = ("+", "-")
_WORD = re.compile(r"[-+]|(?:[<>]=|[^-+\s,:=])+")
_MAX_WORDS_PER_NAME = 8


class Term(NamedTuple):
    """A number, dice notation or a sheet value. `end` is the index after its last word."""

    end: int
    value: int | str
    sheet_value: SheetValue | None = None
    sign: str = "+"

    @property
    def name(self) -> str:
        return self.sheet_value.name if self.sheet_value else ""


class ArgumentScanner:
    """The `words` of a text, and the `index` of the next one to consume."""

    def __init__(self, text: str, sheet_lookup: SheetLookup) -> None:
        self.words: list[str] = _WORD.findall(text)
        self.index = 0
        self.sheet_lookup = sheet_lookup

    def iter_phrases(self, start: int) -> Iterator[tuple[int, str]]:
        """Yield the end index and text of each possible name at `start`, longest first."""
        for end in range(min(len(self.words), start + _MAX_WORDS_PER_NAME), start, -1):
            words = self.words[start:end]
            if "+" not in words and "-" not in (words[0], words[-1]):
                yield end, " ".join(words).replace(" - ", "-")

    def match_longest_name(self, start: int, candidate_names: Iterable[str]) -> tuple[int, str]:
        """Return the end index and name of the longest match at `start`, or `(start, "")`."""
        names_by_key = names.index_by_key(candidate_names)
        for end, phrase in self.iter_phrases(start):
            if name := names_by_key.get(names.normalize_name(phrase)):
                return end, name
        return start, ""

    def match_sheet_value(self, start: int) -> Term | None:
        """Return the longest sheet value that is named in full at `start`, if any."""
        for end, phrase in self.iter_phrases(start):
            if sheet_value := self.sheet_lookup.find_value(phrase.lstrip("@").strip("{}")):
                return Term(end, sheet_value.number, sheet_value)
        return None

    def peek_word(self) -> str:
        """Return the next word without consuming it, or an empty string at the end."""
        return self.words[self.index] if self.index < len(self.words) else ""
