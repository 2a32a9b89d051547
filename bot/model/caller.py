"""The user who issued a command and its location, for both Discord and the terminal."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from bot.model.prompt import AmbiguousInputError, Choice
from rules import limits, text_parsing
from rules.dice import Source, draw_fair_faces
from rules.value_type import value_type


@value_type
class User:
    """A Discord or terminal user."""

    id: int
    name: str

    def validate(self) -> None:
        validate_id(self.id)
        text_parsing.check_lines(self.name)


# Replaces a user who has erased their data.
ANONYMOUS_USER = User(0, "someone")


def deduplicate_users(users: Iterable[User | None]) -> list[User]:
    """Return `users` without None or repeated ids. Stored names can differ for one id."""
    return [*{user.id: user for user in users if user}.values()]


def validate_id(id_: int) -> None:
    """Raise `Refusal` unless `id_` fits in a signed 64-bit column."""
    limits.require_condition(abs(id_) < 2**63, "An id is too large.")


def validate_timestamp(timestamp: int) -> None:
    """Raise `Refusal` unless `timestamp` is a Unix time that can be shown as a date."""
    # The last second of the year 9999.
    limits.check_range(timestamp, max_value=253_402_300_799)


class Channel(NamedTuple):
    """A channel, thread or category given as an option."""

    id: int
    name: str
    managed_by_caller: bool


class Upload(NamedTuple):
    """A file given as an option, which is only downloaded when it is read."""

    name: str
    size: int
    read: Callable[[], Awaitable[bytes]]


class SelectedMessage(NamedTuple):
    """The message on which a context menu was opened. `author` is None if Knackbot sent it."""

    id: int
    author: User | None
    text: str


def build_channel_scope_key(channel_id: int) -> str:
    return f"channel {channel_id}"


def build_server_scope_key(server_id: int) -> str:
    return f"server {server_id}"


def build_user_scope_key(user_id: int) -> str:
    return f"person {user_id}"


async def assume_bot_in_server(server_id: int) -> bool:
    """Return True. This is the default for `Caller.is_bot_in_server`."""
    return True


class Caller(NamedTuple):
    """The user who issued a command, and where it was issued.

    `server_id` is None wherever the bot is not a member: a DM, or a user install. `parent_ids` are
    the channel's ancestors, innermost first: a thread's parent, then the category.
    `get_viewable_channels` returns the channels and threads that the user can view; None means all.
    `get_inspectable_channels` returns those for which absence from that result means no access.
    `get_obfuscated_channels` maps each channel that the bot cannot view to its category.
    `channel_exists` reads a cache that omits archived threads; `is_channel_deleted` asks Discord.
    `is_bot_in_server` takes any server's id, and the gateway sets it only where `server_id` is
    None.
    `answers` are the user's choices at earlier prompts of this command. `report_progress` shows a
    status message, and may be called at any rate. `find_user_by_name` is available only in the
    terminal.
    """

    user: User
    interaction_id: int
    channel_id: int
    server_id: int | None = None
    parent_ids: tuple[int, ...] = ()
    manages_server: bool = False
    manages_channel: bool = False
    is_source_message_public: bool = False
    category_unknown: bool = False
    # Whether each user here has a personal campaign: a group DM, or a server without the app.
    has_separate_campaigns: bool = False
    # The channel whose viewers can view this one: a public thread's parent, or else None.
    visibility_channel_id: int | None = None
    # Whether some members of the server cannot view this channel.
    restricted: bool = False
    get_viewable_channels: Callable[[], Collection[int]] | None = None
    channel_exists: Callable[[int], bool] = lambda _: True
    is_channel_deleted: Callable[[int], Awaitable[bool]] | None = None
    get_obfuscated_channels: Callable[[], Mapping[int, int | None]] = dict
    get_inspectable_channels: Callable[[], Collection[int]] = frozenset
    answers: Mapping[str, str] = frozendict()
    report_progress: Callable[[str], None] = lambda _: None
    dice: Source = draw_fair_faces
    find_user_by_name: Callable[[str], User] | None = None
    is_bot_in_server: Callable[[int], Awaitable[bool]] = assume_bot_in_server

    @property
    def uses_manual_dice(self) -> bool:
        """Whether the faces are supplied by the user instead of drawn by the bot."""
        return self.dice is not draw_fair_faces

    @property
    def scope_keys(self) -> tuple[str, ...]:
        """The keys under which to look up the campaign, in order. The last is the default."""
        if self.server_id is None:
            return (build_user_scope_key(self.user.id),)
        return _build_scope_keys(self.channel_id, self.parent_ids, self.server_id)

    def require_shared_campaign(self) -> None:
        """Raise `Refusal` if the users in this channel each have a separate campaign."""
        limits.require_condition(
            not self.has_separate_campaigns,
            "Knackbot has not joined this chat, so each person here has their own table. "
            "Use this command in a server that has added Knackbot. You can still `/roll` here.",
        )

    def require_confirmation(
        self,
        message: str,
        button_label: str,
        subject: str,
        answer_key: str = "sure",
        **options: str,
    ) -> None:
        """Prompt before a destructive action, unless the user has confirmed `subject`.

        On confirmation the command runs again, with `options` overriding its own. A command's
        second confirmation needs another `answer_key`.
        """
        if self.answers.get(answer_key) != subject:
            raise AmbiguousInputError(
                message, [Choice(button_label, {**options, answer_key: subject}, dangerous=True)]
            )

    def filter_other_users(self, users: Iterable[User | None]) -> list[User]:
        """Return `users` without duplicates or the caller, who needs no notification."""
        return [user for user in deduplicate_users(users) if user.id != self.user.id]


# Cached because one command reads this many times, and a campaign uses few channels.
@lru_cache(maxsize=1024)
def _build_scope_keys(
    channel_id: int, parent_ids: tuple[int, ...], server_id: int
) -> tuple[str, ...]:
    return (
        *map(build_channel_scope_key, (channel_id, *parent_ids)),
        build_server_scope_key(server_id),
    )
