"""Parsing and normalization of text and numbers from phones and spreadsheets."""

import math
import re
from fractions import Fraction
from functools import lru_cache

from rules import limits
from rules.refusal import Refusal, quote_user_text

_SPACES = [0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x2060, 0x3000, 0xFEFF]
# Maps one character to one, so that an offset in the result is valid in the original.
_ASCII_TRANSLATION = {
    **{code_point: code_point - 0xFEE0 for code_point in range(0xFF01, 0xFF5F)},
    **dict.fromkeys([*_SPACES, *range(0x2000, 0x200C), *b"\t\n\v\f\r"], ord(" ")),
    **dict.fromkeys(map(ord, "−–—‐‑‒"), ord("-")),
    ord("×"): ord("*"),
    ord("÷"): ord("/"),
}
# Controls, lone surrogates and direction overrides cannot be stored, or garble what follows.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"([+-]?) ?([0-9]*)(?:([.,])([0-9]+))?(?:[eE]([-+][0-9]{1,2}))? ?%?")
_CODE_FENCE = re.compile(r"^`{3,}+[ \t]*+[\w-]*+[ \t]*+(?=\r?$)", re.MULTILINE)
_TRUE_WORDS = {"true", "yes", "y", "1", "x", "on"}
_FALSE_WORDS = {"false", "no", "n", "0", "off"}


def strip_code_fences(text: str) -> str:
    """Blank each line that opens or closes a Markdown code block, preserving line numbers."""
    return _CODE_FENCE.sub("", text)


def normalize_to_ascii(text: str) -> str:
    """Replace look-alike signs, digits and spaces with ASCII, preserving the length."""
    return text if text.isascii() and text.isprintable() else text.translate(_ASCII_TRANSLATION)


def strip_control_characters(text: str) -> str:
    """Replace unprintable characters with spaces, and strip the result."""
    return _UNPRINTABLE.sub(" ", text).strip()


def collapse_whitespace(text: str) -> str:
    """Return `text` as one printable line with single spaces."""
    return " ".join(strip_control_characters(text).split())


def is_number(text: str) -> bool:
    """Return whether `text` has the syntax that `parse_fraction` accepts."""
    match = _NUMBER.fullmatch(normalize_to_ascii(text).strip())
    return bool(match and (match[2] or match[4]))


def parse_fraction(text: str) -> Fraction:
    """Parse `62`, `62%`, `80.0` or `2,5` exactly, or raise a `Refusal`."""
    match = _NUMBER.fullmatch(normalize_to_ascii(text).strip())
    if not match or not (match[2] or match[4]):
        raise Refusal(f"{quote_user_text(text)} is not a number.")
    sign, integer_part, separator, decimals, exponent = match.groups("")
    if len(integer_part) > limits.MAX_DIGITS or len(decimals) > 2 * limits.MAX_DIGITS:
        raise Refusal(
            f"{quote_user_text(text)} is too long. "
            f"A number can have {limits.MAX_DIGITS} digits at most."
        )
    if len(decimals) == 3 and 0 < len(integer_part) <= 3 and int(integer_part) and not exponent:
        raise Refusal(
            f"{quote_user_text(text)} could be thousands or a decimal. "
            f"Write `{sign}{integer_part}{decimals}`, "
            f"or for a decimal `{sign}{integer_part}{separator}{decimals}0`."
        )
    value = Fraction(f"{sign}{integer_part}.{decimals}e{exponent or 0}")
    limits.check_number(int(value))
    return value


def parse_int(text: str) -> int:
    """Like `parse_fraction`, but raise a `Refusal` unless the value is an integer."""
    if text.isascii() and text.isdecimal() and len(text) < limits.MAX_DIGITS:
        return int(text)
    value = parse_fraction(text)
    if value.denominator != 1:
        raise Refusal(f"{quote_user_text(text)} is not a whole number.")
    return int(value)


def format_fraction(value: Fraction) -> str:
    """Format `value` as a decimal that `parse_fraction` parses to the same value."""
    decimal_places = 2 * limits.MAX_DIGITS
    integer_part, remainder = divmod(round(abs(value) * 10**decimal_places), 10**decimal_places)
    decimals = f"{remainder:0{decimal_places}}".rstrip("0")
    decimal_suffix = f".{decimals}{'0' if len(decimals) == 3 else ''}" if decimals else ""
    return f"{'-' if value < 0 else ''}{integer_part}{decimal_suffix}"


def parse_bool(text: str) -> bool:
    """Parse a word such as `yes`, `off` or `1`, or raise a `Refusal`."""
    word = text.strip().casefold()
    if word not in _TRUE_WORDS | _FALSE_WORDS:
        raise Refusal(f"{quote_user_text(text)} is neither `true` nor `false`.")
    return word in _TRUE_WORDS


def round_half_up(value: Fraction | int) -> int:
    """Round to the nearest integer, with halves toward positive infinity."""
    return math.floor(value + Fraction(1, 2))


def check_lines(*texts: str | None, max_length: int = limits.MAX_NAME_LENGTH) -> None:
    """Raise a `Refusal` if any text exceeds `max_length` or is not one normalized line."""
    for text in texts:
        if text and len(text) > max_length:
            raise Refusal(
                f"{quote_user_text(text)} is too long: the limit is {max_length:,} characters."
            )
        if text and not _is_one_line(text):
            raise Refusal(
                f"{quote_user_text(text)} is not one line with single, ordinary spaces "
                "and no control characters."
            )


@lru_cache(maxsize=1024)
def _is_one_line(text: str) -> bool:
    return text == collapse_whitespace(text)
