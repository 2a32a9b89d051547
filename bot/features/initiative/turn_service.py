"""Passing the turn: the tracker's buttons, skipped entries, and the removal of an entry."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.core import status_render
from bot.core.context import Context
from bot.features.initiative import durations
from bot.features.initiative.models import (
    CharactersByNumber,
    Combatant,
    DurationTick,
    Initiative,
    TurnStep,
)
from bot.features.initiative.service import (
    TrackerView,
    get_editable_entries,
    get_initiative,
    is_caller_entry,
    list_visible_entries,
    post_tracker,
    replace_order,
    reveal_entries,
)
from bot.model.character import Character
from bot.store import documents
from rules import names
from rules.refusal import Refusal, quote_user_text


class StepResult(NamedTuple):
    """The result of a tracker button.

    `conditions` has the character name and label of each public condition that expired or, for
    Back, was restored. `skipped_names` are the entries skipped because they cannot act.
    """

    tracker: TrackerView
    step: TurnStep
    conditions: Sequence[tuple[str, str]] = ()
    skipped_names: Sequence[str] = ()


class RemovalResult(NamedTuple):
    """The tracker after a removal, and whether the turn passed to another entry."""

    tracker: TrackerView
    has_turn_passed: bool
    skipped_names: Sequence[str]


def remove_entry(ctx: Context, name: str | None) -> RemovalResult:
    """Remove the entry called `name`, or the caller's only entry if `name` is None."""
    initiative = get_initiative(ctx)
    entries = {entry.name: entry for entry in list_visible_entries(ctx, initiative)}
    caller_entry_names = [entry.name for entry in entries.values() if is_caller_entry(ctx, entry)]
    if name is None and len(caller_entry_names) != 1:
        raise Refusal("Give the `name` of the entry to remove.")
    if not (entry_name := names.select_name(name or caller_entry_names[0], entries, "entry")):
        raise names.build_unknown_name_error(
            name or caller_entry_names[0], names.index_by_key(entries), "entry"
        )
    removed_entries = get_editable_entries(ctx, initiative, entries[entry_name].identity)
    updated = replace_order(
        initiative, [entry for entry in initiative.order if entry not in removed_entries]
    )
    is_quiet = all(entry.hidden for entry in removed_entries)
    has_turn_passed = (
        updated.turn is not None and initiative.current_entry in removed_entries and not is_quiet
    )
    updated, skipped_names = skip_entries(ctx, updated) if has_turn_passed else (updated, [])
    return RemovalResult(post_tracker(ctx, updated, is_quiet), has_turn_passed, skipped_names)


def is_current_tracker(ctx: Context, nonce: int) -> bool:
    """Return whether initiative is running, and `nonce` is its newest tracker's."""
    initiative = documents.load_document(ctx.tx, ctx.campaign.id, Initiative)
    return initiative is not None and initiative.stamp == nonce


def apply_step(ctx: Context, campaign_id: int, nonce: int, step: TurnStep) -> StepResult:
    """Apply the tracker button `step`. Refused unless `nonce` is the newest tracker's."""
    ctx.require_campaign(campaign_id)
    initiative = get_initiative(ctx)
    if initiative.stamp != nonce:
        raise Refusal(
            f"That tracker is out of date. {_describe_current_turn(initiative)} Use the newest "
            "tracker, or `/initiative show`."
        )
    if not list_visible_entries(ctx, initiative):
        raise Refusal("Nobody has joined yet. Use `/initiative join`.")
    if initiative.over and step is not TurnStep.BACK:
        raise Refusal(f"Round {initiative.round} is over. A GM begins the next round.")
    current_entry, characters_by_number = initiative.current_entry, initiative.load_characters(ctx)
    player_ids = (
        [user.id for user in current_entry.list_players(characters_by_number)]
        if current_entry and not current_entry.hidden
        else []
    )
    if step.requires_gm:
        ctx.require_gm(f"press {step}")
    elif ctx.caller.user.id not in player_ids:
        ctx.require_gm(f"press {step} on someone else's turn")
    if step is TurnStep.BEGIN:
        initiative, skipped_names = skip_entries(
            ctx, replace(initiative, turn=initiative.turn or 0)
        )
        return StepResult(post_tracker(ctx, _begin_turn(ctx, initiative)), step, (), skipped_names)
    if step is TurnStep.SWAP:
        return StepResult(post_tracker(ctx, _reverse_order(initiative)), step)
    if step is TurnStep.BACK:
        initiative = _rewind_turn(initiative)
        turn_characters = initiative.list_acting_characters(
            initiative.order[initiative.turn or 0], characters_by_number
        )
        initiative, ticks = durations.restore_durations(ctx, initiative, turn_characters)
        tracker = post_tracker(ctx, initiative)
        return StepResult(
            tracker, step, _list_public_conditions(ctx, tracker.characters_by_number, ticks)
        )
    # A hidden current entry has not begun its turn, so this step only reveals it.
    if not current_entry or current_entry.hidden:
        return StepResult(post_tracker(ctx, _begin_turn(ctx, initiative)), step)
    skipped_entries = _list_skipped_entries(ctx, _shift_turn(initiative, 1), characters_by_number)
    initiative, expired_ticks = _end_turns(
        ctx, initiative, characters_by_number, 1 + len(skipped_entries)
    )
    tracker = post_tracker(ctx, _begin_turn(ctx, initiative))
    return StepResult(
        tracker,
        step,
        _list_public_conditions(ctx, characters_by_number, expired_ticks),
        [entry.name for entry in skipped_entries],
    )


def skip_entries(ctx: Context, initiative: Initiative) -> tuple[Initiative, list[str]]:
    """End the turns of entries that cannot act, from the current one. Also return their names."""
    characters_by_number = initiative.load_characters(ctx)
    skipped_entries = _list_skipped_entries(ctx, initiative, characters_by_number)
    initiative, _ = _end_turns(ctx, initiative, characters_by_number, len(skipped_entries))
    return initiative, [entry.name for entry in skipped_entries]


def _end_turns(
    ctx: Context, initiative: Initiative, characters_by_number: CharactersByNumber, turn_count: int
) -> tuple[Initiative, list[DurationTick]]:
    """End `turn_count` turns. Return the initiative and the ticks of expired conditions."""
    expired_ticks: list[DurationTick] = []
    for _ in range(turn_count):
        turn_characters = initiative.list_acting_characters(
            initiative.order[initiative.turn or 0], characters_by_number
        )
        initiative, ticks = durations.decrement_durations(ctx, initiative, turn_characters)
        expired_ticks, initiative = [*expired_ticks, *ticks], _shift_turn(initiative, 1)
    return initiative, expired_ticks


def _list_skipped_entries(
    ctx: Context, initiative: Initiative, characters_by_number: CharactersByNumber
) -> list[Combatant]:
    """Return the consecutive entries, from the current one, in which no character can act.

    The list is empty if skipping them would loop through the whole order.
    """
    skipped_entries: list[Combatant] = []
    while (current_entry := initiative.current_entry) and not current_entry.hidden:
        members = [
            characters_by_number[number]
            for number in current_entry.character_numbers
            if number in characters_by_number
        ]
        if not members or any(_takes_turns(ctx, member) for member in members):
            break
        skipped_entries.append(current_entry)
        if not initiative.ruler and len(skipped_entries) == len(initiative.order):
            return []
        initiative = _shift_turn(initiative, 1)
    return skipped_entries


def _takes_turns(ctx: Context, character: Character) -> bool:
    """A player character who is down keeps its turn until it dies, as for a death save."""
    is_out = status_render.is_down if character.npc else status_render.is_dead
    return not (character.retired or is_out(ctx, character))


def _describe_current_turn(initiative: Initiative) -> str:
    current_entry = initiative.current_entry
    turn_text = (
        f", and the turn of {quote_user_text(current_entry.name)}"
        if current_entry and not current_entry.hidden
        else ""
    )
    return f"It is round {initiative.round}{turn_text}."


def _shift_turn(initiative: Initiative, delta: int) -> Initiative:
    round_delta, turn = divmod((initiative.turn or 0) + delta, len(initiative.order))
    if initiative.ruler and round_delta > 0:
        return replace(initiative, turn=len(initiative.order) - 1, over=True)
    if initiative.ruler and round_delta < 0:
        raise Refusal("This is the round's first turn.")
    if initiative.round + round_delta < 1:
        raise Refusal("This is the first turn.")
    return replace(initiative, turn=turn, round=initiative.round + round_delta, over=False)


def _rewind_turn(initiative: Initiative) -> Initiative:
    """Move to the previous visible entry. A hidden entry has had no turn to return to."""
    for offset in range(1, len(initiative.order) + 1):
        earlier = _shift_turn(initiative, initiative.over - offset)
        if earlier.current_entry in initiative.visible_entries:
            return earlier
    raise Refusal("This is the first turn.")


def _reverse_order(initiative: Initiative) -> Initiative:
    """Reverse the order. On a round's first turn the other side starts.

    Later in the round, the current entry keeps its turn.
    """
    order, turn = initiative.order, initiative.turn
    turn = len(order) - 1 - turn if turn else turn
    return replace(initiative, order=order[::-1], turn=turn, swapped=not initiative.swapped)


def _begin_turn(ctx: Context, initiative: Initiative) -> Initiative:
    """Reveal the current entry if it is hidden."""
    order, turn = [*initiative.order], initiative.turn or 0
    if initiative.over or not order[turn].hidden:
        return initiative
    order[turn] = replace(order[turn], hidden=False)
    return reveal_entries(ctx, replace(initiative, order=tuple(order), turn=turn), [order[turn]])


def _list_public_conditions(
    ctx: Context, characters_by_number: CharactersByNumber, ticks: Sequence[DurationTick]
) -> list[tuple[str, str]]:
    return [
        (characters_by_number[tick.character].name, tick.was.label)
        for tick in ticks
        if tick.was
        in status_render.list_public_conditions(ctx, characters_by_number[tick.character])
    ]
