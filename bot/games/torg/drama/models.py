"""The Drama card of the current round."""

from typing import override

from bot.core.context import Context
from bot.features.initiative.join_service import MAX_COMBATANTS
from bot.features.initiative.models import Initiative, RoundModifier
from bot.games.torg import KEY
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.store import characters, documents
from bot.ui.markdown import format_bold, join_with_dots
from bot.ui.reply import Button, ButtonStyle
from rules import limits, text_parsing
from rules.torg.drama import ACTIONS, STEP_LETTERS, AllowedSteps, is_approved
from rules.value_type import value_type


@register_stored("torg round")
@value_type
class RoundCard(RoundModifier):
    """The face-up Drama card. It is stored in the tracker and removed with it.

    Characters numbered above `last_character` were created after it was flipped.
    """

    card: str
    approved: tuple[str, ...]
    steps: AllowedSteps
    last_character: int

    @property
    @override
    def header_line(self) -> str:
        return join_with_dots(
            format_bold(self.card), f"Approved: {', '.join(self.approved) or 'nothing'}"
        )

    @override
    def build_next_round_button(self, campaign_id: int) -> Button:
        return Button(
            "Next round (GM)", "drama_round", (campaign_id, self.stamp), ButtonStyle.PRIMARY
        )

    @override
    def validate_fields(self) -> None:
        RoundModifier.validate_fields(self)
        text_parsing.check_lines(self.card)
        limits.require_condition(
            set(self.approved) <= set(ACTIONS), "A card approves an unknown action."
        )
        limits.require_condition(
            set(self.steps.letters) <= set(STEP_LETTERS), "A card shows an unknown step."
        )


def get_round_card(ctx: Context) -> RoundCard | None:
    """Return the current round's card in this channel and scene, or None."""
    campaign = ctx.campaign
    tracker = documents.load_document(ctx.tx, campaign.id, Initiative)
    card = tracker.ruler if tracker and tracker.is_visible_in(ctx.caller.channel_id) else None
    return card if isinstance(card, RoundCard) and card.scene == campaign.scene else None


def list_heroes(ctx: Context) -> list[Character]:
    """Return the Torg player characters who are not retired, oldest first."""
    tx, campaign_id = ctx.tx, ctx.campaign.id
    summaries = characters.list_characters(tx, campaign_id, ctx.viewer, npc=False, retired=False)
    numbers = [character.number for character in summaries if character.system == KEY]
    limits.check_count(len(numbers), MAX_COMBATANTS, "heroes in a round")
    return sorted(
        characters.load_characters(tx, campaign_id, numbers), key=lambda character: character.number
    )


def is_action_approved(ctx: Context, character: Character, action: str) -> bool:
    """Return whether a success earns a card. `action` is one of `ACTIONS`, or empty."""
    card = None if character.npc else get_round_card(ctx)
    return card is not None and is_approved(card.approved, action)
