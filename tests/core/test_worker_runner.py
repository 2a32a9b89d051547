"""Commands that exceed the inline budget, and so run in a worker."""

import asyncio
import csv
import gzip
import io
import json
import pickle
from types import SimpleNamespace

import pytest

from bot.core import action_runner, worker_runner
from bot.features.log import exporter as log_exporter
from bot.store import deferred_writes
from bot.store.schema import campaigns, changes, rolls
from bot.store.store import DuplicateInteractionError
from bot.workers.pool import WorkerPool
from rules.dice.random_source import SYSTEM_DICE, draw_fair_faces
from tests.support.campaign_seed import seed_campaign

PARTY_CSV = "name,system,owner,HP\n" + "".join(f"Hero {n},other,ann,{n}\n" for n in range(600))


@pytest.fixture
def after_worker_hooks(monkeypatch):
    """A queue of coroutine functions. One is removed and run after each worker job."""
    hooks, original_run = [], WorkerPool.run_job

    async def run_then_call_hook(self, *args, **kwargs):
        result = await original_run(self, *args, **kwargs)
        if hooks:
            await hooks.pop(0)()
        return result

    monkeypatch.setattr(WorkerPool, "run_job", run_then_call_hook)
    return hooks


@pytest.fixture
async def large_campaign(run_command):
    assert (
        "600 characters made"
        in (await run_command(f"/character import file:{run_command.save_file(PARTY_CSV)}")).text
    )
    return run_command


async def test_a_large_award_is_stored_undone_and_redone(large_campaign):
    assert len((await large_campaign("/gm award value:HP amount:2")).result["names"]) == 600
    assert (await large_campaign.get_values("Hero 599"))["hp"] == 601
    await large_campaign("/undo")
    assert (await large_campaign.get_values("Hero 599"))["hp"] == 599
    await large_campaign("press Redo")
    party = (await large_campaign("/gm party skill:HP")).result["party"]
    assert party == {f"Hero {n}": n + 2 for n in range(600)}
    assert "Nonsense" in await large_campaign.expect_error("/gm award value:Nonsense amount:2")


async def test_award_that_fails_partway_stores_nothing(large_campaign, monkeypatch):
    loaded_statements = []

    def load_once_then_fail(file):
        if loaded_statements:
            raise MemoryError
        loaded_statements.append(pickle.load(file))
        return loaded_statements[0]

    monkeypatch.setattr(deferred_writes, "pickle", SimpleNamespace(load=load_once_then_fail))
    assert "nothing was rolled or changed" in await large_campaign.expect_error(
        "/gm award value:HP amount:2"
    )
    assert loaded_statements[0][0].startswith("UPDATE characters")
    assert (await large_campaign.get_values("Hero 7"))["hp"] == 7


async def test_concurrent_roll_and_change_survive_a_worker_write(
    large_campaign, after_worker_hooks
):
    async def adjust_hp():
        await large_campaign("/character adjust value:HP by:100 character:Hero 7")

    after_worker_hooks += [adjust_hp, lambda: large_campaign("/roll 1d6")]
    await large_campaign("/gm award value:HP amount:2")
    assert not after_worker_hooks
    assert (await large_campaign.get_values("Hero 7"))["hp"] == 109
    assert (await large_campaign("/roll 1d6")).result["id"] == 2
    assert (await large_campaign("/log changes")).result["ids"] == [3, 2, 1]


async def test_npc_revealed_during_a_worker_undo_stays_known(run_command, after_worker_hooks):
    for hp in (1, 2):
        npcs = "name,system,HP\n" + "".join(f"Orc {n},other,{hp}\n" for n in range(600))
        await run_command(f"/character import file:{run_command.save_file(npcs)}")
    after_worker_hooks.append(lambda: run_command("/roll 1d6+@HP character:Orc 5"))
    await run_command("/undo")
    assert not after_worker_hooks
    assert "Orc 5" in (await run_command("/character list", "ann")).text


async def test_worker_write_does_not_overwrite_a_concurrent_redo(
    run_command, after_worker_hooks, monkeypatch
):
    await run_command("/initiative start")
    await run_command("/initiative join dice:5", "ann")
    await run_command("/undo", "ann")
    monkeypatch.setattr(action_runner, "MAX_INLINE_BYTES", 0)
    after_worker_hooks.append(lambda: run_command("press Redo", "ann"))
    assert "has changed since" in await run_command.expect_error("/undo")
    assert (await run_command("/initiative show")).result["order"] == ["ann"]


async def test_worker_write_is_refused_after_repeated_conflicts(
    large_campaign, after_worker_hooks, monkeypatch
):
    monkeypatch.setattr(worker_runner, "_MAX_ATTEMPTS", 1)
    after_worker_hooks.append(lambda: large_campaign("/gm scene"))
    assert "kept changing" in await large_campaign.expect_error("/gm award value:HP amount:2")
    assert (await large_campaign.get_values("Hero 7"))["hp"] == 7


async def test_truncated_recorded_writes_are_not_stored(large_campaign, monkeypatch):
    original_apply = worker_runner.apply_recorded_writes

    def apply_truncated(tx, caller, recorded_writes):
        recorded_writes.statements.truncate(recorded_writes.statements.seek(-10, io.SEEK_END))
        original_apply(tx, caller, recorded_writes)

    monkeypatch.setattr(worker_runner, "apply_recorded_writes", apply_truncated)
    assert "nothing was rolled or changed" in await large_campaign.expect_error(
        "/gm award value:HP amount:2"
    )
    assert (await large_campaign.get_values("Hero 7"))["hp"] == 7


async def test_privacy_delete_erases_the_owner_from_a_large_import_change(large_campaign, store):
    await large_campaign("/privacy delete", "ann")
    await large_campaign("press Delete", "ann")
    assert "retired" in (await large_campaign("/character show character:Hero 599")).text
    rows = await store.run_read(None, lambda tx: tx.execute_read(changes.select()).all())
    assert [row.edit_count for row in rows] == [600, 600]
    assert not [cell for row in rows for cell in row if '"ann"' in str(cell) or cell == "ann"]
    file = (await large_campaign("/campaign export")).file
    import_change, erasure_change = json.loads(
        gzip.decompress(file) if file[0] != ord("{") else file
    )["changes"]
    for change, side in ((import_change, "after"), (erasure_change, "before")):
        infos = [edit["data"][side]["info"] for edit in change["edits"]]
        assert {(info["name"], info.get("owner")) for info in infos} == {
            (f"Hero {n}", None) for n in range(600)
        }


async def test_a_repeated_interaction_awards_once(large_campaign):
    award = large_campaign.session.app.commands["gm award"].cog.award_value
    caller = large_campaign.session.build_caller()
    outcomes = await asyncio.gather(
        award(caller, "HP", 2), award(caller, "HP", 2), return_exceptions=True
    )
    assert sum(isinstance(outcome, DuplicateInteractionError) for outcome in outcomes) == 1
    assert (await large_campaign.get_values("Hero 7"))["hp"] == 9


async def test_large_import_creates_the_default_campaign(run_command):
    await run_command("in elsewhere")
    await run_command(
        f"/character import file:{run_command.save_file(PARTY_CSV.replace('ann', ''))}"
    )
    assert (await run_command.get_values("Hero 7"))["hp"] == 7


@pytest.mark.parametrize(
    ("line", "user_name"),
    [
        ("/log export", "cy"),
        ("/log show", "ann"),
        ("/campaign export", "you"),
        ("/privacy export", "ann"),
        ("/character export", "you"),
        ("/power export", "bob"),
    ],
)
async def test_worker_reply_equals_inline_reply(
    run_command, monkeypatch, after_worker_hooks, line, user_name
):
    await seed_campaign(run_command)
    inline_reply = await run_command(line, user_name)
    for budget_name in ("_MAX_INLINE_EXPORT_BYTES", "MAX_INLINE_BYTES"):
        monkeypatch.setattr(action_runner, budget_name, 0)
    after_worker_hooks.append(lambda: asyncio.sleep(0))
    worker_reply = await run_command(line, user_name)
    assert not after_worker_hooks
    assert (worker_reply.text, worker_reply.files, worker_reply.result) == (
        inline_reply.text,
        inline_reply.files,
        inline_reply.result,
    )


def copy_first_roll(tx, roll_count):
    """Copy the only stored roll, until its campaign has `roll_count` rolls."""
    row = tx.execute_read(rolls.select()).one()._asdict() | {"interaction_id": None}
    tx.insert_rows(rolls, [row | {"number": n} for n in range(2, roll_count + 1)])
    tx.execute_write(campaigns.update().values(last_roll=roll_count))


async def test_large_log_export_is_complete_and_reports_progress(run_command, store):
    progress_messages = []
    export = run_command.session.app.commands["log export"].cog.export_log
    await run_command("/roll 1d20")
    await store.run_write(None, lambda tx, _: copy_first_roll(tx, 12_000))
    reply = await export(
        run_command.session.build_caller()._replace(report_progress=progress_messages.append)
    )
    rows = csv.DictReader(io.StringIO(run_command.validate_reply(reply).file.decode("utf-8-sig")))
    assert [int(row["id"]) for row in rows] == [*range(1, 12_001)]
    assert any("83% of the rolls" in text for text in progress_messages)


async def test_compressed_log_export_equals_the_plain_export(run_command, monkeypatch):
    await seed_campaign(run_command)
    plain = (await run_command("/log export")).file
    monkeypatch.setattr(log_exporter, "COMPRESSION_THRESHOLD_BYTES", 0)
    assert gzip.decompress((await run_command("/log export")).files["log.csv.gz"]) == plain


async def test_log_export_keeps_the_metadata_of_rolls_with_equal_dice(run_command):
    await run_command("/roll 1d20 # first", "ann", [7])
    await run_command("/roll 1d20", "bob", [7])
    await run_command("/roll 1d20 secret:gm", "ann", [7])
    await run_command("/roll 1d20", "cy", [7])
    await run_command("/log void id:4 reason:A slip")
    await run_command("/roll 1d20", "ann", [7])
    rows = csv.DictReader(io.StringIO((await run_command("/log export")).file.decode("utf-8-sig")))
    assert [
        (row["roller"], row["comment"], row["secret"], row["void"], row["total"]) for row in rows
    ] == [
        ("ann", "first", "", "", "7"),
        ("bob", "", "", "", "7"),
        ("ann", "", "gm", "", "7"),
        ("cy", "", "", "A slip", "7"),
        ("ann", "", "", "", "7"),
    ]


async def test_campaign_export_omits_macros(run_command):
    await run_command("/macro save name:bless dice:1d4 # secretly cursed", "dan")
    await run_command("/roll 1d20+@bless", "dan", [9, 3])
    file = (await run_command("/campaign export")).file
    assert b"cursed" not in file
    assert json.loads(file)["counts"]["rolls"] == 1
    assert (await run_command("press Again", "eve", [1, 1])).result["totals"] == [2]


async def test_worker_job_neither_copies_nor_consumes_buffered_faces(
    run_command, monkeypatch, after_worker_hooks
):
    await run_command("/roll 1d20")
    SYSTEM_DICE.draw_faces(20, 1)
    position = SYSTEM_DICE.face_buffers[20].tell()
    monkeypatch.setattr(action_runner, "_MAX_INLINE_EXPORT_BYTES", 0)
    after_worker_hooks.append(lambda: asyncio.sleep(0))
    await run_command("/log export")
    assert not after_worker_hooks
    assert SYSTEM_DICE.face_buffers[20].tell() == position
    assert pickle.loads(pickle.dumps(draw_fair_faces)).__self__ is SYSTEM_DICE
