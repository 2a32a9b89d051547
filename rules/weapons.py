"""Weapons in any game, and their text format."""

import re
from collections.abc import Iterable

from rules import limits, names, text_parsing
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

MAX_WEAPONS = 50
MAX_DAMAGE_LENGTH = 100
WEAPON_COUNT_LABEL = "weapons on a sheet"

_MAX_LINE_LENGTH = 2 * limits.MAX_NAME_LENGTH + 2 * MAX_DAMAGE_LENGTH
_BULLET = re.compile(r"^[-•*] ")
# A comma inside brackets belongs to the damage, as in `max(1d6, 2)`.
_COMMA_SEPARATOR = re.compile(r",(?![^({]*[)}])")
_DAMAGE_LABEL = re.compile(r"^(?:damage|dmg):? ", re.IGNORECASE)
_DICE_PREFIX = re.compile(r"[0-9.½]*d[0-9%]", re.IGNORECASE)


@value_type
class Weapon:
    """A weapon as it was typed, such as `Weapon("Longsword", "+7", "1d8+4")`.

    `skill` is a number, a name that the wielder can roll, or empty. `damage` is in the syntax of
    the game's damage model.
    """

    name: str
    skill: str
    damage: str

    def validate(self) -> None:
        """Raise `Refusal` if a field cannot be written in the text format."""
        validate_weapon_name(self.name)
        limits.require_condition(self.damage, "A weapon needs `damage`.")
        for label, text, max_length in (
            ("skill", self.skill, limits.MAX_NAME_LENGTH),
            ("damage", self.damage, MAX_DAMAGE_LENGTH),
        ):
            limits.check_length(text, max_length, f"A weapon's `{label}`")
            if text != text_parsing.collapse_whitespace(text) or re.search("[;·]", text):
                raise Refusal(f"A weapon's `{label}` cannot contain `;`, `·` or a line break.")


def validate_weapon_name(name: str) -> str:
    """Return the normalized `name`. Raise `Refusal` if it contains a separator."""
    name = names.check_name(name)
    if re.search("[;·]", name):
        raise Refusal(f"The weapon name {quote_user_text(name)} cannot contain `;` or `·`.")
    return name


def split_weapon_list(lines: Iterable[str]) -> list[str]:
    """Return the text of each weapon in `lines`, which may also be separated by semicolons."""
    return [piece.strip() for line in lines for piece in line.split(";") if piece.strip()]


def format_weapon(weapon: Weapon) -> str:
    """Format `weapon` as a line that `parse_weapon` and `is_weapon_line` accept."""
    has_label = not (weapon.skill and _DICE_PREFIX.match(weapon.damage))
    damage = f"damage {weapon.damage}" if has_label else weapon.damage
    fields = [*filter(None, (weapon.name, weapon.skill, damage))]
    line = ", ".join(fields)
    if _split_fields(line) == fields:
        return line
    # The bullet protects a name that starts with one.
    return "• " * bool(_BULLET.match(line)) + " · ".join(fields)


def parse_weapon(line: str) -> Weapon:
    """Parse `Longsword, +7, 1d8+4`, `Club, 1d6`, or a weapon line from a sheet."""
    fields = _split_fields(limits.check_length(line, _MAX_LINE_LENGTH, "A weapon's line"))
    match fields:
        case [name, *skill, damage] if name and damage and not skill[1:]:
            return Weapon(validate_weapon_name(name), "".join(skill), _DAMAGE_LABEL.sub("", damage))
    raise Refusal(
        f"{quote_user_text(line)} is not a weapon's name, skill and damage. Write it like "
        "`Longsword, +7, 1d8+4` or `Pistol, Small Arms, 2d6`."
    )


def is_weapon_line(line: str) -> bool:
    """Return whether `line` has labelled damage, or a skill and then dice, as prose does not."""
    match _split_fields(line[:_MAX_LINE_LENGTH]):
        case [_, *skill, damage]:
            return bool(_DAMAGE_LABEL.match(damage) or (skill and _DICE_PREFIX.match(damage)))
    return False


def _split_fields(line: str) -> list[str]:
    """Split `line` at each `·`, or else at its last two commas, so that a name may contain one."""
    line = _BULLET.sub("", text_parsing.collapse_whitespace(line))
    if "·" in line:
        return [field.strip() for field in line.split("·")]
    fields = _COMMA_SEPARATOR.split(line)
    if name_parts := fields[:-2]:
        fields = [",".join(name_parts), *fields[-2:]]
    return [field.strip() for field in fields]
