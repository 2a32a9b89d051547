"""No row or likely column of a spreadsheet is dropped without a question."""

import io
import re
import zipfile

import pytest
lazy import openpyxl


async def import_names(run_command, content):
    return (await run_command(f"/character import file:{run_command.save_file(content)}")).result[
        "made"
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Monster,Role,HP\nWolf,Minion,11\nMira,Hero,20\nBear,pc,34",
        "Monster,Role,HP\nWolf,Hero,11\nMira,Character,20\nBear,Brute,34",
        "Bestiary\n\nMonster;HP\nWolf;11\nMira;20\nBear;34",
        "Character\nMonster\tHP\nWolf\t11\nMira\t20\nBear\t34",
        "Bestiary,2027\nId,Monster,HP\n1,Wolf,11\n2,Mira,20\n3,Bear,34",
        ",HP\nWolf,11\nMira,20\nBear,34",
        "Game,Foe,HP\nother,Wolf,11\nother,Mira,20\nother,Bear,34",
        "Campaign,Wardens\nname,HP\nWolf,11\nMira,20\nBear,34",
    ],
)
async def test_the_first_text_column_is_the_name_by_default(run_command, content):
    assert await import_names(run_command, content) == ["Wolf", "Mira", "Bear"]
    assert (await run_command.get_values("Bear"))["hp"] == 34


@pytest.mark.parametrize(
    ("content", "row_number", "expected"),
    [
        ("Monster,Role\nWolf,Minion\nMira,Hero\nBear,Brute", 1, ["Wolf", "Mira", "Bear"]),
        ("Campaign,Wardens\nHero,Team\nMira,Red", 2, ["Mira"]),
        ("Monster\nWolf\nBear", 1, ["Wolf", "Bear"]),
    ],
)
async def test_ambiguous_header_prompts(run_command, content, row_number, expected):
    assert "Is the header" in await run_command.expect_error(
        f"/character import file:{run_command.save_file(content)}"
    )
    assert (await run_command(f"press Row {row_number}")).result["made"] == expected


async def test_a_data_row_is_never_the_header(run_command):
    path = run_command.save_file("Wolf,Minion,11\nMira,Hero,20\nBear,Brute,34")
    assert "No header row" in await run_command.expect_error(f"/character import file:{path}")


async def test_fractions_and_dice_are_text_and_survive_an_export(run_command):
    await import_names(
        run_command,
        "Name,CR,Attack,Speed,Ki\nWolf,1/4,2d4+2,7.5,1/4\nRat,0.125,1,6,2\nBear,1,d8,8,3",
    )
    exported = (await run_command("/character export")).file
    await run_command("in there")
    await import_names(run_command, exported)
    wolf = await run_command("/character show character:Wolf")
    assert wolf.result["maximums"] == {"ki": 4}
    assert all(text in wolf.text for text in ("CR: 1/4", "Attack: 2d4+2", "Speed: 7.5"))
    assert "CR: 0.125" in (await run_command("/character show character:Rat")).text
    assert await run_command.get_values("Bear") == {"cr": 1, "speed": 8, "ki": 3}


@pytest.mark.parametrize("heading", ["Number", "# in deck", "Card count"])
@pytest.mark.parametrize(("label", "card_count"), [("Use", 13), ("One of each", 2)])
async def test_possible_count_column_prompts(run_command, heading, label, card_count):
    path = run_command.save_file(f"Terrain,{heading}\nDragon,1\nForest,12")
    assert heading in await run_command.expect_error(f"/deck new name:Woods file:{path}")
    assert (await run_command(f"press {label}")).result["left"] == card_count


def build_strict_workbook(rows):
    workbook, transitional, strict = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.active["B2"].number_format = "0%"
    workbook.save(transitional)
    namespace = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument|drawingml)/2006/"
    with zipfile.ZipFile(transitional) as source, zipfile.ZipFile(strict, "w") as target:
        for part in source.namelist():
            content = re.sub(namespace, rb"http://purl.oclc.org/ooxml/\1/", source.read(part))
            target.writestr(part, content)
    return strict.getvalue()


async def test_a_strict_open_xml_workbook_is_read(run_command):
    content = build_strict_workbook([["Name", "Climb", "HP", "CR"], ["Jo", 1, 7, 0.25]])
    assert await import_names(run_command, content) == ["Jo"]
    assert await run_command.get_values("Jo") == {"climb": 100, "hp": 7}
    assert re.search(r"CR: 0\.25\b", (await run_command("/character show character:Jo")).text)


async def test_a_die_is_a_value_in_a_game_whose_values_are_dice(run_command):
    await import_names(run_command, "name,system,Agility,Smarts,text:Note\nAda,savage,d8,6,d4")
    assert await run_command.get_values("Ada") == {"agility": 8, "smarts": 6}


@pytest.mark.parametrize("content", ["", "\ufeff\r\n"])
@pytest.mark.parametrize("command", ["/character import", "/deck new name:Omens"])
async def test_error_names_an_empty_file(run_command, command, content):
    path = run_command.save_file(content)
    assert "file is empty" in await run_command.expect_error(f"{command} file:{path}")
