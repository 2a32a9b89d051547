"""A fast path for exploding dice whose only other modifiers are keeps or a score."""

import math
from collections.abc import Sequence

from rules.dice.probability import distribution
from rules.dice.probability import plan as plans
from rules.dice.probability.distribution import Weights
from rules.dice.probability.order_statistics import get_kept_ranks, sum_ranked_dice
from rules.dice.probability.plan import (
    PYTHON_STEP_SECONDS,
    ComputationPlan,
    check_time_estimate,
    estimate_multiply_seconds,
)
from rules.dice.probability.term import Term, plan_ranked_sum
from rules.dice.syntax_tree import Explode, ExplosionStyle, Keep


def supports_term(term: Term) -> bool:
    """Return whether `plan_explosions` applies. With keeps, the top faces must explode."""
    rule, rest = next(iter(term.modifiers), None), term.modifiers[1:]
    if not isinstance(rule, Explode) or not all(isinstance(modifier, Keep) for modifier in rest):
        return False
    if rule.style is not ExplosionStyle.EXPLODE and (rest or term.score):
        return False
    return not rest or _explodes_on_highest_faces(term)


def _explodes_on_highest_faces(term: Term) -> bool:
    rule, face_count = term.explode_rule, term.exploding_face_count
    assert rule
    return rule.condition.count_matching_faces(term.faces[-face_count:]) == face_count


def plan_explosions(term: Term) -> ComputationPlan:
    """Plan `term` by conditioning on the number of explosions.

    A finished pool has `term.dice_count` dice that did not explode, and some that did. Given how
    many did, the two groups are independent pools of identical dice.
    """
    rule, faces, sides = term.explode_rule, term.faces, len(term.faces)
    assert rule
    keeps = [modifier for modifier in term.modifiers if isinstance(modifier, Keep)]
    exploding_count = term.exploding_face_count
    max_explosions = _find_max_explosions(term)

    def compute_weights() -> Weights:
        condition = rule.condition.resolve_top_face(faces)
        non_exploding_die, exploding_die = (
            {face: 1 for face in faces if (face in condition) == matches}
            for matches in (False, True)
        )
        get_contribution = None
        if term.score and keeps:
            get_contribution = term.build_stream(()).get_contribution
        elif term.score:
            # Nothing ranks the faces, so each can be replaced with its score.
            non_exploding_die = distribution.map_outcomes(non_exploding_die, term.score.get_score)
            exploding_die = distribution.map_outcomes(exploding_die, term.score.get_score)
        # Pools that keep the same ranks of non-exploding dice share one computation of their sum.
        parts_by_ranks: dict[range, list[tuple[int, Weights]]] = {}
        remaining_weight = sides ** (term.dice_count + max_explosions)
        for explosion_count in range(max_explosions + 1):
            weight = (
                math.comb(term.dice_count + explosion_count - 1, explosion_count)
                * (sides - exploding_count) ** term.dice_count
            )
            weight = (
                remaining_weight
                if explosion_count == max_explosions
                else weight
                * exploding_count**explosion_count
                * sides ** (max_explosions - explosion_count)
            )
            remaining_weight -= weight
            ranks = get_kept_ranks(keeps, term.dice_count + explosion_count)
            exploding_ranks = range(
                min(ranks.start, explosion_count), min(ranks.stop, explosion_count)
            )
            non_exploding_ranks = range(
                max(ranks.start - explosion_count, 0), max(ranks.stop - explosion_count, 0)
            )
            total = sum_ranked_dice(
                exploding_die, explosion_count, exploding_ranks, get_contribution
            )
            if penalty := explosion_count * rule.get_extra_die_value(0):
                total = distribution.add_distributions(total, {penalty: 1})
            parts_by_ranks.setdefault(non_exploding_ranks, []).append((weight, total))
        return distribution.mix_distributions(
            (
                sum(weight for weight, _ in parts),
                distribution.add_distributions(
                    sum_ranked_dice(
                        non_exploding_die, term.dice_count, non_exploding_ranks, get_contribution
                    ),
                    distribution.mix_distributions(parts),
                ),
            )
            for non_exploding_ranks, parts in parts_by_ranks.items()
        )

    return _estimate_explosions(term, keeps, max_explosions)._replace(
        run=compute_weights, is_truncated=True
    )


def _find_max_explosions(term: Term) -> int:
    """Return a number of explosions that is exceeded with probability below `term.tail`."""
    chance, dice_count = term.exploding_face_count / len(term.faces), term.dice_count
    explosion_count = int(dice_count * chance / (1 - chance)) + 1
    while True:
        check_time_estimate(explosion_count * 100 * PYTHON_STEP_SECONDS)
        ratio = chance * (dice_count + explosion_count) / (explosion_count + 1)
        log_probability = (
            math.lgamma(dice_count + explosion_count)
            - math.lgamma(dice_count)
            - math.lgamma(explosion_count + 1)
        )
        log_probability += dice_count * math.log1p(-chance) + explosion_count * math.log(chance)
        # Beyond the mean, the probabilities decrease faster than a geometric series.
        if log_probability - math.log1p(-ratio) < math.log(term.tail):
            return explosion_count
        explosion_count += 1 + explosion_count // 50


def _estimate_explosions(term: Term, keeps: Sequence[Keep], max_explosions: int) -> ComputationPlan:
    faces, unmodified_term = term.faces, term._replace(modifiers=())
    exploding_count = term.exploding_face_count
    ranks = get_kept_ranks(keeps, term.dice_count + max_explosions)
    bits = (term.dice_count + max_explosions) * math.log2(len(faces))
    # Unless the exploding faces are the highest, assume that they span the entire die.
    spread = 1 if exploding_count == 1 or _explodes_on_highest_faces(term) else len(faces)
    non_exploding_die = plans.plan_fair_die(faces)
    exploding_die = plans.plan_fair_die(faces[-max(exploding_count, spread) :])
    non_exploding_sum = plan_ranked_sum(
        unmodified_term, non_exploding_die, get_kept_ranks(keeps, term.dice_count), ()
    )
    exploding_sum = plan_ranked_sum(
        unmodified_term._replace(dice_count=max_explosions),
        exploding_die,
        get_kept_ranks(keeps, max_explosions),
        (),
    )
    low, high = (-1, 1) if term.score else (min(faces[0] - 1, 0), faces[-1])
    span = (high - low) * len(ranks) + 1
    sum_count = (
        min(max_explosions, len(ranks)) + 1
        if keeps and get_kept_ranks(keeps, term.dice_count) != range(term.dice_count)
        else 1
    )
    exploding_mixture = ComputationPlan(
        0, span, min(span, max_explosions * exploding_sum.size), bits, 0, dict
    )
    convolution_seconds = (
        non_exploding_sum.size
        * exploding_mixture.size
        * (PYTHON_STEP_SECONDS + estimate_multiply_seconds(bits, non_exploding_sum.bits))
    )
    convolution_seconds = (
        min(
            convolution_seconds,
            plans.estimate_convolution_seconds(non_exploding_sum, exploding_mixture),
        )
        if exploding_mixture.is_dense
        else convolution_seconds
    )
    seconds = max_explosions * (
        60 * PYTHON_STEP_SECONDS
        + exploding_sum.seconds / 2
        + exploding_sum.size * estimate_multiply_seconds(bits, bits) / 2
    )
    seconds += (
        sum_count * non_exploding_sum.seconds
        + min(sum_count, 3) * convolution_seconds
        + span * sum_count * estimate_multiply_seconds(bits, bits)
    )
    return ComputationPlan(
        low * len(ranks), high * len(ranks), span, 2 * bits, check_time_estimate(seconds), dict
    )
