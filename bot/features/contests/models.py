"""Attempts and contests as stored. Each is one public message, pending until it is rolled."""

from dataclasses import replace
from typing import Self, override

from bot.core import roll_render
from bot.core.checks import NO_DIFFICULTY
from bot.core.context import Context
from bot.core.pending import PendingAction, PendingDocument
from bot.core.results import RollResult
from bot.core.roll_followup import ParentCheck, RenderedCheck, replace_number
from bot.core.roll_render import render_gm_breakdowns
from bot.features.contests.deferred_check import DeferredCheck
from bot.features.contests.render import (
    find_character_info,
    format_side,
    get_public_name,
    list_spend_buttons,
    sanitize_label,
)
from bot.model.caller import User
from bot.model.campaign import Campaign
from bot.model.entity_ref import EntityRef, format_ref
from bot.model.roll import VOID, Roll
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.store import documents, rolls
from bot.ui.markdown import (
    escape_markdown,
    format_bold,
    format_mentions,
    format_subtext,
    join_with_dots,
    quote_comment,
    truncate_text,
)
from bot.ui.reply import (
    MAX_MENU_OPTIONS,
    Button,
    ButtonStyle,
    Delivery,
    Message,
    Reply,
    SelectMenu,
    SelectOption,
)
from rules import limits, text_parsing
from rules.modifiers import Modifier
from rules.refusal import Refusal
from rules.value_type import value_type

MAX_PENDING_CHECKS = 25
_MAX_CHECK_NAME_LENGTH = 100
_MAX_SUMMARY_LENGTH = 300


@value_type(kw_only=True)
class PendingCheck(PendingDocument, ParentCheck):
    """A check started `by` a user, with the numbers of the `rolls` made for it so far."""

    by: User
    rolls: tuple[int, ...] = ()
    declined: bool = False
    stamp: int = 0

    @property
    @override
    def owner(self) -> User:
        return self.by

    @property
    @override
    def title(self) -> str:
        return documents.build_roll_title(self.rolls)

    @override
    def validate(self, campaign: Campaign) -> None:
        self.by.validate()
        limits.check_range(*self.rolls, min_value=1, max_value=campaign.last_roll)

    @classmethod
    def load_by_ref(cls, ctx: Context, campaign_id: int, ref: EntityRef) -> Self:
        """Load the check that `ref` identifies. Refused if it no longer exists."""
        ctx.require_campaign(campaign_id)
        document = documents.load_document(ctx.tx, campaign_id, cls, ref.number)
        if not document or document.stamp != ref.nonce:
            raise Refusal("That attempt or contest is no longer in this campaign.")
        return document

    def get_handler_arguments(self, ctx: Context, number: int) -> tuple[int, str]:
        """Return the leading custom id arguments of each of its components."""
        return ctx.campaign.id, format_ref(number, self.stamp)

    def load_rolls(self, ctx: Context) -> list[VisibleRoll]:
        """Load its rolls that the caller can access, and GM-only ones to determine the winner."""
        campaign_id, viewer = ctx.campaign.id, ctx.viewer
        loaded_rolls = rolls.load_rolls(
            ctx.tx, campaign_id, viewer._replace(is_gm=True), self.rolls
        )
        return [VisibleRoll(campaign_id, roll, viewer) for roll in loaded_rolls]

    def post_check(self, ctx: Context) -> Reply:
        """Store and post it. A GM's breakdown is first, so the command's options stay private."""
        if self.is_pending:
            pending_documents = documents.list_pending_documents(
                ctx.tx, ctx.campaign.id, self.by.id
            )
            pending_count = sum(
                isinstance(document, PendingCheck) for _, document in pending_documents
            )
            limits.check_count(
                pending_count + 1,
                MAX_PENDING_CHECKS,
                "pending attempts and contests for each person",
            )
        stored_check, number = replace(self, stamp=ctx.nonce), ctx.allocate_document_number()
        documents.save_document(ctx.tx, ctx.campaign.id, stored_check, number)
        message, result = stored_check.render_public(ctx, number, Delivery.CREATE)
        return Reply([*render_gm_breakdowns(stored_check.load_rolls(ctx)), message], result)

    def save_update(self, ctx: Context, number: int, *new_rolls: VisibleRoll) -> Reply:
        """Store it with `new_rolls` appended, and render it again."""
        updated = replace(
            self, rolls=(*self.rolls, *(visible_roll.roll.number for visible_roll in new_rolls))
        )
        documents.save_document(ctx.tx, ctx.campaign.id, updated, number)
        message, result = updated.render_public(ctx, number)
        message = message._replace(edit=ctx.caller.is_source_message_public)
        return Reply([message, *render_gm_breakdowns(new_rolls)], result)

    @override
    def replace_roll(self, ctx: Context, number: int, original: Roll, replacement: Roll) -> None:
        numbers = replace_number(self.rolls, original.number, replacement.number)
        updated = replace(self.with_amended_roll(original, replacement), rolls=numbers)
        documents.save_document(ctx.tx, ctx.campaign.id, updated, number)

    def with_amended_roll(self, original: Roll, replacement: Roll) -> Self:
        """Return a copy whose fields, apart from `rolls`, describe `replacement`."""
        return self

    def render_unchanged(self, ctx: Context, number: int) -> Reply:
        """Render it for an interaction that changes nothing, without a new public message."""
        message, result = self.render_public(ctx, number)
        is_public_message = ctx.caller.is_source_message_public
        return Reply(
            [message._replace(public=is_public_message, edit=is_public_message)],
            result,
        )


@register_stored("attempt")
@value_type(kw_only=True)
class Attempt(PendingCheck):
    """A check, `what`, by the character numbered `character`. It has one roll once rated.

    `offered` are the difficulties in its select menu.
    """

    character: int
    character_name: str
    what: DeferredCheck
    offered: tuple[str, ...] = ()

    @property
    @override
    def is_pending(self) -> bool:
        return not (self.rolls or self.declined)

    @override
    def with_amended_roll(self, original: Roll, replacement: Roll) -> Self:
        return replace(
            self,
            character=replacement.character or self.character,
            character_name=replacement.character_name or self.character_name,
        )

    @property
    def check_description(self) -> str:
        deferred_check = self.what
        modifier = f" {deferred_check.modifier.total:+}" if deferred_check.modifier.total else ""
        name = format_bold(truncate_text(deferred_check.name, _MAX_CHECK_NAME_LENGTH))
        summary = escape_markdown(
            truncate_text(deferred_check.arguments.summary, _MAX_SUMMARY_LENGTH)
        )
        return join_with_dots(f"{format_bold(self.character_name)} tries {name}{modifier}", summary)

    @property
    def heading(self) -> str:
        return join_with_dots(self.check_description, quote_comment(self.what.comment))

    @override
    def validate(self, campaign: Campaign) -> None:
        PendingCheck.validate(self, campaign)
        self.what.validate_fields()
        limits.check_range(self.character, min_value=1, max_value=campaign.last_character)
        limits.check_count(len(self.rolls), 1, "rolls for an attempt")
        text_parsing.check_lines(self.character_name, *self.offered)

    @override
    def list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        handler_arguments = self.get_handler_arguments(ctx, number)
        select_options = [
            SelectOption(difficulty, difficulty) for difficulty in self.offered[:MAX_MENU_OPTIONS]
        ]
        menus = (
            [SelectMenu("Difficulty (GM)", "attempt_rate", handler_arguments, select_options)]
            if select_options
            else []
        )
        buttons = [
            Button("Number or modifier (GM)", "attempt_form", handler_arguments),
            Button("Decline", "attempt_decline", handler_arguments, ButtonStyle.DANGER),
        ]
        if self.offered == (NO_DIFFICULTY,):
            roll_button = Button(
                "Roll (GM)",
                "attempt_rate",
                (*handler_arguments, NO_DIFFICULTY),
                ButtonStyle.PRIMARY,
            )
            menus, buttons[:1] = [], [roll_button, buttons[0]._replace(label="Modifier (GM)")]
        return [PendingAction(self.heading, buttons=buttons, menus=menus)]

    @override
    def render_state(self, ctx: Context, number: int) -> RenderedCheck:
        if self.is_pending:
            [pending_action], gms = (
                self.list_pending_actions(ctx, number),
                ctx.caller.filter_other_users(ctx.campaign.gms),
            )
            question = "allow this roll?" if self.offered == (NO_DIFFICULTY,) else "how hard is it?"
            text = f"{pending_action.description}\n{format_mentions(*gms) or 'GM'}: {question}"
            return RenderedCheck(
                Message(
                    text, True, pending_action.buttons, mentions=gms, menus=pending_action.menus
                )
            )
        for visible_roll in self.load_rolls(ctx):
            message, result = roll_render.render_public_roll(visible_roll)
            if visible_roll.roll.redaction:
                message = message._replace(
                    text=f"{format_subtext(self.check_description)}\n{message.text}"
                )
            return RenderedCheck(message, result)
        status_text = (
            "Declined: nothing was rolled." if self.declined else "Its roll cannot be shown here."
        )
        return RenderedCheck(Message(f"{self.heading}\n{status_text}", public=True))


@register_stored("contest")
@value_type(kw_only=True)
class Contest(PendingCheck):
    """A contest between two characters, by number.

    While it is pending, `due` is the rival's check and `hidden` is a GM's modifier to it.
    """

    challenger: int
    rival: int
    due: DeferredCheck | None = None
    hidden: Modifier = Modifier()

    @property
    @override
    def is_pending(self) -> bool:
        return self.due is not None

    @override
    def validate(self, campaign: Campaign) -> None:
        PendingCheck.validate(self, campaign)
        limits.check_range(
            self.challenger, self.rival, min_value=1, max_value=campaign.last_character
        )
        expected_roll_count = 1 if self.due or self.declined else 2
        limits.require_condition(
            len(self.rolls) == expected_roll_count, "A contest has the wrong number of rolls."
        )
        if self.due:
            replace(self.due, modifier=self.hidden).validate_fields()
            self.due.validate_fields()

    @property
    @override
    def character_numbers(self) -> tuple[int, int]:
        return self.challenger, self.rival

    @override
    def with_amended_roll(self, original: Roll, replacement: Roll) -> Self:
        if replacement.asked and replacement.asked.difficulty:
            raise Refusal("A contest has no `difficulty`. Amend its `modifier` instead.")
        challenger, rival = replace_number(
            self.character_numbers, original.character or 0, replacement.character or 0
        )
        if challenger == rival:
            raise Refusal("One character cannot be on both sides of a contest.")
        return replace(self, challenger=challenger, rival=rival)

    @override
    def list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        if not self.due:
            return []
        rival = find_character_info(ctx, self.rival)
        handler_arguments = self.get_handler_arguments(ctx, number)
        name = get_public_name(ctx, self.rival)
        label_suffix = "" if rival and rival.owner else " (GM)"
        roll_button = Button(
            f"Roll{label_suffix}", "contest_roll", handler_arguments, ButtonStyle.PRIMARY
        )
        decline_button = Button(
            f"Decline{label_suffix}", "contest_decline", handler_arguments, ButtonStyle.DANGER
        )
        check_text = ", ".join(filter(None, [self.due.name, self.due.arguments.summary]))
        description = (
            f"{format_bold(name)} to roll "
            f"{escape_markdown(truncate_text(check_text, _MAX_CHECK_NAME_LENGTH))} "
            f"against {format_bold(get_public_name(ctx, self.challenger))}"
        )
        if not rival or rival.retired:
            return [PendingAction(f"{description}, but is out of play", buttons=[decline_button])]
        return [PendingAction(description, rival.owner, name, [roll_button, decline_button])]

    @override
    def render_state(self, ctx: Context, number: int) -> RenderedCheck:
        handler_arguments = self.get_handler_arguments(ctx, number)
        visible_rolls = self.load_rolls(ctx)
        names_by_number = {
            character_number: get_public_name(ctx, character_number)
            for character_number in (self.challenger, self.rival)
        }
        lines = [f"Contest: {' against '.join(map(format_bold, names_by_number.values()))}"]
        for visible_roll in visible_rolls:
            lines += format_side(
                visible_roll, names_by_number.get(visible_roll.roll.character or 0, "Someone")
            )
        buttons, mentioned_users, winner = list[Button](), [], None
        for pending_action in self.list_pending_actions(ctx, number):
            mentioned_users = ctx.caller.filter_other_users(
                [pending_action.user] if pending_action.user else ctx.campaign.gms
            )
            lines.append(
                join_with_dots(
                    f"Waiting for {pending_action.description}", format_mentions(*mentioned_users)
                )
            )
            buttons += pending_action.buttons
        if self.declined:
            lines.append("**Declined:** no one wins.")
        elif len(visible_rolls) < len(self.rolls) or any(
            visible_roll.roll.find_event(VOID) for visible_roll in visible_rolls
        ):
            lines.append("**No one wins:** one of the rolls was voided or deleted.")
        elif not self.is_pending:
            winning_roll = _find_winning_roll(
                *(visible_roll.roll for visible_roll in visible_rolls)
            )
            winner = names_by_number.get(winning_roll.character or 0) if winning_roll else None
            lines.append(format_bold(f"{winner} wins.") if winner else "**A tie.**")
        if not self.declined:
            styles_by_label = {
                button.label: button.style
                for visible_roll in visible_rolls
                for button in list_spend_buttons(ctx, visible_roll)
            }
            buttons += [
                Button(label, "contest_spend", (*handler_arguments, sanitize_label(label)), style)
                for label, style in styles_by_label.items()
            ]
            buttons.append(Button("Refresh", "contest_refresh", handler_arguments))
        message = Message("\n".join(lines), public=True, buttons=buttons, mentions=mentioned_users)
        return RenderedCheck(message, {"winner": winner, "rolls": list(self.rolls)})


def _find_winning_roll(*rolls: Roll) -> Roll | None:
    def get_rank(roll: Roll) -> tuple[bool, int]:
        score = (
            roll.current_result.contest_score
            if isinstance(roll.current_result, RollResult)
            else None
        )
        return score is not None, score or 0

    return max(rolls, key=get_rank) if len({*map(get_rank, rolls)}) > 1 else None
