"""The parser from dice notation to a syntax tree.

There is one grammar. An alias from another bot is rewritten in place, and then parsed as canonical
notation. An ambiguous alias raises an error that lists its interpretations.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import override

from rules import limits
from rules.dice import prefix_parser
from rules.dice.expression import NAME_REFERENCE, ExpressionParser, NamePredicate, NameResolver
from rules.dice.scanner import Scanner
from rules.dice.suffix_aliases import reject_ambiguous_comparison, rewrite_suffix_alias
from rules.dice.syntax_tree import (
    COMPARISONS,
    Macro,
    Node,
    NotationError,
    Request,
)
from rules.dice.trailing_text import (
    find_trailing_text_end,
    parse_marked_comment,
    parse_unmarked_comment,
)
from rules.refusal import Refusal, quote_user_text

__all__ = ["INLINE_ROLL_BODY_PATTERN", "NamePredicate", "NameResolver", "parse_notation"]

MAX_ROLLS = 20
# The text inside `[[ ]]`, in which single brackets enclose labels.
INLINE_ROLL_BODY_PATTERN = r"(?:[^\[\]]|\[[^\[\]]*\])*"
_COMMAND = re.compile(r"[/!]r(?:oll)?(?: +|(?=[0-9]|d[0-9%]))", re.IGNORECASE)
_INLINE_ROLL = re.compile(rf"\[\[({INLINE_ROLL_BODY_PATTERN})\]\]")
_COMPARISON = re.compile(r" *([<>=]=?|[≤≥])")
_ROLL_SEPARATOR = re.compile(r"[ ;,\n]*")
_NAME_IN_COMMENT = re.compile(f"@(?:{NAME_REFERENCE.pattern})")


def parse_notation(
    text: str, names: NameResolver | None = None, is_name: NamePredicate | None = None
) -> Request:
    """Parse `text`, or raise a `Refusal`.

    `names` resolves each `@name`, and `is_name` recognizes names of several words.
    """
    return _parse_uncached(text, names, is_name) if "@" in text else _parse_cached(text)


def _parse_uncached(
    text: str, names: NameResolver | None = None, is_name: NamePredicate | None = None
) -> Request:
    limits.check_length(text, limits.MAX_REQUEST_LENGTH, "A roll")
    try:
        return _Parser(text, names, is_name).parse_request()
    except NotationError as error:
        raise (
            _filter_interpretations(error, names, is_name) if error.readings else error
        ) from None


_parse_cached = lru_cache(maxsize=1024)(_parse_uncached)


def _filter_interpretations(
    ambiguity: NotationError, names: NameResolver | None, is_name: NamePredicate | None
) -> NotationError:
    """Keep the interpretations that parse. If none does, return the first one's error."""
    valid_interpretations, errors, has_dice = [], [], False
    for interpretation in ambiguity.readings:
        try:
            has_dice |= len(_Parser(interpretation.text, names, is_name).parse_request().layout) > 1
        except NotationError as error:
            if not error.readings:
                errors.append(error)
                continue
            has_dice = True
        valid_interpretations.append(interpretation)
    if not valid_interpretations:
        return errors[0]
    filtered_error = NotationError(
        ambiguity.cause, ambiguity.text, ambiguity.at, valid_interpretations
    )
    # An expression without dice, such as a power's basis, must not be offered as a roll button.
    return (
        filtered_error
        if has_dice
        else NotationError(str(filtered_error), ambiguity.text, ambiguity.at)
    )


def _strip_wrapper(text: str) -> str:
    """Remove enclosing backticks or `[[ ]]`, and another bot's command prefix."""
    if text[:1] == "`" == text[-1]:
        text = text.strip("`").strip()
    if command := _COMMAND.match(text):
        text = text[command.end() :]
    return _INLINE_ROLL.sub(r"\1", text).strip() if text.startswith("[[") else text


class _Parser(ExpressionParser):
    """Parses a request of one or more rolls."""

    __slots__ = ("expanded_length", "macro_stack", "outer_layout")

    def __init__(
        self, text: str, names: NameResolver | None, is_name: NamePredicate | None
    ) -> None:
        text = text.strip()
        Scanner.__init__(self, _strip_wrapper(text) if text[:1] in "`/![" and text else text)
        self.names = names
        self.is_name = is_name
        self.depth = 0
        self.is_division_exact = False
        self.expanded_length = len(text)
        self.macro_stack: tuple[str, ...] = ()
        # Inside a macro, the layout so far of the roll that references it.
        self.outer_layout: Sequence[str] = ("",)

    def parse_request(self) -> Request:
        first_roll = self.parse_roll()
        if self.offset == len(self.text):
            return first_roll
        rolls = [first_roll]
        while self.consume_pattern(_ROLL_SEPARATOR) and self.offset < len(self.text):
            if len(rolls) == MAX_ROLLS:
                raise self.build_error(f"One command can have {MAX_ROLLS} rolls at most.")
            rolls.append(self.parse_roll())
        if len(rolls) == 1:
            return first_roll
        for roll in rolls:
            if len(roll.layout) == 1:
                raise self.build_error("Each roll needs dice, as in `1d20+5; 1d8+3`.", roll.start)
        if sum(roll.repeats for roll in rolls) > limits.MAX_REPEATS:
            raise self.build_error(f"One command can give {limits.MAX_REPEATS} totals at most.", 0)
        return replace(first_roll, text=self.original, comment=None, subrequests=tuple(rolls))

    def parse_roll(self) -> Request:
        has_no_prefix = prefix_parser.NO_PREFIX.match(self.text, self.offset)
        title, repeats = (None, 1) if has_no_prefix else prefix_parser.parse_prefix(self)
        start, expanded_length = self.offset, self.expanded_length
        while True:
            self.begin_expression(start, [*self.outer_layout])
            self.expanded_length = expanded_length
            expression, compare, comment = self.parse_sum(), None, None
            target: Node = 0
            expression_end = self.offset
            if expression_end < len(self.text) and (sign := self.consume_pattern(_COMPARISON)):
                compare, target = COMPARISONS[sign[1]], self.parse_sum()
                reject_ambiguous_comparison(self, expression, target, sign)
            end = self.offset
            self.layout[-1] += self.text[self.layout_offset : end]
            if end == len(self.text):
                break
            comment = parse_marked_comment(self)
            if self.offset > end:
                break
            stop = find_trailing_text_end(self)
            if not rewrite_suffix_alias(self, stop, expression, has_comparison=compare is not None):
                comment = parse_unmarked_comment(self, stop, self.start)
                self.check_no_names(end, stop)
                break
        if title:
            comment = f"{title} {comment}" if comment else title
        if comment and len(comment) > limits.MAX_COMMENT_LENGTH:
            raise self.build_error(
                f"A comment can be {limits.MAX_COMMENT_LENGTH} characters at most.", end
            )
        d20 = (
            self.d20s[0].pool_index
            if len(self.d20s) == 1 and not self.d20s[0].is_droppable
            else None
        )
        return Request(
            self.original,
            expression,
            compare,
            target,
            repeats,
            comment,
            tuple(self.layout),
            start,
            expression_end,
            end,
            d20,
            self.sort_orders,
        )

    def check_no_names(self, start: int, stop: int) -> None:
        """Reject a resolvable name such as `@dex` in an unmarked comment. `@everyone` passes."""
        if not self.names:
            return
        for match in _NAME_IN_COMMENT.finditer(self.text, start, stop):
            try:
                self.names(match[1] or match[2])
            except Refusal:
                continue
            raise self.build_error(
                "To add that value, put it before the comment, as in `1d20+@dex attack`. For a "
                "comment, put `#` first.",
                match.start(),
            )

    @override
    def parse_macro(self, name: str, notation: str, offset: int) -> Node:
        if name in self.macro_stack:
            raise self.build_error(
                f"The macro {quote_user_text(name)} would call itself, in a loop.", offset
            )
        self.append_to_layout(offset, "(")
        macro_parser = _Parser(notation, self.names, self.is_name)
        macro_parser.depth = self.depth
        macro_parser.is_division_exact = self.is_division_exact
        macro_parser.outer_layout = self.layout
        macro_parser.macro_stack, macro_parser.expanded_length = (
            (*self.macro_stack, name),
            self.expanded_length + len(notation),
        )
        try:
            if macro_parser.expanded_length > limits.MAX_EXPANDED_REQUEST_LENGTH:
                raise Refusal(
                    f"Macros can expand to {limits.MAX_EXPANDED_REQUEST_LENGTH:,} characters."
                )
            request = macro_parser.parse_request()
        except Refusal as refusal:
            error_prefix = "" if self.macro_stack else f"In the macro {quote_user_text(name)}: "
            raise self.build_error(f"{error_prefix}{refusal}", offset) from None
        if request.subrequests:
            raise self.build_error(
                f"{quote_user_text(name)} has several rolls, so roll it by itself.", offset
            )
        if request.compare or request.repeats > 1:
            raise self.build_error(
                f"{quote_user_text(name)} repeats or compares, so roll it by itself.", offset
            )
        self.expanded_length, self.layout = macro_parser.expanded_length, macro_parser.layout
        self.layout[-1] += ")"
        self.sort_orders += macro_parser.sort_orders
        self.d20s += tuple(
            replace(d20, start=offset, end=self.offset, macro=request.notation)
            for d20 in macro_parser.d20s
        )
        return Macro(request.expression, offset)
