"""A public message is edited in place when its subject changes from elsewhere."""

import asyncio

import pytest
from sqlalchemy import select

from bot.store.schema import messages
from tests.support import guild_payloads
from tests.support.guild_payloads import APPLICATION, GM, GUILD

ANN, BOB = 2, 3
SIDE_CHANNEL = 77
VOID_FIRST_ROLL = {"id": 1, "reason": "cocked"}


@pytest.fixture
async def server(bot, discord_server):
    await discord_server.run_slash_command("campaign new", {"name": "Testing"})
    for user, name in ((ANN, "Jack"), (BOB, "Blake")):
        sheet = {"name": name, "system": "torg", "values": "DEX 9, possibilities 9"}
        await discord_server.run_slash_command("character new", sheet, user=user)
    return discord_server


async def list_stored_kinds(bot):
    await bot.drain_interactions()
    await bot._message_ids.flush_ids()
    query = select(messages.c.kind).order_by(messages.c.kind)
    return await bot.store.run_read(None, lambda tx: tx.execute_read(query).scalars().all())


async def press_button(server, message, label, message_count=1, **sender):
    press = server.build_button_press(message, label, **sender)
    return await server.send_and_wait(press, message_count)


async def test_a_void_edits_the_roll_and_posts_only_a_notice(bot, server):
    [roll] = (await server.run_slash_command("roll", {"dice": "1d20"}, user=ANN)).messages
    void = await server.run_slash_command("log void", VOID_FIRST_ROLL)
    await bot.drain_interactions()
    assert ("**Void:** cocked" in roll.text, roll.buttons) == (True, {})
    assert [message.text for message in void.messages] == ["~~Roll 1~~ is void: cocked"]


async def test_an_answer_from_catchup_edits_the_request_and_a_void_reopens_it(server):
    exchange = await server.run_slash_command("gm request", {"skill": "DEX"}, messages=2)
    request = exchange.messages[1]
    catchup = await server.run_slash_command("catchup", user=ANN, messages=2)
    await press_button(server, catchup.messages[0], "Roll", user=ANN)
    await server.wait_for_edit(lambda: "- **Jack**:" in request.text)
    await server.run_slash_command("log void", VOID_FIRST_ROLL)
    await server.wait_for_edit(lambda: "Yet to roll: **Blake**, **Jack**" in request.text)
    assert request.mentions == []


async def test_a_turn_edits_the_tracker_and_pings_in_a_new_message(bot, server):
    [tracker] = (await server.run_slash_command("initiative start")).messages
    for user, total in ((ANN, "9"), (BOB, "5")):
        [answer] = (
            await server.run_slash_command("initiative join", {"dice": total}, user=user)
        ).messages
        assert (answer.public, answer.text.endswith(f"/{tracker.id}")) == (False, True)
        await server.wait_for_edit(lambda total=total: f"`  {total}`" in tracker.text)
    ping = (await press_button(server, tracker, "Begin (GM)", 2)).messages[1]
    turn = await press_button(server, ping, "End turn", user=ANN)
    await bot.drain_interactions()
    assert "**Blake** ◀" in tracker.text
    assert [message.mentions for message in turn.messages] == [[BOB]]


async def test_an_update_waits_for_the_id_of_a_new_tracker(bot, server, monkeypatch):
    load_ids, delays_seconds = bot._message_ids.load_ids, [0.05]

    async def load_ids_slowly_once(subject):
        await asyncio.sleep(delays_seconds.pop() if delays_seconds else 0)
        return await load_ids(subject)

    monkeypatch.setattr(bot._message_ids, "load_ids", load_ids_slowly_once)
    [tracker] = (await server.run_slash_command("initiative start")).messages
    joined = await server.run_slash_command("initiative join", {"dice": "9"}, user=ANN)
    await bot.drain_interactions()
    assert [message.public for message in joined.messages] == [False]
    assert "`  9`" in tracker.text


async def test_posting_the_tracker_again_or_ending_it_removes_the_old_buttons(server):
    [first] = (await server.run_slash_command("initiative start")).messages
    [second] = (await server.run_slash_command("initiative show")).messages
    await server.wait_for_edit(lambda: not first.buttons)
    assert "Next" in second.buttons
    await server.run_slash_command("initiative end")
    await server.wait_for_edit(lambda: not second.buttons)


async def test_updates_that_arrive_during_an_edit_are_coalesced(bot, server):
    [tracker] = (await server.run_slash_command("initiative start")).messages
    server.edits_allowed.clear()
    for total in range(1, 7):
        await server.run_slash_command(
            "initiative join", {"dice": str(total), "name": f"Side {total}"}
        )
    server.edits_allowed.set()
    await bot.drain_interactions()
    assert tracker.text.count("Side") == 6
    assert server.edited_ids in ([tracker.id], [tracker.id] * 2)


async def test_an_edit_in_another_channel_posts_nothing_of_it_in_this_one(bot, server):
    await server.add_channels(guild_payloads.build_text_channel(SIDE_CHANNEL))
    await server.run_slash_command("campaign channel", {"add": SIDE_CHANNEL})
    rolled = await server.run_slash_command("roll", {"dice": "1d20 # xyzzy"}, channel=SIDE_CHANNEL)
    void = await server.run_slash_command("log void", VOID_FIRST_ROLL)
    await server.wait_for_edit(lambda: "Void" in rolled.text)
    await bot.drain_interactions()
    assert "xyzzy" not in void.text


async def test_a_refused_edit_in_another_channel_is_not_reposted_here(bot, server):
    await server.add_channels(guild_payloads.build_text_channel(SIDE_CHANNEL))
    await server.run_slash_command("campaign channel", {"add": SIDE_CHANNEL})
    await server.run_slash_command("roll", {"dice": "1d20 # xyzzy"}, channel=SIDE_CHANNEL)
    server.edit_fault = (403, 50001)
    void = await server.run_slash_command("log void", VOID_FIRST_ROLL)
    await bot.drain_interactions()
    assert void.text == "~~Roll 1~~ is void: cocked"


async def add_gm_channel(server):
    """Add a channel that only the GM can view, and a hidden NPC."""
    await server.add_channels(
        guild_payloads.build_text_channel(SIDE_CHANNEL, [GUILD], [GM, APPLICATION])
    )
    await server.run_slash_command("campaign channel", {"add": SIDE_CHANNEL})
    npc = {"name": "Quixotl", "system": "torg", "npc": True, "values": "DEX 9"}
    await server.run_slash_command("character new", npc, channel=SIDE_CHANNEL)


async def test_an_npc_that_answers_in_a_private_channel_stays_off_the_public_request(bot, server):
    await add_gm_channel(server)
    options = {"skill": "DEX", "who": "Jack, Quixotl"}
    request = (await server.run_slash_command("gm request", options, messages=2)).messages[1]
    catchup = await server.run_slash_command("catchup", messages=2, channel=SIDE_CHANNEL)
    answer = await press_button(server, catchup.messages[0], "Roll")
    await bot.drain_interactions()
    assert ("Quixotl" in answer.text, server.edited_ids) == (True, [request.id])
    assert "Quixotl" not in request.text


async def test_a_tracker_that_names_a_hidden_npc_in_private_is_not_edited_in_public(bot, server):
    await add_gm_channel(server)
    [tracker] = (await server.run_slash_command("initiative start")).messages
    options = {"dice": "5", "who": "Quixotl"}
    joined = await server.run_slash_command("initiative join", options, channel=SIDE_CHANNEL)
    await bot.drain_interactions()
    assert ("Quixotl" in joined.text, "Quixotl" in tracker.text) == (True, False)


async def test_a_void_in_public_edits_a_private_contest_in_its_own_channel(bot, server):
    await add_gm_channel(server)
    options = {"skill": "DEX", "against": "Jack", "character": "Quixotl"}
    await server.run_slash_command("contest", options, channel=SIDE_CHANNEL)
    void = await server.run_slash_command("log void", VOID_FIRST_ROLL)
    await bot.drain_interactions()
    [contest] = [server.messages_by_id[message_id] for message_id in server.edited_ids]
    assert (contest.channel, "~~**Quixotl**" in contest.text) == (SIDE_CHANNEL, True)
    assert "Quixotl" not in void.text


async def test_an_edit_keeps_the_attachment_of_a_long_roll(bot, server):
    [roll] = (await server.run_slash_command("roll", {"dice": "2000d100"})).messages
    files = roll.files
    await server.run_slash_command("log void", VOID_FIRST_ROLL)
    await bot.drain_interactions()
    assert (bool(files), roll.files, server.edited_ids) == (True, files, [roll.id])


async def test_erasure_deletes_the_ids_of_the_users_messages(bot, server):
    await server.run_slash_command("initiative start")
    await server.run_slash_command("roll", {"dice": "1d20"}, user=ANN)
    await server.run_slash_command("attempt", {"what": "DEX"}, user=ANN)
    [question] = (await server.run_slash_command("privacy delete", user=ANN)).messages
    await bot._message_ids.flush_ids()
    await press_button(server, question, next(iter(question.buttons)), user=ANN)
    assert await list_stored_kinds(bot) == ["initiative"]


async def test_deleting_a_campaign_deletes_its_ids_even_if_unsaved(bot, server):
    await server.run_slash_command("initiative start")
    await server.run_slash_command("roll", {"dice": "1d20"})
    await bot._message_ids.flush_ids()
    await server.run_slash_command("roll", {"dice": "1d20"})
    await server.run_slash_command("campaign archive")
    [question] = (await server.run_slash_command("campaign delete")).messages
    await press_button(
        server, question, next(label for label in question.buttons if label.startswith("Delete"))
    )
    assert await list_stored_kinds(bot) == []
