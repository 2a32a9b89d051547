"""Recording everything that a command writes as one action, for `/undo`."""

from collections.abc import Callable

from bot.core.context import Context
from bot.model.action_record import ActionRecord, CampaignFields, DocumentEdit, FinalAction
from bot.model.campaign import Campaign
from bot.model.change import CAMPAIGN_SHEET_NUMBER, ChangeKind
from bot.model.documents import Visibility
from bot.model.roll import REVEAL, VOID, Secret
from bot.store import action_records
from bot.store.journal import Journal
from bot.ui.reply import Reply


def run_recorded[R](action: Callable[[Context], R], ctx: Context) -> R:
    """Run `action`, and store an `ActionRecord` if it changed the caller's campaign."""
    before = ctx.campaign
    ctx.tx.journal = Journal(before.id)
    try:
        result, journal = action(ctx), ctx.tx.journal
    finally:
        ctx.tx.journal = None
    if not (journal and before.id):
        return result
    if revealed := [roll for roll, event in journal.roll_events if event.kind == REVEAL]:
        record_final_action(ctx, before.id, FinalAction.REVEAL, revealed[0].number)
    elif record := _build_record(ctx, journal, before, result):
        action_records.add_record(ctx.tx, before.id, ctx.allocate_document_number(), record)
    return result


def skip_recording(ctx: Context) -> None:
    """Leave the command in progress off its caller's undo stack."""
    ctx.tx.journal = None


def record_final_action(
    ctx: Context, campaign_id: int, final_action: FinalAction, roll_number: int | None = None
) -> None:
    """Record the command in progress as irreversible. Call this after its other writes."""
    skip_recording(ctx)
    campaign = ctx.tx.campaigns.require_by_id(campaign_id)
    campaign = ctx.save_campaign(campaign._replace(last_document=campaign.last_document + 1))
    record = ActionRecord(
        ctx.caller.user,
        ctx.tx.now,
        campaign.last_change,
        campaign.last_roll,
        rolls=(roll_number,) if roll_number else (),
        final_action=final_action,
    )
    action_records.add_record(ctx.tx, campaign_id, campaign.last_document, record)


def _build_record(
    ctx: Context, journal: Journal, before: Campaign, result: object
) -> ActionRecord | None:
    """Return None for a void, or for a command that changed nothing, such as a roll."""
    after = ctx.campaign
    if edit := journal.macro:
        counters = (after.last_change, after.last_roll)
        return ActionRecord(ctx.caller.user, ctx.tx.now, *counters, macro=edit, private=True)
    same_fields = (before.scene, before.gms) == (after.scene, after.gms)
    has_writes = journal.changes or journal.documents or journal.roll_events or journal.active_after
    if (same_fields and not has_writes) or after.id != before.id:
        return None
    voided_rolls = tuple(roll.number for roll, event in journal.roll_events if event.kind == VOID)
    if voided_rolls and not journal.rolls:
        return None
    documents = tuple(filter(_is_modified, journal.documents.values()))
    event_ranges = journal.get_event_ranges()
    active_character = None if journal.changes else _get_active_character_edit(ctx, journal)
    if same_fields and not (journal.changes or documents or event_ranges or active_character):
        return None
    rolls = [*journal.rolls, *(roll for roll, _ in journal.roll_events)]
    has_gm_event = not all(
        event.result and event.result.allows_player_undo for _, event in journal.roll_events
    )
    # An amendment is undone by swapping the void, so the events of these rolls are not reverted.
    amended_rolls = (*voided_rolls, journal.rolls[0].number) if voided_rolls else ()
    return ActionRecord(
        ctx.caller.user,
        ctx.tx.now,
        after.last_change,
        after.last_roll,
        changes=tuple(change.number for change in journal.changes),
        rolls=tuple(roll.number for roll in journal.rolls),
        marks=tuple(
            event_range for event_range in event_ranges if event_range.roll not in amended_rolls
        ),
        voided_rolls=voided_rolls,
        documents=documents,
        fields_before=CampaignFields.from_difference(before, after),
        fields_after=CampaignFields.from_difference(after, before),
        active_character=active_character,
        requires_gm=bool(has_gm_event or not same_fields or (documents and (rolls or ctx.is_gm))),
        private=any(roll.secret is Secret.ME and not roll.is_public for roll in rolls)
        or any(change.private for change in journal.changes)
        or any(edit.document.visibility is Visibility.OWNER for edit in documents),
        announced=not same_fields or _is_announced(journal, result),
        channel_id=None if ctx.is_campaign_wide else ctx.caller.channel_id,
    )


def _is_modified(edit: DocumentEdit) -> bool:
    if edit.before and edit.after:
        return not edit.before.is_equivalent(edit.after)
    return bool(edit.before or edit.after)


def _get_active_character_edit(ctx: Context, journal: Journal) -> tuple[int, int] | None:
    user_id = ctx.caller.user.id
    old, new = (journal.active_before or {}).get(user_id), journal.active_after.get(user_id)
    return (old, new) if old and new and old != new else None


def _is_announced(journal: Journal, result: object) -> bool:
    """Return whether the action was public, inferred from `journal` if there is no reply."""
    if isinstance(result, Reply):
        return any(message.public for message in result.messages)
    moved_cards = any(
        change.kind is ChangeKind.SPEND and change.edits[0].character == CAMPAIGN_SHEET_NUMBER
        for change in journal.changes
    )
    return moved_cards or any(
        edit.document.is_announced(edit.before, edit.after)
        for edit in journal.documents.values()
        if _is_modified(edit)
    )
