"""The parser for the modifiers that follow a pool of dice."""

import re

from rules import limits
from rules.dice.modifier_aliases import (
    MODIFIER_PATTERN,
    UNDER_TWO,
    WORD_END_PATTERN,
    build_ambiguous_reroll_error,
    build_under_two_error,
    get_modifier_separator,
    rewrite_modifier_alias,
)
from rules.dice.scanner import Scanner
from rules.dice.syntax_tree import (
    Bound,
    Condition,
    Explode,
    ExplosionStyle,
    Keep,
    Modifier,
    Reroll,
    Score,
)

# After a space, letters are a modifier only if they are the whole word: `1d20 evade` is a comment.
# So is `1d20 ! attack`, and `1d20 d4` is more dice.
_KEYWORD = re.compile(
    rf"( +(?=!(?! +(?!(?:{MODIFIER_PATTERN}){WORD_END_PATTERN})[^\W\d])|(?!d "
    rf"*[0-9%])(?:{MODIFIER_PATTERN}|s[ad]?){WORD_END_PATTERN}))?"
    rf"(!!|!p(?![hl])|!|(?!dc *[0-9]|dis)(?:{MODIFIER_PATTERN})"
    rf"|s[ad]?(?![0-9])(?=(?:{MODIFIER_PATTERN})?{WORD_END_PATTERN}))"
)
_CONDITION = re.compile(r"([<>]=?|[=≤≥]) *(-?[0-9]+)|([0-9]+)")
_NUMBER = re.compile(r" *([0-9]+)")
_MORE_DICE = re.compile(r"[<>]=?[0-9]*d(?:[4-9%f]|[0-9]{2})")
# Characters that end a term. The empty string at the end of the text also tests as `in` it.
TERM_TERMINATORS = "+-*/),}["
_UNBOUNDED = 10 * limits.MAX_NUMBER

# Maps a keyword to the `highest` and `drop` fields of its `Keep`.
_KEEPS = {
    "k": (True, False),
    "kh": (True, False),
    "kl": (False, False),
    **dict.fromkeys(["d", "dl", "pl"], (True, True)),
    **dict.fromkeys(["dh", "ph"], (False, True)),
}
_EXPLOSION_STYLES = {
    "e": ExplosionStyle.EXPLODE,
    **{style.value: style for style in ExplosionStyle},
}


def parse_modifiers(
    scanner: Scanner, dice_count: int | None
) -> tuple[tuple[Modifier, ...], Score | None, int]:
    """Parse the modifiers of a term. `dice_count` is None if the count is itself rolled.

    Returns the modifiers, the scoring rule, and the display order: 1 for ascending, -1 for
    descending and 0 for unsorted.
    """
    modifiers: list[Modifier] = []
    score: Score | None = None
    sort_order = score_offset = 0
    while scanner.text[scanner.offset : scanner.offset + 1] not in TERM_TERMINATORS:
        rewrite_modifier_alias(scanner, dice_count)
        if not (match := scanner.consume_pattern(_KEYWORD)):
            break
        keyword, offset = match[2], match.start(2)
        if keyword in _KEEPS:
            modifiers.append(_parse_keep(scanner, match, dice_count))
        elif keyword in ("cs", "t", "f"):
            score = _parse_score(scanner, keyword, score)
            score_offset = score_offset or match.start()
            continue
        elif keyword in _EXPLOSION_STYLES:
            _add_explode(scanner, modifiers, match)
        elif keyword[0] == "r":
            _add_reroll(scanner, modifiers, keyword, offset)
        elif keyword[0] == "s":
            sort_order = -1 if keyword == "sd" else 1
        else:
            limit = scanner.consume_pattern(_NUMBER)
            if not limit:
                raise scanner.build_error(
                    f"`{keyword}` needs a number, as in `{keyword}2`.", offset
                )
            modifiers.append(Bound(scanner.parse_number(limit[1]), raises=keyword[1] == "i"))
        if score_offset:
            score_offset = _move_modifier_before_score(scanner, score_offset, offset)
    if score and not score.success.ranges:
        raise scanner.build_error(
            "`f` subtracts from successes, so count the successes too, as in `5d10t8f1`."
        )
    return tuple(modifiers), score, sort_order


def _move_modifier_before_score(scanner: Scanner, score_offset: int, offset: int) -> int:
    """Move the last modifier before the success count, and return the count's new offset."""
    modifier = get_modifier_separator(scanner, score_offset) + scanner.text[offset : scanner.offset]
    score_text = scanner.text[score_offset:offset].strip()
    scanner.rewrite_span(score_offset, scanner.offset, modifier + score_text)
    scanner.offset = score_offset + len(modifier + score_text)
    return score_offset + len(modifier)


def _parse_keep(scanner: Scanner, match: re.Match[str], dice_count: int | None) -> Keep:
    keyword, digits = match[2], scanner.consume_pattern(_NUMBER)
    number = scanner.parse_number(digits[1]) if digits else 1
    if keyword == "k" and not digits and scanner.text.startswith(("<", ">"), scanner.offset):
        raise scanner.build_error(
            "In some bots, this keeps the dice above or below a number. Write `cs>3` to count "
            "such dice, or `kh1>3` to compare the highest.",
            match.start(2),
        )
    if keyword == "d" and (
        match[1] or not digits or (dice_count is not None and 0 < dice_count <= number)
    ):
        raise scanner.build_error(
            f"Write `+d{number}` to add a die, or `dl{number}` to drop the lowest {number}.",
            match.start(2),
        )
    highest, drop = _KEEPS[keyword]
    return Keep(highest, number, drop)


def _add_explode(scanner: Scanner, modifiers: list[Modifier], match: re.Match[str]) -> None:
    keyword, offset, rest = match[2], match.start(2), scanner.text[scanner.offset :]
    if keyword == "!" and rest.startswith("="):
        raise scanner.build_error(
            "`!=` could be “not equal”. Write `!5` to explode on a 5, or ` = 5` to compare.", offset
        )
    if _MORE_DICE.match(rest):
        raise scanner.build_error(
            "To compare two rolls, put a space first, as in `1d6! > 1d6!`. To drop dice, use `dl`."
        )
    condition = _parse_condition(scanner) or Condition(top_face=True)
    style = _EXPLOSION_STYLES[keyword]
    if modifiers and isinstance(last := modifiers[-1], Explode) and last.style is style:
        modifiers[-1] = Explode(last.condition | condition, style)
    elif any(isinstance(earlier, Explode) for earlier in modifiers):
        raise scanner.build_error(
            "Dice can have only one rule for exploding. Write its numbers together, as in "
            "`!10!20`.",
            offset,
        )
    else:
        modifiers.append(Explode(condition, style))


def _add_reroll(scanner: Scanner, modifiers: list[Modifier], keyword: str, offset: int) -> None:
    if keyword == "r":
        raise build_ambiguous_reroll_error(scanner, offset)
    if under_two := UNDER_TWO.match(scanner.text, scanner.offset):
        raise build_under_two_error(scanner, keyword, under_two)
    condition, once = _require_condition(scanner, keyword), keyword == "ro"
    if modifiers and isinstance(last := modifiers[-1], Reroll) and last.once == once:
        modifiers[-1] = Reroll(last.condition | condition, once)
    else:
        modifiers.append(Reroll(condition, once))


def _parse_score(scanner: Scanner, keyword: str, previous_score: Score | None) -> Score:
    score = previous_score or Score(Condition(), Condition())
    condition = _require_condition(scanner, keyword, default_sign=">=" if keyword == "t" else "=")
    return (
        Score(score.success, score.failure | condition)
        if keyword == "f"
        else Score(score.success | condition, score.failure)
    )


def _require_condition(scanner: Scanner, keyword: str, default_sign: str = "=") -> Condition:
    condition = _parse_condition(scanner, default_sign)
    if condition is None:
        raise scanner.build_error(
            f"`{keyword}` needs a number right after it, as in `{keyword}1`, `{keyword}<3` or "
            f"`{keyword}>=5`. For a comment, put `#` first.",
            scanner.offset - len(keyword),
        )
    return condition


def _parse_condition(scanner: Scanner, default_sign: str = "=") -> Condition | None:
    match = scanner.consume_pattern(_CONDITION)
    if not match:
        return None
    sign, number = match[1] or default_sign, scanner.parse_number(match[2] or match[3])
    low = -_UNBOUNDED if sign[0] in "<≤" else number + (sign == ">")
    high = _UNBOUNDED if sign[0] in ">≥" else number - (sign == "<")
    return Condition(((low, high),))
