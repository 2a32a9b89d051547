"""Changing a roll's check after it is stored, whether it stands alone or is a roll to hit."""

from collections.abc import Sequence

from bot.core import roll_events
from bot.core.context import Context
from bot.core.pending_rolls import update_pending_index
from bot.core.results import RollResult
from bot.core.roll_service import record_draws
from bot.model.roll import StoredResult
from bot.model.visibility import VisibleRoll
from rules.dice.random_source import Draw


def get_check_result(result: StoredResult) -> StoredResult:
    """Return the part of `result` that a spend or a cost changes."""
    return result.check_result if isinstance(result, RollResult) else result


def add_check_event(
    ctx: Context,
    visible_roll: VisibleRoll,
    kind: str,
    check_result: RollResult,
    draws: Sequence[Draw] = (),
) -> VisibleRoll:
    """Like `roll_events.add_event`, where `check_result` replaces that of `get_check_result`."""
    current_result, extra_draws = visible_roll.roll.current_result, list[Draw]()
    assert isinstance(current_result, RollResult)
    result = current_result.with_check_result(
        ctx, check_result, record_draws(ctx.dice, extra_draws)
    )
    visible_roll = roll_events.add_event(ctx, visible_roll, kind, result, [*draws, *extra_draws])
    if result.pending_effect:
        update_pending_index(ctx, visible_roll.roll)
    return visible_roll
