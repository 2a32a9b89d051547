"""Dice notation parsing, error messages, and uniformity of the random source."""

import subprocess
import sys
from collections import Counter
from contextlib import suppress
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.dice import NotationError, draw_fair_faces, parse_notation, roll, scripted
from rules.dice.random_source import FairDice
from rules.refusal import Refusal
from tests.support.strategies import UTF8_CHARACTERS

MACROS = {"half": "1d6/2", "loop": "1+@loop", "big": "+".join(["1"] * 400), "bad": "1/(1d1-1)"}


def resolve_name(name):
    return name, MACROS.get(name, 3)


@pytest.mark.parametrize(
    ("text", "faces", "total"),
    [
        ("1 d6", [3], 3),
        ("4d6 kh 3", [1, 2, 3, 4], 9),
        ("4d6ph1", [1, 2, 3, 4], 6),
        ("2d6kh5", [1, 2], 3),
        ("2d6dl3", [1, 2], 0),
        ("3d6!pl1", [6, 2, 3, 1], 11),
        ("2d6!pkh1", [6, 2, 4], 6),
        ("2d6e5e6", [5, 1, 6, 2], 14),
        ("4dFkh2", [1, 2, 3, 3], 2),
        ("2dFro<0", [1, 3, 2], 1),
        ("1dF!", [3, 1], 0),
        ("2d(1d6+2)", [2, 4, 4], 8),
        ("3d6ma4", [6, 4, 1], 9),
        ("2d6ro1!", [1, 6, 6, 2, 3], 17),
        ("2d6!ro1", [6, 2, 1, 5], 13),
        ("1d6!!ro>6", [6, 2, 3], 3),
        ("3d10cs10cs9f<=2", [10, 9, 2], 1),
        ("1d20≥10", [10], 10),
        ("3d6!≥5", [5, 1, 1, 2], 9),
        ("１ｄ２０＋５", [3], 8),
        ("7÷2", [], 3),
        ("7//2", [], 3),
        ("2*3/4*4", [], 4),
        ("10-2-3", [], 5),
        ("--3", [], 3),
        ("+2+1d4", [1], 3),
        ("ceil(7/2+1/3)", [], 4),
        ("floor(7/2*2)", [], 7),
        ("round(-5/2)", [], -2),
        ("ceil(max(7/2, 1))+7/2", [], 7),
        ("ceil({7/2, 1}kh1)", [], 4),
        ("ceil((5/2)d6)", [1, 2], 3),
        ("abs(1d4-5)", [1], 4),
        ("min(1d6, 4, 1d8)", [6, 5], 4),
        ("{1d6, 2, 1d4}dl1", [6, 1], 8),
        ("@{level}d6", [1, 1, 1], 3),
        ("1d@size+@INT#", [2], 5),
        ("@half*2", [5], 4),
        ("ceil(@half)", [5], 3),
        ("3d6<=@dex", [1, 1, 1], 3),
        ("(5d10)>=8", [1, 1, 1, 1, 1], 5),
        ("2d20kh1>=15", [3, 16], 16),
        ("3 # 1d4", [1, 2, 3], 6),
        ("5 # five", [], 5),
        ("1d6! fire", [6, 1], 7),
        ("2d6 ! kh1", [6, 1, 2], 6),
        ("2d20kh>15", [3, 16], 16),
        ("1d6! > 1d6!", [3, 2], 3),
        ("{1d6, 1d8}kh1>4", [2, 5], 5),
        ("3d6!>5d1", [1, 2, 3], 5),
    ],
)
def test_notation_rolls_expected_total(text, faces, total):
    result = roll(text, scripted(faces), resolve_name)
    assert (result.total, result.dice) == (total, faces)
    assert type(result.total) is int


@pytest.mark.parametrize(
    "words",
    ["evade", "to hit", "drop the rope", "keep watch", "keep low", "हमला", "take the lower path",
     "Zoë's knife!", "make 3 pies", "d'Artagnan",
     "fire at @everyone", "épée", "max's turn", "press the advantage", "攻撃",
     "sword + board", "highest tower", "ie the door", "half orc", "add insult"],
)  # fmt: skip
def test_words_without_notation_parse_as_a_comment(words):
    result = roll(f"1d20 {words}", scripted([20]))
    assert (result.total, result.comment) == (20, words)


@pytest.mark.parametrize(
    ("text", "at", "fix"),
    [
        ("1d20 5", 5, "1d20+5"),
        ("1d20 d4", 5, "1d20+d4"),
        ("3d6 adv", 4, "has none"),
        ("1d20+1d20 adv", 10, "has 2"),
        ("1d20 dc 15+2", 10, "one number"),
        ("1d20>=5 dc 15", 8, "only one comparison"),
        ("4d10 t8 c", 8, "cancels"),
        ("5d10 diff 6", 5, "cs>=6"),
        ("1d20 climb target 12", 5, ">=12"),
        ("5d6 count 5", 4, "count 5+"),
        ("5d6+1 count 5+", 6, "straight after"),
        ("4d6+1 drop lowest", 6, "straight after"),
        ("2x 1d20 5 stealth; 1d6", 8, "`2x 1d20+5 stealth; 1d6`"),
        ("1d6 minimum 3 fire", 4, "`max(3, 1d6) fire`"),
        ("1d20 fire +2\n1d6", 10, "`1d20 // fire +2;1d6`"),
        ("1d20; 2x 8d6 half; 1d4", 13, "`1d20; 2x (8d6)/2; 1d4`"),
        ("1d20; 5", 6, "needs dice"),
        ("2d6r1+3 t6", 9, "after dice"),
        (";".join(["d4"] * 21), 60, "20 rolls"),
        ("1d20+5 d4", 7, "+d4"),
        ("2d6d8", 3, "+d8"),
        ("3d6x10", 3, "10x 3d6"),
        ("4d6k>3", 3, "cs>3"),
        ("{4d6}>3", 5, "cs>3"),
        ("{1d6, 1d8}>4", 10, "count"),
        ("5d10x10cs>=8", 4, "!10"),
        ("3d+2", 1, "3d6"),
        ("1d6!>1d6!", 4, "1d6! > 1d6!"),
        ("2d20 highest", 5, "kh3"),
        ("1d20 add 5", 5, "+"),
        ("1d20 attack + prof", 5, "+@prof"),
        ("2d6 half damage", 4, "(2d6)/2"),
        ("4d6 best 3", 4, "kh3"),
        ("1d20 stealth plus five", 5, "+"),
        ("2d20 take the higher", 5, "kh3"),
        ("4d6 drop one", 4, "dl1"),
        ("4d6 reroll ones", 4, "ro1"),
        ("8d6 fire halved", 4, "/2"),
        ("1d20=>15", 5, ">="),
        ("8d6 half", 4, "(8d6)/2"),
        ("3d6 6 times", 4, "6x 3d6"),
        ("1d20 stealth @dex", 13, "before the comment"),
        ("max(1,000)", 5, "1000"),
        ("1d20 plus 5", 5, "+"),
        ("1d20+5 t6", 7, "after dice"),
        ("1d20+5 kh", 7, "after dice"),
        ("1d20 fire +2", 10, "# fire +2"),
        ("1d20 then 2d6", 10, "# then 2d6"),
        ("1d20 hits >= 15", 10, "#"),
        ("1d20 !attack", 6, "# attack"),
        ("1d20attack", 4, "# attack"),
        ("1.5*2d6", 1, "2d6*3/2"),
        ("1d1,000", 3, "1000"),
        ("2d6r1", 3, "ro"),
        ("3d6ro <3", 3, "right after"),
        ("3d6! 5", 5, "sign"),
        ("1d20!=5", 4, "not equal"),
        ("5d10>=8", 4, "(5d10)>=8"),
        ("5d10[pool] >= 8", 11, "5d10cs>=8"),
        ("5d10f1", 6, "t8f1"),
        ("1d6ro7", 0, "No face"),
        ("1d(2+4)rr<7", 0, "never end"),
        ("1d6!<4!>3", 0, "never end"),
        ("{4d6}kh3", 5, "commas"),
        ("max(4d6)", 7, "kh1"),
        ("1d20[1d4]", 4, "not rolled"),
        ("2(1d6)", 1, "sign"),
        ("1d6)", 3, "no opening bracket"),
        ("1d20+", 5, "1d20+5"),
        ("1<2<3", 3, "only one comparison"),
        ("101x 1d6", 0, "100"),
        ("1d1000001", 0, "1,000,000"),
        ("1+1234567890123456", 2, "15 digits"),
        ("1+1234567890123456d6", 2, "15 digits"),
        ("1+2d1234567890123456", 4, "15 digits"),
        ("999999999999999+1", 15, "15 digits"),
        ("(" * 33 + "1" + ")" * 33, 33, "32"),
        ("1+@loop", 2, "loop"),
        ("1+@bad", 2, "zero"),
        ("+".join(["@big"] * 13), 60, "10,000"),
        ("(1d1-2)d6", 0, "cannot be rolled"),
        ("1d(1d1)!", 0, "never end"),
    ],
)
def test_notation_error_reports_offset_and_correction(text, at, fix):
    with pytest.raises(NotationError) as exc_info:
        roll(text, names=resolve_name)
    assert fix in str(exc_info.value)
    assert exc_info.value.at == at


def test_the_dice_limit_counts_every_die_of_a_request():
    assert len(roll("100x 100d6").dice) == 10_000
    for text in ("5000d6+5001d6", "10000d6!", "100x 101d6"):
        with pytest.raises(Refusal, match="10,000"):
            roll(text)


TOKENS = [*"0123456789d%f+-*/(){}[],<>=!#@x .`é−×٣²\n", "kh", "dl", "ro", "rr", "cs", "t", "e",
          "!!", "!p", "mi", "max", "ceil(", "d6", "2d20", "1000", "9" * 15,
          "@half", " adv", " dc 9", " vs 3", ";", "ie", "r1", "s", "d66", " keep 2", "//",
          "[[", "]]"]  # fmt: skip


@settings(max_examples=1500)
@given(
    st.text(UTF8_CHARACTERS, max_size=30)
    | st.lists(st.sampled_from(TOKENS), max_size=14).map("".join)
)
def test_arbitrary_text_rolls_or_raises_refusal(text):
    draw_counts = []

    def draw_and_count(sides, number):
        draw_counts.append(number)
        return draw_fair_faces(sides, number)

    try:
        outcome = roll(text, draw_and_count, resolve_name).total
    except Refusal as refusal:
        outcome = str(refusal)
    assert isinstance(outcome, int) or outcome.endswith(".")
    assert sum(draw_counts) <= 10_000


@pytest.mark.parametrize(
    ("text", "faces", "active_indices", "dropped_indices", "total"),
    [
        ("4d6kh3kl2", [2, 6, 2, 5], [0, 3], [1, 2], 7),
        ("3d6rr1kh2", [1, 4, 4, 1, 4], [4, 1], [0, 2, 3], 8),
        ("3d6dl1ro1", [1, 1, 5, 1], [3, 2], [0, 1], 6),
        ("3d6!kl2cs>=3", [6, 3, 3, 3], [3, 1], [0, 2], 2),
        ("2dF!", [3, 1, 2], [0, 2, 1], [], 0),
    ],
)
def test_pool_partitions_its_dice(text, faces, active_indices, dropped_indices, total):
    result = roll(text, scripted(faces))
    (pool,) = result.repeat_results[0].pools
    assert list(pool.active_indices) == active_indices
    assert (sorted(pool.dropped_indices), result.total) == (dropped_indices, total)


TERMS = ["1d20", "2d20", "2d20kh1", "3d20kl2", "1d20ro1", "0d6", "4d6dl1", "1d8!!", "2d6kh5"]


@pytest.mark.parametrize("shape", ["{}", "{}-3", "{}+1d4+7", "1d20-{}", "2d6+{}-1d20kl1+10"])
@pytest.mark.parametrize("term", TERMS)
def test_simple_sum_parses_the_same_with_a_leading_space(shape, term):
    assert parse_notation(shape.format(term)) == parse_notation(" " + shape.format(term))


@pytest.mark.parametrize("term", ["1d20kh1", "2d20kh1", "3d20kh2", "4d6kh3", "2d6kh0", "2d6kh9"])
def test_k_and_kh_parse_the_same(term):
    long_form, short_form = parse_notation(term), parse_notation(term.replace("kh", "k"))
    assert (long_form.expression, long_form.d20) == (short_form.expression, short_form.d20)


class EntropyExhaustedError(Exception):
    """Raised when a source requests more entropy than the test supplied."""


def iter_accepted_faces(sides, chunks):
    """Yield the face for each chunk of entropy that rejection sampling accepts."""

    def read_entropy(_):
        if (chunk := next(chunks, None)) is None:
            raise EntropyExhaustedError
        return chunk

    dice = FairDice(read_entropy)
    with suppress(EntropyExhaustedError):
        while True:
            yield from dice.draw_faces(sides, 1)


def test_byte_values_map_uniformly_to_faces():
    for sides in range(1, 256):
        counts = Counter(iter_accepted_faces(sides, (bytes([byte]) for byte in range(256))))
        assert counts == dict.fromkeys(range(1, sides + 1), 256 // sides)


@pytest.mark.parametrize("sides", [256, 257, 1000, 65_537])
def test_large_die_accepts_only_complete_cycles_of_faces(sides):
    """Words map to faces cyclically, so the die is fair if the last cycle is complete."""
    cycle = list(range(1, sides + 1))
    last_cycle_start = (2**32 // sides - 1) * sides
    for words, faces in ((range(2 * sides), cycle * 2), (range(last_cycle_start, 2**32), cycle)):
        chunks = (word.to_bytes(4, sys.byteorder) for word in words)
        assert list(iter_accepted_faces(sides, chunks)) == faces


def test_rejected_bytes_are_replaced_with_more_entropy():
    stream = iter([255, 0, 254, 253, 1, 252, 2])
    assert FairDice(lambda _: bytes([next(stream)])).draw_faces(6, 3) == [1, 2, 3]


@pytest.mark.parametrize(("sides", "byte_count"), [(251, 1), (10**6, 4)])
def test_entropy_is_used_once_and_in_order(sides, byte_count):
    words = ((index % sides).to_bytes(byte_count, sys.byteorder) for index in count())
    dice = FairDice(lambda size: b"".join(islice(words, size // byte_count)))
    dice_counts = [1, 3, 700, 700, 5000, 2] * 3
    faces = [face for dice_count in dice_counts for face in dice.draw_faces(sides, dice_count)]
    assert faces == [index % sides + 1 for index in range(sum(dice_counts))]


FORK_PROGRAM = """
import os
from rules.dice import roll
from rules.dice.random_source import SYSTEM_DICE

SYSTEM_DICE.read_entropy = lambda size: bytes([0]) * size
roll("1d20")
SYSTEM_DICE.read_entropy = lambda size: bytes([19]) * size
if os.fork():
    os.wait()
print(roll("1d20").total, flush=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_forked_process_discards_buffered_entropy(pytestconfig):
    output = subprocess.check_output(
        [sys.executable, "-c", FORK_PROGRAM], cwd=pytestconfig.rootpath, text=True
    )
    child_total, parent_total = map(int, output.split())
    assert (child_total, parent_total) == (20, 1)
