"""What one command did to a campaign, so that `/undo` can revert all of it together."""

from dataclasses import replace
from enum import StrEnum
from typing import Self, override

from bot.model.caller import User, validate_id, validate_timestamp
from bot.model.campaign import Campaign
from bot.model.documents import Document, Visibility
from bot.model.serialization import Versioned, register_stored
from rules import limits
from rules.value_type import value_type

ACTIVE, UNDONE = "active", "undone"


@value_type
class DocumentEdit:
    """The document stored under `number`, before and after. None means that it did not exist."""

    number: int
    before: Versioned[Document] | None
    after: Versioned[Document] | None

    @property
    def versions(self) -> list[Document]:
        """Those of `before` and `after` that exist. An undo or a redo can store either."""
        return [version for version in (self.before, self.after) if version]

    @property
    def document(self) -> Document:
        """Either version of the document, for reading properties that both share."""
        return self.versions[-1]

    def validate(self, campaign: Campaign) -> None:
        limits.require_condition(
            len({*map(type, self.versions)}) == 1, "A document edit needs one document type."
        )
        limits.require_condition(
            not isinstance(self.document, ActionRecord), "An action record is nested."
        )
        limits.check_range(self.number)
        for version in self.versions:
            version.validate(campaign)


@value_type
class CampaignFields:
    """The fields of a campaign's row that no `Change` records. None means unchanged."""

    scene: int | None = None
    gms: tuple[User, ...] | None = None

    def get_changed_fields(self) -> dict[str, object]:
        values = {"scene": self.scene, "gms": self.gms}
        return {name: value for name, value in values.items() if value is not None}

    def apply_to(self, campaign: Campaign) -> Campaign:
        """Return a copy of `campaign` with the fields that are not None replaced."""
        return campaign._replace(
            scene=campaign.scene if self.scene is None else self.scene,
            gms=campaign.gms if self.gms is None else self.gms,
        )

    @classmethod
    def from_difference(cls, campaign: Campaign, other: Campaign) -> Self:
        """Return the fields of `campaign` that have a different value in `other`."""
        return cls(
            None if campaign.scene == other.scene else campaign.scene,
            None if campaign.gms == other.gms else campaign.gms,
        )


@value_type
class RollEventRange:
    """The events from index `start` up to `end` that one command added to `roll`."""

    roll: int
    start: int
    end: int


class FinalAction(StrEnum):
    """An action that cannot be undone. It is recorded so that `/undo` does not skip it."""

    REVEAL = "reveal"
    CHANNELS = "channels"
    ARCHIVE = "archive"
    RESTORE = "restore"


@value_type
class PersonalMacroEdit:
    """The notation of the caller's macro `name`, before and after. None means absent."""

    name: str
    before: str | None
    after: str | None


@register_stored("action record")
@value_type
class ActionRecord(Document):
    """One command's effects. Its `changes`, `rolls` and `marks` are references, not copies."""

    by: User
    at: int
    # The campaign's counters after the command, which order it among changes and rolls.
    last_change: int
    last_roll: int
    changes: tuple[int, ...] = ()
    rolls: tuple[int, ...] = ()
    marks: tuple[RollEventRange, ...] = ()
    # For an amendment: the rolls that it voided, the amended one first.
    voided_rolls: tuple[int, ...] = ()
    documents: tuple[DocumentEdit, ...] = ()
    fields_before: CampaignFields = CampaignFields()
    fields_after: CampaignFields = CampaignFields()
    # The numbers of the caller's active character, before and after.
    active_character: tuple[int, int] | None = None
    macro: PersonalMacroEdit | None = None
    final_action: FinalAction | None = None
    requires_gm: bool = False
    private: bool = False
    announced: bool = False
    # The channel of the announcement, or None if it was campaign-wide.
    channel_id: int | None = None
    undone: bool = False
    # Whether an erasure removed part of the record, so that it can no longer be reverted.
    erased: bool = False

    @property
    @override
    def title(self) -> str:
        """Indexes the record by its state and by the numbers of its changes."""
        return " ".join([UNDONE if self.undone else ACTIVE, *map(str, self.changes), ""])

    @property
    @override
    def owner(self) -> User:
        return self.by

    @property
    @override
    def visibility(self) -> Visibility:
        return Visibility.OWNER if self.private else Visibility.GMS

    @property
    @override
    def is_exportable(self) -> bool:
        versions = (version for edit in self.documents for version in edit.versions)
        return not self.macro and all(version.is_exportable for version in versions)

    @property
    def roll_numbers(self) -> set[int]:
        """The numbers of the rolls that the command created or added an event to."""
        return {*self.rolls, *(marks.roll for marks in self.marks)}

    @override
    def without_user(self, user: User) -> Self:
        """Drop every copy, since undoing to one would restore the erased person's data."""
        empty = CampaignFields()
        return replace(self, documents=(), fields_before=empty, fields_after=empty, erased=True)

    @override
    def validate(self, campaign: Campaign) -> None:
        self.by.validate()
        validate_timestamp(self.at)
        validate_id(self.channel_id or 0)
        limits.check_range(self.last_change, *self.changes, max_value=campaign.last_change)
        limits.check_range(
            self.last_roll, *self.roll_numbers, *self.voided_rolls, max_value=campaign.last_roll
        )
        limits.check_range(*self.active_character or (), max_value=campaign.last_character)
        for marks in self.marks:
            limits.check_range(marks.start, max_value=marks.end)
        for fields in (self.fields_before, self.fields_after):
            if fields.get_changed_fields():
                fields.apply_to(campaign).validate()
        for edit in self.documents:
            edit.validate(campaign)
