"""Versioned serialization. A payload's kind and version determine how it is decoded."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Annotated, Any, override

from pydantic_core import PydanticSerializationError, core_schema, from_json, to_json

from bot.lazy_imports import import_registering_modules
from bot.model.codec import Codec, CorruptDataError
from bot.model.registry import Registry
from migrations.upgrades import upgrade_payload

FORMATS: Registry[StorageFormat[Any]] = Registry("stored kind")
_FORMATS_BY_CLASS: dict[type, StorageFormat[Any]] = {}


class StorageFormat[T]:
    """One kind of stored payload. A schema change needs a new version and an upgrade."""

    def __init__(self, kind: str, version: int, data_type: Any) -> None:
        FORMATS.register_value(kind, self)
        self.kind = kind
        self.version = version
        self.codec: Codec[T] = Codec(data_type)
        self.decode_cached = lru_cache(maxsize=64)(self.decode_payload)
        # The JSON of a current envelope, up to its payload.
        self.envelope_prefix = f'{{"kind":{to_json(kind).decode()},"version":{version},"data":'

    def decode_payload(self, version: int, text: str | bytes) -> T:
        """Decode `text`, upgrading it from `version`, or raise `CorruptDataError`."""
        if version != self.version:
            try:
                version, data = upgrade_payload(self.kind, version, from_json(text))
            except ValueError as error:
                raise CorruptDataError(str(error)) from None
            text = to_json(data)
        if version != self.version:
            raise CorruptDataError(f"this Knackbot cannot read version {version} of a {self.kind}")
        return self.codec.decode_json(text)

    def wrap_json(self, payload_json: str) -> str:
        """Return the JSON of the envelope that contains `payload_json`."""
        return f"{self.envelope_prefix}{payload_json}}}"

    def wrap_envelope(self, value: T) -> dict[str, Any]:
        """Return `value` as JSON-compatible data, with its kind and version."""
        data = self.codec.adapter.dump_python(value, mode="json", exclude_defaults=True)
        return {"kind": self.kind, "version": self.version, "data": data}


def register_stored[T](kind: str, version: int = 1) -> Callable[[type[T]], type[T]]:
    """Return a decorator that registers a dataclass's stored `kind` and `version`."""

    def register_class(data_type: type[T]) -> type[T]:
        _FORMATS_BY_CLASS[data_type] = StorageFormat(kind, version, data_type)
        return data_type

    return register_class


def get_format[T](data_type: type[T]) -> StorageFormat[T]:
    return _FORMATS_BY_CLASS[data_type]


def list_stored_classes(base_class: type) -> list[type[Any]]:
    """Return every stored subclass of `base_class`, sorted by kind."""
    import_registering_modules()
    return [FORMATS[kind].codec.data_type for kind in list_imported_kinds(base_class)]


def list_imported_kinds(base_class: type) -> tuple[str, ...]:
    """Return the sorted kinds of the subclasses of `base_class` that are imported so far.

    The result may be incomplete, so use it only to prefetch.
    """
    return _list_kinds(base_class, len(_FORMATS_BY_CLASS))


@cache
def _list_kinds(base_class: type, class_count: int) -> tuple[str, ...]:
    """`class_count` is in the cache key, so that a later registration is not missed."""
    # A copy, because another thread may be importing a module.
    stored_classes = [*_FORMATS_BY_CLASS]
    return tuple(
        sorted(
            get_format(stored_class).kind
            for stored_class in stored_classes
            if issubclass(stored_class, base_class)
        )
    )


def get_format_by_kind(kind: str) -> StorageFormat[Any]:
    """Return the format registered as `kind`, or raise `CorruptDataError`."""
    try:
        return FORMATS[kind]
    except KeyError:
        raise CorruptDataError(f"this Knackbot stores no {kind}") from None


def unwrap_envelope(envelope: Any) -> Any:
    """Decode the payload of `envelope`, or raise `CorruptDataError`."""
    storage_format, version, payload_json = parse_envelope(envelope)
    return storage_format.decode_payload(version, payload_json)


def parse_envelope(envelope: Any) -> tuple[StorageFormat[Any], int, bytes]:
    """Return the format, version and payload JSON of `envelope`, or raise `CorruptDataError`."""
    match envelope:
        case {"kind": str(kind), "version": int(version), "data": data, **rest} if not rest:
            try:
                return get_format_by_kind(kind), version, to_json(data)
            except PydanticSerializationError as error:
                raise CorruptDataError(str(error)) from None
    raise CorruptDataError("a body needs `kind`, `version` and `data`, and nothing else")


class _VersionedMarker:
    """Marks a field that is stored in its own envelope, and so may hold a subclass."""

    def __get_pydantic_core_schema__(
        self, expected_type: type, _: object
    ) -> core_schema.CoreSchema:
        def deserialize_field(envelope: Any) -> Any:
            if not isinstance(payload := unwrap_envelope(envelope), expected_type):
                raise CorruptDataError(f"a {envelope['kind']} is not allowed there")
            return payload

        serializer = core_schema.plain_serializer_function_ser_schema(
            lambda payload: _FORMATS_BY_CLASS[type(payload)].wrap_envelope(payload)
        )
        return core_schema.no_info_plain_validator_function(
            deserialize_field,
            json_schema_input_schema=core_schema.any_schema(),
            serialization=serializer,
        )


type Versioned[T] = Annotated[T, _VersionedMarker()]


class VersionedCodec[T](Codec[T]):
    """The codec of `Versioned[data_type]`. It parses a current payload once instead of twice."""

    def __init__(self, data_type: type[T]) -> None:
        super().__init__(Annotated[data_type, _VersionedMarker()])
        self._format = get_format(data_type)

    @override
    def decode_json(self, text: str | bytes) -> T:
        prefix = self._format.envelope_prefix
        if isinstance(text, str) and text.startswith(prefix):
            return self._format.codec.decode_json(text[len(prefix) : -1])
        return super().decode_json(text)
