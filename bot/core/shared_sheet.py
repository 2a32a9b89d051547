"""The campaign's shared sheet, for clocks, money and loot.

It is stored as a character, so operations, history and export need no code for it. No character
lookup returns it: a command that accepts it calls `find_by_name` first.
"""

from dataclasses import replace

from bot.core import access
from bot.core.autocomplete import (
    MAX_SUGGESTIONS,
    AutocompleteCallback,
    AutocompleteInput,
    Suggestion,
)
from bot.core.context import Context
from bot.model.character import SHARED_NAME, SHARED_SYSTEM, Character
from bot.store import characters
from rules import names

KEYWORD = "shared"
USAGE_HINT = "Try `/mark Alarm = 0/6 who:shared` or `/mark gold +50 who:shared`."
_KEYS = (KEYWORD, names.normalize_name(SHARED_NAME))


def find_by_name(ctx: Context, name: str | None) -> Character | None:
    """Return the shared sheet if `name` selects it. Its number is 0 until it is stored.

    A character with exactly that name takes precedence, if the caller knows it.
    """
    if not name or names.normalize_name(name) not in _KEYS:
        return None
    if access.ExactNameIndex(ctx, [name]).find_character(name):
        return None
    stored = characters.load_shared_sheet(ctx.tx, ctx.campaign.id)
    return stored or Character(0, SHARED_NAME, SHARED_SYSTEM)


def ensure_stored(ctx: Context, character: Character) -> Character:
    """Insert `character` if it is a new shared sheet, and return it with its number.

    The insertion is not a change, so the first edit can be undone independently of later ones.
    """
    if character.number:
        return character
    number = ctx.campaign.last_character + 1
    ctx.save_campaign(ctx.campaign._replace(last_character=number))
    character = replace(character, number=number, stamp=ctx.nonce)
    characters.insert_characters(ctx.tx, ctx.campaign.id, [character])
    return character


def allow_keyword(callback: AutocompleteCallback) -> AutocompleteCallback:
    """Wrap `callback` to also suggest `KEYWORD`, if the input is a prefix of it.

    For an empty input, it is suggested only if the campaign uses the shared sheet.
    """

    def suggest_with_keyword(ctx: Context, query: AutocompleteInput) -> list[Suggestion]:
        suggestions, prefix = callback(ctx, query), names.normalize_name(query.text)
        if not KEYWORD.startswith(prefix):
            return suggestions
        if not (prefix or characters.load_shared_sheet(ctx.tx, ctx.campaign.id)):
            return suggestions
        keyword = KEYWORD if find_by_name(ctx, KEYWORD) else SHARED_NAME
        return [*suggestions[: MAX_SUGGESTIONS - 1], Suggestion.from_value(keyword)]

    return suggest_with_keyword
