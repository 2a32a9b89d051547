"""Channel permissions, from the client's cache. An uncached channel counts as hidden."""

import asyncio

import aiohttp
import discord

from bot.gateway import discord_internals
from bot.gateway.channel_payloads import OBFUSCATED_NAME

_FETCH_TIMEOUT_SECONDS = 5
_VIEW_CHANNEL_FLAG = discord.Permissions(view_channel=True).value


def get_public_thread_parent_id(channel: object) -> int | None:
    """Return the parent's id if `channel` is a public thread, which inherits its viewers."""
    if isinstance(channel, discord.Thread) and not channel.is_private():
        return channel.parent_id
    return None


def is_restricted(channel: object) -> bool:
    """Return whether `channel` may be hidden from any member of its server."""
    if isinstance(channel, discord.Thread):
        return channel.is_private() or is_restricted(channel.parent)
    if not isinstance(channel, discord.abc.GuildChannel):
        return True
    guild = channel.guild
    everyone = guild.get_role(guild.id)
    if not (everyone and guild.get_channel(channel.id)):
        return True
    if discord_internals.has_denying_overwrite(channel, _VIEW_CHANNEL_FLAG):
        return True
    return not (
        everyone.permissions.value & _VIEW_CHANNEL_FLAG
        or channel.permissions_for(everyone).view_channel
    )


def is_embed_denied(client: discord.Client, channel_id: int) -> bool:
    """Return whether the cache shows that the bot lacks Embed Links in the channel `channel_id`."""
    channel = client.get_channel(channel_id)
    # A thread's permissions are derived from its parent's, but do not depend on Send Messages.
    if isinstance(channel, discord.Thread) and not channel.parent:
        return False
    if not isinstance(channel, discord.abc.GuildChannel | discord.Thread) or not channel.guild.me:
        return False
    return not channel.permissions_for(channel.guild.me).embed_links


def get_obfuscated_channels(interaction: discord.Interaction) -> dict[int, int | None]:
    """Map the id of each channel that the bot cannot view to the id of its category."""
    guild = interaction.guild
    return {
        channel.id: channel.category_id
        for channel in (guild.channels if guild else ())
        if channel.name == OBFUSCATED_NAME and not isinstance(channel, discord.CategoryChannel)
    }


def get_inspectable_channels(interaction: discord.Interaction) -> set[int]:
    """Return the ids of the channels and threads whose permission overwrites are cached."""
    if not (guild := interaction.guild):
        return set()
    channel_ids = {channel.id for channel in guild.channels if channel.name != OBFUSCATED_NAME}
    return channel_ids | {thread.id for thread in guild.threads if thread.parent_id in channel_ids}


async def is_channel_deleted(client: discord.Client, channel_id: int) -> bool:
    """Ask Discord, since an archived thread is absent from the cache too. Only a 404 is proof."""
    # A terminal channel has a negative id, which Discord would reject.
    if channel_id < 0:
        return True
    try:
        async with asyncio.timeout(_FETCH_TIMEOUT_SECONDS):
            await discord_internals.fetch_channel(client, channel_id)
    except (discord.HTTPException, aiohttp.ClientError, OSError) as error:
        return isinstance(error, discord.NotFound)
    return False


class ViewableChannels:
    """A lazy set of the channel and thread ids that an interaction's member can view."""

    __slots__ = ("_channel_ids", "_interaction")

    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self._channel_ids: set[int] | None = None

    def __call__(self) -> set[int]:
        if self._channel_ids is None:
            self._channel_ids = self._find_channel_ids()
        return self._channel_ids

    def _find_channel_ids(self) -> set[int]:
        interaction = self._interaction
        member = interaction.user
        channel_ids = {
            *filter(
                None, (interaction.channel_id, get_public_thread_parent_id(interaction.channel))
            )
        }
        if isinstance(member, discord.Member):
            guild = member.guild
            channel_ids |= {
                channel.id
                for channel in guild.channels
                if channel.permissions_for(member).view_channel
            }
            channel_ids |= {
                thread.id
                for thread in guild.threads
                if get_public_thread_parent_id(thread) in channel_ids
            }
        return channel_ids
