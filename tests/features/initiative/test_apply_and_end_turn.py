"""One press applies a hit on an NPC and ends the attacker's turn."""

import pytest

LABEL = "Apply and end turn (GM)"


@pytest.fixture(autouse=True)
async def start_fight(run_command):
    for name, user in (("Pip", "ann"), ("Tam", "bob")):
        await run_command(
            f"/character new name:{name} system:dnd5 values:STR 10, HP 9/9, AC 9", user
        )
    await run_command("/character new name:Orc system:dnd5 npc:true values:AC 10, HP 15/15")
    await run_command("/initiative start")
    for name, total in (("Pip", 15), ("Orc", 10), ("Tam", 5)):
        await run_command(f"/initiative join dice:{total} who:{name}")
    await run_command("press Begin")


async def roll_attack(run_command, user="ann", target="Orc", face=15, damage=3):
    return await run_command(f"/attack with:STR damage:{damage} target:{target}", user, [face])


async def get_state(run_command):
    turn = (await run_command("/initiative show")).result["turn"]
    return turn, (await run_command.get_values("Orc"))["hp"]


async def test_one_press_applies_the_damage_and_ends_the_turn_once(run_command):
    await roll_attack(run_command)
    assert "Only a GM" in await run_command.expect_error(f"press {LABEL}", "ann")
    reply = await run_command(f"press {LABEL}")
    assert ("applied" in reply.public, "15" in reply.messages[-1].text) == (True, False)
    run_command.restore_stale_control(LABEL)
    await run_command(f"press {LABEL}")
    assert await get_state(run_command) == ("Orc", 12)


async def test_undo_reverts_both_the_damage_and_the_turn(run_command):
    await roll_attack(run_command)
    await run_command(f"press {LABEL}")
    await run_command("/undo")
    assert await get_state(run_command) == ("Pip", 15)


async def test_the_turn_of_a_target_that_drops_is_skipped(run_command):
    await roll_attack(run_command, damage=15)
    assert (await run_command(f"press {LABEL}")).result["turn"] == "Tam"


async def test_after_the_turn_has_passed_it_only_applies(run_command):
    await roll_attack(run_command)
    await run_command("press Next", "ann")
    assert "no turn was ended" in (await run_command(f"press {LABEL}")).text
    assert await get_state(run_command) == ("Orc", 12)


async def test_it_needs_a_hit_on_npcs_only_in_the_attackers_turn(run_command):
    for options in ({"user": "bob"}, {"face": 2}, {"target": "Tam"}, {"target": "Orc, Tam"}):
        assert LABEL not in (await roll_attack(run_command, **options)).buttons
