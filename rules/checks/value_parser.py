"""Parse the value of a check's input: a choice, or a sum of numbers, dice and sheet values."""

import re
from dataclasses import field

from rules import limits, names, text_parsing
from rules.checks.argument_scanner import DICE_PATTERN, NUMBER_PATTERN, SIGNS, ArgumentScanner, Term
from rules.checks.check_selection import select_check
from rules.checks.definition import MODIFIER_INPUT, Check, Game, Input, format_display_name
from rules.checks.inputs import format_input_example, matches_full_name
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.sheets.lookup import SheetLookup
from rules.value_type import value_type

_KEYWORD_WITH_NUMBER = re.compile(r"(\D+)([0-9]+)")
# Matches each sign. Both groups are set for a detached one: `gear 2 -1`, but not `gear 2-1`.
_SIGN = re.compile(r"([\s,])?[-+](?=([0-9])?)")
DIFFICULTY_KEYWORDS = ("vs", "vs.", "versus", "against", "ac", "dc", "dn", "tn", "difficulty")
_MAX_SUM_TERMS = 8


@value_type(slots=False)
class ParsedArguments:
    """A check and its typed input values, before `resolve_inputs` validates them.

    `breakdowns` describes each input that used the sheet or a sum, as in `Spot Hidden 60 + 10`.
    `sheet_names` lists the sheet values used in the first input. `is_check_implied` is whether
    they select the check without its name.
    """

    check: Check
    input_values: dict[str, int | str] = field(default_factory=dict)
    breakdowns: dict[str, str] = field(default_factory=dict)
    sheet_names: list[str] = field(default_factory=list)
    comment: str | None = None
    is_check_implied: bool = False


def _split_modifier_terms(first_input: Input, terms: list[Term]) -> tuple[list[Term], list[Term]]:
    """Split the sum typed for the first input into its own terms and those of the modifier."""
    if first_input.sheet_names:
        first_input_flags = [
            any(matches_full_name(name, term.name) for name in first_input.sheet_names)
            for term in terms
        ]
        first_input_flags[0] = first_input_flags[0] or not any(first_input_flags)
    else:
        first_input_flags = [
            True,
            *(bool(term.name) or isinstance(term.value, str) for term in terms[1:]),
        ]
    pairs = [*zip(terms, first_input_flags, strict=True)]
    return [term for term, is_first_input in pairs if is_first_input], [
        term for term, is_first_input in pairs if not is_first_input
    ]


class ValueParser(ArgumentScanner):
    """Consume the value of a given input of the selected check, and store it in `arguments`."""

    def __init__(
        self, game: Game, text: str, sheet_lookup: SheetLookup, comment: str | None
    ) -> None:
        super().__init__(text, sheet_lookup)
        self.game, words = game, self.words
        self.check, is_check_implied = select_check(game, self)
        self.arguments = ParsedArguments(
            self.check, comment=comment, is_check_implied=is_check_implied
        )
        self.first_input = next(iter(self.check.inputs.values()), None)
        modifier = self.check.inputs.get(MODIFIER_INPUT)
        self.modifier = None if modifier is self.first_input else modifier
        choices = [
            choice for check_input in self.check.inputs.values() for choice in check_input.choices
        ]
        self.check_keywords = [*self.check.inputs, *choices]
        self.inputs_by_word = {
            word: check_input
            for check_input in self.check.inputs.values()
            for word in (check_input.name, *check_input.aliases)
        }
        self.keywords = [*self.inputs_by_word, *choices, *DIFFICULTY_KEYWORDS]
        self.used_sheet_names: list[str] = []
        self.modifier_terms: list[Term] = []
        if any(check_input.followed_by for check_input in self.check.inputs.values()):
            words[self.index :] = re.findall("/|[^/ ]+", " ".join(words[self.index :]))
        self.words[self.index :] = [
            part for word in words[self.index :] for part in self.split_keyword_and_number(word)
        ]
        sign_indexes = [index for index, word in enumerate(self.words) if word in SIGNS]
        self.modifier_indexes = {
            index
            for index, groups in zip(sign_indexes, _SIGN.findall(text), strict=True)
            if modifier and all(groups)
        }

    def split_keyword_and_number(self, word: str) -> tuple[str, ...]:
        """Split `dc15` into two words, unless the word is itself a name, as `d8` can be."""
        match = _KEYWORD_WITH_NUMBER.fullmatch(word)
        if (
            not match
            or names.find_exact_matches(word, self.keywords)
            or self.sheet_lookup.find_value(word)
        ):
            return (word,)
        return match.groups() if names.find_exact_matches(match[1], self.keywords) else (word,)

    def suppress_applied_defaults(self) -> None:
        """In `fighting - wounds`, an input that defaults to `@wounds` must not apply it twice."""
        for check_input in self.check.inputs.values():
            if not check_input.from_sheet or check_input.default is None:
                continue
            if any(
                matches_full_name(check_input.from_sheet, name) for name in self.used_sheet_names
            ):
                self.arguments.input_values.setdefault(check_input.name, check_input.default)

    def parse_input_value(self, check_input: Input) -> None:
        """Consume a choice or a sum as the value of `check_input`."""
        end, choice = self.match_longest_name(self.index, check_input.choices)
        value = self.match_sheet_value(self.index)
        if choice and not (value and value.end > end):
            self.index = end
            self.assign_value(check_input, check_input.choices[choice])
        else:
            self.parse_sum(check_input)

    def parse_sum(self, check_input: Input) -> None:
        """Consume a sum of terms as the value of `check_input`.

        A choice-only input takes one term. The first input passes its signed numbers to the
        modifier input, if the check has one.
        """
        if number := self.check.parse_dice_count(check_input.name, self.peek_word()):
            # A dice count is never part of a sum: the 1 of `8d6+1` is not another die.
            self.index += 1
            self.assign_value(check_input, text_parsing.parse_int(number))
            return
        terms = [self.parse_signed_term(check_input)]
        # A detached signed number after `gear 2` modifies the roll, and not the gear.
        accepts_detached_sign = (
            check_input.accepts_dice
            or check_input is self.first_input
            or check_input.name in (MODIFIER_INPUT, self.check.against)
        )
        while self.peek_word() in SIGNS and not check_input.is_choice_only:
            if self.index in self.modifier_indexes and not accepts_detached_sign:
                break
            terms.append(self.parse_signed_term(check_input))
            limits.check_count(len(terms), _MAX_SUM_TERMS, "parts in a sum")
        is_modifier_unset = (
            MODIFIER_INPUT in self.check.inputs
            and MODIFIER_INPUT not in self.arguments.input_values
        )
        is_numeric_sum = terms[1:] and not any(term.name for term in terms)
        if is_numeric_sum and is_modifier_unset and check_input.name == self.check.against:
            raise Refusal(
                f"{quote_user_text(f'{terms[1].sign}{terms[1].value}')} could be the modifier, "
                f"or part of "
                f"{quote_user_text(format_display_name(check_input.name))}. "
                f"Put a modifier before the difficulty, or type the difficulty as one number."
            )
        if check_input is self.first_input:
            self.arguments.sheet_names.extend(term.name for term in terms if term.name)
        if self.modifier and check_input is self.first_input:
            terms, modifier_terms = _split_modifier_terms(check_input, terms)
            self.validate_sheet_name(check_input, terms[0].name)
            if modifier_terms:
                self.assign_sum(self.modifier, modifier_terms)
        self.assign_sum(check_input, terms)
        if check_input.followed_by:
            self.parse_following_input(check_input, self.check.inputs[check_input.followed_by])

    def parse_following_input(self, check_input: Input, next_input: Input) -> None:
        """Consume the slash after the value of `check_input`, and the value of `next_input`."""
        if self.peek_word() != "/":
            name = format_display_name(check_input.name)
            example = f"{name} 1/{'1d6' if next_input.accepts_dice else 2}"
            raise Refusal(
                f"{quote_user_text(name)} takes two values with a slash between them, "
                f"as in {format_inline_code(example)}."
            )
        self.index += 1
        self.parse_input_value(next_input)

    def validate_sheet_name(self, first_input: Input, name: str) -> None:
        """Refuse a skill as the attribute, if the sheet has one of the input's `sheet_names`."""
        if not name or any(
            matches_full_name(sheet_name, name) for sheet_name in first_input.sheet_names
        ):
            return
        values = map(self.sheet_lookup.find_value, first_input.sheet_names)
        if available := [value.name for value in values if value]:
            raise Refusal(
                f"{quote_user_text(name)} cannot be the "
                f"{quote_user_text(format_display_name(first_input.name))}. Add "
                f"{names.format_alternatives(available)}, "
                f"as in {format_inline_code(f'{available[0]} + {name}')}."
            )

    def parse_signed_term(self, check_input: Input) -> Term:
        """Consume any signs and the term that follows them."""
        sign = "+"
        while self.peek_word() in SIGNS:
            sign = "+" if self.peek_word() == sign else "-"
            self.index += 1
        term = self.parse_term(check_input)
        if term.name and check_input is self.first_input:
            # `save dex` is the field `dex save`, if the schema assigns that field to this check.
            value = self.sheet_lookup.find_value(f"{term.name} {self.check.name}")
            if value and value.field and value.field.check == self.check.name:
                term = Term(term.end, value.number, value)
        self.index = term.end
        return term._replace(sign=sign)

    def assign_sum(self, check_input: Input, terms: list[Term]) -> None:
        """Assign the total of `terms` to `check_input`, and record its breakdown."""
        if check_input is self.modifier and self.modifier_terms and not check_input.is_choice_only:
            # Modifiers accumulate, as in `strength + melee gear 2 -1`.
            terms = [*self.modifier_terms, *terms]
            limits.check_count(len(terms), _MAX_SUM_TERMS, "parts in a sum")
            del self.arguments.input_values[check_input.name]
        if check_input is self.modifier:
            self.modifier_terms = terms
        total, dice, breakdown = 0, "", ""
        for term in terms:
            score = term.sheet_value.score if term.sheet_value else term.value
            breakdown += f" {term.sign} " + f"{term.name} {score}".strip()
            if isinstance(term.value, str):
                dice += term.sign + term.value
            else:
                breakdown += "" if score == term.value else f" → {term.value:+}"
                total += term.value if term.sign == "+" else -term.value
        self.assign_value(
            check_input, (f"{dice}{total:+}" if total else dice).lstrip("+") if dice else total
        )
        sheet_names = [term.name for term in terms if term.name]
        self.used_sheet_names += sheet_names
        if sheet_names or terms[1:]:
            self.arguments.breakdowns[check_input.name] = breakdown.removeprefix(" + ").strip()

    def parse_term(self, check_input: Input) -> Term:
        """Parse the number, dice notation or sheet value at the current index."""
        word, name = self.peek_word(), quote_user_text(format_display_name(check_input.name))
        if value := self.match_sheet_value(self.index):
            return value
        if NUMBER_PATTERN.fullmatch(word):
            return Term(self.index + 1, text_parsing.parse_int(word))
        if DICE_PATTERN.match(word):
            if not check_input.accepts_dice:
                dice_inputs = (other for other in self.check.inputs.values() if other.accepts_dice)
                dice_input = next(dice_inputs, None) if check_input.name == MODIFIER_INPUT else None
                raise Refusal(
                    f"{name} cannot be {quote_user_text(word)}. "
                    f"Write it as in {format_input_example(dice_input or check_input)}."
                )
            return Term(self.index + 1, word)
        if not word or self.match_longest_name(self.index, self.keywords)[1]:
            raise Refusal(f"{name} needs a value, as in {format_input_example(check_input)}.")
        for end, phrase in self.iter_phrases(self.index):
            # In `spot hard`, the keyword is not part of the abbreviated name.
            if not any(
                self.match_longest_name(index, self.keywords)[1]
                for index in range(self.index + 1, end)
            ) and (sheet_value := self.sheet_lookup.match_value(phrase.lstrip("@").strip("{}"))):
                return Term(end, sheet_value.number, sheet_value)
        raise self.build_unknown_word_error(word)

    def assign_value(self, check_input: Input, value: int | str) -> None:
        """Set the value of `check_input`, and refuse a second assignment."""
        if check_input.name in self.arguments.input_values:
            raise Refusal(
                f"That gives {quote_user_text(format_display_name(check_input.name))} twice. "
                "Remove one of them."
            )
        self.arguments.input_values[check_input.name] = value

    def describe_inputs(self) -> str:
        inputs = [*map(format_display_name, self.check.inputs)]
        return (
            f"This check takes {names.format_alternatives(inputs)}."
            if inputs
            else "This check has no options."
        )

    def build_unknown_word_error(self, word: str) -> Refusal:
        candidate_names = [*self.check_keywords, *(() if self.index else self.game.checks)]
        close_matches = names.find_close_matches(
            word[: limits.MAX_NAME_LENGTH],
            names.index_by_key(map(format_display_name, candidate_names)),
        )
        advice = (
            f"Did you mean {names.format_alternatives(close_matches)}?"
            if close_matches
            else self.describe_inputs()
        )
        return Refusal(
            f"{quote_user_text(word)} is not an option of this check or a value on the sheet. "
            f"{advice} "
            "To add a comment, put `#` before it."
        )
