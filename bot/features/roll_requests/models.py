"""A GM's stored roll request, its current state, and its view for one viewer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple, override

from bot.core import access
from bot.core.checks import CheckPurpose, CheckRequest
from bot.core.context import Context
from bot.core.pending import PendingAction, PendingDocument, load_character_infos, redirect_actions
from bot.core.roll_followup import NO_CHANNEL_ID, ParentCheck, RenderedCheck, replace_number
from bot.model.caller import User, validate_id, validate_timestamp
from bot.model.campaign import Campaign
from bot.model.character import Character, CharacterInfo
from bot.model.entity_ref import EntityRef, format_ref
from bot.model.roll import Roll, Secret
from bot.model.serialization import Versioned, register_stored
from bot.model.visibility import PUBLIC_VIEWER, Viewer
from bot.store import characters, documents, rolls
from bot.ui.markdown import escape_markdown, format_bold, join_with_dots, quote_comment
from bot.ui.reply import Button, ButtonStyle
from rules import limits, text_parsing
from rules.modifiers import Modifier
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type
lazy from bot.features.roll_requests.render import render_request

REQUEST_GONE_MESSAGE = "That request no longer exists."
MAX_SUBJECTS = 15
# The inline budget, in stored bytes, charged for listing one requested character.
_BYTES_PER_CHARACTER = 40


@register_stored("request", version=3)
@value_type(kw_only=True)
class RollRequest(PendingDocument, ParentCheck):
    """A roll that a GM has requested, against the characters `subject` and `other_subjects`.

    Players see `heading`, and `shown` as the difficulty. The request is pending for the characters
    in `asked`. Unless it is `aimed` at them, anyone else may answer too. `rolls` are the answers,
    and `rolled_for` pairs a roll with a requested character, because plain dice have no character.
    `only_in` is its channel, unless it is campaign-wide.
    `by` is the requesting GM. It is None after an erasure, and in a request from before version 3.
    """

    replaces_roll_messages: ClassVar[bool] = False

    skill: str
    by: User | None = None
    difficulty: str | None = None
    modifier: Modifier = Modifier()
    subject: int | None = None
    other_subjects: tuple[int, ...] = ()
    terms: tuple[Versioned[object], ...] = ()
    secret: Secret | None = None
    comment: str | None = None
    heading: str = ""
    shown: str | None = None
    rolls: tuple[int, ...] = ()
    stamp: int = 0
    asked: tuple[int, ...] = ()
    aimed: bool = False
    rolled_for: tuple[tuple[int, int], ...] = ()
    only_in: int | None = None
    nudged_at: int | None = None
    unanswered: bool = False
    closed: bool = False

    @property
    def subjects(self) -> tuple[int, ...]:
        return (self.subject, *self.other_subjects) if self.subject else ()

    def to_check_request(self, *targets: Character) -> CheckRequest:
        """Return the check to roll against `targets`."""
        return CheckRequest(
            self.skill, self.difficulty, self.modifier, targets, self.terms, CheckPurpose.REQUEST
        )

    def with_answer(self, roll: int, character: int | None) -> RollRequest:
        """Return this request with the roll numbered `roll` as the answer for `character`."""
        pair = [(roll, character)] if character and character in self.asked else []
        return replace(self, rolls=(*self.rolls, roll), rolled_for=(*self.rolled_for, *pair))

    @override
    def replace_roll(self, ctx: Context, number: int, original: Roll, replacement: Roll) -> None:
        pairs = dict(self.rolled_for)
        character = pairs.pop(original.number, None)
        if replacement.character != original.character:
            character = replacement.character
            if character in self.asked and all(
                pending.number != character
                for pending in load_request_state(ctx, number, self).pending_characters
            ):
                name = quote_user_text(replacement.character_name or "")
                raise Refusal(f"{name} has rolled for that request already.")
        if character and character in self.asked:
            pairs[replacement.number] = character
        numbers = replace_number(self.rolls, original.number, replacement.number)
        save_request(ctx, number, replace(self, rolls=numbers, rolled_for=(*pairs.items(),)))

    def format_description(self, subject: str | None) -> str:
        """Return the Markdown that describes the request to the players."""
        difficulty_text = self.shown and (
            ("against " if text_parsing.is_number(self.shown) else "") + escape_markdown(self.shown)
        )
        return join_with_dots(
            format_bold(self.heading) + (f" on {escape_markdown(subject)}" if subject else ""),
            difficulty_text,
            self.secret and f"secret: {self.secret}",
        )

    def is_visible_to_caller(self, ctx: Context) -> bool:
        """Return whether the caller can read the channel in which it was posted."""
        viewer = ctx.viewer
        if self.only_in in (None, ctx.caller.channel_id):
            return True
        return not viewer.only_channel_id and (
            not viewer.get_viewable_channels or self.only_in in viewer.get_viewable_channels()
        )

    @property
    @override
    def is_pending(self) -> bool:
        return self.unanswered and not self.closed

    @property
    @override
    def title(self) -> str:
        return documents.build_roll_title(self.rolls)

    @property
    @override
    def reopens_on_void(self) -> bool:
        return not self.closed

    @property
    @override
    def character_numbers(self) -> Sequence[int]:
        return self.asked

    @override
    def list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        pending_actions = self._list_pending_actions(ctx, number)
        if self.only_in is None or self.is_visible_to_caller(ctx):
            return pending_actions
        # A request that names a character is addressed to its owner, in whichever channel.
        if self.aimed:
            return [
                action
                for action in pending_actions
                if action.user and action.is_assigned_to_caller(ctx)
            ]
        return redirect_actions(ctx, self.only_in, pending_actions)

    def _list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        ctx.tx.charge_inline_budget(_BYTES_PER_CHARACTER * len(self.asked))
        description = join_with_dots(
            self.format_description(_format_subject_names(ctx, self)), quote_comment(self.comment)
        )
        handler_arguments = (ctx.campaign.id, format_ref(number, self.stamp))
        return [
            PendingAction(
                f"The GM asks {format_bold(character.name)} for {description}",
                character.owner,
                character.name,
                [
                    Button(
                        "Roll",
                        "request_roll",
                        (*handler_arguments, character.number),
                        ButtonStyle.PRIMARY,
                    )
                ],
            )
            for character in load_request_state(ctx, number, self).pending_characters
        ]

    @override
    def render_state(self, ctx: Context, number: int) -> RenderedCheck:
        view = build_request_view(ctx, load_request_state(ctx, number, self))
        return RenderedCheck(render_request(view))

    @override
    def without_user(self, user: User) -> RollRequest:
        return replace(self, by=None, comment=None) if self._is_author(user) else self

    def list_rolls_quoting(self, user: User) -> Sequence[int]:
        """Return the numbers of the rolls that copy a comment written by `user`."""
        return self.rolls if self._is_author(user) else ()

    def _is_author(self, user: User) -> bool:
        return self.by is not None and self.by.id == user.id

    @override
    def validate(self, campaign: Campaign) -> None:
        if self.by:
            self.by.validate()
        limits.check_range(*self.rolls, max_value=campaign.last_roll)
        character_numbers = (self.subject, *self.other_subjects, *self.asked)
        limits.check_range(*character_numbers, max_value=campaign.last_character)
        limits.check_count(len(self.subjects), MAX_SUBJECTS, "subjects")
        limits.check_count(len(self.asked), limits.MAX_CHARACTERS, "characters at once")
        roll_numbers, requested_numbers = {*self.rolls}, {*self.asked}
        limits.require_condition(
            all(
                roll in roll_numbers and character_number in requested_numbers
                for roll, character_number in self.rolled_for
            ),
            "A request has an answer from a character that it did not ask.",
        )
        validate_id(self.only_in or 0)
        validate_timestamp(self.nudged_at or 0)
        text_parsing.check_lines(self.comment, max_length=limits.MAX_COMMENT_LENGTH)


class RequestState(NamedTuple):
    """A request, its characters still in play, and the roller of each non-void answer."""

    number: int
    request: RollRequest
    requested_characters: Sequence[CharacterInfo]
    rollers: Mapping[int, User]

    @property
    def pending_characters(self) -> list[CharacterInfo]:
        """The requested characters that have not rolled."""
        answered_numbers = {
            character_number
            for roll, character_number in self.request.rolled_for
            if roll in self.rollers
        }
        return [
            character
            for character in self.requested_characters
            if character.number not in answered_numbers
        ]


class RequestAnswer(NamedTuple):
    """The name of who answered, and the roll unless it is secret from the viewer."""

    name: str
    roll: Roll | None


class RequestView(NamedTuple):
    """A request as one viewer sees it. The channel's view omits hidden NPCs."""

    campaign_id: int
    number: int
    request: RollRequest
    viewer: Viewer
    subject: str | None
    answers: Sequence[RequestAnswer]
    pending_characters: Sequence[CharacterInfo]


def load_request(ctx: Context, campaign_id: int, ref: EntityRef) -> RequestState:
    """Return the state of the request that `ref` identifies. Refused if it is gone."""
    ctx.require_campaign(campaign_id)
    request = documents.load_document(ctx.tx, campaign_id, RollRequest, ref.number)
    if not request or request.stamp != ref.nonce:
        raise Refusal(REQUEST_GONE_MESSAGE)
    return load_request_state(ctx, ref.number, request)


def load_request_state(ctx: Context, number: int, request: RollRequest) -> RequestState:
    """Load the characters and rollers of `request`."""
    tx, campaign_id = ctx.tx, ctx.campaign.id
    requested_characters = [
        character for character in load_character_infos(ctx, request.asked) if not character.retired
    ]
    rollers = rolls.list_rollers(tx, campaign_id, request.rolls) if request.rolls else []
    return RequestState(number, request, requested_characters, dict(rollers))


def save_request(ctx: Context, number: int, request: RollRequest) -> RequestView:
    """Store `request` as document `number`, and return the channel's view."""
    return save_request_state(ctx, load_request_state(ctx, number, request))


def save_request_state(ctx: Context, state: RequestState) -> RequestView:
    """Store the request in `state`, with `unanswered` updated. Return the channel's view."""
    request = replace(state.request, unanswered=bool(state.pending_characters))
    documents.save_document(ctx.tx, ctx.campaign.id, request, state.number)
    return build_request_view(ctx, state._replace(request=request))


def build_request_view(
    ctx: Context, state: RequestState, viewer: Viewer = PUBLIC_VIEWER
) -> RequestView:
    """Return the answers and pending characters that `viewer` may see in the request's channel."""
    request, campaign_id = state.request, ctx.campaign.id
    if not viewer.is_gm:
        ctx = ctx.with_channel(request.only_in or NO_CHANNEL_ID)
    visible_names = {
        character.number: character.name
        for character in state.requested_characters
        if viewer.is_gm or access.is_known_in_channel(ctx, character)
    }
    names_by_roll = {
        roll: visible_names.get(character_number)
        for roll, character_number in request.rolled_for
        if request.aimed
    }
    hidden_numbers = {
        character.number for character in state.requested_characters
    } - visible_names.keys()
    hidden_rolls = {
        roll for roll, character_number in request.rolled_for if character_number in hidden_numbers
    }
    visible_rolls = (
        rolls.load_rolls(ctx.tx, campaign_id, viewer, [*state.rollers]) if state.rollers else []
    )
    # A roll in another channel can name an NPC that is still hidden in the request's.
    rolls_by_number = {
        roll.number: roll
        for roll in visible_rolls
        if not (roll.character and roll.number in hidden_rolls)
    }
    answers = [
        RequestAnswer(
            (roll and roll.character_name) or names_by_roll.get(number) or roller.name, roll
        )
        for number, roller in state.rollers.items()
        if (roll := rolls_by_number.get(number))
        or not (request.secret is Secret.ME or number in hidden_rolls)
    ]
    pending_characters = [
        character for character in state.pending_characters if character.number in visible_names
    ]
    return RequestView(
        campaign_id,
        state.number,
        request,
        viewer,
        _format_subject_names(ctx, request),
        answers,
        pending_characters,
    )


def load_subjects(ctx: Context, request: RollRequest) -> list[Character]:
    """Return the subjects of `request` that still exist, in order."""
    loaded = (
        characters.load_character(ctx.tx, ctx.campaign.id, number) for number in request.subjects
    )
    return [character for character in loaded if character]


def _format_subject_names(ctx: Context, request: RollRequest) -> str | None:
    visible_names = (
        character.name
        for character in load_subjects(ctx, request)
        if access.is_known_in_channel(ctx, character)
    )
    return ", ".join(visible_names) or None
