"""Exact odds for the open-ended d20, using the state machine that rolls it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from rules.refusal import Refusal
from rules.torg.action import Action, RolledAction
from rules.torg.charts import (
    CHART_COLUMNS,
    NAMED_DNS,
    POINTS_PER_BONUS,
    SUCCESS_LEVELS,
    Edition,
    get_bonus_number,
    get_sufficient_die_total,
)
from rules.torg.die import DIE_SIDES, DieKind, DieOptions, DieState
from rules.torg.knacks import KNACKS

MAX_DIE_TOTAL_CAP = 1_000
# One extra roll adds more than this less than once in ten thousand times.
_MAX_SPEND_POINTS = 100
# Caps are rounded up to a multiple of this, so that similar actions share cache entries.
_CAP_GRANULARITY = 20
_DN_OFFSETS = range(-6, 14, 2)


class OddsRow(NamedTuple):
    """The chance of success at one DN, per Knack level and with a Possibility spent."""

    dn: int
    by_knack: tuple[Fraction, ...]
    with_possibility: Fraction | None


class TorgOdds(NamedTuple):
    """The probability of each outcome, and a row for each DN."""

    outcomes: dict[str, Fraction]
    rows: list[OddsRow]


class SpendForecast(NamedTuple):
    """The next success level, and the chance that one spend reaches it.

    `chance` is None if it is too small to be worth calculating.
    """

    level: str
    chance: Fraction | None


def get_die_total_cap(action: Action) -> int:
    """Return the die total above which no outcome changes. Run time grows with it."""
    max_margin = (
        max(SUCCESS_LEVELS[action.die_options.edition].values()) if action.dn is not None else 0
    )
    return get_cap_for_bonus(max(_list_dns(action)) + max_margin - action.value)


def get_cap_for_bonus(bonus: int) -> int:
    """Return the die total cap that covers bonus numbers up to `bonus`."""
    die_total_cap = get_sufficient_die_total(bonus)
    if die_total_cap > MAX_DIE_TOTAL_CAP:
        raise Refusal("That DN is too far above the skill to calculate the odds.")
    return _round_up_cap(die_total_cap)


def calculate_bonus_chances(action: Action, die_total_cap: int) -> dict[int, Fraction]:
    """Return the probability of each bonus number, excluding botches."""
    chances: dict[int, Fraction] = defaultdict(Fraction)
    for state, probability in _calculate_final_states(
        action.die_options, action.die_options.create_initial_state(), die_total_cap
    ).items():
        if not state.botched:
            chances[action.get_final_bonus(state.die_total)] += probability
    return chances


@lru_cache(maxsize=128)
def calculate_excess_bonus(die_options: DieOptions, die_total_cap: int) -> Fraction:
    """Return the part of the mean bonus number that `die_total_cap` omits, excluding botches."""
    initial_state = die_options.create_initial_state()
    final_states = _calculate_final_states(die_options, initial_state, die_total_cap)
    return _calculate_mean_bonus(die_options, initial_state).weighted_sum - sum(
        chance * get_bonus_number(die_options.edition, state.die_total)
        for state, chance in final_states.items()
        if not state.botched
    )


class _MeanBonus(NamedTuple):
    """The `chance` of no botch, and the sum of each such bonus number times its probability."""

    chance: Fraction
    weighted_sum: Fraction


@lru_cache(maxsize=4096)
def _calculate_mean_bonus(die_options: DieOptions, state: DieState) -> _MeanBonus:
    """Return the mean bonus number from `state`, with no cap on the die total.

    Beyond the chart, `POINTS_PER_BONUS` more points always add 1, so each total there reduces to
    one of a few. Rolling again is then a self-transition with a constant gain.
    """
    if state.botched:
        return _MeanBonus(Fraction(0), Fraction(0))
    if not state.pending_dice:
        bonus = get_bonus_number(die_options.edition, state.die_total)
        return _MeanBonus(Fraction(1), Fraction(bonus))
    chance = weighted_sum = Fraction(0)
    exit_face_count = loop_gain = 0
    for step, face_count in _count_transitions(die_options, state.pending_dice, state.lost_die):
        die_total = state.die_total + step.die_total
        gain = max(0, die_total - CHART_COLUMNS[-1]) // POINTS_PER_BONUS
        next_state = step._replace(die_total=die_total - gain * POINTS_PER_BONUS)
        if next_state == state:
            loop_gain += face_count * gain
            continue
        next_mean = _calculate_mean_bonus(die_options, next_state)
        exit_face_count += face_count
        chance += face_count * next_mean.chance
        weighted_sum += face_count * (next_mean.weighted_sum + gain * next_mean.chance)
    chance /= exit_face_count
    return _MeanBonus(chance, (weighted_sum + loop_gain * chance) / exit_face_count)


def calculate_odds(action: Action) -> TorgOdds:
    """Return the outcome probabilities of `action` and its success chance per DN."""
    die_total_cap = get_die_total_cap(action)
    outcomes: dict[str, Fraction] = defaultdict(Fraction)
    for state, chance in _calculate_final_states(
        action.die_options, action.die_options.create_initial_state(), die_total_cap
    ).items():
        if outcome := action.get_outcome(state):
            outcomes[outcome] += chance
    rows = []
    for dn in _list_dns(action):
        knack_variants = [
            replace(action, die_options=replace(action.die_options, knack=level))
            for level in range(len(KNACKS))
        ]
        possibility_chance = (
            None
            if not action.allows_spends
            else _sum_success_chance(action, dn, die_total_cap, with_spend=True)
        )
        rows.append(
            OddsRow(
                dn,
                tuple(
                    _sum_success_chance(variant, dn, die_total_cap, with_spend=False)
                    for variant in knack_variants
                ),
                possibility_chance,
            )
        )
    return TorgOdds(dict(outcomes), rows)


def calculate_success_chance(action: Action, dn: int) -> Fraction:
    return _sum_success_chance(action, dn, get_die_total_cap(action), with_spend=False)


def forecast_spend(rolled_action: RolledAction) -> SpendForecast | None:
    """Return the chance that one spend reaches the next success level, if applicable."""
    action, margin, state = rolled_action.action, rolled_action.margin, rolled_action.tally
    if action.dn is None or margin is None or not rolled_action.open_spends:
        return None
    for level, min_margin in SUCCESS_LEVELS[action.die_options.edition].items():
        if min_margin > margin:
            shortfall = action.find_min_die_total(action.dn + min_margin) - state.die_total
            return SpendForecast(
                level,
                None
                if shortfall > _MAX_SPEND_POINTS
                else _calculate_spend_chance(
                    action.die_options, state.lost_die, shortfall, _MAX_SPEND_POINTS
                ),
            )
    return None


def _list_dns(action: Action) -> list[int]:
    if action.dn is not None:
        return [action.dn]
    if action.die_options.edition is Edition.ETERNITY:
        return list(NAMED_DNS.values())
    return [action.value + offset for offset in _DN_OFFSETS]


def _sum_success_chance(action: Action, dn: int, die_total_cap: int, with_spend: bool) -> Fraction:
    die_options = action.die_options
    min_die_total = action.find_min_die_total(dn)
    chance = Fraction(0)
    for state, probability in _calculate_final_states(
        die_options, die_options.create_initial_state(), die_total_cap
    ).items():
        if not state.botched and state.die_total >= min_die_total:
            chance += probability
        elif not state.botched and with_spend:
            chance += probability * _calculate_spend_chance(
                die_options, state.lost_die, min_die_total - state.die_total, die_total_cap
            )
    return chance


@lru_cache(maxsize=4096)
def _calculate_spend_chance(
    die_options: DieOptions, lost_die: DieKind | None, points: int, die_total_cap: int
) -> Fraction:
    """Return the probability that one spend adds at least `points` without a botch."""
    final_states = _calculate_final_states(
        die_options,
        die_options.queue_dice(DieState(lost_die=lost_die), (DieKind.POSSIBILITY,)),
        die_total_cap,
    )
    probabilities = (
        probability
        for state, probability in final_states.items()
        if state.die_total >= points and not state.botched
    )
    return sum(probabilities, Fraction(0))


@lru_cache(maxsize=128)
def _calculate_final_states(
    die_options: DieOptions, initial_state: DieState, die_total_cap: int
) -> Mapping[DieState, Fraction]:
    """Return the probability of each final state.

    Totals are clamped to `die_total_cap`, where rolling again is a self-transition.
    """
    active_states: dict[DieState, Fraction] = defaultdict(Fraction, {initial_state: Fraction(1)})
    final_states: dict[DieState, Fraction] = defaultdict(Fraction)
    while active_states:
        # Lowest first, so that all paths into a state are summed before it is expanded.
        state = min(
            active_states, key=lambda candidate: (candidate.die_total, -len(candidate.pending_dice))
        )
        chance = active_states.pop(state)
        if not state.pending_dice:
            final_states[state] += chance
            continue
        transitions = Counter[DieState]()
        for (points, pending_dice, botched, lost_die), face_count in _count_transitions(
            die_options, state.pending_dice, state.lost_die
        ):
            transitions[
                DieState(
                    min(state.die_total + points, die_total_cap), pending_dice, botched, lost_die
                )
            ] += face_count
        chance_per_face = chance / (DIE_SIDES - transitions.pop(state, 0))
        for next_state, face_count in transitions.items():
            (active_states if next_state.pending_dice else final_states)[next_state] += (
                chance_per_face * face_count
            )
    return final_states


@lru_cache(maxsize=512)
def _count_transitions(
    die_options: DieOptions, pending_dice: tuple[DieKind, ...], lost_die: DieKind | None
) -> tuple[tuple[DieState, int], ...]:
    """Return each next state from a total of 0, with the number of faces that reach it.

    Transitions do not depend on the current total.
    """
    initial_state = DieState(pending_dice=pending_dice, lost_die=lost_die)
    return tuple(
        Counter(
            die_options.apply_face(initial_state, face) for face in range(1, DIE_SIDES + 1)
        ).items()
    )


def _round_up_cap(die_total: int) -> int:
    return -(-die_total // _CAP_GRANULARITY) * _CAP_GRANULARITY
