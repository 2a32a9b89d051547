"""A blow (the damage and effects of one hit), and how a soak reduces it."""

from dataclasses import replace
from enum import StrEnum
from itertools import combinations_with_replacement
from typing import override

from rules import limits
from rules.value_type import value_type

MISS = "miss"
NO_DAMAGE = "no damage"

SOAK_PACKET_COUNT = 3
SHOCK_PER_PACKET = 3
SOAK_DN = 10
# Wounds removed at each level of an Eternity soak (None means all). Shock is always removed.
SOAKED_WOUNDS = frozendict({"standard": 1, "good": 2, "outstanding": None})


class Knockout(StrEnum):
    """Classic's knockout conditions."""

    K = "K"
    O = "O"  # noqa: E741
    EITHER = "K/O"
    BOTH = "KO"


class InteractionEffect(StrEnum):
    """A result of an interaction attack. `UP` affects the attacker, the rest the target."""

    UNSKILLED = "unskilled"
    STYMIED = "stymied"
    VERY_STYMIED = "very stymied"
    VULNERABLE = "vulnerable"
    VERY_VULNERABLE = "very vulnerable"
    FATIGUED = "fatigued"
    UP = "up"
    SETBACK = "setback"
    BREAK = "break"
    PLAYERS_CALL = "player's call"
    # These two have no effect until the attacker chooses one of their options.
    ONE_STEP = "stymied or vulnerable"
    TWO_STEPS = "very stymied, very vulnerable or both"


@value_type
class Blow:
    """The damage and effects of one hit, such as `2 wounds, knockdown, K/O, 4 shock`."""

    wounds: int = 0
    knockdown: bool = False
    knockout: Knockout | None = None
    shock: int = 0
    effects: tuple[InteractionEffect, ...] = ()

    def __post_init__(self) -> None:
        limits.check_range(self.wounds, self.shock)

    def __bool__(self) -> bool:
        return bool(self.wounds or self.knockdown or self.knockout or self.shock or self.effects)

    @override
    def __str__(self) -> str:
        parts = (
            f"{self.wounds} wound{'' if self.wounds == 1 else 's'}" if self.wounds else None,
            "knockdown" if self.knockdown else None,
            self.knockout,
            f"{self.shock} shock" if self.shock else None,
            (", and " if InteractionEffect.TWO_STEPS in self.effects else " and ").join(
                self.effects
            ),
        )
        return ", ".join(filter(None, parts)) or NO_DAMAGE

    @property
    def is_soakable(self) -> bool:
        """Whether the blow is damage. Interaction effects cannot be soaked."""
        return bool(self) and not self.effects


def list_soak_choices(blow: Blow) -> list[Blow]:
    """Return each result of a classic soak that wastes no packet, fewest wounds first."""
    reducers = [_without_wound, _without_knockout, _without_shock, _without_knockdown]
    choices = []
    for packets in combinations_with_replacement(reducers, SOAK_PACKET_COUNT):
        remaining = blow
        for reduce_blow in packets:
            before, remaining = remaining, reduce_blow(remaining)
            if remaining == before and remaining.is_soakable:
                break
        else:
            choices.append(remaining)
    return list(dict.fromkeys(choices))


def apply_eternity_soak(blow: Blow, outcome: str | None) -> Blow:
    """Return what remains of `blow` after a reality test with `outcome`."""
    if outcome not in SOAKED_WOUNDS:
        return blow
    removed_wounds = SOAKED_WOUNDS[outcome]
    return replace(
        blow, shock=0, wounds=0 if removed_wounds is None else max(0, blow.wounds - removed_wounds)
    )


def _without_wound(blow: Blow) -> Blow:
    return replace(blow, wounds=max(0, blow.wounds - 1))


def _without_knockout(blow: Blow) -> Blow:
    return replace(blow, knockout=None)


def _without_shock(blow: Blow) -> Blow:
    return replace(blow, shock=max(0, blow.shock - SHOCK_PER_PACKET))


def _without_knockdown(blow: Blow) -> Blow:
    return replace(blow, knockdown=False)
