"""Requests for GM approval. A GM's own request is granted immediately."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import NamedTuple, override

from bot.core import access
from bot.core.context import Context
from bot.core.offer_render import format_offer
from bot.core.pending import PendingAction, PendingDocument
from bot.core.purchases import Offer, Purchase, buy_offer
from bot.model.caller import User
from bot.model.campaign import Campaign
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.entity_ref import EntityRef, format_ref
from bot.model.serialization import Versioned, register_stored
from bot.store import documents
from bot.ui.markdown import escape_markdown, format_bold
from bot.ui.reply import Button, ButtonStyle
from rules import limits, text_parsing
from rules.refusal import Refusal
from rules.value_type import value_type

MAX_PENDING_PROPOSALS = 25


class ApprovalRequest(ABC):
    """Something that needs a GM's approval, as a stored dataclass."""

    __slots__ = ()
    is_exportable = True

    @abstractmethod
    def build_offer(self, ctx: Context, proposal: Proposal) -> Offer:
        """Return what approval would do now, without storing anything."""

    @abstractmethod
    def grant_request(self, ctx: Context, proposal: Proposal) -> Purchase:
        """Carry out the approved `proposal`, and store its changes."""

    def validate(self) -> None:  # noqa: B027
        """Raise `Refusal` if the request is invalid."""


class SheetRequest(ApprovalRequest):
    """A request to buy something for a character in this campaign."""

    __slots__ = ()

    @abstractmethod
    def build_character_offer(
        self, ctx: Context, character: Character, reason: str | None
    ) -> Offer:
        """Return the offer for `character`, without storing anything."""

    def is_applicable(self, character: Character) -> bool:
        """Return whether the entry that the request names is still on the sheet."""
        return True

    @override
    def build_offer(self, ctx: Context, proposal: Proposal) -> Offer:
        character = access.require_playable(
            ctx, access.get_character_by_number(ctx, proposal.character)
        )
        if not character.is_owned_by(proposal.by):
            raise Refusal("The character has a new owner since this request. Decline it.")
        offer = (
            self.build_character_offer(ctx, character, proposal.reason)
            if self.is_applicable(character)
            else None
        )
        # A removed name can still be a prefix of another, which is not what the GM was shown.
        if not offer or offer.resolved_request not in (None, self):
            raise Refusal("What this request names is no longer on the sheet. Decline it.")
        return offer

    @override
    def grant_request(self, ctx: Context, proposal: Proposal) -> Purchase:
        character = access.get_character_by_number(ctx, proposal.character)
        return buy_offer(ctx, character, self.build_offer(ctx, proposal), ChangeKind.EDIT)


@register_stored("proposal", version=2)
@value_type
class Proposal(PendingDocument):
    """A request that awaits a GM, with its author and its character."""

    by: User
    character: int
    character_name: str
    request: Versioned[ApprovalRequest]
    reason: str | None
    stamp: int = 0

    @property
    @override
    def owner(self) -> User:
        return self.by

    @property
    @override
    def is_exportable(self) -> bool:
        return self.request.is_exportable

    @property
    @override
    def is_pending(self) -> bool:
        return True

    @override
    def list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        # Only a GM sees it, so the offer is not computed for anyone else.
        if not ctx.is_gm:
            return []
        pending_proposal = _evaluate_proposal(ctx, number, self)
        return [PendingAction(pending_proposal.text, buttons=pending_proposal.buttons)]

    @override
    def validate(self, campaign: Campaign) -> None:
        self.by.validate()
        self.request.validate()
        text_parsing.check_lines(self.reason, max_length=limits.MAX_COMMENT_LENGTH)
        limits.check_range(
            self.character,
            max_value=campaign.last_character if self.is_exportable else limits.MAX_NUMBER,
        )


class PendingProposal(NamedTuple):
    """A proposal with its current offer, or the `Refusal` that prevents approval.

    For a new proposal, `gms` are the GMs to notify.
    """

    campaign_id: int
    number: int
    proposal: Proposal
    offer: Offer | Refusal
    gms: tuple[User, ...] = ()

    @property
    def text(self) -> str:
        proposal = self.proposal
        asks = (
            f"{escape_markdown(proposal.by.name)} asks for {format_bold(proposal.character_name)}"
        )
        reason = f"\nReason: {escape_markdown(proposal.reason)}" if proposal.reason else ""
        return f"{asks}: {format_offer(self.offer)}{reason}"

    @property
    def buttons(self) -> list[Button]:
        handler_arguments = (self.campaign_id, format_ref(self.number, self.proposal.stamp))
        return [
            Button("Approve", "approve", handler_arguments, ButtonStyle.SUCCESS),
            Button("Decline", "decline", handler_arguments, ButtonStyle.DANGER),
        ]


class ProposalDecision(NamedTuple):
    """A GM's decision on a proposal. `purchase` is None if it was declined."""

    proposal: Proposal
    purchase: Purchase | None


def request_approval(
    ctx: Context, request: SheetRequest, reason: str | None, name: str | None
) -> PendingProposal | Purchase:
    """Grant `request` if the caller is a GM, or else store it as a proposal."""
    character, user = access.get_editable_character(ctx, name), ctx.caller.user
    offer = request.build_character_offer(ctx, character, reason)
    if offer.requires_owner and character.owner and not character.is_owned_by(user):
        raise Refusal("Only the character's owner can ask for that.")
    if ctx.is_gm:
        return buy_offer(ctx, character, offer, ChangeKind.EDIT)
    if offer.needs_reason and not reason:
        raise Refusal("Give an in-story `reason`, for the GM to consider.")
    return submit_request(ctx, character, request, offer, reason)


def submit_request(
    ctx: Context, character: Character, request: SheetRequest, offer: Offer, reason: str | None
) -> PendingProposal:
    """Store the caller's `request` for `character` as a proposal."""
    proposal = Proposal(
        ctx.caller.user, character.number, character.name, offer.resolved_request or request, reason
    )
    return submit_proposal(ctx, proposal, offer)


def submit_proposal(ctx: Context, proposal: Proposal, offer: Offer) -> PendingProposal:
    """Store `proposal`, unless it is a duplicate or its author has too many pending."""
    user_proposals = [
        existing for existing in _load_proposals(ctx).values() if existing.by.id == proposal.by.id
    ]
    if any(
        (existing.character, existing.request) == (proposal.character, proposal.request)
        for existing in user_proposals
    ):
        raise Refusal("That request is already waiting for the GM.")
    limits.check_count(
        len(user_proposals) + 1, MAX_PENDING_PROPOSALS, "requests of yours waiting for the GM"
    )
    number, proposal = ctx.allocate_document_number(), replace(proposal, stamp=ctx.nonce)
    documents.save_document(ctx.tx, ctx.campaign.id, proposal, number)
    gms = tuple(gm for gm in ctx.campaign.gms if gm.id != proposal.by.id)
    return PendingProposal(ctx.campaign.id, number, proposal, offer, gms)


def decide_proposal(
    ctx: Context, campaign_id: int, ref: EntityRef, approve: bool
) -> ProposalDecision:
    """Approve or decline the proposal that `ref` identifies, and delete it."""
    ctx.require_campaign(campaign_id)
    ctx.require_gm("approve or decline that")
    proposal = documents.load_document(ctx.tx, campaign_id, Proposal, ref.number)
    if proposal is None or proposal.stamp != ref.nonce:
        raise Refusal("That request has been decided already.")
    documents.delete_document(ctx.tx, campaign_id, Proposal, ref.number)
    if not approve:
        return ProposalDecision(proposal, None)
    return ProposalDecision(proposal, proposal.request.grant_request(ctx, proposal))


def list_pending_proposals(ctx: Context, max_count: int) -> tuple[list[PendingProposal], int]:
    """Return the oldest `max_count` proposals, and the total number pending."""
    ctx.require_gm("see what is waiting")
    proposals = list(_load_proposals(ctx).items())
    return [_evaluate_proposal(ctx, *item) for item in proposals[:max_count]], len(proposals)


def _evaluate_proposal(ctx: Context, number: int, proposal: Proposal) -> PendingProposal:
    try:
        return PendingProposal(
            ctx.campaign.id, number, proposal, proposal.request.build_offer(ctx, proposal)
        )
    except Refusal as refusal:
        return PendingProposal(ctx.campaign.id, number, proposal, refusal)


def _load_proposals(ctx: Context) -> dict[int, Proposal]:
    return documents.load_documents(ctx.tx, ctx.campaign.id, Proposal)
