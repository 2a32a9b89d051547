"""The probability distribution of a request."""

from bisect import bisect_left
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from operator import mul, neg, sub

from rules.dice.probability import plan as plans
from rules.dice.probability.distribution import Weights, add_distributions, map_outcomes
from rules.dice.probability.planner import plan_expression
from rules.dice.syntax_tree import Request
from rules.value_type import value_type

MAX_TAIL_PROBABILITY = 1e-12


@value_type(slots=False)
class Odds:
    """The exact distribution of one repeat's total.

    `weights` maps each total to its integer weight, and `chance` is the probability of passing the
    comparison. `complete` is false for exploding dice: less than 1e-12 of the probability is then
    assigned to the total at which the explosions were truncated.
    """

    weights: Weights
    chance: Fraction | None
    complete: bool

    @cached_property
    def totals(self) -> list[int]:
        return sorted(self.weights)

    @cached_property
    def _cumulative_weights(self) -> list[int]:
        return [0, *accumulate(map(self.weights.__getitem__, self.totals))]

    @property
    def mean(self) -> Fraction:
        return Fraction(
            sum(map(mul, self.weights, self.weights.values(), strict=False)),
            sum(self.weights.values()),
        )

    def at_least(self, total: int) -> Fraction:
        """Return the probability of rolling `total` or more."""
        return 1 - Fraction(
            self._cumulative_weights[bisect_left(self.totals, total)], self._cumulative_weights[-1]
        )

    def get_range_probability(self, totals: range) -> float:
        """Return the probability of a total in `totals`, as a float for charts."""
        start, stop = (
            self._cumulative_weights[bisect_left(self.totals, end)]
            for end in (totals.start, totals.stop)
        )
        return (stop - start) / self._cumulative_weights[-1]

    def get_central_range(self, tail_probability: Fraction) -> range:
        """Return the smallest range that excludes at most `tail_probability` on each side."""
        total_weight = self._cumulative_weights[-1]
        tail_weight = total_weight * tail_probability.numerator // tail_probability.denominator
        low, high = (
            self.totals[bisect_left(self._cumulative_weights, cumulative_weight) - 1]
            for cumulative_weight in (tail_weight + 1, total_weight - tail_weight)
        )
        return range(low, high + 1)


class OddsCalculator:
    """Plans the odds of a request, and estimates the computation time in `seconds`.

    Construction is fast, and raises a `Refusal` if the estimate exceeds the limit.
    """

    def __init__(self, request: Request) -> None:
        tail = MAX_TAIL_PROBABILITY / len(request.layout)
        self._total_plan = plan_expression(request.expression, tail)
        combined_plan = self._total_plan
        self._comparison = None
        if request.compare:
            target_plan = plan_expression(request.against, tail)
            combined_plan = plans.plan_binary_operation(self._total_plan, sub, target_plan)
            self._comparison = request.compare, target_plan
        self._is_complete = not combined_plan.is_truncated
        summary_seconds = self._total_plan.size * (
            3 * plans.PYTHON_STEP_SECONDS + 4 * plans.estimate_add_seconds(self._total_plan.bits)
        )
        self.seconds = plans.check_time_estimate(combined_plan.seconds + summary_seconds)

    def compute_odds(self) -> Odds:
        total, chance = self._total_plan.run(), None
        if self._comparison:
            compare, target_plan = self._comparison
            margins = add_distributions(total, map_outcomes(target_plan.run(), neg))
            passing_weight = sum(weight for margin, weight in margins.items() if compare(margin, 0))
            chance = Fraction(passing_weight, sum(margins.values()))
        return Odds(dict(total), chance, self._is_complete)
