"""Scenes, which divide the roll log into sections."""

from typing import override

from bot.model.campaign import Campaign
from bot.model.documents import Document, Visibility
from bot.model.serialization import register_stored
from bot.ui.markdown import escape_markdown, join_with_dots
from rules import limits, text_parsing
from rules.value_type import value_type


@value_type
class SceneStart:
    """The campaign's counters when a scene started. Higher numbers belong to it or a later one."""

    last_change: int
    last_document: int


@register_stored("scene", version=2)
@value_type
class Scene(Document):
    """A scene, with the `rests` run from its buttons. Its document number is the scene's.

    `start` is None if an earlier release started it.
    """

    name: str | None
    rests: tuple[str, ...] = ()
    start: SceneStart | None = None

    @property
    @override
    def title(self) -> str | None:
        return self.name

    @property
    @override
    def visibility(self) -> Visibility:
        return Visibility.EVERYONE

    @classmethod
    @override
    def get_max_number(cls, campaign: Campaign) -> int:
        return campaign.scene

    @override
    def validate(self, campaign: Campaign) -> None:
        text_parsing.check_lines(self.name, *self.rests)
        if self.start:
            limits.check_range(self.start.last_change, max_value=campaign.last_change)
            limits.check_range(self.start.last_document, max_value=campaign.last_document)


def format_scene_title(number: int, scene: Scene | None) -> str:
    """Format the scene's number and name as Markdown."""
    return join_with_dots(f"Scene {number}", escape_markdown(scene.name or "") if scene else None)
