"""A character's portrait: an image document, and the sheet entry that refers to it."""

import base64
from typing import override

from bot.model.caller import User
from bot.model.campaign import Campaign
from bot.model.documents import Document
from bot.model.serialization import register_stored
from bot.model.sheet import Section
from rules import limits
from rules.refusal import Refusal
from rules.value_type import value_type

PORTRAIT_KEY = "portrait"
# Above the base64 length of 256 by 256 pixels of noise with an alpha channel.
_MAX_ENCODED_LENGTH = 200_000


@register_stored("portrait image")
@value_type
class PortraitImage(Document):
    """A WebP file that the user `by` uploaded. It is immutable, so sheets can share it."""

    by: User
    webp_base64: str

    @property
    def content(self) -> bytes:
        return base64.b64decode(self.webp_base64, validate=True)

    @property
    @override
    def owner(self) -> User:
        return self.by

    @property
    @override
    def is_derived(self) -> bool:
        """An undo reverts only the sheet's entry, since a copy may still refer to the image."""
        return True

    @override
    def validate(self, campaign: Campaign) -> None:
        self.by.validate()
        limits.check_length(self.webp_base64, _MAX_ENCODED_LENGTH, "A portrait")
        try:
            content = self.content
        except ValueError:
            raise Refusal("A portrait is not valid base64.") from None
        limits.require_condition(
            (content[:4], content[8:12]) == (b"RIFF", b"WEBP"), "A portrait is not a WebP image."
        )


class _PortraitSection(Section[int]):
    """At most one entry: the document number of the character's `PortraitImage`."""

    @override
    def validate_entry(self, key: str, entry: int) -> None:
        limits.require_condition(key == PORTRAIT_KEY, "A portrait has an invalid key.")
        limits.check_range(entry, min_value=1)


PORTRAIT = _PortraitSection("portrait", int, noun="portrait", count_label="portraits", max_count=1)
