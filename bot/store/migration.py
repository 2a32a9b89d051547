"""Creating and upgrading the database at startup."""

import glob
import logging
import sqlite3
import ssl
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, Connection, func, inspect, select, text
from sqlalchemy.ext.asyncio import AsyncEngine
lazy from alembic import command
lazy from alembic.config import Config

import migrations
from bot.settings import ConfigurationError, ServiceUnreachableError
from bot.store.engines import (
    LOCK_TIMEOUT_SECONDS,
    ConnectionRole,
    create_role_engine,
    format_database_location,
    get_sqlite_path,
)

log = logging.getLogger(__name__)

MIGRATIONS_DIRECTORY = Path(migrations.__file__).parent
_MIGRATION_LOCK = (0x4B4E, 1)
_MAX_WAL_ATTEMPTS = 100
_SQLSTATE_STARTING_UP = "57P03"
# A complete backup has this suffix until its upgrade has committed.
_PENDING_SUFFIX = ".pending"


async def migrate_database(url: URL, allow_upgrade: bool = True, warn_if_new: bool = True) -> None:
    """Upgrade the database to this release's schema, in one transaction.

    If `allow_upgrade` is false, an outdated schema raises `ConfigurationError`.
    """
    path = get_sqlite_path(url)
    engine = create_role_engine(url, ConnectionRole.MAINTENANCE)
    try:
        if path and not path.exists():
            _create_database_file(path)
        try:
            async with engine.begin() as connection:
                is_new = await connection.run_sync(_upgrade_schema, path, allow_upgrade)
        finally:
            if path and _find_backups(path, _PENDING_SUFFIX):
                async with engine.begin() as connection:
                    await connection.run_sync(_finalize_backups, path)
        if path:
            await _enable_wal(engine, path)
    except ConfigurationError:
        raise
    except Exception as error:
        raise _build_connection_error(url, getattr(error, "orig", error)) from error
    finally:
        await engine.dispose()
    if is_new and warn_if_new:
        log.warning("Made a new, empty database at %s", format_database_location(url))


async def _enable_wal(engine: AsyncEngine, path: Path) -> None:
    """Switch the database at `path` to WAL mode, waiting for any other process that is starting.

    The switch upgrades a read lock, so SQLite fails at once, without its busy timeout, if another
    connection has the write lock. An empty transaction on `engine` does wait for that lock.
    """
    for remaining_attempts in reversed(range(_MAX_WAL_ATTEMPTS)):
        try:
            with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)) as database:
                database.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not remaining_attempts:
                raise
        async with engine.begin():
            pass


def _create_database_file(path: Path) -> None:
    # This is usually an absolute path whose leading slash was parsed as part of the URL.
    if not path.anchor and not path.parent.is_dir():
        raise ConfigurationError(
            f"sqlite:///{path} means {path.resolve()}, whose directory does not exist. Make that "
            "directory, or give a full path, with four slashes: sqlite:////home/you/knackbot.db "
            "(on Windows, sqlite:///C:/Users/you/knackbot.db)."
        )
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


def _build_connection_error(url: URL, cause: BaseException) -> ConfigurationError:
    message = (
        f"Cannot open the database {format_database_location(url)}: {str(cause) or repr(cause)}"
    )
    if isinstance(cause, ssl.SSLError):
        return ConfigurationError(
            f"{message}\nGive its provider's certificate as sslrootcert=FILE."
        )
    is_unreachable = (
        isinstance(cause, OSError) or getattr(cause, "sqlstate", None) == _SQLSTATE_STARTING_UP
    )
    return (
        ServiceUnreachableError
        if is_unreachable and not get_sqlite_path(url)
        else ConfigurationError
    )(message)


def list_revisions() -> list[str]:
    """Return the revision ids in order, from file names because Alembic is slow to import."""
    return sorted(
        file.name.partition("_")[0] for file in MIGRATIONS_DIRECTORY.glob("versions/[0-9]*.py")
    )


def _upgrade_schema(connection: Connection, path: Path | None, allow_upgrade: bool) -> bool:
    """Apply any missing migrations, and return whether the database is new."""
    if not path:
        connection.execute(select(func.pg_advisory_xact_lock(*_MIGRATION_LOCK)))
    else:
        _finalize_backups(connection, path)
    known_revisions, current_revision = list_revisions(), _get_revision(connection)
    if current_revision == known_revisions[-1]:
        return False
    if current_revision and current_revision not in known_revisions:
        raise ConfigurationError(
            f"This database is in format {current_revision}, from a newer Knackbot; "
            f"this one reads up to "
            f"{known_revisions[-1]}. It has not been touched. Upgrade Knackbot, "
            f"or restore an older backup."
        )
    if not allow_upgrade:
        raise ConfigurationError(
            "This database is not in this release's format. Use the release that made it."
        )
    if current_revision and path:
        backup_path = path.with_name(
            f"{path.name}.format-{current_revision}.{int(time.time())}{_PENDING_SUFFIX}"
        )
        copy_sqlite(path, backup_path)
    _run_alembic(connection)
    if path and connection.execute(text("PRAGMA foreign_key_check")).first():
        raise ConfigurationError(
            "The upgrade would have broken the database, so it was rolled back."
        )
    return current_revision is None


def _get_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _find_backups(database_path: Path, suffix_pattern: str) -> list[Path]:
    pattern = f"{glob.escape(database_path.name)}.format-*{suffix_pattern}"
    return list(database_path.parent.glob(pattern))


def _finalize_backups(connection: Connection, database_path: Path) -> None:
    """Keep the backup of an upgrade that committed, and delete the files of one that did not.

    `connection` must hold the write lock, so that no other process is in mid-upgrade.
    """
    # The wildcard matches the journal files of an incomplete copy.
    for partial_path in _find_backups(database_path, ".partial*"):
        partial_path.unlink()
    for pending_path in _find_backups(database_path, _PENDING_SUFFIX):
        current_prefix = f"{database_path.name}.format-{_get_revision(connection)}."
        if pending_path.name.startswith(current_prefix):
            pending_path.unlink()
        else:
            backup_path = pending_path.replace(pending_path.with_suffix(".bak"))
            log.info("Backed up the database to %s before upgrading it", backup_path)


def _run_alembic(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY).replace("%", "%%"))
    command.upgrade(config, "head")


def copy_sqlite(source: Path, target: Path) -> None:
    """Write a consistent copy of `source`, and rename it to `target` once it is complete."""
    partial_path = target.with_name(f"{target.name}.partial")
    partial_path.unlink(missing_ok=True)
    partial_path.touch(mode=0o600)
    try:
        with (
            closing(sqlite3.connect(source)) as source_connection,
            closing(sqlite3.connect(partial_path)) as target_connection,
        ):
            source_connection.backup(target_connection)
            target_connection.execute("PRAGMA journal_mode=DELETE")
        partial_path.replace(target)
    except sqlite3.Error as error:
        raise ConfigurationError(f"Could not copy {source} to {target}: {error}") from None
    finally:
        partial_path.unlink(missing_ok=True)
