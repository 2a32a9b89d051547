"""What a reply must say about a change, beyond the values and conditions that it edited."""

from dataclasses import replace

from bot.model.change import Edit
from bot.model.character import Character
from rules.value_type import value_type


@value_type
class LimitNotice:
    """The value `name` stopped at `number`, before it reached `requested`."""

    name: str
    number: int
    requested: int


@value_type
class RollOffer:
    """A trigger calls for the check `name`."""

    name: str


@value_type
class TriggerNotice:
    """Triggers made `edit`."""

    edit: Edit


type Notice = LimitNotice | RollOffer | TriggerNotice


def add_notice(character: Character, notice: Notice) -> Character:
    """Return `character` with `notice`, which `history` moves to `Context.notices`."""
    return replace(character, pending_notices=(*character.pending_notices, notice))
