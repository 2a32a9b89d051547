"""Weapons, and their text format."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from rules import limits, text_parsing
from rules.refusal import Refusal, quote_user_text
from rules.torg.charts import Edition
from rules.torg.damage import validate_bonus_dice
from rules.torg.die import validate_contradiction
from rules.value_type import value_type
from rules.values import Values, get_effective_value
from rules.weapons import validate_weapon_name

MAX_DAMAGE = 999
COMMON_WEAPON_SKILLS = (
    "fire combat", "melee weapons", "energy weapons", "missile weapons", "heavy weapons",
    "unarmed combat",
)  # fmt: skip

_DAMAGE_PATTERN = re.compile(
    r"""(?: (?:str(?:ength)?|(?=[-+]\ ?[0-9]++(?!\ ?bd))) \ ?(?P<add>[-+]\ ?[0-9]+)?
        | (?P<value>[0-9]+)(?:[.,]0+)? )
    (?:\ ?\+\ ?(?P<dice>[0-9]*)\ ?bd)?""",
    re.IGNORECASE | re.VERBOSE,
)

_REFERENCE_PATTERN = re.compile(r"@(?:\{([^{}]+)\}|(\w+))")
_SUM_PATTERN = re.compile(r"^[0-9]+(?: ?[-+] ?[0-9]++(?! ?bd))+", re.IGNORECASE)
_TERM_PATTERN = re.compile(r"(?:[-+] ?)?[0-9]+")

# The fields are anchored at the right, so that a name may contain a comma.
_WEAPON_PATTERN = re.compile(
    r"""(?:[-•*]\ )? (?P<name>.+?) \ ?[,:·]\ ? (?P<skill>[^,:·]+?) (?:\ ?[,:·]\ ?|\ )
    (?:(?:damage|dmg):?\ )?
    (?P<damage>(?:str(?:ength)?(?:\ ?[-+]\ ?[0-9]+)? | [-+]?[0-9]+) (?:\ ?\+\ ?[0-9]*\ ?bd)?)
    (?:\ ?[,·]?\ ?(?: ap:?\ ?(?P<ap>[0-9]+) | (?P<backlash>backlash)
        | contradiction:?\ ?(?P<contradiction>[0-9]+) )){0,3} \.?""",
    re.IGNORECASE | re.VERBOSE,
)


class Damage(NamedTuple):
    """A parsed damage value: its `number`, whether that adds to STR, and its bonus dice."""

    number: int
    adds_strength: bool
    bonus_dice: int


@value_type
class Weapon:
    """A weapon. If `strength` is true, `damage` is added to the wielder's STR.

    `backlash` and `contradiction` are the defaults of those options in its attacks.
    """

    name: str
    skill: str
    damage: int
    strength: bool = False
    ap: int = 0
    bonus_dice: int = 0
    backlash: bool = False
    contradiction: int = 0

    def __post_init__(self) -> None:
        if not (-MAX_DAMAGE if self.strength else 0) <= self.damage <= MAX_DAMAGE:
            raise Refusal(f"A weapon's damage is from 0 to {MAX_DAMAGE}.")
        if not 0 <= self.ap <= MAX_DAMAGE:
            raise Refusal(f"A weapon's armour piercing is from 0 to {MAX_DAMAGE}.")
        validate_bonus_dice(Edition.ETERNITY, self.bonus_dice)
        validate_contradiction(self.contradiction)

    def with_damage(self, text: str) -> Weapon:
        """Return this weapon with the damage value `text`."""
        number, adds_strength, bonus_dice = parse_damage(text)
        return replace(self, damage=number, strength=adds_strength, bonus_dice=bonus_dice)

    def list_properties(self) -> list[str]:
        """Return its armour piercing, backlash and contradiction, as `parse_weapon` reads them."""
        properties = {
            f"AP {self.ap}": self.ap,
            "backlash": self.backlash,
            f"contradiction {self.contradiction}": self.contradiction,
        }
        return [text for text, is_present in properties.items() if is_present]

    @property
    def damage_text(self) -> str:
        """The damage in its input format: `15`, `STR`, `STR+6` or `14+1BD`."""
        dice = format_bonus_dice(self.bonus_dice)
        if not self.strength:
            return f"{self.damage}{dice}"
        return f"STR{self.damage:+}{dice}" if self.damage else f"STR{dice}"

    def get_damage_value(self, values: Values) -> int:
        """Return the damage value for a wielder whose sheet has `values`."""
        if not self.strength:
            return self.damage
        if "str" not in values:
            raise Refusal(
                f"The damage of {quote_user_text(self.name)} needs STR, which is not on the sheet. "
                "Add it: `/character set values:STR 8`."
            )
        return get_effective_value(values, "str") + self.damage


UNARMED = Weapon("unarmed", "unarmed combat", 0, strength=True)


def resolve_references(text: str, get_value: Callable[[str], int]) -> str:
    """Return the damage `text` with each `@name` replaced, and its leading numbers summed."""
    text = _REFERENCE_PATTERN.sub(lambda match: str(get_value(match[1] or match[2])), text)
    return _SUM_PATTERN.sub(
        lambda match: str(sum(map(text_parsing.parse_int, _TERM_PATTERN.findall(match[0])))), text
    )


def parse_damage(text: str) -> Damage:
    """Parse `15`, `STR+6` or `14+1BD`. A signed number adds to STR."""
    match = _DAMAGE_PATTERN.fullmatch(
        text_parsing.collapse_whitespace(text_parsing.normalize_to_ascii(text))
    )
    if not match:
        raise Refusal(
            f"{quote_user_text(text)} is not a damage value. Write it as `15` or `STR+6`, or in "
            "Eternity as `14+1BD`."
        )
    return Damage(
        text_parsing.parse_int(match["add"] or match["value"] or "0"),
        not match["value"],
        0 if match["dice"] is None else text_parsing.parse_int(match["dice"] or "1"),
    )


def format_bonus_dice(dice_count: int) -> str:
    """Format the part of a damage value after its number: `+1BD`, or nothing."""
    return f"+{dice_count}BD" if dice_count else ""


def format_weapon(weapon: Weapon) -> str:
    """Format `weapon` as a line that `parse_weapon` accepts."""
    return ", ".join([weapon.name, weapon.skill, weapon.damage_text, *weapon.list_properties()])


def parse_weapon(line: str) -> Weapon:
    """Parse `Sword, melee weapons, STR+6, AP 2`, or a weapon line from a sheet."""
    line = limits.check_length(
        text_parsing.collapse_whitespace(line), 3 * limits.MAX_NAME_LENGTH, "A weapon's line"
    )
    match = _WEAPON_PATTERN.fullmatch(text_parsing.normalize_to_ascii(line))
    if not match:
        raise Refusal(
            f"{quote_user_text(line)} is not a weapon's name, skill and damage. Write it like "
            "`Pistol, fire combat, 15` or `Sword, melee weapons, STR+6, AP 2`."
        )
    name, skill = (line[slice(*match.span(group_name))] for group_name in ("name", "skill"))
    return Weapon(
        validate_weapon_name(name),
        skill,
        damage=0,
        ap=text_parsing.parse_int(match["ap"] or "0"),
        backlash=bool(match["backlash"]),
        contradiction=text_parsing.parse_int(match["contradiction"] or "0"),
    ).with_damage(match["damage"])
