"""Obfuscated channels, unknown channel types and archived threads, against the fake server."""

import pytest

from tests.support.guild_payloads import (
    APPLICATION,
    GM,
    GM_ROLE,
    GUILD,
    build_text_channel,
    build_thread,
)

ANN, BOB = 2, 3
CATEGORY, LOBBY, SCOUTS, THREAD, FORUM = range(70, 75)
UNKNOWN_TYPE = 99


def make_private_channel(channel_id, *viewer_ids):
    return build_text_channel(channel_id, [GUILD], [GM_ROLE, *viewer_ids], CATEGORY)


async def start_campaign(discord_server, *bot_id):
    """Ann can view both channels, Bob only LOBBY, and the bot neither unless `bot_id` is given."""
    await discord_server.add_channels(
        make_private_channel(LOBBY, ANN, BOB, *bot_id), make_private_channel(SCOUTS, ANN, *bot_id)
    )
    await discord_server.run_slash_command("campaign new", {"name": "Private"})
    await discord_server.run_slash_command("campaign channel", {"add": CATEGORY})
    for user, name in ((ANN, "Ann"), (BOB, "Bob")):
        sheet = {"name": name, "system": "torg", "values": "DEX 1, STR 5, TOU 5"}
        await discord_server.run_slash_command("character new", sheet, user=user, channel=LOBBY)


async def run_in_lobby(discord_server, command, user):
    return await discord_server.run_slash_command(command, user=user, channel=LOBBY)


@pytest.mark.parametrize("command", ["log show", "log changes", "log export", "catchup"])
async def test_a_listing_explains_that_channels_are_obfuscated(bot, discord_server, command):
    await start_campaign(discord_server)
    await discord_server.run_slash_command("roll", {"dice": "1d6 # ambush"}, channel=SCOUTS)
    [message] = (await run_in_lobby(discord_server, command, BOB)).messages
    assert not message.public
    assert "Knackbot cannot view some" in message.text
    assert "ambush" not in f"{message.text}{message.files}"
    assert "<#" not in message.text
    gm_text = (await run_in_lobby(discord_server, command, GM)).text
    assert f"<#{LOBBY}>, <#{SCOUTS}>" in gm_text
    assert "allow **View Channel**" in gm_text


async def test_the_gm_is_told_privately_during_setup(bot, discord_server):
    await discord_server.add_channels(make_private_channel(LOBBY), make_private_channel(SCOUTS))
    for command, options, expected_links in [
        ("campaign new", {"name": "Private"}, f"<#{LOBBY}>, so"),
        ("campaign channel", {"add": CATEGORY}, f"<#{LOBBY}>, <#{SCOUTS}>, so"),
    ]:
        exchange = await discord_server.run_slash_command(
            command, options, messages=2, channel=LOBBY
        )
        assert [message.public for message in exchange.messages] == [True, False]
        assert expected_links in exchange.messages[1].text
    assert "View Channel" in (await run_in_lobby(discord_server, "campaign show", GM)).text
    await discord_server.run_slash_command("campaign new", {"name": "Unrelated"})
    assert "View Channel" not in (await discord_server.run_slash_command("campaign show")).text


async def test_granting_view_channel_lists_rolls_to_viewers_only(bot, discord_server):
    await start_campaign(discord_server)
    await discord_server.run_slash_command("roll", {"dice": "1d6 # ambush"}, channel=SCOUTS)
    assert (
        "ambush"
        in (await discord_server.run_slash_command("log show", user=ANN, channel=SCOUTS)).text
    )
    await discord_server.add_channels(
        make_private_channel(LOBBY, ANN, BOB, APPLICATION),
        make_private_channel(SCOUTS, ANN, APPLICATION),
    )
    for user in (GM, ANN, BOB):
        text = (await run_in_lobby(discord_server, "log show", user)).text
        assert ("ambush" in text, "cannot view" in text) == (user != BOB, False)


async def test_a_request_that_names_a_character_reaches_its_owner(bot, discord_server):
    await start_campaign(discord_server)
    await discord_server.run_slash_command(
        "gm request", {"skill": "1d77", "who": "Ann"}, 2, channel=SCOUTS
    )
    assert "1d77" not in (await run_in_lobby(discord_server, "catchup", BOB)).text
    request = (await run_in_lobby(discord_server, "catchup", ANN)).messages[0]
    assert "1d77" in request.text
    await discord_server.send_and_wait(discord_server.build_button_press(request, "Roll", user=ANN))
    assert "Nothing is waiting" in (await run_in_lobby(discord_server, "catchup", ANN)).text


@pytest.mark.parametrize("channel_id", [SCOUTS, THREAD])
async def test_a_party_request_is_linked_without_its_details(bot, discord_server, channel_id):
    await start_campaign(discord_server)
    await discord_server.add_channels(build_thread(THREAD, SCOUTS))
    for _ in range(2):
        await discord_server.run_slash_command(
            "gm request", {"skill": "1d77"}, 2, channel=channel_id
        )
    for user in (ANN, BOB):
        exchange = await discord_server.run_slash_command(
            "catchup", messages=2, user=user, channel=LOBBY
        )
        assert f"something to do in <#{channel_id}>" in exchange.messages[0].text
        assert "Knackbot cannot view" in exchange.messages[1].text
        assert "1d77" not in exchange.text
        assert not exchange.messages[0].buttons
    exchange = await discord_server.run_slash_command("catchup", user=ANN, channel=channel_id)
    assert "Roll" in exchange.messages[0].buttons


async def test_a_party_request_is_hidden_from_a_known_non_viewer(bot, discord_server):
    await start_campaign(discord_server, APPLICATION)
    await discord_server.run_slash_command("gm request", {"skill": "1d77"}, 2, channel=SCOUTS)
    assert "1d77" in (await run_in_lobby(discord_server, "catchup", ANN)).text
    assert "Nothing is waiting" in (await run_in_lobby(discord_server, "catchup", BOB)).text


async def test_a_pending_blow_is_linked(bot, discord_server):
    await start_campaign(discord_server)
    await discord_server.run_slash_command("campaign set", {"edition": "classic"})
    npc = {"name": "Sniper", "system": "torg", "values": "DEX 40", "npc": True}
    await discord_server.run_slash_command("character new", npc)
    weapon = {"name": "Gun", "skill": "fire combat", "damage": "30", "character": "Sniper"}
    await discord_server.run_slash_command("torg weapon", weapon)
    # A Knack of level 2 cannot botch.
    attack = {"with": "Gun", "target": "Ann", "character": "Sniper", "knack": 2}
    await discord_server.run_slash_command("torg attack", attack, channel=SCOUTS)
    text = (await run_in_lobby(discord_server, "catchup", ANN)).text
    assert (f"something to do in <#{SCOUTS}>" in text, "Sniper" in text) == (True, False)
    assert "Nothing is waiting" in (await run_in_lobby(discord_server, "catchup", BOB)).text


async def test_a_turn_on_a_private_tracker_is_linked(bot, discord_server):
    await start_campaign(discord_server)
    await discord_server.run_slash_command(
        "character new", {"name": "Sniper", "system": "other", "npc": True}
    )
    await discord_server.run_slash_command("initiative start", channel=SCOUTS)
    await discord_server.run_slash_command(
        "initiative join", {"dice": "20"}, user=ANN, channel=SCOUTS
    )
    await discord_server.run_slash_command(
        "initiative join", {"dice": "1", "who": "Sniper"}, channel=SCOUTS
    )
    catchup = await discord_server.run_slash_command("catchup", channel=SCOUTS)
    begin = discord_server.build_button_press(catchup.messages[0], "Begin (GM)")
    await discord_server.send_and_wait(begin)
    text = (await run_in_lobby(discord_server, "catchup", ANN)).text
    assert (f"something to do in <#{SCOUTS}>" in text, "Sniper" in text) == (True, False)


@pytest.mark.parametrize("is_announced", [True, False])
async def test_a_channel_of_unknown_type_uses_its_categorys_campaign(
    bot, discord_server, is_announced
):
    await start_campaign(discord_server, APPLICATION)
    channel = make_private_channel(FORUM, ANN, APPLICATION) | {"type": UNKNOWN_TYPE}
    if is_announced:
        await discord_server.add_channels(channel)
    discord_server.channels[FORUM] = channel
    assert (
        "Private" in (await discord_server.run_slash_command("campaign show", channel=FORUM)).text
    )
    await discord_server.run_slash_command("roll", {"dice": "1d6 # ambush"}, channel=FORUM)
    assert ("ambush" in (await run_in_lobby(discord_server, "log show", ANN)).text) == is_announced
    assert "ambush" not in (await run_in_lobby(discord_server, "log show", BOB)).text


async def test_a_thread_of_unknown_type_is_treated_as_private(bot, discord_server):
    await start_campaign(discord_server, APPLICATION)
    await discord_server.add_channels(build_thread(THREAD, LOBBY) | {"type": UNKNOWN_TYPE})
    await discord_server.run_slash_command("roll", {"dice": "1d6 # ambush"}, channel=THREAD)
    assert "ambush" in (await run_in_lobby(discord_server, "log show", GM)).text
    assert "ambush" not in (await run_in_lobby(discord_server, "log show", BOB)).text


@pytest.mark.parametrize("hidden_from", [[], [APPLICATION]])
async def test_an_archived_post_is_not_reported_as_deleted(bot, discord_server, hidden_from):
    forum = build_text_channel(FORUM, hidden_from) | {"type": 15}
    await discord_server.add_channels(forum, build_thread(THREAD, FORUM, archived=True))
    await discord_server.run_slash_command(
        "campaign new", {"name": "Dormant", "gm": ANN}, channel=THREAD
    )
    assert f"<#{THREAD}>" in (await discord_server.run_slash_command("campaign list")).text
    assert (
        "Only a GM"
        in (await discord_server.run_slash_command("campaign restore", {"name": "Dormant"})).text
    )
    del discord_server.channels[THREAD]
    assert "no channel left" in (await discord_server.run_slash_command("campaign list")).text
    assert (
        "back in play"
        in (await discord_server.run_slash_command("campaign restore", {"name": "Dormant"})).text
    )
