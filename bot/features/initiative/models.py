"""The stored initiative order."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple, Self, override

from bot.core.conditions import CONDITIONS, TRACKER_KIND, Condition, RoundTracker
from bot.core.context import Context
from bot.core.pending import PendingAction, PendingDocument, load_character_infos, redirect_actions
from bot.model.caller import ANONYMOUS_USER, User, deduplicate_users
from bot.model.campaign import Campaign
from bot.model.character import Character, CharacterInfo
from bot.model.roll import Roll
from bot.model.serialization import Versioned, register_stored
from bot.store import characters
from bot.ui.markdown import format_bold
from bot.ui.reply import Button, ButtonStyle, Message
from rules import limits, names
from rules.value_type import value_type
lazy from bot.features.initiative.render import render_status_update

# The characters in the order, by number.
type CharactersByNumber = Mapping[int, Character]


class TurnStep(StrEnum):
    """A tracker button. `END_TURN` acts as Next, on the message that announces a turn."""

    BEGIN = "Begin"
    NEXT = "Next"
    BACK = "Back"
    SWAP = "Swap"
    END_TURN = "End turn"

    @property
    def requires_gm(self) -> bool:
        return self not in (TurnStep.NEXT, TurnStep.END_TURN)


@value_type
class Combatant:
    """An entry in the initiative order.

    An entry for a `character` tracks that character's name and owner. Any other entry is a side,
    which may have characters as `members`. `modifier` breaks ties. An entry with no characters is a
    `foe` if a GM added it.
    """

    name: str
    total: int
    player: User | None
    character: int | None = None
    modifier: int = 0
    hidden: bool = False
    members: tuple[int, ...] = ()
    foe: bool = False
    # Whether `total` is known not to be a bare value from an NPC's sheet.
    is_total_public: bool = False

    @property
    def identity(self) -> int | str:
        """The character's number, or a side's canonical name."""
        return self.character or names.canonicalize_name(self.name)

    @property
    def character_numbers(self) -> tuple[int, ...]:
        return (self.character,) if self.character else self.members

    def is_villain(self, characters_by_number: CharactersByNumber) -> bool:
        """Return whether all its characters are NPCs or, with none, whether it is a foe."""
        if members := [
            characters_by_number[number]
            for number in self.character_numbers
            if number in characters_by_number
        ]:
            return all(member.npc for member in members)
        return self.foe and names.normalize_name(self.name) != "heroes"

    def format_turn_announcement(self, name: str) -> str:
        """Announce this entry's turn. A side's name may be plural, so it takes no verb."""
        return f"Up now: {format_bold(name)}" if self.members else f"{format_bold(name)} is up"

    def list_players(self, characters_by_number: CharactersByNumber) -> list[User]:
        """Return the characters' owners, with `player` for a character that has no owner."""
        owners = [
            characters_by_number[number].owner
            for number in self.character_numbers
            if number in characters_by_number
        ]
        return deduplicate_users([owner or self.player for owner in owners] or [self.player])

    def without_user(self, user: User) -> Self:
        """Return this entry with the name and reference of `user` erased."""
        if not self.player or self.player.id != user.id:
            return self
        return replace(
            self,
            name=ANONYMOUS_USER.name if self.name == self.player.name else self.name,
            player=None,
        )


class DurationTick(NamedTuple):
    """One decrement of a condition's duration. `was` is the condition before it."""

    round: int
    character: int
    was: Condition

    @property
    def key(self) -> str:
        return names.normalize_name(self.was.name)

    @property
    def remaining_condition(self) -> Condition | None:
        """The condition after the decrement, or None if it expired."""
        is_counted = self.was.exempt_round != self.round
        rounds = (self.was.rounds or 1) - is_counted
        return replace(self.was, rounds=rounds, exempt_round=None) if rounds else None


@value_type
class RoundModifier:
    """A game's modifier to one round, such as a card. Only that game can begin the next round.

    While one applies, the order is by side: heroes and villains. `stamp` is the round's nonce.
    """

    stamp: int
    scene: int

    @property
    def header_line(self) -> str:
        """Markdown for the tracker's header."""
        raise NotImplementedError

    def build_next_round_button(self, campaign_id: int) -> Button:
        """Return the button that begins the next round."""
        raise NotImplementedError

    def validate_fields(self) -> None:
        """Raise `Refusal` if a stored field is out of range."""
        limits.check_range(self.stamp, self.scene)


@register_stored(TRACKER_KIND, version=3)
@value_type
class Initiative(PendingDocument, RoundTracker):
    """A campaign's initiative `order`. `turn` is an index in it, or None before it begins.

    Only buttons with the current nonce, `stamp`, are accepted. `kept_in` restricts the tracker to a
    channel once it names an NPC known only there. `ticks` are the latest decrements, oldest first,
    for Back.
    With a round modifier (`ruler`), the villains go first if `swapped`, a round that is `over`
    waits for the game to begin the next, and `brought` has the conditions at the start of the
    round.
    """

    stamp: int
    order: tuple[Combatant, ...] = ()
    turn: int | None = None
    round: int = 1
    swapped: bool = False
    kept_in: int | None = None
    scene: int = 0
    ticks: tuple[DurationTick, ...] = ()
    ruler: Versioned[RoundModifier] | None = None
    over: bool = False
    brought: tuple[DurationTick, ...] = ()

    @property
    @override
    def first_scene(self) -> int:
        return self.scene

    @property
    @override
    def round_nonce(self) -> int | None:
        return self.ruler.stamp if self.ruler else None

    @property
    @override
    def is_pending(self) -> bool:
        return bool(self.order)

    @property
    def current_entry(self) -> Combatant | None:
        return self.order[self.turn or 0] if self.order and not self.over else None

    @property
    def visible_entries(self) -> list[Combatant]:
        return [entry for entry in self.order if not entry.hidden]

    @property
    def entries_by_character(self) -> dict[int, Combatant]:
        """The entry on whose turn each character acts: its own, or else its first side."""
        sides = {number: entry for entry in reversed(self.order) for number in entry.members}
        return sides | {entry.character: entry for entry in self.order if entry.character}

    @override
    def is_equivalent(self, other: Self) -> bool:
        return self._strip_display_fields() == other._strip_display_fields()

    def _strip_display_fields(self) -> Self:
        """Return a copy without the nonce, or the characters' names and players."""
        order = (
            replace(entry, name="", player=None) if entry.character else entry
            for entry in self.order
        )
        return replace(self, stamp=0, order=tuple(order))

    @classmethod
    @override
    def is_announced(cls, before: Self | None, after: Self | None) -> bool:
        """A change to hidden entries only does not change the nonce."""
        return not before or not after or before.stamp != after.stamp

    @override
    def get_active_round(self, character: int) -> int | None:
        current_entry = self.current_entry
        is_acting = self.turn is not None and current_entry and not current_entry.hidden
        return (
            self.round
            if is_acting and self.entries_by_character.get(character) == current_entry
            else None
        )

    def load_characters(self, ctx: Context) -> CharactersByNumber:
        """Load every character in the order."""
        loaded = characters.load_characters(ctx.tx, ctx.campaign.id, self.entries_by_character)
        return {character.number: character for character in loaded}

    def list_acting_characters(
        self, entry: Combatant, characters_by_number: CharactersByNumber
    ) -> list[Character]:
        """Return the characters that act on the turn of `entry`."""
        entries_by_character = self.entries_by_character
        return [
            characters_by_number[number]
            for number in entry.character_numbers
            if number in characters_by_number and entries_by_character[number] == entry
        ]

    def is_visible_in(self, channel_id: int) -> bool:
        """Return whether the tracker may be shown in the channel `channel_id`."""
        return self.kept_in in (None, channel_id)

    @override
    def build_apply_button(self, ctx: Context, roll: Roll, revision: int) -> Button | None:
        entry = self.current_entry
        if not (
            entry
            and roll.character
            and [*entry.character_numbers] == [roll.character]
            and self.get_active_round(roll.character)
            and self.is_visible_in(ctx.caller.channel_id)
        ):
            return None
        arguments = (ctx.campaign.id, roll.ref, revision, self.stamp)
        return Button("Apply and end turn (GM)", "apply_end_turn", arguments)

    @override
    def render_update(self, ctx: Context) -> Message | None:
        return render_status_update(ctx, self)

    @override
    def list_visible_numbers(self, ctx: Context) -> list[int]:
        if not self.is_visible_in(ctx.caller.channel_id):
            return []
        entries = self.entries_by_character.items()
        return [number for number, entry in entries if ctx.is_gm or not entry.hidden]

    @override
    def list_displayed_characters(self, ctx: Context) -> list[CharacterInfo]:
        if self.kept_in != ctx.caller.channel_id:
            return []
        entries_by_character = {
            number: entry for number, entry in self.entries_by_character.items() if not entry.hidden
        }
        character_infos = load_character_infos(ctx, entries_by_character)
        # A hidden NPC's own entry keeps the name that it joined under.
        return [
            character
            for character in character_infos
            if entries_by_character[character.number].members
            or entries_by_character[character.number].name == character.name
        ]

    def build_button(self, campaign_id: int, step: TurnStep) -> Button:
        """Return the tracker button for `step`."""
        primary_step = TurnStep.BEGIN if self.turn is None else TurnStep.NEXT
        label = f"{step} (GM)" if step.requires_gm else step.value
        style = ButtonStyle.PRIMARY if step is primary_step else ButtonStyle.SECONDARY
        return Button(label, "turn", (campaign_id, self.stamp, step.value), style)

    @override
    def list_pending_actions(self, ctx: Context, number: int) -> list[PendingAction]:
        pending_actions = self._list_pending_actions(ctx)
        if self.kept_in is None or self.is_visible_in(ctx.caller.channel_id):
            return pending_actions
        return redirect_actions(ctx, self.kept_in, pending_actions)

    def _list_pending_actions(self, ctx: Context) -> list[PendingAction]:
        current_entry = self.current_entry
        if self.ruler and self.over:
            next_round = self.ruler.build_next_round_button(ctx.campaign.id)
            return [PendingAction(f"Initiative: round {self.round} is over", buttons=[next_round])]
        if not current_entry:
            return []
        if self.turn is None:
            begin = self.build_button(ctx.campaign.id, TurnStep.BEGIN)
            return [PendingAction("Initiative: begin when everyone has joined", buttons=[begin])]
        members = characters.load_characters(
            ctx.tx, ctx.campaign.id, current_entry.character_numbers
        )
        characters_by_number = {member.number: member for member in members}
        name = (
            members[0].name
            if current_entry.character and members and members[0].known
            else current_entry.name
        )
        description = (
            f"Initiative, round {self.round}: {current_entry.format_turn_announcement(name)}"
        )
        buttons = [self.build_button(ctx.campaign.id, TurnStep.NEXT)]
        requires_gm = current_entry.hidden or (members and all(member.npc for member in members))
        players = [] if requires_gm else current_entry.list_players(characters_by_number)
        return [PendingAction(description, player, name, buttons) for player in players] or [
            PendingAction(description, buttons=buttons)
        ]

    @override
    def without_user(self, user: User) -> Self:
        """Also drop the ticks, which may have conditions from that user's sheets."""
        order = tuple(entry.without_user(user) for entry in self.order)
        return replace(self, order=order, ticks=(), brought=())

    @override
    def validate(self, campaign: Campaign) -> None:
        limits.check_range(self.turn, max_value=len(self.order) - 1)
        limits.check_range(self.stamp, self.scene)
        limits.require_condition(
            self.ruler or not self.over,
            "A round is marked as over, but no game controls the rounds.",
        )
        if self.ruler:
            self.ruler.validate_fields()
        for entry in self.order:
            limits.check_range(entry.character, *entry.members, max_value=campaign.last_character)
            limits.require_condition(
                not (entry.character and entry.members),
                "An initiative entry cannot have both a character and members.",
            )
            if entry.player:
                entry.player.validate()
        for tick in (*self.ticks, *self.brought):
            limits.check_range(tick.character, max_value=campaign.last_character)
            CONDITIONS.validate_entry(tick.key, tick.was)
