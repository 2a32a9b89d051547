"""Find game files: those that ship with the bot, and those that a campaign imported."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import override

from bot.core.campaign_sections import KeyedSection
from bot.core.context import Context
from bot.core.game_registry import GAME_KEY_PATTERN
from rules import checks, limits, names
from rules.refusal import quote_user_text
from rules.value_type import value_type

MAX_IMPORTED_GAMES = 50
FILE_SUFFIX = ".toml"

load_cached_game = lru_cache(maxsize=128)(checks.load_game)


@value_type
class GameFile:
    """A game's TOML `text` and `title`. `name` is its key, taken from the file name."""

    name: str
    title: str
    text: str


class _ImportedGamesSection(KeyedSection[GameFile]):
    """The games that a campaign has imported."""

    @override
    def validate_entry(self, key: str, entry: GameFile) -> None:
        super().validate_entry(key, entry)
        limits.require_condition(
            GAME_KEY_PATTERN.fullmatch(entry.name),
            f"{quote_user_text(entry.name)} cannot be a game's key.",
        )
        limits.require_condition(
            load_cached_game(entry.text).name == entry.title,
            "A game's title does not match the `name` in its file.",
        )


IMPORTED_GAMES = _ImportedGamesSection(
    "games", GameFile, noun="game", count_label="imported games", max_count=MAX_IMPORTED_GAMES
)


@cache
def list_shipped_keys() -> dict[str, str]:
    """Return the shipped games' keys by normalized name, without opening any file."""
    file_names = (path.name for path in (files(__package__) / "library").iterdir())
    return names.index_by_key(
        sorted(
            file_name.removesuffix(FILE_SUFFIX)
            for file_name in file_names
            if file_name.endswith(FILE_SUFFIX)
        )
    )


@cache
def read_shipped_file(key: str) -> GameFile:
    """Read the shipped game called `key`."""
    text = (files(__package__) / "library" / f"{key}{FILE_SUFFIX}").read_text(encoding="utf-8")
    return GameFile(key, tomllib.loads(text)["name"], text)


def list_game_keys(ctx: Context) -> dict[str, str]:
    """Return the keys of the campaign's games by normalized name, imported games first."""
    imported_keys = IMPORTED_GAMES.get_titles(ctx)
    return imported_keys | list_shipped_keys() | imported_keys


def find_game_file(ctx: Context, key: str) -> GameFile | None:
    """Return the file for `key`. An imported game overrides a shipped one."""
    search_key = names.normalize_name(key)
    if imported_file := IMPORTED_GAMES.get_entry(ctx, search_key):
        return imported_file
    return (
        read_shipped_file(list_shipped_keys()[search_key])
        if search_key in list_shipped_keys()
        else None
    )
