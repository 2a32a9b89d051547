"""Storage of pending effects, and the index of their rolls for `/catchup`."""

from collections.abc import Sequence
from typing import Any, override

from bot.core import roll_events
from bot.core.context import Context
from bot.core.pending import PendingAction, PendingDocument, redirect_actions
from bot.core.pending_effect import PendingEffect, get_pending_effect
from bot.core.results import RollResult
from bot.model.campaign import Campaign
from bot.model.roll import VOID, Roll
from bot.model.serialization import register_stored
from bot.model.visibility import PUBLIC_VIEWER, VisibleRoll
from bot.store import documents, rolls
from rules import limits
from rules.dice.random_source import Draw
from rules.value_type import value_type


# The stored kind predates pending effects in other games.
@register_stored("torg unsettled")
@value_type
class PendingRolls(PendingDocument):
    """The numbers of the public rolls with a pending effect, oldest first."""

    rolls: tuple[int, ...] = ()

    @property
    @override
    def is_pending(self) -> bool:
        return bool(self.rolls)

    @property
    @override
    def is_derived(self) -> bool:
        return True

    @override
    def list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        visible = rolls.load_rolls(ctx.tx, ctx.campaign.id, ctx.viewer, self.rolls)
        actions = [action for roll in visible for action in _list_roll_actions(ctx, roll)]
        if hidden_numbers := sorted({*self.rolls} - {roll.number for roll in visible}):
            for roll in rolls.load_rolls(ctx.tx, ctx.campaign.id, PUBLIC_VIEWER, hidden_numbers):
                actions += redirect_actions(ctx, roll.channel_id, _list_roll_actions(ctx, roll))
        return actions

    @override
    def validate(self, campaign: Campaign) -> None:
        limits.require_condition(
            len({*self.rolls}) == len(self.rolls), "A pending roll is listed twice."
        )
        limits.check_range(*self.rolls, min_value=1, max_value=campaign.last_roll)


def _list_roll_actions(ctx: Context, roll: Roll) -> list[PendingAction]:
    effect = get_pending_effect(roll)
    if effect and roll.is_public and not roll.find_event(VOID):
        return effect.list_pending_actions(ctx, roll)
    return []


def set_roll_pending(ctx: Context, roll_number: int, is_pending: bool) -> None:
    """Add `roll_number` to the index or remove it, according to `is_pending`."""
    index = documents.load_document(ctx.tx, ctx.campaign.id, PendingRolls) or PendingRolls()
    if is_pending != (roll_number in index.rolls):
        roll_numbers = tuple(sorted({*index.rolls} ^ {roll_number}))
        documents.save_document(ctx.tx, ctx.campaign.id, PendingRolls(roll_numbers))


def update_pending_index(ctx: Context, roll: Roll) -> None:
    """Add or remove `roll`, whose result has just been replaced."""
    set_roll_pending(ctx, roll.number, bool(_list_roll_actions(ctx, roll)))


def save_pending_effect(
    ctx: Context,
    visible_roll: VisibleRoll,
    event_kind: str,
    effect: PendingEffect[Any],
    draws: Sequence[Draw] = (),
) -> VisibleRoll:
    """Store `effect` on the roll, as an event of `event_kind` that drew `draws`."""
    result = visible_roll.roll.current_result
    assert isinstance(result, RollResult)
    is_pending = any(state.is_pending for state in effect.target_states)
    set_roll_pending(ctx, visible_roll.roll.number, is_pending)
    return roll_events.add_event(
        ctx, visible_roll, event_kind, result.with_pending_effect(effect), draws
    )
