"""Sources of die faces: random or scripted."""

import io
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import override

from rules.refusal import Refusal

# Takes the number of sides and a count, and returns a new list of that many 1-based faces.
type Source = Callable[[int, int], list[int]]
# The number of sides of some dice, and the faces that they rolled.
type Draw = tuple[int, list[int]]

ENTROPY_BLOCK_BYTES = 1024


class FairDice:
    """Draws uniform faces from `read_entropy`, by rejection sampling to avoid modulo bias."""

    def __init__(self, read_entropy: Callable[[int], bytes]) -> None:
        self.read_entropy = read_entropy
        # The unused faces of each die that fits a byte. They are generated in blocks, because a
        # system call takes a third of a roll's time.
        self.face_buffers: defaultdict[int, io.BytesIO] = defaultdict(io.BytesIO)

    @override
    def __reduce__(self) -> str:
        """Pickle `SYSTEM_DICE` by name, because a copy of its buffers would repeat its faces."""
        return "SYSTEM_DICE"

    def draw_faces(self, sides: int, count: int) -> list[int]:
        if sides > 255:
            return self._draw_large_faces(sides, count)
        faces = self.face_buffers[sides].read(count)
        while len(faces) < count:
            buffer = self.face_buffers[sides] = io.BytesIO(self._generate_block(sides))
            faces += buffer.read(count - len(faces))
        return [*faces]

    def _generate_block(self, sides: int) -> bytes:
        face_table = bytes(range(1, sides + 1)) * (256 // sides)
        rejected_bytes = bytes(range(len(face_table), 256))
        entropy = self.read_entropy(ENTROPY_BLOCK_BYTES)
        return entropy.translate(face_table + rejected_bytes, rejected_bytes)

    def _draw_large_faces(self, sides: int, count: int) -> list[int]:
        rejection_limit = 2**32 - 2**32 % sides
        faces: list[int] = []
        while len(faces) < count:
            words = memoryview(self.read_entropy(4 * (count - len(faces)))).cast("I")
            faces += [word % sides + 1 for word in words if word < rejection_limit]
        return faces


SYSTEM_DICE = FairDice(os.urandom)
draw_fair_faces: Source = SYSTEM_DICE.draw_faces

if sys.platform != "win32":
    # A forked process discards its copy of the buffers, or it would roll its parent's next faces.
    os.register_at_fork(after_in_child=SYSTEM_DICE.face_buffers.clear)


def scripted(faces: Iterable[int]) -> Source:
    """Return a source that yields `faces` in order, such as faces from physical dice."""
    remaining_faces = iter(faces)

    def draw_faces(sides: int, count: int) -> list[int]:
        drawn_faces = list(islice(remaining_faces, count))
        for face in drawn_faces:
            if not 1 <= face <= sides:
                raise Refusal(f"A d{sides} has no face {face}.")
        if len(drawn_faces) < count:
            raise Refusal(f"Too few dice were entered: this roll needs another d{sides}.")
        return drawn_faces

    return draw_faces
