"""Add, change or remove one weapon, in any game."""

from dataclasses import replace
from typing import Annotated

from bot.commands.options import OptionInfo
from bot.core import access, change_render, history, sheet_render
from bot.core.autocomplete import (
    AutocompleteInput,
    Suggestion,
    allow_free_text,
    filter_suggestions,
    get_query_character,
)
from bot.core.context import Context
from bot.core.weapons import list_weapon_skills
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.ui.markdown import format_bold
from bot.ui.reply import Reply, build_reply
from rules import names, text_parsing
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type
from rules.weapons import validate_weapon_name


def _suggest_names(ctx: Context, query: AutocompleteInput) -> list[Suggestion]:
    character = get_query_character(ctx, query)
    entries = ctx.get_game(character).weapon_section.list_entries(character)
    return filter_suggestions(query, (entry.name for entry in entries))


def _suggest_skills(ctx: Context, query: AutocompleteInput) -> list[Suggestion]:
    return filter_suggestions(query, list_weapon_skills(ctx, get_query_character(ctx, query)))


WeaponNameOption = Annotated[str, OptionInfo("The weapon's name", allow_free_text(_suggest_names))]
RemoveWeaponOption = Annotated[bool, OptionInfo("Remove the weapon from the sheet")]


@value_type(kw_only=True)
class WeaponOptions:
    """The options of `/character weapon`. An omitted option keeps its current value."""

    name: WeaponNameOption
    skill: Annotated[
        str | None,
        OptionInfo(
            "The skill to attack with, or an attack bonus such as +7",
            allow_free_text(_suggest_skills),
        ),
    ] = None
    damage: Annotated[str | None, OptionInfo("Its damage, such as 1d8+4")] = None
    remove: RemoveWeaponOption = False


def edit_weapon(
    ctx: Context, options: WeaponOptions, character_name: str | None, /, **game_fields: object
) -> Reply:
    """Add, change or remove the weapon that `options` names, and record the change.

    `game_fields` are further fields of the game's weapon type. None keeps a field's value.
    """
    ctx.require_unlocked("change weapons")
    before = access.get_editable_character(ctx, character_name)
    changes = {name: value for name, value in game_fields.items() if value is not None}
    if options.remove and (options.skill or options.damage or changes):
        raise Refusal("With `remove`, give only the weapon's `name`.")
    edited = (
        _without_weapon(ctx, before, options.name)
        if options.remove
        else _with_weapon(ctx, before, options, changes)
    )
    after, edit = history.record_change(ctx, "weapon", ChangeKind.EDIT, before, edited)
    return build_reply(
        f"{format_bold(after.name)}: {change_render.format_edit(edit)}",
        public=not after.npc,
        result=sheet_render.build_sheet_fields(after),
    )


def _without_weapon(ctx: Context, character: Character, name: str) -> Character:
    section = ctx.get_game(character).weapon_section
    entries = dict(character.sheet[section])
    names_by_key = {key: entry.name for key, entry in entries.items()}
    del entries[
        names.match_or_raise(
            name, names_by_key, "weapon on the sheet", min_length=names.MIN_EDIT_PREFIX_LENGTH
        )
    ]
    return character.with_entries(section, entries)


def _with_weapon(
    ctx: Context, character: Character, options: WeaponOptions, changes: dict[str, object]
) -> Character:
    section, name = ctx.get_game(character).weapon_section, validate_weapon_name(options.name)
    existing = character.sheet[section].get(names.normalize_name(name))
    if existing and not names.is_spelling_variant(name, existing.name):
        raise Refusal(
            f"{quote_user_text(name)} is too similar to the weapon "
            f"{quote_user_text(existing.name)}. Choose another `name`."
        )
    skill, damage = (
        text_parsing.collapse_whitespace(text or "") for text in (options.skill, options.damage)
    )
    entry = section.build_entry(existing, name, skill, damage)
    return section.with_weapons(ctx, character, [replace(entry, **changes)])
