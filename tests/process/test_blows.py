"""Pending effects against the real process: Torg's blows, other attacks and a pending mark."""

import sys

import pytest

from bot.model.visibility import SYSTEM_VIEWER
from bot.store import changes, characters, rolls
from bot.store.store import Store
from tests.support.process import start_server

CAD, MARA = 2, 3
# One process receives five times this many interactions from Mara, whose rate limit is 30.
PRESS_COUNT = 6


async def load_stored_state(url):
    def read_state(tx):
        reasons = [change.why for change in changes.iter_changes(tx, 1, SYSTEM_VIEWER)]
        return (
            reasons,
            characters.load_character(tx, 1, 2),
            len(rolls.list_recent_rolls(tx, 1, SYSTEM_VIEWER, sys.maxsize)),
        )

    async with Store(url) as store:
        return await store.run_read(None, read_state)


async def roll_two_hits(discord_server, edition):
    """Return the messages of two attacks that cannot botch or miss, and that do damage."""
    await discord_server.run_slash_command("campaign new", {"name": "Testing"})
    await discord_server.run_slash_command("campaign set", {"edition": edition})
    for user, name, values in (
        (CAD, "Cad", "DEX 40"),
        (MARA, "Mara", "DEX 1, STR 5, TOU 5, SPI 90, reality +1, possibilities 9, wound limit 90"),
    ):
        sheet = {"name": name, "system": "torg", "values": values}
        await discord_server.run_slash_command("character new", sheet, user=user)
    gun = {"name": "Gun", "skill": "fire combat", "damage": "30"}
    await discord_server.run_slash_command("torg weapon", gun, user=CAD)
    attack, hits = {"with": "Gun", "target": "Mara", "knack": 3}, []
    for _ in range(2):
        [hit] = (await discord_server.run_slash_command("torg attack", attack, user=CAD)).messages
        assert [*map(int, hit.mentions)] == [MARA]
        hits.append(hit)
    return hits


def build_presses(discord_server, message, label):
    return [
        discord_server.build_button_press(message, label, user=MARA) for _ in range(PRESS_COUNT)
    ]


async def post_two_blows(discord_server):
    return await roll_two_hits(discord_server, "classic")


async def post_two_effects(discord_server, command, options):
    """Return the messages of two pending effects that each take 5 of Mara's HP."""
    await discord_server.run_slash_command("campaign new", {"name": "Testing"})
    for user, name in ((CAD, "Cad"), (MARA, "Mara")):
        sheet = {"name": name, "system": "other", "values": "HP 30/30"}
        await discord_server.run_slash_command("character new", sheet, user=user)
    return [
        (await discord_server.run_slash_command(command, options, user=CAD)).messages[0]
        for _ in range(2)
    ]


async def post_two_attacks(discord_server):
    return await post_two_effects(discord_server, "attack", {"damage": "5d1", "target": "Mara"})


async def post_two_marks(discord_server):
    return await post_two_effects(discord_server, "mark", {"what": "HP -5d1", "who": "Mara"})


@pytest.mark.parametrize(
    ("post_effects", "change_reason", "pool_name", "expected_balance"),
    [
        (post_two_blows, "damage", "shock", 10),
        (post_two_attacks, "damage", "hp", 20),
        (post_two_marks, "mark", "hp", 20),
    ],
)
async def test_many_presses_of_apply_act_once_before_and_after_a_kill(
    discord_server, url, tmp_path, post_effects, change_reason, pool_name, expected_balance
):
    async with start_server(discord_server, url, tmp_path) as first:
        first_post, second_post = await post_effects(discord_server)
        stale_presses = build_presses(discord_server, first_post, "Apply") + build_presses(
            discord_server, second_post, "Apply"
        )
        answers = await discord_server.send_burst(
            build_presses(discord_server, first_post, "Apply")
        )
        await first.kill()
    async with start_server(discord_server, url, tmp_path) as second:
        answers += await discord_server.send_burst(stale_presses)
        await second.kill()
    assert all("applied" in exchange.text for exchange in answers)
    reasons, mara, _ = await load_stored_state(url)
    assert [reason for reason in reasons if "roll" in reason] == [
        f"{change_reason} from roll 1",
        f"{change_reason} from roll 2",
    ]
    assert mara.get_balance(pool_name) == expected_balance


@pytest.mark.parametrize("edition", ["classic", "eternity"])
async def test_many_presses_of_soak_act_once_before_and_after_a_kill(
    discord_server, url, tmp_path, edition
):
    async def press_soak(soak_presses):
        exchanges = await discord_server.send_burst(soak_presses)
        if edition == "eternity":
            return []
        questions = [(await exchange.wait_for_reply(2)).messages[1] for exchange in exchanges]
        assert not any(question.public for question in questions)
        return [
            discord_server.build_selection(question, "", user=MARA) for question in questions * 2
        ]

    async with start_server(discord_server, url, tmp_path) as first:
        first_hit, second_hit = await roll_two_hits(discord_server, edition)
        stale_presses = build_presses(discord_server, first_hit, "Soak")
        picks = await press_soak(build_presses(discord_server, first_hit, "Soak"))
        await discord_server.send_burst(picks[:PRESS_COUNT])
        await first.kill()
    async with start_server(discord_server, url, tmp_path) as second:
        await discord_server.send_burst([*stale_presses, *picks[PRESS_COUNT:]])
        await discord_server.send_burst(
            await press_soak(build_presses(discord_server, second_hit, "Soak"))
        )
        await second.kill()
    reasons, mara, roll_count = await load_stored_state(url)
    assert mara.get_balance("possibilities") == 7
    assert sum(reason.startswith("Soak") for reason in reasons) == 2
    applied_count = sum(reason.startswith("damage") for reason in reasons)
    assert (roll_count, applied_count) == ((2, 2) if edition == "classic" else (4, 0))
