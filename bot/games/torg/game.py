"""The `Game` implementation for Torg."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import override

from bot.core import conditions, roll_render
from bot.core.attack_rules import AttackRules
from bot.core.checks import Check, CheckRequest
from bot.core.context import Context
from bot.core.game import Game, TypedSheet
from bot.core.game_registry import GameRegistry
from bot.games.torg import KEY, card_service, health, rule_pages, typed_sheet
from bot.games.torg.check import ACTION_CHECK, RECONNECTION_CHECK
from bot.games.torg.cog import TorgCog
from bot.games.torg.drama.cog import DramaCog
from bot.games.torg.drama.decks import DRAMA, list_house_decks
from bot.games.torg.drama.hand_refill import refill_hands
from bot.games.torg.fight.attack_check import TorgAttackRules
from bot.games.torg.fight.cog import FightCog
from bot.games.torg.fight.followup_rolls import (
    can_roll_defeat_test,
    is_defeat_test,
    roll_offered_defeat_test,
)
from bot.games.torg.help_topics import HELP_TOPICS
from bot.games.torg.house_rules import TorgRules, get_edition
from bot.games.torg.purchase_service import CURRENCY
from bot.games.torg.reconnection import is_reconnection, require_disconnected
from bot.games.torg.schema import load_edition_schema
from bot.games.torg.sheet_cog import SheetCog
from bot.games.torg.trait_section import TRAITS
from bot.games.torg.weapon_section import WEAPONS
from bot.model.character import Character
from bot.model.roll import Roll
from bot.model.sheet import Sheet
from bot.ui.markdown import escape_markdown, format_subtext
from bot.ui.reply import Button, Reply
from rules import names
from rules.cards import Card, Deck
from rules.refusal import Refusal, quote_user_text
from rules.sheets.schema import Rest, Schema
from rules.torg import skills
from rules.torg.charts import CLASSIC_DNS, NAMED_DNS, Edition
from rules.torg.drama import ConflictEffect, parse_card
from rules.torg.health import DISCONNECTED
from rules.torg.reconnection import RECONNECT
from rules.torg.traits import ATTRIBUTE_POINTS, count_attribute_points
from rules.values import Entry, Value, Values, format_value

_ATTRIBUTES = names.index_by_key(skills.ATTRIBUTES)
_UNUSED_TOU_NOTE = "TOU is unused in Eternity: Toughness is STR + armour, or type it as `Tough 14`"


class Torg(Game):
    """Classic Torg and Torg Eternity. A skill is a value based on an attribute."""

    key = KEY
    title = "Torg"
    cogs = (TorgCog, FightCog, DramaCog, SheetCog)
    checks = (ACTION_CHECK, RECONNECTION_CHECK)
    currency = CURRENCY
    sections = (WEAPONS, TRAITS)
    weapon_section = WEAPONS
    house_rules = TorgRules
    help_topics = HELP_TOPICS
    conditions = (
        *Game.conditions, "k", "knocked down", "unskilled", "stymied", "very stymied",
        "vulnerable", "very vulnerable", "up", "confused", DISCONNECTED,
    )  # fmt: skip
    example_values = "DEX 11, dodge +2, knack dodge 1"
    setup_buttons = tuple(
        Button(f"{edition.capitalize()} edition (GM)", "edition", (edition.value,))
        for edition in Edition
    )
    round_seconds = 10
    rule_terms = frozendict(
        favored="Mark the skill on the sheet, as in `/character set values:dodge +2 favored`.",
        possibility="Roll first, then press **Possibility**.",
    )
    gm_decks = (DRAMA,)
    rests_draw_cards = True
    rule_pages = rule_pages.PAGES

    @override
    def get_schema(self, ctx: Context) -> Schema:
        return load_edition_schema(get_edition(ctx))

    @override
    def get_attack_rules(self, ctx: Context) -> AttackRules:
        return TorgAttackRules(self)

    @override
    def finish_rest(self, ctx: Context, rest: Rest, characters: Sequence[Character]) -> list[str]:
        return refill_hands(ctx, characters)

    @override
    def roll_offered_check(self, ctx: Context, character: Character, name: str) -> Reply:
        """Roll a Defeat test, the only roll that the triggers offer."""
        return roll_render.render_new_roll(roll_offered_defeat_test(ctx, character))

    @override
    def can_roll_offered_check(self, ctx: Context, character: Character, name: str) -> bool:
        return can_roll_defeat_test(ctx, character)

    @override
    def is_offered_check(self, roll: Roll, name: str) -> bool:
        return is_defeat_test(roll)

    @override
    def set_values(self, ctx: Context, values: Values, entries: Sequence[Entry]) -> Values:
        return skills.set_values(values, entries, get_edition(ctx))

    @override
    def resolve_typed_sheet(
        self, ctx: Context, before: Character | None, after: Character
    ) -> TypedSheet:
        return typed_sheet.resolve_typed_sheet(ctx, before, after)

    @override
    def format_value_label(self, value: Value) -> str:
        return skills.format_label(value)

    @override
    def format_value_cell(self, values: Values, value: Value) -> int | str:
        number = skills.to_unsigned_number(values, value)
        if number is None:
            return format_value(value)
        return f"{number} favored" if value.favored else number

    @override
    def validate_sheet(self, sheet: Sheet) -> None:
        for value in sheet.values.values():
            if value.attribute and value.attribute not in _ATTRIBUTES:
                raise Refusal(f"{quote_user_text(value.name)} is based on an unknown attribute.")

    @override
    def format_new_values_note(
        self, games: GameRegistry, new_values: Iterable[Value]
    ) -> str | None:
        """Return a warning for new counters, which may be skills that lack an attribute."""
        schemas = map(load_edition_schema, Edition)
        expected_keys = set(games.common_fields).union(
            *(schema.fields_by_any_key for schema in schemas)
        )
        counters = [
            value.name
            for value in new_values
            if not value.attribute and names.normalize_name(value.name) not in expected_keys
        ]
        if not counters:
            return None
        names_text = escape_markdown(", ".join(counters[:5]))
        return format_subtext(
            f"Saved as a counter, not a skill: {names_text}. To add a skill, include its "
            "attribute, as in `pilot (DEX) +2`"
        )

    @override
    def format_sheet_footer(self, ctx: Context, character: Character) -> str | None:
        if get_edition(ctx) is Edition.ETERNITY:
            has_tou = names.normalize_name("TOU") in character.sheet.values
            return format_subtext(_UNUSED_TOU_NOTE) if has_tou else None
        attributes, merits = count_attribute_points(character.sheet.values, character.sheet[TRAITS])
        parts = f"{attributes} + {merits} for Merits = " if merits else ""
        return format_subtext(
            f"Attribute points: {parts}{attributes + merits} of {ATTRIBUTE_POINTS}"
        )

    @override
    def get_party_skills(self, ctx: Context, party: Sequence[Character]) -> dict[str, str]:
        has_torg_character = any(character.system == KEY for character in party)
        return skills.get_skill_names({}, get_edition(ctx)) if has_torg_character else {}

    @override
    def list_rollable_names(self, ctx: Context, character: Character) -> list[str]:
        """Return any reconnection, then trained skills, attributes and usable untrained skills."""
        values = character.sheet.values
        can_reconnect = health.is_disconnected(ctx, character) and RECONNECT not in values
        return [
            *([RECONNECT] if can_reconnect else []),
            *sorted(value.name for value in values.values() if value.attribute),
            *(values[key].name for key in _ATTRIBUTES if key in values),
            *(skill.name for skill in skills.list_untrained_skills(values, get_edition(ctx))),
        ]

    @override
    def validate_roll_name(self, ctx: Context, character: Character, name: str) -> None:
        if names.normalize_name(name) == RECONNECT:
            require_disconnected(ctx, character)

    @override
    def resolve_check(self, ctx: Context, character: Character, request: CheckRequest) -> Check:
        return RECONNECTION_CHECK if is_reconnection(character, request) else ACTION_CHECK

    @override
    def list_difficulties(self, ctx: Context) -> Sequence[str]:
        return [*map(str, CLASSIC_DNS)] if get_edition(ctx) is Edition.CLASSIC else [*NAMED_DNS]

    @override
    def get_skill_rating(self, ctx: Context, character: Character, key: str) -> int | None:
        if character.system == KEY and skills.get_standard_attribute(get_edition(ctx), key):
            with suppress(Refusal):
                return skills.find_skill(character.sheet.values, get_edition(ctx), key).value
        return None

    @override
    def list_default_decks(self, ctx: Context) -> Sequence[Deck]:
        return list_house_decks(ctx)

    @override
    def validate_card(self, deck: str, card: Card) -> None:
        if names.normalize_name(deck) == names.normalize_name(DRAMA):
            parse_card(card.columns)

    @override
    def apply_card(
        self, ctx: Context, character: Character, deck: Deck, index: int
    ) -> Reply | None:
        return card_service.apply_card(ctx, character, deck, index)

    @override
    def get_card_restriction(self, ctx: Context, character: Character) -> str | None:
        condition_keys = names.index_by_key(
            condition.name for condition in conditions.list_active_conditions(ctx, character)
        )
        if character.system == KEY and ConflictEffect.CONFUSED in condition_keys:
            return f"{quote_user_text(character.name)} is confused, and cannot play cards."
        return None
