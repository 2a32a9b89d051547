"""The open-ended d20 as a state machine, shared by rolls and odds."""

from enum import StrEnum
from typing import NamedTuple

from rules.refusal import Refusal
from rules.torg.charts import Edition
from rules.torg.knacks import KNACKS
from rules.value_type import value_type

DIE_SIDES = 20
EXTRA_DIE_MINIMUM = 10
MAX_BOTCH_FACE = 5
# The highest first d20 that disconnects: for no contradiction, a one-case and a four-case.
CONTRADICTIONS = (0, 1, 4)


class BotchRule(StrEnum):
    """The house rule that selects which 1s require a botch check."""

    CHECK = "check"
    ANY = "any"
    OFF = "off"


class DieKind(StrEnum):
    """The reason that a die is rolled."""

    FIRST = "first"
    AGAIN = "again"
    BOTCH_CHECK = "botch check"
    KNACK = "Knack"
    UP = "Up"
    POSSIBILITY = "Possibility"
    HERO = "Hero"
    DRAMA = "Drama"


SPEND_KINDS = (DieKind.POSSIBILITY, DieKind.HERO, DieKind.DRAMA)


class DieState(NamedTuple):
    """The running state of an action's dice. `lost_die` is the die lost to Stymied.

    `botched` is whether a botch, a mishap or a disconnection has failed the action and ended it.
    """

    die_total: int = 0
    pending_dice: tuple[DieKind, ...] = ()
    botched: bool = False
    lost_die: DieKind | None = None


@value_type
class DieOptions:
    """The options that determine which dice an action rolls.

    With `safe`, a 1 causes no botch check or mishap. A first die at or under `contradiction`
    disconnects, even then.
    """

    edition: Edition = Edition.CLASSIC
    botch: BotchRule = BotchRule.CHECK
    knack: int = 0
    unskilled: bool = False
    ord: bool = False
    up: bool = False
    stymied: bool = False
    safe: bool = False
    contradiction: int = 0

    def is_disconnection(self, state: DieState) -> bool:
        """Return whether the first die of the action that reached `state` disconnected."""
        return state.botched and state.die_total <= self.contradiction

    def is_mishap(self, kind: DieKind, face: int) -> bool:
        is_first_one = self.edition is Edition.ETERNITY and kind is DieKind.FIRST and face == 1
        return is_first_one and not self._is_botch_proof

    def create_initial_state(self) -> DieState:
        knack_dice = (DieKind.KNACK,) if KNACKS[self.knack].has_free_roll else ()
        return DieState(
            pending_dice=(DieKind.FIRST, *knack_dice, *((DieKind.UP,) if self.up else ()))
        )

    def apply_face(self, state: DieState, face: int) -> DieState:
        """Return the state after the next pending die shows `face`."""
        kind, pending_dice = state.pending_dice[0], state.pending_dice[1:]
        die_total = state.die_total + self.get_face_value(kind, face)
        if self._ends_action(kind, face):
            return DieState(die_total, (), True, state.lost_die)
        if kind is not DieKind.BOTCH_CHECK:
            if self._needs_botch_check(kind, face):
                pending_dice = (DieKind.BOTCH_CHECK, *pending_dice)
            elif self._should_roll_again(face):
                pending_dice = (DieKind.AGAIN, *pending_dice)
        return self.queue_dice(DieState(die_total, (), False, state.lost_die), pending_dice)

    def queue_dice(self, state: DieState, dice: tuple[DieKind, ...]) -> DieState:
        """Return `state` with `dice` pending, less the first die if Stymied removes it."""
        if dice and dice[0] is not DieKind.BOTCH_CHECK and self.should_lose_next_die(state):
            return DieState(state.die_total, dice[1:], state.botched, lost_die=dice[0])
        return DieState(state.die_total, dice, state.botched, state.lost_die)

    def should_lose_next_die(self, state: DieState) -> bool:
        return self.stymied and self.edition is Edition.CLASSIC and state.lost_die is None

    def get_face_value(self, kind: DieKind, face: int) -> int:
        """Return the amount that `face` adds to the die total."""
        if kind is DieKind.BOTCH_CHECK:
            return 0
        if kind in (DieKind.FIRST, DieKind.AGAIN) or (
            kind is DieKind.UP and self.edition is Edition.ETERNITY
        ):
            return face
        return max(face, EXTRA_DIE_MINIMUM)

    def _should_roll_again(self, face: int) -> bool:
        if face == DIE_SIDES:
            return not (self.unskilled or self.ord)
        return face == 10 and not (self.unskilled and self.ord)

    def _needs_botch_check(self, kind: DieKind, face: int) -> bool:
        if face != 1 or self.edition is Edition.ETERNITY or self._is_botch_proof:
            return False
        return self.botch is BotchRule.ANY or (
            self.botch is BotchRule.CHECK and kind is DieKind.FIRST
        )

    def _ends_action(self, kind: DieKind, face: int) -> bool:
        if kind is DieKind.BOTCH_CHECK:
            return face <= MAX_BOTCH_FACE
        return (kind is DieKind.FIRST and face <= self.contradiction) or self.is_mishap(kind, face)

    @property
    def _is_botch_proof(self) -> bool:
        return self.safe or KNACKS[self.knack].is_botch_proof


def validate_contradiction(contradiction: int) -> None:
    if contradiction not in CONTRADICTIONS:
        raise Refusal(f"`contradiction` is 1 or 4, or 0 for none, not {contradiction}.")
