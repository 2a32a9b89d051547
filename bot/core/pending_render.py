"""Replies for a roll with a pending effect: a new message, or an edit of the existing one."""

from typing import Any

from bot.core import conditions, roll_followup, roll_render
from bot.core.context import Context
from bot.core.pending_effect import APPLY, PendingEffect, get_pending_effect
from bot.model.roll import Roll
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import format_mentions
from bot.ui.reply import Button, Message, Reply, SelectMenu


def render_new_roll(ctx: Context, visible_roll: VisibleRoll) -> Reply:
    """Render any new roll. Its public message mentions the users who must respond to it."""
    reply, roll = roll_render.render_new_roll(visible_roll), visible_roll.roll
    effect = get_pending_effect(roll)
    if not (effect and roll.is_public):
        return reply
    *private_messages, public_message = reply.messages
    if users := effect.list_users_to_mention(ctx, roll, range(len(effect.target_states))):
        public_message = public_message._replace(
            text=f"{public_message.text}\n{format_mentions(*users)}", mentions=users
        )
    elif button := _build_end_turn_button(ctx, roll, effect):
        public_message = public_message._replace(buttons=[*public_message.buttons, button])
    return reply._replace(messages=[*private_messages, public_message])


def _build_end_turn_button(ctx: Context, roll: Roll, effect: PendingEffect[Any]) -> Button | None:
    """Return the tracker's shortcut for Apply and Next, if every pending target is an NPC."""
    is_gm_apply = [
        state.npc and APPLY in effect.list_responses(roll, index)
        for index, state in enumerate(effect.target_states)
        if state.is_pending
    ]
    tracker = conditions.get_tracker(ctx) if is_gm_apply and all(is_gm_apply) else None
    return tracker.build_apply_button(ctx, roll, effect.revision) if tracker else None


def render_changed_roll(ctx: Context, visible_roll: VisibleRoll) -> Reply:
    """Edit the component's message, and mention the users who must now respond."""
    reply = roll_followup.render_current_roll(ctx, visible_roll)
    return roll_followup.append_followups(ctx, visible_roll, reply)


def append_question(reply: Reply, question: str, menu: SelectMenu) -> Reply:
    """Add `question` and its `menu` to a reply that edits a roll, for the caller alone."""
    edited, *other_messages = reply.messages
    if edited.public:
        return reply.append_messages(Message(question, menus=[menu]))
    edited = edited._replace(text=f"{edited.text}\n{question}", menus=[menu])
    return reply._replace(messages=[edited, *other_messages])
