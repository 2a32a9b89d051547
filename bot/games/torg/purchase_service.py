"""Buying Merits, Flaws, Knacks and adds, and spending Possibilities outside a roll."""

from dataclasses import replace
from typing import override

from bot.core import access
from bot.core.approvals import SheetRequest
from bot.core.context import Context
from bot.core.game import Currency
from bot.core.purchases import Offer, Purchase, buy_offer
from bot.games.torg import KEY
from bot.games.torg.health import require_connected
from bot.games.torg.house_rules import get_edition
from bot.games.torg.trait_section import TRAITS
from bot.model.change import ChangeKind
from bot.model.character import Character
from bot.model.serialization import register_stored
from bot.model.sheet import VALUES
from rules import names
from rules.refusal import Refusal, quote_user_text
from rules.torg.charts import Edition
from rules.torg.skills import (
    ATTRIBUTES,
    POSSIBILITIES,
    XP,
    find_skill_for_edit,
    find_value,
    get_attribute_value,
)
from rules.torg.traits import (
    Trait,
    TraitKind,
    Upkeep,
    acquire_trait,
    get_add_price,
    get_attribute_price,
    get_knack_level,
)
from rules.value_type import value_type

CURRENCY = Currency(POSSIBILITIES, "Possibility", "Possibilities")
# What adds, attribute points, Knacks and Merits cost. Eternity resets Possibilities in each act.
ADVANCEMENT_CURRENCIES = frozendict(
    {Edition.CLASSIC: CURRENCY, Edition.ETERNITY: Currency(XP, XP, XP)}
)


@register_stored("torg trait request", version=2)
@value_type
class TraitRequest(SheetRequest):
    """A request to buy or raise a Knack, Merit or Flaw. A GM's level 0 removes it.

    `price_edition` is the edition whose currency the request was quoted in, or None until then.
    """

    kind: TraitKind
    name: str
    level: int
    creation: bool
    upkeep: Upkeep | None
    price_edition: Edition | None = None

    @override
    def build_character_offer(
        self, ctx: Context, character: Character, reason: str | None
    ) -> Offer:
        _require_torg_character(character)
        traits, kind = dict(character.sheet[TRAITS]), self.kind
        price_edition = self.price_edition or get_edition(ctx)
        currency = ADVANCEMENT_CURRENCIES[price_edition]
        if self.level == 0:
            ctx.require_gm(f"remove a {kind}")
            removed_trait = traits.pop(_find_trait_key(character, kind, self.name))
            description = f"lose the {kind} {removed_trait.name}"
            return Offer(description, character.with_entries(TRAITS, traits), 0, currency)
        name = (
            find_skill_for_edit(character.sheet.values, get_edition(ctx), self.name).name
            if kind is TraitKind.KNACK
            else names.check_name(self.name)
        )
        existing = traits.get(kind.build_key(name))
        upkeep = self.upkeep or (existing.upkeep if existing else Upkeep.NONE)
        requested = Trait(kind, name, self.level, self.level * self.creation, upkeep, reason or "")
        traits[kind.build_key(name)], cost = acquire_trait(existing, requested)
        description = f"{kind} {name} {self.level}" + (", at creation" if self.creation else "")
        description += f", paid for each {upkeep}" if upkeep is not Upkeep.NONE else ""
        updated_character = character.with_entries(TRAITS, traits)
        resolved_request = replace(self, name=name, price_edition=price_edition)
        return Offer(
            description,
            updated_character,
            cost,
            currency,
            needs_reason=True,
            resolved_request=resolved_request,
        )


def improve_value(
    ctx: Context, skill: str, teacher: bool, cost: int | None, character_name: str | None
) -> Purchase:
    """Buy the next add of a skill, or the next point of an attribute."""
    character = _require_torg_character(access.get_editable_character(ctx, character_name))
    if cost is not None:
        ctx.require_gm("set the `cost`")
    values, edition = character.sheet.values, get_edition(ctx)
    value = find_value(values, edition, skill, names.MIN_EDIT_PREFIX_LENGTH)
    new_number = value.number + 1
    if value.name in ATTRIBUTES:
        description = f"{value.name} {new_number}"
        price = get_attribute_price(edition, new_number, cost)
    else:
        value, traits = find_skill_for_edit(values, edition, skill), character.sheet[TRAITS]
        description = (
            f"{value.name} +{new_number} = {get_attribute_value(values, value) + new_number}"
        )
        price = get_add_price(
            edition, new_number, teacher, get_knack_level(traits, value.name), cost
        )
    updated_character = character.with_entries(
        VALUES, {**values, names.normalize_name(value.name): replace(value, number=new_number)}
    )
    currency = ADVANCEMENT_CURRENCIES[edition]
    return buy_offer(
        ctx, character, Offer(description, updated_character, price, currency), ChangeKind.PLAY
    )


def invoke_merit(ctx: Context, merit: str, character_name: str | None) -> Purchase:
    """Use a Merit and pay any upkeep that is due."""
    character, scene = access.get_editable_character(ctx, character_name), ctx.campaign.scene
    key = _find_trait_key(character, TraitKind.MERIT, merit)
    trait = character.sheet[TRAITS][key]
    paid_trait = replace(trait, paid_scene=scene) if trait.upkeep is Upkeep.SCENE else trait
    updated_character = character.with_entries(TRAITS, {**character.sheet[TRAITS], key: paid_trait})
    if upkeep := trait.get_upkeep_due(scene):
        require_connected(ctx, character, "spend Possibilities")
    offer = Offer(f"invoke {trait.name}", updated_character, upkeep, CURRENCY)
    return buy_offer(ctx, character, offer, ChangeKind.SPEND)


def spend_possibilities(
    ctx: Context, reason: str, amount: int, character_name: str | None
) -> Purchase:
    character = access.get_editable_character(ctx, character_name)
    require_connected(ctx, character, "spend Possibilities")
    return buy_offer(ctx, character, Offer(reason, character, amount, CURRENCY), ChangeKind.SPEND)


def _require_torg_character(character: Character) -> Character:
    if character.system != KEY:
        raise Refusal(f"{quote_user_text(character.name)} is not a Torg character.")
    return character


def _find_trait_key(character: Character, kind: TraitKind, name: str) -> str:
    names_by_key = names.index_by_key(
        trait.name for trait in character.sheet[TRAITS].values() if trait.kind is kind
    )
    return kind.build_key(
        names_by_key[
            names.match_or_raise(
                name, names_by_key, f"{kind} on the sheet", min_length=names.MIN_EDIT_PREFIX_LENGTH
            )
        ]
    )
