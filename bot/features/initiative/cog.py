"""`/initiative`."""

from typing import Annotated

from bot.commands.base import Cog, component_handler, slash_command
from bot.commands.options import OptionInfo
from bot.core import roll_events
from bot.core.autocomplete import allow_free_text, suggest_known_characters
from bot.core.character_selector import allow_multiple_names
from bot.core.context import Context
from bot.core.pending_effect import APPLY, get_pending_effect
from bot.core.pending_response import handle_response
from bot.features.initiative import join_service, render, service, turn_service
from bot.features.initiative.models import TurnStep
from bot.model.caller import Caller
from bot.model.entity_ref import EntityRef
from bot.ui.reply import Message, Reply
from rules import limits


def _apply_and_end_turn(
    ctx: Context, campaign_id: int, roll_ref: EntityRef, revision: int, nonce: int
) -> Reply:
    """Act as Apply, and then as End turn unless a target still needs a response."""
    ctx.require_gm("press Apply and end turn")
    reply = handle_response(ctx, campaign_id, roll_ref, revision, APPLY)
    effect = get_pending_effect(roll_events.get_roll_by_ref(ctx, campaign_id, roll_ref).roll)
    if effect and any(state.is_pending for state in effect.target_states):
        return reply
    if not turn_service.is_current_tracker(ctx, nonce):
        return reply.append_messages(Message("The tracker has changed, so no turn was ended."))
    step_result = turn_service.apply_step(ctx, campaign_id, nonce, TurnStep.END_TURN)
    step_reply = render.render_step(step_result, edit=False)
    return reply.append_messages(*step_reply.messages)._replace(
        result={**(reply.result or {}), **(step_reply.result or {})}
    )


class InitiativeCog(Cog):
    """The subcommands of `/initiative`."""

    group = "initiative"
    description = "Track the turn order in a fight"

    @slash_command("start")
    async def start_initiative(self, caller: Caller) -> Reply:
        """GM: start an initiative tracker"""
        caller.require_shared_campaign()
        return render.render_tracker(
            await self.actions.write_in_campaign(caller, service.start_initiative)
        )

    @slash_command("join")
    async def join_initiative(
        self,
        caller: Caller,
        dice: Annotated[
            str,
            OptionInfo(
                "Dice such as 1d20+2, a d20 bonus such as +2, or a fixed total such as 12",
                max_length=limits.MAX_REQUEST_LENGTH,
            ),
        ],
        name: Annotated[
            str | None,
            OptionInfo(
                "The character or side to add (default: your character)",
                allow_free_text(join_service.suggest_names),
            ),
        ] = None,
        who: Annotated[
            str | None,
            OptionInfo(
                "Several characters, such as Trooper 1-3 or party. With name, they act as one side",
                allow_multiple_names(suggest_known_characters),
                max_length=limits.MAX_REQUEST_LENGTH,
            ),
        ] = None,
        hidden: Annotated[bool | None, OptionInfo("GM: hide this entry until its turn")] = None,
    ) -> Reply:
        """Join the initiative order, or replace your entry"""
        caller.require_shared_campaign()
        request = join_service.JoinRequest(dice, name, who, hidden)
        return render.render_join(
            await self.actions.write_in_campaign(caller, join_service.join_initiative, request)
        )

    @slash_command("remove")
    async def remove_entry(
        self,
        caller: Caller,
        name: Annotated[
            str | None,
            OptionInfo("The entry to remove (default: your own)", service.suggest_entries),
        ] = None,
    ) -> Reply:
        """Remove an entry from the initiative order"""
        caller.require_shared_campaign()
        return render.render_removal(
            await self.actions.write_in_campaign(caller, turn_service.remove_entry, name)
        )

    @slash_command("show")
    async def show_initiative(self, caller: Caller) -> Reply:
        """Post the initiative tracker again"""
        caller.require_shared_campaign()
        return render.render_tracker(
            await self.actions.write_in_campaign(caller, service.show_initiative)
        )

    @slash_command("end")
    async def end_initiative(self, caller: Caller) -> Reply:
        """GM: end initiative"""
        return render.render_end(
            *await self.actions.write_in_campaign(caller, service.end_initiative)
        )

    @component_handler("turn")
    async def on_turn(self, caller: Caller, campaign: int, nonce: int, step: TurnStep) -> Reply:
        result = await self.actions.write_in_campaign(
            caller, turn_service.apply_step, campaign, nonce, step
        )
        return render.render_step(result, edit=caller.is_source_message_public)

    @component_handler("apply_end_turn")
    async def on_apply_and_end_turn(
        self, caller: Caller, campaign_id: int, roll: EntityRef, revision: int, nonce: int
    ) -> Reply:
        return await self.actions.write_in_campaign(
            caller, _apply_and_end_turn, campaign_id, roll, revision, nonce
        )
