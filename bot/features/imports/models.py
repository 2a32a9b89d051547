"""The decoded documents that importers read, and the game-independent sheet that they return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bot.model.codec import Codec
from bot.model.serialization import Versioned, register_stored
from bot.model.sheet import TextEntry
from rules.hero_import import HeroAbilities
from rules.items import Item
from rules.value_lists import Vocabulary
from rules.value_type import value_type
from rules.values import Entry


class JsonDocument(NamedTuple):
    """A parsed JSON file."""

    data: object


class XmlDocument(NamedTuple):
    """A parsed XML file that declares no entities."""

    root: Element


class PdfDocument(NamedTuple):
    """A file that has a PDF signature."""

    content: bytes


class TextDocument(NamedTuple):
    """Text that is not a spreadsheet, with the vocabulary of the campaign's game."""

    text: str
    vocabulary: Vocabulary


type ImportDocument = JsonDocument | XmlDocument | PdfDocument | TextDocument


class Skipped(NamedTuple):
    """A part of a document that is not imported. Both fields are plain text.

    The preview groups the labels that have the same `reason`, which is a complete sentence.
    """

    label: str
    reason: str


@value_type
class ImportedWeapon:
    """A weapon as `/character weapon` takes it. `options` are fields of the game's weapon type."""

    name: str
    skill: str
    damage: str
    options: Mapping[str, bool | int] = field(default_factory=dict)


@register_stored("imported sheet")
@value_type(kw_only=True)
class ImportedSheet:
    """A character as an importer read it, before any game's rules are applied.

    `systems` are the keys of the games that it fits, best first; if empty, it fits any game.
    `edition` is the value that the campaign's `edition` house rule must have.
    Only a GM can import a sheet that `is_npc`. `warnings` are plain-text sentences about parts that
    are imported, but that the user should verify.
    """

    name: str
    systems: Sequence[str] = ()
    edition: str | None = None
    is_npc: bool = False
    entries: Sequence[Entry] = ()
    texts: Sequence[TextEntry] = ()
    items: Sequence[Item] = ()
    weapons: Sequence[ImportedWeapon] = ()
    hero_abilities: HeroAbilities | None = None
    notes: str = ""
    warnings: Sequence[str] = ()
    skipped: Sequence[Skipped] = ()

    @property
    def part_count(self) -> int:
        """The number of entries, texts, items, weapons, rolls and powers."""
        count = sum(map(len, (self.entries, self.texts, self.items, self.weapons)))
        abilities = self.hero_abilities
        return count + (len(abilities.rolls) + len(abilities.powers) if abilities else 0)


SHEET_CODEC: Codec[ImportedSheet] = Codec(Versioned[ImportedSheet])

# Returns None for a document in another format. For an invalid document in its own format, it
# raises `Refusal` or pydantic's `ValidationError`.
type Importer = Callable[[ImportDocument], ImportedSheet | None]
