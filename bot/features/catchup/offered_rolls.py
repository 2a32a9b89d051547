"""The rolls that triggers have offered to the caller's characters, and that are not yet made.

An offer is not stored, so it is derived by applying the characters' recent edits again.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from bot.core.character_selector import MAX_SELECTED_CHARACTERS
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.core.notice_render import build_offer_button, format_roll_offer
from bot.core.notices import RollOffer
from bot.core.operations import AssignEntries, Operation
from bot.core.pending import PendingAction, redirect_actions
from bot.core.sheet_variables import read_sheet
from bot.core.triggers import settle_assignment
from bot.features.dice.check import ANY_ROLL, PreparedDiceRoll
from bot.features.dice.models import DiceResult
from bot.model.change import Change, ChangeKind, Edit, apply_patch, revert_edit
from bot.model.character import Character
from bot.model.roll import VOID, Roll
from bot.model.visibility import Viewer
from bot.store import changes, characters, rolls
from rules import names
from rules.refusal import Refusal

# These bound the search, so that its cost does not grow with the campaign.
_MAX_CHARACTERS = 10
_MAX_EDITS_PER_CHARACTER = 20
_MAX_ROLLS_PER_OFFER = 100

type _ChangeLoader = Callable[[int], Change | None]


def list_offered_rolls(ctx: Context) -> list[PendingAction]:
    """Return an action for each roll that one of the caller's own characters is still due."""
    tx, campaign_id = ctx.tx, ctx.campaign.id
    numbers = [
        info.number
        for info in characters.list_last_changed_owned(
            tx, campaign_id, ctx.caller.user.id, _MAX_CHARACTERS
        )
        if ctx.viewer.can_view_sheet(info)
        and any(trigger.roll for trigger in ctx.get_schema(info).triggers)
    ]
    # A change that is larger than any `/mark` is an import, which is slow to decode.
    load_change = cache(
        partial(changes.load_change, tx, campaign_id, max_edit_count=MAX_SELECTED_CHARACTERS)
    )
    actions = []
    for character in characters.load_characters(tx, campaign_id, numbers) if numbers else ():
        for name, change in _iter_open_offers(ctx, character, load_change):
            action = PendingAction(
                format_roll_offer(character, name),
                ctx.caller.user,
                character.name,
                [build_offer_button(ctx, character, name)],
            )
            if change.channel_id and not ctx.viewer.can_view_channel(
                change.channel_id, change.shown_through
            ):
                actions += redirect_actions(ctx, change.channel_id, [action])
            else:
                actions.append(action)
    return actions


def _iter_open_offers(
    ctx: Context, character: Character, load_change: _ChangeLoader
) -> Iterator[tuple[str, Change]]:
    """Yield each check that is still due, with the latest change that offered it."""
    game, after = ctx.get_game(character), character
    remaining_names = {
        trigger.roll
        for trigger in ctx.get_schema(character).triggers
        if trigger.roll and game.can_roll_offered_check(ctx, character, trigger.roll)
    }
    for _ in range(_MAX_EDITS_PER_CHARACTER):
        if not remaining_names or not (change := load_change(after.revision)):
            return
        edit = next((edit for edit in change.edits if edit.character == character.number), None)
        if edit is None or edit.revision is None:
            return
        before = revert_edit(after, edit)
        for name in sorted(remaining_names & _list_offered_names(ctx, before, edit)):
            if _is_in_effect(ctx, change):
                remaining_names.remove(name)
                if not (
                    _has_lapsed(ctx, name, after, character)
                    or _has_rolled(ctx, name, character, change)
                ):
                    yield name, change
        after = before


def _list_offered_names(ctx: Context, character: Character, edit: Edit) -> set[str]:
    """Return the checks that triggers offer when `edit` is applied to `character`."""
    with suppress(Refusal):
        for operation in edit.operations or (AssignEntries(edit.before, edit.after),):
            if isinstance(operation, AssignEntries):
                assigned = apply_patch(character, operation.before, operation.after)
                character = settle_assignment(ctx, character, assigned)
            elif isinstance(operation, Operation):
                character = operation.apply_to(ctx, character)
    return {notice.name for notice in character.pending_notices if isinstance(notice, RollOffer)}


def _is_in_effect(ctx: Context, change: Change) -> bool:
    """Return whether `change` is not an undo, is not undone, and has no voided roll."""
    return not (
        change.undone
        or change.kind is ChangeKind.UNDO
        or (change.roll and rolls.is_void(ctx.tx, ctx.campaign.id, change.roll))
    )


def _has_lapsed(ctx: Context, name: str, offered_to: Character, current: Character) -> bool:
    """Return whether a trigger of `name` held for `offered_to`, and none holds for `current`."""
    triggers = [trigger for trigger in ctx.get_schema(current).triggers if trigger.roll == name]
    was_true, is_true = (
        any(read_sheet(ctx, character).evaluate_formula(trigger.condition) for trigger in triggers)
        for character in (offered_to, current)
    )
    return was_true and not is_true


def _has_rolled(ctx: Context, name: str, character: Character, change: Change) -> bool:
    """Return whether `character` has made the check `name` since `change`, by button or command."""
    request_text, character_number = name, character.number
    with suppress(Refusal):
        prepared_roll = ANY_ROLL.prepare_roll(ctx, character, CheckRequest(name))
        if isinstance(prepared_roll, PreparedDiceRoll):
            request_text = prepared_roll.text
        elif prepared_roll.source:
            request_text = prepared_roll.source.request.name
        # Dice that read no value are stored without a character.
        character_number = character.number if prepared_roll.character else 0
    game, user_id = ctx.get_game(character), ctx.caller.user.id
    # Query as a GM, because a blind roll counts though its roller cannot see it.
    recent_rolls = rolls.list_recent_rolls(
        ctx.tx,
        ctx.campaign.id,
        Viewer(user_id, is_gm=True),
        _MAX_ROLLS_PER_OFFER,
        roller_id=None if character_number else user_id,
        character=character_number,
    )
    return any(
        (game.is_offered_check(roll, name) or _has_request(roll, request_text))
        and _is_after(roll, change)
        and not roll.find_event(VOID)
        for roll in recent_rolls
    )


def _has_request(roll: Roll, request_text: str) -> bool:
    if isinstance(roll.result, DiceResult):
        return roll.result.request == request_text
    key = names.normalize_name(request_text)
    return roll.asked is not None and names.normalize_name(roll.asked.name) == key


def _is_after(roll: Roll, change: Change) -> bool:
    """Compare by the revision of the roller's sheet, or else by time, which is in seconds."""
    if roll.character and roll.asked and roll.asked.revisions:
        return roll.asked.revisions[0] >= change.number
    return roll.at >= change.at and roll.number != change.roll
