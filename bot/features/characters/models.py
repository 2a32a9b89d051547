"""The stored request to move a character between campaigns."""

from dataclasses import replace
from typing import override

from bot.core import conditions, history, portraits
from bot.core.approvals import ApprovalRequest, Proposal
from bot.core.context import Context
from bot.core.purchases import Offer, Purchase
from bot.model.caller import User
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.model.sheet import SECTIONS
from bot.store import characters
from rules.refusal import Refusal
from rules.value_type import value_type


@register_stored("move")
@value_type
class MoveRequest(ApprovalRequest):
    """A request to move a character, at `revision`, from the campaign `campaign_id`."""

    is_exportable = False

    campaign_id: int
    revision: int

    @override
    def build_offer(self, ctx: Context, proposal: Proposal) -> Offer:
        source = load_source_character(ctx, self.campaign_id, proposal.character, proposal.by)
        if source.revision != self.revision:
            raise Refusal(
                "That sheet has changed since the request. Decline it, and ask for a new request."
            )
        character = replace(source, number=0, retired=False)
        for kind, entries in source.sheet.sections.items():
            moved_entries = {
                key: SECTIONS[kind].transfer_entry(entry) for key, entry in entries.items()
            }
            character = character.with_entries(SECTIONS[kind], moved_entries)
        old_scene = ctx.tx.campaigns.require_by_id(self.campaign_id).scene
        character = conditions.transfer_conditions(character, old_scene, ctx.campaign.scene)
        history.validate_unique_names(ctx, [character])
        description = "a move to this campaign"
        if not ctx.games.find_game(ctx, character.system):
            description += ", which lacks the character's game until a GM uses `/game import`"
        return Offer(description, character, 0, None)

    @override
    def grant_request(self, ctx: Context, proposal: Proposal) -> Purchase:
        """Move the character. The old campaign keeps a retired copy, for its history."""
        old_campaign = ctx.tx.campaigns.get_by_id(self.campaign_id)
        offer = self.build_offer(ctx, proposal)
        source = load_source_character(ctx, self.campaign_id, proposal.character, proposal.by)
        retirement = [(source, replace(source, retired=True))]
        history.record_changes(
            ctx, "move to another campaign", ChangeKind.FINAL, retirement, old_campaign
        )
        # A document number is valid in one campaign only, so the image is copied.
        image = portraits.load_image(ctx, self.campaign_id, source)
        moved = portraits.assign_image(ctx, offer.character, image)
        result = history.record_change(
            ctx, "move from another campaign", ChangeKind.FINAL, None, moved
        )
        return Purchase(offer, result.character)


def load_source_character(ctx: Context, campaign_id: int, number: int, owner: User) -> Character:
    """Load the character to move. Raises `Refusal` unless `owner` still owns it."""
    source = characters.load_character(ctx.tx, campaign_id, number)
    if source is None or not source.is_owned_by(owner):
        raise Refusal("That character no longer belongs to this player. Decline it.")
    return source
