"""An attack: one roll, and its result against each target."""

from dataclasses import replace
from typing import NamedTuple, Self

from rules import limits
from rules.dice import Source
from rules.torg import groups
from rules.torg.action import RolledAction
from rules.torg.charts import Edition, get_success_level
from rules.torg.damage import (
    BONUS_DICE_BY_LEVEL,
    BonusDie,
    get_damage_blow,
    roll_bonus_die,
    sum_bonus_die,
    validate_bonus_dice,
)
from rules.torg.damage_result import MISS, Blow
from rules.torg.interaction import find_interaction_skill, get_interaction_blow
from rules.torg.targets import Target
from rules.value_type import value_type

MAX_TARGETS = groups.MAX_GROUP_SIZE


class Hit(NamedTuple):
    """An attack's result against one target.

    `blow` is None for a miss. `attackers` is the number of group members who hit.
    """

    level: str
    margin: int
    blow: Blow | None = None
    damage: int = 0
    attackers: int = 0
    bonus_dice: tuple[BonusDie, ...] = ()

    @property
    def is_hit(self) -> bool:
        return self.blow is not None


@value_type
class Attack:
    """An attack's inputs, apart from its d20s. `damage` is None for an interaction attack.

    Roll an action built with `modifiers` and one of `dns`. After the roll and after each change to
    it, keep the attack that `roll_bonus_dice` returns. `resolve_hits` then gives the results.
    `bonus_dice` is the number that the damage itself has, as in `14+1BD`. With no
    `skill` there is no roll to hit: use `roll_direct_damage` instead.
    """

    edition: Edition
    skill: str
    targets: tuple[Target, ...]
    damage: int | None = None
    ap: int = 0
    count: int = 1
    actions: int = 1
    bonus_dice: int = 0
    # The bonus dice rolled so far, per target.
    drawn: tuple[tuple[BonusDie, ...], ...] = ()

    def __post_init__(self) -> None:
        limits.require_condition(self.targets, "An attack needs a target.")
        limits.check_count(len(self.targets), MAX_TARGETS, "targets")
        limits.check_range(self.count, self.actions, min_value=1, max_value=groups.MAX_GROUP_SIZE)
        limits.check_range(self.ap)
        validate_bonus_dice(self.edition, self.bonus_dice)
        limits.require_condition(
            len(self.drawn) in (0, len(self.targets)),
            "An attack's bonus dice do not match its targets.",
        )
        limits.require_condition(
            self.damage is not None or find_interaction_skill(self.edition, self.skill),
            "An attack needs a damage value, or an interaction skill.",
        )

    @property
    def is_direct(self) -> bool:
        """Whether it is damage with no roll to hit, such as a fall."""
        return not self.skill

    @property
    def modifiers(self) -> dict[str, int]:
        """The attack's non-zero roll modifiers, by name."""
        modifiers = {f"group of {self.count}": groups.get_group_modifier(self.edition, self.count)}
        if self.edition is Edition.ETERNITY:
            modifiers[f"{self.actions} actions"] = groups.MULTI_ACTION_MODIFIER * (self.actions - 1)
            modifiers[f"{len(self.targets)} targets"] = groups.MULTI_ACTION_MODIFIER * (
                len(self.targets) - 1
            )
            modifiers["Vulnerable"] = self._shared_vulnerability
        return {name: amount for name, amount in modifiers.items() if amount}

    @property
    def dns(self) -> tuple[int, ...]:
        """The total required to hit each target. The attack is the first of its actions."""
        if self.edition is Edition.ETERNITY:
            shared_vulnerability = self._shared_vulnerability
            return tuple(
                target.defence - target.health.vulnerability + shared_vulnerability
                for target in self.targets
            )
        is_multi_action = len(self.targets) > 1 or self.actions > 1
        return tuple(
            target.defence
            + (groups.get_multi_action_dn_increase(position) if is_multi_action else 0)
            for position, target in enumerate(self.targets, start=1)
        )

    @property
    def _shared_vulnerability(self) -> int:
        # One total applies to all targets, so any extra vulnerability lowers that target's DN.
        return min(target.health.vulnerability for target in self.targets)

    def get_toughness(self, target: Target) -> int:
        """Return the Toughness of `target` against this attack, including armour."""
        if self.edition is Edition.ETERNITY:
            return target.toughness + target.armour - min(self.ap, max(0, target.armour))
        target_count = 1 if self.is_direct else len(self.targets)
        multi_target_modifier = groups.get_group_modifier(self.edition, target_count)
        return target.toughness + target.armour + multi_target_modifier

    def count_bonus_dice(self, margin: int) -> int:
        """Return the number of Eternity bonus dice of a hit by `margin`, with the weapon's."""
        if self.edition is Edition.CLASSIC or self.damage is None or margin < 0:
            return 0
        return self.bonus_dice + BONUS_DICE_BY_LEVEL.get(get_success_level(self.edition, margin), 0)

    def roll_bonus_dice(self, rolled_action: RolledAction, source: Source) -> Self:
        """Return the attack with any newly earned bonus dice rolled. Earlier dice are kept."""
        dice_by_target = []
        for dn, dice in zip(self.dns, self._bonus_dice_by_target, strict=True):
            earned_count = (
                0
                if rolled_action.tally.botched
                else self.count_bonus_dice(rolled_action.total - dn)
            )
            dice_by_target.append(
                (*dice, *(roll_bonus_die(source) for _ in range(earned_count - len(dice))))
            )
        return replace(self, drawn=tuple(dice_by_target))

    def resolve_hits(self, rolled_action: RolledAction) -> tuple[Hit, ...]:
        """Return the result against each target, in target order."""
        hits = []
        for target, dn, target_dice in zip(
            self.targets, self.dns, self._bonus_dice_by_target, strict=True
        ):
            margin = rolled_action.total - dn
            if rolled_action.tally.botched:
                hits.append(Hit(rolled_action.outcome or MISS, margin))
                continue
            dice = target_dice[: self.count_bonus_dice(margin)]
            bonus_damage = (
                rolled_action.bonus
                if self.edition is Edition.CLASSIC
                else sum(map(sum_bonus_die, dice))
            )
            hits.append(self.resolve_hit(target, margin, bonus_damage)._replace(bonus_dice=dice))
        return tuple(hits)

    def roll_direct_damage(self, source: Source) -> tuple[Hit, ...]:
        """Return a hit on each target, with that target's own roll of the bonus dice."""
        hits = []
        for target in self.targets:
            dice = tuple(roll_bonus_die(source) for _ in range(self.bonus_dice))
            hit = self.resolve_hit(target, 0, sum(map(sum_bonus_die, dice)))
            hits.append(hit._replace(bonus_dice=dice))
        return tuple(hits)

    def resolve_hit(self, target: Target, margin: int, bonus_damage: int) -> Hit:
        """Return the result against `target`.

        `bonus_damage` is the bonus number in classic, or the sum of the bonus dice in Eternity.
        """
        level = get_success_level(self.edition, margin)
        if margin < 0:
            return Hit(level, margin)
        is_classic = self.edition is Edition.CLASSIC
        attacker_count = groups.count_group_hits(self.count, margin) if is_classic else self.count
        if self.damage is None:
            skill = find_interaction_skill(self.edition, self.skill) or self.skill
            return Hit(
                level, margin, get_interaction_blow(self.edition, skill, margin), 0, attacker_count
            )
        group_bonus = groups.get_group_modifier(self.edition, attacker_count) if is_classic else 0
        damage = self.damage + bonus_damage + group_bonus
        blow = get_damage_blow(
            self.edition, damage - self.get_toughness(target), target.health.is_ord
        )
        return Hit(level, margin, blow, damage, attacker_count)

    @property
    def _bonus_dice_by_target(self) -> tuple[tuple[BonusDie, ...], ...]:
        return self.drawn or ((),) * len(self.targets)
