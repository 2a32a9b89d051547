"""Active defence: a roll whose bonus number adds to a character's defences for a round."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

from bot.core.context import Context
from bot.core.results import RollView
from bot.features.initiative.models import Initiative
from bot.games.torg.models import DRAW_EVENT, TorgResult
from bot.games.torg.roll_effect import RollEffect
from bot.model.campaign import Campaign
from bot.model.character import Character
from bot.model.documents import Document
from bot.model.roll import VOID, Redaction, Roll
from bot.model.serialization import register_stored
from bot.model.visibility import SYSTEM_VIEWER, VisibleRoll
from bot.store import documents, rolls
from rules import limits
from rules.refusal import Refusal
from rules.torg.charts import Edition
from rules.value_type import value_type


@register_stored("torg guard")
@value_type
class ActiveDefence(Document):
    """An active defence, stored under its character's number.

    It lasts for its round. `ended_by` lists the character's non-void attacks, any of which ends it.
    """

    roll: int
    bonus: int
    scene: int
    round: int
    ended_by: tuple[int, ...] = ()

    @classmethod
    @override
    def get_max_number(cls, campaign: Campaign) -> int:
        return campaign.last_character

    @override
    def validate(self, campaign: Campaign) -> None:
        limits.check_range(self.roll, self.scene, self.round, *self.ended_by)
        limits.check_number(self.bonus)


@register_stored("torg defended attacks")
@value_type
class DefendedAttacks(Document):
    """The numbers of NPCs' `attacks` against an active defence, stored under its roll's number."""

    attacks: tuple[int, ...] = ()

    @property
    @override
    def is_derived(self) -> bool:
        return True

    @classmethod
    @override
    def get_max_number(cls, campaign: Campaign) -> int:
        return campaign.last_roll

    @override
    def validate(self, campaign: Campaign) -> None:
        limits.check_range(*self.attacks)


@register_stored("torg defence")
@value_type
class DefenceEffect(RollEffect):
    """The effect of an active defence roll. If `late`, an earlier defence applies instead."""

    scene: int
    round: int
    late: bool = False

    @property
    @override
    def survives_amendment(self) -> bool:
        return True

    @override
    def extend_view(
        self, view: RollView, result: TorgResult, visible_roll: VisibleRoll, show_details: bool
    ) -> RollView:
        late_note = "Only the first active defence in a round counts, so this roll adds nothing."
        if self.late:
            return view._replace(lines=[*view.lines, late_note])
        can_draw = result.earns_card and not visible_roll.roll.has_active_event(DRAW_EVENT)
        if _needs_miss(result) and can_draw:
            return view._replace(lines=[*view.lines, "Draw a card once a foe misses."])
        return view

    @override
    def apply_effects(self, ctx: Context, roll: Roll) -> None:
        result = roll.current_result
        if self.late or not roll.character or (self.scene, self.round) != _get_scene_and_round(ctx):
            return
        assert isinstance(result, TorgResult)
        existing = _load_active_defences(ctx, [roll.character]).get(roll.character)
        if not result.botched and (existing is None or existing.roll == roll.number):
            defence = ActiveDefence(
                roll.number, result.bonus.final + result.action.cards, *_get_scene_and_round(ctx)
            )
            documents.save_document(ctx.tx, ctx.campaign.id, defence, roll.character)

    @override
    def revert_effects(self, ctx: Context, roll: Roll) -> None:
        for number, defence in _load_round_defences(ctx, [roll.character or 0]).items():
            if defence.roll == roll.number:
                documents.delete_document(ctx.tx, ctx.campaign.id, ActiveDefence, number)


def create_defence_effect(ctx: Context, character: Character) -> DefenceEffect:
    return DefenceEffect(
        *_get_scene_and_round(ctx), late=bool(_load_active_defences(ctx, [character.number]))
    )


def get_defence_bonuses(ctx: Context, targets: Sequence[Character]) -> dict[int, int]:
    """Return the active defence bonus of each defending target, by character number."""
    defences = _load_active_defences(ctx, [target.number for target in targets])
    return {number: defence.bonus for number, defence in defences.items()}


def record_attack(ctx: Context, attack: Roll, is_active: bool) -> None:
    """End the attacker's active defence, or restore it when the attack is voided."""
    for number, defence in _load_round_defences(ctx, [attack.character or 0]).items():
        if defence.roll < attack.number and is_active != (attack.number in defence.ended_by):
            ended_by = tuple(sorted({*defence.ended_by} ^ {attack.number}))
            documents.save_document(
                ctx.tx, ctx.campaign.id, replace(defence, ended_by=ended_by), number
            )


def record_defended_attack(ctx: Context, attack: Roll, target_numbers: Sequence[int]) -> None:
    """Add an NPC's `attack` to the `DefendedAttacks` of each target's active defence."""
    if attack.redaction is not Redaction.NPC:
        return
    for defence in _load_active_defences(ctx, target_numbers).values():
        attacks = _load_defended_attacks(ctx, defence.roll)
        if defence.roll < attack.number and attack.number not in attacks:
            updated = DefendedAttacks((*attacks, attack.number))
            documents.save_document(ctx.tx, ctx.campaign.id, updated, defence.roll)


def require_card_earned(ctx: Context, roll: Roll, result: TorgResult) -> None:
    """Raise `Refusal` if `roll` is an approved Eternity defence that no foe has missed."""
    if not _needs_miss(result):
        return
    numbers = _load_defended_attacks(ctx, roll.number)
    for attack in rolls.load_rolls(ctx.tx, ctx.campaign.id, SYSTEM_VIEWER, numbers):
        match attack.current_result:
            case TorgResult(stake=RollEffect() as effect) if not attack.find_event(VOID):
                if effect.has_missed(roll.character or 0):
                    return
    raise Refusal("An approved defence earns its card when a foe first misses, and none has yet.")


def _needs_miss(result: TorgResult) -> bool:
    action = result.action
    return result.approved and action.defence and action.die_options.edition is Edition.ETERNITY


def _load_defended_attacks(ctx: Context, defence_roll: int) -> tuple[int, ...]:
    document = documents.load_document(ctx.tx, ctx.campaign.id, DefendedAttacks, defence_roll)
    return document.attacks if document else ()


def _load_active_defences(
    ctx: Context, character_numbers: Sequence[int]
) -> dict[int, ActiveDefence]:
    return {
        number: defence
        for number, defence in _load_round_defences(ctx, character_numbers).items()
        if not defence.ended_by
    }


def _load_round_defences(
    ctx: Context, character_numbers: Sequence[int]
) -> dict[int, ActiveDefence]:
    defences = documents.load_documents(ctx.tx, ctx.campaign.id, ActiveDefence, character_numbers)
    return {
        number: defence
        for number, defence in defences.items()
        if (defence.scene, defence.round) == _get_scene_and_round(ctx)
    }


def _get_scene_and_round(ctx: Context) -> tuple[int, int]:
    tracker = documents.load_document(ctx.tx, ctx.campaign.id, Initiative)
    return ctx.campaign.scene, tracker.round if tracker else 0
