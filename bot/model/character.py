"""A character and its metadata."""

import re
from collections.abc import Mapping
from dataclasses import field, replace
from typing import Annotated, Any

from pydantic import Field

from bot.model.caller import User
from bot.model.serialization import Versioned
from bot.model.sheet import VALUES, Section, Sheet
from rules import limits, names, text_parsing
from rules.refusal import Refusal
from rules.value_type import value_type
from rules.values import Value

# A player character can share a hidden NPC's name. A suffix distinguishes the two.
_LABEL_PATTERN = re.compile(r"(.+?) ?\((N?)PC\)", re.IGNORECASE)
# The shared sheet is stored as a character with this `system`, which is not a valid game key.
SHARED_SYSTEM = "(shared)"
SHARED_NAME = "Shared sheet"


def parse_character_label(label: str) -> tuple[str, bool | None]:
    """Return the name in `label`, and whether its suffix is `(NPC)`, or None if absent."""
    match = _LABEL_PATTERN.fullmatch(label)
    return (match[1], bool(match[2])) if match else (label, None)


@value_type
class CharacterInfo:
    """A character without its sheet. `known` is false only for a hidden NPC."""

    number: int
    name: str
    system: str
    owner: User | None = None
    npc: bool = False
    known: bool = True
    retired: bool = False

    @property
    def is_shared(self) -> bool:
        """Whether this is the campaign's shared sheet."""
        return self.system == SHARED_SYSTEM

    def to_tuple(self) -> tuple[int, str, str, User | None, bool, bool, bool]:
        return self.number, self.name, self.system, self.owner, self.npc, self.known, self.retired

    def format_label(self, has_duplicate_name: bool) -> str:
        """Return the name, with a `(PC)` or `(NPC)` suffix if it would be ambiguous."""
        is_unambiguous = not has_duplicate_name and not _LABEL_PATTERN.fullmatch(self.name)
        return self.name if is_unambiguous else f"{self.name} ({'NPC' if self.npc else 'PC'})"

    def is_owned_by(self, user: User) -> bool:
        return self.owner is not None and self.owner.id == user.id

    def validate(self) -> None:
        text_parsing.check_lines(names.check_name(self.name), self.name, self.system)
        if self.owner:
            self.owner.validate()
        is_valid = not self.owner if self.npc else self.known
        limits.require_condition(
            is_valid, "An NPC has an owner, or a player's character is hidden."
        )
        if self.is_shared and (self.name != SHARED_NAME or self.owner or self.npc or self.retired):
            raise Refusal("The shared sheet cannot be renamed, owned, hidden or retired.")


@value_type
class Character(CharacterInfo):
    """A character with its sheet. `revision` is the number of its latest change.

    `stamp` is the nonce of its `EntityRef`. `pending_operations` have been applied since it was
    loaded, and `core.history` stores them with the change. `pending_notices` are their remarks for
    the reply. `operation_sheets` are the sheet before the first of them and after the last, if
    nothing else changed it in between. None of these is exported.
    """

    revision: int = 0
    sheet: Versioned[Sheet] = field(default_factory=Sheet)
    stamp: Annotated[int, Field(exclude=True)] = 0
    pending_operations: Annotated[tuple[Any, ...], Field(exclude=True)] = field(
        default=(), compare=False
    )
    pending_notices: Annotated[tuple[Any, ...], Field(exclude=True)] = field(
        default=(), compare=False
    )
    operation_sheets: Annotated[tuple[Any, ...], Field(exclude=True)] = field(
        default=(), compare=False, repr=False
    )

    @property
    def info(self) -> CharacterInfo:
        return CharacterInfo(*self.to_tuple())

    def with_entries[T](self, section: Section[T], entries: Mapping[str, T]) -> Character:
        """Return a copy in which `entries` replace the contents of `section`."""
        return replace(self, sheet=self.sheet.with_entries(section, entries))

    def with_notes(self, notes: str) -> Character:
        return replace(self, sheet=replace(self.sheet, notes=notes))

    def with_value_adjusted(self, name: str, delta: int) -> Character:
        """Return a copy with `delta` added to the value `name`, which defaults to 0."""
        key = names.normalize_name(name)
        value = self.sheet.values.get(key, Value(name, 0))
        new_value = replace(value, number=value.number + delta)
        return self.with_entries(VALUES, {**self.sheet.values, key: new_value})

    def get_balance(self, currency: str) -> int:
        """Return the number of the value named `currency`, or 0 if the sheet lacks it."""
        value = self.sheet.values.get(names.normalize_name(currency))
        return value.number if value else 0
