"""Parse a check's arguments: `[CHECK] [FIRST] [INPUT VALUE | CHOICE]… [vs N] [# note]`."""

import re

from rules import limits, names, text_parsing
from rules.checks.argument_scanner import NUMBER_PATTERN, SIGNS, Term
from rules.checks.check_selection import prefers_sheet_value
from rules.checks.definition import Game, Input, format_display_name
from rules.checks.inputs import validate_input_value
from rules.checks.value_parser import DIFFICULTY_KEYWORDS, ParsedArguments, ValueParser
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.sheets.lookup import SheetLookup

# The `#` of `INT#` is part of a name.
_COMMENT = re.compile(r"(?<![^\W\d])#|#(?=\w)")
# Redundant before a keyword, as in `with a penalty`.
_KEYWORD_INTRODUCERS = ("with", "a", "an")
_MIN_PREFIX_LENGTH = 3


def parse_arguments(
    game: Game, text: str, sheet_lookup: SheetLookup | None = None
) -> ParsedArguments:
    """Parse `text` into one of the checks of `game` and its input values.

    A full name takes precedence over a prefix, a longer name over a shorter one, and a sheet value
    over a check. `@` before a name selects the sheet value.
    """
    limits.check_length(text, limits.MAX_REQUEST_LENGTH, "A request")
    ascii_text = text_parsing.normalize_to_ascii(text)
    comment_match = _COMMENT.search(ascii_text)
    comment = text_parsing.collapse_whitespace(text[comment_match.end() :]) if comment_match else ""
    limits.check_length(comment, limits.MAX_COMMENT_LENGTH, "A comment")
    ascii_text = ascii_text[: comment_match.start()] if comment_match else ascii_text
    if ";" in ascii_text:
        raise Refusal(
            "A check cannot be combined with another roll. Remove the `;`, "
            "and make each roll separately."
        )
    if re.search("[0-9],[0-9]", ascii_text):
        raise Refusal("Write whole numbers with no commas, as in `1000`.")
    parser = _ArgumentParser(game, ascii_text, sheet_lookup or SheetLookup(), comment or None)
    while parser.index < len(parser.words):
        parser.parse_item()
    parser.suppress_applied_defaults()
    return parser.arguments


class _ArgumentParser(ValueParser):
    """Consume the words in order, and decide which input each one belongs to."""

    def skip_keyword_introducers(self) -> None:
        """Advance past `with a` if a keyword follows it."""
        end = self.index
        while end < len(self.words) and not self.match_sheet_value(end):
            if self.match_longest_name(end, self.keywords)[1]:
                self.index = end
                return
            if self.words[end].lower() not in _KEYWORD_INTRODUCERS:
                return
            end += 1

    def parse_item(self) -> None:
        """Consume the next keyword or value, and assign it to an input."""
        if self.peek_word().lower() in _KEYWORD_INTRODUCERS:
            self.skip_keyword_introducers()
        word = self.words[self.index]
        end, keyword = self.match_longest_name(self.index, self.keywords)
        value = self.match_sheet_value(self.index)
        first_input = (
            self.first_input
            if self.first_input and self.first_input.name not in self.arguments.input_values
            else None
        )
        if first_input and value and prefers_sheet_value(self.game, self, value, end):
            if value.end == end and not names.find_exact_matches(
                keyword, (*self.inputs_by_word, *DIFFICULTY_KEYWORDS)
            ):
                raise Refusal(
                    f"{quote_user_text(value.name)} is both a choice in this check and a value on "
                    f"the sheet. Write {format_inline_code('@' + value.name)} for the sheet's "
                    "value, or put the option's name before the choice."
                )
            keyword = ""
        elif not keyword and not value:
            end = self.index + 1
            keyword = self.expand_keyword_prefix(word, include_sheet=bool(first_input))
        if keyword:
            self.index = end
            self.parse_keyword(keyword, first_input)
        elif (
            self.modifier
            and word in SIGNS
            and (not first_input or self.treats_sign_as_modifier(first_input))
        ):
            self.parse_sum(self.modifier)
        elif first_input:
            self.parse_sum(first_input)
        elif counted_input := self.find_counted_input():
            self.index, check_input = counted_input
            self.assign_value(check_input, text_parsing.parse_int(word))
        elif value or word in SIGNS or NUMBER_PATTERN.fullmatch(word):
            raise self.build_stray_value_error(
                value.name if value else "".join(self.words[self.index :][: 1 + (word in SIGNS)])
            )
        else:
            raise self.build_unknown_word_error(word)

    def treats_sign_as_modifier(self, first_input: Input) -> bool:
        """Return whether `first_input` is a choice or on the sheet, so `+1` is not its value."""
        return first_input.is_choice_only or bool(
            first_input.from_sheet and self.sheet_lookup.find_value(first_input.from_sheet)
        )

    def find_counted_input(self) -> tuple[int, Input] | None:
        """The end index and the input of `2 banes`, where a number precedes the input's name."""
        end, word = self.match_longest_name(self.index + 1, self.inputs_by_word)
        check_input = self.inputs_by_word.get(word)
        is_count = self.peek_word().isdecimal() and check_input and check_input.implicit is not None
        return (end, check_input) if check_input and is_count else None

    def expand_keyword_prefix(self, word: str, *, include_sheet: bool) -> str:
        """Return the keyword that starts with `word`, or an empty string."""
        # Exclude the synonyms of `vs`, so that `difficulty` does not make `dif` ambiguous.
        keywords = dict.fromkeys(self.check_keywords)
        keyword = names.select_name(word, keywords, "option of this check", _MIN_PREFIX_LENGTH)
        if keyword and include_sheet and (sheet_value := self.sheet_lookup.match_value(word)):
            options = names.format_alternatives([format_display_name(keyword), sheet_value.name])
            raise Refusal(f"{quote_user_text(word)} could be {options}. Type more of it.")
        return keyword or ""

    def parse_keyword(self, word: str, first_input: Input | None) -> None:
        """Apply `word`, which is an input's name, a choice or a difficulty keyword."""
        inputs = self.check.inputs
        owners = [
            check_input
            for check_input in inputs.values()
            if names.find_exact_matches(word, check_input.choices)
        ]
        if matched_names := names.find_exact_matches(word, self.inputs_by_word):
            check_input = self.inputs_by_word[matched_names[0]]
            if check_input.implicit is None or self.has_explicit_value(first_input):
                self.parse_input_value(check_input)
            else:
                self.assign_value(check_input, check_input.implicit)
        elif len(owners) == 1 or (owners and owners[0] is first_input):
            value = validate_input_value(owners[0], word)
            if owners[0] is self.modifier:
                self.assign_sum(owners[0], [Term(self.index, value)])
            else:
                self.assign_value(owners[0], value)
        elif owners:
            options = " or ".join(
                format_inline_code(format_display_name(f"{check_input.name} {word}"))
                for check_input in owners[:4]
            )
            raise Refusal(
                f"{quote_user_text(format_display_name(word))} is a choice for several options. "
                f"Write {options}."
            )
        elif self.check.against:
            # As in `vs AC 15`.
            next_words = self.words[self.index : self.index + 2]
            labels = (*DIFFICULTY_KEYWORDS, self.check.against)
            if (
                next_words[1:]
                and names.find_exact_matches(next_words[0], labels)
                and next_words[1].isdecimal()
            ):
                self.index += 1
            self.parse_input_value(inputs[self.check.against])
        else:
            raise Refusal(
                f"There is no difficulty for {format_inline_code(word)} to set. "
                f"{self.describe_inputs()}"
            )

    def has_explicit_value(self, missing_first: Input | None) -> bool:
        """Whether the next word is the value of the input just named, and not another item."""
        word = self.peek_word()
        if (
            not word
            or self.index in self.modifier_indexes
            or self.match_longest_name(self.index, self.keywords)[1]
        ):
            return False
        return not missing_first or word in SIGNS or word.isdecimal()

    def build_stray_value_error(self, words: str) -> Refusal:
        return Refusal(
            f"Say what {quote_user_text(words)} is for: put an option's name before it. "
            f"{self.describe_inputs()}"
        )
