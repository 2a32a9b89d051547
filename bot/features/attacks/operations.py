"""The operation that applies an attack's damage to a sheet."""

from typing import override

from bot.core import conditions, pools
from bot.core.conditions import Condition, RemoveCondition, SetCondition
from bot.core.context import Context
from bot.core.counters import AddValue
from bot.core.game import Game
from bot.core.operations import Operation
from bot.core.sheet_variables import read_sheet
from bot.model.character import Character
from bot.model.serialization import register_stored
from rules import limits, names, text_parsing
from rules.damage.model import Damage, Defences, Grade
from rules.value_type import value_type


@register_stored("take damage")
@value_type
class TakeDamage(Operation):
    """Pass `damage` through the sheet's defences in the game with the key `game`.

    `scene` and `exempt_round` are those of any `Condition` that it adds for a number of rounds.
    """

    game: str
    damage: Damage
    grade: Grade
    scene: int
    exempt_round: int | None = None

    @override
    def apply_to(self, ctx: Context, character: Character) -> Character:
        defences = read_defences(ctx, ctx.games.get_game(ctx, self.game), character)
        effect = defences.compute_effect(self.damage, self.grade)
        for name in effect.removed_conditions:
            character = RemoveCondition(name).apply_to(ctx, character)
        for pool, amount in effect.losses:
            character = apply_loss(ctx, character, pool, amount)
        for name, rounds in effect.added_conditions:
            character = self._add_condition(ctx, character, name, rounds)
        return character

    def _add_condition(
        self, ctx: Context, character: Character, name: str, rounds: int | None
    ) -> Character:
        """Add the condition `name`, unless the sheet already has it for longer than `rounds`."""
        if any(
            names.normalize_name(existing.name) == names.normalize_name(name)
            and not existing.round_stamp
            and (existing.rounds is None or existing.rounds > (rounds or conditions.MAX_ROUNDS))
            for existing in conditions.list_active_conditions(ctx, character)
        ):
            return character
        condition = (
            Condition(name, rounds, self.scene, exempt_round=self.exempt_round)
            if rounds
            else Condition(name)
        )
        return SetCondition(condition).apply_to(ctx, character)

    @override
    def validate(self, character_number: int) -> None:
        text_parsing.check_lines(self.game, *self.damage.tags)
        limits.check_range(self.scene, self.exempt_round)


def read_defences(ctx: Context, game: Game, character: Character) -> Defences:
    """Return the defences of `character` in `game`, or raise `MissingValueError`."""
    sheet = read_sheet(ctx, character, game.get_schema(ctx))
    return game.get_attack_rules(ctx).read_defences(sheet)


def apply_loss(ctx: Context, character: Character, pool: str, amount: int) -> Character:
    """Subtract `amount` from `pool`, or add it if the pool counts up, and run the triggers."""
    if not amount:
        return character
    change = amount if pools.counts_up(ctx, character, pool) else -amount
    return AddValue(pool, change, capped=True).apply_to(ctx, character)
