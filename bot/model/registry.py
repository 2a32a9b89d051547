"""A mapping that modules fill as they are imported, and that is complete whenever it is read."""

from collections.abc import Iterator, Mapping
from typing import override

from bot.lazy_imports import import_registering_modules


class Registry[V](Mapping[str, V]):
    """Values by key. `key_noun` names a key in the error for a duplicate.

    Imports are lazy, so any iteration first imports every module that may register a value. So
    does a lookup that still misses after importing the `models` modules, which register most keys.
    Iteration is sorted by key, so that import order has no effect.
    """

    def __init__(self, key_noun: str) -> None:
        self._key_noun = key_noun
        self._values: dict[str, V] = {}

    def register_value(self, key: str, value: V) -> None:
        """Add `value`, or raise `TypeError` if `key` has another."""
        if self._values.setdefault(key, value) is not value:
            raise TypeError(f"duplicate {self._key_noun} {key!r}")

    @override
    def __getitem__(self, key: str) -> V:
        if key not in self._values:
            import_registering_modules(".models")
        if key not in self._values:
            import_registering_modules()
        return self._values[key]

    @override
    def __iter__(self) -> Iterator[str]:
        import_registering_modules()
        return iter(sorted(self._values))

    @override
    def __len__(self) -> int:
        import_registering_modules()
        return len(self._values)
