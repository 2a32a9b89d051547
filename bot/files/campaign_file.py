"""The versioned JSON format of a campaign export, written and read as a stream."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import ijson
from pydantic_core import PydanticSerializationError, to_json

from bot.files.temp_files import encode_in_chunks, is_gzipped, write_temp_file
from bot.model.caller import User
from bot.model.campaign import HouseRules
from bot.model.change import Change
from bot.model.character import Character
from bot.model.codec import Codec, CorruptDataError
from bot.model.roll import Roll
from bot.model.serialization import Versioned
from migrations.upgrades import InvalidPayloadError, upgrade_payload
from rules.refusal import Refusal, quote_user_text
from rules.value_type import value_type

FORMAT = "knackbot campaign"
VERSION = 3


@value_type
class CampaignHeader:
    """A campaign's own fields. `active` pairs each user id with a character number."""

    name: str
    gms: tuple[User, ...]
    rules: Versioned[HouseRules]
    scene: int
    last_roll: int
    last_change: int
    last_character: int
    last_document: int
    active: tuple[tuple[int, int], ...]


@value_type
class DocumentEntry:
    """A document or a campaign-scoped section. `body` is a versioned envelope."""

    number: int
    body: dict[str, Any]


_HEADER_CODEC: Codec[CampaignHeader] = Codec(CampaignHeader)
PART_CODECS: Mapping[str, Codec[Any]] = frozendict(
    {
        "characters": Codec(Character),
        "papers": Codec(DocumentEntry),
        "changes": Codec(Change),
        "rolls": Codec(Roll),
    }
)


def write_campaign_file(
    header: CampaignHeader,
    parts: Mapping[str, Iterable[str]],
    compression_threshold: int | None = None,
) -> IO[bytes]:
    """Return the export file. Each entry in `parts` is JSON that `PART_CODECS` can decode."""
    return write_temp_file(
        encode_in_chunks(_iter_json_fragments(header, parts)), compression_threshold
    )


def _iter_json_fragments(
    header: CampaignHeader, parts: Mapping[str, Iterable[str]]
) -> Iterator[str]:
    counts = dict.fromkeys(PART_CODECS, 0)
    yield (
        f'{{"format": "{FORMAT}", "version": {VERSION},\n"campaign": '
        f"{_HEADER_CODEC.encode_json(header)}"
    )
    for name in PART_CODECS:
        yield f',\n"{name}": ['
        for entry in parts[name]:
            yield f"{',' if counts[name] else ''}\n{entry}"
            counts[name] += 1
        yield "\n]"
    yield f',\n"counts": {json.dumps(counts)}}}\n'


def validate_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refusal(
            f"A campaign file can be {max_bytes // 2**20:,} MB at most, unpacked. "
            "The bot's host can raise that for `knackbot import`."
        )


def decompress_to_utf8(source: IO[bytes], target: io.BufferedIOBase, max_bytes: int) -> None:
    """Write `source` to `target` as UTF-8, whether it is gzipped or in another UTF encoding."""
    try:
        stream = gzip.GzipFile(mode="rb", fileobj=source) if is_gzipped(source) else source
        with io.TextIOWrapper(stream, json.detect_encoding(_peek_prefix(stream))) as text:
            while chunk := text.read(2**20):
                target.write(chunk.encode())
                validate_size(target.tell(), max_bytes)
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise Refusal("That file is cut short or damaged: it does not unpack.") from None
    except UnicodeError:
        raise Refusal("That is not a campaign file: it is not text.") from None
    if not target.tell():
        raise Refusal("That file is empty.")


def _peek_prefix(file: IO[bytes] | gzip.GzipFile) -> bytes:
    prefix = file.read(4)
    file.seek(0)
    return prefix


class CampaignFileReader:
    """Reads a decompressed campaign file one part at a time, and validates each entry."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file
        if self._read_first_item("format") != FORMAT:
            raise Refusal("That is not a campaign file. `/campaign export` makes one.")
        version = self._read_first_item("version")
        if type(version) is not int or version < 1:
            raise Refusal(
                "That campaign file's `version` is missing, or is not a plain integer above 0."
            )
        if version > VERSION:
            raise Refusal(
                f"That campaign file is version {version}, from a newer Knackbot. "
                f"This one reads up to version {VERSION}."
            )
        self._version = version
        self.header: CampaignHeader = self._upgrade_and_decode(
            "campaign", _HEADER_CODEC, self._read_first_item("campaign"), "the campaign"
        )
        # Parsing to the end of the file verifies that it is not truncated.
        self._counts = next(iter([*self._iter_items("counts")]), None)

    def iter_part(self, name: str) -> Iterator[Any]:
        """Yield the entries of part `name`, and then verify their count."""
        count = 0
        for count, item in enumerate(self._iter_items(f"{name}.item"), start=1):
            yield self._upgrade_and_decode(
                name, PART_CODECS[name], item, f"entry {count} of the {name}"
            )
        if not isinstance(self._counts, dict) or self._counts.get(name) != count:
            raise build_corrupt_file_error(
                f"the {name}", "they do not match the count at the end of the file"
            )

    def _upgrade_and_decode(self, part: str, codec: Codec[Any], item: Any, location: str) -> Any:
        try:
            _, item = upgrade_payload(f"file {part}", self._version, item)
        except InvalidPayloadError as error:
            raise build_corrupt_file_error(location, quote_user_text(str(error))) from None
        return _decode_item(codec, item, location)

    def _read_first_item(self, key: str) -> Any:
        return next(self._iter_items(key), None)

    def _iter_items(self, prefix: str) -> Iterator[Any]:
        self._file.seek(0)
        try:
            yield from ijson.items(self._file, prefix, use_float=True)
        except (ijson.JSONError, UnicodeError, OverflowError) as error:
            # The rest of the parser's message is an excerpt of the file.
            detail = str(error).partition("\n")[0].rpartition("error: ")[2].rstrip(".")
            cause = (
                "cut short"
                if "premature" in detail
                else f"not valid JSON: {quote_user_text(detail)}"
            )
            raise Refusal(
                f"That campaign file cannot be read: it is {cause}. "
                "Upload an unedited file from `/campaign export`."
            ) from None


def build_corrupt_file_error(location: str, cause: str) -> Refusal:
    return Refusal(
        f"That campaign file is damaged, in {location}: {cause.rstrip('.')}. Nothing was imported."
    )


def _decode_item(codec: Codec[Any], item: Any, location: str) -> Any:
    try:
        text = to_json(item)
        if b"\\u0000" in text.replace(b"\\\\", b""):
            raise build_corrupt_file_error(location, "it contains a null character")
        return codec.decode_json(text)
    except (PydanticSerializationError, CorruptDataError) as error:
        raise build_corrupt_file_error(location, quote_user_text(str(error))) from None
