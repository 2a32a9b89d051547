"""Convert a character sheet to and from the text fields of a modal."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bot.core import access, history, portraits, shared_sheet
from bot.core.context import Context
from bot.core.counters import get_change_kind
from bot.core.typed_sheet import SavedSheet, save_typed_sheet
from bot.features.characters import (
    new_sheet,
    section_fields,
    sheet_parser,
    value_renames,
    value_updates,
)
from bot.model.change import ChangeKind, apply_patch, compute_edit
from bot.model.character import Character
from bot.model.prompt import AmbiguousInputError
from bot.model.sheet import ITEMS, TEXTS, VALUES, parse_text_entry
from bot.ui.reply import MAX_FIELD_LENGTH, Field, FieldType, SelectOption, count_utf16_units
from rules import names, text_parsing
from rules.items import ITEMS_LABEL, format_items, is_item_list
from rules.refusal import Refusal
from rules.value_lists import has_leading_qualifier, parse_value_list
from rules.values import (
    Entry,
    Value,
    Values,
    format_rest_suffix,
    is_numeric,
    parse_entry,
    split_prefix,
)

# Maps a modal's field names to their text. A section with no field is left unchanged.
type FieldValues = Mapping[str, str]

_KEEP, _REMOVE = "keep", "remove"
_PORTRAIT_FIELD = Field(
    "portrait",
    "Portrait",
    required=False,
    hint="To replace it, use /character set portrait:",
    field_type=FieldType.SELECT,
    options=(SelectOption("Keep", _KEEP), SelectOption("Remove", _REMOVE)),
)


class SheetForm(NamedTuple):
    """The modal fields for a character at `revision`."""

    campaign_id: int
    character: Character
    revision: int
    fields: list[Field]


class ParsedForm(NamedTuple):
    """The edited character, and remarks about what the edit costs or omits."""

    character: Character
    remarks: list[str]


def open_form(ctx: Context, name: str | None) -> SheetForm:
    """Build the form for the character `name`, if the caller may edit it."""
    character = shared_sheet.find_by_name(ctx, name) or access.get_editable_character(ctx, name)
    if not character.number:
        raise Refusal(f"The shared sheet is empty. {shared_sheet.USAGE_HINT}")
    return build_form(ctx, character)


def build_form(ctx: Context, character: Character) -> SheetForm:
    """Build a form that contains the current sheet of `character`."""
    form_fields = build_fields(ctx, character, format_field_values(ctx, character))
    return SheetForm(ctx.campaign.id, character, character.revision, form_fields)


def build_fields(ctx: Context, character: Character, field_values: FieldValues) -> list[Field]:
    """Build the modal's fields: name, values, the game's own sections, notes and any portrait.

    The shared sheet cannot be renamed, so it has no name field.
    """
    name, values, notes = _get_standard_fields(character, field_values)
    if max(count_utf16_units(values), count_utf16_units(notes)) > MAX_FIELD_LENGTH:
        raise Refusal(
            f"That sheet is longer than the {MAX_FIELD_LENGTH:,} characters that a form holds. "
            "Use `/character set`, or `/character export` and `import`."
        )
    hint = (
        "Deleting a line removes that value."
        if character.sheet.values
        else f"Such as {ctx.get_game(character).example_values}. Lines with no number are skipped."
    )
    game_fields = [
        field._replace(value=field_values[field.name])
        for field in section_fields.list_fields(ctx, character)
        if field.name in field_values
        and count_utf16_units(field_values[field.name]) <= MAX_FIELD_LENGTH
    ]
    portrait_field = _PORTRAIT_FIELD._replace(value=field_values.get("portrait", _KEEP))
    return [
        *([] if character.is_shared else [Field("name", "Name", name)]),
        Field("values", "Values", values, multiline=True, required=False, hint=hint),
        *game_fields,
        Field("notes", "Notes", notes, multiline=True, required=False),
        *([portrait_field] if portraits.load_image(ctx, ctx.campaign.id, character) else []),
    ]


def submit_form(
    ctx: Context, campaign_id: int, number: int, revision: int, field_values: FieldValues
) -> SavedSheet:
    """Save the form unless `revision` is stale. The notes include its remarks."""
    character = _get_playable_character(ctx, campaign_id, number)
    if character.revision != revision:
        raise Refusal(
            "That sheet has changed since the form was opened, so nothing was saved. "
            "Try again to see your edits on the sheet as it is now."
        )
    edited, remarks = parse_form(ctx, character, field_values)
    changed = compute_edit(character, edited).after
    sections = [section for section in ctx.games.sections if changed[section]]
    kind = (
        ChangeKind.EDIT
        if changed.info or sections or changed[ITEMS]
        else get_change_kind(ctx, character, *changed[VALUES], *changed[TEXTS])
    )
    saved = save_typed_sheet(ctx, "edit", kind, character, edited)
    return saved._replace(notes=[*saved.notes, *remarks])


def reopen_form(
    ctx: Context, campaign_id: int, number: int, revision: int, field_values: FieldValues
) -> SheetForm:
    """Rebuild a rejected form, merging `field_values` with any edits since `revision`."""
    character = _get_playable_character(ctx, campaign_id, number)
    if character.revision != revision:
        old_character = history.get_character_at_revision(ctx, character, revision)
        with suppress(Refusal):
            edit = compute_edit(
                old_character,
                parse_form(ctx, old_character, field_values, is_complete=False).character,
            )
            merged = apply_patch(character, edit.before, edit.after)
            portrait_choice = field_values.get("portrait", _KEEP)
            field_values = {**format_field_values(ctx, merged), "portrait": portrait_choice}
            revision = character.revision
    return SheetForm(campaign_id, character, revision, build_fields(ctx, character, field_values))


def parse_form(
    ctx: Context, character: Character, field_values: FieldValues, is_complete: bool = True
) -> ParsedForm:
    """Apply `field_values` to `character`, without saving.

    If `is_complete` is false, a purchased entry is kept even though its line is missing.
    """
    name, values, notes = _get_standard_fields(character, field_values)
    paste = sheet_parser.parse_pasted_sheet(ctx, character, values)
    try:
        edited, remarks = _with_values(ctx, character, paste.values), list[str]()
    except AmbiguousInputError:
        raise
    except Refusal as refusal:
        raise Refusal(f"In the Values field: {refusal}") from None
    if paste.has_pools:
        edited = sheet_parser.without_derived_maximums(ctx, character, edited)
    retained_keys = set[str]()
    if is_complete:
        edited, retained_keys = value_renames.retain_referenced(ctx, character, edited)
    field_texts = section_fields.split_field_values(ctx, character, field_values)
    for section in ctx.games.sections:
        field_text = field_texts.get(section)
        pasted_lines = {
            heading: paste.lines_by_heading[heading]
            for heading in section.headings
            if heading in paste.lines_by_heading
        }
        if field_text is not None or pasted_lines:
            edited, section_remarks = section.apply_form_input(
                ctx, edited, field_text, pasted_lines, is_complete
            )
            remarks += section_remarks
    edited = value_renames.rename_weapon_skills(ctx, character, edited)
    if retained_keys:
        edited = value_renames.apply_renames(ctx, character, edited, retained_keys)
    if field_values.get("portrait") == _REMOVE:
        edited = portraits.assign_image(ctx, edited, None)
    if paste.notes and paste.notes not in notes:
        notes = paste.notes if notes == character.sheet.notes else f"{notes}\n{paste.notes}".strip()
    return ParsedForm(replace(edited.with_notes(notes), name=names.check_name(name)), remarks)


def _get_standard_fields(character: Character, field_values: FieldValues) -> tuple[str, str, str]:
    if character.is_shared:
        field_values = {"name": character.name, **field_values}
    if not field_values.keys() >= {"name", "values", "notes"}:
        raise Refusal("That form no longer works. Use `/character edit` again.")
    return field_values["name"], field_values["values"], field_values["notes"]


def _get_playable_character(ctx: Context, campaign_id: int, number: int) -> Character:
    ctx.require_campaign(campaign_id)
    return access.require_playable(ctx, access.get_character_by_number(ctx, number))


def format_field_values(ctx: Context, character: Character) -> FieldValues:
    """Return the sheet of `character` as the text of each modal field."""
    lines = []
    for value in sorted(character.sheet.values.values(), key=lambda value: bool(value.attribute)):
        label = ctx.get_game(character).format_value_label(value)
        colon = "" if re.fullmatch(r"[^\W\d][^\d+:-]*", label) else ":"
        number = ctx.get_game(character).format_value_number(value)
        lines.append(f"{label}{colon} {number}{format_rest_suffix(value)}")
    lines = lines or new_sheet.list_template_lines(ctx, character)
    lines += (f"{text.name}: {text.text}" for text in character.sheet[TEXTS].values())
    if items := character.sheet[ITEMS]:
        lines.append(f"{ITEMS_LABEL}: {format_items(items.values())}")
    standard_values = {
        "name": character.name,
        "values": "\n".join(lines),
        "notes": character.sheet.notes,
    }
    return standard_values | section_fields.format_field_values(ctx, character)


def _partition_line(line: str, stored_keys: Collection[str]) -> tuple[str, str, str]:
    """Partition `line` at its first colon, or at the second if a stored name contains the first."""
    prefix, remainder = split_prefix(line)
    name, colon, after = remainder.partition(":")
    is_stored = colon and names.normalize_name(prefix + name) in stored_keys
    return (prefix + name, colon, after) if is_stored else line.partition(":")


def _with_values(ctx: Context, character: Character, lines: list[str]) -> Character:
    """Return `character` with its values, texts and items replaced by those in `lines`.

    A line that names an existing text or value is parsed as one entry, not as a list.
    """
    texts, other_lines, game = {}, [], ctx.get_game(character)
    existing_texts, existing_entries = character.sheet[TEXTS], []
    labels = {
        names.normalize_name(game.format_value_label(value))
        for value in character.sheet.values.values()
    }
    vocabulary = value_updates.get_vocabulary(ctx, character)
    stored_keys = {*existing_texts, *labels}
    for line in new_sheet.remove_unfilled_lines(ctx, character, lines):
        name, colon, after = _partition_line(line, stored_keys)
        key = names.normalize_name(name)
        # An existing text called `items` stays a text until its line is edited.
        if key == ITEMS_LABEL and is_item_list(after.strip()):
            existing_text = None if key in texts else existing_texts.get(key)
            if not existing_text or existing_text.text != text_parsing.collapse_whitespace(after):
                other_lines.append(line)
                continue
        text = parse_text_entry(name, after) if colon and key in existing_texts else None
        if text and (text == existing_texts[key] or not has_leading_qualifier(line, vocabulary)):
            if text.text and (text == existing_texts[key] or text.text.casefold() != "none"):
                texts[key] = text
        elif colon and key in labels and is_numeric(after):
            existing_entries.append(parse_entry(name, after))
        else:
            other_lines.append(line)
    parsed = parse_value_list("\n".join(other_lines), vocabulary)
    entries = existing_entries + parsed.entries
    emptied = character.with_entries(VALUES, _reserve_stored_aliases(ctx, character, entries))
    return value_updates.with_value_list(
        ctx,
        emptied.with_entries(ITEMS, {}).with_entries(TEXTS, texts),
        parsed._replace(entries=entries),
    )


def _reserve_stored_aliases(ctx: Context, character: Character, entries: list[Entry]) -> Values:
    """Return a placeholder for each value in `entries` that is stored under a field's alias.

    Without it, saving the form would rename that value, and break the macros that use it.
    """
    schema = ctx.get_schema(character)
    typed_keys = names.index_by_key(entry.name for entry in entries if entry.number is not None)
    return {
        key: Value(value.name, 0)
        for key, value in character.sheet.values.items()
        if key in typed_keys and (field := schema.find_field(key)) and field.name != value.name
    }
