"""The numeric values on a character sheet, and their text format."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rules import limits, names, text_parsing
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.value_type import value_type

# The derived value that a sheet displays after a number, as in `+2 = 11` or `16 (+3)`.
_DERIVED_VALUE_SUFFIX = re.compile(
    r"(?<=[+][0-9]) *= *[0-9]+$|(?<=[+][0-9]{2}) *= *[0-9]+$"
    r"|(?<=[0-9]) *\([-+][0-9]+\)$"
)
_NAME_AND_NUMBER = re.compile(
    r"""([^:=]*?[^:=\s])\ *
    ([:=]\ * | (?<=\ )(?=none) | (?=[-+]) | (?<![-+0-9.])(?=[0-9]))
    ((?:[-+]\ ?)?[0-9][0-9.]*\ ?%?(?:\ ?/\ ?[0-9][0-9.]*)? | none)""",
    re.IGNORECASE | re.VERBOSE,
)
# The `favored` or `not favored` that can follow a skill's number.
FAVORED_PATTERN = r"[ ]?\(?(?i:(not[ ]|un)?favou?red)\b\)?"
_FAVORED_SUFFIX = re.compile(rf"(?<=[0-9]){FAVORED_PATTERN}(?= *(?:=|$))")
# The `per short rest` that can follow a maximum.
REST_PATTERN = r"(?i:per[ ]((?:[^\W\d][\w'-]*[ ]){1,3}?)rest)\b"
_REST_SUFFIX = re.compile(rf"(?<=[0-9]) {REST_PATTERN}$")
# Hero System's skill categories, as in `KS: Law`. Only these put a colon in a value's name.
SKILL_PREFIX = re.compile(r"(?:KS|PS|SS|AK|CK|Knowledge): *(?=\S)", re.IGNORECASE)
_OUT_OF = re.compile("/| of ", re.IGNORECASE)
_LONE_NUMBER = re.compile(r"(?:^| )[-+]?[0-9]+(?: |$)|[-+][0-9]")


@value_type
class Value:
    """A named number. With an `attribute`, the number is the adds on top of that value.

    `rest` is the name of a rest that fills it to its `maximum`. `is_score` overrides the schema's
    `max_modifier` in deciding whether the number is a score or a modifier.
    A skill with a `linked_attribute` keeps its own number, and its check adds that attribute.
    """

    name: str
    number: int
    attribute: str | None = None
    maximum: int | None = None
    favored: bool = False
    rest: str | None = None
    is_score: bool | None = None
    linked_attribute: str | None = None


# Keyed by normalized name.
type Values = Mapping[str, Value]


class Entry(NamedTuple):
    """A parsed name and number. A `number` of None requests removal of the value.

    `is_score` is true for a known score, such as an imported one, whatever its size or sign.
    """

    name: str
    number: int | None
    signed: bool = False
    maximum: int | None = None
    favored: bool | None = None
    rest: str | None = None
    is_score: bool | None = None


def get_effective_value(values: Values, key: str) -> int:
    """Return the number that a roll uses: the value plus its attribute, if it has one."""
    value = values[key]
    return value.number + (values[value.attribute].number if value.attribute else 0)


def get_effective_value_or_default(values: Values, name: str, default: int) -> int:
    """Return the effective value of `name`, or `default` if `values` lacks it."""
    key = names.normalize_name(name)
    return get_effective_value(values, key) if key in values else default


def format_value(value: Value) -> str:
    """Format the number of `value` as `11`, `+2`, `+2 favored` or `24/31`."""
    number = f"{value.number:+}" if value.attribute else str(value.number)
    if value.favored:
        return f"{number} favored"
    return number if value.maximum is None else f"{number}/{value.maximum}"


def format_name(value: Value) -> str:
    """Return the name of `value` with any linked attribute, as in `Small Arms (STR)`."""
    return f"{value.name} ({value.linked_attribute})" if value.linked_attribute else value.name


def format_rest_suffix(value: Value) -> str:
    """Return the ` per short rest` that follows the maximum of `value`, or an empty string."""
    return f" per {value.rest} rest" if value.rest else ""


def _split_rest_suffix(text: str) -> tuple[str, str | None]:
    """Return `text` without a final `per NAME rest`, and NAME in lower case or None."""
    match = _REST_SUFFIX.search(text)
    return (text[: match.start()], match[1].strip().lower()) if match else (text, None)


def split_favored_suffix(text: str) -> tuple[str, bool | None]:
    """Remove `favored` or `not favored` from after the number in `text`.

    Returns the remaining text, and True, False or None according to which was present.
    """
    match = _FAVORED_SUFFIX.search(text_parsing.normalize_to_ascii(text))
    return (text[: match.start()] + text[match.end() :], not match[1]) if match else (text, None)


def get_names_by_key(values: Values) -> dict[str, str]:
    return {key: value.name for key, value in values.items()}


def parse_named_value(text: str) -> Entry:
    """Parse one name and number: `DEX 11`, `dodge +2`, `wounds: 0` or `HP 24/31`."""
    limits.check_length(text, 2 * limits.MAX_NAME_LENGTH, "A name and its number")
    text, rest = _split_rest_suffix(text)
    text, favored = split_favored_suffix(text)
    text = _DERIVED_VALUE_SUFFIX.sub("", text)
    match = _NAME_AND_NUMBER.fullmatch(text_parsing.normalize_to_ascii(text))
    if not match or text_parsing.is_number(text):
        raise Refusal(
            f"{quote_user_text(text)} is not a name and a whole number. Write values as in "
            "`DEX 11 STR 9`, with no comma in a number, and text as in `home: Paris`."
        )
    if match[3].startswith("- "):
        raise Refusal(
            f"In {quote_user_text(text)} the dash could be a minus sign. Leave it out, "
            "or for a negative number remove the space, as in `HP -3`."
        )
    is_unseparated = match.end(1) == match.start(3) and re.search("[0-9]", match[1])
    if not match[2].strip() and (is_unseparated or _LONE_NUMBER.search(match[1])):
        raise Refusal(
            f"{quote_user_text(text)} holds more than one number. Put a comma between values, "
            "and a colon after a name that has a number in it: `level 1 slots: 4`."
        )
    return parse_entry(text[: match.end(1)], match[3])._replace(favored=favored, rest=rest)


def split_prefix(text: str) -> tuple[str, str]:
    """Split `text` into its leading `SKILL_PREFIX`, which may be empty, and the remainder."""
    end = match.end() if (match := SKILL_PREFIX.match(text)) else 0
    return text[:end], text[end:]


def check_name(name: str) -> str:
    """Return the cleaned `name`, or raise a `Refusal` if a value cannot have that name."""
    name = names.check_name(name)
    if re.search("[,;·:={}]", split_prefix(name)[1]):
        raise Refusal(
            f"{quote_user_text(name)} is not a valid name. "
            "A value's name cannot hold `, ; · : = { }`."
        )
    return name


def is_numeric(text: str) -> bool:
    """Return whether `text` has the syntax of a number, even one `parse_entry` rejects."""
    number, _ = split_favored_suffix(text_parsing.normalize_to_ascii(text))
    if _OUT_OF.search(number):
        number, _ = _split_rest_suffix(number)
    return all(map(text_parsing.is_number, _OUT_OF.split(number, maxsplit=1)))


def parse_entry(name: str, number: str) -> Entry:
    """Parse `number`, which is like `11`, `+2`, `none`, `24/31` or `24 of 31`."""
    number, rest = _split_rest_suffix(number.strip())
    name, number = check_name(name), text_parsing.normalize_to_ascii(number).strip()
    if number.casefold() == "none":
        return Entry(name, None)
    number, favored = split_favored_suffix(number)
    current_text, *maximum_texts = (
        _OUT_OF.split(number, maxsplit=1) if is_numeric(number) else [number]
    )
    try:
        maximum = text_parsing.parse_int(maximum_texts[0]) if maximum_texts else None
        entry = Entry(
            name, text_parsing.parse_int(current_text), number[:1] in "+-", maximum, favored, rest
        )
    except Refusal as refusal:
        raise Refusal(f"For {quote_user_text(name)}: {refusal}") from None
    if maximum is not None and maximum < 0:
        raise Refusal(f"The maximum of {quote_user_text(name)} cannot be below 0.")
    return entry


def apply_entries(
    values: Values, entries: Iterable[Entry], canonical_names: Mapping[str, str]
) -> Values:
    """Return `values` with `entries` applied, using no game's rules.

    An entry without a maximum or a rest keeps the existing one. `canonical_names` maps a key to the
    game's spelling of that name. A value that is stored under an alias keeps its name.
    """
    updated_values = dict(values)
    numbers_by_key: dict[str, tuple[int | None, int | None]] = {}
    stored_names = {key: value.name for key, value in values.items() if key in canonical_names}
    stored_names = {
        names.normalize_name(canonical_names[key]): name for key, name in stored_names.items()
    } | stored_names
    for entry in entries:
        name = entry.name
        if canonical_name := canonical_names.get(typed_key := names.normalize_name(name)):
            name = stored_names.get(typed_key) or stored_names.get(
                names.normalize_name(canonical_name), canonical_name
            )
        key = names.normalize_name(name)
        if entry.favored is not None:
            raise Refusal(
                f"{quote_user_text(name)} is not a Torg skill, so it cannot be favored. "
                "If `favored` begins the next name, put a comma before it."
            )
        numbers = (entry.number, entry.maximum)
        if numbers_by_key.setdefault(key, numbers) != numbers:
            raise Refusal(f"{quote_user_text(name)} is given twice, with different numbers.")
        if entry.number is not None:
            existing = updated_values.get(key, Value(name, 0))
            if existing.name != name and not names.is_spelling_variant(name, existing.name):
                raise Refusal(
                    f"{quote_user_text(name)} is too similar to {quote_user_text(existing.name)} "
                    "to share a sheet."
                )
            maximum = existing.maximum if entry.maximum is None else entry.maximum
            if entry.rest and maximum is None:
                example = f"{name} {entry.number}/{entry.number} per {entry.rest} rest"
                raise Refusal(
                    f"A rest can fill {quote_user_text(name)} only if it has a maximum, "
                    f"as in {format_inline_code(example)}."
                )
            updated_values[key] = Value(
                existing.name, entry.number, maximum=maximum, rest=entry.rest or existing.rest
            )
        elif updated_values.pop(key, None) is None:
            raise names.build_unknown_name_error(name, get_names_by_key(values), "value")
    return updated_values
