"""Compare `rules.dice.odds` with icepool in fresh processes: python -m benchmarks.odds"""

import subprocess
import sys

from benchmarks.timing import print_header, print_row

# Knackbot notation, the icepool equivalent, and the speedup goal. The explosion depths truncate as
# little probability as Knackbot does.
CASES = [
    ("10d10kh3", "d(10).highest(10, 3)", 20),
    ("20d20kh10", "d(20).highest(20, 10)", 20),
    ("50d10kh25", "d(10).highest(50, 25)", 20),
    ("10d10!", "10 @ d(10).explode(depth=12)", 20),
    ("30d10cs>=8", "30 @ (d(10) >= 8)", 20),
    (
        "4d6kh3+2d20kh1+3d8ro1",
        "d(6).highest(4, 3) + d(20).highest(2) + 3 @ d(8).reroll([1], depth=1)",
        5,
    ),
    ("8d6+4d8+2d10+5", "8 @ d(6) + 4 @ d(8) + 2 @ d(10) + 5", 5),
    ("2d20kh1+1d4+7", "d(20).highest(2) + d(4) + 7", 5),
    ("(2d6)d8+8d6!", "(2 @ d(6)) @ d(8) + 8 @ d(6).explode(depth=16)", 20),
    ("7d10!!kh4", "d(10).explode(depth=12).highest(7, 4)", 20),
    ("12d12dl2dh2", "d(12).pool(12)[2:10].sum()", 20),
    ("40d6kl15+5", "d(6).lowest(40, 15) + 5", 20),
    ("25d8rr1kh12", "d(8).reroll([1], depth='inf').highest(25, 12)", 20),
    ("20d10!cs>=7", "20 @ d(10).explode_to_pool(depth=13).keep_outcomes(range(7, 11)).size()", 20),
    ("max(9d12, 14d8)*2", "highest(9 @ d(12), 14 @ d(8)) * 2", 20),
    ("100d6", "100 @ d(6)", 100),
    ("100d100", "100 @ d(100)", 100),
]
# A bot has computed other odds before. These dice are in no case, so they fill no useful cache.
KNACKBOT_WARM_UP = """
for sides in (3, 5, 7, 9, 11):
    for notation in ("4d{}kh2+1", "3d{}!", "4d{}cs>=2", "max(2d{}ro1, 2)*2"):
        odds(notation.format(sides)).mean
"""
ICEPOOL_WARM_UP = """
for die in map(d, (3, 5, 7, 9, 11)):
    (die.highest(4, 2) + 1).mean()
    (3 @ die.explode(depth=12)).mean()
    (4 @ (die >= 2)).mean()
    (highest(2 @ die.reroll([1], depth=1), 2) * 2).mean()
"""
PROGRAM = """
import time
{}
start = time.process_time()
{}
print(time.process_time() - start)
"""


def measure_statement_seconds(setup, statement):
    """Return the best CPU time of five runs, or of fewer after 3 seconds, without `setup`."""
    durations = []
    while len(durations) < 5 and sum(durations) < 3:
        program = PROGRAM.format(setup, statement)
        durations.append(float(subprocess.check_output([sys.executable, "-c", program])))
    return min(durations)


def measure_knackbot_seconds(text, is_warm=True):
    setup = "from rules.dice import odds" + (KNACKBOT_WARM_UP if is_warm else "")
    return measure_statement_seconds(setup, f"odds({text!r}).mean")


def measure_icepool_seconds(expression, is_warm=True):
    setup = "from icepool import d, highest" + (ICEPOOL_WARM_UP if is_warm else "")
    return measure_statement_seconds(setup, f"({expression}).mean()")


def main(cases=CASES):
    print_header("Odds", "Knackbot", "icepool", "Ratio", "Goal", "As a process's first odds")
    for text, icepool_expression, goal in cases:
        knackbot_seconds = measure_knackbot_seconds(text)
        icepool_seconds = measure_icepool_seconds(icepool_expression)
        cold_ratio = measure_icepool_seconds(
            icepool_expression, is_warm=False
        ) / measure_knackbot_seconds(text, is_warm=False)
        print_row(
            f"`{text}`",
            f"{knackbot_seconds * 1e3:,.2f} ms",
            f"{icepool_seconds * 1e3:,.1f} ms",
            f"{icepool_seconds / knackbot_seconds:,.0f}x",
            f"{goal}x",
            f"{cold_ratio:,.0f}x",
        )
    print_row("`1000d6`", f"{measure_knackbot_seconds('1000d6') * 1e3:.2f} ms", "", "", "50 ms")


if __name__ == "__main__":
    main()
