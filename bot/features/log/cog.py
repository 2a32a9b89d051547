"""`/log` and `/undo`."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

from bot.commands.base import Cog, component_handler, message_context_menu, slash_command
from bot.commands.options import OptionInfo
from bot.core import autocomplete as core_autocomplete
from bot.core import roll_events, roll_followup, roll_render
from bot.core.action_runner import offloadable
from bot.core.character_selector import allow_multiple_names
from bot.core.context import Context
from bot.core.obfuscation import append_notice
from bot.core.roll_void import StalePlanError, VoidPlan
from bot.features.log import (
    amend_menu,
    amend_render,
    amend_service,
    change_render,
    exporter,
    filters,
    render,
    service,
    undo_service,
)
from bot.features.log.amend_service import AmendmentPlan, Correction
from bot.features.log.filters import LogFilter
from bot.model.caller import Caller, SelectedMessage, User
from bot.model.entity_ref import EntityRef
from bot.ui.reply import Reply
from rules import limits, modifiers

_VOID_RETRIES = 3

_DEFAULT_PAGE_SIZE, _MAX_PAGE_SIZE = 10, 200
UserFilterOption = Annotated[User | None, OptionInfo("Show only this person's entries")]
PageSizeOption = Annotated[
    int,
    OptionInfo(
        f"Entries per page (default: {_DEFAULT_PAGE_SIZE})",
        min_value=1,
        max_value=_MAX_PAGE_SIZE,
    ),
]
RollNumberOption = Annotated[int, OptionInfo("The roll's number", min_value=1)]


def _clamp_page_size(requested_size: int) -> int:
    return max(1, min(requested_size, _MAX_PAGE_SIZE))


@offloadable
def _list_rolls(
    ctx: Context, log_filter: LogFilter, page_size: int, before: int | None = None
) -> Reply:
    return render.render_log_page(
        service.get_log_page(ctx, log_filter, page_size, before), log_filter, page_size
    )


@offloadable
def _show_log(
    ctx: Context, roller_id: int, character: str | None, scene: str | None, page_size: int
) -> Reply:
    return _list_rolls(ctx, filters.build_log_filter(ctx, roller_id, character, scene), page_size)


def _void_roll(ctx: Context, plan: VoidPlan, reason: str) -> Reply:
    visible_roll, refund = service.void_roll(ctx, plan, reason)
    return roll_followup.append_followups(
        ctx, visible_roll, render.render_void(visible_roll, refund)
    )


def _amend_roll(ctx: Context, plan: AmendmentPlan, correction: Correction) -> Reply:
    amended = amend_service.apply_amendment(ctx, plan, correction)
    return amend_render.render_amendment(ctx, amended, correction.reason)


async def _retry_stale_plan(plan_and_apply: Callable[[], Awaitable[Reply]]) -> Reply:
    for _ in range(_VOID_RETRIES):
        with suppress(StalePlanError):
            return await plan_and_apply()
    return await plan_and_apply()


def _reveal_roll(ctx: Context, campaign: int, roll: EntityRef) -> Reply:
    return roll_followup.render_roll_reveal(ctx, service.reveal_roll(ctx, campaign, roll))


@offloadable
def _list_changes(
    ctx: Context, user_id: int | None, page_size: int, before: int | None = None
) -> Reply:
    return change_render.render_change_page(
        undo_service.get_change_page(ctx, user_id, page_size, before), user_id, page_size
    )


@offloadable
def _undo_action(ctx: Context, number: int | None) -> Reply:
    result = (
        undo_service.undo_last_action(ctx)
        if number is None
        else undo_service.undo_change(ctx, number)
    )
    return change_render.render_undo(ctx, result)


@offloadable
def _redo_change(ctx: Context, campaign: int, number: int, created_at: int) -> Reply:
    return change_render.render_undo(
        ctx, undo_service.redo_change(ctx, campaign, number, created_at)
    )


@offloadable
def _redo_action(ctx: Context, campaign: int, number: int, created_at: int) -> Reply:
    return change_render.render_undo(
        ctx, undo_service.redo_action(ctx, campaign, number, created_at)
    )


class LogCog(Cog):
    """The subcommands of `/log`."""

    group = "log"
    description = "The history of rolls and changes"

    @slash_command("show")
    async def show_log(
        self,
        caller: Caller,
        who: UserFilterOption = None,
        last: PageSizeOption = _DEFAULT_PAGE_SIZE,
        character: Annotated[
            str | None,
            OptionInfo(
                "Show only this character's rolls", core_autocomplete.suggest_known_characters
            ),
        ] = None,
        scene: Annotated[
            str | None,
            OptionInfo(
                "Show only this scene's rolls. Give its name or number", filters.suggest_scenes
            ),
        ] = None,
    ) -> Reply:
        """List the latest rolls that you can see"""
        reply = await self.actions.run_read(
            caller, _show_log, who.id if who else 0, character, scene, last
        )
        return await append_notice(self.actions, caller, reply)

    @component_handler("log")
    async def on_log(self, caller: Caller, roller_id: int, page_size: int, before: int) -> Reply:
        return await self.actions.run_read(
            caller, _list_rolls, LogFilter(roller_id), _clamp_page_size(page_size), before
        )

    @component_handler("log_within")
    async def on_log_within(
        self,
        caller: Caller,
        roller_id: int,
        character: int,
        scene: int,
        page_size: int,
        before: int,
    ) -> Reply:
        log_filter = LogFilter(roller_id, character, scene)
        return await self.actions.run_read(
            caller, _list_rolls, log_filter, _clamp_page_size(page_size), before
        )

    @slash_command("roll")
    async def show_roll(self, caller: Caller, id: RollNumberOption) -> Reply:
        """Show one roll in full"""
        return roll_render.render_roll_reply(
            await self.actions.run_read(caller, roll_events.get_roll, id)
        )

    @component_handler("view")
    async def on_view(self, caller: Caller, campaign: int, roll: EntityRef) -> Reply:
        return roll_render.render_roll_reply(
            await self.actions.run_read(caller, service.get_roll_details, campaign, roll)
        )

    @component_handler("reveal")
    async def on_reveal(self, caller: Caller, campaign: int, roll: EntityRef) -> Reply:
        return await self.actions.write_in_campaign(caller, _reveal_roll, campaign, roll)

    @slash_command("changes")
    async def list_changes(
        self,
        caller: Caller,
        who: UserFilterOption = None,
        last: PageSizeOption = _DEFAULT_PAGE_SIZE,
    ) -> Reply:
        """List the latest changes to sheets, tables and house rules"""
        reply = await self.actions.run_read(caller, _list_changes, who.id if who else None, last)
        return await append_notice(self.actions, caller, reply)

    @component_handler("changes")
    async def on_changes(self, caller: Caller, user_id: int, page_size: int, before: int) -> Reply:
        return await self.actions.run_read(
            caller, _list_changes, user_id or None, _clamp_page_size(page_size), before
        )

    @slash_command("export")
    async def export_log(
        self,
        caller: Caller,
        who: UserFilterOption = None,
        last: Annotated[
            int | None, OptionInfo("Export only this many of the latest rolls", min_value=1)
        ] = None,
    ) -> Reply:
        """Download the rolls that you can see, as CSV"""
        reply = await self.actions.run_read(
            caller, exporter.export_log, who.id if who else None, last
        )
        return await append_notice(self.actions, caller, reply)

    @slash_command("void")
    async def void_roll(
        self,
        caller: Caller,
        id: RollNumberOption,
        reason: Annotated[
            str,
            OptionInfo(
                "Why the roll is void. Everyone in the channel sees this",
                max_length=limits.MAX_COMMENT_LENGTH,
            ),
        ],
    ) -> Reply:
        """GM: cancel a mistaken roll, refund its cost and reverse its effects"""

        async def run_void() -> Reply:
            plan = await self.actions.run_read(caller, service.plan_void, id)
            return await self.actions.write_in_campaign(caller, _void_roll, plan, reason)

        return await _retry_stale_plan(run_void)

    @slash_command("amend")
    async def amend_roll(
        self,
        caller: Caller,
        id: RollNumberOption,
        difficulty: Annotated[
            str | None, OptionInfo("The right difficulty: a number, a name, or none")
        ] = None,
        modifier: Annotated[
            str | None,
            OptionInfo(
                "The right modifier, which replaces the roll's: +2 aiming -1 smoke",
                max_length=modifiers.MAX_MODIFIER_LENGTH,
            ),
        ] = None,
        target: Annotated[
            str | None,
            OptionInfo(
                "The right target, or several separated by commas",
                allow_multiple_names(core_autocomplete.suggest_known_characters),
                max_length=limits.MAX_REQUEST_LENGTH,
            ),
        ] = None,
        character: Annotated[
            str | None,
            OptionInfo(
                "The character who should have rolled",
                core_autocomplete.suggest_playable_characters,
            ),
        ] = None,
        reason: Annotated[
            str | None,
            OptionInfo(
                "Why. Everyone who can see the roll sees this", max_length=limits.MAX_COMMENT_LENGTH
            ),
        ] = None,
    ) -> Reply:
        """GM: correct a check's difficulty, modifier, target or character, and keep its dice"""
        parsed_modifier = modifiers.parse_modifier(modifier) if modifier else None
        correction = Correction(difficulty, parsed_modifier, target, character, reason)

        async def run_amendment() -> Reply:
            plan = await self.actions.run_read(caller, amend_service.plan_amendment, id, correction)
            return await self.actions.write_in_campaign(caller, _amend_roll, plan, correction)

        return await _retry_stale_plan(run_amendment)

    @message_context_menu("Amend")
    async def amend_message(self, caller: Caller, message: SelectedMessage) -> Reply:
        """Open the form that amends the selected message's roll."""
        return await self.actions.run_read(caller, amend_menu.open_message_form, message)

    @component_handler("amend_again")
    async def on_amend_again(
        self, caller: Caller, campaign: int, roll: EntityRef, **values: str
    ) -> Reply:
        return await self.actions.run_read(caller, amend_menu.open_form, campaign, roll, values)

    @component_handler("amend")
    async def on_amend(
        self, caller: Caller, campaign: int, roll: EntityRef, **values: str
    ) -> Reply:
        await self.actions.run_read(caller, roll_events.get_roll_by_ref, campaign, roll)
        options = {name: values.get(name) or None for name in Correction._fields}
        return await self.commands["log amend"].invoke(caller, {"id": roll.number, **options})


class UndoCog(Cog):
    """`/undo`."""

    @slash_command("undo")
    async def undo_action(
        self,
        caller: Caller,
        id: Annotated[
            int | None,
            OptionInfo(
                "A change's number in /log changes (default: your last action)", min_value=1
            ),
        ] = None,
    ) -> Reply:
        """Undo your last action, or a change by its number"""
        return await self.actions.write_in_campaign(caller, _undo_action, id)

    @component_handler("redo")
    async def on_redo(self, caller: Caller, campaign: int, number: int, created_at: int) -> Reply:
        return await self.actions.write_in_campaign(
            caller, _redo_change, campaign, number, created_at
        )

    @component_handler("redo_action")
    async def on_redo_action(
        self, caller: Caller, campaign: int, number: int, created_at: int
    ) -> Reply:
        return await self.actions.write_in_campaign(
            caller, _redo_action, campaign, number, created_at
        )
