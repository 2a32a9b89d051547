"""The preview, Confirm, and importing again, with pasted stat blocks."""

import json

import pytest

from tests.gateway.test_simcord import run_simcord
from tests.support.command_driver import FILES

WOLF = "Wolf\nHP 11, STR 12, DEX 15, XP 5"
BRUTE = """Brute
Attributes: Charisma 5, Dexterity 8, Mind 5, Spirit 9, Strength 12
Skills: Dodge 9, melee weapons 11
Move: 8; Tough: 14 (2); Shock: 11; Wounds: 2
Equipment: Pick (Damage 15)
"""


def build_command(run_command, content, options=""):
    return f"/character import file:{run_command.save_file(content)} {options}".strip()


async def import_character(run_command, content, user="you", options=""):
    await run_command(build_command(run_command, content, options), user)
    return await run_command("press Confirm", user)


async def list_names(run_command):
    result = (await run_command("/character list")).result
    return result["names"] if result else []


async def test_preview_stores_nothing_and_confirm_acts_once(run_command):
    await run_command("/campaign set game:dnd5")
    preview = await run_command(build_command(run_command, WOLF), "ann")
    assert (preview.public, preview.buttons) == ("", ["Confirm"])
    assert "HP 11/11" in preview.text
    assert await list_names(run_command) == []
    assert "played by ann" in (await run_command("press Confirm", "ann")).text
    assert (await run_command("/roll DEX", "ann", dice=[10])).result["values"]["result"] == 12
    await run_command("/character set values:DEX 16", "ann")
    run_command.restore_stale_control("Confirm")
    assert "confirmed already" in await run_command.expect_error("press Confirm", "ann")
    assert (await run_command.get_values("Wolf"))["dex"] == 16


async def test_three_actions_from_a_file_to_a_roll_in_discord(store):
    async with run_simcord(store) as (_, channel, gm, ann):
        await gm.slash(channel, "campaign new", name="First", game="dnd5")
        preview = await ann.slash(channel, "character import", file=("wolf.txt", WOLF.encode()))
        assert preview.ephemeral
        await ann.click(preview.response, label="Confirm")
        roll = await ann.slash(channel, "roll", dice="DEX")
        assert not roll.ephemeral
        assert "Wolf" in roll.response.content


@pytest.mark.parametrize(("options", "expected"), [("", "NPC, hidden"), ("owner:ann", "by ann")])
async def test_gm_import_is_private_and_can_be_undone(run_command, options, expected):
    reply = await import_character(run_command, WOLF, options=options)
    assert expected in reply.text
    assert not reply.public
    await run_command("/undo")
    assert await list_names(run_command) == []


async def test_form_keeps_rejected_text(run_command):
    form = (await run_command("/character import owner:ann")).form
    assert [field.name for field in form.fields] == ["text", "file", "owner"]
    assert "damaged" in await run_command.expect_error('fill text:{"name": ')
    assert (await run_command("press Try again")).form.fields[0].value == '{"name":'
    await run_command("fill text:" + WOLF.replace("\n", "\\n"))
    assert "played by ann" in (await run_command("press Confirm")).text


async def test_importing_again_keeps_the_state_of_play(run_command):
    await run_command("/campaign set game:dnd5")
    await import_character(run_command, WOLF, "ann")
    await run_command("/character set values:XP 40, Ki 2/3, items: 2 potions", "ann")
    await run_command("/mark HP -4, prone", "ann")
    await import_character(run_command, "Wolf\nHP 20, STR 14, DEX 15, XP 5, Stealth +4", "ann")
    result = (await run_command("/character show character:Wolf")).result
    assert result["values"] == {"hp": 7, "str": 14, "dex": 15, "xp": 40, "ki": 2, "stealth": 4}
    assert result["maximums"] == {"hp": 20, "ki": 3}
    assert (result["items"], result["conditions"]) == ({"potions": 2}, ["prone"])
    await run_command("/undo", "ann")
    assert (await run_command.get_values("Wolf"))["str"] == 12
    await import_character(run_command, "Wolf\nHP 5, STR 12", "ann")
    assert (await run_command.get_values("Wolf"))["hp"] == 5


async def test_importing_a_threat_again_updates_its_limits_and_weapons(run_command):
    await run_command("/campaign set game:torg edition:eternity")
    await import_character(run_command, BRUTE)
    await run_command("/mark shock +3 who:Brute")
    reply = await import_character(run_command, BRUTE.replace("11", "13").replace("15", "16"))
    values = await run_command.get_values("Brute")
    assert (values["shock"], values["shock limit"], values["melee weapons"]) == (3, 13, 13)
    assert "damage 16" in reply.text


@pytest.mark.parametrize(
    ("label", "expected_strength", "character_count"), [("Update", 18, 1), ("Make", 12, 2)]
)
async def test_gm_is_asked_about_a_namesake(run_command, label, expected_strength, character_count):
    await import_character(run_command, WOLF, "ann")
    command = build_command(run_command, WOLF.replace("12", "18"))
    assert "player's character" in await run_command.expect_error(command)
    assert not (await run_command("press Skip")).buttons
    await run_command.expect_error(command)
    await run_command(f"press {label}")
    await run_command("press Confirm")
    await run_command("/undo")
    await run_command("press Redo")
    assert len(await list_names(run_command)) == character_count
    assert (await run_command("/character show", "ann")).result["values"][
        "str"
    ] == expected_strength


async def test_player_cannot_change_or_detect_other_characters(run_command):
    await import_character(run_command, WOLF + ", Cunning 765432")
    assert "765432" not in (await import_character(run_command, WOLF, "ann")).text
    error = await run_command.expect_error(build_command(run_command, WOLF), "bob")
    assert "does not belong to" in error
    command = build_command(run_command, WOLF, "owner:ann")
    assert "Only a GM" in await run_command.expect_error(command, "bob")


async def test_locked_sheets_need_approval(run_command):
    await run_command("/campaign set sheets:locked")
    for strength, expected in ((12, "has joined"), (14, "is updated")):
        before = await run_command.try_command("/character show character:Wolf")
        await import_character(run_command, WOLF.replace("12", str(strength)), "ann")
        after = await run_command.try_command("/character show character:Wolf")
        assert after.result == before.result
        assert "Only a GM" in await run_command.expect_error("press Approve", "ann")
        assert expected in (await run_command("press Approve")).text
        assert (await run_command("/character show", "ann")).result["values"]["str"] == strength


async def test_long_preview_lists_every_skipped_part(run_command):
    names = [f"Skill {a}{b}{c}" for a in "abcdef" for b in "abcdefghij" for c in "abcdefghi"]
    text = "Sage\nHP 4\n" + "\n".join(f"{name} 5" for name in names)
    preview = await run_command(build_command(run_command, text))
    assert len(preview.result["values"]) == 500
    assert preview.result["skipped"] == names[499:]
    assert all(name in preview.text for name in names[499:])
    await run_command("press Confirm")
    assert len(await run_command.get_values("Sage")) == 500


@pytest.mark.parametrize(
    "content",
    [
        "Imp\nHP 4, STR 8",
        "Imp, small fiend\nHP 4, AC 12\nSTR 8, DEX 10",
        "Imp\nHP\t4\nSTR\t8",
        "Hero\nHP 4\nSTR 8",
        "Imp\n4 HP; 8 STR; 12 DEX",
        "Imp\nHP 4, STR 8\n| Name | Range |\n| Bite | 5 |",
    ],
)
async def test_stat_block_is_not_read_as_a_spreadsheet(run_command, content):
    assert (await run_command(build_command(run_command, content))).result["values"]["hp"] == 4
    assert await list_names(run_command) == []


@pytest.mark.parametrize(
    "content",
    [
        "name,HP,Gear\nImp,4,Armor 2\nOrc,9,STR 14 belt",
        "Session 3, Act 2\nname,HP\nImp,4",
        "Monster\tHP\nImp\t4\nGuard 1\t9",
        "Monster,Attack 1,Attack 2,Slot 3,HP\nImp,1,2,3,4",
    ],
)
async def test_pasted_spreadsheet_is_not_read_as_a_stat_block(run_command, content):
    await run_command("/character import")
    assert "Imp" in (await run_command("fill text:" + content.replace("\n", "\\n"))).result["made"]
    assert (await run_command.get_values("Imp"))["hp"] == 4


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ('{"name": "Jo"', "", "damaged or incomplete"),
        ('{"version": 3}', "", "not a character"),
        ("<?xml version='1.0'?><a>", "", "damaged or incomplete"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "", "entity"),
        ("name,HP\nJo,3", "owner:ann", "owner column"),
        (WOLF, "text:Imp", "not both"),
        (BRUTE, "", "edition:eternity"),
    ],
)
async def test_invalid_import_changes_nothing(run_command, content, options, cause):
    assert cause in await run_command.expect_error(build_command(run_command, content, options))
    assert await list_names(run_command) == []


async def test_file_size_limit(run_command):
    content = b"{}".ljust(10 * 2**20)
    assert "not a character" in await run_command.expect_error(build_command(run_command, content))
    assert "10 MB" in await run_command.expect_error(build_command(run_command, content + b" "))


@pytest.mark.parametrize("query", ["import", "foundry actor", "stat block", "pathbuilder"])
async def test_help_finds_imports(run_command, query):
    assert "Hero Designer" in (await run_command(f"/help {query}")).text


@pytest.mark.parametrize(
    ("file_name", "language"), [("pathbuilder-character.json", "json"), ("hero-5e.hdc", "")]
)
async def test_code_fence_around_a_file_is_ignored(run_command, file_name, language):
    content = (FILES / file_name).read_bytes()
    text = content.decode(json.detect_encoding(content))
    expected = await run_command(build_command(run_command, text))
    fenced = await run_command(build_command(run_command, f"```{language}\r\n{text}\r\n```\r\n"))
    assert (fenced.text, fenced.buttons) == (expected.text, expected.buttons)


@pytest.mark.parametrize("comment", ["// Exported\r\n// today", "# Exported", "/* Two\nlines */"])
async def test_error_names_a_comment_before_json(run_command, comment):
    text = f"{comment}\n{(FILES / 'pathbuilder-character.json').read_text()}"
    assert "starts with a comment" in await run_command.expect_error(
        build_command(run_command, text)
    )
