"""A Torg action: its skill value, its dice and its total."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from rules import limits
from rules.dice import Source
from rules.refusal import Refusal
from rules.torg.charts import (
    FAILURE,
    GLORY_DIE_TOTAL,
    Edition,
    get_bonus_number,
    get_success_level,
    get_sufficient_die_total,
)
from rules.torg.damage_result import Blow, InteractionEffect
from rules.torg.die import (
    DIE_SIDES,
    SPEND_KINDS,
    DieKind,
    DieOptions,
    DieState,
    validate_contradiction,
)
from rules.torg.knacks import KNACKS
from rules.value_type import value_type

ETERNITY_STYMIED = -2
ETERNITY_VERY_STYMIED = -4
MAX_WOUND_PENALTY = 3
DEFENCE_MINIMUM = 1
BACKLASH_SHOCK = 2
_FOLLOW_UP_DIE_KINDS = (DieKind.AGAIN, DieKind.BOTCH_CHECK)
BOTCH_NAMES = frozendict({Edition.CLASSIC: "botch", Edition.ETERNITY: "mishap"})


def validate_backlash(edition: Edition, backlash: bool) -> None:
    if backlash and edition is Edition.CLASSIC:
        raise Refusal("`backlash` is a rule of Eternity, and this campaign plays classic Torg.")


@value_type
class Action:
    """A skill value, its die options and an optional difficulty number (`dn`).

    `wounds` is the sheet's wound count. `cards` is the sum of the bonuses of played cards.
    With `backlash`, a failure costs shock. `disconnected` is the roller's state before the roll.
    """

    skill: int
    die_options: DieOptions
    dn: int | None = None
    modifier: int = 0
    defence: bool = False
    very_stymied: bool = False
    wounds: int = 0
    cards: int = 0
    backlash: bool = False
    disconnected: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.die_options.knack < len(KNACKS):
            raise Refusal(f"A Knack's level is from 0 to {len(KNACKS) - 1}.")
        limits.check_number(self.skill + self.modifier + self.cards)
        validate_contradiction(self.die_options.contradiction)
        validate_backlash(self.die_options.edition, self.backlash)

    @property
    def allows_spends(self) -> bool:
        return not (self.die_options.ord or self.disconnected)

    @property
    def stymied_modifier(self) -> int:
        if not self.die_options.stymied or self.die_options.edition is Edition.CLASSIC:
            return 0
        return ETERNITY_VERY_STYMIED if self.very_stymied else ETERNITY_STYMIED

    @property
    def wound_modifier(self) -> int:
        if not self.wounds or self.die_options.edition is Edition.CLASSIC:
            return 0
        return -min(self.wounds, MAX_WOUND_PENALTY)

    @property
    def value(self) -> int:
        """The skill value plus all modifiers, before the bonus number is added."""
        return self.skill + self.modifier + self.stymied_modifier + self.wound_modifier + self.cards

    def get_chart_bonus(self, die_total: int) -> int:
        """Return the bonus chart's number for `die_total`."""
        return get_bonus_number(self.die_options.edition, die_total)

    def get_knack_bonus(self, die_total: int) -> int:
        """Return the bonus number for `die_total` after the Knack is applied."""
        return KNACKS[self.die_options.knack].improve_bonus(self.get_chart_bonus(die_total))

    def get_final_bonus(self, die_total: int) -> int:
        """Return the bonus number after the Knack and the active defence minimum."""
        knack_bonus = self.get_knack_bonus(die_total)
        return max(knack_bonus, DEFENCE_MINIMUM) if self.defence else knack_bonus

    def find_min_die_total(self, total: int) -> int:
        """Return the lowest die total with which the action reaches `total`."""
        required_bonus = total - self.value
        candidates = range(1, get_sufficient_die_total(required_bonus) + 1)
        return candidates[bisect_left(candidates, required_bonus, key=self.get_final_bonus)]

    def get_outcome(self, state: DieState) -> str | None:
        """Return the botch name or the success level, or None if there is neither."""
        options, die_total = self.die_options, state.die_total
        # A disconnection ends the roll, so its die total is the first die's face.
        if options.is_disconnection(state) and not options.is_mishap(DieKind.FIRST, die_total):
            return FAILURE
        if state.botched:
            return BOTCH_NAMES[options.edition]
        if self.dn is None:
            return None
        return get_success_level(
            self.die_options.edition, self.value + self.get_final_bonus(die_total) - self.dn
        )

    def roll_dice(self, source: Source) -> RolledAction:
        """Roll the action, including any roll-again and botch check dice."""
        return RolledAction(
            self, (), self.die_options.create_initial_state(), ()
        ).roll_pending_dice(source)


class Die(NamedTuple):
    """One rolled d20 and the reason that it was rolled."""

    kind: DieKind
    face: int


@value_type(slots=False)
class RolledAction:
    """An action with the dice rolled so far."""

    action: Action
    dice: tuple[Die, ...]
    tally: DieState
    spent: tuple[DieKind, ...]

    @property
    def faces(self) -> list[int]:
        return [die.face for die in self.dice]

    @cached_property
    def bonus(self) -> int:
        return self.action.get_final_bonus(self.tally.die_total)

    @property
    def total(self) -> int:
        return self.action.value + self.bonus

    @cached_property
    def margin(self) -> int | None:
        return None if self.action.dn is None else self.total - self.action.dn

    @cached_property
    def outcome(self) -> str | None:
        return self.action.get_outcome(self.tally)

    @property
    def disconnects(self) -> bool:
        return self.action.die_options.is_disconnection(self.tally)

    @property
    def backlash(self) -> Blow | None:
        """The backlash that the roller takes for the current outcome, if any."""
        if not self.action.backlash:
            return None
        if self.action.die_options.is_mishap(*self.dice[0]):
            return Blow(shock=BACKLASH_SHOCK, effects=(InteractionEffect.VERY_STYMIED,))
        return Blow(shock=BACKLASH_SHOCK) if self.outcome == FAILURE else None

    @property
    def glory(self) -> bool:
        return self.tally.die_total >= GLORY_DIE_TOTAL and not self.tally.botched

    @cached_property
    def open_spends(self) -> tuple[DieKind, ...]:
        closed = self.tally.botched or not self.action.allows_spends
        return () if closed else tuple(spend for spend in SPEND_KINDS if spend not in self.spent)

    def validate_spend(self, spend: DieKind) -> None:
        """Raise `Refusal` if `spend` is not available on this roll."""
        if self.tally.botched:
            cause = "disconnection" if self.disconnects else self.outcome
            raise Refusal(f"A {cause} ends the roll: nothing can be spent on it.")
        if self.action.disconnected:
            raise Refusal(f"{spend} cannot be spent on a roll that was made while disconnected.")
        if self.action.die_options.ord:
            raise Refusal("An ord cannot spend Possibilities or cards on a roll.")
        if spend not in self.open_spends:
            raise Refusal(
                f"{spend} has already been spent on this roll, and can be spent only once."
            )

    def apply_spend(self, spend: DieKind, source: Source) -> RolledAction:
        """Return the action after rolling the extra die for `spend`."""
        self.validate_spend(spend)
        tally = self.action.die_options.queue_dice(self.tally, (spend,))
        return RolledAction(self.action, self.dice, tally, (*self.spent, spend)).roll_pending_dice(
            source
        )

    def reroll_favored(self, source: Source) -> RolledAction:
        """Reroll a Favored skill. The reroll can be neither a mishap nor a disconnection."""
        safe_options = replace(self.action.die_options, safe=True, contradiction=0)
        return replace(self.action, die_options=safe_options).roll_dice(source)

    def with_card_bonus(self, amount: int) -> RolledAction:
        return replace(self, action=replace(self.action, cards=self.action.cards + amount))

    def counter_spend(self, spend: DieKind) -> RolledAction:
        """Remove the die of `spend` and its follow-up dice. The spend stays used."""
        retained_dice, is_removing = list[Die](), False
        for die in self.dice:
            is_removing = is_removing if die.kind in _FOLLOW_UP_DIE_KINDS else die.kind is spend
            if not is_removing:
                retained_dice.append(die)
        die_total = sum(self.action.die_options.get_face_value(*die) for die in retained_dice)
        tally = self.tally._replace(
            die_total=die_total, botched=self.tally.botched and not is_removing
        )
        return RolledAction(self.action, tuple(retained_dice), tally, self.spent)

    def roll_pending_dice(self, source: Source) -> RolledAction:
        """Roll until no die is pending."""
        dice, tally = list(self.dice), self.tally
        while tally.pending_dice:
            dice.append(Die(tally.pending_dice[0], source(DIE_SIDES, 1)[0]))
            tally = self.action.die_options.apply_face(tally, dice[-1].face)
        return RolledAction(self.action, tuple(dice), tally, self.spent)
