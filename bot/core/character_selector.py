"""Selection of several characters in one option: `Cad, Mara`, `Trooper 1-3` or `party`."""

import re
from collections.abc import Iterable

from bot.core import access, conditions
from bot.core.autocomplete import (
    MAX_SUGGESTIONS,
    AutocompleteCallback,
    AutocompleteInput,
    Suggestion,
    filter_suggestions,
)
from bot.core.context import Context
from bot.model.character import Character, CharacterInfo, parse_character_label
from bot.store import characters
from rules import limits, names, text_parsing
from rules.refusal import Refusal

PARTY = "party"
MAX_SELECTED_CHARACTERS = 50
PARTY_SAMPLE_SIZE = 12
_RANGE_PATTERN = re.compile(r"(.*?\D) *([0-9]{1,4}) *(?:-|to) *([0-9]{1,4})")


def list_party(ctx: Context, max_count: int = MAX_SELECTED_CHARACTERS) -> list[Character]:
    """Return the player characters that are not retired, sorted by name."""
    tx, campaign_id = ctx.tx, ctx.campaign.id
    infos = characters.list_characters(
        tx, campaign_id, ctx.viewer, npc=False, retired=False, max_count=max_count + 1
    )
    if not infos:
        raise Refusal("There are no player characters here yet. `/character new` makes one.")
    if len(infos) > max_count:
        raise Refusal(f"The party has more than {max_count} characters. List them by name.")
    loaded = characters.load_characters(tx, campaign_id, (character.number for character in infos))
    return sorted(loaded, key=lambda character: names.normalize_name(character.name))


def load_party_sample(
    ctx: Context, max_count: int = PARTY_SAMPLE_SIZE, extra_numbers: Iterable[int] = ()
) -> list[Character]:
    """Load up to `max_count` of the party, and the characters with `extra_numbers`.

    Autocomplete and spelling checks use a sample, because they must not load every sheet.
    """
    tx, campaign_id = ctx.tx, ctx.campaign.id
    infos = characters.list_characters(
        tx, campaign_id, ctx.viewer, npc=False, retired=False, max_count=max_count
    )
    return characters.load_characters(
        tx, campaign_id, dict.fromkeys([*(info.number for info in infos), *extra_numbers])
    )


def select_characters(
    ctx: Context, text: str, max_count: int = MAX_SELECTED_CHARACTERS
) -> list[Character]:
    """Return the characters that `text` selects, in order and without duplicates.

    An exact name takes precedence over a comma, a range and `party`.
    """
    terms = [term.strip() for term in text.split(",") if term.strip()]
    limits.check_count(len(terms), max_count, "names")
    range_names = {term: _expand_range(term, max_count) for term in terms}
    candidate_names = [
        text,
        *terms,
        *(name for expanded_names in range_names.values() for name in expanded_names),
    ]
    name_index = access.ExactNameIndex(
        ctx, candidate_names, extra_characters=list_tracked_hidden_npcs(ctx)
    )
    if exact_match := name_index.find_character(text):
        return [exact_match]
    selected: dict[int, Character] = {}
    for term in terms:
        if exact_match := name_index.find_character(term):
            matches = [exact_match]
        elif names.normalize_name(term) == PARTY:
            matches = list_party(ctx, max_count)
        else:
            matches = [
                name_index.find_character(name) or _select_term_member(ctx, name, term)
                for name in range_names[term] or [term]
            ]
        selected |= {character.number: character for character in matches}
        limits.check_count(len(selected), max_count, "characters at once")
    if not selected:
        raise Refusal("Name at least one character.")
    return list(selected.values())


def list_tracked_hidden_npcs(ctx: Context) -> list[CharacterInfo]:
    """Return the hidden NPCs that this channel's tracker names, which may be selected."""
    tracker = conditions.get_tracker(ctx)
    displayed = tracker.list_displayed_characters(ctx) if tracker else []
    return [character for character in displayed if not character.known]


def select_by_name(ctx: Context, name: str) -> Character:
    """Like `access.get_character_by_name`, but including hidden NPCs on the tracker."""
    tx = ctx.tx
    campaign_id = ctx.campaign.id
    key = names.normalize_name(parse_character_label(name)[0])
    tracked_npcs = [] if ctx.is_gm else list_tracked_hidden_npcs(ctx)
    if any(names.normalize_name(character.name).startswith(key) for character in tracked_npcs):
        known_characters = characters.list_characters(
            tx, campaign_id, ctx.viewer, key_prefix=key, max_count=MAX_SELECTED_CHARACTERS
        )
        characters_by_number = {
            character.number: character for character in (*known_characters, *tracked_npcs)
        }
        numbers_by_label = dict(
            zip(
                access.build_unique_labels(characters_by_number.values()),
                characters_by_number,
                strict=True,
            )
        )
        if label := names.select_name(name, numbers_by_label, "character"):
            return select_by_number(ctx, numbers_by_label[label])
    return access.get_character_by_name(ctx, name)


def select_by_number(ctx: Context, number: int) -> Character:
    """Like `access.get_character_by_number`, but including hidden NPCs on the tracker."""
    is_tracked = any(character.number == number for character in list_tracked_hidden_npcs(ctx))
    tracked_npc = characters.load_character(ctx.tx, ctx.campaign.id, number) if is_tracked else None
    return tracked_npc or access.get_character_by_number(ctx, number)


def _expand_range(term: str, max_count: int) -> list[str]:
    match = _RANGE_PATTERN.fullmatch(text_parsing.normalize_to_ascii(term))
    numbers = range(int(match[2]), int(match[3]) + 1) if match else range(0)
    return [f"{match[1].strip()} {number}" for number in numbers[: max_count + 1]] if match else []


def _select_term_member(ctx: Context, name: str, term: str) -> Character:
    """Select `name`. In a range, a missing `Trooper 1` must not match `Trooper 10`."""
    character = select_by_name(ctx, name)
    if name != term and re.findall("[0-9]+", character.name)[-1:] != name.split()[-1:]:
        raise names.build_unknown_name_error(
            name, {}, "character", "`/character list` shows them all."
        )
    return character


def allow_multiple_names(callback: AutocompleteCallback) -> AutocompleteCallback:
    """Wrap `callback` to complete the last of several comma-separated names."""

    def suggest_last_name(ctx: Context, query: AutocompleteInput) -> list[Suggestion]:
        before, comma, last = query.text.rpartition(",")
        query = query._replace(text=last.strip())
        suggestions = [
            *([] if comma else filter_suggestions(query, [PARTY])),
            *callback(ctx, query),
        ]
        prefix = f"{before}, " if comma else ""
        range_suggestions = (
            [Suggestion.from_value(prefix + query.text)]
            if _RANGE_PATTERN.fullmatch(query.text)
            else []
        )
        return [
            *range_suggestions,
            *(Suggestion.from_value(prefix + suggestion.value) for suggestion in suggestions),
        ][:MAX_SUGGESTIONS]

    return suggest_last_name
