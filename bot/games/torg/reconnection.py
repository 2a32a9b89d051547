"""The options and the effect of the reality test that ends a disconnection."""

from typing import Annotated, override

from bot.commands.options import OptionInfo
from bot.core.checks import CheckRequest
from bot.core.context import Context
from bot.core.results import RollView
from bot.games.torg import health
from bot.games.torg.house_rules import get_edition
from bot.games.torg.models import TorgResult
from bot.games.torg.roll_effect import RollEffect
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.model.visibility import VisibleRoll
from bot.ui.markdown import join_with_dots
from rules import names
from rules.refusal import Refusal, quote_user_text
from rules.torg.charts import Edition
from rules.torg.reconnection import RECONNECT, Zone
from rules.value_type import value_type

_LABEL = "Reconnection"


@register_stored("torg reconnection options")
@value_type
class ReconnectionOptions:
    """The options that only a reconnection takes."""

    zone: Annotated[
        Zone | None, OptionInfo("Eternity: the kind of zone, when the skill is reconnect")
    ] = None


@register_stored("torg reconnection")
@value_type
class ReconnectionEffect(RollEffect):
    """Marks a roll as a reconnection. The modifier for `zone` is part of the roll's."""

    zone: Zone | None = None

    @property
    def title(self) -> str:
        return f"{_LABEL} in a {self.zone} zone" if self.zone else _LABEL

    @override
    def get_label(self, skill: str) -> str:
        return _LABEL

    @override
    def extend_view(
        self, view: RollView, result: TorgResult, visible_roll: VisibleRoll, show_details: bool
    ) -> RollView:
        state = "Reconnected" if result.outcome.succeeded else "Still disconnected"
        return view._replace(
            title=join_with_dots(self.title, view.title), public_lines=[f"**{state}.**"]
        )


def is_reconnection(character: Character | None, request: CheckRequest) -> bool:
    """Return whether `request` is `reconnect`. A skill of that name on the sheet has priority."""
    return (
        character is not None
        and names.normalize_name(request.name) == RECONNECT
        and RECONNECT not in character.sheet.values
    )


def require_disconnected(ctx: Context, character: Character) -> None:
    """Raise `Refusal` unless `character` is disconnected."""
    if not health.is_disconnected(ctx, character):
        raise Refusal(f"{quote_user_text(character.name)} is not disconnected.")


def create_reconnection_effect(
    ctx: Context, character: Character | None, request: CheckRequest
) -> ReconnectionEffect | None:
    """Return the effect if `request` is a reconnection. Raise `Refusal` for an invalid one."""
    zone = request.get_options(ReconnectionOptions).zone
    if not (character and is_reconnection(character, request)):
        if zone:
            raise Refusal("`zone` applies only to a reconnection: `/roll reconnect zone mixed`.")
        return None
    require_disconnected(ctx, character)
    if get_edition(ctx) is Edition.CLASSIC and (zone or not request.difficulty):
        raise Refusal(
            "In classic Torg, a reconnection has no `zone`, and the GM gives its DN: "
            "`/roll reconnect vs 12`."
        )
    return ReconnectionEffect(zone)
