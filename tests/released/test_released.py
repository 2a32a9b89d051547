"""Data that a released Knackbot stored is still displayed as it was then."""

import json
import re
import shutil
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, select

from bot.app import build_app
from bot.commands.error_handler import run_with_error_handling
from bot.store import backups
from bot.store.engines import ConnectionRole, create_role_engine, parse_database_url
from bot.store.migration import MIGRATIONS_DIRECTORY
from bot.store.store import Store
from bot.terminal.session import Session
from bot.ui.reply import build_custom_id
from tests.released.pin import capture_replies
from tests.support.command_driver import CommandDriver

DIRECTORY = Path(__file__).parent
RELEASES = [("0001", "1"), ("0002", "2"), ("0003", "3")]
# The versions whose replies predate the replacements below.
REWORDED_VERSIONS = ("1", "2")
# The change for a spend on ann's `me` roll, which the first release showed to everyone.
LEAKED_CHANGE_NUMBERS = {"1": 26}
COMMENTS = r"all at once|\*past\* the @everyone guard|The gap|a pool|both"
# Patterns of text that a release showed, and the text that has deliberately replaced each.
REPLACEMENTS = {
    "That is too long for one message; the whole is attached": (
        "This message is too long, so the full text is attached"
    ),
    r"\(held at \+150\)": "(capped at +150)",
    "offset:5 · power_level": "offset:5 · to_hit:skill · power_level",
    r"^Stored as a finished figure\.$": "This is a fixed skill, entered directly.",
    " reads the power level in ": " reaches its power level in ",
    r" reads the stage\.": " has an effect that depends on the stage.",
    "the cost of as much improvement$": "the cost of the same amount of improvement",
    r"spending (one|a card) (?:succeeds|makes it (\w+ or better)) (\S+) of the time": (
        lambda match: (
            f"chance of {match[2] or 'success'} with "
            f"{match[1].replace('one', 'a Possibility')}: {match[3]}"
        )
    ),
    r"applied, now (\d)": r"applied, now at \1",
    "(applied|now at 2 shock)(?:, now|,) K, knocked": r"\1 · new conditions: K, knocked",
    "shock, defeated; Defeat": "shock · new condition: defeated · Defeat",
    r"cards of (\w+) moved": r"\1 deck updated",
    "its cards laid out": "deck shuffled",
    "This round's first active defence stands, so this one": (
        "Only the first active defence in a round counts, so this roll"
    ),
    r"which yields (\d+ SP)": r"which gives back \1",
    "the first spend would be paid for, and its die lost": (
        "the first Possibility or card that you spend will add no die"
    ),
    "<@-205622761253082>": "@you",
    "/log roll opens one": "/log roll shows a roll in full",
    "^The rolls that you may see": "These are the rolls that you can see",
    "/undo takes one back": "/undo with an id reverses that change",
    rf" · ({COMMENTS})(?=:|~~|$)": r" · “\1”",
    "(Animal Empathy reaches.*)": lambda match: match[1].replace(
        "one more subject and a deeper reading",
        "all creatures of one species and one creature's exact thoughts",
    ),
}
# Lines of a released sheet, and the groups and rows that now have the same values.
SHEET_REPLACEMENTS = {
    "DEX 9 · PER 10 · SPI 8": "Attributes\nDEX 9 · SPI 8\nOther\nPER 10",
    "DEX 9 · STR 4 · TOU 9 · PER 10 · SPI 8": "DEX 9 · STR 4 · SPI 8\nOther\nPER 10 · TOU 9",
    "DEX 7 · STR 9 · TOU 8 · SPI 7": "DEX 7 · STR 9 · SPI 7\nOther\nTOU 8",
    "wounds 3 · shock 2": "shock 2 · wounds 3",
    r"^((?:possibilities|skill points) \d+) · (.*)": r"Pools\n\2\nCurrencies\n\1",
    r"(?<=^Skills\n)- (.*)\n- (.*)\n- (.*)\n- (.*)\n- (.*)\n- (.*)\n": r"\1 · \2\n\3 · \4\n\5 · \6",
    r"(?<=^Skills\n)- (.*)\n- (.*)\n- (.*)\n- (.*)\n": r"\1 · \2\n\3 · \4",
    r"(?<=^Skills\n)- (.*)\n": r"\1",
    "Foreboding 3 · Human": "Foreboding 3\nHuman",
    "matches 1 · nerve 2 · wax 4": "Pools\nwax 4 · matches 1\nOther\nnerve 2",
}
# Lines of a released tracker, which now has each character's status beside its name.
TRACKER_REPLACEMENTS = {
    " 17 Hùng\n": " 17 Hùng · shock -2 · possibilities 39\n",
    " 14 Zoë\n": " 14 Zoë · wounds 1 · possibilities 15\n",
    "Zoë\npossibilities 15 · wounds 1": "Zoë · wounds 1 · possibilities 15",
    "Hùng\npossibilities 38 · wounds 3 · shock 4": "Hùng · shock 4 · wounds 3 · possibilities 38",
    "Troll ◀\n": "Troll ◀ · ",
}
# The start of a tracker's line that a phone wraps, whose status is now below the name.
WRAPPED_ENTRY = re.compile(r"^(Hùng(?: ◀)?) · (?=shock 4 · wounds 3 · possibilities 38 · defeated)")
pytestmark = pytest.mark.parametrize(("database", "version"), RELEASES)


def load_pinned_replies(version, part):
    replies = json.loads((DIRECTORY / f"shown-{version}.json").read_bytes())[part]
    for reply in replies if version in REWORDED_VERSIONS else ():
        for pattern, replacement in REPLACEMENTS.items():
            reply["lines"] = [re.sub(pattern, replacement, line) for line in reply["lines"]]
        for prefix, replacements in (
            ("/character show", SHEET_REPLACEMENTS),
            ("press Next", TRACKER_REPLACEMENTS),
        ):
            if (reply.get("say") or "").startswith(prefix):
                text = "\n".join(reply["lines"])
                for pattern, replacement in replacements.items():
                    text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
                reply["lines"] = text.split("\n")
        is_change_list = (part, reply["as"], reply["say"]) == (
            "database",
            "you",
            "/log changes last:200",
        )
        if is_change_list and (leaked := LEAKED_CHANGE_NUMBERS.get(version)):
            reply["result"]["ids"].remove(leaked)
            reply["lines"] = [line for line in reply["lines"] if not line.startswith(f"{leaked} ")]
    for reply in replies if part == "buttons" else ():
        lines = (WRAPPED_ENTRY.sub(r"\1\n", line) for line in reply["lines"])
        reply["lines"] = "\n".join(lines).splitlines()
    return replies


def assert_reply_preserved(expected, actual):
    """Assert that `actual` has every field and line of `expected`. It may have more."""
    assert actual["ok"] == expected["ok"], expected["say"]
    result = json.loads(json.dumps(actual["result"])) or {}
    assert {name: result.get(name) for name in expected["result"] or {}} == (
        expected["result"] or {}
    )
    assert [line for line in expected["lines"] if line not in actual["lines"]] == [], actual[
        "lines"
    ]


async def assert_replies_preserved(run_command, replies):
    commands = [(reply["as"], reply["say"], reply["dice"]) for reply in replies]
    for expected, actual in zip(replies, await capture_replies(run_command, commands), strict=True):
        assert_reply_preserved(expected, actual)


@pytest.fixture
async def reopened(database, url, tmp_path):
    old = Path(shutil.copy(DIRECTORY / f"years-{database}.db", tmp_path / "old.db"))
    await backups.restore_backup(url, old, replace=False)
    async with Store(url) as store:
        yield CommandDriver(Session(build_app(store)), tmp_path)


async def test_released_database_displays_the_same_replies(reopened, version):
    await assert_replies_preserved(reopened, load_pinned_replies(version, "database"))


async def test_voiding_a_released_roll_refunds_its_possibility(reopened, version):
    before = (await reopened.get_values("Hùng"))["possibilities"]
    assert "is refunded" in (await reopened("/log void id:10 reason:Slip")).text
    assert (await reopened.get_values("Hùng"))["possibilities"] == before + 1


async def press_button(run_command, custom_id, is_public):
    app = run_command.session.app
    caller = run_command.session.build_caller()._replace(is_source_message_public=is_public)
    reply = await run_with_error_handling(
        app.actions,
        lambda caller: app.component_router.dispatch_interaction(caller, custom_id, {}),
        caller,
        "a test",
    )
    return run_command.validate_reply(reply)


async def test_released_buttons_and_macros_give_the_same_results(reopened, version):
    session = reopened.session
    for expected in load_pinned_replies(version, "buttons"):
        await session.run_line(f"as {expected['as']}")
        await session.run_line("dice " + " ".join(map(str, expected["dice"] or ())))
        captured = await press_button(reopened, expected["id"], expected["public"])
        if captured.buttons == ["Roll anyway"]:
            assert captured.text == "“Hùng” is defeated. Roll anyway?"
            await session.run_line("dice " + " ".join(map(str, expected["dice"])))
            custom_id = build_custom_id(captured.messages[0].buttons[0])
            captured = await press_button(reopened, custom_id, is_public=False)
        assert_reply_preserved(
            expected,
            {"ok": captured.ok, "result": captured.result, "lines": captured.text.splitlines()},
        )
    await session.run_line("dice")
    for expected in load_pinned_replies(version, "macros"):
        rolled = await reopened(expected["say"], expected["as"], expected["dice"])
        assert rolled.result == expected["result"]


async def test_released_campaign_file_displays_the_same_replies(run_command, database, version):
    await run_command("in copy")
    await run_command(f"/campaign import file:{DIRECTORY / f'years-{version}.json'}")
    await assert_replies_preserved(run_command, load_pinned_replies(version, "file"))


async def test_database_and_campaign_file_upgrade_to_the_same_export(reopened, version):
    upgraded = json.loads((await reopened("/campaign export")).file)
    await reopened("in copy")
    await reopened(f"/campaign import file:{DIRECTORY / f'years-{version}.json'}")
    imported = json.loads((await reopened("/campaign export")).file)
    imported["changes"] = [
        change
        for change in imported["changes"]
        if change["number"] != LEAKED_CHANGE_NUMBERS.get(version)
    ]
    imported["counts"]["changes"] = len(imported["changes"])
    assert imported == upgraded


@pytest.mark.postgres
async def test_a_released_database_is_upgraded_in_place_on_postgresql(
    database, version, url, tmp_path
):
    def copy_rows(connection):
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY))
        command.upgrade(config, database)
        tables = MetaData()
        tables.reflect(connection)
        old = create_engine(
            f"sqlite:///{shutil.copy(DIRECTORY / f'years-{database}.db', tmp_path)}"
        )
        with old.connect() as source:
            for table in tables.sorted_tables:
                rows = [dict(row) for row in source.execute(select(table)).mappings()]
                if rows and table.name != "alembic_version":
                    connection.execute(table.insert(), rows)
        old.dispose()

    engine = create_role_engine(parse_database_url(url), ConnectionRole.MAINTENANCE)
    async with engine.begin() as connection:
        await connection.run_sync(copy_rows)
    await engine.dispose()
    async with Store(url) as store:
        await assert_replies_preserved(
            CommandDriver(Session(build_app(store)), tmp_path),
            load_pinned_replies(version, "database"),
        )


async def test_undo_and_redo_of_a_released_change_restore_every_sheet(reopened, version):
    async def export_sheets():
        file = json.loads((await reopened("/campaign export")).file)
        sheets = {character["number"]: character["sheet"] for character in file["characters"]}
        for sheet in sheets.values():
            sheet["data"]["sections"].sort(key=lambda section: section["kind"])
        return sheets, [change["number"] for change in file["changes"]]

    expected, change_numbers = await export_sheets()
    undone_count = 0
    for number in change_numbers:
        if "Redo" in (await reopened.try_command(f"/undo id:{number}")).buttons:
            await reopened("press Redo")
            undone_count += 1
    assert undone_count > 5
    assert (await export_sheets())[0] == expected
