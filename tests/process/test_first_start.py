"""First start: the token, the developer portal, and an unavailable network or console."""

import asyncio
import json
import os
import pty
import termios
from contextlib import suppress

import pytest

from tests.support.fake_discord import APPLICATION, TOKEN, FakeDiscordServer, as_json
from tests.support.process import launch_process, start_server


def build_install_params(*scopes):
    return {"oauth2_install_params": {"scopes": list(scopes), "permissions": "0"}}


VALID_SETTINGS = {
    "bot_public": False,
    "privacy_policy_url": "https://example.org/privacy",
    "integration_types_config": {
        "0": build_install_params("applications.commands", "bot"),
        "1": build_install_params("applications.commands"),
    },
}


class FakePortalServer(FakeDiscordServer):
    """A fake Discord whose application has `settings`, and that drops logins while `down`."""

    def __init__(self):
        super().__init__()
        self.settings, self.down, self.logins = VALID_SETTINGS, False, 0

    async def _get_current_user(self, request):
        self.logins += 1
        if self.down:
            request.transport.abort()
        return await super()._get_current_user(request)

    async def _get_application(self, request):
        return as_json(json.loads((await super()._get_application(request)).body) | self.settings)


@pytest.fixture
async def discord_server():
    async with FakePortalServer() as server:
        yield server


@pytest.fixture
def terminal():
    keyboard, device = pty.openpty()
    yield keyboard, device
    os.close(keyboard)
    os.close(device)


async def wait_for_token_prompt(program, device):
    """Wait until echo is off, because input that is typed earlier is discarded."""
    await program.wait_for_log("Paste it here")
    await program.wait_while_running(lambda: not termios.tcgetattr(device)[3] & termios.ECHO)


async def test_typed_token_is_saved_only_if_discord_accepts_it(
    discord_server, url, tmp_path, terminal
):
    keyboard, device = terminal
    launch_options = {"stdin": device, "DISCORD_TOKEN": ""}
    env = tmp_path / ".env"
    env.write_text("DISCORD_TOKEN=\nOTHER=kept")
    async with launch_process(discord_server, url, tmp_path, "serve", **launch_options) as program:
        await wait_for_token_prompt(program, device)
        os.write(keyboard, b"wrong-token\n")
        assert await program.wait_for_exit() == 1
    assert "rejected" in program.log
    assert "wrong-token" not in env.read_text() + program.log
    assert discord_server.logins == 1

    async with launch_process(discord_server, url, tmp_path, "serve", **launch_options) as program:
        await wait_for_token_prompt(program, device)
        os.write(keyboard, f" {TOKEN} \n".encode())
        await program.wait_for_log("Ready")
    assert f"Saved the token in {env}" in program.log
    assert TOKEN not in program.log
    assert "OTHER=kept" in env.read_text().splitlines()
    assert env.stat().st_mode & 0o777 == 0o600

    async with start_server(discord_server, url, tmp_path, **launch_options) as program:
        assert "Roll 1" in (await discord_server.run_slash_command("roll", {"dice": "1d6"})).text
    assert "Paste" not in program.log


@pytest.mark.parametrize(
    ("wrong", "change"),
    [
        (
            {"interactions_endpoint_url": "https://example.org"},
            "information clear the Interactions",
        ),
        ({"bot_require_code_grant": True}, "bot turn off Requires OAuth2 Code Grant"),
        ({"integration_types_config": {"0": {}}}, "installation tick User Install"),
        ({"integration_types_config": {"1": {}}}, "installation tick Guild Install"),
        (
            {
                "integration_types_config": {
                    "0": build_install_params("applications.commands"),
                    "1": {},
                }
            },
            "installation add bot to the Scopes",
        ),
        ({"privacy_policy_url": None}, "information fill in Privacy Policy URL"),
        ({"bot_public": True}, "bot turn off Public Bot"),
    ],
)
async def test_invite_names_the_one_portal_setting_to_change(
    discord_server, url, tmp_path, wrong, change
):
    discord_server.settings = VALID_SETTINGS | wrong
    async with launch_process(discord_server, url, tmp_path, "invite") as program:
        assert await program.wait_for_exit() == 0
    assert f"/applications/{APPLICATION}/{change}" in program.log
    assert program.log.count("/developers/") == 1


async def test_the_log_has_the_advice_and_both_links(discord_server, url, tmp_path):
    discord_server.settings = VALID_SETTINGS | {"bot_public": True}
    async with start_server(discord_server, url, tmp_path) as program:
        await program.stop()
    assert "turn off Public Bot" in program.log
    assert (
        f"client_id={APPLICATION}&scope=bot+applications.commands&permissions=50176" in program.log
    )
    assert f"client_id={APPLICATION}&scope=applications.commands&integration_type=1" in program.log


async def test_serve_retries_the_network_with_backoff(discord_server, url, tmp_path):
    discord_server.down = True
    async with launch_process(discord_server, url, tmp_path, "serve") as program:
        await program.wait_for_log("Trying again in 2 s")
        discord_server.down = False
        await program.wait_for_log("Ready")
        assert "Roll 1" in (await discord_server.run_slash_command("roll", {"dice": "1d6"})).text
    assert len(discord_server.identifies) == 1
    assert "ERROR" not in program.log


async def test_serve_can_be_stopped_during_backoff(discord_server, url, tmp_path):
    discord_server.down = True
    async with launch_process(discord_server, url, tmp_path, "serve") as program:
        await program.wait_for_log("Cannot reach Discord")
        assert await program.stop() == 0


async def test_serve_retries_a_database_that_closes_connections(discord_server, tmp_path):
    pytest.importorskip("asyncpg")
    async with await asyncio.start_server(lambda _, out: out.close(), "127.0.0.1", 0) as server:
        url = f"postgresql://bot:hunter2@127.0.0.1:{server.sockets[0].getsockname()[1]}/name"
        async with launch_process(discord_server, url, tmp_path, "serve") as program:
            await program.wait_for_log("Trying again in 2 s")
    assert "hunter2" not in program.log


async def test_blocked_log_stream_does_not_delay_a_roll(discord_server, url, tmp_path):
    unread, console = os.pipe()
    os.set_blocking(console, False)
    with suppress(BlockingIOError):
        while True:
            os.write(console, b".")
    os.set_blocking(console, True)
    async with start_server(discord_server, url, tmp_path, stderr=console):
        assert "Roll 1" in (await discord_server.run_slash_command("roll", {"dice": "1d6"})).text
    os.close(unread)
    os.close(console)
