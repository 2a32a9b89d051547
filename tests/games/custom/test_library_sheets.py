"""The sheet schemas of the shipped games, through real commands."""

import re

import pytest

from rules.checks import load_game
from rules.sheets.schema import Role
from tests.games.custom.test_library import FILES, MANUAL

SHEETS = {
    "hero": "DEX 18, INT 13, REC 6, STUN 20/20, BODY 10/10, END 20/20, Stealth 12",
    "pathfinder2": "level 3, Dexterity 18, CON 14, WIS -1, Stealth 9, HP 30/30, temp HP 4",
    "gurps": "ST 8, DX 15, IQ 12, HT 12, HP 10/10, FP 10/10, Guns Pistol 16",
    "savage": "Agility d10, Vigor d8, Fighting d8, Armor 2, bennies 1, power points 2/10",
    "vampire5": "Dexterity 3, Composure 2, Resolve 3, Stealth 2, health 5, willpower 5, hunger 1",
}


async def create_character(run_command, game):
    await run_command(f"/character new name:Meg system:{game} values:{SHEETS[game]}")


@pytest.mark.parametrize(
    ("game", "expected_inputs"),
    [
        ("hero", {"Stealth": 12, "DEX": 18, "DEX roll": 13, "PER": 12}),
        ("pathfinder2", {"Stealth": 9, "DEX": 4, "Thievery": 4, "Nature": -1}),
        ("gurps", {"Guns": 16, "Will": 12, "Stealth": 10, "Observation": 7, "Dodge": 9}),
        ("savage", {"Fighting": 8, "Agility": 10, "Notice": 4}),
        ("vampire5", {"Dexterity + Stealth": 5, "Dexterity + Larceny": 3, "willpower": 5}),
    ],
)
async def test_typed_and_untrained_values_roll(run_command, game, expected_inputs):
    await create_character(run_command, game)
    for name, number in expected_inputs.items():
        from_sheet = await run_command(f"/odds {name}")
        from_number = await run_command(f"/odds {game} {'d' * (game == 'savage')}{number}")
        assert from_sheet.result == from_number.result, name


@pytest.mark.parametrize(
    ("game", "lines", "expected_values", "expected_conditions"),
    [
        ("hero", ["/mark STUN -22, END -30"], {"STUN": -2, "END": 0}, ["unconscious"]),
        ("hero", ["/mark STUN -22, END -2", "/rest recovery"], {"STUN": 4, "END": 20}, []),
        ("hero", ["/mark BODY -12", "/rest full"], {"BODY": -2}, ["dying"]),
        ("hero", ["/mark BODY -20"], {"BODY": -10}, ["dead"]),
        ("pathfinder2", ["/mark HP -50"], {"HP": 0, "temp HP": 0}, ["unconscious"]),
        ("pathfinder2", ["/mark HP -50, fatigued", "/rest night"], {"HP": 6}, []),
        ("gurps", ["/mark HP -7, FP -7", "/rest short"], {"HP": 3, "FP": 4}, ["reeling"]),
        ("gurps", ["/mark HP -60"], {"HP": -50}, ["dead", "reeling"]),
        ("gurps", ["/mark FP -20"], {"FP": -10}, ["tired", "unconscious"]),
        ("savage", ["/mark wounds +3, fatigue +2"], {"wounds": 3}, []),
        ("savage", ["/mark wounds +3", "/mark wounds +1"], {}, ["incapacitated"]),
        ("savage", ["/rest session", "/rest hour"], {"bennies": 3, "power points": 7}, []),
        ("vampire5", ["/mark health -9"], {"health": 0}, ["physically impaired"]),
        ("vampire5", ["/mark willpower -5", "/rest session"], {"willpower": 3}, []),
        ("vampire5", ["/mark willpower -1", "/rest session"], {"willpower": 5}, []),
    ],
)
async def test_triggers_and_rests(run_command, game, lines, expected_values, expected_conditions):
    await create_character(run_command, game)
    for line in lines:
        await run_command(line)
    result = (await run_command("/character show")).result
    values = {name: result["values"][name.lower()] for name in expected_values}
    assert values == expected_values
    assert sorted(result.get("conditions", [])) == expected_conditions


@pytest.mark.parametrize("line", ["/rules hero", "/game show name:hero"])
async def test_game_summary_lists_pools_and_rests(run_command, line):
    text = (await run_command(line)).text
    assert "Pools: STUN, BODY, END" in text
    assert "/rest recovery · STUN and END each gain REC" in text


@pytest.mark.parametrize("key", sorted(FILES))
def test_schema_has_every_value_that_a_check_changes(key):
    game = load_game(FILES[key].read_text(encoding="utf-8"))
    assert game.schema.list_fields(Role.POOL)
    for check in game.checks.values():
        for part in (*check.outcomes, *check.tags, *check.buttons.values()):
            assert [name for name in part.changes if not game.schema.find_field(name)] == []


async def test_manual_schema_example_works(run_command):
    text = "".join(re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL))
    await run_command(f"/game import file:{run_command.save_file(text, 'tide.toml')}")
    await run_command("/character new name:Meg system:tide values:Grit 4, vigour 6/6")
    assert (await run_command("/roll rowing", dice=[5, 5, 6, 2])).result["values"] == {"knots": 3}
    assert (await run_command("/mark vigour -9")).result["conditions"] == ["exhausted"]
    await run_command("/rest port")
    result = (await run_command("/character show")).result
    assert (result["values"]["vigour"], result.get("conditions", [])) == (6, [])


async def test_sheet_shows_derived_stats(run_command):
    await create_character(run_command, "savage")
    text = (await run_command("/character show")).text
    assert "Parry 6" in text
    assert "Toughness 8" in text


@pytest.mark.parametrize(
    ("game", "values", "expected_name"),
    [("dnd5", "level 1 slots: 4, STR 18", "STR"), ("fate", "Athletics 3", "Athletics")],
)
async def test_a_new_sheet_suggests_a_likely_roll(run_command, game, values, expected_name):
    reply = await run_command(f"/character new name:Meg system:{game} values:{values}")
    assert f"type /roll {expected_name} or" in reply.text
