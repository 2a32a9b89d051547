"""The record of one command's edits to sheets, from which it is shown and undone."""

from collections.abc import Mapping
from dataclasses import field, fields, replace
from enum import StrEnum
from typing import Any

from bot.model.caller import User, validate_id, validate_timestamp
from bot.model.campaign import Campaign
from bot.model.character import Character, CharacterInfo
from bot.model.serialization import Versioned, register_stored
from bot.model.sheet import SECTIONS, Section, Sections, Sheet
from rules import limits, text_parsing
from rules.value_type import value_type


class ChangeKind(StrEnum):
    """Who may make a change, and whether it can be undone."""

    # On a locked sheet, only a GM may make it.
    EDIT = "edit"
    # The owner may make it even on a locked sheet.
    PLAY = "play"
    # A cost or an effect of play, which only a GM can undo.
    SPEND = "spend"
    # A refund or a move, which cannot be undone.
    FINAL = "final"
    # An undo or a redo, which is reverted by its own button.
    UNDO = "undo"
    # Condition durations decremented as a turn ends, or restored by Back.
    TURN = "turn"


# These kinds are reverted by a button, so `/undo` skips them.
BUTTON_REVERTED_KINDS = (ChangeKind.UNDO, ChangeKind.TURN)

# The character number used in an edit to campaign-scoped sections.
CAMPAIGN_SHEET_NUMBER = 0


@value_type
class Patch:
    """The parts of a character that a change modified. An absent entry is None.

    The patch is empty if the character did not exist.
    """

    info: CharacterInfo | None = None
    notes: str | None = None
    sections: Sections = field(default_factory=dict)

    def __getitem__[T](self, section: Section[T]) -> Mapping[str, T | None]:
        return self.sections.get(section.kind, {})

    def validate(self, character_number: int) -> None:
        if self.info:
            self.info.validate()
            limits.require_condition(
                self.info.number == character_number, "An edit mixes two characters."
            )
        for kind, entries in self.sections.items():
            is_valid_scope = getattr(SECTIONS[kind], "is_campaign_scoped", False) == (
                character_number == CAMPAIGN_SHEET_NUMBER
            )
            limits.require_condition(is_valid_scope, "An edit has a section of the wrong scope.")
            for key, entry in entries.items():
                if entry is not None:
                    SECTIONS[kind].validate_entry(key, entry)


@value_type
class DerivedChange:
    """An entry's derived value before and after an edit, as text. None means absent."""

    name: str
    old: str | None
    new: str | None

    def __post_init__(self) -> None:
        # A campaign file can hold any text here.
        text_parsing.check_lines(self.name, self.old, self.new)


class StoredOperation:
    """One step of an edit. See `bot.core.operations`."""

    __slots__ = ()

    def validate(self, character_number: int) -> None:
        """Raise `Refusal` if the operation is invalid for `character_number`."""


@register_stored("edit", version=3)
@value_type
class Edit:
    """A change's effect on one character.

    `revision` is the character's previous revision, or None if the edit created it. `shifts` holds
    derived changes by section and key, for display only. `operations` is empty if the edit only
    assigned entries, and None if an earlier release stored it.
    """

    character: int
    name: str
    revision: int | None
    before: Patch
    after: Patch
    shifts: Mapping[str, Mapping[str, DerivedChange]] = field(default_factory=dict)
    operations: tuple[Versioned[StoredOperation], ...] | None = None

    @property
    def has_effect(self) -> bool:
        """False if it is stored only so that a replay can repeat its operations."""
        return self.before != self.after


@value_type
class Change:
    """One command's edits, and the `roll` that caused them, if any.

    Players may see the first `open_edits` edits; the rest are of NPCs. A `private` change was
    caused by a `secret:me` roll, and only its author sees it.
    """

    number: int
    by: User
    at: int
    why: str
    kind: ChangeKind
    open_edits: int
    edits: tuple[Versioned[Edit], ...]
    undone: bool = False
    roll: int | None = None
    private: bool = False
    # The source channel and the channel that controls its visibility. None if campaign-wide.
    channel_id: int | None = None
    shown_through: int | None = None

    def validate(self, campaign: Campaign) -> None:
        """Raise `Refusal` if the change is invalid, or out of range for `campaign`."""
        limits.check_range(self.number, min_value=1, max_value=campaign.last_change)
        limits.check_range(self.roll, min_value=1, max_value=campaign.last_roll)
        validate_timestamp(self.at)
        validate_id(self.channel_id or 0)
        validate_id(self.shown_through or 0)
        self.by.validate()
        text_parsing.check_lines(self.why, max_length=2 * limits.MAX_COMMENT_LENGTH)
        limits.require_condition(self.edits, "A change is empty.")
        limits.check_range(self.open_edits, max_value=len(self.edits))
        for edit in self.edits:
            text_parsing.check_lines(edit.name)
            limits.check_range(edit.character, max_value=campaign.last_character)
            limits.check_range(edit.revision, max_value=self.number - 1)
            edit.before.validate(edit.character)
            edit.after.validate(edit.character)
            for operation in edit.operations or ():
                operation.validate(edit.character)


def compute_edit(before: Character | None, after: Character | None) -> Edit:
    """Return the edit from `before` to `after`. None means that it did not exist."""
    character = after or before
    assert character
    revision = before.revision if before else None
    old, new = _build_patch(before, after), _build_patch(after, before)
    return Edit(character.number, character.name, revision, old, new, operations=())


def _build_patch(character: Character | None, other: Character | None) -> Patch:
    if character is None:
        return Patch()
    sheet, other_sheet = character.sheet, other.sheet if other else Sheet()
    changed_sections = {
        section.kind: _diff_entries(sheet[section], other_sheet[section])
        for section in map(SECTIONS.__getitem__, {**sheet.sections, **other_sheet.sections})
        if sheet[section] is not other_sheet[section]
    }
    return Patch(
        None if other and other.to_tuple() == character.to_tuple() else character.info,
        None if sheet.notes == other_sheet.notes else sheet.notes,
        {kind: entries for kind, entries in changed_sections.items() if entries},
    )


def _diff_entries(entries: Mapping[str, Any], other_entries: Mapping[str, Any]) -> dict[str, Any]:
    # Most entries are shared, and a dataclass's `!=` is many times slower than `is not`.
    return {
        key: entry
        for key in {**entries, **other_entries}
        if (entry := entries.get(key)) is not (other := other_entries.get(key)) and entry != other
    }


_INFO_FIELD_NAMES = tuple(info_field.name for info_field in fields(CharacterInfo))


def apply_patch(character: Character, old: Patch, new: Patch) -> Character:
    """Return `character` changed from `old` to `new`, leaving other parts unchanged."""
    for kind, patch in new.sections.items():
        entries = {**character.sheet[SECTIONS[kind]], **patch}.items()
        character = character.with_entries(
            SECTIONS[kind], {key: entry for key, entry in entries if entry is not None}
        )
    if new.notes is not None:
        character = character.with_notes(new.notes)
    return replace(
        character, **{name: getattr(new.info, name) for name in _list_changed_info_fields(old, new)}
    )


def differs_from_patch(character: Character, patch: Patch, opposite_patch: Patch) -> bool:
    """Return whether any part that an edit modified no longer matches `patch`."""
    if patch.info and not opposite_patch.info:
        full_patch = _build_patch(replace(character, known=patch.info.known), None)
        return (full_patch.info, full_patch.notes, full_patch.sections) != (
            patch.info,
            patch.notes,
            patch.sections,
        )
    # An NPC becomes known by rolling in public, which is not recorded as a change.
    changed_fields = [
        name for name in _list_changed_info_fields(patch, opposite_patch) if name != "known"
    ]
    return (
        any(getattr(character, name) != getattr(patch.info, name) for name in changed_fields)
        or patch.notes not in (None, character.sheet.notes)
        or any(
            character.sheet[SECTIONS[kind]].get(key) != entry
            for kind, entries in patch.sections.items()
            for key, entry in entries.items()
        )
    )


def _list_changed_info_fields(old: Patch, new: Patch) -> list[str]:
    if not old.info or not new.info:
        return []
    return [
        name for name in _INFO_FIELD_NAMES if getattr(old.info, name) != getattr(new.info, name)
    ]


def revert_edit(character: Character, edit: Edit) -> Character:
    """Return `character` as it was before `edit`, including its revision."""
    return replace(apply_patch(character, edit.after, edit.before), revision=edit.revision or 0)
