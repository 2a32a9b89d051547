"""The campaign's shared sheet."""

import pytest

from tests.support.autocomplete import get_suggestions
from tests.support.command_driver import CREATE_JACK


async def test_anyone_marks_clocks_money_and_loot(run_command):
    await run_command("/campaign set sheets:locked")
    await run_command("/mark Alarm = 0/6, gold +50 who:shared", "ann")
    reply = await run_command("/mark alarm +2, gold -1d6, Rope +1 who:shared", "bob", [4])
    assert "●●○○○○ Alarm 2/6" in reply.text
    assert reply.public
    sheet = await run_command("/character show character:shared", "cy")
    assert "●●○○○○ Alarm 2/6" in sheet.text
    assert sheet.result["items"] == {"gold": 46, "rope": 1}
    assert (await run_command("press Alarm +1", "cy")).result["values"] == {"alarm": 3}
    assert (await run_command("/mark Alarm +9 who:shared")).result["values"] == {"alarm": 6}
    assert "has 46" in await run_command.expect_error("/mark gold -47 who:shared")


async def test_undo_and_void_keep_other_users_marks(run_command):
    await run_command("/mark Alarm = 1/6 who:shared", "ann")
    await run_command("/mark gold +1d6 who:shared", "bob", [4])
    await run_command("/mark gold +10 who:shared", "cy")
    await run_command("/undo", "ann")
    await run_command("/log void id:1 reason:Slip")
    result = (await run_command("/character show character:shared")).result
    assert (result["values"], result["items"]) == ({}, {"gold": 10})
    assert "Shared sheet" in (await run_command("/log changes", "bob")).text


async def test_it_is_not_a_character(run_command):
    await run_command("/mark Alarm = 0/6 who:shared")
    await run_command(CREATE_JACK, "ann")
    await run_command("/initiative start")
    for command in (
        "/character list",
        "/gm party",
        "/initiative join dice:12 who:party",
        "/mark shock +1 who:party",
        "/campaign show",
    ):
        assert "shared" not in (await run_command(command)).text.lower()
    assert b"Shared" not in (await run_command("/character export")).file
    for command in (
        "/initiative join dice:1d20 who:Shared sheet",
        "/attack damage:3 target:shared character:Jack",
        "/character use character:shared",
        "/character retire character:shared",
    ):
        assert "character" in await run_command.expect_error(command)
    assert "renamed" in await run_command.expect_error("/character set name:Bob character:shared")


async def test_a_character_named_shared_takes_precedence_where_it_is_known(run_command):
    await run_command("/character new name:shared system:other npc:true values:HP 9/9")
    assert (await run_command("/mark HP -1 who:shared")).result["values"] == {"hp": 8}
    await run_command("/mark gold +5 who:shared", "ann")
    assert (await run_command("/mark gold +5 who:shared sheet")).result["items"] == {"gold": 10}


async def test_it_is_in_the_campaign_file(run_command):
    await run_command("/mark Alarm = 2/6, gold +5 who:shared")
    await run_command("/character new name:Shared sheet system:other values:HP 9", "ann")
    exported = run_command.save_file((await run_command("/campaign export")).file)
    await run_command("in copy")
    await run_command(f"/campaign import file:{exported}")
    result = (await run_command("/mark Alarm +1 who:shared", "bob")).result
    assert (result["values"], result["items"]) == ({"alarm": 3}, {"gold": 5})


async def test_the_form_and_set_remove_entries(run_command):
    assert "is empty" in (await run_command("/character show character:shared")).text
    assert "is empty" in await run_command.expect_error("/character edit character:shared")
    await run_command("/mark Alarm = 2/6, Doom = 0/4, gold +5 who:shared")
    await run_command("/character set values:Doom none character:shared", "ann")
    await run_command("/character show character:shared", "ann")
    await run_command("press Edit", "ann")
    await run_command("fill values:Alarm 2/8", "ann")
    result = (await run_command("/character show character:shared")).result
    assert (result["maximums"], result["items"]) == ({"alarm": 8}, {})


async def test_the_form_has_no_name_field(run_command):
    await run_command("/mark Alarm = 2/6 who:shared")
    form = (await run_command("/character edit character:shared")).form
    assert "name" not in [field.name for field in form.fields]
    await run_command.expect_error("fill values:Alarm 99999999999999999999")
    form = (await run_command("press Try again")).form
    assert "name" not in [field.name for field in form.fields]
    await run_command("fill values:Alarm 3/6")
    assert await run_command.get_values("shared") == {"alarm": 3}


async def test_a_name_that_resembles_an_entry_prompts(run_command):
    await run_command("/mark Alarm = 0/6, gem of seeing +1 who:shared")
    await run_command.expect_error("/mark Alrm +1 who:shared")
    assert (await run_command("press Alarm +1")).result["values"] == {"alarm": 1}
    await run_command.expect_error("/mark gem +2 who:shared")
    assert (await run_command("press Add gem")).result["items"] == {"gem of seeing": 1, "gem": 2}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("Doom = 7/6 who:shared", "at least 7"),
        ("Doom = 0/0 who:shared", "at least 1"),
        ("gold +1, gold = 0/6 who:shared", "is an item"),
        ("Doom full who:shared", "no clock called"),
        ("prone who:shared", "clocks and amounts"),
        ("Doom = 0/6 who:Jack", "cannot set a maximum"),
    ],
)
async def test_an_invalid_mark_is_refused(run_command, options, expected):
    await run_command(CREATE_JACK, "ann")
    assert expected in await run_command.expect_error(f"/mark {options}")


async def test_marking_a_shared_counter_without_who_offers_the_shared_sheet(run_command):
    await run_command("/mark Alarm = 0/6 who:shared")
    await run_command(CREATE_JACK, "ann")
    assert "who:shared" in await run_command.expect_error("/mark alarm +2", "ann")
    reply = await run_command("press Mark the shared sheet", "ann")
    assert "●●○○○○ Alarm 2/6" in reply.text
    refusal = await run_command.try_command("/mark shock +1, Alarm +1", "ann")
    assert ("who:shared" in refusal.text, refusal.buttons) == (True, [])


async def test_it_is_suggested_once_it_is_used_and_offers_no_condition(run_command):
    assert "shared" not in await get_suggestions(run_command, "mark", "who")
    await run_command("/mark Alarm = 0/6 who:shared")
    assert "shared" in await get_suggestions(run_command, "mark", "who")
    suggestions = await get_suggestions(run_command, "mark", "what", who="shared")
    assert suggestions == ["Alarm +1", "Alarm -1", "Clock = 0/6", "gold +10"]
