"""Offering and validating an attack's targets. The caller knows each one that is offered."""

from bot.core import access, character_selector, conditions
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.model.character import Character, CharacterInfo
from bot.model.prompt import AmbiguousInputError, Choice
from bot.store import characters
from rules import text_parsing
from rules.refusal import Refusal, quote_user_text

# This value of an attack's `target` option asks for the target.
TARGET_MENU_SELECTOR = "?"
_MAX_CANDIDATES = 500
_MAX_PROMPT_CHOICES = 20
_ANSWER_KEY = "target number"


def list_tracked_characters(ctx: Context) -> list[CharacterInfo]:
    """Return the characters on this channel's tracker that are not retired."""
    tracker = conditions.get_tracker(ctx)
    numbers = tracker.list_visible_numbers(ctx) if tracker else []
    if not numbers:
        return []
    known_characters = characters.list_characters(
        ctx.tx, ctx.campaign.id, ctx.viewer, numbers=numbers
    )
    characters_by_number = {
        character.number: character
        for character in (*known_characters, *character_selector.list_tracked_hidden_npcs(ctx))
    }
    return [character for character in characters_by_number.values() if not character.retired]


def get_candidate_labels(ctx: Context, attacker: Character | None) -> dict[int, str]:
    """Return the unique label of each possible target of `attacker`, by its number.

    The tracker's characters come first, and within each group those on the other side.
    """
    tracked = {character.number: character for character in list_tracked_characters(ctx)}
    known_characters = characters.list_characters(
        ctx.tx, ctx.campaign.id, ctx.viewer, retired=False, max_count=_MAX_CANDIDATES
    )
    is_npc_attack = attacker is None or attacker.npc
    candidates = sorted(
        (tracked | {character.number: character for character in known_characters}).values(),
        key=lambda character: (character.number not in tracked, character.npc == is_npc_attack),
    )
    labels = {
        character.number: label
        for character, label in zip(candidates, access.build_unique_labels(candidates), strict=True)
        if not attacker or character.number != attacker.number
    }
    if not labels:
        raise Refusal("There is no one here to attack.")
    return labels


def prompt_for_target(ctx: Context, attacker: Character | None, question: str) -> Character:
    """Return the target that the caller chose, or raise `question` with a button for each."""
    if answer := ctx.caller.answers.get(_ANSWER_KEY):
        return character_selector.select_by_number(ctx, text_parsing.parse_int(answer))
    labels = [*get_candidate_labels(ctx, attacker).items()][:_MAX_PROMPT_CHOICES]
    raise AmbiguousInputError(
        question, [Choice(label, {_ANSWER_KEY: str(number)}) for number, label in labels]
    )


def validate_targets(attacker: Character | None, request: CheckRequest) -> None:
    """Refuse a retired target, and `attacker` as the target of its own roll to hit."""
    for target in request.targets:
        if request.name and attacker and target.number == attacker.number:
            raise Refusal(
                f"{quote_user_text(target.name)} is the attacker, and cannot also be a `target`."
            )
        if target.retired:
            raise Refusal(f"{quote_user_text(target.name)} is retired.")
