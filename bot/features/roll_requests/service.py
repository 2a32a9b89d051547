"""Create a roll request: parse the GM's input, and validate that it can be rolled."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from bot.commands import check_parser
from bot.core import access, character_selector, roll_service, scene_difficulty
from bot.core.autocomplete import AutocompleteInput, Suggestion, filter_suggestions
from bot.core.checks import CheckPurpose, CheckRequest
from bot.core.context import Context
from bot.core.game import ParsedCheck
from bot.core.macros import MacroScope
from bot.core.pending import sort_by_name
from bot.features.dice import resolver
from bot.features.dice.check import ANY_ROLL, validate_accepts_difficulty
from bot.features.dice.notation_context import PLACEHOLDER_VALUE, NotationContext
from bot.features.gm.service import get_skill_names
from bot.features.roll_requests.models import (
    MAX_SUBJECTS,
    RequestState,
    RequestView,
    RollRequest,
    save_request_state,
)
from bot.model.character import Character, CharacterInfo
from bot.model.prompt import AmbiguousInputError
from bot.model.roll import Secret
from bot.store import characters
from rules import names, text_parsing
from rules.arguments import ArgumentError
from rules.dice import parse_notation
from rules.dice.parser import NamePredicate
from rules.dice.syntax_tree import Request
from rules.refusal import Refusal, quote_user_text

_MAX_VALIDATED_CHARACTERS = character_selector.MAX_SELECTED_CHARACTERS
_DICE_PREFIX = re.compile("[0-9]*d[0-9%]", re.IGNORECASE)


def create_request(
    ctx: Context,
    request: RollRequest,
    *,
    names_text: str | None,
    subject: str | None,
    options: Mapping[str, Any],
) -> tuple[RequestView, list[str]]:
    """Store a new request. Return its view, and why any character cannot roll it.

    `names_text` selects the characters, and defaults to the party. `options` are game-specific.
    """
    ctx.require_gm("ask the party for a roll")
    subject_characters = (
        character_selector.select_characters(ctx, subject, MAX_SUBJECTS) if subject else []
    )
    difficulty = request.difficulty
    if difficulty and not text_parsing.is_number(difficulty):
        names_by_key = names.index_by_key(scene_difficulty.list_difficulties(ctx))
        hint = "In `difficulty`, give a number such as `12`, or pick a name from the suggestions."
        difficulty = names_by_key[
            names.match_or_raise(difficulty, names_by_key, "difficulty", hint)
        ].lower()
    elif difficulty:
        difficulty = str(text_parsing.parse_int(difficulty))
    option_types = filter(None, (game.request_options_type for game in ctx.games))
    values_by_type = {
        option_type: {
            field.name: options[field.name]
            for field in fields(option_type)
            if field.name in options
        }
        for option_type in option_types
    }
    request = replace(
        request,
        by=ctx.caller.user,
        stamp=ctx.nonce,
        difficulty=difficulty,
        terms=tuple(
            option_type(**values) for option_type, values in values_by_type.items() if values
        ),
    )
    party = _select_characters(ctx, names_text)
    request, targets = _parse_skill(ctx, request, party)
    if subject_characters and targets:
        raise Refusal("Give the target in `subject` or after `on`, not both.")
    subject_characters = subject_characters or [*targets]
    request = replace(
        request,
        subject=subject_characters[0].number if subject_characters else None,
        other_subjects=tuple(character.number for character in subject_characters[1:]),
    )
    if dice_request := try_parse_dice(
        request.skill,
        lambda name: any(
            names.normalize_name(name) in character.sheet.values for character in party
        ),
    ):
        request = _split_comment(request, dice_request)
    else:
        request = _apply_scene_difficulty(ctx, request, party)
    announced_request, failure_reasons = request.to_check_request(*subject_characters), []
    if not dice_request or "@" in request.skill:
        failure_reasons = _validate_rollable(
            ctx, announced_request, party, request.secret, is_dice=bool(dice_request)
        )
    for game in ctx.games:
        announced_request = game.redact_request(announced_request, party)
    request = replace(
        request,
        heading=announced_request.name,
        shown=announced_request.difficulty,
        asked=tuple(character.number for character in party),
        aimed=bool(names_text),
        only_in=None if ctx.is_campaign_wide else ctx.caller.channel_id,
    )
    return save_request_state(
        ctx, RequestState(ctx.allocate_document_number(), request, sort_by_name(party), {})
    ), failure_reasons


def _select_characters(ctx: Context, names_text: str | None) -> list[Character]:
    if names_text:
        return [
            access.require_playable(ctx, character)
            for character in character_selector.select_characters(ctx, names_text)
        ]
    return [
        character
        for character in characters.iter_characters(ctx.tx, ctx.campaign.id, include_npcs=False)
        if not character.retired
    ]


def _parse_skill(
    ctx: Context, request: RollRequest, party: Sequence[Character]
) -> tuple[RollRequest, Sequence[Character]]:
    """Parse `request.skill` as `/roll` would for a member of `party` who has what it names.

    Return the request with those arguments, and the targets among them.
    """
    text = check_parser.get_chosen_interpretation(ctx, request.skill)
    checks_by_game = dict[str, ParsedCheck]()
    errors, commented_checks = list[Refusal](), list[ParsedCheck]()
    # Lazy, so that once a game has parsed the text, its other characters are skipped.
    candidates: Iterable[Character | None] = _deduplicate_by_sheet(
        character
        for character in party[:_MAX_VALIDATED_CHARACTERS]
        if character.system not in checks_by_game
    )
    for character in candidates if party else (None,):
        try:
            resolved = resolver.resolve_roll_text(
                NotationContext(ctx, character, macro_scopes=[MacroScope.CAMPAIGN]),
                text,
                request.to_check_request(),
            )
        except (ArgumentError, check_parser.AmbiguousArgumentError) as error:
            # Another member's game or sheet may accept the same words.
            errors.append(error)
            continue
        except Refusal as refusal:
            if type(refusal) is AmbiguousInputError:
                raise
            continue
        if not isinstance(resolved, ParsedCheck):
            return replace(
                request, skill=resolved.text, comment=request.comment or resolved.comment
            ), ()
        # With no `#`, words after a name may be the rest of a name that only some other sheet has.
        if resolved.comment and "#" not in text:
            commented_checks.append(resolved)
        else:
            checks_by_game[character.system if character else ""] = resolved
    if errors and not checks_by_game:
        raise errors[0]
    if not (parsed := [*checks_by_game.values()] or commented_checks):
        return replace(request, skill=text), ()
    # One game's difficulty or option is a modifier's label or a comment in another.
    _, _, check_request, comment = max(parsed, key=_count_arguments)
    request = replace(
        request,
        skill=check_request.name,
        difficulty=check_request.difficulty,
        modifier=check_request.modifier,
        terms=check_request.options,
        comment=request.comment or comment,
    )
    return request, check_request.targets


def _count_arguments(parsed_check: ParsedCheck) -> int:
    check_request = parsed_check.request
    return (
        (check_request.difficulty is not None)
        + len(check_request.targets)
        + len(parsed_check.check.describe_options(check_request))
    )


def _deduplicate_by_sheet(party: Iterable[Character]) -> Iterator[Character]:
    """Skip each character whose sheet equals an earlier one, since it would parse the same."""
    yielded_keys = []
    for character in party:
        if (key := (character.system, character.sheet)) not in yielded_keys:
            yielded_keys.append(key)
            yield character


def _apply_scene_difficulty(
    ctx: Context, request: RollRequest, party: Sequence[Character]
) -> RollRequest:
    """Store the scene's difficulty, so that it is displayed and applies to late answers."""
    check_request = request.to_check_request()

    def get_difficulty(character: Character) -> str | None:
        with suppress(Refusal):
            check = ctx.games.resolve_check(ctx, character, check_request)
            return scene_difficulty.apply_default_difficulty(ctx, check, check_request).difficulty
        return check_request.difficulty

    difficulties = {
        *map(get_difficulty, {character.system: character for character in party}.values())
    }
    return replace(request, difficulty=difficulties.pop()) if len(difficulties) == 1 else request


def suggest_skills(ctx: Context, autocomplete_input: AutocompleteInput) -> list[Suggestion]:
    """Autocomplete the skills of the selected characters, or of a sample of the party."""
    ctx.require_gm("do that")
    if names_text := autocomplete_input.other_options.get("who"):
        sample = character_selector.select_characters(ctx, names_text)[
            : character_selector.PARTY_SAMPLE_SIZE
        ]
    else:
        sample = character_selector.load_party_sample(ctx)
    rollable_names = (
        ctx.get_game(character).list_rollable_names(ctx, character) for character in sample
    )
    return filter_suggestions(
        autocomplete_input, get_skill_names(ctx, sample).values(), *rollable_names
    )


def format_failure_reason(character: CharacterInfo, refusal: Refusal) -> str:
    """Prefix the message of `refusal` with the name of `character`."""
    return f"For {quote_user_text(character.name)}: {refusal}"


def _split_comment(request: RollRequest, dice_request: Request) -> RollRequest:
    """Move the comment out of the notation, to which a modifier and difficulty are appended."""
    if request.difficulty or request.modifier.total:
        validate_accepts_difficulty(dice_request, request.difficulty)
    skill = dice_request.text if dice_request.subrequests else dice_request.notation
    return replace(request, skill=skill, comment=request.comment or dice_request.comment)


def _validate_rollable(
    ctx: Context,
    check_request: CheckRequest,
    party: Sequence[Character],
    secret: Secret | None,
    is_dice: bool,
) -> list[str]:
    """Refuse a request that no one can roll, so that the GM sees a typo, not each player.

    Returns the reason for each character that cannot roll it.
    """
    if not party:
        raise Refusal("No one could roll that: there are no player characters here yet.")
    # With `CheckPurpose.ODDS`, a refusal gives the GM its real cause.
    check_request, failure_reasons = check_request._replace(purpose=CheckPurpose.ODDS), []
    for character in party[:_MAX_VALIDATED_CHARACTERS]:
        try:
            check = ANY_ROLL if is_dice else ctx.games.resolve_check(ctx, character, check_request)
            prepared_roll = check.prepare_roll(ctx, character, check_request)
            if secret is Secret.ME:
                roll_service.validate_private_roll(prepared_roll, is_player_roll=True)
        except Refusal as refusal:
            failure_reasons.append(format_failure_reason(character, refusal))
    if len(failure_reasons) < len(party[:_MAX_VALIDATED_CHARACTERS]):
        return failure_reasons
    if not is_dice and _DICE_PREFIX.match(check_request.name):
        parse_notation(check_request.name, _lookup_placeholder)
    if len(party) <= _MAX_VALIDATED_CHARACTERS:
        raise Refusal(" ".join(["No one could roll that.", *failure_reasons[:2]]))
    return failure_reasons


def _lookup_placeholder(name: str) -> tuple[str, int]:
    return name, PLACEHOLDER_VALUE


def try_parse_dice(skill: str, is_name: NamePredicate | None = None) -> Request | None:
    """Parse `skill` as dice notation. Return None if it is invalid or has no dice."""
    with suppress(Refusal):
        dice_request = parse_notation(skill, _lookup_placeholder, is_name)
        return dice_request if len(dice_request.layout) > 1 else None
    return None
