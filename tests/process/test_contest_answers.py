"""Attempts and contests against the real process."""

import sys

from bot.model.visibility import Viewer
from bot.store import rolls
from bot.store.store import Store
from tests.support.process import start_server


async def test_two_answers_at_once_act_once_after_a_kill(discord_server, url, tmp_path):
    async with start_server(discord_server, url, tmp_path) as first:
        await discord_server.run_slash_command("campaign new", {"name": "Testing"})
        for user, name in ((2, "Cad"), (3, "Mara")):
            sheet = {"name": name, "system": "torg", "values": "DEX 11"}
            await discord_server.run_slash_command("character new", sheet, user=user)
        [attempt] = (
            await discord_server.run_slash_command("attempt", {"what": "DEX"}, user=2)
        ).messages
        challenge = {"skill": "DEX", "against": "Mara"}
        [contest] = (await discord_server.run_slash_command("contest", challenge, user=2)).messages
        assert [len(attempt.mentions), [*map(int, contest.mentions)]] == [1, [3]]
        await first.kill()
    picks = [discord_server.build_selection(attempt, label) for label in ("8", "12")]
    presses = [discord_server.build_button_press(contest, "Roll", user=3) for _ in range(2)]
    async with start_server(discord_server, url, tmp_path) as second:
        await discord_server.send_burst([*picks, *presses])
        await second.kill()
    assert picks[0].text == picks[1].text
    assert "against DN" in picks[0].text
    assert presses[0].text == presses[1].text
    assert "Waiting" not in presses[0].text
    async with Store(url) as store:
        log = await store.run_read(
            None, lambda tx: rolls.list_recent_rolls(tx, 1, Viewer(None, is_gm=True), sys.maxsize)
        )
    assert sorted(roll.roller.id for roll in log) == [2, 2, 3]
