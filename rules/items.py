"""The items that a character carries, and their text format: `items: rope, 2 potions`."""

import re
from collections.abc import Iterable

from rules import names, text_parsing
from rules.refusal import Refusal, format_inline_code, quote_user_text
from rules.value_type import value_type
from rules.values import check_name, is_numeric

ITEMS_LABEL = "items"

# The first alternative skips quoted text, in which a label has no meaning.
_LABEL = re.compile(
    rf'(?:: *["“][^"“”]*["”])|(?P<label>(?:^[-•*] |^|(?<=[,;·])|(?<=[0-9] )) *{ITEMS_LABEL} ?: *)',
    re.IGNORECASE,
)
_SEGMENT = re.compile(r"[^,;·]+")
_LEADING_QUANTITY = re.compile(r"(?P<quantity>-?[0-9]+)[x×]? (?P<name>.+)")
_TRAILING_QUANTITY = re.compile(r"(?P<name>.+?) (?:[x×] ?|\((?=[0-9]+\)))(?P<quantity>[0-9]+)\)?")
_NAMED_VALUE = re.compile(r".+?(?: [-+]?[0-9]+(?:[ /%].*)?|[0-9])")
_REMOVAL = re.compile(r".+ none", re.IGNORECASE)


@value_type
class Item:
    """Something that a character carries. `quantity` is never negative."""

    name: str
    quantity: int = 1


def extract_items(line: str) -> tuple[str, list[Item]]:
    """Return `line` without its `items:` lists, and their items.

    A list ends at the end of `line`, or before a value or a text, such as `HP 24/31`.
    """
    remainder, items, position = "", list[Item](), 0
    for label in _LABEL.finditer(line):
        if not label["label"] or not is_item_list(line[label.end() :]):
            continue
        remainder += line[position : label.start()] + ";"
        position = label.end()
        for index, match in enumerate(_SEGMENT.finditer(line, position)):
            segment = match[0].strip()
            if _REMOVAL.fullmatch(segment) and not _LEADING_QUANTITY.fullmatch(segment):
                break
            if index and (":" in segment or _is_named_value(segment)):
                break
            items += [_parse_item(segment)] if segment else []
            position = match.end()
    return remainder + line[position:], items


def is_item_list(text: str) -> bool:
    """Return whether `text`, after `items:`, is a list, and not a number, `none` or quoted text."""
    first_segment = re.split("[,;·]", text, maxsplit=1)[0].strip()
    return not (
        is_numeric(first_segment) or first_segment.casefold() == "none" or text[:1] in ('"', "“")
    )


def parse_items(text: str) -> list[Item]:
    """Parse a list that has no label and contains only items."""
    segments = _SEGMENT.findall(text.replace("\n", ","))
    return [*map(_parse_item, filter(None, map(text_parsing.collapse_whitespace, segments)))]


def format_items(items: Iterable[Item]) -> str:
    """Format `items` as a list that `parse_items` and `extract_items` read back."""
    return ", ".join(
        item.name
        if item.quantity == 1 and not re.search(r'^["“]|\d|(?i:\bnone$)', item.name)
        else f"{item.quantity} {item.name}"
        for item in items
    )


def index_items(items: Iterable[Item]) -> dict[str, Item]:
    """Return `items` by key. Raise `Refusal` if two have the same name."""
    items_by_key: dict[str, Item] = {}
    for item in items:
        if items_by_key.setdefault(names.normalize_name(item.name), item) is not item:
            raise Refusal(
                f"The item {quote_user_text(item.name)} is given twice. "
                "Give it once with its quantity, as in `items: 2 potions`."
            )
    return items_by_key


def _match_quantity(segment: str) -> re.Match[str] | None:
    return _LEADING_QUANTITY.fullmatch(segment) or _TRAILING_QUANTITY.fullmatch(segment)


def _is_named_value(segment: str) -> bool:
    return not _match_quantity(segment) and bool(
        _NAMED_VALUE.fullmatch(text_parsing.normalize_to_ascii(segment))
    )


def _parse_item(segment: str) -> Item:
    if _is_named_value(segment) or is_numeric(segment):
        raise Refusal(
            f"The number in {quote_user_text(segment)} could be a quantity or part of a name. "
            "Put the quantity first, as in `items: 2 potions` or "
            f"{format_inline_code(f'items: 1 {segment}')}."
        )
    if segment.count("(") != segment.count(")"):
        raise Refusal(
            f"{quote_user_text(segment)} has an unmatched parenthesis. "
            "A comma separates items, so an item's name cannot contain one."
        )
    if not (match := _match_quantity(segment)):
        return Item(check_name(segment))
    if (quantity := text_parsing.parse_int(match["quantity"])) < 0:
        raise Refusal(
            f"The quantity of {quote_user_text(match['name'])} cannot be below 0. "
            "To subtract from it, use `/mark`."
        )
    return Item(check_name(match["name"]), quantity)
