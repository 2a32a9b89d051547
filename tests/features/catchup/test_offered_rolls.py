"""`/catchup` lists a roll that a trigger offered, until it is made or no longer due."""

import pytest

from tests.support.command_driver import FILES


async def count_waiting(run_command, user="ann"):
    return (await run_command("/catchup", user)).result["waiting"]


async def create_cad(run_command):
    await run_command("/campaign set edition:eternity")
    await run_command("/character new name:Cad system:torg values:STR 9, SPI 9, DEX 9", "ann")


async def create_argo(run_command, offered_roll="repair"):
    text = (FILES / "vessel.toml").read_text()
    text = text.replace('roll = "repair"', f'roll = "{offered_roll}"')
    await run_command(f"/game import file:{run_command.save_file(text, 'vessel.toml')}")
    await run_command("/character new name:Argo system:vessel values:hull 5/5, heat 0", "ann")


async def test_a_defeat_test_from_mark_is_listed_until_it_is_rolled(run_command):
    await create_cad(run_command)
    await run_command("/mark wounds +4 who:Cad")
    await run_command("/mark prone who:Cad")
    assert await count_waiting(run_command, "bob") == 0
    reply = await run_command("/catchup", "ann")
    assert ("Cad is due a roll: Defeat test" in reply.text, reply.buttons) == (
        True,
        ["Defeat test"],
    )
    await run_command("press Defeat test", "ann", [19])
    assert await count_waiting(run_command) == 0
    await run_command("/log void id:1 reason:Slip")
    assert await count_waiting(run_command) == 1


async def test_new_wounds_make_another_defeat_test_due(run_command):
    await create_cad(run_command)
    await run_command("/mark wounds +4 who:Cad")
    await run_command("press Defeat test", dice=[19])
    await run_command("/mark wounds +1 who:Cad")
    assert await count_waiting(run_command) == 1
    await run_command("/undo")
    assert await count_waiting(run_command) == 0


@pytest.mark.parametrize("line", ["/undo", "/mark no defeated who:Cad", "/mark dead who:Cad"])
async def test_a_defeat_test_that_is_no_longer_due_is_not_listed(run_command, line):
    await create_cad(run_command)
    await run_command("/mark wounds +4 who:Cad")
    await run_command(line)
    assert await count_waiting(run_command) == 0


async def test_the_defeat_test_of_an_attack_is_listed_once(run_command):
    await create_cad(run_command)
    await run_command("/attack damage:40 target:Cad")
    await run_command("press Apply", "ann")
    assert await count_waiting(run_command) == 1


@pytest.mark.parametrize("offered_roll", ["repair", "1d6", "1d6+@heat"])
@pytest.mark.parametrize("line", ["/mark hull -5 who:Argo", "/character set values:hull 0/5"])
async def test_a_data_games_roll_is_listed_until_it_is_rolled(run_command, offered_roll, line):
    await create_argo(run_command, offered_roll)
    await run_command(line, "ann")
    await run_command("/roll burn", "ann", [1])
    assert (await run_command("/catchup", "ann")).buttons == [offered_roll]
    await run_command(f"press {offered_roll}", "ann", [5])
    assert await count_waiting(run_command) == 0


async def test_an_offer_ignores_earlier_rolls_and_lapses_with_its_condition(run_command):
    await create_argo(run_command)
    await run_command("/roll repair", "ann", [5])
    await run_command("/mark hull -5 who:Argo")
    assert await count_waiting(run_command) == 1
    await run_command("/mark hull +1 who:Argo")
    assert await count_waiting(run_command) == 0
    await run_command("/undo")
    assert await count_waiting(run_command) == 1
