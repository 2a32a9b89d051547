"""Decks of cards, and the piles that hold their cards.

A card is identified by its index in the deck's expanded list. No draw order is stored: the draw
pile is every card that is in no other pile, and each draw selects from it at random.
"""

from collections.abc import Collection, Mapping
from dataclasses import field, replace
from enum import StrEnum
from typing import Self

from rules import limits, names, text_parsing
from rules.dice import Source
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

MAX_DECKS = 20
MAX_CARDS = 1_000
MAX_COLUMNS = 30
MAX_CARD_TEXT_LENGTH = 1_000
# Limited because every draw loads the entire deck.
MAX_DECK_TEXT_LENGTH = 300_000


@value_type
class Card:
    """A card with `count` copies in its deck. `columns` maps extra headings to text."""

    name: str
    text: str = ""
    count: int = 1
    columns: Mapping[str, str] = field(default_factory=dict)

    def get_column(self, heading: str) -> str:
        """Return the text of the column whose normalized name matches `heading`, or ""."""
        key = names.normalize_name(heading)
        return next(
            (
                text
                for column_heading, text in self.columns.items()
                if names.normalize_name(column_heading) == key
            ),
            "",
        )

    def validate_fields(self) -> None:
        """Raise a `Refusal` if a field is empty, malformed or over its limit."""
        limits.require_condition(self.name, "A card has no name.")
        limits.check_range(self.count, min_value=1, max_value=MAX_CARDS)
        limits.check_count(len(self.columns), MAX_COLUMNS, "extra columns on a card")
        text_parsing.check_lines(self.name, *self.columns)
        text_parsing.check_lines(self.text, *self.columns.values(), max_length=MAX_CARD_TEXT_LENGTH)


@value_type
class Deck:
    """A deck's cards, in file order. `house` is true for a deck that a game provides."""

    name: str
    cards: tuple[Card, ...]
    house: bool = False

    @property
    def size(self) -> int:
        return sum(card.count for card in self.cards)

    def expand_cards(self) -> list[Card]:
        """Return one element for each copy of each card. Piles hold indices into this list."""
        return [card for card in self.cards for _ in range(card.count)]

    def validate_fields(self) -> None:
        """Raise a `Refusal` if the deck is empty, too large or has an invalid card."""
        limits.require_condition(self.cards, "A deck needs at least one card.")
        limits.check_count(self.size, MAX_CARDS, "cards in a deck")
        text_length = 0
        for card in self.cards:
            card.validate_fields()
            text_length += sum(
                map(len, (card.name, card.text, *card.columns, *card.columns.values()))
            )
        limits.check_count(text_length, MAX_DECK_TEXT_LENGTH, "characters of text in a deck")


class StandardDeck(StrEnum):
    """The built-in decks."""

    PLAYING = "52"
    WITH_JOKERS = "54"
    TAROT = "tarot"


_PIP_RANKS = "Ace Two Three Four Five Six Seven Eight Nine Ten"
_TRUMPS = (
    "The Fool, The Magician, The High Priestess, The Empress, The Emperor, The Hierophant, "
    "The Lovers, The Chariot, Strength, The Hermit, Wheel of Fortune, Justice, The Hanged Man, "
    "Death, Temperance, The Devil, The Tower, The Star, The Moon, The Sun, Judgement, The World"
)


def _build_suit_card_names(suits: str, court_ranks: str) -> list[str]:
    return [
        f"{rank} of {suit}"
        for suit in suits.split()
        for rank in f"{_PIP_RANKS} {court_ranks}".split()
    ]


def build_standard_cards(kind: StandardDeck) -> tuple[Card, ...]:
    """Return the cards of the built-in deck `kind`."""
    playing_cards = _build_suit_card_names("Clubs Diamonds Hearts Spades", "Jack Queen King")
    minor_arcana = _build_suit_card_names("Wands Cups Swords Pentacles", "Page Knight Queen King")
    names_by_deck = {
        StandardDeck.PLAYING: playing_cards,
        StandardDeck.WITH_JOKERS: [*playing_cards, "Red Joker", "Black Joker"],
        StandardDeck.TAROT: [*_TRUMPS.split(", "), *minor_arcana],
    }
    return tuple(map(Card, names_by_deck[kind]))


@value_type
class Holding:
    """One character's cards: a hidden `hand` and a face-up `pool`."""

    hand: tuple[int, ...] = ()
    pool: tuple[int, ...] = ()

    @property
    def card_indices(self) -> tuple[int, ...]:
        return self.hand + self.pool


@value_type
class PlayedCard:
    """A discarded card that was spent on a roll.

    `place` is the card's index, and `pooled` is true if it came from the pool of `holder`.
    """

    place: int
    roll: int
    holder: int
    pooled: bool


@value_type
class Piles:
    """The location of every card of a deck that is not in the draw pile.

    `held` maps a character's number to its cards, and keeps the entry once it is empty. `since`
    distinguishes these piles from those of an earlier deck with the same name and size. `earned`
    maps a card's index to the roll that it was drawn for, until the card returns to the draw pile.
    """

    name: str
    size: int
    discards: tuple[int, ...] = ()
    held: Mapping[int, Holding] = field(default_factory=dict)
    played: tuple[PlayedCard, ...] = ()
    since: int = 0
    earned: Mapping[int, int] = field(default_factory=dict)

    def _list_dealt_cards(self) -> list[int]:
        return [
            *self.discards,
            *(index for holding in self.held.values() for index in holding.card_indices),
        ]

    def list_draw_pile(self) -> list[int]:
        """Return the indices of the cards that are neither held nor discarded."""
        dealt_indices = {*self._list_dealt_cards()}
        return [index for index in range(self.size) if index not in dealt_indices]

    def validate_fields(self) -> None:
        """Raise a `Refusal` if an index is out of range or a card is in two piles."""
        limits.check_range(self.size, min_value=1, max_value=MAX_CARDS)
        dealt_indices = self._list_dealt_cards()
        played_indices = [played_card.place for played_card in self.played]
        limits.check_range(*dealt_indices, max_value=self.size - 1)
        limits.check_range(
            *self.held, *(played_card.roll for played_card in self.played), min_value=1
        )
        limits.check_range(*self.earned.values(), min_value=1)
        has_no_duplicates = len(dealt_indices) == len({*dealt_indices}) and len(
            played_indices
        ) == len({*played_indices} & {*self.discards})
        limits.require_condition(
            has_no_duplicates and self.earned.keys() <= {*dealt_indices}, "A card is in two places."
        )
        are_holders_known = all(played_card.holder in self.held for played_card in self.played)
        limits.require_condition(
            are_holders_known, "A card was played by a character who has no hand."
        )

    def _without_cards(self, indices: Collection[int]) -> Self:
        """Return a copy with `indices` removed from every pile.

        Every move starts with this, so no move can duplicate a card.
        """
        removed_indices = {*indices}

        def filter_pile(pile: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(index for index in pile if index not in removed_indices)

        return replace(
            self,
            discards=filter_pile(self.discards),
            held={
                holder: Holding(filter_pile(holding.hand), filter_pile(holding.pool))
                for holder, holding in self.held.items()
            },
            played=tuple(
                played_card
                for played_card in self.played
                if played_card.place not in removed_indices
            ),
        )

    def _with_cards_returned(self, indices: Collection[int]) -> Self:
        """Return a copy with `indices` in the draw pile and removed from `earned`."""
        earned = {index: roll for index, roll in self.earned.items() if index not in indices}
        return replace(self._without_cards(indices), earned=earned)

    def with_cards_discarded(self, *indices: int) -> Self:
        piles = self._without_cards(indices)
        return replace(piles, discards=piles.discards + indices)

    def with_cards_given(self, holder: int, *indices: int, pooled: bool = False) -> Self:
        """Return a copy with `indices` in the hand of `holder`, or in its pool if `pooled`."""
        piles = self._without_cards(indices)
        holding = piles.held.get(holder, Holding())
        holding = (
            replace(holding, pool=holding.pool + indices)
            if pooled
            else Holding(holding.hand + indices, holding.pool)
        )
        return replace(piles, held={**piles.held, holder: holding})

    def with_card_played(self, holder: int, index: int, roll: int) -> Self:
        """Return a copy in which `holder` has discarded the card `index` to pay for `roll`."""
        played_card = PlayedCard(index, roll, holder, pooled=index in self.held[holder].pool)
        piles = self.with_cards_discarded(index)
        return replace(piles, played=(*piles.played, played_card))

    def with_cards_earned(self, roll: int, *indices: int) -> Self:
        """Return a copy that records `indices` as drawn for `roll`."""
        return replace(self, earned={**self.earned, **dict.fromkeys(indices, roll)})

    def with_rolls_reverted(self, rolls: Collection[int], is_earned_only: bool = False) -> Self:
        """Return a copy in which the cards played on `rolls` are back with their holders.

        Cards that `rolls` earned return to the draw pile, unless they have been discarded.
        With `is_earned_only`, the played cards stay discarded.
        """
        piles = self
        for played_card in self.played:
            if played_card.roll in rolls and not is_earned_only:
                piles = piles.with_cards_given(
                    played_card.holder, played_card.place, pooled=played_card.pooled
                )
        earned_indices = {
            index for index, earning_roll in piles.earned.items() if earning_roll in rolls
        }
        return piles._with_cards_returned(earned_indices - {*piles.discards})

    def with_pools_moved_to_hands(self) -> Self:
        return replace(
            self,
            held={holder: Holding(holding.card_indices) for holder, holding in self.held.items()},
        )

    def with_cards_reshuffled(self, holders: Collection[int]) -> Self:
        """Return a copy with the discards and the cards of `holders` in the draw pile."""
        held_indices = (index for holder in holders for index in self.held[holder].card_indices)
        return self._with_cards_returned({*self.discards, *held_indices})

    def select_cards(
        self, count: int, dice: Source, absent_holders: Collection[int]
    ) -> tuple[Self, list[int], bool]:
        """Select `count` random cards from the draw pile, for the caller to move.

        Returns the piles, the selected indices, and whether the draw pile ran out. If it did, it is
        refilled with the discards and the cards of `absent_holders`.
        """
        draw_pile, refilled = self.list_draw_pile(), self.with_cards_reshuffled(absent_holders)
        if count > (available_count := len(refilled.list_draw_pile())):
            raise Refusal(
                f"Not enough cards: {quote_user_text(self.name)} has {available_count:,} left, "
                f"including the discards, and you need {count:,}. A GM can return the cards in "
                "hands with `/deck shuffle all:true`."
            )
        is_exhausted, selected_indices = count > len(draw_pile), list[int]()
        for _ in range(count):
            draw_pile = draw_pile or sorted({*refilled.list_draw_pile()} - {*selected_indices})
            selected_indices.append(draw_pile.pop(dice(len(draw_pile), 1)[0] - 1))
        return refilled if is_exhausted else self, selected_indices, is_exhausted
