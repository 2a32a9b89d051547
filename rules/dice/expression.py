"""The parser for one expression: sums, brackets, dice and names."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from rules import limits
from rules.dice.dice_term import DiceTermParser
from rules.dice.modifiers import parse_modifiers
from rules.dice.roller import fold_constant
from rules.dice.syntax_tree import (
    FOLD_FUNCTIONS,
    FUNCTIONS,
    ROUNDING_FUNCTIONS,
    Bound,
    Call,
    Chain,
    Condition,
    Explode,
    ExplosionStyle,
    Group,
    Keep,
    Node,
    NotationError,
    Step,
)
from rules.refusal import Refusal, quote_user_text

# Resolves `@name` to its canonical name, and either a value or a macro's notation.
type NameResolver = Callable[[str], tuple[str, int | str]]
# Tests whether text is a complete name, so that `@Drive Auto` is not `@Drive` and a comment.
type NamePredicate = Callable[[str], bool]

SIDES_PATTERN = r" *(?:[0-9%(@]|f(?![^\W\d])|f(?=[kdrmctpefsi]))"
OPERAND_START_PATTERN = rf" *(?:[-0-9({{@]|d{SIDES_PATTERN}|(?:{'|'.join(FUNCTIONS)}) *\()"
# The group is a number of sides, `%` or `f`. It is empty if a bracket or a name follows instead.
_DIE_SUFFIX = re.compile(rf"d *+([0-9]+|(?={SIDES_PATTERN})[%f]?)")
_NAMED_SIDES = {"%": 100, "f": 3}
# Matches a number, a die, both, or the opener of a nested operand. `(?:x|)` is a faster `(?:x)?`.
_OPERAND = re.compile(
    rf" *+(?:(?:([0-9]+)|(?=d{SIDES_PATTERN}))(?:( *+){_DIE_SUFFIX.pattern}|)"
    rf"|([-+({{@])|({'|'.join(FUNCTIONS)}) *\()"
)
_BONUS_DICE = re.compile(r"bd(?!\w)")
# Torg Eternity's bonus die is `1d6!max5`: a 6 counts as 5 and adds another die.
_BONUS_DIE_MODIFIERS = (
    Explode(Condition(top_face=True), ExplosionStyle.EXPLODE),
    Bound(5, raises=False),
)
_D66 = re.compile(r" *(d66)(?![0-9])")
NAME_REFERENCE = re.compile(r"\{([^{}]+)\}|(\w+(?:#(?![^\W\d]))?)")
_NAME_CONTINUATION = re.compile(r"(?: +|[-'’](?=[^\W\d]))\w+#?| *\([^()]*\)")
_LABEL = re.compile(r" *\[([^\[\]]*)\]")
# Before words, `//` begins a comment.
_OPERATOR = re.compile(rf" *+([-+*]|/(?!/)|//(?:(?={OPERAND_START_PATTERN})|(?! *[^\W\d])))")
_BRACKET = re.compile(r"[(){},]")
_KEEPS = re.compile(r" *(?:k|[dp][hl]|drop)")
_PUNCTUATION = re.compile(r" *+([,)}])")
_THOUSANDS = re.compile("0[0-9]{2}")
_DICE_LIKE_LABEL = re.compile(r" *(?:[0-9]*d(?:[0-9]+|%|f)|[-+][0-9]+)(?: *[-+] *[0-9d]+)* *")


class ExpressionParser(DiceTermParser):
    """A recursive descent parser for one expression."""

    __slots__ = ("depth", "is_division_exact", "is_name", "names")

    names: NameResolver | None
    is_name: NamePredicate | None
    depth: int
    is_division_exact: bool

    def parse_macro(self, name: str, notation: str, offset: int) -> Node:
        """Parse the `notation` of the macro `name`. It is a full request, so subclasses do it."""
        raise NotImplementedError

    def parse_sum(self) -> Node:
        first, sign = self.parse_product()
        steps: list[Step] = []
        while sign:
            operation, offset = operator.add if sign[1] == "+" else operator.sub, sign.start(1)
            term, sign = self.parse_product()
            steps.append((operation, term, offset))
        return Chain(first, tuple(steps)) if steps else first

    def parse_product(self) -> tuple[Node, re.Match[str] | None]:
        """Parse operands joined by * and /. Returns the node, and any + or - that follows."""
        first = self.parse_operand()
        sign = self.consume_pattern(_OPERATOR)
        if not sign or sign[1] in "+-":
            return first, sign
        steps: list[Step] = []
        while sign and sign[1] not in "+-":
            divide = Fraction if self.is_division_exact else operator.floordiv
            steps.append(
                (operator.mul if sign[1] == "*" else divide, self.parse_operand(), sign.start(1))
            )
            sign = self.consume_pattern(_OPERATOR)
        return Chain(first, tuple(steps)), sign

    def parse_operand(self) -> Node:
        node = self.parse_unlabeled_operand()
        if "[" in self.text and (label := self.consume_pattern(_LABEL)):
            if _DICE_LIKE_LABEL.fullmatch(label[1]):
                raise self.build_error(
                    "Text in `[ ]` is a label, and is not rolled. Use `( )` for dice.",
                    label.start(),
                )
            self.append_to_layout(
                label.start(), " " + self.original[label.start(1) : label.end(1)].strip()
            )
        return node

    def parse_unlabeled_operand(self) -> Node:
        start = self.offset
        if "d66" in self.text and (d66_match := _D66.match(self.text, start)):
            self.rewrite_span(*d66_match.span(1), "(1d6*10+1d6)")
        match = self.consume_pattern(_OPERAND)
        if not match:
            raise self.build_missing_operand_error()
        digits, spaces, sides_text, opener, function = match.groups()
        node: Node
        if opener or function:
            node = self.parse_nested(opener or function)
            sides_text = die[1] if (die := self.consume_pattern(_DIE_SUFFIX)) else None
        else:
            node = self.parse_number(digits, match.end(1)) if digits else 1
        # Except at the start, a number and a spaced die may be unrelated, as in `1d20+5 d4`.
        if spaces and start != self.start:
            self.offset = match.end(1)
            return node
        if sides_text is None:
            if digits and "bd" in self.text and self.consume_pattern(_BONUS_DICE):
                self.append_to_layout(self.offset - len("BD"), "BD")
                return self.parse_dice(node, 6, False, start, _BONUS_DIE_MODIFIERS)
            return node
        sides: Node
        if sides_text:
            sides = _NAMED_SIDES.get(sides_text) or self.parse_number(sides_text)
        else:
            self.offset += 1
            sides = self.parse_nested(self.text[self.offset - 1])
        if type(node) is not int or type(sides) is not int:
            node, sides = self.fold_to_integer(node), self.fold_to_integer(sides)
        return self.parse_dice(node, sides, sides_text == "f", start)

    def fold_to_integer(self, node: Node) -> Node:
        """Return a dice count or a number of sides, rounded down and folded if it is constant."""
        if self.is_division_exact:
            node = Call(ROUNDING_FUNCTIONS["floor"], (node,))
        return fold_constant(node, self.original)

    def build_missing_operand_error(self) -> NotationError:
        rest = self.original[self.offset :].strip()
        if not self.text.strip("; "):
            return self.build_error("There is nothing to roll. Try `1d20+5`.")
        if rest[:1] in ("<", ">"):
            return self.build_error("The comparison signs are `<`, `<=`, `=`, `>=` and `>`.")
        if not rest:
            return self.build_error("A number or dice should come next, as in `1d20+5`.")
        return self.build_error(
            f"{quote_user_text(rest.split()[0])} is neither a number nor dice, such as `2d6`. "
            "Write `@name` for a sheet's value or a macro, and put `#` before a comment."
        )

    def parse_nested(self, opener: str) -> Node:
        """Parse what follows `opener`: a bracket, a sign, `@` or a function's name."""
        self.depth += 1
        if self.depth > limits.MAX_NESTING_DEPTH:
            raise self.build_error(
                f"A roll can nest {limits.MAX_NESTING_DEPTH} levels deep at most."
            )
        node: Node
        if opener == "@":
            node = self.parse_name_reference()
        elif opener == "-":
            node = self.parse_operand()
            node = -node if isinstance(node, int) else Call(operator.neg, (node,))
        elif opener == "+":
            node = self.parse_operand()
        elif opener == "{" or (
            opener == "(" and "," in self.text and self.rewrite_parentheses_as_braces()
        ):
            node = self.parse_group()
        else:
            node = self.parse_call(opener)
        self.depth -= 1
        return node

    def rewrite_parentheses_as_braces(self) -> bool:
        """Rewrite `(a, b)kh1` as `{a, b}kh1`, and return whether the text was rewritten."""
        depth, has_multiple = 1, False
        for match in _BRACKET.finditer(self.text, self.offset):
            depth += (match[0] in "({") - (match[0] in ")}")
            has_multiple = has_multiple or (match[0] == "," and depth == 1)
            if not depth:
                if not (has_multiple and match[0] == ")" and _KEEPS.match(self.text, match.end())):
                    break
                self.rewrite_span(self.offset - 1, self.offset, "{")
                self.rewrite_span(*match.span(), "}")
                return True
        return False

    def parse_list(self, closer: str, allow_multiple: bool) -> tuple[Node, ...]:
        """Parse comma-separated expressions up to the bracket `closer`."""
        nodes = [self.parse_sum()]
        while match := self.consume_pattern(_PUNCTUATION):
            if match[1] == closer:
                return tuple(nodes)
            if match[1] == "," and _THOUSANDS.match(self.text, self.offset):
                raise self.build_error("Write numbers without commas, as in `1000`.", match.start())
            if match[1] == "," and not allow_multiple:
                raise self.build_error(
                    "A list in brackets needs something to keep, as in `{1d4, 1d6}kh1`.",
                    match.start(),
                )
            if match[1] != ",":
                raise self.build_error(f"A `{closer}` should come here.", match.start())
            nodes.append(self.parse_sum())
        raise self.build_error(f"A `{closer}` should come here.")

    def parse_call(self, name: str) -> Node:
        """Parse the arguments of the function `name`, or a parenthesized sum if it is "("."""
        was_division_exact = self.is_division_exact
        self.is_division_exact = self.is_division_exact or name in ROUNDING_FUNCTIONS
        arguments = self.parse_list(")", allow_multiple=name in FOLD_FUNCTIONS)
        self.is_division_exact = was_division_exact
        if name in FOLD_FUNCTIONS and len(arguments) == 1:
            raise self.build_error(
                f"`{name}` needs two or more values, as in `{name}(1d6, 2)`. "
                "For one die of a pool, write `kh1` or `kl1`.",
                self.offset - 1,
            )
        return arguments[0] if name == "(" else Call(FUNCTIONS[name], arguments)

    def parse_group(self) -> Node:
        group_start = self.offset
        members = self.parse_list("}", allow_multiple=True)
        offset = self.offset
        modifiers, score, sort_order = parse_modifiers(self, len(members))
        keeps = tuple(modifier for modifier in modifiers if isinstance(modifier, Keep))
        if score or len(keeps) < len(modifiers):
            raise self.build_error(
                "A group can only keep or drop, as in `{1d20, 1d12}kh1`.", offset
            )
        if keeps and len(members) == 1:
            raise self.build_error(
                "A group keeps whole expressions. Separate them with commas, as in `{1d20, "
                "1d12}kh1`.",
                offset,
            )
        if keeps:
            self.d20s = tuple(
                replace(d20, is_droppable=True) if d20.start >= group_start else d20
                for d20 in self.d20s
            )
        self.end_pool(sort_order)
        return Group(members, keeps)

    def parse_name_reference(self) -> Node:
        offset = self.offset - 1
        match = self.consume_pattern(NAME_REFERENCE)
        if not match:
            raise self.build_error(
                "A name should follow `@`, as in `@dex` or `@{fire combat}`.", offset
            )
        if not self.names:
            raise self.build_error(
                "There is no character sheet to read that value from. Write the number.", offset
            )
        try:
            name, definition = self.names(match[1] or self.consume_longest_name(match.start()))
        except Refusal as refusal:
            raise self.build_error(str(refusal), offset) from None
        if isinstance(definition, int):
            self.append_to_layout(offset, f"{name}({definition})")
            return definition
        return self.parse_macro(name, definition, offset)

    def consume_longest_name(self, start: int) -> str:
        """Consume and return the longest name from `start` that `is_name` accepts."""
        end = self.offset
        while (
            self.is_name
            and end - start < limits.MAX_NAME_LENGTH
            and (continuation := _NAME_CONTINUATION.match(self.text, end))
        ):
            end = continuation.end()
            if self.is_name(self.text[start:end]):
                self.offset = end
        return self.text[start : self.offset]
