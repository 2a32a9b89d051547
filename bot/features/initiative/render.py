"""The initiative tracker's messages."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from bot.core import roll_render
from bot.core.context import Context
from bot.features.initiative import service
from bot.features.initiative.join_service import JoinResult
from bot.features.initiative.models import Combatant, Initiative, TurnStep
from bot.features.initiative.service import TrackerView
from bot.features.initiative.turn_service import RemovalResult, StepResult
from bot.model.subject import Subject
from bot.model.visibility import PUBLIC_VIEWER, VisibleRoll
from bot.ui.line_layout import MAX_LINE_WIDTH, estimate_width
from bot.ui.markdown import (
    escape_markdown,
    format_bold,
    format_mentions,
    format_subtext,
    join_with_dots,
    truncate_text,
)
from bot.ui.number_format import format_count
from bot.ui.reply import Delivery, Message, Reply, build_reply

_MAX_NAME_LIST_LENGTH = 200
_JOIN_HINT = (
    "Join with `/initiative join dice:1d20+2`. When everyone has joined, the GM presses Begin"
)


def render_tracker(tracker: TrackerView, note: str | None = None) -> Reply:
    """Render the tracker, preceded for a GM by a private list of the hidden entries.

    The private message is first because Discord shows the options of a public first reply.
    """
    reply, order = _render_public_tracker(tracker, note=note), tracker.initiative.order
    hidden_lines = [
        f"`{entry.total:>3}` {escape_markdown(entry.name)}" for entry in order if entry.hidden
    ]
    private_reply = (
        build_reply("**Hidden until their turn**", *hidden_lines)
        if hidden_lines
        else build_reply("No entry is hidden now.")
    )
    if tracker.is_quiet:
        return reply._replace(messages=private_reply.messages)
    if hidden_lines and tracker.is_for_gm:
        return reply.prepend_messages(*private_reply.messages)
    return reply


def render_status_update(ctx: Context, initiative: Initiative) -> Message | None:
    """Return an edit of the tracker's message, or None if no status that it shows has changed."""
    if not service.has_status_changed(ctx, initiative):
        return None
    [message] = _render_public_tracker(service.build_view(ctx, initiative)).messages
    return message._replace(delivery=Delivery.EDIT_ONLY)


def _render_public_tracker(
    tracker: TrackerView, edit: bool = False, note: str | None = None
) -> Reply:
    initiative = tracker.initiative
    current_entry, is_joining = initiative.current_entry, initiative.turn is None
    steps = [*([TurnStep.BEGIN] if is_joining else []), TurnStep.NEXT, TurnStep.BACK, TurnStep.SWAP]
    steps, round_modifier = [TurnStep.BACK] if initiative.over else steps, initiative.ruler
    buttons = [initiative.build_button(tracker.campaign_id, step) for step in steps]
    reply = build_reply(
        f"**Initiative** · round {initiative.round}" + (" is over" if initiative.over else ""),
        format_subtext(round_modifier.header_line) if round_modifier else None,
        *_iter_entry_lines(tracker),
        format_subtext("The GM presses Next to continue")
        if current_entry and current_entry.hidden and not is_joining
        else None,
        format_subtext(_JOIN_HINT) if is_joining else None,
        note,
        public=True,
        buttons=[*buttons, round_modifier.build_next_round_button(tracker.campaign_id)]
        if round_modifier
        else buttons,
        edit=edit,
        result={
            "order": [entry.name for entry in initiative.visible_entries],
            "turn": current_entry.name if current_entry and not current_entry.hidden else None,
            "round": initiative.round,
        },
    )
    message = reply.messages[0]._replace(
        subject=Subject.from_document(tracker.campaign_id, initiative),
        delivery=Delivery.REPOST if tracker.is_new_post else Delivery.UPDATE,
        only_in=initiative.kept_in,
    )
    return reply._replace(messages=[message])


def _iter_entry_lines(tracker: TrackerView) -> Iterator[str | None]:
    """Yield the text of each visible entry, and a line for each member of a side.

    With a round modifier, side headings replace totals.
    """
    initiative = tracker.initiative
    for is_villain_side, side in groupby(
        initiative.visible_entries, lambda entry: entry.is_villain(tracker.characters_by_number)
    ):
        if initiative.ruler:
            yield "__Villains__" if is_villain_side else "__Heroes__"
        for entry in side:
            yield _format_entry(tracker, entry)
            if entry.members:
                yield from _iter_status_lines(tracker, entry, tracker.status_summaries)


def _format_entry(tracker: TrackerView, entry: Combatant) -> str:
    """Format the total and the name, with the status below them if a phone would wrap the line."""
    initiative, status = tracker.initiative, tracker.status_summaries.get(entry.character or 0)
    total = "" if initiative.ruler else f"`{_format_total(tracker, entry):>3}` "
    current_label = f"{total}{format_bold(entry.name)} ◀"
    is_current = entry is initiative.current_entry
    label = current_label if is_current else total + escape_markdown(entry.name)
    # Every entry is measured with the marker, so that the layout is the same on every turn.
    if status and estimate_width(join_with_dots(current_label, status)) > MAX_LINE_WIDTH:
        return f"{label}\n{format_subtext(status)}"
    return join_with_dots(label, status)


def _format_total(tracker: TrackerView, entry: Combatant) -> str:
    """Mask the total of a GM's entry if dice added nothing to it, as with `dice:@DEX`."""
    character = tracker.characters_by_number.get(entry.character or 0)
    is_gm_entry = character.npc if character else entry.foe
    is_masked = is_gm_entry and not entry.is_total_public and entry.total == entry.modifier
    return "?" if is_masked else str(entry.total)


def _iter_status_lines(
    tracker: TrackerView, entry: Combatant, statuses: Mapping[int, str]
) -> Iterator[str | None]:
    for character in tracker.initiative.list_acting_characters(entry, tracker.characters_by_number):
        yield format_subtext(
            None if entry.character else escape_markdown(character.name),
            statuses[character.number],
        )


def render_join(result: JoinResult) -> Reply:
    """Render the initiative rolls and the tracker, with private messages first."""
    tracker = result.tracker
    replaced = [entry for entry in result.replaced if not entry.hidden]
    has_hidden_entry = any(entry.hidden for entry in result.entries)
    notes = (
        f"This replaces {escape_markdown(entry.name)} at {_format_total(tracker, entry)}"
        for entry in replaced
    )
    reply = render_tracker(tracker, note=format_subtext(*notes))
    messages = [*_render_rolls(result.rolls, has_hidden_entry), *reply.messages]
    joined_characters = (
        tracker.characters_by_number.get(number)
        for entry in result.entries
        for number in entry.character_numbers
    )
    if messages[0].public and (
        has_hidden_entry or any(character and character.npc for character in joined_characters)
    ):
        messages.insert(0, Message("Joined."))
    return reply._replace(messages=sorted(messages, key=lambda message: message.public))


def _render_rolls(rolls: Sequence[VisibleRoll], has_hidden_entry: bool) -> list[Message]:
    """Render a single roll in full, and several or a hidden entry's as one line each."""
    if len(rolls) == 1 and not has_hidden_entry:
        return [
            message._replace(buttons=())
            for message in roll_render.render_new_roll(rolls[0]).messages
        ]
    lines = [
        join_with_dots(
            f"- {format_bold(roll_render.get_actor_name(visible_roll.roll))}",
            *roll_render.build_roll_view(visible_roll).lines,
        )
        for visible_roll in rolls
    ]
    is_public = all(PUBLIC_VIEWER.can_view_breakdown(visible_roll.roll) for visible_roll in rolls)
    return [Message("\n".join(lines), is_public)] if lines else []


def render_removal(result: RemovalResult) -> Reply:
    """Render the tracker, and announce the next turn if the removal ended the current one."""
    reply = render_tracker(result.tracker)
    if not result.has_turn_passed:
        return reply
    return _append_turn_announcement(
        reply, result.tracker, format_skipped_entries(result.skipped_names)
    )


def render_step(result: StepResult, edit: bool) -> Reply:
    """Render the tracker after a button, and announce the current turn."""
    reply = _render_public_tracker(result.tracker, edit and result.step is not TurnStep.END_TURN)
    template = "{} is {} again." if result.step is TurnStep.BACK else "{} is no longer {}."
    lines = (
        template.format(format_bold(character_name), escape_markdown(name))
        for character_name, name in result.conditions
    )
    return _append_turn_announcement(
        reply, result.tracker, *lines, format_skipped_entries(result.skipped_names)
    )


def format_skipped_entries(entry_names: Sequence[str]) -> str | None:
    """Format the note on entries skipped because they cannot act, or return None."""
    names_text = escape_markdown(truncate_text(", ".join(entry_names), _MAX_NAME_LIST_LENGTH))
    return format_subtext(f"Skipped because they cannot act: {names_text}") if entry_names else None


def _append_turn_announcement(reply: Reply, tracker: TrackerView, *lines: str | None) -> Reply:
    """Announce the current turn in a new message, because an edit notifies no one.

    In play by post the tracker scrolls out of view, so the message also has the entry's status and
    an End turn button.
    """
    initiative = tracker.initiative
    if initiative.ruler and initiative.over:
        next_round = initiative.ruler.build_next_round_button(tracker.campaign_id)
        round_over_reply = build_reply(
            *lines, f"Round {initiative.round} is over.", public=True, buttons=[next_round]
        )
        return reply.append_messages(*round_over_reply.messages)
    current_entry = initiative.current_entry
    if not current_entry or current_entry.hidden:
        return reply
    players = current_entry.list_players(tracker.characters_by_number)
    announcement = ", ".join(
        [current_entry.format_turn_announcement(current_entry.name), *map(format_mentions, players)]
    )
    status_lines = _iter_status_lines(tracker, current_entry, tracker.status_lines)
    message = Message(
        "\n".join(filter(None, [*lines, f"{announcement}.", *status_lines])),
        public=True,
        buttons=[tracker.initiative.build_button(tracker.campaign_id, TurnStep.END_TURN)],
        mentions=players,
    )
    return reply.append_messages(message)


def render_end(subject: Subject, round_count: int) -> Reply:
    """Render the notice that initiative has ended, which removes the tracker's buttons."""
    hint = format_subtext("To end any timed conditions, start a new scene with `/gm scene`")
    text = f"Initiative is over, after {format_count(round_count, 'round')}.\n{hint}"
    return Reply([Message(text, public=True, subject=subject, delivery=Delivery.REPOST)])
