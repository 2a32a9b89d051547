"""Deferring Knackbot's imports until first use (PEP 810), and importing whole packages."""

import importlib
import pkgutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PROJECT_ROOT = Path(__file__).parents[1]
# Libraries keep eager imports, because they may depend on their side effects. The exceptions are
# two packages that only re-export names, of which the unused ones are slow to import.
_LAZY_IMPORTER_PACKAGES = {"bot", "migrations", "rules"}
_LAZY_IMPORTER_MODULES = {"concurrent.futures", "sqlalchemy.ext.asyncio"}
# The standard library declares this import lazy, which a filter overrides unless it accepts it.
_LAZY_STDLIB_MODULE = "_colorize"
# Any module of these packages may add to a `Registry`.
REGISTERING_PACKAGES = ("bot.model", "bot.store", "bot.core", "bot.features", "bot.games")
# Only a worker uses it, and it adds to no `Registry`.
_IMPORTERS_PACKAGE = "bot.features.imports.importers"


def enable_lazy_imports() -> None:
    """Make each top-level import lazy in the Knackbot modules that are imported from now on."""
    sys.set_lazy_imports_filter(_can_import_lazily)
    sys.set_lazy_imports("all")


def _can_import_lazily(importer: str | None, name: str, *_: object) -> bool:
    return (
        (importer or "").partition(".")[0] in _LAZY_IMPORTER_PACKAGES
        or importer in _LAZY_IMPORTER_MODULES
        or name == _LAZY_STDLIB_MODULE
    )


def iter_module_names(*packages: str) -> Iterator[str]:
    """Yield the name of every module in `packages`, except in `_IMPORTERS_PACKAGE`."""
    for package in packages:
        directory = _PROJECT_ROOT.joinpath(*package.split("."))
        for _, name, is_package in pkgutil.iter_modules([directory], f"{package}."):
            if not is_package:
                yield name
            elif name != _IMPORTERS_PACKAGE:
                yield name
                yield from iter_module_names(name)


@cache
def import_registering_modules(name_suffix: str = "") -> None:
    """Import every module that may add to a `Registry` and whose name ends with `name_suffix`."""
    for name in iter_module_names(*REGISTERING_PACKAGES):
        if name.endswith(name_suffix):
            importlib.import_module(name)
