"""The interface between a game and `/attack`.

An attack is a `CheckRequest`: `name` is the weapon's, or empty for damage with no roll to hit, and
its options are an `AttackTerms` and those of the game. `features.attacks` rolls the game's `ToHit`,
grades each target, rolls the `DamageModel`, and rolls each `Save`. **Apply** then passes the damage
through each target's `Defences`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, override

from bot.core.checks import Check, CheckRequest, PreparedRoll
from bot.core.context import Context
from bot.core.results import RollResult
from bot.model.character import Character
from bot.model.serialization import register_stored
from rules import names
from rules.damage.dice import DiceDamage, parse_damage_notation
from rules.damage.model import DamageModel, Defences, Grade, MissingValueError, PoolDefences
from rules.dice import NameResolver
from rules.refusal import Refusal, quote_user_text
from rules.sheets.variables import SheetVariables
from rules.value_type import value_type
lazy from bot.core.game import Game, ParsedCheck
lazy from rules.weapons import Weapon

# The pools that the default rules damage, in order of preference.
_DEFAULT_POOLS = ("HP", "wounds", "STUN", "BODY")


@register_stored("attack terms")
@value_type
class AttackTerms:
    """The `damage` and `save` options of `/attack`, as typed. `damage` replaces the weapon's.

    A game that has its own grammar can keep the words after the weapon's name in `arguments`.
    """

    damage: str | None = None
    save: str | None = None
    arguments: str = ""


class ToHit(NamedTuple):
    """One roll for all the targets, and each target's entry in `defences` and `chances`.

    The roll's character is the attacker, and its costs are paid as for any check. Its result is
    shown in full, with its buttons, to whoever may see the attacker's sheet, so it must contain no
    value of a target. Those belong in `defences`, such as each AC, which a player never sees for an
    NPC; `defence_name` labels them. `chances` is needed only for `CheckPurpose.ODDS`. If it is
    empty, every target is hit with the roll's `compute_success_chance`.
    """

    prepared_roll: PreparedRoll
    defences: Sequence[int | None] = ()
    defence_name: str = ""
    chances: Sequence[Mapping[Grade, Fraction]] = ()


class Save(ABC):
    """One target's save. Its result is shown with no buttons, and changes no sheet."""

    prepared_roll: PreparedRoll

    @abstractmethod
    def get_damage_factor(self, result: RollResult) -> Fraction:
        """Return what the damage is multiplied by, after `prepared_roll` gave `result`."""

    @abstractmethod
    def compute_factor_chances(self) -> Mapping[Fraction, Fraction]:
        """Return the exact chance of each factor."""


@dataclass
class HalvingSave(Save):
    """A save that halves the damage on a success."""

    prepared_roll: PreparedRoll

    @override
    def get_damage_factor(self, result: RollResult) -> Fraction:
        return Fraction(1, 2 if result.outcome.succeeded else 1)

    @override
    def compute_factor_chances(self) -> Mapping[Fraction, Fraction]:
        chance = require_success_chance(self.prepared_roll)
        return {Fraction(1, 2): chance, Fraction(1): 1 - chance}


def require_success_chance(prepared_roll: PreparedRoll) -> Fraction:
    """Return the exact chance that `prepared_roll` succeeds, or raise `Refusal`."""
    if (chance := prepared_roll.compute_success_chance()) is None:
        raise Refusal("The exact odds of that check cannot be calculated.")
    return chance


class AttackRules:
    """How attacks work in `game`. The defaults allow only damage with no roll to hit.

    A method that reads a target's sheet raises `MissingValueError` for a value that it lacks, and
    nothing else that depends on that sheet.
    """

    # The grades after which a target rolls the attack's `save`.
    save_grades: frozenset[Grade] = frozenset({Grade.HIT, Grade.CRITICAL})

    def __init__(self, game: Game) -> None:
        self.game = game

    def get_own_check(self) -> Check | None:
        """Return a check that prepares the whole attack itself, as Torg's does.

        It receives the attack's request, and no character if there is no attacker. Its
        `option_types` are the grammar after the weapon's name. The methods for the roll to hit, the
        saves and the defences are then unused.
        """
        return None

    def list_attack_names(self, ctx: Context, attacker: Character) -> list[str]:
        """Return the names that `with` accepts with no `damage`: by default, the weapons."""
        return [weapon.name for weapon in self.game.list_weapons(ctx, attacker)]

    def is_skill_expression(self, ctx: Context, attacker: Character, text: str) -> bool:
        """Return whether a weapon's skill can be `text`, which is neither a name nor a number."""
        return False

    def get_option_check(self, ctx: Context, attacker: Character, weapon: Weapon) -> Check:
        """Return the check whose options and difficulties can follow the name of `weapon`."""
        if not self.game.checks:
            raise self._build_no_roll_error()
        return self.game.resolve_check(ctx, attacker, CheckRequest(weapon.skill or weapon.name))

    def parse_arguments(
        self,
        ctx: Context,
        attacker: Character,
        weapon: Weapon,
        request: CheckRequest,
        texts: Sequence[tuple[str, int]],
    ) -> ParsedCheck | None:
        """Like `Game.parse_check`, for the words after the name of `weapon`.

        Any targets are already in `request`, and are blanked out of `texts`. Only the result's
        `request` and `comment` are used, and its options must be stored types.
        """
        return None

    def prepare_to_hit(
        self, ctx: Context, attacker: Character, weapon: Weapon, request: CheckRequest
    ) -> ToHit:
        """Prepare the roll to hit `request.targets`. It draws no dice and stores nothing.

        If `request.difficulty` replaces a target's defence, call `ctx.require_gm`.
        """
        raise self._build_no_roll_error()

    def grade_result(self, result: RollResult, defence: int | None) -> Grade:
        """Grade the to-hit `result` against one target. It is called again after a spend."""
        return Grade.HIT if result.outcome.succeeded else Grade.MISS

    def parse_damage(self, text: str, resolver: NameResolver | None = None) -> DamageModel:
        """Parse `text`, or raise `Refusal`. `resolver` reads each `@name` on the attacker."""
        return DiceDamage(parse_damage_notation(text, resolver))

    def adjust_damage(self, model: DamageModel, request: CheckRequest) -> DamageModel:
        """Return `model` changed by the options of `request`, for the roll and for its odds."""
        return model

    def prepare_save(self, ctx: Context, target: Character, request: CheckRequest) -> Save:
        """Prepare the save of `target`. For `save:DEX 15`, `name` is DEX and `difficulty` is 15."""
        check = self.game.resolve_check(ctx, target, request)
        return HalvingSave(check.prepare_roll(ctx, target, request))

    def read_defences(self, sheet: SheetVariables) -> Defences:
        """Read the defences of a target, whose `sheet` is read through this game's schema."""
        for name in _DEFAULT_POOLS:
            field = sheet.schema.find_field(name)
            if (
                field.find_value(sheet.values)
                if field
                else names.normalize_name(name) in sheet.values
            ):
                return PoolDefences(name)
        raise MissingValueError(_DEFAULT_POOLS[0])

    def _build_no_roll_error(self) -> Refusal:
        return Refusal(
            f"The game {quote_user_text(self.game.title)} has no roll to hit. Roll it with "
            "`/roll`, and then use `/attack` with `damage` and without `with`."
        )
