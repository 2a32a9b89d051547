"""Damage that is ordinary dice notation, such as `1d8+4`."""

from collections.abc import Mapping
from typing import override

from rules.damage.model import Damage, DamageModel, DamageRoll, Grade
from rules.dice import NameResolver, Source, parse_notation
from rules.dice.pool import Pool
from rules.dice.probability.calculator import OddsCalculator
from rules.dice.probability.distribution import map_outcomes
from rules.dice.roller import roll_request
from rules.dice.syntax_tree import Request
from rules.refusal import Refusal
from rules.value_type import value_type

_MAX_DISPLAYED_DICE = 20


def parse_damage_notation(text: str, names: NameResolver | None = None) -> Request:
    """Parse `text` as one total. Words after it, such as `fire`, are its comment."""
    request = parse_notation(text, names)
    if request.subrequests or request.repeats > 1 or request.compare:
        raise Refusal(
            "Damage is one total, such as `2d6+3`, with no repeat, comparison or second roll."
        )
    return request


@value_type(slots=False)
class DiceDamage(DamageModel):
    """The total of `request`, and at least 0. A critical hit rolls any `critical_request`."""

    request: Request
    critical_request: Request | None = None

    def _get_request(self, grade: Grade) -> Request:
        return (grade is Grade.CRITICAL and self.critical_request) or self.request

    @override
    def roll_damage(self, dice: Source, grade: Grade) -> DamageRoll:
        request = self._get_request(grade)
        (result,) = roll_request(request, dice).repeat_results
        terms = (
            f" [{_format_pool(pool)}]{suffix}"
            for pool, suffix in zip(result.pools, request.layout[1:], strict=True)
        )
        breakdown = "".join([request.layout[0], *terms]).strip()
        total = max(0, result.total)
        summary = f"{total} {self.request.comment}" if self.request.comment else ""
        return DamageRoll(Damage(total), breakdown, summary)

    @override
    def compute_distribution(self, grade: Grade) -> Mapping[Damage, int]:
        weights = OddsCalculator(self._get_request(grade)).compute_odds().weights
        return map_outcomes(weights, lambda total: Damage(max(0, total)))

    @override
    def estimate_seconds(self, grade: Grade) -> float:
        return OddsCalculator(self._get_request(grade)).seconds


def _format_pool(pool: Pool) -> str:
    """Format the dice of `pool`, with each dropped die in parentheses."""
    dropped_indices = set(pool.dropped_indices)
    dice = [
        f"({value})" if index in dropped_indices else str(value)
        for index, value in enumerate(pool.values[:_MAX_DISPLAYED_DICE])
    ]
    omitted_count = len(pool.values) - len(dice)
    return ", ".join(dice) + (f", … {omitted_count:,} more" if omitted_count else "")
