"""The general algorithm, which passes dice through the modifiers one at a time.

A keep modifier buffers the best dice so far, and flushes them at the end. A drop modifier buffers
the worst, and forwards the others. A state is the content of every buffer, and the running total.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

from rules.dice.probability.distribution import (
    Weights,
    add_distributions,
    map_outcomes,
    mix_distributions,
    reduce_weights,
)
from rules.dice.syntax_tree import Bound, Explode, ExplosionStyle, Keep, Modifier, Reroll, Score

type Buffers = tuple[tuple[int, ...], ...]
type States = Mapping[tuple[Buffers, int], int]


class ModifierStream:
    """Computes the distribution of dice that pass through a sequence of modifiers.

    `depth` is the maximum number of extra dice that one explosion can add.
    """

    def __init__(
        self, modifiers: Sequence[Modifier], score: Score | None, faces: range, depth: int
    ) -> None:
        self._modifiers = modifiers
        self._score = score
        self._faces = faces
        self._max_depth = depth
        self._empty_buffers: Buffers = ((),) * len(modifiers)
        # Cached per instance, so the caches are freed with it. `mix_distributions` merges shared
        # results.
        self._feed_value = cache(self._apply_modifier)
        self._feed_reroll = cache(self._apply_reroll)
        self._feed_extra_dice = cache(self._apply_explosion)
        self._get_compound_sum = cache(self._compute_compound_sum)

    def get_contribution(self, value: int) -> Weights:
        """Return the distribution of what a die of `value` adds. Requires no keep or drop."""
        return map_outcomes(self._feed_value(0, value, self._empty_buffers), lambda state: state[1])

    def compute_total(self, dice: Iterable[Weights]) -> Weights:
        """Return the distribution of the total of `dice` after all the modifiers."""
        states: States = {(self._empty_buffers, 0): 1}
        for die in dice:
            states = _advance_states(states, partial(self._feed_die, 0, die))
        for stage, modifier in enumerate(self._modifiers):
            if isinstance(modifier, Keep):
                states = _advance_states(states, partial(self._flush_buffer, stage, modifier))
        return reduce_weights(map_outcomes(states, lambda state: state[1]))

    def _feed_die(self, stage: int, die: Weights, buffers: Buffers) -> States:
        if stage == len(self._modifiers):
            totals = map_outcomes(die, self._score.get_score) if self._score else die
            return {(buffers, total): weight for total, weight in totals.items()}
        return mix_distributions(
            (weight, self._feed_value(stage, value, buffers)) for value, weight in die.items()
        )

    def _apply_modifier(self, stage: int, value: int, buffers: Buffers) -> States:
        if stage == len(self._modifiers):
            return self._feed_die(stage, {value: 1}, buffers)
        modifier = self._modifiers[stage]
        if isinstance(modifier, Keep):
            return self._buffer_value(stage, modifier, value, buffers)
        if isinstance(modifier, Bound):
            return self._feed_value(stage + 1, modifier.clamp_value(value), buffers)
        if value not in modifier.condition.resolve_top_face(self._faces):
            return self._feed_value(stage + 1, value, buffers)
        if isinstance(modifier, Reroll):
            return self._feed_reroll(stage, modifier, buffers)
        if modifier.style is ExplosionStyle.COMPOUND:
            extra_weights = self._get_compound_sum(modifier)
            return self._feed_die(
                stage + 1,
                {value + extra_sum: weight for extra_sum, weight in extra_weights.items()},
                buffers,
            )
        return _advance_states(
            self._feed_value(stage + 1, value, buffers),
            partial(self._feed_extra_dice, stage, modifier, 1),
        )

    def _buffer_value(self, stage: int, keep: Keep, value: int, buffers: Buffers) -> States:
        buffer = sorted((*buffers[stage], value), reverse=keep.highest != keep.drop)
        evicted_value = buffer.pop() if len(buffer) > keep.number else None
        buffers = (*buffers[:stage], tuple(buffer), *buffers[stage + 1 :])
        return (
            self._feed_value(stage + 1, evicted_value, buffers)
            if keep.drop and evicted_value is not None
            else {(buffers, 0): 1}
        )

    def _flush_buffer(self, stage: int, keep: Keep, buffers: Buffers) -> States:
        states: States = {((*buffers[:stage], (), *buffers[stage + 1 :]), 0): 1}
        for value in () if keep.drop else buffers[stage]:
            states = _advance_states(states, partial(self._feed_value, stage + 1, value))
        return states

    def _apply_reroll(self, stage: int, rule: Reroll, buffers: Buffers) -> States:
        faces = (face for face in self._faces if rule.once or face not in rule.condition)
        return self._feed_die(stage + 1, dict.fromkeys(faces, 1), buffers)

    def _apply_explosion(self, stage: int, rule: Explode, depth: int, buffers: Buffers) -> States:
        condition = rule.condition.resolve_top_face(self._faces)
        feed_next_die = partial(self._feed_extra_dice, stage, rule, depth + 1)
        states_by_face = [
            (face, self._feed_value(stage + 1, rule.get_extra_die_value(face), buffers))
            for face in self._faces
        ]
        exploding_parts = [
            (1, states)
            for face, states in states_by_face
            if face in condition and depth < self._max_depth
        ]
        final_parts = [
            (1, states)
            for face, states in states_by_face
            if face not in condition or not exploding_parts
        ]
        return mix_distributions(
            [
                *final_parts,
                (
                    len(exploding_parts),
                    _advance_states(mix_distributions(exploding_parts), feed_next_die),
                ),
            ]
            if exploding_parts
            else final_parts
        )

    def _compute_compound_sum(self, rule: Explode) -> Weights:
        """Return the distribution of the sum of the extra dice from one explosion."""
        condition = rule.condition.resolve_top_face(self._faces)
        exploding_die = {face: 1 for face in self._faces if face in condition}
        final_faces = [face for face in self._faces if face not in condition]
        sums: dict[int, int] = defaultdict(int)
        exploded_sums: Weights = {0: 1}
        for remaining_depth in reversed(range(max(self._max_depth, 1))):
            # The dice that are never rolled count with every face. At the limit, any face is final.
            final_die = dict.fromkeys(
                final_faces if remaining_depth else self._faces, len(self._faces) ** remaining_depth
            )
            for total, weight in add_distributions(exploded_sums, final_die).items():
                sums[total] += weight
            exploded_sums = add_distributions(exploded_sums, exploding_die)
        return sums


def _advance_states(states: States, step: Callable[[Buffers], States]) -> States:
    """Apply `step` to the buffers of every state, and add its outcome to the total."""
    transitions = {buffers: step(buffers) for buffers in {buffers for buffers, _ in states}}
    total_weights = {buffers: sum(outcomes.values()) for buffers, outcomes in transitions.items()}
    common_denominator = math.lcm(*set(total_weights.values()))
    result: dict[tuple[Buffers, int], int] = defaultdict(int)
    for (buffers, total), weight in states.items():
        scale = weight * (common_denominator // total_weights[buffers])
        for (next_buffers, increment), transition_weight in transitions[buffers].items():
            result[next_buffers, total + increment] += scale * transition_weight
    return result
