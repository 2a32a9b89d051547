"""Repeatable entropy for the dice that a test does not script, so that none fails by chance."""

import os
import random
from collections import Counter

from rules.dice.random_source import SYSTEM_DICE

_launch_counts = Counter()


def seed_dice(seed):
    SYSTEM_DICE.read_entropy = random.Random(seed).randbytes
    SYSTEM_DICE.face_buffers.clear()


def build_seeding_code():
    """Return code that seeds a new process, differently for each one that the test launches."""
    if not (test_name := os.environ.get("PYTEST_CURRENT_TEST")):
        return ""
    _launch_counts[test_name] += 1
    seed = f"{test_name} {_launch_counts[test_name]}"
    return f"from {__name__} import seed_dice\nseed_dice({seed!r})\n"
