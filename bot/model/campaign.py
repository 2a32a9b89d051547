"""A campaign and its house rules."""

from enum import StrEnum
from typing import NamedTuple

from bot.model.caller import Caller, User
from bot.model.serialization import Versioned, register_stored
from rules import limits, names, text_parsing
from rules.value_type import value_type


class SheetPolicy(StrEnum):
    """Whether players may edit their own sheets."""

    OPEN = "open"
    LOCKED = "locked"


class RuleSet:
    """Base class for a stored dataclass in which each field is a house rule."""

    __slots__ = ()

    def validate(self) -> None:
        """Raise `Refusal` if a setting is invalid."""


@register_stored("table rules")
@value_type
class GeneralRules(RuleSet):
    """The game-independent house rules, and the key of the campaign's `game`, if set."""

    game: str = ""
    sheets: SheetPolicy = SheetPolicy.OPEN


@register_stored("house rules", version=2)
@value_type
class HouseRules:
    """A campaign's rule sets. A rule set that is absent from `parts` has its defaults."""

    parts: tuple[Versioned[RuleSet], ...] = ()

    def __getitem__[T: RuleSet](self, rule_set_type: type[T]) -> T:
        for rule_set in self.parts:
            if isinstance(rule_set, rule_set_type):
                return rule_set
        return rule_set_type()


class CampaignKind(StrEnum):
    """A named campaign, a server's default (open table), or a user's (own table)."""

    NAMED = "named"
    OPEN_TABLE = "open table"
    OWN_TABLE = "own table"


class Campaign(NamedTuple):
    """A campaign. The `last_` counters only increase, so a number is never reused.

    An `id` of 0 means a default campaign that has not been stored yet.
    """

    id: int
    kind: CampaignKind
    name: str
    server_id: int | None
    gms: tuple[User, ...] = ()
    rules: HouseRules = HouseRules()
    archived: bool = False
    scene: int = 0
    last_roll: int = 0
    last_change: int = 0
    last_character: int = 0
    last_document: int = 0

    def validate(self) -> None:
        text_parsing.check_lines(names.check_name(self.name), self.name)
        counters = (self.last_roll, self.last_change, self.last_character, self.last_document)
        limits.check_range(self.scene, *counters)
        for gm in self.gms:
            gm.validate()
        for rule_set in self.rules.parts:
            rule_set.validate()

    def has_gm(self, caller: Caller) -> bool:
        """Return whether `caller` is a GM. Server managers are GMs of the open table."""
        if self.kind is CampaignKind.OPEN_TABLE and caller.manages_server:
            return True
        return any(gm.id == caller.user.id for gm in self.gms)


def build_default_campaign(caller: Caller) -> Campaign:
    """Return an unsaved open table for the caller's server, or else their own table."""
    if caller.server_id is None:
        return Campaign(0, CampaignKind.OWN_TABLE, "Own table", None, (caller.user,))
    return Campaign(0, CampaignKind.OPEN_TABLE, "Open table", caller.server_id)
