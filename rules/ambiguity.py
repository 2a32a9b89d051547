"""Detection of words that were typed with no `#` but could be one of a check's arguments."""

import difflib
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import field
from enum import Enum, auto
from typing import NamedTuple

from rules import names
from rules.refusal import format_inline_code, quote_user_text
from rules.value_type import value_type

_WORD = re.compile(r"[^\W_]+")
MAX_NAME_WORDS = 8
# A fuzzy search reads every character's name, so only this many words get one.
_MAX_FUZZY_SEARCHES = 2
_MIN_TYPO_LENGTH = 4
_TYPO_RATIO = 0.8
_MAX_DIFFERENT_LETTERS = 3
_SUFFIXES = ("", "s", "es", "d", "ed", "ing", "er", "est", "ly")
_NUMBER_WORDS = frozenset(
    {
        "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
        "fifteen", "twenty", "thirty", "fifty", "half", "double", "plus", "minus",
    }
)  # fmt: skip
# Terms that name a rule in every game.
_RULE_WORDS = ("vs", "versus", "dn", "dc", "tn", "difficulty", "modifier", "bonus", "penalty")
_DIFFICULTY_SYNONYMS = (
    ("easy", "easier", "simple", "simplistic", "trivial", "routine"),
    ("moderate", "standard", "medium", "average", "normal"),
    ("hard", "difficult", "tough", "tricky", "challenging", "formidable"),
    ("impossible", "absurd", "extreme", "heroic"),
)
INTENSIFIERS = ("very", "extremely", "really", "super", "almost", "near", "nearly")
NEGATIONS = ("no", "not")
_ARTICLES = ("a", "an", "the")
_TARGET_PREPOSITIONS = ("on", "at", "vs", "against", "versus")
# Options of the slash command itself, which are never part of its text.
_COMMAND_OPTION = re.compile(
    r"\b(?:secret(?:ly)?\W*$|secret\W+(?:me|gm|blind)\b|blind\W*$|character\b)", re.IGNORECASE
)


class OptionKind(Enum):
    """The type of an option's value."""

    FLAG = auto()
    NUMBER = auto()
    NAME = auto()


class OptionSpec(NamedTuple):
    """An option's type, and the known `values` of a `NAME` or the usual ones of a `NUMBER`."""

    kind: OptionKind
    values: Collection[str] = ()


@value_type(slots=False, kw_only=True)
class Vocabulary:
    """The words that have a meaning for one check.

    `foreign_options` belong to the game's other checks. `rule_terms` maps each rule that cannot be
    typed to how it is applied. `get_sheet_names` and `get_character_names` return names by
    normalized key, and are called only when needed.
    """

    difficulties: Sequence[str] = ()
    numbered: bool = True
    options: Mapping[str, OptionSpec] = field(default_factory=dict)
    foreign_options: Collection[str] = ()
    rule_terms: Mapping[str, str] = frozendict()
    takes_targets: bool = False
    get_sheet_names: Callable[[], Mapping[str, str]] = dict
    get_character_names: Callable[[], Mapping[str, str]] = dict


class Ambiguity(NamedTuple):
    """The span from `start` to `end` could be a rule. Each of `arguments` is one such rule."""

    start: int
    end: int
    message: str
    arguments: Sequence[str] = ()


def find_ambiguity(text: str, vocabulary: Vocabulary, is_label: bool = False) -> Ambiguity | None:
    """Return an ambiguity in `text`, preferring the first that suggests an argument.

    A modifier's label (`is_label`) may name an option or a value, as in `-10 range`.
    """
    scanner = _Scanner(text, vocabulary)
    ambiguities = [*(scanner.scan_label() if is_label else scanner.scan_comment())]
    return min(
        ambiguities,
        key=lambda ambiguity: (not ambiguity.arguments, ambiguity.start, -ambiguity.end),
        default=None,
    )


def is_variant(word: str, term: str) -> bool:
    """Return whether the lowercase `word` is `term`, an inflection of it or a typo of it."""
    if word == term:
        return True
    if min(len(word), len(term)) < _MIN_TYPO_LENGTH or word[0] != term[0]:
        return False
    return (
        word.removeprefix(term) in _SUFFIXES
        or sorted(word) == sorted(term)
        or (
            # Cheap filters first: one typo cannot change both the second and the last letter.
            (word[1] == term[1] or word[-1] == term[-1])
            and len(set(word) ^ set(term)) <= _MAX_DIFFERENT_LETTERS
            and difflib.SequenceMatcher(None, word, term).ratio() >= _TYPO_RATIO
        )
    )


class _Scanner:
    """Yields each kind of ambiguity in one run of words."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary = text, vocabulary
        self.matches = list(_WORD.finditer(text))
        self.words = [match[0].casefold() for match in self.matches]

    def scan_comment(self) -> Iterator[Ambiguity]:
        yield from self.scan_characters(_MAX_FUZZY_SEARCHES)
        yield from self.scan_difficulties()
        yield from self.scan_options()
        yield from self.scan_rule_terms()
        yield from self.scan_sheet_names()
        yield from self.scan_numbers()
        if match := _COMMAND_OPTION.search(self.text):
            hint = (
                "`secret:` and `character:` are separate options of the command, so pick them "
                "from Discord's list."
            )
            yield Ambiguity(*match.span(), f"{quote_user_text(match[0])} would not apply: {hint}")

    def scan_label(self) -> Iterator[Ambiguity]:
        # In `-2 hard cover`, the adjective describes the cover.
        yield from (
            ambiguity
            for ambiguity in self.scan_difficulties()
            if ambiguity.end == self.matches[-1].end()
        )
        yield from self.scan_numbers()
        if self.vocabulary.takes_targets:
            yield from self.scan_characters(max_searches=0)

    def build_ambiguity(
        self, first_index: int, last_index: int, cause: str, arguments: Sequence[str] = ()
    ) -> Ambiguity:
        start, end = self.matches[first_index].start(), self.matches[last_index].end()
        return Ambiguity(start, end, f"{quote_user_text(self.text[start:end])} {cause}", arguments)

    def get_word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def find_names(self, names_by_key: Mapping[str, str]) -> Iterator[tuple[int, int, str]]:
        """Yield the first index, last index and name of each phrase in `names_by_key`."""
        for first_index, match in enumerate(self.matches):
            for last_index in range(
                first_index, min(first_index + MAX_NAME_WORDS, len(self.words))
            ):
                phrase = self.text[match.start() : self.matches[last_index].end()]
                if key := names.expand_abbreviation(phrase, names_by_key):
                    yield first_index, last_index, names_by_key[key]

    def scan_characters(self, max_searches: int) -> Iterator[Ambiguity]:
        names_by_key = self.vocabulary.get_character_names()
        takes_targets = self.vocabulary.takes_targets
        name_spans = [
            (first_index, last_index, [name])
            for first_index, last_index, name in self.find_names(names_by_key)
        ]
        indexes = [
            word_index
            for word_index in range(len(self.words))
            if takes_targets and self.is_object(word_index)
        ]
        indexes += [
            word_index
            for word_index, match in enumerate(self.matches)
            if match[0].istitle() and word_index not in indexes
        ]
        for index in [] if name_spans else indexes[:max_searches]:
            similar_names = _find_similar_names(self.words[index], names_by_key)
            preposition = self.get_word(self.find_preposition(index))
            if similar_names or (takes_targets and preposition in ("on", "vs", "against")):
                name_spans.append((index, index, similar_names))
        for first_index, last_index, candidates in name_spans:
            if not takes_targets:
                yield self.build_ambiguity(
                    first_index, last_index, "names a character, but this check takes no target."
                )
                continue
            cause = "could be the target." if candidates else "is not a character that you know."
            ambiguity = self.build_ambiguity(
                first_index, last_index, cause, [f"on {name}" for name in candidates]
            )
            if self.is_object(first_index):
                start = self.matches[self.find_preposition(first_index)].start()
                ambiguity = ambiguity._replace(start=start)
            yield ambiguity

    def find_preposition(self, index: int) -> int:
        """Return the index where a preposition would be: before `index` and any article."""
        return index - 1 - (self.get_word(index - 1) in _ARTICLES)

    def is_object(self, index: int) -> bool:
        """Return whether the word at `index` is the object of a preposition such as `on`."""
        preposition = self.get_word(self.find_preposition(index))
        return preposition in _TARGET_PREPOSITIONS and self.words[index] not in _ARTICLES

    def scan_difficulties(self) -> Iterator[Ambiguity]:
        named_difficulties = [
            difficulty.lower()
            for difficulty in self.vocabulary.difficulties
            if not difficulty.isdecimal()
        ]
        for index, word in enumerate(self.words):
            synonyms = {
                synonym
                for group in _DIFFICULTY_SYNONYMS
                if any(is_variant(word, synonym) for synonym in group)
                for synonym in group
            }
            candidates = [
                difficulty
                for difficulty in named_difficulties
                if is_variant(word, difficulty.split()[-1])
            ] or [
                difficulty
                for difficulty in named_difficulties
                if difficulty.split()[-1] in synonyms
            ]
            if not (candidates or synonyms):
                continue
            previous = self.get_word(index - 1)
            qualifiers = (
                *INTENSIFIERS,
                *(difficulty.split()[0] for difficulty in candidates if " " in difficulty),
            )
            qualifier = next(
                (difficulty for difficulty in qualifiers if is_variant(previous, difficulty)), None
            )
            candidates = (
                [
                    difficulty
                    for difficulty in candidates
                    if qualifier and difficulty.startswith(f"{qualifier} ")
                ]
                or [
                    difficulty
                    for difficulty in candidates
                    if (" " in difficulty) == bool(qualifier)
                ]
                or candidates
            )
            first_index = index - bool(qualifier)
            arguments = [f"vs {difficulty}" for difficulty in candidates]
            cause = "could be a difficulty."
            if not arguments and self.vocabulary.numbered:
                cause += " Give a difficulty as a number, as in `vs 12`."
            ambiguity = self.build_ambiguity(first_index, index, cause, arguments)
            if self.get_word(first_index - 1) in ("vs", "against", "difficulty"):
                ambiguity = ambiguity._replace(start=self.matches[first_index - 1].start())
            yield ambiguity

    def scan_options(self) -> Iterator[Ambiguity]:
        options = self.vocabulary.options
        for index, word in enumerate(self.words):
            next_word = self.get_word(index + 1)
            for name, option in options.items():
                abbreviates = len(word) >= names.MIN_EDIT_PREFIX_LENGTH and name.startswith(word)
                has_number = option.kind is OptionKind.NUMBER and next_word.isdecimal()
                if has_number and (abbreviates or is_variant(word, name)):
                    arguments = [f"{name} {next_word}"]
                    yield self.build_ambiguity(index, index + 1, "could be an option.", arguments)
                elif is_variant(word, name) and option.kind is OptionKind.FLAG:
                    negated = self.get_word(index - 1) in NEGATIONS
                    arguments = [f"{name} {'false' if negated else 'true'}"]
                    yield self.build_ambiguity(
                        index - negated, index, "could be an option.", arguments
                    )
                elif is_variant(word, name):
                    example = format_inline_code(f"{name} {option.kind.name}")
                    amounts = option.values if option.kind is OptionKind.NUMBER else ()
                    yield self.build_ambiguity(
                        index,
                        index,
                        f"could be an option, written {example}.",
                        [f"{name} {amount}" for amount in amounts],
                    )
            if any(is_variant(word, name) for name in _RULE_WORDS):
                cause = (
                    "could be a modifier, written `+2`, or a difficulty, written "
                    f"`vs {'12' if self.vocabulary.numbered else 'NAME'}`."
                )
                yield self.build_ambiguity(index, index, cause)
            elif word in self.vocabulary.foreign_options:
                yield self.build_ambiguity(
                    index, index, "is an option of another check, not of this one."
                )

    def scan_rule_terms(self) -> Iterator[Ambiguity]:
        for index, word in enumerate(self.words):
            for term, advice in self.vocabulary.rule_terms.items():
                if is_variant(word, term):
                    yield self.build_ambiguity(index, index, f"would not apply here. {advice}")

    def scan_sheet_names(self) -> Iterator[Ambiguity]:
        options = self.vocabulary.options
        for first_index, last_index, name in self.find_names(self.vocabulary.get_sheet_names()):
            arguments = [
                f"{key} {name}" for key, option in options.items() if name in option.values
            ]
            yield self.build_ambiguity(
                first_index, last_index, "is another name on the sheet.", arguments
            )

    def scan_numbers(self) -> Iterator[Ambiguity]:
        for index, word in enumerate(self.words):
            if word in _NUMBER_WORDS or any(map(str.isdecimal, word)):
                yield self.build_ambiguity(
                    index, index, "is a number that this check has no use for."
                )


def _find_similar_names(word: str, names_by_key: Mapping[str, str]) -> list[str]:
    """Return the names that begin with `word`, or contain it or a variant of it."""
    if len(word) < names.MIN_EDIT_PREFIX_LENGTH or word in _ARTICLES:
        return []
    similar = (
        name
        for key, name in names_by_key.items()
        if key.startswith(word)
        or any(is_variant(word, part) for part in name.casefold().split() if part.isalpha())
    )
    return sorted(similar)
