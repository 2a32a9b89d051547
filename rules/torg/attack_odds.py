"""Exact odds of an attack before any spend or soak, using the attack's own rules."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from rules.refusal import Refusal
from rules.sheets.schema import Schema
from rules.torg import groups, interaction, odds
from rules.torg.action import Action
from rules.torg.attack import Attack
from rules.torg.charts import SUCCESS_LEVELS, Edition, get_sufficient_die_total
from rules.torg.damage import BONUS_DIE_SIDES, LAST_ROW_INDEX, sum_bonus_die
from rules.torg.targets import Target

_MAX_BONUS_DAMAGE = 500
# The solution of m = (1 + 2 + 3 + 4 + 5 + (5 + m)) / 6.
_MEAN_BONUS_DIE = 4
_TOO_TOUGH_MESSAGE = "The target's Toughness is too far above the damage to calculate the odds."


class HitChances(NamedTuple):
    """The probabilities of a hit, a wound, and a drop (unconscious, defeated or dead)."""

    hit: Fraction
    wound: Fraction
    drop: Fraction


class AttackOdds(NamedTuple):
    """The probabilities against each target, against at least one, and against all.

    `mean_damages` has each target's mean damage above Toughness, in which a miss counts as 0. It is
    empty for an interaction attack.
    """

    per_target: tuple[HitChances, ...]
    any_target: HitChances
    all_targets: HitChances
    mean_damages: tuple[Fraction, ...]


_MISS_CHANCES = HitChances(Fraction(0), Fraction(0), Fraction(0))


def get_attack_die_total_cap(attack: Attack, action: Action) -> int:
    """Return the die total above which no result changes. Run time grows with it."""
    required_bonus = max(attack.dns) - action.value
    if attack.edition is Edition.ETERNITY:
        return odds.get_cap_for_bonus(required_bonus + max(SUCCESS_LEVELS[attack.edition].values()))
    if attack.damage is None:
        return odds.get_cap_for_bonus(required_bonus + interaction.COLUMN_MIN_MARGINS[-1])
    # From the damage table's last row on, every blow wounds and knocks out.
    last_row_bonus = max(map(attack.get_toughness, attack.targets)) + LAST_ROW_INDEX - attack.damage
    if get_sufficient_die_total(last_row_bonus) > odds.MAX_DIE_TOTAL_CAP:
        raise Refusal(_TOO_TOUGH_MESSAGE)
    return odds.get_cap_for_bonus(
        max(required_bonus + groups.MANY_ON_ONE_MARGINS[-1], last_row_bonus)
    )


def calculate_attack_odds(schema: Schema, attack: Attack, action: Action | None) -> AttackOdds:
    """Return the odds of `attack`, whose modifiers `action` must already include.

    `action` is None for direct damage, which is a hit by 0 with a bonus number of 0.
    """
    excess_bonus = Fraction(0)
    if action:
        die_total_cap = get_attack_die_total_cap(attack, action)
        bonus_chances = odds.calculate_bonus_chances(action, die_total_cap)
        base_margins = [action.value - dn for dn in attack.dns]
        if attack.edition is Edition.CLASSIC and attack.damage is not None:
            # Above the cap every attack hits, and each point of bonus adds one of damage.
            excess_bonus = odds.calculate_excess_bonus(action.die_options, die_total_cap)
    else:
        bonus_chances, base_margins = {0: Fraction(1)}, [0] * len(attack.targets)
    list_chances = (
        _list_eternity_chances if attack.edition is Edition.ETERNITY else _list_classic_chances
    )
    columns = [
        list_chances(
            schema, attack, target, {bonus: base_margin + bonus for bonus in bonus_chances}
        )
        for target, base_margin in zip(attack.targets, base_margins, strict=True)
    ]

    def average_over_bonuses(column: Iterable[HitChances]) -> HitChances:
        return _combine_fields(
            list(column), lambda probabilities: _sum_weighted(probabilities, bonus_chances.values())
        )

    # Targets share the bonus number. Given that number, their bonus dice are independent.
    rows = list(zip(*columns, strict=True))
    return AttackOdds(
        per_target=tuple(map(average_over_bonuses, columns)),
        any_target=average_over_bonuses(
            _combine_fields(
                row,
                lambda probabilities: 1 - prod(1 - probability for probability in probabilities),
            )
            for row in rows
        ),
        all_targets=average_over_bonuses(_combine_fields(row, prod) for row in rows),
        mean_damages=tuple(
            excess_bonus + _calculate_mean_damage(attack, target, base_margin, bonus_chances)
            for target, base_margin in zip(attack.targets, base_margins, strict=True)
            if attack.damage is not None
        ),
    )


def _calculate_mean_damage(
    attack: Attack, target: Target, base_margin: int, bonus_chances: Mapping[int, Fraction]
) -> Fraction:
    """Return the mean damage above the Toughness of `target`, over `bonus_chances`."""
    mean = Fraction(0)
    for bonus, chance in bonus_chances.items():
        margin = base_margin + bonus
        hit = attack.resolve_hit(target, margin, bonus if attack.edition is Edition.CLASSIC else 0)
        if hit.is_hit:
            shortfall = attack.get_toughness(target) - hit.damage
            mean += chance * _calculate_mean_excess(attack.count_bonus_dice(margin), shortfall)
    return mean


@lru_cache(maxsize=1024)
def _calculate_mean_excess(dice_count: int, threshold: int) -> Fraction:
    """Return the mean amount by which the sum of `dice_count` bonus dice exceeds `threshold`."""
    # Only with bonus dice does `_MAX_BONUS_DAMAGE` bound `threshold`, and so the loop below.
    if not dice_count:
        return Fraction(max(0, -threshold))
    absorbed = min(0, threshold) + sum(
        _calculate_bonus_damage_chance(dice_count, min_damage)
        for min_damage in range(1, threshold + 1)
    )
    return Fraction(dice_count * _MEAN_BONUS_DIE - absorbed)


def _combine_fields(
    hit_chances: Sequence[HitChances], combine: Callable[[Sequence[Fraction]], Fraction | int]
) -> HitChances:
    return HitChances(
        *(Fraction(combine(probabilities)) for probabilities in zip(*hit_chances, strict=True))
    )


def _sum_weighted(chances: Iterable[Fraction], weights: Iterable[Fraction]) -> Fraction | int:
    return sum(chance * weight for chance, weight in zip(chances, weights, strict=True) if chance)


def _evaluate_hit(
    schema: Schema, attack: Attack, target: Target, margin: int, bonus_damage: int
) -> HitChances:
    blow = attack.resolve_hit(target, margin, bonus_damage).blow
    if blow is None:
        return _MISS_CHANCES
    return HitChances(
        Fraction(1),
        Fraction(blow.wounds > 0),
        Fraction(target.health.apply_blow(schema, blow).is_incapacitated),
    )


def _list_classic_chances(
    schema: Schema, attack: Attack, target: Target, margins: dict[int, int]
) -> list[HitChances]:
    return [
        _evaluate_hit(schema, attack, target, margin, bonus) for bonus, margin in margins.items()
    ]


def _list_eternity_chances(
    schema: Schema, attack: Attack, target: Target, margins: dict[int, int]
) -> list[HitChances]:
    if attack.damage is None:
        return [_evaluate_hit(schema, attack, target, margin, 0) for margin in margins.values()]
    # Eternity's results are monotonic in damage, so each has a threshold that bisection finds.
    damage_range = range(_MAX_BONUS_DAMAGE)
    min_wound_damage = bisect_left(
        damage_range,
        Fraction(1),
        key=lambda damage: _evaluate_hit(schema, attack, target, 0, damage).wound,
    )
    min_drop_damage = bisect_left(
        damage_range,
        Fraction(1),
        key=lambda damage: _evaluate_hit(schema, attack, target, 0, damage).drop,
    )
    if max(min_wound_damage, min_drop_damage) not in damage_range:
        raise Refusal(_TOO_TOUGH_MESSAGE)
    dice_counts = (
        None if margin < 0 else attack.count_bonus_dice(margin) for margin in margins.values()
    )
    return [
        _MISS_CHANCES
        if dice_count is None
        else HitChances(
            Fraction(1),
            _calculate_bonus_damage_chance(dice_count, min_wound_damage),
            _calculate_bonus_damage_chance(dice_count, min_drop_damage),
        )
        for dice_count in dice_counts
    ]


@lru_cache(maxsize=8192)
def _calculate_bonus_damage_chance(dice_count: int, min_damage: int) -> Fraction:
    """Return the probability that `dice_count` bonus dice add at least `min_damage`."""
    if min_damage <= 0 or not dice_count:
        return Fraction(min_damage <= 0)
    chances_by_face = [
        _calculate_bonus_damage_chance(
            dice_count if face == BONUS_DIE_SIDES else dice_count - 1,
            min_damage - sum_bonus_die((face,)),
        )
        for face in range(1, BONUS_DIE_SIDES + 1)
    ]
    return sum(chances_by_face, Fraction(0)) / BONUS_DIE_SIDES
