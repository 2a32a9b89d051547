"""The Hero System's damage in STUN and BODY, and its defences."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import product
from typing import override

from rules import limits, text_parsing
from rules.damage.model import (
    Damage,
    DamageEffect,
    DamageModel,
    DamageRoll,
    Defences,
    Grade,
    MissingValueError,
)
from rules.dice import NameResolver, Source, roll
from rules.dice.probability.distribution import sum_repeats
from rules.refusal import Refusal, quote_user_text
from rules.sheets.lookup import SheetLookup
from rules.sheets.variables import SheetVariables
from rules.value_type import value_type

SIDES = 6
MAX_DICE = 40
POINTS_PER_DAMAGE_CLASS = 5
DEFAULT_EDITION = 5
_STUN, _BODY = "STUN", "BODY"
_KILLING, _ENERGY = "killing", "energy"
# The condition's name, and its duration in rounds.
_STUNNED = ("stunned", 1)
_SECONDS_PER_SQUARED_DIE = 5e-6
_AVERAGE_SCORE = 10
_EDITIONS = range(4, 7)
_FACES = range(1, SIDES + 1)

_OPERAND = r"[0-9]+|@\{[^{}]+\}|\(.+\)"
_NOTATION = re.compile(
    rf"(?P<count>{_OPERAND})?(?P<half> ?½|[.,]5|(?<![0-9])1/2| 1/2)? ?d6"
    rf"(?P<half_die> ?\+ ?(?:1?d3|½ ?d6))?(?: ?(?P<sign>[-+]) ?(?P<pips>{_OPERAND}|@\w+))?",
    re.IGNORECASE,
)
_KEYWORD = re.compile(
    r"(?<![^ ,])(?:(normal|killing|physical|energy|half(?: 1)?)|(edition|stunx) ([0-9]{1,2}))"
    r"(?![^ ,]),?",
    re.IGNORECASE,
)


@value_type(slots=False)
class HeroDamage(DamageModel):
    """An attack's damage. `pips` add to the sum, and `stunx` to a killing attack's multiplier."""

    dice_count: int
    has_half_die: bool = False
    pips: int = 0
    is_killing: bool = False
    is_energy: bool = False
    stunx: int = 0
    edition: int = DEFAULT_EDITION

    def __post_init__(self) -> None:
        if not 0 <= self.dice_count <= MAX_DICE:
            raise Refusal(f"Damage must have from 0 to {MAX_DICE} dice, not {self.dice_count:,}.")
        if self.edition not in _EDITIONS:
            raise Refusal(f"`edition` must be 4, 5 or 6, not {self.edition}.")
        limits.check_number(self.pips)

    @property
    def text(self) -> str:
        """The dice and their type, as in `2½d6+1 killing energy`."""
        count = f"{self.dice_count or ''}½" if self.has_half_die else self.dice_count
        pips = f"{self.pips:+}" if self.pips else ""
        return " ".join((f"{count}d6{pips}", *self._tags))

    @cached_property
    def _tags(self) -> tuple[str, ...]:
        return (_KILLING,) * self.is_killing + (_ENERGY,) * self.is_energy

    @property
    def _half_die_sides(self) -> int:
        # A normal half die is a d6, because its BODY depends on the face before halving.
        return SIDES // 2 if self.is_killing else SIDES

    @property
    def _multiplier_sides(self) -> int:
        return SIDES // 2 if self.edition == 6 else SIDES

    def add_active_points(self, points: int) -> HeroDamage:
        """Add a damage class for each 5 `points`: a normal die, or a third of a killing die."""
        classes = points // POINTS_PER_DAMAGE_CLASS
        if not self.is_killing:
            return replace(self, dice_count=self.dice_count + classes)
        result = self
        for _ in range(classes):
            if result.has_half_die:
                result = replace(result, dice_count=result.dice_count + 1, has_half_die=False)
            elif result.pips > 0:
                result = replace(result, has_half_die=True, pips=result.pips - 1)
            else:
                result = replace(result, pips=result.pips + 1)
        return result

    def _get_multiplier(self, face: int) -> int:
        return max(1, face - (self.edition < 6) + self.stunx)

    def _build_killing_damage(self, total: int, multiplier_face: int) -> Damage:
        body = max(1, total + self.pips)
        return Damage(body * self._get_multiplier(multiplier_face), body, self._tags)

    def _build_normal_damage(self, stun: int, body: int, half_face: int) -> Damage:
        stun += (half_face + 1) // 2 + self.pips
        return Damage(max(0, stun), body + (half_face > SIDES // 2), self._tags)

    @override
    def roll_damage(self, dice: Source, grade: Grade) -> DamageRoll:
        """Draw the whole dice, then any half die, then a killing attack's multiplier die."""
        faces = dice(SIDES, self.dice_count) if self.dice_count else []
        half_face = dice(self._half_die_sides, 1)[0] if self.has_half_die else 0
        face_texts = [*map(str, faces), *([f"half {half_face}"] if half_face else [])]
        breakdown = f"{self.text} [{', '.join(face_texts)}]"
        if self.is_killing:
            (face,) = dice(self._multiplier_sides, 1)
            damage = self._build_killing_damage(sum(faces) + half_face, face)
            breakdown += f", STUN ×{self._get_multiplier(face)} [{face}]"
        else:
            body = sum((face > 1) + (face == SIDES) for face in faces)
            damage = self._build_normal_damage(sum(faces), body, half_face)
        return DamageRoll(damage, breakdown, f"{damage.total} STUN, {damage.secondary} BODY")

    @override
    def compute_distribution(self, grade: Grade) -> Mapping[Damage, int]:
        weights: dict[Damage, int] = defaultdict(int)
        half_faces = range(1, self._half_die_sides + 1) if self.has_half_die else [0]
        if self.is_killing:
            sums = sum_repeats(dict.fromkeys(_FACES, 1), self.dice_count).items()
            multiplier_faces = range(1, self._multiplier_sides + 1)
            for (total, weight), half_face, face in product(sums, half_faces, multiplier_faces):
                weights[self._build_killing_damage(total + half_face, face)] += weight
        else:
            pairs = _compute_normal_weights(self.dice_count).items()
            for ((stun, body), weight), half_face in product(pairs, half_faces):
                weights[self._build_normal_damage(stun, body, half_face)] += weight
        return weights

    @override
    def estimate_seconds(self, grade: Grade) -> float:
        return self.dice_count**2 * _SECONDS_PER_SQUARED_DIE


def _compute_normal_weights(dice_count: int) -> Mapping[tuple[int, int], int]:
    """Return the joint weights of STUN and BODY, by the number of 1s, 6s and other faces."""
    weights: dict[tuple[int, int], int] = defaultdict(int)
    for middle_count in range(dice_count + 1):
        middle_sums = sum_repeats(dict.fromkeys(_FACES[1:-1], 1), middle_count)
        extreme_count = dice_count - middle_count
        for six_count in range(extreme_count + 1):
            order_count = math.comb(dice_count, middle_count) * math.comb(extreme_count, six_count)
            extreme_sum = extreme_count + (SIDES - 1) * six_count
            body = middle_count + 2 * six_count
            for middle_sum, weight in middle_sums.items():
                weights[extreme_sum + middle_sum, body] += order_count * weight
    return weights


def parse_damage(
    text: str, names: NameResolver | None = None, edition: int = DEFAULT_EDITION
) -> HeroDamage:
    """Parse `12d6`, `12d6 energy`, `2½d6+1 killing` or `(@STR/5)d6`, or raise `Refusal`."""
    text = text_parsing.collapse_whitespace(text_parsing.normalize_to_ascii(text))
    keywords: dict[str, str] = {}
    for word, option, number in _KEYWORD.findall(text):
        keyword = (word or option).split()[0].lower()
        if keyword in keywords:
            raise Refusal(f"The damage {quote_user_text(text)} has `{keyword}` twice.")
        keywords[keyword] = number
    for first, second in (("normal", "killing"), ("physical", "energy")):
        if first in keywords and second in keywords:
            raise Refusal(f"Damage is either `{first}` or `{second}`, not both.")
    match = _NOTATION.fullmatch(_KEYWORD.sub("", text).strip(" ,"))
    if not match or sum(map(bool, (match["half"], match["half_die"], "half" in keywords))) > 1:
        raise Refusal(
            f"{quote_user_text(text)} is not Hero System damage. Write it as in `12d6`, "
            "`12d6 energy`, `2d6+1 killing` or `2d6 half killing`."
        )
    pips = _evaluate_operand(match["pips"] or "0", names)
    return HeroDamage(
        dice_count=_evaluate_operand(match["count"] or ("0" if match["half"] else "1"), names),
        has_half_die=bool(match["half"] or match["half_die"] or "half" in keywords),
        pips=-pips if match["sign"] == "-" else pips,
        is_killing=_KILLING in keywords,
        is_energy=_ENERGY in keywords,
        stunx=int(keywords.get("stunx", 0)),
        edition=int(keywords.get("edition", edition)),
    )


def _evaluate_operand(text: str, names: NameResolver | None) -> int:
    def refuse_dice(sides: int, count: int) -> list[int]:
        raise Refusal(f"In Hero System damage, {quote_user_text(text)} cannot contain dice.")

    return roll(text, refuse_dice, names).total


@lru_cache(maxsize=1024)
def validate_notation(text: str) -> str:
    """Return `text` as one line, or raise `Refusal`. Any `@name` stands for an average score."""
    text = text_parsing.collapse_whitespace(text)
    limits.check_length(text, limits.MAX_NAME_LENGTH, "`damage`")
    parse_damage(text, lambda name: (name, _AVERAGE_SCORE))
    return text


def is_notation(text: str) -> bool:
    with suppress(Refusal):
        return bool(validate_notation(text))
    return False


class HeroDefences(Defences):
    """A sheet's PD, ED, rPD, rED and CON. A missing defence is 0.

    A sheet with no CON is never stunned, and one with only STUN or only BODY loses only that.
    """

    def __init__(self, sheet: SheetVariables) -> None:
        lookup = SheetLookup(sheet)
        scores = {
            name: max(0, value.score)
            for name in (_STUN, _BODY, "CON", "PD", "ED", "rPD", "rED")
            if (value := lookup.find_value(name))
        }
        self.pools = tuple(name for name in (_STUN, _BODY) if name in scores)
        if not self.pools:
            raise MissingValueError(_STUN)
        self._con = scores.get("CON", math.inf)
        # The total defence includes the resistant defence, so it is never the lower of the two.
        self._physical, self._energy = (
            (max(scores.get(name, 0), scores.get(f"r{name}", 0)), scores.get(f"r{name}", 0))
            for name in ("PD", "ED")
        )

    @override
    def compute_effect(self, damage: Damage, grade: Grade) -> DamageEffect:
        stun, body, tags = damage
        defence, resistant = self._energy if _ENERGY in tags else self._physical
        is_killing = _KILLING in tags
        body = max(0, body - (resistant if is_killing else defence))
        stun = max(body, stun - (0 if is_killing and not resistant else defence))
        losses: tuple[tuple[str, int], ...] = ((_STUN, stun), (_BODY, body))
        if len(self.pools) < len(losses):
            losses = tuple(loss for loss in losses if loss[0] in self.pools)
        return DamageEffect(losses[0][1], losses, (_STUNNED,) if stun > self._con else ())
