"""Conditions on a sheet, such as prone or stunned, and how long each lasts."""

from dataclasses import replace
from typing import override

from bot.core.context import Context
from bot.core.operations import TriggeringOperation, apply_operation
from bot.model.character import Character, CharacterInfo
from bot.model.documents import Document
from bot.model.roll import Roll
from bot.model.serialization import register_stored
from bot.model.sheet import Section
from bot.store import documents
from bot.ui.number_format import format_count
from bot.ui.reply import Button, Message, Reply
from rules import limits, names
from rules.value_type import value_type

MAX_CONDITIONS = 50
MAX_ROUNDS = 1_000
# This condition reveals how tough a character is, so an NPC's is shown only to GMs.
ORD = "ord"
# The stored kind of the only subclass of `RoundTracker`.
TRACKER_KIND = "initiative"


@value_type
class Condition:
    """A temporary state of a character.

    `rounds` is the number of the character's turns remaining. `scene` is the scene in which it was
    added, if it lasts for rounds or for the scene. With neither, it lasts until removed.
    `round_stamp` is the nonce of the round for which a game applied it, whoever's turn it is.
    `exempt_round` is the round whose turn was in progress when it was added, which is not counted.
    """

    name: str
    rounds: int | None = None
    scene: int | None = None
    secret: bool = False
    round_stamp: int | None = None
    exempt_round: int | None = None

    @property
    def label(self) -> str:
        """The name, in upper case if it is a single letter."""
        return self.name.upper() if len(self.name) == 1 else self.name

    @property
    def text(self) -> str:
        duration = "scene" if self.scene is not None else None
        duration = "this round" if self.round_stamp else duration
        notes = (
            format_count(self.rounds, "round") if self.rounds else duration,
            self.secret and "secret",
        )
        details = ", ".join(note for note in notes if note)
        return f"{self.label} ({details})" if details else self.label


class _ConditionSection(Section[Condition]):
    """The conditions that any game's sheet may have."""

    @override
    def format_change(self, key: str, old: Condition | None, new: Condition | None) -> str:
        if old and new and old.rounds and new.rounds:
            is_exempt_turn_over = old.exempt_round and new == replace(old, exempt_round=None)
            if old.rounds > new.rounds or is_exempt_turn_over:
                return f"still {new.text}"
        return f"now {new.text}" if new else f"no longer {old.label if old else key}"

    @override
    def validate_entry(self, key: str, entry: Condition) -> None:
        super().validate_entry(key, entry)
        limits.check_range(entry.rounds, min_value=1, max_value=MAX_ROUNDS)
        limits.check_range(entry.scene, entry.round_stamp, entry.exempt_round)


CONDITIONS = _ConditionSection(
    "conditions",
    Condition,
    noun="condition",
    count_label="conditions on a sheet",
    max_count=MAX_CONDITIONS,
    version=2,
)


@register_stored("set condition")
@value_type
class SetCondition(TriggeringOperation):
    """Add `condition`, replacing any of the same name."""

    condition: Condition

    @override
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        entry = {names.normalize_name(self.condition.name): self.condition}
        return character.with_entries(CONDITIONS, {**character.sheet[CONDITIONS], **entry})

    @override
    def validate(self, character_number: int) -> None:
        CONDITIONS.validate_entry(names.normalize_name(self.condition.name), self.condition)


@register_stored("remove condition")
@value_type
class RemoveCondition(TriggeringOperation):
    """Remove the condition called `name`, if the sheet has it."""

    name: str

    @override
    def change_sheet(self, ctx: Context, character: Character) -> Character:
        entries = dict(character.sheet[CONDITIONS])
        entries.pop(names.normalize_name(self.name), None)
        return character.with_entries(CONDITIONS, entries)


class RoundTracker(Document):
    """A campaign's turn tracker. While it exists, round-based conditions outlast a scene."""

    __slots__ = ()

    @property
    def first_scene(self) -> int:
        """The scene in which it started. Conditions that expired earlier stay expired."""
        raise NotImplementedError

    @property
    def round_nonce(self) -> int | None:
        """The unique identifier of the current round, if a game started the round."""
        raise NotImplementedError

    def get_active_round(self, character: int) -> int | None:
        """Return the round's number if the turn of `character` is in progress."""
        raise NotImplementedError

    def list_visible_numbers(self, ctx: Context) -> list[int]:
        """Return the numbers of the characters whose entries the caller sees in this channel."""
        raise NotImplementedError

    def list_displayed_characters(self, ctx: Context) -> list[CharacterInfo]:
        """Return the characters that it names, if it is in the caller's channel."""
        raise NotImplementedError

    def build_apply_button(self, ctx: Context, roll: Roll, revision: int) -> Button | None:
        """Return a button that applies `roll` and ends the turn, if that is its roller's alone."""
        raise NotImplementedError

    def render_update(self, ctx: Context) -> Message | None:
        """Return an edit of its message, if `ctx.changed_characters` changed a displayed status."""
        raise NotImplementedError


def list_active_conditions(ctx: Context, character: Character) -> list[Condition]:
    """Return the unexpired conditions, sorted by name.

    Expiry is computed on reading, so starting a scene changes no sheet.
    """
    entries = character.sheet[CONDITIONS]
    return [condition for _, condition in sorted(entries.items()) if _is_active(ctx, condition)]


def _is_active(ctx: Context, condition: Condition) -> bool:
    if condition.scene is None:
        return True
    if condition.scene < ctx.campaign.scene:
        tracker = get_tracker(ctx) if condition.rounds else None
        return tracker is not None and tracker.first_scene <= condition.scene
    if not condition.round_stamp:
        return True
    tracker = get_tracker(ctx)
    return tracker is not None and tracker.round_nonce == condition.round_stamp


def get_tracker(ctx: Context) -> RoundTracker | None:
    """Return the campaign's tracker, if any, cached for the transaction."""
    tx, campaign_id = ctx.tx, ctx.campaign.id
    tracker: RoundTracker | None = tx.get_or_load(
        campaign_id, "tracker", lambda: documents.load_unnumbered(tx, campaign_id, TRACKER_KIND)
    )
    return tracker


def append_tracker_update(ctx: Context, reply: Reply) -> Reply:
    """Return `reply` with any edit that `ctx.changed_characters` requires of the tracker."""
    tracker = get_tracker(ctx) if ctx.changed_characters else None
    update = tracker.render_update(ctx) if tracker else None
    if update and all(message.public_subject != update.subject for message in reply.messages):
        return reply.append_messages(update)
    return reply


def get_active_round(ctx: Context, character: Character) -> int | None:
    """Return the tracker's round if the turn of `character` is in progress."""
    tracker = get_tracker(ctx)
    return tracker.get_active_round(character.number) if tracker else None


def format_conditions(ctx: Context, character: Character, public: bool) -> list[str]:
    """Return the active conditions as plain text.

    If `public`, an NPC's `ord` and secret conditions are omitted.
    """
    is_redacted = public and character.npc
    return [
        condition.text
        for condition in list_active_conditions(ctx, character)
        if not (is_redacted and (condition.secret or names.normalize_name(condition.name) == ORD))
    ]


def add_condition(ctx: Context, character: Character, condition: Condition) -> Character:
    """Add or replace `condition`. On a full sheet, expired conditions are removed first."""
    if condition.rounds:
        condition = replace(condition, exempt_round=get_active_round(ctx, character))
    entries = character.sheet[CONDITIONS]
    if len(entries) >= MAX_CONDITIONS:
        for expired in (existing for existing in entries.values() if not _is_active(ctx, existing)):
            character = apply_operation(ctx, character, RemoveCondition(expired.name))
    return apply_operation(ctx, character, SetCondition(condition))


def remove_condition(ctx: Context, character: Character, name: str) -> Character:
    """Remove the condition `name`, unless it has already expired."""
    condition = character.sheet[CONDITIONS].get(names.normalize_name(name))
    if condition and not _is_active(ctx, condition):
        return character
    return apply_operation(ctx, character, RemoveCondition(name))


def transfer_conditions(character: Character, old_scene: int, new_scene: int) -> Character:
    """Renumber the conditions' scenes for another campaign, dropping expired ones."""
    entries = {
        key: condition if condition.scene is None else replace(condition, scene=new_scene)
        for key, condition in character.sheet[CONDITIONS].items()
        if condition.scene is None or condition.scene >= old_scene
    }
    return character.with_entries(CONDITIONS, entries)
