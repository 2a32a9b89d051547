import pytest

ILSE = "/character new name:Ilse system:other values:HP 20/24, DEX 3"
MARA = "/character new name:Mara system:other values:HP 9/9"


@pytest.fixture
async def run_in_combat(run_command):
    await run_command("/character new name:Trooper system:other npc:true values:HP 4321/4321")
    await run_command("/character copy character:Trooper count:3")
    await run_command(ILSE, "ann")
    await run_command(MARA, "bob")
    await run_command("/initiative start")
    return run_command


async def get_conditions(run_command, name):
    return (await run_command(f"/character show character:{name}")).result["conditions"]


async def test_a_signed_number_is_a_modifier_and_the_higher_wins_a_tie(run_in_combat):
    assert (
        "1d20 [16] - 1 = 15" in (await run_in_combat("/initiative join dice:-1", "bob", [16])).text
    )
    await run_in_combat("/initiative join dice:15 name:Rats")
    await run_in_combat("/initiative join dice:2d20kh1+@dex", "ann", [12, 11])
    join_reply = await run_in_combat("/initiative join dice:+5 name:Bats", dice=[10])
    assert join_reply.result["order"] == ["Bats", "Ilse", "Rats", "Mara"]
    assert "-2 Snails" in (await run_in_combat("/initiative join dice:0-2 name:Snails")).text


async def test_several_join_at_once_and_an_npcs_modifier_is_private(run_in_combat):
    join_reply = await run_in_combat("/initiative join dice:+700 who:Trooper 1-2", dice=[3, 12])
    assert join_reply.result["order"] == ["Trooper 2", "Trooper 1"]
    assert "700" in join_reply.messages[0].text
    assert "700" not in join_reply.public
    assert not (await run_in_combat("/initiative join dice:4 who:Trooper 3")).messages[0].public
    assert "owner" in await run_in_combat.expect_error("/initiative join dice:4 who:party", "ann")
    assert "side" in await run_in_combat.expect_error("/initiative join dice:4 name:Ilse who:Mara")


async def test_side_members_are_mentioned_and_can_press_next(run_in_combat):
    await run_in_combat("/initiative join dice:9 name:Villains who:Trooper 1-2")
    assert "GM" in await run_in_combat.expect_error(
        "/initiative join 5 name:Heroes who:Trooper 1", "ann"
    )
    await run_in_combat("/initiative join dice:6 name:Heroes who:party", "ann")
    rolled_again = await run_in_combat("/initiative join dice:5 name:Heroes", "ann")
    assert "Mara · HP 9/9" in rolled_again.text
    assert "Trooper 2 · unhurt" in rolled_again.text
    assert [user.name for user in (await run_in_combat("press Next")).messages[-1].mentions] == [
        "ann",
        "bob",
    ]
    assert "Only a GM" in await run_in_combat.expect_error("press Next", "cy")
    assert (await run_in_combat("press Next", "bob")).result["turn"] == "Villains"


async def test_hidden_entry_is_visible_only_to_the_gm_until_its_turn(run_in_combat):
    await run_in_combat("/initiative join dice:15", "ann")
    for line in ("dice:+0 who:Trooper 3 hidden:true", "dice:+1 who:Trooper 3"):
        hidden_reply = await run_in_combat(f"/initiative join {line}", dice=[4])
        assert "Trooper 3" in hidden_reply.text
        assert not hidden_reply.public
    await run_in_combat("/initiative join dice:1 name:Ambush hidden:true")
    assert not (await run_in_combat("/initiative remove name:Ambush")).public
    assert "GM" in await run_in_combat.expect_error("/initiative join dice:3 hidden:true", "bob")
    for line in ("/character list", "/log show", "/log export", "/initiative remove name:Tr"):
        reply = await run_in_combat.try_command(line, "ann")
        assert "Trooper" not in f"{reply.text} {reply.result} {reply.files}"
    assert "Trooper 3 is up" in (await run_in_combat("press Next", "ann")).text
    assert "Trooper 3" in (await run_in_combat("/character list", "ann")).text


async def test_a_hidden_entry_at_the_top_keeps_its_turn(run_in_combat):
    await run_in_combat("/initiative join dice:15", "ann")
    await run_in_combat("/initiative join dice:20 who:Trooper 1 hidden:true")
    reply = await run_in_combat("/initiative show", "ann")
    assert "Trooper" not in f"{reply.text} {reply.result}"
    assert "Only a GM" in await run_in_combat.expect_error("press Next", "ann")
    assert (await run_in_combat("press Next")).result["turn"] == "Trooper 1"


async def test_back_skips_a_hidden_entry(run_in_combat):
    await run_in_combat("/initiative join dice:15", "ann")
    await run_in_combat("/initiative join dice:5", "bob")
    await run_in_combat("press Next")
    await run_in_combat("/initiative join dice:10 who:Trooper 1 hidden:true")
    back = await run_in_combat("press Back")
    assert back.result["turn"] == "Ilse"
    assert "Trooper" not in back.public


@pytest.mark.parametrize(
    ("values", "expected_label"),
    [
        ("HP 77/77", "unhurt"),
        ("END 77/99, shock 0", "unhurt"),
        ("HP 77/99", "hurt"),
        ("wounds 77", "hurt"),
        ("STUN 0/77", "down"),
        ("BODY -77", "down"),
    ],
)
async def test_tracker_shows_a_health_label_for_npcs_and_counters_for_players(
    run_in_combat, values, expected_label
):
    await run_in_combat(f"/character new name:Ogre system:other npc:true values:{values}")
    await run_in_combat("/initiative join dice:5 name:Ogre")
    text = (await run_in_combat("/initiative join dice:9", "ann")).text
    assert "Ilse ◀ · HP 20/24\n" in text
    assert f"Ogre · {expected_label}\n" in text
    assert "77" not in text


async def test_the_gm_sees_the_npcs_with_the_party(run_in_combat):
    assert "Trooper" not in (await run_in_combat("/gm party")).text
    reply = await run_in_combat("/gm party npcs:true")
    assert "Trooper 2 · NPC · HP 4321/4321" in reply.text
    assert not reply.public
    assert "Only a GM" in await run_in_combat.expect_error("/gm party npcs:true", "ann")


async def test_next_expires_conditions_and_back_restores_them(run_in_combat):
    await run_in_combat("/campaign set sheets:locked")
    await run_in_combat("/initiative join dice:15", "ann")
    await run_in_combat("/initiative join dice:5 name:Heroes who:party")
    await run_in_combat("/mark what:stunned 1 round, dazed 2 rounds, prone who:Ilse")
    await run_in_combat("/gm scene")
    turn_reply = await run_in_combat("press Next", "ann")
    assert "Ilse is no longer stunned." in turn_reply.text
    assert "dazed (1 round), prone" in turn_reply.text
    await run_in_combat("press Next")
    assert await get_conditions(run_in_combat, "Ilse") == ["dazed", "prone"]
    assert "no longer dazed" in (await run_in_combat("press Next", "ann")).text
    assert "Ilse is dazed again." in (await run_in_combat("press Back")).text
    await run_in_combat("press Back")
    assert "dazed (2 rounds), prone, stunned (1 round)" in (await run_in_combat("press Back")).text


async def test_back_keeps_conditions_changed_since(run_in_combat):
    await run_in_combat("/initiative join dice:15", "ann")
    await run_in_combat("/mark what:stunned 1 round who:Ilse")
    await run_in_combat("press Next")
    await run_in_combat("/mark what:stunned 5 rounds who:Ilse")
    assert "stunned (5 rounds)" in (await run_in_combat("press Back")).text


async def test_a_secret_condition_ends_in_secret(run_in_combat):
    await run_in_combat("/initiative join dice:15 who:Trooper 1")
    await run_in_combat("/mark what:unconscious 1 round who:Trooper 1 secret:gm")
    for line, expected_count in (("/initiative show", 1), ("press Next", 0), ("press Back", 1)):
        public = (await run_in_combat(line)).public
        assert "unhurt" in public
        assert "unconscious" not in public
        assert len(await get_conditions(run_in_combat, "Trooper 1")) == expected_count
    assert "unconscious (1 round, secret)" in (await run_in_combat("/gm party npcs:true")).text


async def test_turn_is_listed_in_catchup_and_can_be_ended_there(run_in_combat):
    await run_in_combat("/initiative join dice:15", "ann")
    await run_in_combat("/initiative join dice:5", "bob")
    assert (await run_in_combat("/catchup", "ann")).result["waiting"] == 0
    assert (await run_in_combat("/catchup")).buttons == ["Begin (GM)"]
    await run_in_combat("press Begin")
    assert (await run_in_combat("/catchup", "bob")).result["waiting"] == 0
    catchup_reply = await run_in_combat("/catchup", "ann")
    assert catchup_reply.result["waiting"] == 1
    turn_reply = await run_in_combat(f"press {catchup_reply.buttons[0]}", "ann")
    assert turn_reply.result["turn"] == "Mara"
    assert all(message.public and not message.edit for message in turn_reply.messages)
    assert (await run_in_combat("/catchup", "bob")).result["waiting"] == 1


async def test_back_works_after_export_and_import(run_in_combat):
    await run_in_combat("/initiative join dice:15 name:Heroes who:party")
    await run_in_combat("/initiative join dice:5 name:Rats")
    await run_in_combat("/initiative join dice:1 who:Trooper 1 hidden:true")
    await run_in_combat("/mark what:stunned 1 round who:Ilse")
    await run_in_combat("press Next")
    file = run_in_combat.save_file((await run_in_combat("/campaign export")).file, "campaign.json")
    await run_in_combat("in copy")
    await run_in_combat(f"/campaign import file:{file}")
    reply = await run_in_combat("/initiative show")
    assert "Trooper 1" in reply.text
    assert "Trooper 1" not in reply.public
    assert "Ilse is stunned again." in (await run_in_combat("press Back")).text


async def test_undo_reverts_the_end_of_a_turn_before_an_earlier_mark(run_in_combat):
    await run_in_combat("/initiative join dice:9", "ann")
    await run_in_combat("/initiative join dice:5", "bob")
    await run_in_combat("/mark what:stunned 1 round who:Ilse")
    await run_in_combat("/mark what:HP -3", "ann")
    await run_in_combat("press Next", "ann")
    assert await get_conditions(run_in_combat, "Ilse") == []
    assert "**Ilse** ◀" in (await run_in_combat("/undo", "ann")).public
    assert await get_conditions(run_in_combat, "Ilse") == ["stunned"]
    assert "HP 17/24 → 20/24" in (await run_in_combat("/undo", "ann")).text
    assert "no longer stunned" in (await run_in_combat("/undo")).text


async def test_a_sides_roll_names_the_side(run_in_combat):
    join_reply = await run_in_combat("/initiative join dice:+1 name:Rats", dice=[3])
    assert "initiative for Rats" in join_reply.public


async def test_side_turn_is_announced_as_up_now(run_in_combat):
    await run_in_combat("/initiative join dice:9 name:Troopers who:Trooper 1-2")
    await run_in_combat("/initiative join dice:5 name:Heroes who:party")
    assert "Up now: Heroes" in (await run_in_combat("press Next")).text
    assert "Up now: Heroes" in (await run_in_combat("/catchup", "ann")).text


async def test_undo_blocked_by_a_duration_decrement_suggests_back(run_in_combat):
    await run_in_combat("/initiative join dice:9", "ann")
    await run_in_combat("/mark what:stunned 2 rounds", "ann")
    await run_in_combat("press Next")
    assert "Back" in await run_in_combat.expect_error("/undo", "ann")


async def test_begin_announces_the_first_entry_and_ends_no_turn(run_in_combat):
    await run_in_combat("/mark what:stunned 1 round who:Ilse")
    await run_in_combat("/initiative join dice:5", "bob")
    join_reply = await run_in_combat("/initiative join dice:15", "ann")
    assert not any(message.mentions for message in join_reply.messages)
    assert "Only a GM" in await run_in_combat.expect_error("press Begin", "ann")
    begin_reply = await run_in_combat("press Begin")
    assert [user.name for user in begin_reply.messages[-1].mentions] == ["ann"]
    assert "stunned (1 round)" in begin_reply.messages[-1].text
    assert begin_reply.buttons == ["Next", "Back (GM)", "Swap (GM)", "End turn"]
    assert (await run_in_combat("/initiative join dice:20 name:Rats")).result["turn"] == "Ilse"


async def test_begin_reveals_a_hidden_first_entry(run_in_combat):
    await run_in_combat("/initiative join dice:15", "ann")
    await run_in_combat("/initiative join dice:20 who:Trooper 1 hidden:true")
    begin_reply = await run_in_combat("press Begin")
    assert "**Trooper 1** is up" in begin_reply.public
    assert "4321" not in begin_reply.public


async def test_end_turn_button_on_the_announcement_ends_the_turn(run_in_combat):
    await run_in_combat("/initiative join dice:15", "ann")
    await run_in_combat("/initiative join dice:5", "bob")
    await run_in_combat("press Begin")
    assert "Only a GM" in await run_in_combat.expect_error("press End turn", "bob")
    turn_reply = await run_in_combat("press End turn", "ann")
    assert turn_reply.result["turn"] == "Mara"
    assert all(message.public and not message.edit for message in turn_reply.messages)
    await run_in_combat("/initiative show")
    assert "round 1, and the turn of “Mara”" in await run_in_combat.expect_error(
        "press End turn", "bob"
    )


@pytest.mark.parametrize(
    ("sheet", "reply"),
    [
        ("zenith values:END 9/9, skill points 20", "END 9/9"),
        ("torg values:possibilities 3, XP 20", "Possibilities 3"),
    ],
)
async def test_tracker_omits_advancement_currency(run_in_combat, sheet, reply):
    await run_in_combat(f"/character new name:Cad system:{sheet}", "cy")
    assert (
        f"Cad ◀ · {reply}\n".lower()
        in (await run_in_combat("/initiative join 5", "cy")).text.lower()
    )
    assert "20" in (await run_in_combat("/character show", "cy")).text


async def test_duration_decrement_is_not_logged_as_a_new_condition(run_in_combat):
    await run_in_combat("/initiative join dice:9", "ann")
    await run_in_combat("/mark what:stunned 2 rounds", "ann")
    await run_in_combat("press Next")
    assert "Ilse: still stunned (1 round)" in (await run_in_combat("/log changes", "ann")).text


async def test_scene_and_initiative_end_replies_refer_to_each_other(run_in_combat):
    assert "`/initiative end`" in (await run_in_combat("/gm scene")).messages[0].text
    await run_in_combat("/mark what:stunned 2 rounds", "ann")
    assert "/gm scene" in (await run_in_combat("/initiative end")).text
    assert await get_conditions(run_in_combat, "Ilse") == ["stunned"]
    assert "Initiative" not in (await run_in_combat("/gm scene")).text
    assert await get_conditions(run_in_combat, "Ilse") == []


async def test_removing_the_current_entry_announces_the_next(run_in_combat):
    await run_in_combat("/initiative join dice:15 who:Trooper 1-2")
    await run_in_combat("/initiative join dice:5", "bob")
    await run_in_combat("press Begin")
    assert not (await run_in_combat("/initiative remove name:Trooper 2")).messages[-1].mentions
    remove_reply = await run_in_combat("/initiative remove name:Trooper 1")
    assert [user.name for user in remove_reply.messages[-1].mentions] == ["bob"]


async def test_next_skips_downed_npcs_but_not_player_characters(run_in_combat):
    await run_in_combat("/initiative join dice:9 who:Trooper 1-3")
    await run_in_combat("/initiative join dice:5", "ann")
    await run_in_combat("/mark unconscious who:Trooper 2-3, Ilse")
    turn_reply = await run_in_combat("press Next")
    assert turn_reply.result["turn"] == "Ilse"
    assert "Skipped because they cannot act: Trooper 2, Trooper 3" in turn_reply.public
    await run_in_combat("/initiative remove name:Ilse")
    await run_in_combat("/mark dead who:Trooper 1")
    assert (await run_in_combat("press Next")).result["turn"] == "Trooper 2"


@pytest.mark.parametrize("line", ["/mark dead who:Ilse", "/character retire character:Ilse"])
async def test_the_tracker_skips_a_dead_or_retired_player_character(run_in_combat, line):
    await run_in_combat("/initiative join dice:9", "ann")
    await run_in_combat("/initiative join dice:5", "bob")
    await run_in_combat("/initiative join dice:1 who:Trooper 1")
    await run_in_combat(line)
    assert (await run_in_combat("press Begin")).result["turn"] == "Mara"
    await run_in_combat("press Next")
    reply = await run_in_combat("press Next")
    assert (reply.result["round"], reply.result["turn"]) == (2, "Mara")
    assert "Skipped because they cannot act: Ilse" in reply.public
    await run_in_combat("press Next")
    assert (await run_in_combat("/initiative remove name:Trooper 1")).result["turn"] == "Mara"


async def test_a_status_that_would_wrap_on_a_phone_is_below_the_name(run_command):
    values = "STR 20, SPD 5, END 10/60, STUN 40/40, BODY 12/12, XP 9, charges 3/3"
    await run_command(f"/character new name:Lodestar system:zenith values:{values}", "ann")
    await run_command("/character new name:Pip system:dnd5 values:HP 7/9", "bob")
    await run_command("/initiative start")
    await run_command("/initiative join dice:5", "ann")
    await run_command("/initiative join dice:9", "bob")
    reply = await run_command("press Begin")
    assert reply.messages[0].text.replace("\u00a0", " ").splitlines()[1:] == [
        "`  9` **Pip** ◀ · HP 7/9",
        "`  5` Lodestar",
        "-# END 10 · STUN 40 · BODY 12",
    ]
