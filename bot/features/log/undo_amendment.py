"""Undoing or redoing an amendment, which swaps the void between two versions of a roll."""

from bot.core import roll_events, roll_replay
from bot.core.context import Context
from bot.core.pending_rolls import update_pending_index
from bot.model.action_record import ActionRecord
from bot.model.roll import AMEND, VOID, Roll, get_undo_kind
from bot.model.visibility import SYSTEM_VIEWER, VisibleRoll
from bot.store import changes, rolls
from rules.refusal import Refusal


def toggle_amendment(ctx: Context, record: ActionRecord) -> list[VisibleRoll]:
    """Restore the rolls that `record` voided and void their replacement, or the reverse."""
    campaign_id = ctx.campaign.id
    originals, replacements = (
        [
            VisibleRoll(campaign_id, roll, ctx.viewer, roll.channel_id != ctx.caller.channel_id)
            for roll in rolls.load_rolls(
                ctx.tx, campaign_id, SYSTEM_VIEWER._replace(user_id=record.by.id), numbers
            )
        ]
        for numbers in (record.voided_rolls, record.rolls)
    )
    if not (originals and replacements and (amendment := replacements[0].roll.amendment)):
        raise Refusal("That amendment's rolls are no longer in the log.")
    voided, restored = (originals, replacements) if record.undone else (replacements, originals)
    for visible_roll in voided:
        _require_unchanged(visible_roll.roll)
    reason = f"Amended as roll {record.rolls[0]}" if record.undone else "The amendment was undone"
    changes.set_roll(ctx.tx, campaign_id, amendment.spends, restored[0].roll.number)
    toggled_rolls = [
        *(roll_events.add_event(ctx, visible_roll, VOID, reason=reason) for visible_roll in voided),
        *(roll_events.cancel_void(ctx, visible_roll) for visible_roll in restored),
    ]
    for visible_roll in toggled_rolls:
        update_pending_index(ctx, visible_roll.roll)
    return toggled_rolls


def _require_unchanged(roll: Roll) -> None:
    """Refuse if `roll` has an active event since the amendment or its last undo or redo."""
    kinds = (AMEND, get_undo_kind(VOID))
    start = max((index for index, event in enumerate(roll.marks) if event.kind in kinds), default=0)
    if roll_replay.list_active_events(roll.marks[start + 1 :]):
        raise Refusal(
            f"Roll {roll.number} has changed since, so nothing was done. Use `/log amend "
            f"id:{roll.number}` to correct it again."
        )
