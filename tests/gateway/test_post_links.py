"""`/catchup` links each post that the caller may see to its message."""

import asyncio

from tests.support.guild_payloads import APPLICATION, GUILD, build_text_channel

ANN, BOB, CY = 2, 3, 4
LOBBY, SCOUTS = 70, 71


async def test_catchup_links_only_the_posts_in_viewable_channels(bot, discord_server):
    server = discord_server
    await server.add_channels(
        build_text_channel(LOBBY, [], []),
        build_text_channel(SCOUTS, [GUILD], [APPLICATION, ANN, CY]),
    )
    await server.run_slash_command("campaign new", {"name": "Testing"})
    links = []
    for channel_id in (LOBBY, SCOUTS):
        await server.run_slash_command("campaign channel", {"add": channel_id})
        exchange = await server.run_slash_command(
            "post", {"text": "I wait."}, user=ANN, channel=channel_id
        )
        url = f"https://discord.com/channels/{GUILD}/{channel_id}/{exchange.messages[0].id}"
        links.append(f"[Post]({url}) by ")
    # `drain_interactions` would reject the later commands.
    await asyncio.gather(*filter(None, bot._active_tasks))
    await bot._message_ids.flush_ids()
    for user, expected_links in ((CY, links), (BOB, links[:1])):
        text = (await server.run_slash_command("catchup", user=user, channel=LOBBY)).text
        assert [link for link in links if link in text] == expected_links
