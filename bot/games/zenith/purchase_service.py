"""Zenith-3 purchases, paid for in skill points."""

from abc import abstractmethod
from dataclasses import replace
from typing import override

from bot.core import access
from bot.core.approvals import SheetRequest
from bot.core.context import Context
from bot.core.game import Currency
from bot.core.purchases import Offer, Purchase, buy_offer
from bot.games.zenith import power_render
from bot.games.zenith.models import HOUSE_TABLES_LABEL
from bot.games.zenith.sections import POWERS, build_power_sheet
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.serialization import register_stored
from rules import limits, names
from rules.value_type import value_type
from rules.zenith import advancement
from rules.zenith.advancement import AdvancementResult
from rules.zenith.power import SKILL_POINTS
from rules.zenith.skill_calculation import PowerSheet

CURRENCY = Currency(SKILL_POINTS, "SP", "SP")


def buy_improvement(
    ctx: Context, name: str, improvement: int, character_name: str | None
) -> Purchase:
    character = access.get_editable_character(ctx, character_name)
    sheet = build_power_sheet(ctx, character)
    key = sheet.resolve_key(name)
    offer = _build_offer(
        character, key, f"+{improvement}", advancement.buy_improvement(sheet, key, improvement)
    )
    return buy_offer(ctx, character, offer, ChangeKind.PLAY)


@value_type
class PowerRequest(SheetRequest):
    """An approval request that concerns one power."""

    power: str

    @abstractmethod
    def apply_advancement(
        self, sheet: PowerSheet, key: str, story: str
    ) -> tuple[str, AdvancementResult]:
        """Return a description of the change to the power `key`, and its result."""

    @override
    def is_applicable(self, character: Character) -> bool:
        return names.normalize_name(self.power) in character.sheet[POWERS]

    @override
    def build_character_offer(
        self, ctx: Context, character: Character, reason: str | None
    ) -> Offer:
        sheet = build_power_sheet(ctx, character)
        key = sheet.resolve_key(self.power)
        return _build_offer(
            character, key, *self.apply_advancement(sheet, key, reason or "")
        )._replace(
            resolved_request=replace(self, power=sheet.powers[key].name),
            requires_owner=isinstance(self, BuyBack),
        )


@register_stored("zenith reduction")
@value_type
class Reduction(PowerRequest):
    """A request to lower a power's base in return for skill points."""

    by: int

    @override
    def apply_advancement(
        self, sheet: PowerSheet, key: str, story: str
    ) -> tuple[str, AdvancementResult]:
        return f"reduced by {self.by}", advancement.reduce_power(sheet, key, self.by, story)


@register_stored("zenith buy-back")
@value_type
class BuyBack(PowerRequest):
    """A request to buy back a reduction."""

    @override
    def apply_advancement(
        self, sheet: PowerSheet, key: str, story: str
    ) -> tuple[str, AdvancementResult]:
        return "reduction bought back", advancement.buy_back_reduction(sheet, key)


@register_stored("zenith specialty")
@value_type
class Specialty(PowerRequest):
    """A request to add a specialty for `cost`, or to `remove` one."""

    specialty: str
    cost: int
    remove: bool

    @override
    def apply_advancement(
        self, sheet: PowerSheet, key: str, story: str
    ) -> tuple[str, AdvancementResult]:
        description = f"specialty {self.specialty}"
        if self.remove:
            return f"without the {description}", advancement.remove_specialty(
                sheet, key, self.specialty
            )
        return description, advancement.add_specialty(sheet, key, self.specialty, self.cost)

    @override
    def validate(self) -> None:
        limits.check_range(self.cost)


@register_stored("zenith expert")
@value_type
class ExpertVersion(PowerRequest):
    """A request to buy a power's Expert Version."""

    @override
    def apply_advancement(
        self, sheet: PowerSheet, key: str, story: str
    ) -> tuple[str, AdvancementResult]:
        return "as an Expert Version", advancement.upgrade_to_expert(sheet, key)


def _build_offer(
    character: Character, key: str, description: str, result: AdvancementResult
) -> Offer:
    power, breakdown = result.sheet.powers[key], result.sheet.get_breakdown(key)
    return Offer(
        f"{power.name} {description}",
        character.with_entries(POWERS, result.sheet.powers),
        result.cost,
        CURRENCY,
        price_note=HOUSE_TABLES_LABEL if result.uses_house_tables else None,
        details=[power_render.format_skill_sum(breakdown) if breakdown else None],
        fields=power_render.build_result_fields(power, breakdown),
    )
