"""The decorator for immutable dataclasses."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from typing import Any, dataclass_transform, overload


@overload
def value_type[T](cls: type[T], /) -> type[T]: ...
@overload
def value_type[T](*, slots: bool = True, kw_only: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_type(cls: Any = None, /, *, slots: bool = True, kw_only: bool = False) -> Any:
    """Make `cls` a hashable dataclass whose immutability the type checker enforces.

    `dataclass(frozen=True)` takes twice as long to instantiate a class, and three times as long to
    define one, because it compiles six methods for each. This compiles only `__init__`.
    """
    if cls is None:
        return partial(value_type, slots=slots, kw_only=kw_only)
    cls = dataclass(cls, slots=slots, kw_only=kw_only, eq=False, repr=False)
    compared_names = [class_field.name for class_field in fields(cls) if class_field.compare]
    get_key = attrgetter(*compared_names) if compared_names else lambda _: ()

    def is_equal(self: object, other: object) -> Any:
        return get_key(self) == get_key(other) if type(other) is type(self) else NotImplemented

    cls.__eq__ = is_equal
    cls.__hash__ = lambda self: hash(get_key(self))
    cls.__repr__ = _format_fields
    return cls


def _format_fields(instance: Any) -> str:
    arguments = (
        f"{class_field.name}={getattr(instance, class_field.name)!r}"
        for class_field in fields(instance)
        if class_field.repr
    )
    return f"{type(instance).__qualname__}({', '.join(arguments)})"
