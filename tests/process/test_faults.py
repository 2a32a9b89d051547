"""Crashes and failures of the disk, database and network, against the real process."""

import asyncio
import random
import re
import resource
import sqlite3
import sys
from contextlib import asynccontextmanager, closing

import pytest
from sqlalchemy import select

from bot.model.visibility import Viewer
from bot.store import characters, rolls, schema
from bot.store.engines import ConnectionRole, create_role_engine
from bot.store.store import Store
from tests.support.database_proxy import DatabaseProxy
from tests.support.fake_discord import TOKEN
from tests.support.process import launch_process, start_server, wait_until

D20 = {"dice": "1d20"}


async def load_stored_state(url):
    """Return the rolls by number, and the first character's Possibilities."""

    def read_state(tx):
        character = characters.load_character(tx, 1, 1)
        possibilities = character and character.get_balance("possibilities")
        log = rolls.list_recent_rolls(tx, 1, Viewer(None, is_gm=True), sys.maxsize)
        return {roll.number: roll for roll in reversed(log)}, possibilities

    async with Store(url) as store:
        return await store.run_read(None, read_state)


def parse_roll_number(exchange):
    return int(re.search(r"Roll (\d+)", exchange.text)[1])


async def test_every_displayed_roll_survives_sigkill_during_a_burst(discord_server, url, tmp_path):
    rng, displayed_faces, spends = random.Random(1), {}, 0
    for round_ in range(8):
        async with start_server(discord_server, url, tmp_path) as program:
            if not round_:
                await discord_server.run_slash_command(
                    "character new",
                    {"name": "Jack", "system": "torg", "values": "possibilities 999"},
                )
            burst = [
                discord_server.build_command("roll", {"dice": "1d1000000"}, user=100 + n)
                for n in range(200)
            ]
            for index in rng.sample(range(200), 20):
                burst[index] = discord_server.build_command("torg spend", {"reason": "Soak"})
            for exchange in burst:
                await discord_server.send_interaction(exchange)
            await burst[rng.randrange(100)].wait_for_reply()
            await program.kill()
        answered = [exchange for exchange in burst if exchange.messages]
        spends += sum("Soak" in exchange.text for exchange in answered)
        faces = {
            parse_roll_number(exchange): int(re.search(r"\[(\d+)\]", exchange.text)[1])
            for exchange in answered
            if "Roll" in exchange.text
        }
        assert not faces.keys() & displayed_faces.keys()
        displayed_faces |= faces
        log, possibilities = await load_stored_state(url)
        assert {number: log[number].faces[0] for number in displayed_faces} == displayed_faces
        assert list(log) == list(range(1, len(log) + 1))
        assert 999 - 20 * (round_ + 1) <= possibilities <= 999 - spends
        if url.startswith("sqlite"):
            with closing(sqlite3.connect(tmp_path / "knackbot.db")) as database:
                assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.sqlite
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_full_disk_gets_an_error_and_recovers(discord_server, url, tmp_path):
    async with start_server(discord_server, url, tmp_path) as program:
        await discord_server.run_slash_command("roll", D20)
        # A cap on file size fails a write just as a full disk does, and can be lifted again.
        current_size = (tmp_path / "knackbot.db-wal").stat().st_size
        resource.prlimit(
            program.process.pid, resource.RLIMIT_FSIZE, (current_size, resource.RLIM_INFINITY)
        )
        refused = await discord_server.run_slash_command(
            "roll", {"dice": "9999d6 # Ambuscade", "secret": "gm"}
        )
        assert "nothing was rolled or changed" in refused.text
        assert not refused.messages[0].public
        resource.prlimit(program.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert parse_roll_number(await discord_server.run_slash_command("roll", D20)) == 2
    assert "database refused" in program.log
    assert "Ambuscade" not in program.log


async def test_locked_database_gets_an_error_and_recovers(discord_server, url, tmp_path, store):
    async with start_server(discord_server, url, tmp_path):
        await discord_server.run_slash_command("roll", D20)
        async with lock_campaigns(store):
            # With a delay, the deferral is due in half a second, well before the lock's timeout.
            refused = await discord_server.send_interaction(
                discord_server.build_command("roll", D20), delay_seconds=1.5
            )
            await refused.wait_for_reply()
            assert "1 roll" in (await discord_server.run_slash_command("campaign show")).text
        assert refused.responses == [5]
        assert "nothing was rolled or changed" in refused.text
        assert parse_roll_number(await discord_server.run_slash_command("roll", D20)) == 2


@asynccontextmanager
async def lock_campaigns(store):
    engine = create_role_engine(store.url, ConnectionRole.MAINTENANCE)
    async with engine.begin() as connection:
        await connection.execute(select(schema.campaigns).with_for_update())
        yield
    await engine.dispose()


@pytest.mark.postgres
async def test_unreachable_database_gets_an_error_and_recovers(discord_server, url, tmp_path):
    async with DatabaseProxy(url) as proxy, start_server(discord_server, proxy.url, tmp_path):
        await discord_server.run_slash_command("roll", D20)
        await discord_server.run_slash_command("log show")
        await proxy.close_connections()
        assert (
            "nothing was rolled or changed"
            in (await discord_server.run_slash_command("roll", D20)).text
        )
        assert "cannot reach" in (await discord_server.run_slash_command("log show")).text
        await proxy.start_listening()
        assert parse_roll_number(await discord_server.run_slash_command("roll", D20)) == 2
        proxy.drop_response_to = b"COMMIT;"
        reply_text = (await discord_server.run_slash_command("roll", {"dice": "1d1000000"})).text
        assert proxy.drop_response_to is None
    log, _ = await load_stored_state(url)
    assert list(log) == [1, 2, 3]
    assert f"{log[3].faces} = " in reply_text


@pytest.mark.parametrize("status", [429, 500, -500])
async def test_http_error_retries_the_reply_without_rolling_again(
    discord_server, url, tmp_path, status
):
    async with start_server(discord_server, url, tmp_path):
        discord_server.faults = [status]
        rolled = await discord_server.run_slash_command("roll", D20 | {"secret": "gm"}, messages=2)
    assert [message.public for message in rolled.messages] == [False, True]
    assert (parse_roll_number(rolled), list((await load_stored_state(url))[0])) == (1, [1])


async def test_a_roll_whose_token_has_expired_stays_in_the_log(discord_server, url, tmp_path):
    async with start_server(discord_server, url, tmp_path) as program:
        discord_server.faults = [404]
        lost = await discord_server.send_interaction(discord_server.build_command("roll", D20))
        await wait_until(lambda: not discord_server.faults)
        assert "`1` user1" in (await discord_server.run_slash_command("log show")).text
        assert await program.stop() == 0
    assert not lost.messages
    assert "/roll did not reach Discord" in program.log
    assert lost.payload["token"] not in program.log


async def test_bot_reconnects_when_the_gateway_drops(discord_server, url, tmp_path):
    async with start_server(discord_server, url, tmp_path) as program:
        await discord_server.run_slash_command("roll", D20)
        discord_server.connected.clear()
        await discord_server.sockets[0].close(code=4000)
        await asyncio.wait_for(discord_server.connected.wait(), 30)
        assert parse_roll_number(await discord_server.run_slash_command("roll", D20)) == 2
    assert TOKEN not in program.log


async def test_an_interaction_that_arrives_twice_acts_once_even_across_a_restart(
    discord_server, url, tmp_path
):
    async with start_server(discord_server, url, tmp_path) as first:
        await discord_server.run_slash_command(
            "character new", {"name": "Jack", "system": "torg", "values": "possibilities 9"}
        )
        duplicated = [
            discord_server.build_command("roll", D20),
            discord_server.build_command("torg spend", {"reason": "Soak"}),
        ]
        await discord_server.send_burst(duplicated * 2)
        await first.stop()
    assert [exchange.responses for exchange in duplicated] == [[4], [4]]
    async with start_server(discord_server, url, tmp_path) as second:
        await discord_server.send_burst(duplicated)
        assert parse_roll_number(await discord_server.run_slash_command("roll", D20)) == 2
        await second.stop()
    assert (await load_stored_state(url))[1] == 8


async def test_health_follows_the_process(discord_server, url, tmp_path):
    async def is_healthy():
        async with launch_process(discord_server, url, tmp_path, "health") as check:
            return await check.wait_for_exit() == 0

    assert not await is_healthy()
    async with start_server(discord_server, url, tmp_path) as program, asyncio.timeout(60):
        await program.wait_for_log("Ready")
        while not await is_healthy():  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await program.stop()
    assert not await is_healthy()
