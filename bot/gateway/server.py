"""Running the bot on Discord until it receives a stop signal."""

import asyncio
import contextlib
import importlib
import logging
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import aiohttp
import discord

from bot import health
from bot.commands.registry import CommandRegistry
from bot.gateway import developer_portal
from bot.gateway.client import Knackbot
from bot.gateway.log_config import configure_logging
from bot.lazy_imports import REGISTERING_PACKAGES, iter_module_names
from bot.model.serialization import FORMATS
from bot.settings import (
    WINDOWS_DIRECTORY_NAME,
    ConfigurationError,
    ServiceUnreachableError,
    Settings,
    is_in_microsoft_store_data,
    save_token,
)
from bot.store import app_metadata, instance_lock
from bot.store.engines import format_database_location, get_sqlite_path
from bot.store.store import DatabaseUnavailableError, Store
from bot.ui import charts
from bot.workers import gc_tuning, launcher

log = logging.getLogger(__name__)

FIND_TOKEN_HELP = """\
1. Open https://discord.com/developers/applications and choose or make an application.
2. On its Bot page, press Reset Token and copy the token."""
_TOKEN_SETUP_HELP = f"""\
{FIND_TOKEN_HELP}
3. Put DISCORD_TOKEN=<the token> in a file named .env here, or in the environment.
To try Knackbot with no Discord account, run: knackbot play"""
_MAX_RETRY_DELAY_SECONDS = 60
_SHUTDOWN_TIMEOUT_SECONDS = 25
_CLEANUP_INTERVAL_SECONDS = 60 * 60
_AUTHENTICATION_FAILED_CODE = 4004
_PRELOADED_PACKAGES = (*REGISTERING_PACKAGES, "rules", "bot.ui", "bot.files", "bot.gateway")


def _require_token(settings: Settings) -> str:
    token = settings.discord_token.get_secret_value().strip().removeprefix("Bot ")
    if not token:
        raise ConfigurationError(f"Knackbot needs a Discord bot token.\n{_TOKEN_SETUP_HELP}")
    if not (token.isascii() and token.isprintable()):
        raise ConfigurationError(
            f"DISCORD_TOKEN contains characters that are not valid in a token.\n{_TOKEN_SETUP_HELP}"
        )
    return token


@contextlib.contextmanager
def _translate_discord_errors() -> Iterator[None]:
    token_error = ConfigurationError(f"Discord rejected DISCORD_TOKEN.\n{_TOKEN_SETUP_HELP}")
    try:
        yield
    except discord.LoginFailure:
        raise token_error from None
    except discord.ConnectionClosed as close_error:
        if close_error.code == _AUTHENTICATION_FAILED_CODE:
            raise token_error from None
        raise ConfigurationError(
            f"Discord closed the connection ({close_error.code}). Check SHARD_COUNT and SHARD_IDS."
        ) from None
    except (
        aiohttp.ClientError,
        OSError,
        discord.DiscordServerError,
        discord.GatewayNotFound,
    ) as error:
        raise ServiceUnreachableError(
            f"Cannot reach Discord: {str(error) or repr(error)}"
        ) from None
    except discord.HTTPException as error:
        raise ConfigurationError(f"Could not start a session with Discord: {error}") from None


async def fetch_install_links(settings: Settings) -> str:
    """Log in, log any warnings about portal settings, and return the install links."""
    with _translate_discord_errors():
        async with discord.Client(intents=discord.Intents.none()) as client:
            await client.login(_require_token(settings))
    assert client.application
    for warning in developer_portal.list_setting_warnings(client.application):
        log.warning(warning)
    return "\n".join(developer_portal.build_install_links(client.application.id))


async def run_server(
    settings: Settings,
    build_app: Callable[[Store], CommandRegistry],
    should_save_token: bool = False,
) -> None:
    """Run the bot until SIGTERM or SIGINT, and retry the start while a service is down.

    If `should_save_token`, the token is saved to `.env` once Discord accepts it.
    """
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    gc_tuning.tune_malloc()

    stop_event, loop = asyncio.Event(), asyncio.get_running_loop()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: loop.call_soon_threadsafe(stop_event.set))

    with configure_logging(_require_token(settings)):
        retry_delay = 1
        while not stop_event.is_set():
            try:
                await _run_session(settings, build_app, stop_event, should_save_token)
                break
            except ServiceUnreachableError as error:
                log.warning("%s. Trying again in %d s", error, retry_delay)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stop_event.wait(), retry_delay)
            retry_delay = min(2 * retry_delay, _MAX_RETRY_DELAY_SECONDS)
        log.info("Stopped")


async def _run_session(
    settings: Settings,
    build_app: Callable[[Store], CommandRegistry],
    stop_event: asyncio.Event,
    should_save_token: bool,
) -> None:
    async with (
        instance_lock.open_server_store(settings.database_url) as store,
        Knackbot(build_app(store), settings.shard_count, settings.shard_ids) as bot,
    ):
        _log_database_location(store)
        warm_up_task = asyncio.create_task(_warm_up(bot))
        session = _connect_to_discord(bot, _require_token(settings), should_save_token)
        coroutines = (
            session,
            stop_event.wait(),
            _run_cleanup_loop(bot),
            _run_heartbeat_loop(bot, settings),
        )
        tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        warm_up_task.cancel()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(bot.drain_interactions(), _SHUTDOWN_TIMEOUT_SECONDS)
        finished_tasks = [task for task in tasks if not task.cancel()]
        health.report_health(settings, healthy=False)
        try:
            with _translate_discord_errors():
                for task in finished_tasks:
                    task.result()
        except ServiceUnreachableError as error:
            # Discord limits session starts, so retry only if no session was opened.
            raise ConfigurationError(error) if bot.shards else error from None


def _log_database_location(store: Store) -> None:
    log.info("The database is at %s", format_database_location(store.url))
    if (file := get_sqlite_path(store.url)) and is_in_microsoft_store_data(file):
        log.warning(
            "Windows deletes that directory when its Python is uninstalled. Stop the bot, and move "
            "its contents to %s",
            Path.home() / WINDOWS_DIRECTORY_NAME,
        )


async def _connect_to_discord(bot: Knackbot, token: str, should_save_token: bool) -> None:
    try:
        await bot.login(token)
    finally:
        # Login also registers the commands, which can fail because of a portal setting.
        if bot.application:
            _log_setup_instructions(bot.application)
            if should_save_token:
                _try_save_token(token)
    await bot.connect()


def _log_setup_instructions(application: discord.AppInfo) -> None:
    for warning in developer_portal.list_setting_warnings(application):
        log.warning(warning)
    for link in developer_portal.build_install_links(application.id):
        log.info(link)


def _try_save_token(token: str) -> None:
    try:
        log.info("Saved the token in %s", save_token(token))
    except OSError as error:
        log.warning("Could not save the token, so it will be asked for again: %s", error)


async def _warm_up(bot: Knackbot) -> None:
    """Load what the first commands would otherwise wait for, in steps that delay none of them.

    The imports overlap the requests of logging in and connecting.
    """
    for name in iter_module_names(*_PRELOADED_PACKAGES):
        if name not in sys.modules:
            await asyncio.sleep(0)
            importlib.import_module(name)
    await bot.started.wait()
    launcher.start_fork_server()
    await asyncio.to_thread(charts.load_font)
    for storage_format in list(FORMATS.values()):
        storage_format.codec.build_adapter()
        await asyncio.sleep(0)
    gc_tuning.tune_gc()


async def _run_cleanup_loop(bot: Knackbot) -> None:
    while True:
        with contextlib.suppress(DatabaseUnavailableError):
            await bot.store.run_write(None, lambda tx, _: app_metadata.delete_expired_rows(tx))
        await asyncio.sleep(_CLEANUP_INTERVAL_SECONDS)
        log.info("In the last hour: %s", dict(bot.command_counts.most_common()) or "nothing")
        bot.command_counts.clear()


async def _run_heartbeat_loop(bot: Knackbot, settings: Settings) -> None:
    await bot.started.wait()
    while True:
        try:
            # A write, because a locked or full database can still be read.
            await bot.store.run_write(
                None, lambda tx, _: app_metadata.set_metadata(tx, "last seen", str(tx.now))
            )
        except DatabaseUnavailableError:
            health.report_health(settings, healthy=False)
        else:
            health.report_health(
                settings, not any(shard.is_closed() for shard in bot.shards.values())
            )
        await asyncio.sleep(health.HEARTBEAT_INTERVAL_SECONDS)
