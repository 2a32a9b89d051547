"""The rolled dice of one term, and the effect of each modifier on them."""

from collections.abc import Callable, Sequence

from rules import limits
from rules.dice.syntax_tree import Bound, Explode, ExplosionStyle, Keep, Reroll, Score


class Pool:
    """Every die of a term, in draw order.

    `dropped_indices` lists the indices in `values` of the dice that were dropped or rerolled.
    `original_faces` maps the index of a modified die to the faces that produced its value.
    """

    __slots__ = ("_order", "dropped_indices", "exploded", "original_faces", "score", "values")

    def __init__(self, values: list[int], score: Score | None = None) -> None:
        self.values = values
        self.score = score
        self.dropped_indices: list[int] = []
        self.exploded: Sequence[int] = ()
        self.original_faces: dict[int, list[int]] = {}
        # The indices in pool order, or empty while that equals draw order.
        self._order: Sequence[int] = ()

    @property
    def active_indices(self) -> Sequence[int]:
        """The indices of the dice that count, in pool order: an extra die follows its origin."""
        order = self._order or range(len(self.values))
        if not self.dropped_indices:
            return order
        dropped_indices = {*self.dropped_indices}
        return [index for index in order if index not in dropped_indices]

    def compute_total(self) -> int:
        """Return the sum of the active dice, or of their scores if `score` is set."""
        values = [*map(self.score.get_score, self.values)] if self.score else self.values
        total = sum(values)
        for index in self.dropped_indices:
            total -= values[index]
        return limits.check_number(total)

    def apply_keep(self, rule: Keep) -> None:
        ranked = sorted(self.active_indices, key=self.values.__getitem__, reverse=rule.highest)
        self.dropped_indices += ranked[rule.count_kept(len(ranked)) :]

    def apply_bound(self, rule: Bound) -> None:
        values, original_faces = self.values, self.original_faces
        for index in self.active_indices:
            if (bounded := rule.clamp_value(values[index])) != values[index]:
                original_faces.setdefault(index, [values[index]])
                values[index] = bounded

    def apply_reroll(self, rule: Reroll, draw: Callable[[], int]) -> None:
        """Replace each active die that matches `rule` with a face from `draw`."""
        values, condition = self.values, rule.condition
        matching_values = condition.filter_values(values)
        if not matching_values:
            return
        order = []
        for index in self.active_indices:
            is_rerolled = values[index] in matching_values
            while is_rerolled:
                self.dropped_indices.append(index)
                index = len(values)
                values.append(draw())
                is_rerolled = not rule.once and values[index] in condition
            order.append(index)
        self._order = order

    def apply_explosion(self, rule: Explode, top_face: int, draw: Callable[[], int]) -> None:
        """Add or compound a face from `draw` for each die that matches `rule`."""
        values, condition = self.values, rule.condition
        matching_values = condition.filter_values(values)
        if condition.top_face and top_face in values:
            matching_values.add(top_face)
        if not matching_values:
            return
        order, exploded, original_faces = [], [], self.original_faces
        style = rule.style
        for index in self.active_indices:
            order.append(index)
            is_exploding = values[index] in matching_values
            while is_exploding:
                exploded.append(order[-1])
                face = draw()
                is_exploding = (condition.top_face and face == top_face) or face in condition
                if style is ExplosionStyle.COMPOUND:
                    original_faces.setdefault(index, [values[index]]).append(face)
                    values[index] += face
                    continue
                if style is ExplosionStyle.PENETRATE:
                    original_faces[len(values)] = [face]
                order.append(len(values))
                values.append(rule.get_extra_die_value(face))
        self._order, self.exploded = order, exploded
