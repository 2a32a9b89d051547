"""The interface between a game and the rest of the bot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from bot.core.attack_rules import AttackRules
from bot.core.checks import Check, CheckRequest
from bot.core.conditions import ORD
from bot.core.context import Context
from bot.core.help_topics import HelpTopic
from bot.core.hero_conversion import HeroConverter
from bot.core.rule_page import RulePage
from bot.core.sections import SheetSection
from bot.core.sheet_variables import read_sheet
from bot.core.weapons import WEAPONS, BaseWeaponSection
from bot.model.campaign import RuleSet
from bot.model.character import Character
from bot.model.roll import Roll
from bot.model.sheet import Sheet
from bot.ui.reply import Button, Message, Reply
from rules import values as typed_values
from rules.cards import Card, Deck
from rules.refusal import Refusal, quote_user_text
from rules.sheets import groups
from rules.sheets.loader import load_schema
from rules.sheets.schema import Rest, Schema
from rules.values import Value, Values
from rules.weapons import Weapon
lazy from bot.core.approvals import SheetRequest
lazy from bot.core.game_registry import GameRegistry

# The schema of the game `other`. Its pools and currencies also apply to any other game's sheet.
DEFAULT_SCHEMA = load_schema("""
[sheet]
pools = [
  { names = ["wounds", "shock"], counts_up = true },
  { names = ["END", "STUN", "BODY", "HP"], negative = true },
]
attributes = ["STR", "DEX", "CON", "INT", "WIS", "CHA", "EGO", "PRE"]
currencies = [{ name = "XP", advancement = true }]
""")


class Currency(NamedTuple):
    """A value that pays for purchases and is never negative, with its unit's names."""

    name: str
    singular: str
    plural: str


class ParsedCheck(NamedTuple):
    """A check parsed from a line of input, with its request, character and comment."""

    character: Character | None
    check: Check
    request: CheckRequest
    comment: str | None


class TypedSheet(NamedTuple):
    """A character to store, Markdown `notes` on how the input was read, and approval `requests`."""

    character: Character
    notes: Sequence[str] = ()
    requests: Sequence[SheetRequest] = ()


class Game:
    """A game's rules. The defaults provide plain sheets and no checks.

    With `skill_prefixes`, Hero System prefixes such as `KS:` are part of a value's name.
    With `accepts_untrained`, a check's `untrained` flag rolls any skill that is not on the sheet.
    The fields of `house_rules` are options of `/campaign set`. Those of `request_options_type`, a
    stored dataclass, are options of `/gm request`. `check_names` are the checks that `/roll`
    accepts, and `rule_terms` maps each rule that it cannot take as a word to how that is applied.
    `setup_buttons` are offered to a new campaign.
    `conditions` are those that have a rule, which only a GM may change on a locked sheet.
    `gm_decks` names the decks from which only a GM draws face up.
    `round_seconds` is the length of a round, if the game defines one.
    If `rests_draw_cards`, only a GM can run the game's rests.
    """

    key: str = "other"
    title: str = "Other game"
    cogs: ClassVar[Sequence[type[Any]]] = ()
    checks: Sequence[Check] = ()
    currency: ClassVar[Currency | None] = None
    sections: ClassVar[Sequence[SheetSection[Any]]] = ()
    weapon_section: ClassVar[BaseWeaponSection[Any]] = WEAPONS
    hero_converter: ClassVar[HeroConverter] = HeroConverter()
    house_rules: ClassVar[type[RuleSet] | None] = None
    request_options_type: ClassVar[type[Any] | None] = None
    conditions: ClassVar[Sequence[str]] = ("unconscious", "defeated", "dead", ORD)
    example_values: str = "STR 14 DEX 12 HP 24/24"
    setup_buttons: ClassVar[Sequence[Button]] = ()
    check_names: Sequence[str] = ()
    rule_terms: ClassVar[Mapping[str, str]] = frozendict()
    skill_prefixes: ClassVar[bool] = False
    accepts_untrained: ClassVar[bool] = False
    round_seconds: int | None = None
    gm_decks: ClassVar[Sequence[str]] = ()
    rests_draw_cards: ClassVar[bool] = False
    help_topics: Sequence[HelpTopic] = ()
    rule_pages: Sequence[RulePage] = ()

    def get_schema(self, ctx: Context) -> Schema:
        """Return what the names on this game's sheets mean, under the campaign's house rules."""
        return DEFAULT_SCHEMA

    def list_sections(self) -> list[SheetSection[Any]]:
        """Return `sections`, followed by `weapon_section` unless it is one of them."""
        return [*dict.fromkeys([*self.sections, self.weapon_section])]

    def list_weapons(self, ctx: Context, character: Character) -> list[Weapon]:
        """Return everything on the sheet of `character` that it can attack with."""
        section = self.weapon_section
        return [*map(section.to_weapon, section.list_entries(character))]

    def finish_rest(self, ctx: Context, rest: Rest, characters: Sequence[Character]) -> list[str]:
        """Apply what the schema cannot express, once `rest` is stored for `characters`.

        Returns lines of Markdown for the channel, which must name no hidden NPC.
        """
        return []

    def set_values(
        self, ctx: Context, values: Values, entries: Sequence[typed_values.Entry]
    ) -> Values:
        """Return `values` updated with the parsed `entries`."""
        return typed_values.apply_entries(values, entries, self.get_schema(ctx).names_by_any_key)

    def resolve_typed_sheet(
        self, ctx: Context, before: Character | None, after: Character
    ) -> TypedSheet:
        """Convert the typed values of `after` that mean something else, before it is stored.

        `before` is None for a new character.
        """
        return TypedSheet(after)

    def format_value_label(self, value: Value) -> str:
        """Return the name that `set_values` parses back into the same kind of value."""
        return typed_values.format_name(value)

    def format_value_number(self, value: Value) -> str:
        """Return the text after the label that `set_values` parses back into `value`."""
        return typed_values.format_value(value)

    def format_value_cell(self, values: Values, value: Value) -> int | str:
        """Return `value` as a spreadsheet cell."""
        return value.number

    def validate_sheet(self, sheet: Sheet) -> None:
        """Raise `Refusal` if `sheet`, of any game, would break this game's commands."""

    def validate_change(self, before: Sheet, after: Sheet) -> None:
        """Raise `Refusal` for an invalid change to any game's sheet. Existing data is exempt."""

    def format_new_values_note(
        self, games: GameRegistry, new_values: Iterable[Value]
    ) -> str | None:
        """Return a note to show under newly added values."""
        return None

    def format_sheet_footer(self, ctx: Context, character: Character) -> str | None:
        """Return the last line of the character's sheet."""
        return None

    def build_welcome_message(self, ctx: Context) -> Message | None:
        """Return a message to send after a character of this game is created."""
        return None

    def get_party_skills(self, ctx: Context, party: Sequence[Character]) -> dict[str, str]:
        """Return, by key, the names that any of `party` can roll besides their values."""
        return {}

    def get_skill_rating(self, ctx: Context, character: Character, key: str) -> int | None:
        """Return the character's rating for a `key` from `get_party_skills`."""
        return None

    def list_rollable_names(self, ctx: Context, character: Character) -> list[str]:
        """Return the names that `character` can roll, most likely first."""
        if not self.checks:
            return []
        return groups.list_rollable_names(read_sheet(ctx, character), ctx.games.common_fields)

    def validate_roll_name(self, ctx: Context, character: Character, name: str) -> None:
        """Raise `Refusal` if `name`, which is not rollable, cannot be an untrained skill."""

    def save_answer(self, ctx: Context, answer: str) -> None:
        """Store the `answer` of a choice that this game built with `build_saved_choice`."""

    def list_difficulties(self, ctx: Context) -> Sequence[str]:
        """Return the named difficulties, easiest first."""
        return ()

    def resolve_check(self, ctx: Context, character: Character, request: CheckRequest) -> Check:
        """Return the check that `character` rolls for `request`."""
        if not self.checks:
            raise Refusal(
                f"{quote_user_text(character.name)} has no game system, and so has no checks. "
                "The GM can ask for dice instead, as in `skill:1d20+@dex`."
            )
        return self.checks[0]

    def parse_check(
        self,
        ctx: Context,
        character: Character | None,
        request: CheckRequest,
        texts: Sequence[tuple[str, int]],
    ) -> ParsedCheck | None:
        """Parse `texts` by the game's own grammar, or return None if it has none.

        Each of `texts` is a line and the index at which its name ends. Later ones add to the first.
        """
        return None

    def get_attack_rules(self, ctx: Context) -> AttackRules:
        """Return how `/attack` works in this game, under the campaign's house rules."""
        return AttackRules(self)

    def get_completions(self, line: str) -> dict[str, str]:
        """Return autocomplete continuations of `line`, each mapped to its hint."""
        return {}

    def redact_request(self, request: CheckRequest, party: Sequence[Character]) -> CheckRequest:
        """Return a GM's `request` as it is announced to the players."""
        return request

    def format_request_note(self, public_request: CheckRequest, has_subject: bool) -> str | None:
        """Return a note for the GM on what `public_request` hides from the players."""
        return None

    def list_default_decks(self, ctx: Context) -> Sequence[Deck]:
        """Return the decks that a campaign of this game has, unless it has its own by name."""
        return ()

    def validate_card(self, deck: str, card: Card) -> None:
        """Raise `Refusal`, naming the column, if an imported `card` is invalid for `deck`.

        A deck can predate the campaign's game, so code that reads a column must accept any value.
        """

    def apply_card(
        self, ctx: Context, character: Character, deck: Deck, index: int
    ) -> Reply | None:
        """Play the card at `index` of `deck` on the character's open roll, and return it.

        Return None, with nothing changed, for a card that has no rule in this game.
        """
        return None

    def roll_offered_check(self, ctx: Context, character: Character, name: str) -> Reply | None:
        """Make the roll `name` that a trigger offered, or return None to leave it to `/roll`."""
        return None

    def can_roll_offered_check(self, ctx: Context, character: Character, name: str) -> bool:
        """Return False if `roll_offered_check` would refuse `name` for `character`."""
        return True

    def is_offered_check(self, roll: Roll, name: str) -> bool:
        """Return whether `roll` is of the kind that `roll_offered_check` makes for `name`."""
        return False

    def get_card_restriction(self, ctx: Context, character: Character) -> str | None:
        """Return the refusal message if `character`, of any game, cannot play cards now."""
        return None

    def list_recovery_buttons(self, refusal: Refusal) -> list[Button]:
        """Return buttons that resolve `refusal`, if this game raised it."""
        return []
