"""A character sheet and its sections."""

from collections.abc import Mapping
from dataclasses import field
from functools import lru_cache
from typing import Annotated, Any, override

from pydantic import PlainSerializer, PlainValidator
from pydantic_core import from_json, to_json

from bot.model.codec import CorruptDataError
from bot.model.registry import Registry
from bot.model.serialization import StorageFormat, get_format, parse_envelope, register_stored
from rules import limits, names, text_parsing
from rules.items import Item
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type
from rules.values import Value, Values, check_name, get_effective_value

SECTIONS: Registry[Section[Any]] = Registry("section")
_EMPTY: Mapping[str, Any] = {}


class _DecodedEntries(dict[str, Any]):
    """A section's entries, which are never mutated, and the JSON that they were decoded from."""

    __slots__ = ("source_json",)
    source_json: bytes


class Section[T]:
    """A mapping of keys to entries of one type, on a sheet or scoped to a campaign.

    History, undo, export and erasure operate on entries, so they support any section. `noun` names
    one entry, and `count_label` names the entries in the error for exceeding `max_count`.
    """

    def __init__(
        self,
        kind: str,
        entry_type: Any,
        *,
        noun: str,
        count_label: str,
        max_count: int = limits.MAX_ENTRIES,
        version: int = 1,
    ) -> None:
        self.kind = kind
        self.noun = noun
        self._count_label = count_label
        self._max_count = max_count
        # Entries are optional because a patch shares this format.
        self.format: StorageFormat[Mapping[str, T | None]] = StorageFormat(
            kind, version, Mapping[str, entry_type | None]
        )
        # Keyed by the JSON itself, so that it cannot go stale, whichever process wrote the row.
        self.decode_entries = lru_cache(maxsize=64)(self._decode_entries)
        SECTIONS.register_value(kind, self)

    def _decode_entries(self, version: int, payload_json: bytes) -> Mapping[str, T | None]:
        entries = self.format.decode_payload(version, payload_json)
        if version == self.format.version:
            entries = _DecodedEntries(entries)
            entries.source_json = payload_json
        return entries

    def encode_entries(self, entries: Mapping[str, T], previous: Mapping[str, T]) -> str:
        """Return the envelope of `entries` as JSON, reusing that of any shared with `previous`."""
        if isinstance(entries, _DecodedEntries):
            return self.format.wrap_json(entries.source_json.decode())
        if not isinstance(previous, _DecodedEntries):
            return self.format.wrap_json(self.format.codec.encode_json(entries))
        changed_json = self.format.codec.encode_json(
            {key: entry for key, entry in entries.items() if entry is not previous.get(key)}
        )
        data_by_key = from_json(previous.source_json) | from_json(changed_json)
        return self.format.wrap_json(to_json({key: data_by_key[key] for key in entries}).decode())

    def get_title(self, key: str, entry: T) -> str:
        """Return the display name of `entry`."""
        return str(getattr(entry, "name", key))

    def format_change(self, key: str, old: T | None, new: T | None) -> str:
        """Describe a change to an entry in plain text. None means absent."""
        if new is not None:
            return f"{self.get_title(key, new)} {'added' if old is None else 'changed'}"
        return f"{key if old is None else self.get_title(key, old)} removed"

    def transfer_entry(self, entry: T) -> T:
        """Return `entry` as it should be stored after a move to another campaign."""
        return entry

    def validate_entry(self, key: str, entry: T) -> None:
        """Raise `Refusal` if `entry` is invalid, or `key` does not match its title."""
        title = self.get_title(key, entry)
        text_parsing.check_lines(title)
        limits.require_condition(
            key and key == names.normalize_name(title), "An entry's key does not match its name."
        )

    def validate_collection(self, entries: Mapping[str, T]) -> None:
        """Raise `Refusal` if `entries` are too many, or inconsistent with each other."""
        limits.check_count(len(entries), self._max_count, self._count_label)

    def validate_all(self, entries: Mapping[str, T]) -> None:
        """Validate each entry, and then the collection."""
        for key, entry in entries.items():
            limits.require_condition(entry is not None, "An entry is empty.")
            self.validate_entry(key, entry)
        self.validate_collection(entries)


class _ValueSection(Section[Value]):
    """The named numbers that every game's sheet has."""

    @override
    def validate_entry(self, key: str, entry: Value) -> None:
        super().validate_entry(key, entry)
        limits.check_range(entry.maximum)
        text_parsing.check_lines(entry.linked_attribute)
        limits.require_condition(
            entry.maximum is None or not entry.attribute, "A skill cannot have a maximum."
        )
        limits.require_condition(
            entry.attribute or not entry.favored, "Only a skill can be favored."
        )
        if entry.rest is not None:
            text_parsing.check_lines(check_name(entry.rest), entry.rest)
            limits.require_condition(
                entry.maximum is not None, "A value that a rest fills must have a maximum."
            )

    @override
    def validate_collection(self, entries: Values) -> None:
        super().validate_collection(entries)
        for key, value in entries.items():
            if value.attribute and value.attribute not in entries:
                raise Refusal(f"{quote_user_text(value.name)} is based on a missing attribute.")
            limits.check_number(get_effective_value(entries, key))


@value_type
class TextEntry:
    """A named line of text, such as a character's team."""

    name: str
    text: str


class _TextSection(Section[TextEntry]):
    """The named lines of text that any game's sheet may have."""

    @override
    def format_change(self, key: str, old: TextEntry | None, new: TextEntry | None) -> str:
        old_prefix = f"{quote_user_text(old.text)} → " if old else ""
        name = next(entry.name for entry in (new, old, TextEntry(key, "")) if entry)
        return f"{name} {old_prefix}{quote_user_text(new.text) if new else 'removed'}"

    @override
    def validate_entry(self, key: str, entry: TextEntry) -> None:
        super().validate_entry(key, entry)
        check_name(entry.name)
        limits.require_condition(entry.text, "A text is empty.")
        text_parsing.check_lines(entry.text, max_length=limits.MAX_COMMENT_LENGTH)


def parse_text_entry(name: str, text: str) -> TextEntry:
    """Return a validated entry, with `text` collapsed to one line."""
    line = limits.check_length(
        text_parsing.collapse_whitespace(text),
        limits.MAX_COMMENT_LENGTH,
        "A line of text",
    )
    return TextEntry(check_name(name), line)


class _ItemSection(Section[Item]):
    """The items that any game's sheet may have."""

    @override
    def format_change(self, key: str, old: Item | None, new: Item | None) -> str:
        old_prefix = f"{old.quantity} → " if old else ""
        name = next(entry.name for entry in (new, old, Item(key)) if entry)
        return f"{name} {old_prefix}{new.quantity if new else 'removed'}"

    @override
    def validate_entry(self, key: str, entry: Item) -> None:
        super().validate_entry(key, entry)
        check_name(entry.name)
        limits.check_number(entry.quantity)
        if entry.quantity < 0:
            raise Refusal(f"{quote_user_text(entry.name)} cannot go below 0.")


VALUES = _ValueSection("values", Value, noun="value", count_label="values on a sheet", version=3)
TEXTS = _TextSection("texts", TextEntry, noun="text", count_label="texts on a sheet", max_count=100)
ITEMS = _ItemSection("items", Item, noun="item", count_label="items on a sheet")


def _deserialize_sections(envelopes: Any) -> dict[str, Any]:
    if not isinstance(envelopes, list):
        raise CorruptDataError("the sections are not a list")
    sections = {
        storage_format.kind: SECTIONS[storage_format.kind].decode_entries(version, payload_json)
        for storage_format, version, payload_json in map(parse_envelope, envelopes)
        if storage_format.kind in SECTIONS
    }
    if len(sections) < len(envelopes):
        raise CorruptDataError("a section is there twice, or is not a section")
    return sections


def _serialize_sections(sections: Mapping[str, Any]) -> list[Any]:
    return [SECTIONS[kind].format.wrap_envelope(entries) for kind, entries in sections.items()]


# Each section's entries, by its kind. None of them is empty.
type Sections = Annotated[
    Mapping[str, Mapping[str, Any]],
    PlainValidator(_deserialize_sections),
    PlainSerializer(_serialize_sections),
]


@register_stored("sheet", version=2)
@value_type
class Sheet:
    """A character's data: values, texts, items, game-specific sections and notes."""

    sections: Sections = field(default_factory=dict)
    notes: str = ""

    def __getitem__[T](self, section: Section[T]) -> Mapping[str, T]:
        return self.sections.get(section.kind, _EMPTY)

    @property
    def values(self) -> Values:
        return self[VALUES]

    def with_entries[T](self, section: Section[T], entries: Mapping[str, T]) -> Sheet:
        """Return a copy in which `entries` replace the contents of `section`."""
        sections = {**self.sections, section.kind: entries}
        if not entries:
            del sections[section.kind]
        return Sheet(sections, self.notes)

    def encode_json(self, previous: Sheet | None = None) -> str:
        """Return the JSON of the sheet's envelope. Entries shared with `previous` cost less."""
        sections_json = ",".join(
            section.encode_entries(self[section], previous[section] if previous else _EMPTY)
            for section in map(SECTIONS.__getitem__, self.sections)
        )
        members = [f'"sections":[{sections_json}]'] if self.sections else []
        if self.notes:
            members.append(f'"notes":{to_json(self.notes).decode()}')
        return get_format(Sheet).wrap_json(f"{{{','.join(members)}}}")

    def validate(self) -> None:
        """Validate the sheet as a whole. Each entry is validated when it changes."""
        limits.check_length(self.notes, limits.MAX_NOTES_LENGTH, "Notes")
        for kind, entries in self.sections.items():
            SECTIONS[kind].validate_collection(entries)
        for key, text in self[TEXTS].items():
            if key in self.values:
                raise Refusal(
                    f"{quote_user_text(text.name)} cannot be both a number and text. "
                    "Remove one with `/character edit`."
                )
