"""A mutated file of any format is imported or refused, and an imported sheet stays usable."""

import random

import pytest

from bot.features.imports import formats, service
from bot.files.spreadsheet import SpreadsheetSource
from rules.refusal import Refusal
from tests.features.imports.test_dnd5e_pdf import OFFICIAL_FIELDS, build_pdf
from tests.support.command_driver import FILES
from tests.support.mutations import mutate_file

SEED = 1
# Every mutation is parsed in this process. Only the first distinct results run as commands.
MUTATION_COUNT, COMMAND_COUNT = 50, 3
PDF_NAME = "generated.pdf"
SETTINGS_BY_FILE = {
    "foundry-torg.json": "game:torg edition:eternity",
    "foundry-cthulhu.json": "game:cthulhu7",
    "foundry-dnd5e-character.json": "game:dnd5",
    "foundry-dnd5e-npc.json": "game:dnd5",
    PDF_NAME: "game:dnd5",
    "stat_blocks/dnd-2014.md": "game:dnd5",
    "stat_blocks/dnd-2024.txt": "game:dnd5",
    "stat_blocks/torg.txt": "game:torg edition:eternity",
    "stat_blocks/cthulhu.txt": "game:cthulhu7",
    "hero-5e.hdc": "game:zenith tables:house",
    "gcs-character.gcs": "game:gurps",
    "pathbuilder-character.json": "game:pathfinder2",
}


async def assert_imported_or_refused(run_command, content, suffix):
    """Import `content`, verify the sheet's round trip, undo, and return whether it was stored."""
    path = run_command.save_file(content, f"mutated{suffix}")
    preview = await run_command.try_command(f"/character import file:{path}")
    if "Confirm" not in preview.buttons:
        assert not preview.ok
        return False
    name = (await run_command("press Confirm")).result["name"]
    sheet_reply = await run_command(f"/character show character:{name}")
    assert sheet_reply.result["values"] == preview.result["values"]
    exported = (await run_command("/character export")).file
    await run_command("/undo")
    await run_command(f"/character import file:{run_command.save_file(exported)}")
    assert (await run_command("/character export")).file == exported
    await run_command("/undo")
    return True


@pytest.mark.parametrize("file_name", SETTINGS_BY_FILE)
async def test_mutated_file_is_imported_or_refused(run_command, file_name):
    await run_command(f"/campaign set {SETTINGS_BY_FILE[file_name]}")
    session = run_command.session
    settings = await session.app.actions.run_read(
        session.build_caller(), service.get_parser_settings
    )
    path, rng = FILES / file_name, random.Random(f"{SEED} {file_name}")
    original = build_pdf(OFFICIAL_FIELDS) if file_name == PDF_NAME else path.read_bytes()
    contents_by_sheet = {}
    for _ in range(MUTATION_COUNT):
        content = mutate_file(original, path.suffix, rng)
        try:
            sheet = formats.parse_import(settings, SpreadsheetSource(content, {}))
        except Refusal:
            continue
        if isinstance(sheet, bytes):
            contents_by_sheet[sheet] = content
    results = [
        await assert_imported_or_refused(run_command, content, path.suffix)
        for content in [*contents_by_sheet.values()][:COMMAND_COUNT]
    ]
    assert any(results)


async def test_item_name_with_an_unmatched_parenthesis_does_not_break_the_export(run_command):
    content = (FILES / "pathbuilder-character.json").read_bytes().replace(b"Rope", b"Rope (50 ft")
    assert await assert_imported_or_refused(run_command, content, ".json")


async def test_preview_applies_floors_and_skips_negative_money(run_command):
    content = (FILES / "pathbuilder-character.json").read_bytes()
    content = content.replace(b'"gp": 42', b'"gp": -42')
    content = content.replace(b'"sp": 7', b'"temp HP": -7')
    preview = await run_command(f"/character import file:{run_command.save_file(content)}")
    assert "gp" in preview.result["skipped"]
    assert preview.result["values"]["temp hp"] == 0
    assert await assert_imported_or_refused(run_command, content, ".json")
