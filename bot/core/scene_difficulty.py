"""The default difficulty for checks in the current scene."""

from typing import override

from bot.core.context import Context
from bot.model.campaign import Campaign
from bot.model.documents import Document, Visibility
from bot.model.serialization import register_stored
from bot.store import documents
from rules import limits, names, text_parsing
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type
lazy from bot.core.checks import Check, CheckRequest


@register_stored("scene difficulty")
@value_type
class SceneDifficulty(Document):
    """The current scene's default: a number, or the name of a game's difficulty."""

    difficulty: str

    @property
    @override
    def visibility(self) -> Visibility:
        return Visibility.EVERYONE

    @override
    def validate(self, campaign: Campaign) -> None:
        text_parsing.check_lines(self.difficulty)


def list_difficulties(ctx: Context) -> list[str]:
    """Return the named difficulties of the campaign's active games."""
    return list(
        dict.fromkeys(
            difficulty for game in ctx.active_games for difficulty in game.list_difficulties(ctx)
        )
    )


def set_difficulty(ctx: Context, text: str | None) -> str | None:
    """Store `text` as the scene's difficulty, and return it normalized. None clears it."""
    if text is None:
        documents.delete_document(ctx.tx, ctx.campaign.id, SceneDifficulty)
        return None
    difficulty = _parse_difficulty(ctx, text)
    documents.save_document(ctx.tx, ctx.campaign.id, SceneDifficulty(difficulty))
    return difficulty


def apply_default_difficulty(ctx: Context, check: Check, request: CheckRequest) -> CheckRequest:
    """Return `request` with the scene's difficulty, if it has none and `check` accepts it."""
    campaign = ctx.campaign
    has_scene = campaign.scene or ctx.scene_difficulty
    if request.difficulty or not has_scene or not check.uses_scene_difficulty(ctx):
        return request
    if ctx.scene_difficulty is None:
        default = documents.load_document(ctx.tx, campaign.id, SceneDifficulty)
        ctx.scene_difficulty = default.difficulty if default else ""
    if ctx.scene_difficulty and check.accepts_difficulty(ctx, ctx.scene_difficulty):
        return request._replace(difficulty=ctx.scene_difficulty)
    return request


def _parse_difficulty(ctx: Context, text: str) -> str:
    if text_parsing.is_number(text) and any(
        check.accepts_numeric_difficulty for game in ctx.active_games for check in game.checks
    ):
        number = text_parsing.parse_int(text)
        limits.check_number(number)
        return str(number)
    names_by_key = names.index_by_key(list_difficulties(ctx))
    if not names_by_key:
        raise Refusal("No game in this campaign has difficulties. Leave `difficulty` out.")
    key = (
        None
        if text_parsing.is_number(text)
        else names.match_prefix(text, names_by_key, "difficulty")
    )
    if key is None:
        names_text = ", ".join(names_by_key.values())
        raise Refusal(
            f"{quote_user_text(text)} is not a difficulty in this campaign's games. "
            f"Try {names_text}."
        )
    return names_by_key[key]
