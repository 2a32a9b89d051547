"""Evaluating a prepared roll with the faces and the spends of an earlier roll."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.core.checks import PreparedRoll
from bot.core.pending_effect import APPLY
from bot.core.results import RollResult
from bot.core.roll_service import record_draws
from bot.model.roll import REDO, UNDO, Roll, RollEvent, get_undo_kind
from rules.dice import Source
from rules.dice.random_source import Draw


class ReplayedRoll(NamedTuple):
    """The first `result` and its `draws`, and the `events` that carry over. Nothing is stored."""

    result: RollResult
    draws: list[Draw]
    events: list[RollEvent]
    unused_draws: list[Draw]
    has_new_faces: bool


class _FaceQueues:
    """A source of earlier faces, in order for each number of sides, and then of `new_dice`."""

    def __init__(self, new_dice: Source) -> None:
        self._new_dice = new_dice
        self._queues = defaultdict[int, deque[int]](deque)
        self.has_new_faces = False

    def append_draws(self, draws: Iterable[Draw]) -> None:
        for sides, faces in draws:
            self._queues[sides].extend(faces)

    def prepend_draws(self, draws: Iterable[Draw]) -> None:
        for sides, faces in reversed([*draws]):
            self._queues[sides].extendleft(reversed(faces))

    def draw_faces(self, sides: int, count: int) -> list[int]:
        queue = self._queues[sides]
        faces = [queue.popleft() for _ in range(min(count, len(queue)))]
        if len(faces) < count:
            self.has_new_faces = True
            faces += self._new_dice(sides, count - len(faces))
        return faces

    def list_unused_draws(self) -> list[Draw]:
        return [(sides, [*queue]) for sides, queue in self._queues.items() if queue]


def replay_roll(prepared_roll: PreparedRoll, original: Roll, new_dice: Source) -> ReplayedRoll:
    """Roll `prepared_roll` with the faces of `original`, and then repeat each of its spends.

    Dice like the roll's first die stay with the spend that drew them. Any others, such as damage
    dice and saves, are used in order, whichever step needs them. `new_dice` supplies only what is
    missing.
    """
    prepared_roll.inherit_state(original)
    active_events = list_active_events(original.marks)
    events = [event for event in active_events if event.kind != APPLY]
    check_sides = original.draws[0][0] if original.draws else None
    queues = _FaceQueues(new_dice)
    queues.append_draws(original.draws)
    queues.append_draws(draw for event in events for draw in event.draws if draw[0] != check_sides)
    if not prepared_roll.has_inherited_saves:
        queues.append_draws(
            draw for event in active_events if event.kind == APPLY for draw in event.draws
        )
    queues.append_draws(original.amendment.unused_draws if original.amendment else ())
    draws: list[Draw] = []
    first_result = result = prepared_roll.roll_dice(record_draws(queues.draw_faces, draws))
    carried_events = []
    for event in events:
        queues.prepend_draws(draw for draw in event.draws if draw[0] == check_sides)
        event_draws: list[Draw] = []
        dice = record_draws(queues.draw_faces, event_draws)
        if new_result := prepared_roll.replay_event(result, event, dice):
            result = new_result
            carried_events.append(replace(event, draws=event_draws, result=event.result and result))
    return ReplayedRoll(
        first_result, draws, carried_events, queues.list_unused_draws(), queues.has_new_faces
    )


def list_active_events(events: Sequence[RollEvent]) -> list[RollEvent]:
    """Return `events` without those that were undone, and without the undos and redos."""
    active, undone = list[RollEvent](), list[RollEvent]()
    for event in events:
        if event.kind == UNDO:
            for undone_event in [earlier for earlier in active if earlier.result][-1:]:
                active = [earlier for earlier in active if earlier is not undone_event]
                undone.append(undone_event)
        elif event.kind == REDO:
            active += [undone.pop()] if undone else []
        elif event.kind.startswith(get_undo_kind("")):
            active = [earlier for earlier in active if get_undo_kind(earlier.kind) != event.kind]
        else:
            active.append(event)
    return active
