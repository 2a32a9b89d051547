"""Select a game's check from the first words of its arguments."""

from collections.abc import Iterable

from rules.checks.argument_scanner import DICE_PATTERN, NUMBER_PATTERN, ArgumentScanner, Term
from rules.checks.definition import Check, Game

# Redundant after a sheet value, as in `Agility roll`.
_GENERIC_CHECK_NOUNS = ("check", "roll", "test")
# Redundant after a check's name, as in `death save`.
_CHECK_NOUNS = (*_GENERIC_CHECK_NOUNS, "save", "saving throw")


def select_check(game: Game, scanner: ArgumentScanner) -> tuple[Check, bool]:
    """Consume any check name. Return the check, and whether the arguments imply it without that."""
    scanner.index, name = scanner.match_longest_name(0, game.checks)
    sheet_term = scanner.match_sheet_value(0)
    if sheet_term and prefers_sheet_value(game, scanner, sheet_term, scanner.index):
        scanner.index, name = 0, _remove_check_name(game, scanner, sheet_term.end, game.checks)
        _remove_check_name(game, scanner, sheet_term.end, _GENERIC_CHECK_NOUNS)
    elif name:
        _remove_check_name(game, scanner, scanner.index, _CHECK_NOUNS)
    check = game.checks[name] if name else game.default_check
    implied_check = _find_implied_check(game, scanner)
    if check is game.default_check:
        check = implied_check
    return check, check is implied_check


def _find_implied_check(game: Game, scanner: ArgumentScanner) -> Check:
    """Return the `check` of the first sheet value's field, or else the default check."""
    terms = map(scanner.match_sheet_value, range(scanner.index, len(scanner.words)))
    value = next((term.sheet_value for term in terms if term), None)
    name = value.field.check if value and value.field else None
    return game.checks.get(name or "", game.default_check)


def _remove_check_name(
    game: Game, scanner: ArgumentScanner, start: int, check_names: Iterable[str]
) -> str:
    """Remove the one of `check_names` at `start` from the words, and return it.

    Returns an empty string if there is none, or if it is also a keyword or a sheet value.
    """
    end, name = scanner.match_longest_name(start, check_names)
    keywords = (
        keyword
        for check in game.checks.values()
        for check_input in check.inputs.values()
        for keyword in (check_input.name, *check_input.aliases, *check_input.choices)
    )
    if (
        not name
        or scanner.match_longest_name(start, keywords)[1]
        or scanner.match_sheet_value(start)
    ):
        return ""
    del scanner.words[start:end]
    return name


def prefers_sheet_value(game: Game, scanner: ArgumentScanner, value: Term, end: int) -> bool:
    """Return whether `value` takes precedence over the check or input that ends at `end`.

    In `nerve 3` it does not, because no operator joins the two words.
    """
    if value.end != end or end == len(scanner.words):
        return value.end >= end
    if NUMBER_PATTERN.fullmatch(scanner.words[end]) or DICE_PATTERN.match(scanner.words[end]):
        return False
    inputs = [name for check in game.checks.values() for name in check.inputs]
    return not scanner.match_sheet_value(end) or bool(scanner.match_longest_name(end, inputs)[1])
