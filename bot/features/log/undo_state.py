"""Reverting or reapplying what an action did outside sheets: documents, rolls and the campaign."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple

from bot.core import access, macros, roll_events
from bot.core.context import Context
from bot.core.pending_rolls import update_pending_index
from bot.model.action_record import ActionRecord, DocumentEdit, RollEventRange
from bot.model.campaign import Campaign
from bot.model.roll import REDO, UNDO, StoredResult, get_undo_kind
from bot.model.serialization import get_format
from bot.model.visibility import VisibleRoll
from bot.store import characters, documents, rolls
from rules.refusal import Refusal
from rules.value_type import value_type


class ConflictError(Refusal):
    """An action cannot be reverted as a whole, though its changes to sheets still might be."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause}, so nothing was done. To undo only a change to a sheet, give its `id` from "
            "`/log changes`."
        )


class _PlannedEvent(NamedTuple):
    """An event of `kind` to append to `visible_roll`, with its restored `result`, if any."""

    visible_roll: VisibleRoll
    kind: str
    result: StoredResult | None


@value_type
class StatePlan:
    """The writes that toggle a record. Each of the `documents` goes from `before` to `after`."""

    record: ActionRecord
    campaign: Campaign
    documents: list[DocumentEdit]
    events: list[_PlannedEvent]


def plan_toggle(ctx: Context, record: ActionRecord) -> StatePlan:
    """Work out the undo of `record`, or its redo if it is undone. Nothing is written.

    Raises:
        ConflictError: If a later command changed the same state.
    """
    if record.erased:
        raise Refusal("That action involved someone whose data has been erased, so it is final.")
    # A roll that superseded another, such as a soak, would otherwise apply together with it.
    if (
        record.marks
        and not record.voided_rolls
        and (follow_ups := {*record.rolls} - {event_range.roll for event_range in record.marks})
    ):
        raise ConflictError(f"Only `/log void id:{min(follow_ups)}` can undo that roll")
    old, new = _get_expected_and_new(record, record.fields_before, record.fields_after)
    if old.apply_to(ctx.campaign) != ctx.campaign:
        raise ConflictError(f"The {'campaign' if old.scene is None else 'scene'} has changed since")
    if edit := record.macro:
        # The campaign's lock does not cover a macro, which another shard may be changing.
        ctx.tx.lock_user(ctx.caller.user.id)
        expected, _ = _get_expected_and_new(record, edit.before, edit.after)
        if macros.get_personal_macro(ctx, edit.name) != expected:
            raise ConflictError("That macro has changed since")
    return StatePlan(
        record,
        new.apply_to(ctx.campaign),
        [_plan_document(ctx, record, edit) for edit in record.documents],
        [_plan_event(ctx, record, event_range) for event_range in record.marks],
    )


def apply_plan(ctx: Context, plan: StatePlan) -> list[VisibleRoll]:
    """Store `plan`, and return the rolls that it restored."""
    tx, record, campaign = ctx.tx, plan.record, plan.campaign
    if campaign.scene < ctx.campaign.scene:
        rolls.move_to_scene(tx, campaign.id, campaign.scene, after=record.last_roll)
    # A worker detects a stale snapshot by the campaign's counters, so one of them must advance.
    ctx.save_campaign(campaign._replace(last_document=campaign.last_document + 1))
    for edit in plan.documents:
        if edit.after:
            documents.save_document(tx, campaign.id, edit.after, edit.number)
        elif edit.before:
            documents.delete_document(tx, campaign.id, type(edit.before), edit.number)
    if record.active_character:
        _, number = _get_expected_and_new(record, *record.active_character)
        access.require_playable(ctx, access.get_character_by_number(ctx, number))
        characters.set_active_characters(tx, campaign.id, {record.by.id: number})
    if record.macro:
        _, dice = _get_expected_and_new(record, record.macro.before, record.macro.after)
        macros.store_macro(ctx, macros.MacroScope.EVERYWHERE, record.macro.name, dice)
    restored_rolls = [roll_events.add_event(ctx, *event) for event in plan.events]
    for visible_roll in restored_rolls:
        update_pending_index(ctx, visible_roll.roll)
    return restored_rolls


def _get_expected_and_new[T](record: ActionRecord, before: T, after: T) -> tuple[T, T]:
    """Return the version that is expected in storage, and the version that replaces it."""
    return (before, after) if record.undone else (after, before)


def _plan_document(ctx: Context, record: ActionRecord, edit: DocumentEdit) -> DocumentEdit:
    old, new = _get_expected_and_new(record, edit.before, edit.after)
    document_type = type(edit.document)
    current = documents.load_document(ctx.tx, ctx.campaign.id, document_type, edit.number)
    if not (current.is_equivalent(old) if current and old else current is old):
        raise ConflictError(f"The {get_format(document_type).kind} has changed since")
    return DocumentEdit(edit.number, current, new)


def _plan_event(ctx: Context, record: ActionRecord, event_range: RollEventRange) -> _PlannedEvent:
    visible_roll = roll_events.get_roll(ctx, event_range.roll)
    roll = visible_roll.roll
    match roll.marks[event_range.start : event_range.end]:
        case [event] if event.result is None:
            if roll.has_active_event(event.kind) == record.undone:
                raise ConflictError(f"Roll {roll.number} has changed since")
            kind = event.kind if record.undone else get_undo_kind(event.kind)
            return _PlannedEvent(visible_roll, kind, None)
    before, after = (
        replace(roll, marks=roll.marks[:event_count]).current_result
        for event_count in (event_range.start, event_range.end)
    )
    try:
        result = _merge_values(roll.current_result, *_get_expected_and_new(record, before, after))
    except ValueError:
        raise ConflictError(f"Roll {roll.number} has changed since") from None
    return _PlannedEvent(visible_roll, REDO if record.undone else UNDO, result)


def _merge_values(current: Any, old: Any, new: Any) -> Any:
    """Apply the difference from `old` to `new` to `current`, as a three-way merge.

    One target's Apply can so be undone after another target's.

    Raises:
        ValueError: If `current` and `new` changed the same field of `old`.
    """
    if current == old:
        return new
    if old == new:
        return current
    if type(current) is type(old) is type(new):
        if isinstance(current, tuple) and type(current) is tuple:
            return tuple(map(_merge_values, current, old, new, strict=True))
        if is_dataclass(current) and not isinstance(current, type):
            merged = {
                field.name: _merge_values(
                    *(getattr(version, field.name) for version in (current, old, new))
                )
                for field in fields(current)
            }
            return replace(current, **merged)
    raise ValueError("Both versions changed the same field")
