import copy
import gzip
import io
import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from pydantic_core import to_json
from sqlalchemy import func, select

from bot.app import GAMES
from bot.core.game_registry import GameRegistry
from bot.features.campaigns.import_validation import iter_validated_records
from bot.features.log import exporter as log_exporter
from bot.files.campaign_file import CampaignFileReader
from bot.model.roll import Roll
from bot.model.visibility import Viewer, VisibleRoll
from bot.store.schema import metadata
from rules import limits
from rules.refusal import Refusal
from tests.support.campaign_seed import seed_campaign


@pytest.fixture
async def export_file(run_command):
    await seed_campaign(run_command)
    file = (await run_command("/campaign export")).file
    await run_command("in empty")
    return file


def count_rows_by_table(tx):
    return {
        name: tx.execute_read(select(func.count()).select_from(table)).scalar()
        for name, table in metadata.tables.items()
    }


async def test_export_and_import_round_trip_preserves_a_playable_campaign(run_command, export_file):
    assert b"616263" not in export_file
    resaved = json.dumps(json.loads(export_file), indent=2, sort_keys=True).encode("utf-16")
    await run_command(f"/campaign import file:{run_command.save_file(gzip.compress(resaved))}")
    assert json.loads((await run_command("/campaign export")).file) == json.loads(export_file)
    assert "imported" in (await run_command("/log roll id:1")).text
    assert (await run_command("/zenith roll skill:Telekinesis", "bob")).result["skill"] == 80
    assert "Rockstar" in (await run_command("/gm pending")).text
    assert "already" in await run_command.expect_error(
        f"/campaign import file:{run_command.save_file(export_file)}"
    )


async def test_import_of_an_invalid_file_reports_the_cause_and_stores_nothing(
    run_command, store, export_file, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_CAMPAIGN_FILE_BYTES", 2**20)
    before = await store.run_read(None, count_rows_by_table)
    for content, cause in [
        (export_file[: len(export_file) // 2], "cut short"),
        (export_file[:-3], "cut short"),
        (gzip.compress(export_file)[:-20], "cut short"),
        (b"name,system", "not valid JSON"),
        (b"", "is empty"),
        (b"// Saved today\n" + export_file, "comment"),
        (export_file.replace(b'"version": 3', b'"version": "3"'), "not a plain integer"),
        (export_file.replace(b'"name":"Testing"', b'"name":"Test\\u00a0ing"'), "ordinary spaces"),
        (b"[1]", "not a campaign file"),
        (export_file.replace(b'"version": 3', b'"version": 4'), "newer Knackbot"),
        (export_file.replace(b'"system":"torg"', b'"system":"tor:g"'), "system"),
        (export_file.replace(b'"sheet"', b'"shete"'), "shete"),
        (export_file.replace(b'"rolls": [', b'"rols": ['), "the rolls"),
        (export_file.replace(b"[[20,[4]]]", b"[[20,[44]]]"), "impossible face"),
        (gzip.compress(b" " * 2**21), "1 MB"),
        (b" " * 2**21, "1 MB"),
    ]:
        assert cause in await run_command.expect_error(
            f"/campaign import file:{run_command.save_file(content)}"
        )
    assert await store.run_read(None, count_rows_by_table) == before


def iter_json_paths(node, path=()):
    yield path
    for key, child in (
        node.items()
        if isinstance(node, dict)
        else enumerate(node if isinstance(node, list) else ())
    ):
        yield from iter_json_paths(child, (*path, key))


def test_mutated_file_is_rejected_or_its_rolls_can_be_exported():
    original = json.loads((Path(__file__).parents[2] / "released" / "campaign-1.json").read_bytes())
    invalid_values, rejected_count = [-1, 2**63, "\0", "1/0", None, [], 0, "x" * 90, 7], 0
    games = GameRegistry(GAMES)
    for index, (*path, key) in enumerate(list(iter_json_paths(original))[1:]):
        node = reduce(getitem, path, original)
        value, node[key] = node[key], invalid_values[index % len(invalid_values)]
        edited = io.BytesIO(to_json(original))
        node[key] = value
        try:
            for record in iter_validated_records(CampaignFileReader(edited), games):
                if isinstance(record, Roll) and record.secret is None:
                    assert log_exporter.build_result_cells(
                        VisibleRoll(1, record, Viewer(None, is_gm=True))
                    )["game"]
        except Refusal:
            rejected_count += 1
    assert index > rejected_count > index / 2


async def test_large_export_is_compressed_and_can_be_imported(run_command):
    for _ in range(9):
        await run_command("/roll 10000d1000000")
    exported = await run_command("/campaign export")
    assert list(exported.files) == ["testing.json.gz"]
    await run_command("in copy")
    await run_command(f"/campaign import file:{run_command.save_file(exported.file)}")
    assert (await run_command("/campaign export")).file == exported.file


@pytest.mark.parametrize(("extra_npc_count", "roll_count"), [(30, 0), (0, 30)])
async def test_documents_numbered_by_character_or_roll_can_be_imported(
    run_command, extra_npc_count, roll_count
):
    npcs = "".join(f"Orc {index},torg,8,8,8\n" for index in range(extra_npc_count + 1))
    path = run_command.save_file(f"name,system,DEX,STR,TOU\n{npcs}")
    await run_command(f"/character import file:{path}")
    await run_command("/character new name:Cad system:torg owner:ann values:DEX 9, TOU 8")
    await run_command("/torg round", dice=[1])
    for _ in range(roll_count):
        await run_command("/roll 1d6")
    await run_command("/torg roll skill:dodge defence:true", "ann", [5])
    await run_command("/torg attack with:unarmed target:Cad character:Orc 0", dice=[2])
    file = (await run_command("/campaign export")).file
    assert b"torg guard" in file
    assert b"torg defended attacks" in file
    await run_command("in empty")
    await run_command(f"/campaign import file:{run_command.save_file(file)}")
    assert json.loads((await run_command("/campaign export")).file) == json.loads(file)


def find_document(file, kind):
    return next(entry for entry in file["papers"] if entry["body"]["kind"] == kind)


@pytest.mark.parametrize("version", ["before", "after"])
async def test_action_record_cannot_refer_to_another_campaign(run_command, export_file, version):
    file = json.loads(export_file)
    proposal = find_document(file, "proposal")
    edit = {"number": proposal["number"], "before": proposal["body"], "after": proposal["body"]}
    edit[version] = copy.deepcopy(proposal["body"])
    edit[version]["data"]["request"] = {
        "kind": "move",
        "version": 1,
        "data": {"campaign_id": 1, "revision": 1},
    }
    find_document(file, "action record")["body"]["data"]["documents"] = [edit]
    path = run_command.save_file(json.dumps(file))
    assert "another campaign" in await run_command.expect_error(f"/campaign import file:{path}")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"documents": [{"number": 0, "before": None, "after": None}]}, "one document type"),
        ({"macro": {"name": "sword", "before": "1d4", "after": None}}, "another campaign"),
    ],
)
async def test_invalid_action_record_is_rejected(run_command, export_file, fields, cause):
    file = json.loads(export_file)
    find_document(file, "action record")["body"]["data"] |= fields
    path = run_command.save_file(json.dumps(file))
    assert cause in await run_command.expect_error(f"/campaign import file:{path}")


async def test_action_record_number_must_have_been_allocated(run_command, export_file):
    file = json.loads(export_file)
    file["campaign"]["scene"] = 9_000
    find_document(file, "action record")["number"] = 9_000
    path = run_command.save_file(json.dumps(file))
    assert "out of range" in await run_command.expect_error(f"/campaign import file:{path}")
