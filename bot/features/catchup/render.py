"""Render `/catchup`.

Each pending action gets its own message, because a button edits the message that it is on.
"""

from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from bot.core.action_runner import offloadable
from bot.core.context import Context
from bot.core.pending import PendingAction, list_all_pending_actions
from bot.features.catchup.offered_rolls import list_offered_rolls
from bot.features.catchup.service import MissedEvents, get_missed_events
from bot.ui import pagination
from bot.ui.markdown import (
    escape_markdown,
    format_bold,
    format_relative_time,
    format_subtext,
    join_with_dots,
    strip_markdown,
    truncate_text,
)
from bot.ui.number_format import format_count
from bot.ui.reply import (
    MAX_MESSAGE_LENGTH,
    Message,
    Reply,
    SelectMenu,
    SelectOption,
    build_custom_id,
    build_reply,
    count_utf16_units,
)
from rules.refusal import Refusal

# A user install allows five follow-up messages, and the summary needs one too.
_MAX_ACTION_MESSAGES = 3
_MAX_OTHER_ACTIONS = 10


@offloadable
def render_catchup(ctx: Context) -> Reply:
    """Render the caller's pending actions, then a summary of the events that they missed."""
    own_actions, other_actions = list[PendingAction](), list[PendingAction]()
    for action in _list_actions(ctx):
        # Redirects to the same channel compare equal, so keep only one.
        if action.character_name or action.buttons or action not in own_actions:
            (own_actions if action.is_assigned_to_caller(ctx) else other_actions).append(action)
    overflow_actions = own_actions[_MAX_ACTION_MESSAGES:]
    lines = [
        None if own_actions else "Nothing is waiting on you.",
        f"**{format_count(len(overflow_actions), 'more thing')} to do**, in the menu below."
        if overflow_actions
        else None,
        *_format_other_actions(other_actions if ctx.is_gm else ()),
    ]
    header = "\n".join(filter(None, lines))
    event_lines = _format_missed_events(
        get_missed_events(ctx),
        max_length=MAX_MESSAGE_LENGTH - count_utf16_units(header),
    )
    summary = build_reply(
        header,
        *event_lines,
        menus=[_build_action_menu(ctx, overflow_actions)] if overflow_actions else [],
    )
    return Reply(
        [*map(_build_action_message, own_actions[:_MAX_ACTION_MESSAGES]), *summary.messages],
        {"waiting": len(own_actions)},
    )


@offloadable
def render_selected_action(ctx: Context, campaign_id: int, selected_value: str) -> Reply:
    """Render the pending action, or the menu page, that `selected_value` identifies."""
    ctx.require_campaign(campaign_id)
    own_actions = [action for action in _list_actions(ctx) if action.is_assigned_to_caller(ctx)]
    page = pagination.parse_page_choice(selected_value)
    if page is not None and (overflow_actions := own_actions[_MAX_ACTION_MESSAGES:]):
        return build_reply(
            "Also waiting on you:", menus=[_build_action_menu(ctx, overflow_actions, page)]
        )
    for action in own_actions:
        if _compute_action_id(action) == selected_value:
            return Reply([_build_action_message(action)])
    raise Refusal("That is no longer waiting on you. `/catchup` shows what is.")


def _list_actions(ctx: Context) -> list[PendingAction]:
    return [*list_all_pending_actions(ctx), *list_offered_rolls(ctx)]


def _build_action_message(action: PendingAction) -> Message:
    heading = format_subtext(
        "Waiting on you", action.character_name and escape_markdown(action.character_name)
    )
    return Message(f"{heading}\n{action.description}", buttons=action.buttons, menus=action.menus)


def _compute_action_id(action: PendingAction) -> str:
    """Return an id for `action` that does not depend on its position in the list."""
    custom_ids = [*map(build_custom_id, action.buttons), *map(build_custom_id, action.menus)]
    return str(crc32(repr((action.character_name, custom_ids or action.description)).encode()))


def _build_action_menu(
    ctx: Context, actions: Sequence[PendingAction], page: int | None = None
) -> SelectMenu:
    actions_by_id = {_compute_action_id(action): action for action in actions}

    def build_option(action_id: str) -> SelectOption:
        return SelectOption(
            strip_markdown(_get_summary_line(actions_by_id[action_id])),
            action_id,
            actions_by_id[action_id].character_name,
        )

    menu_template = SelectMenu("Open another", "catchup_open", (ctx.campaign.id,), ())
    return pagination.paginate_menu(menu_template, [*actions_by_id], build_option, page)


def _get_summary_line(action: PendingAction) -> str:
    return action.description.partition("\n")[0]


def _format_other_actions(actions: Sequence[PendingAction]) -> Iterator[str]:
    if not actions:
        return
    yield "**Waiting on others**"
    lines = _truncate_lines(
        MAX_MESSAGE_LENGTH // 2, map(_format_other_action, actions[:_MAX_OTHER_ACTIONS])
    )
    yield from lines
    if len(actions) > len(lines):
        yield f"- and {len(actions) - len(lines):,} more"


def _format_other_action(action: PendingAction) -> str:
    display_names = dict.fromkeys(
        filter(None, (action.character_name, action.user.name if action.user else None))
    )
    return (
        f"- {join_with_dots(*(format_bold(truncate_text(name, 24)) for name in display_names))}: "
        f"{_get_summary_line(action)}"
    )


def _format_missed_events(missed_events: MissedEvents, max_length: int) -> list[str | None]:
    if not (missed_events.events or missed_events.has_more):
        return ["Nothing has happened since you last acted."]
    heading = "**Since you last acted**"
    footer = "-# `/log recap`, `/log show` and `/log changes` go further back"
    newest_first = (
        f"{event.line} · {format_relative_time(event.timestamp)}"
        for event in reversed(missed_events.events)
    )
    lines = _truncate_lines(
        max_length - count_utf16_units(f"\n\n{heading}\n{footer}"), newest_first
    )
    has_more = missed_events.has_more or len(lines) < len(missed_events.events)
    return [heading, *reversed(lines), footer if has_more else None]


def _truncate_lines(max_length: int, lines: Iterable[str]) -> list[str]:
    """Return the leading `lines` that fit in `max_length`, counting newlines."""
    retained = []
    for line in lines:
        max_length -= count_utf16_units(line) + 1
        if max_length < 0:
            break
        retained.append(line)
    return retained
