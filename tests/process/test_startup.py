"""Start-up defers imports, and no stored data is missed because of it."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bot.app import build_app
from bot.store.store import Store
from bot.terminal.output import serialize_reply
from bot.terminal.session import Session
from tests.support.process import ROOT, start_server

REPORT_REGISTERED_KEYS = """
import importlib, json, pkgutil

import bot.lazy_imports
bot.lazy_imports.enable_lazy_imports()
from bot.core.checks import CHECKS_BY_KEY
from bot.model.serialization import FORMATS
from bot.model.sheet import SECTIONS

def list_registered_keys():
    return [[*registry] for registry in (FORMATS, SECTIONS, CHECKS_BY_KEY)]

first_keys = list_registered_keys()
for module in pkgutil.walk_packages(bot.__path__, "bot."):
    if module.name != "bot.workers.__main__":
        importlib.import_module(module.name)
for storage_format in FORMATS.values():
    storage_format.codec.build_adapter()
    assert storage_format.codec.adapter.pydantic_complete, storage_format.kind
print(json.dumps([first_keys, list_registered_keys()]))
"""
RUN_AND_REPORT_MODULES = """
import atexit, json, sys
from bot.__main__ import main
atexit.register(lambda: print(json.dumps([*sys.modules])))
main()
"""
MODULES_UNUSED_BY_ROLL = {
    "PIL",
    "alembic",
    "bot.features.contests.models",
    "bot.features.imports.importers.registry",
    "discord",
    "multiprocessing",
    "openpyxl",
    "prompt_toolkit",
    "pypdf",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.orm",
}
pytestmark = pytest.mark.sqlite


def copy_released_database(directory):
    """Return the URL of a new database in `directory`, with data of every game and feature."""
    directory.mkdir()
    return f"sqlite:///{shutil.copy(ROOT / 'tests/released/years-0003.db', directory)}"


def run_new_interpreter(code, *arguments, url=""):
    """Return the JSON value of each line that `code` prints."""
    output = subprocess.check_output(
        [sys.executable, "-c", code, *arguments], cwd=ROOT, env=os.environ | {"DATABASE_URL": url}
    )
    return [*map(json.loads, output.splitlines())]


def test_first_iteration_of_a_registry_yields_every_key():
    [(first_keys, all_keys)] = run_new_interpreter(REPORT_REGISTERED_KEYS)
    assert all(all_keys)
    assert first_keys == all_keys


def test_roll_imports_no_unused_module(tmp_path):
    url = copy_released_database(tmp_path / "lazy")
    *replies, modules = run_new_interpreter(
        RUN_AND_REPORT_MODULES, "play", "--json", "/roll 1d20", "as ann", "/roll DEX", url=url
    )
    assert [reply["ok"] for reply in replies] == [True] * 3
    assert not MODULES_UNUSED_BY_ROLL & {*modules}


def test_mark_during_a_fight_imports_no_unused_feature(tmp_path):
    url = copy_released_database(tmp_path / "lazy")
    *replies, modules = run_new_interpreter(
        RUN_AND_REPORT_MODULES, "play", "--json", "as ann", "/mark shock +1", url=url
    )
    assert [reply["ok"] for reply in replies] == [True] * 2
    assert "bot.features.initiative.models" in modules
    assert "bot.features.log.amend_service" not in modules


def read_files(directory):
    """Return each file's content by name, without timestamps, since an erasure writes one."""
    return {path.name: re.sub(rb'"at":\d+', b"", path.read_bytes()) for path in directory.iterdir()}


@pytest.mark.parametrize(
    "lines",
    [
        ["/campaign export"],
        ["as ann", "/privacy export"],
        ["as ann", "/privacy delete", "press Delete", "as you", "/campaign export"],
    ],
    ids=["campaign export", "privacy export", "erasure"],
)
async def test_first_command_processes_the_same_data_as_with_eager_imports(tmp_path, lines):
    expected_directory, actual_directory = tmp_path / "expected", tmp_path / "actual"
    async with Store(copy_released_database(tmp_path / "eager")) as store:
        session = Session(build_app(store))
        for line in lines:
            assert serialize_reply(await session.run_line(line), expected_directory)["ok"]
    url = copy_released_database(tmp_path / "lazy")
    run_new_interpreter(
        RUN_AND_REPORT_MODULES, "play", "--json", "--out", actual_directory, *lines, url=url
    )
    assert read_files(actual_directory) == read_files(expected_directory)


def list_child_arguments(pid):
    return [
        argument
        for child_pid in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        for argument in Path(f"/proc/{child_pid}/cmdline").read_text().split("\0")
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and needs fork")
async def test_serve_starts_fork_server_before_any_job(discord_server, url, tmp_path):
    async with start_server(discord_server, url, tmp_path, starts_fork_server_early=True) as bot:
        async with asyncio.timeout(60):
            while "--fork-server" not in list_child_arguments(bot.process.pid):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        assert "Roll 1" in (await discord_server.run_slash_command("roll", {"dice": "1d20"})).text
        assert await bot.stop() == 0
    assert "Traceback" not in bot.log
