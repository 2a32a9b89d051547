"""Resolve `/roll` input to dice notation, a macro, or a check in the character's game."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bot.commands.check_parser import parse_check, prompt_on_ambiguity
from bot.core import name_lookup
from bot.core.access import NoCharacterError
from bot.core.checks import CheckRequest, GameOverride
from bot.core.game import ParsedCheck
from bot.features.attacks.parser import parse_attack
from bot.features.dice import unknown_names, weapon_lookup
from bot.features.dice.leading_name import (
    WORD_START,
    LeadingName,
    find_leading_name,
    find_missing_skill,
    get_matched_game,
    has_name_prefix,
    list_check_names,
    list_default_games,
    list_rollable_names,
)
from bot.features.dice.notation_context import NotationContext
from bot.features.tables import service as table_service
from bot.model.prompt import AmbiguousInputError, Choice
from rules import names
from rules.dice import NotationError
from rules.dice.macro_expansion import expand_macro
from rules.dice.syntax_tree import Request
from rules.refusal import Refusal, format_inline_code, quote_user_text

_NAME_PREFIX = re.compile(r" *([0-9]+ *[x#] *)?(@\{?)?", re.IGNORECASE)
_NON_ADDITIVE_OPERATOR = re.compile(r"[^#]*[*/(]")
# As in `+5 advantage`, but not `2 d6` or `3 x stealth`.
_NUMBER_THEN_WORD = re.compile(rf"[-+ 0-9]*[0-9][-+ ,]+(?!x ){WORD_START.pattern}", re.IGNORECASE)


class SimilarNameError(AmbiguousInputError):
    """Prompts for an unknown name that is similar to known names."""


def resolve_roll_text(
    notation_context: NotationContext, text: str, check_request: CheckRequest
) -> Request | ParsedCheck:
    """Resolve `text` to dice or a check. Valid notation takes precedence over any name.

    A check inherits every field of `check_request` except its name.
    """
    with _offer_untrained(notation_context, text), prompt_on_ambiguity(text):
        if text.startswith("@") and (
            macro_match := _match_standalone_macro(notation_context, text)
        ):
            return _resolve_macro(
                notation_context, macro_match[0], "", macro_match[1], check_request
            )
        try:
            request = notation_context.parse_notation(text)
        except NotationError as error:
            is_constant = _NUMBER_THEN_WORD.match(text) and not has_name_prefix(
                notation_context, text
            )
            parsed_check = (
                _resolve_unnamed_check(notation_context, [(text, 0)], check_request)
                if is_constant
                else None
            )
            return parsed_check or _resolve_named_roll(notation_context, text, check_request, error)
        if not _is_constant_sum(request, text):
            return request
        # As notation, `+1 Sword` would be a number and a comment.
        if match := weapon_lookup.match_weapon(notation_context, text, 0, list):
            weapon = LeadingName(match, is_weapon=True)
            return _parse_matched_check(
                notation_context, weapon, [(text, match.end)], check_request
            )
        return _resolve_unnamed_check(notation_context, [(text, 0)], check_request) or request


@contextmanager
def _offer_untrained(notation_context: NotationContext, text: str) -> Iterator[None]:
    """Add an Untrained choice to an error that is caused by a skill that is not on the sheet."""
    try:
        yield
    except (NotationError, AmbiguousInputError) as error:
        name = find_missing_skill(notation_context, text)
        if name is None:
            raise
        line = f"{name} {unknown_names.UNTRAINED_FLAG}{text[len(name) :]}"
        choice = Choice("Untrained", {f"reading of {text.strip()}": line})
        if isinstance(error, AmbiguousInputError):
            raise type(error)(str(error), [*error.choices, choice]) from None
        raise SimilarNameError(
            f"{quote_user_text(name)} is not dice or a name on the sheet. "
            "If it is a skill, you can roll it untrained.",
            [choice],
        ) from None


def _is_constant_sum(request: Request, text: str) -> bool:
    """Return whether `request` only adds numbers, and so could be a check's modifier."""
    first = request.rolls[0]
    return len(first.layout) == 1 and first.repeats == 1 and not _NON_ADDITIVE_OPERATOR.match(text)


def _resolve_unnamed_check(
    notation_context: NotationContext, texts: list[tuple[str, int]], check_request: CheckRequest
) -> ParsedCheck | None:
    """Resolve a line with no dice as a check of the active game, if it is data-defined."""
    game = next((game for game in list_default_games(notation_context) if game.check_names), None)
    empty_match = name_lookup.NameMatch("", 0, is_macro=False)
    return (
        _parse_matched_check(notation_context, LeadingName(empty_match, game), texts, check_request)
        if game
        else None
    )


def _match_standalone_macro(notation_context: NotationContext, text: str) -> tuple[str, str] | None:
    """Match a lone `@name`, which may repeat or compare, unlike a macro inside a sum."""
    name, separator, comment = text.partition(" #")
    name = name[1:].strip("{} ")
    matches = (
        names.find_exact_matches(name, notation_context.macros)
        if not notation_context.is_value(name)
        else []
    )
    return (
        (matches[0], separator + comment)
        if len(matches) == 1 and name.replace(" ", "").isalnum()
        else None
    )


def _resolve_named_roll(
    notation_context: NotationContext, text: str, check_request: CheckRequest, error: NotationError
) -> Request | ParsedCheck:
    prefix_match = _NAME_PREFIX.match(text)
    assert prefix_match
    repeat, start = prefix_match[1] or "", prefix_match.end()
    # Notation with an error further on is not a name, unless a macro or a weapon has it.
    if prefix_match[2] or (
        error.at > start
        and not text[start : start + 1].isalpha()
        and not has_name_prefix(notation_context, text)
    ):
        raise error
    match = find_leading_name(notation_context, text, 0, include_macros=True) if repeat else None
    repeat = "" if match else repeat
    match = match or find_leading_name(notation_context, text, start, include_macros=True)
    if match is None:
        raise _build_table_error(notation_context, text, start) or _build_unknown_name_error(
            notation_context, text, start, error
        )
    if match.name_match.is_macro:
        return _resolve_macro(
            notation_context,
            match.name_match.name,
            repeat,
            text[match.name_match.end :],
            check_request,
        )
    if repeat:
        raise NotationError(
            "A check cannot take a repeat count. Roll it once, then press Again.", text, 0
        )
    return _parse_matched_check(
        notation_context, match, [(text, match.name_match.end)], check_request
    )


def _build_table_error(notation_context: NotationContext, text: str, start: int) -> Refusal | None:
    ctx = notation_context.ctx
    if table := name_lookup.find_exact_name(text, start, table_service.get_visible_names(ctx)):
        command = format_inline_code(f"/table roll name:{table.name}")
        return Refusal(f"{quote_user_text(table.name)} is a table. Roll it with {command}.")
    return None


def _build_unknown_name_error(
    notation_context: NotationContext, text: str, start: int, error: NotationError
) -> Refusal:
    """Return `error`, or an unknown-name error if the line starts with a word."""
    if error.readings or error.at != start or not WORD_START.match(text, start):
        return error
    name, character = re.split(r"[-+#]| vs ", text[start:])[0].strip(), notation_context.sheet_owner
    names_by_key = names.index_by_key(
        [
            *list_check_names(notation_context),
            *list_rollable_names(notation_context),
            *notation_context.macros,
            *notation_context.weapon_names,
        ]
    )
    input_name = name if names.find_close_matches(name, names_by_key) else name.split()[0]
    games = notation_context.ctx.games.library.get_available_keys(notation_context.ctx)
    close_matches = names.find_close_matches(input_name, names_by_key) or names.find_close_matches(
        input_name, games, names.TYPO_SIMILARITY_CUTOFF
    )
    if notation_context.is_value(name):
        advice = f"To add it to dice, write {format_inline_code(f'1d20+@{name}')}."
    elif close_matches:
        before, after = text[:start], text[start + len(input_name) :]
        phrases = [unknown_names.correct_name(input_name, candidate) for candidate in close_matches]
        choices = [
            Choice(phrase, {f"reading of {text.strip()}": before + phrase + after})
            for phrase in phrases
        ]
        return SimilarNameError(
            f"There is nothing to roll called {quote_user_text(input_name)}. "
            f"Did you mean {names.format_alternatives(phrases)}?",
            choices,
        )
    elif character:
        advice = "Type dice such as `2d6`, a macro, or a name from `/character show`."
    else:
        return NoCharacterError(
            f"{quote_user_text(name)} is not dice or a name that you can roll. Type dice such as "
            "`2d6`, or a macro. To roll a skill, make a character."
        )
    return NotationError(
        f"{quote_user_text(name)} is not dice or a name that you can roll. {advice}",
        text,
        start,
    )


def _resolve_macro(
    notation_context: NotationContext,
    name: str,
    repeat: str,
    suffix: str,
    check_request: CheckRequest,
) -> Request | ParsedCheck:
    definition = notation_context.use_macro(name)
    input_line = (name + suffix, len(name))
    try:
        is_constant = (
            _is_constant_sum(notation_context.parse_notation(definition), definition) and not repeat
        )
    except NotationError as error:
        match = (
            find_leading_name(notation_context, definition, 0, include_macros=False)
            if definition[:1].isalpha()
            else None
        )
        if match is None or repeat:
            raise Refusal(f"In the macro {quote_user_text(name)}: {error}") from None
        parsed_check = _parse_matched_check(
            notation_context, match, [(definition, match.name_match.end), input_line], check_request
        )
        return parsed_check._replace(comment=parsed_check.comment or name)
    if is_constant and (
        unnamed_check := _resolve_unnamed_check(
            notation_context, [(definition, 0), input_line], check_request
        )
    ):
        return unnamed_check._replace(comment=unnamed_check.comment or name)
    request = notation_context.parse_notation(
        expand_macro(
            definition, repeat, suffix, notation_context.lookup_name, notation_context.is_name
        )
    )
    return replace(request, comment=request.comment or name)


def _parse_matched_check(
    notation_context: NotationContext,
    match: LeadingName,
    texts: list[tuple[str, int]],
    check_request: CheckRequest,
) -> ParsedCheck:
    """Parse each of `texts` from its paired index. Later arguments add to earlier ones."""
    game = get_matched_game(notation_context, match)
    check_request = check_request._replace(name=match.name_match.name)
    ctx, owner = notation_context.ctx, notation_context.sheet_owner
    name = check_request.name
    if match.is_weapon and not notation_context.allows_attacks:
        raise Refusal(
            f"{quote_user_text(name)} is a weapon, so it can only attack. Name a skill instead."
        )
    if match.is_weapon or (
        notation_context.allows_attacks
        and not match.game
        and weapon_lookup.is_targeted_attack(notation_context, name, texts)
    ):
        assert owner
        notation_context.is_attack = True
        return parse_attack(ctx, owner, check_request, texts, not match.name_match.is_exact)
    if (parsed_check := game.parse_check(ctx, owner, check_request, texts)) is None:
        assert owner
        parsed_check = parse_check(
            ctx, game, owner, check_request, texts, is_abbreviated=not match.name_match.is_exact
        )
    character, check, check_request, comment = parsed_check
    character = notation_context.character or character
    if not character or character.system != game.key:
        check_request = check_request._replace(
            options=(GameOverride(game.key), *check_request.options)
        )
    return ParsedCheck(character, check, check_request, comment)
