"""Arithmetic on distributions, which map each outcome to an integer weight."""

import math
import struct
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from io import BytesIO
from itertools import accumulate, chain, repeat
from operator import add, mul, sub
from typing import Any

# Outcomes are ints, except for Fractions inside the argument of a rounding function.
type Weights = Mapping[Any, int]

# With fewer terms than this, adding shifted copies is faster than one large multiplication.
SPARSE_TERM_LIMIT = 24
# Weights that fit a machine word pack in one call, so short polynomials are always multiplied.
WORD_BYTES = 8
_SHORT_POLYNOMIAL_LENGTH = 200
# A packed power is faster than Miller's recurrence below this many bytes for each face of the die.
_MAX_POWER_BYTES_PER_FACE = 500


def mix_distributions[T: Hashable](
    parts: Iterable[tuple[int, Mapping[T, int]]],
) -> dict[T, int]:
    """Return the mixture of `parts`, each a pair of a weight and a distribution."""
    parts_by_id: dict[int, list[Any]] = {}
    for weight, part in parts:
        parts_by_id.setdefault(id(part), [0, part])[0] += weight
    total_weights = [sum(part.values()) for _, part in parts_by_id.values()]
    common_denominator = math.lcm(*set(total_weights))
    mixture: dict[T, int] = defaultdict(int)
    for (weight, part), total in zip(parts_by_id.values(), total_weights, strict=True):
        scale = weight * (common_denominator // total)
        for outcome, outcome_weight in part.items():
            mixture[outcome] += scale * outcome_weight
    return mixture


def map_outcomes[T: Hashable, R: Hashable](
    weights: Mapping[T, int], function: Callable[[T], R]
) -> dict[R, int]:
    """Return the distribution of `function(outcome)`."""
    result: dict[R, int] = defaultdict(int)
    for outcome, weight in weights.items():
        result[function(outcome)] += weight
    return result


def reduce_weights(weights: Weights) -> Weights:
    """Return the same distribution in lowest terms, so that its powers have fewer digits."""
    divisor = math.gcd(*weights.values())
    return {outcome: weight // divisor for outcome, weight in weights.items()}


def combine_pairwise(
    left: Weights, right: Weights, operation: Callable[[Any, Any], Any]
) -> Weights:
    """Return the distribution of `operation`, by evaluating every pair of outcomes."""
    result: dict[Any, int] = defaultdict(int)
    for right_value, right_weight in right.items():
        for left_value, left_weight in left.items():
            result[operation(left_value, right_value)] += left_weight * right_weight
    return result


def compute_extremum(left: Weights, right: Weights, highest: bool) -> Weights:
    """Return the distribution of the maximum of two outcomes, or else of the minimum."""
    result, left_cumulative, right_cumulative, previous_weight = {}, 0, 0, 0
    for value in sorted({*left, *right}, reverse=not highest):
        left_cumulative += left.get(value, 0)
        right_cumulative += right.get(value, 0)
        if cumulative_weight := left_cumulative * right_cumulative:
            result[value], previous_weight = cumulative_weight - previous_weight, cumulative_weight
    return result


def add_distributions(left: Weights, right: Weights) -> Weights:
    """Return the distribution of the sum of two independent outcomes."""
    if len(left) < len(right):
        left, right = right, left
    if len(right) == 1:
        (shift,) = right
        return {value + shift: weight * right[shift] for value, weight in left.items()}
    if not is_dense(left) or not is_dense(right):
        return combine_pairwise(left, right, add)
    return from_coefficients(
        min(left) + min(right), multiply_polynomials(to_coefficients(left), to_coefficients(right))
    )


def sum_repeats(weights: Weights, repeat_count: int) -> Weights:
    """Return the distribution of the sum of `repeat_count` independent outcomes."""
    if repeat_count <= 1:
        return weights if repeat_count else {0: 1}
    if len(weights) == 1:
        return {value * repeat_count: weight**repeat_count for value, weight in weights.items()}
    if not is_dense(weights):
        half = sum_repeats(weights, repeat_count // 2)
        doubled = add_distributions(half, half)
        return add_distributions(doubled, weights) if repeat_count % 2 else doubled
    return from_coefficients(
        min(weights) * repeat_count, _raise_polynomial(to_coefficients(weights), repeat_count)
    )


def is_dense(weights: Weights) -> bool:
    """Return whether the outcomes are integers that fill over 1/16 of their range."""
    return max(weights) - min(weights) < 16 * len(weights) and {*map(type, weights)} == {int}


def to_coefficients(weights: Weights) -> list[int]:
    """Return the weight of every integer from the lowest outcome to the highest."""
    return [*map(weights.get, range(min(weights), max(weights) + 1), repeat(0))]


def from_coefficients(lowest: int, coefficients: list[int]) -> dict[int, int]:
    """Return the distribution whose weights, from `lowest` up, are `coefficients`."""
    pairs = zip(range(lowest, lowest + len(coefficients)), coefficients, strict=True)
    return (
        dict(pairs) if all(coefficients) else {value: weight for value, weight in pairs if weight}
    )


def multiply_polynomials(left: list[int], right: list[int]) -> list[int]:
    """Convolve two coefficient lists. Fastest if `right` is short or mostly constant."""
    if right.count(right[0]) == len(right):
        prefix_sums = [*accumulate(chain(left, repeat(0, len(right) - 1)))]
        window_sums = map(sub, prefix_sums, chain(repeat(0, len(right)), prefix_sums), strict=False)
        return [*window_sums] if right[0] == 1 else [*map(mul, window_sums, repeat(right[0]))]
    size, width = len(left) + len(right) - 1, get_packed_width(sum(left) * sum(right))
    if width == WORD_BYTES and size < _SHORT_POLYNOMIAL_LENGTH:
        return unpack_coefficients(
            pack_coefficients(left, width) * pack_coefficients(right, width), width, size
        )
    differences = [*map(sub, right, chain((0,), right), strict=False), -right[-1]]
    term_count, difference_count = (
        len(coefficients) - coefficients.count(0) for coefficients in (right, differences)
    )
    if difference_count < min(term_count, SPARSE_TERM_LIMIT):
        return [*accumulate(_sum_shifted_copies(left, differences))][:size]
    if len(left) < len(right):
        return multiply_polynomials(right, left)
    if term_count < SPARSE_TERM_LIMIT:
        return _sum_shifted_copies(left, right)
    return unpack_coefficients(
        pack_coefficients(left, width) * pack_coefficients(right, width), width, size
    )


def _sum_shifted_copies(left: list[int], right: list[int]) -> list[int]:
    product = [0] * (len(left) + len(right) - 1)
    for shift, scale in enumerate(right):
        if scale:
            span = slice(shift, shift + len(left))
            product[span] = map(add, product[span], map(mul, left, repeat(scale)), strict=False)
    return product


def get_packed_width(max_weight: int) -> int:
    """Return the number of bytes that a packed coefficient needs to hold `max_weight`."""
    return max(WORD_BYTES, max_weight.bit_length() // 8 + 1)


def pack_coefficients(coefficients: list[int], width: int) -> int:
    """Pack `coefficients` into one integer, with `width` bytes for each.

    Adding or multiplying packed integers then adds or multiplies the polynomials.
    """
    if width == WORD_BYTES:
        return int.from_bytes(struct.pack(f"<{len(coefficients)}Q", *coefficients), "little")
    return int.from_bytes(
        b"".join([weight.to_bytes(width, "little") for weight in coefficients]), "little"
    )


def unpack_coefficients(packed: int, width: int, size: int) -> list[int]:
    """Return the `size` coefficients that `pack_coefficients` stored in `packed`."""
    if width == WORD_BYTES:
        return [*struct.unpack(f"<{size}Q", packed.to_bytes(width * size, "little"))]
    # Big-endian is the default byte order, so `map` can call `from_bytes` directly.
    fields = map(BytesIO(packed.to_bytes(width * size)).read, repeat(width, size))
    return [*map(int.from_bytes, fields)][::-1]


def _raise_polynomial(coefficients: list[int], exponent: int) -> list[int]:
    """Return the coefficients of a polynomial's power, by the fastest of three methods."""
    size = (len(coefficients) - 1) * exponent + 1
    width = get_packed_width(sum(coefficients) ** exponent)
    is_uniform = coefficients.count(coefficients[0]) == len(coefficients)
    if (
        size * width < _SHORT_POLYNOMIAL_LENGTH * WORD_BYTES
        if is_uniform
        else exponent * width < _MAX_POWER_BYTES_PER_FACE
    ):
        return unpack_coefficients(pack_coefficients(coefficients, width) ** exponent, width, size)
    if not is_uniform:
        return _compute_polynomial_power(coefficients, exponent)
    power, scale = _compute_uniform_power(len(coefficients), exponent), coefficients[0] ** exponent
    return power if scale == 1 else [scale * weight for weight in power]


def _compute_uniform_power(sides: int, dice_count: int) -> list[int]:
    """Return the coefficients of (1 + x + … + x^(sides-1))^dice_count, by a recurrence."""
    degree = dice_count * (sides - 1)
    coefficients = [0] * sides + [1]
    for k in range(degree // 2):
        partial_sum = (dice_count + k) * coefficients[-1] + (degree + sides - k) * coefficients[
            -sides - 1
        ]
        coefficients.append(
            (partial_sum - (degree + dice_count + sides - 1 - k) * coefficients[-sides]) // (k + 1)
        )
    half = coefficients[sides:]
    return half + half[: (degree + 1) // 2][::-1]


def _compute_polynomial_power(coefficients: list[int], repeat_count: int) -> list[int]:
    """Raise a polynomial with a nonzero constant term to a power, by Miller's recurrence."""
    higher_coefficients = coefficients[1:]
    multipliers = [
        (repeat_count + 1) * degree * weight
        for degree, weight in enumerate(higher_coefficients, start=1)
    ]
    power = [coefficients[0] ** repeat_count]
    for k in range(1, repeat_count * len(higher_coefficients) + 1):
        multipliers = [*map(sub, multipliers, higher_coefficients, strict=False)]
        power.append(
            sum(map(mul, multipliers, reversed(power), strict=False)) // (k * coefficients[0])
        )
    return power
