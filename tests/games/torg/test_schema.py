"""Torg's schemas: derived stats, triggers, rests, and values that are not plain values."""

import pytest

VALUES = "DEX 10, STR 8, TOU 8, SPI 8, fire combat +2, possibilities 1, XP 30"
THREAT = "DEX 10, STR 10, SPI 9, Tough 14, Shock 12, Wounds 3"


async def start_campaign(run_command, edition):
    """Ann plays Cad, who has a gun, and Bob plays Kor."""
    await run_command(f"/campaign set edition:{edition}")
    for user_name, name in (("ann", "Cad"), ("bob", "Kor")):
        await run_command(f"/character new name:{name} system:torg values:{VALUES}", user_name)
    await run_command("/torg weapon name:Gun skill:fire combat damage:18", "ann")


async def get_damage_state(run_command, name):
    result = (await run_command(f"/character show character:{name}")).result
    return result["values"].get("shock", 0), result["values"].get("wounds", 0), result["conditions"]


async def create_npc(run_command, values):
    return await run_command(f"/character new name:Ogre system:torg npc:true values:{values}")


@pytest.mark.parametrize(
    ("edition", "change", "expected"),
    [
        ("classic", "shock +7, wounds +3", (7, 3, [])),
        ("classic", "shock +8", (8, 0, ["unconscious"])),
        ("classic", "shock +12, wounds +5", (12, 5, ["dead", "unconscious"])),
        ("eternity", "shock +8, wounds +3", (8, 3, [])),
        ("eternity", "shock +12, wounds +5", (8, 3, ["defeated", "unconscious"])),
    ],
)
async def test_mark_runs_the_triggers_of_a_blow(run_command, edition, change, expected):
    await start_campaign(run_command, edition)
    reply = await run_command(f"/mark {change}", "bob")
    assert ("Defeat test" in reply.buttons) == ("defeated" in expected[2])
    assert await get_damage_state(run_command, "Kor") == expected
    await run_command("/undo", "bob")
    assert await get_damage_state(run_command, "Kor") == (0, 0, [])


async def test_further_shock_knocks_out_a_woken_classic_character(run_command):
    await start_campaign(run_command, "classic")
    for change in ("shock +9", "no unconscious", "shock -1"):
        await run_command(f"/mark {change}", "bob")
    assert await get_damage_state(run_command, "Kor") == (8, 0, [])
    await run_command("/mark shock +1", "bob")
    assert await get_damage_state(run_command, "Kor") == (9, 0, ["unconscious"])


async def test_defeat_test_offered_by_mark_can_be_rolled_spent_on_and_voided(run_command):
    await start_campaign(run_command, "eternity")
    await run_command("/mark shock +12, wounds +5", "bob")
    await run_command.expect_error("press Defeat test", "ann")
    reply = await run_command("press Defeat test", "bob", [5])
    assert (reply.result["total"], "Dies" in reply.text) == (1, True)
    await run_command("press Possibility", "bob", [15])
    conditions = ["defeated", "permanent injury", "unconscious"]
    assert await get_damage_state(run_command, "Kor") == (8, 3, conditions)
    assert "already made" in await run_command.expect_error("press Defeat test", "bob")
    await run_command("/log void id:1 reason:Mistake")
    assert await get_damage_state(run_command, "Kor") == (8, 3, ["defeated", "unconscious"])
    assert "Dies" in (await run_command("press Defeat test", "bob", [5])).text
    assert "is dead" in await run_command.expect_error("press Defeat test", "bob")


async def test_npc_ord_is_defeated_by_one_wound_with_no_test(run_command):
    await start_campaign(run_command, "eternity")
    await create_npc(run_command, "STR 8, SPI 8")
    await run_command("/mark ord who:Ogre")
    assert "Defeat test" not in (await run_command("/mark wounds +1 who:Ogre")).buttons
    assert await get_damage_state(run_command, "Ogre") == (0, 0, ["defeated", "ord"])


@pytest.mark.parametrize(
    ("values", "armour_piercing", "expected"),
    [
        ("STR 8, SPI 8, armor 2", 0, (2, 1, [])),
        ("Tough 14, armour 2, Shock 12", 0, (2, 0, [])),
        ("Tough 14, armour 2, Shock 12", 9, (2, 1, [])),
        ("Tough 8, SPI 9, Shock 3, Wounds 1", 0, (3, 1, ["defeated", "unconscious"])),
    ],
)
async def test_attack_uses_derived_or_typed_stats(run_command, values, armour_piercing, expected):
    await start_campaign(run_command, "eternity")
    await create_npc(run_command, f"DEX 10, {values}")
    await run_command(f"/torg weapon name:Gun ap:{armour_piercing} character:Cad")
    await run_command("/torg attack with:Gun target:Ogre character:Cad", dice=[11])
    await run_command("press Apply")
    assert await get_damage_state(run_command, "Ogre") == expected


async def test_printed_threat_is_converted_only_on_creation(run_command):
    await start_campaign(run_command, "eternity")
    assert "shock limit 12 and wound limit 3" in (await create_npc(run_command, THREAT)).text
    await run_command("/character set values:Tough 15, Shock 2 character:Ogre")
    expected = {"toughness": 15, "shock limit": 12, "wound limit": 3, "shock": 2}
    assert (await run_command.get_values("Ogre")).items() >= expected.items()
    await run_command("/character set values:Tough 14, Shock 5, Wounds 1", "bob")
    assert await get_damage_state(run_command, "Kor") == (5, 1, [])


@pytest.mark.parametrize(
    ("edition", "values"),
    [
        ("classic", "Tough 14, Shock 2, Wounds 1"),
        ("eternity", "Toughness 14, Shock 2, Wounds 1"),
        ("eternity", "Tough 14, Shock 0, Wounds 0"),
    ],
)
async def test_other_new_sheets_keep_their_damage(run_command, edition, values):
    await start_campaign(run_command, edition)
    await create_npc(run_command, values)
    assert not {"shock limit", "wound limit"} & {*await run_command.get_values("Ogre")}


async def test_imported_threat_is_converted(run_command, tmp_path):
    await start_campaign(run_command, "eternity")
    path = tmp_path / "threats.csv"
    path.write_text("name,DEX,Tough,Shock,Wounds,knack dodge\nOgre,9,14,12,3,1\n")
    reply = await run_command(f"/character import file:{path}")
    assert "shock limit 12 and wound limit 3" in reply.text
    expected = {"dex": 9, "toughness": 14, "shock limit": 12, "wound limit": 3}
    assert await run_command.get_values("Ogre") == expected
    assert "Knacks" in (await run_command("/character show character:Ogre")).text


@pytest.mark.parametrize("edition", ["classic", "eternity"])
async def test_sheet_says_when_tou_is_unused(run_command, edition):
    await start_campaign(run_command, edition)
    text = (await run_command("/character show", "ann")).text
    assert ("TOU is unused" in text) == (edition == "eternity")


async def test_knack_among_a_gms_values_is_free_only_at_creation(run_command):
    await run_command("/character new name:Cad system:torg values:DEX 11 knack dodge 1 poss 12")
    assert "11 + 1 for Merits" in (await run_command("/character show")).text
    assert (await run_command("/roll dodge", dice=[5])).result["total"] == 9
    await run_command("/character set values:knack dodge 2")
    assert await run_command.get_values("Cad") == {"dex": 11, "possibilities": 2}
    for text, cause in (("dodge 3", "Not enough"), ("dogde 1", "dodge"), ("stealth 4", "1, 2 or")):
        assert cause in await run_command.expect_error(f"/character set values:knack {text}")


async def test_knack_among_a_players_values_waits_for_approval(run_command):
    await run_command("/character new name:Cad system:torg values:DEX 11, knack dodge 1", "ann")
    assert (await run_command("/roll dodge", "ann", [5])).result["total"] == 6
    await run_command("/gm pending")
    assert (await run_command("press Approve")).result["cost"] == 0
    assert (await run_command("/roll dodge", "ann", [5])).result["total"] == 9


async def test_knack_typed_in_the_edit_form_is_requested_at_its_price_in_play(run_command):
    await start_campaign(run_command, "eternity")
    await run_command("/character edit", "ann")
    reply = await run_command(f"fill values:{VALUES}, knack dodge 1", "ann")
    assert "Knack dodge 1, for 5 XP" in reply.text
    assert "knack dodge" not in await run_command.get_values("Cad")
    assert (await run_command("press Approve")).result == {"cost": 5, "xp": 25}


@pytest.mark.parametrize("command", ["knack skill:dodge", "merit name:Rich"])
async def test_eternity_traits_cost_xp(run_command, command):
    await start_campaign(run_command, "eternity")
    reply = await run_command(f"/torg {command} level:2 character:Cad")
    assert reply.result == {"cost": 15, "xp": 15}


@pytest.mark.parametrize(("edition", "deck"), [("classic", "Drama"), ("eternity", "Destiny")])
async def test_scene_rest_clears_shock_and_refills_hands(run_command, edition, deck):
    await start_campaign(run_command, edition)
    await run_command(f"/deck deal name:{deck} count:1 who:Cad")
    await run_command(f"/deck deal name:{deck} count:5 who:Kor")
    await run_command("/mark shock +12, wounds +1", "ann")
    text = (await run_command("/rest kind:scene who:party")).text
    assert "Dealt 3 cards to Cad" in text
    assert ("Kor must discard 1 card" in text) == (edition == "eternity")
    assert await get_damage_state(run_command, "Cad") == (0, 1, [])
    await run_command("/undo")
    assert (await get_damage_state(run_command, "Cad"))[2] == ["unconscious"]
    assert "Dealt 3 cards" in (await run_command("/rest kind:scene who:party")).text
    assert "Dealt" not in (await run_command("/rest kind:scene who:party")).text


async def test_rest_succeeds_when_the_deck_is_exhausted(run_command):
    await start_campaign(run_command, "eternity")
    await run_command("/deck deal name:Destiny count:1 who:Cad")
    await run_command("/deck deal name:Destiny count:22 who:Kor")
    assert "too few cards" in (await run_command("/rest kind:scene who:party")).text


@pytest.mark.parametrize(("value_text", "expected"), [("1", 3), ("7", 3), ("1/5", 5), ("0/2", 2)])
async def test_act_rest_resets_possibilities(run_command, value_text, expected):
    await start_campaign(run_command, "eternity")
    await run_command(f"/character set values:possibilities {value_text} character:Cad")
    await run_command("/rest kind:act who:party")
    assert (await run_command.get_values("Cad"))["possibilities"] == expected
