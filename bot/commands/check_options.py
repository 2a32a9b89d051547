"""Options shared by every game's `roll` and `odds` commands."""

from collections.abc import Callable

from bot.commands.common_options import (
    CommentOption,
    PlayableCharacterOption,
    PrivateOddsOption,
    ReadableCharacterOption,
    SecrecyOption,
)
from bot.core import odds, pending_render, roll_render, roll_service
from bot.core.action_runner import ActionRunner
from bot.core.checks import Check, CheckRequest
from bot.core.context import Context
from bot.core.pending_effect import get_pending_effect
from bot.model.caller import Caller
from bot.model.visibility import VisibleRoll
from bot.ui.reply import Reply
from rules.value_type import value_type


@value_type
class CommonRollOptions:
    """The trailing options of every game's `roll` command."""

    character: PlayableCharacterOption = None
    comment: CommentOption = None
    secret: SecrecyOption = None

    async def run_roll(
        self,
        actions: ActionRunner,
        caller: Caller,
        check: Check,
        build_request: Callable[[Context], CheckRequest],
    ) -> Reply:
        """Roll `check` for the request that `build_request` returns, and render the roll."""

        def roll_check(ctx: Context) -> VisibleRoll | Reply:
            visible_roll = roll_service.roll_check(
                ctx, check, build_request(ctx), self.character, self.secret, self.comment
            )
            # Only a pending effect needs the transaction, to find the users to mention.
            if get_pending_effect(visible_roll.roll):
                return pending_render.render_new_roll(ctx, visible_roll)
            return visible_roll

        result = await actions.write_in_campaign(caller, roll_check)
        return result if isinstance(result, Reply) else roll_render.render_new_roll(result)


@value_type
class CommonOddsOptions:
    """The trailing options of every game's `odds` command."""

    character: ReadableCharacterOption = None
    comment: CommentOption = None
    secret: PrivateOddsOption = None

    async def run_odds(
        self,
        actions: ActionRunner,
        caller: Caller,
        check: Check,
        build_request: Callable[[Context], CheckRequest],
    ) -> Reply:
        """Compute and render the odds of the request that `build_request` returns."""
        secret = self.secret is not None
        return await odds.build_odds_reply(
            actions, caller, check, build_request, self.character, secret, self.comment
        )
