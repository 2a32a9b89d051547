"""Parsing and rules of a Drama card: initiative, conflict effects, approved actions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from rules import names
from rules.refusal import Refusal, quote_user_text
from rules.sheets.schema import Schema
from rules.torg.charts import Edition
from rules.torg.damage_result import Blow
from rules.torg.health import DEAD, FATIGUE_SHOCK, STYMIED_LEVELS, UNCONSCIOUS, Health, K
from rules.value_type import value_type

HAND_SIZE = 4
ETERNITY_INSPIRATION = 2
ANY_ACTION = "any"
ACTIONS = ("attack", "defend", "intimidate", "maneuver", "taunt", "test", "trick", ANY_ACTION)
STEP_LETTERS = "ABCD"


class Dilemma(StrEnum):
    """The penalty for failing a challenge step in this round."""

    COMPLICATION = "complication"
    SETBACK = "possible setback"
    CRITICAL = "critical problem"


class ConflictEffect(StrEnum):
    """A conflict line effect that the bot applies. The GM handles any other effect."""

    UP = "up"
    STYMIED = "stymied"
    FATIGUED = "fatigued"
    INSPIRATION = "inspiration"
    CONFUSED = "confused"


# Effects that are applied as a condition until the round ends.
ROUND_CONDITIONS = (ConflictEffect.UP, ConflictEffect.STYMIED, ConflictEffect.CONFUSED)

_EFFECTS_BY_KEY = {effect.value: effect for effect in ConflictEffect} | {
    "stymie": ConflictEffect.STYMIED,
    "fatigue": ConflictEffect.FATIGUED,
    "inspired": ConflictEffect.INSPIRATION,
    "inspire": ConflictEffect.INSPIRATION,
    "confusion": ConflictEffect.CONFUSED,
}
_ACTIONS_BY_KEY = {action: action for action in ACTIONS} | {
    "defence": "defend",
    "defense": "defend",
    "intimidation": "intimidate",
    "manoeuvre": "maneuver",
    "manoeuver": "maneuver",
    "all": ANY_ACTION,
}
_DILEMMAS_BY_KEY = {names.normalize_name(dilemma): dilemma for dilemma in Dilemma} | {
    "setback": Dilemma.SETBACK,
    "critical": Dilemma.CRITICAL,
}
_HEROES_FIRST = dict.fromkeys(("heroes", "hero", "heros", "h", ""), True) | dict.fromkeys(
    ("villains", "villain", "v"), False
)
_HEADING_ALIASES = {
    "std": "standard",
    "hero": "heroes",
    "heros": "heroes",
    "villain": "villains",
    "initiative": "first",
    "approvedaction": "approved",
    "approvedactions": "approved",
    "step": "steps",
    "dsr": "steps",
}
_HEADING_WORD_PATTERN = re.compile(
    "|".join(["heroes", "villains", "steps", *sorted(_HEADING_ALIASES)[::-1]])
)


class ConflictLine(NamedTuple):
    """Which side acts first, and each side's effect text, which may be empty."""

    heroes_first: bool
    heroes: str
    villains: str


@value_type
class AllowedSteps:
    """The challenge steps that a card allows: its `letters`, or any under a `dilemma`."""

    letters: str = ""
    dilemma: Dilemma | None = None

    def is_allowed(self, step_index: int) -> bool:
        return self.dilemma is not None or STEP_LETTERS[step_index] in self.letters


class DramaCard(NamedTuple):
    """The parsed columns of a Drama card."""

    standard: ConflictLine
    dramatic: ConflictLine
    approved: tuple[str, ...]
    steps: AllowedSteps


def parse_effect(keyword: str) -> ConflictEffect | None:
    """Return the effect that `keyword` names, or None if the bot does not apply it."""
    return _EFFECTS_BY_KEY.get(names.normalize_name(keyword))


def apply_conflict_effect(schema: Schema, health: Health, effect: ConflictEffect) -> Health:
    """Return `health` after `effect` is applied."""
    conditions = health.conditions
    if DEAD in conditions or (
        effect is ConflictEffect.STYMIED and set(conditions) & set(STYMIED_LEVELS)
    ):
        return health
    if effect is ConflictEffect.FATIGUED:
        return health.apply_blow(schema, Blow(shock=FATIGUE_SHOCK))
    if effect is not ConflictEffect.INSPIRATION:
        return replace(health, conditions=tuple(sorted({*conditions, effect.value})))
    if health.edition is Edition.ETERNITY:
        return replace(health, shock=max(0, health.shock - ETERNITY_INSPIRATION))
    return replace(
        health,
        shock=0,
        conditions=tuple(
            condition for condition in conditions if condition not in (K, UNCONSCIOUS)
        ),
    )


def is_approved(approved: tuple[str, ...], action: str) -> bool:
    return ANY_ACTION in approved or action in approved


def parse_card(columns: Mapping[str, str]) -> DramaCard:
    """Parse a card's cells, keyed by heading. A missing column is treated as empty."""
    cells = {_normalize_heading(heading): text.strip() for heading, text in columns.items()}
    return DramaCard(
        _parse_conflict_line(cells, "standard"),
        _parse_conflict_line(cells, "dramatic"),
        _parse_approved_actions(cells.get("approved", "")),
        _parse_allowed_steps(cells.get("steps", "")),
    )


def _normalize_heading(text: str) -> str:
    letters = "".join(filter(str.isalpha, names.normalize_name(text)))
    return _HEADING_WORD_PATTERN.sub(
        lambda match: _HEADING_ALIASES.get(match[0], match[0]), letters
    )


def _parse_conflict_line(cells: Mapping[str, str], scene_type: str) -> ConflictLine:
    first_side, *keywords = (
        cells.get(scene_type + suffix, "") for suffix in ("first", "heroes", "villains")
    )
    if names.normalize_name(first_side) not in _HEROES_FIRST:
        raise _build_column_error(f"{scene_type} first", first_side, "heroes or villains")
    heroes, villains = (
        "" if names.normalize_name(keyword) in ("", "none") else keyword for keyword in keywords
    )
    return ConflictLine(_HEROES_FIRST[names.normalize_name(first_side)], heroes, villains)


def _split_keywords(text: str) -> list[str]:
    parts = map(names.normalize_name, re.split(r"[\s,;/&+|.]+", text))
    return [keyword for keyword in parts if keyword not in ("", "and", "or", "none")]


def _parse_approved_actions(text: str) -> tuple[str, ...]:
    keywords = _split_keywords(re.sub(r"(?i)\bof wills?\b", "", text))
    for keyword in keywords:
        if keyword not in _ACTIONS_BY_KEY:
            raise _build_column_error("approved", keyword, f"any of {', '.join(ACTIONS)}")
    return tuple(dict.fromkeys(_ACTIONS_BY_KEY[keyword] for keyword in keywords))


def _parse_allowed_steps(text: str) -> AllowedSteps:
    joined = "".join(_split_keywords(text))
    if joined in _DILEMMAS_BY_KEY:
        return AllowedSteps(dilemma=_DILEMMAS_BY_KEY[joined])
    if not set(joined.upper()) <= set(STEP_LETTERS):
        raise _build_column_error(
            "steps", text, f"letters of {STEP_LETTERS}, or one of {', '.join(Dilemma)}"
        )
    return AllowedSteps("".join(letter for letter in STEP_LETTERS if letter in joined.upper()))


def _build_column_error(column: str, value: str, expected: str) -> Refusal:
    return Refusal(
        f"The column `{column}` cannot contain {quote_user_text(value)}. Use {expected}."
    )
