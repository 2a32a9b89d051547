"""Decode an upload by its structure, and pass it to the parser of its format. Runs in a worker."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

from pydantic import ValidationError
from pydantic_core import from_json

from bot.features.characters import party_parser
from bot.features.imports.models import (
    SHEET_CODEC,
    ImportDocument,
    JsonDocument,
    PdfDocument,
    TextDocument,
    XmlDocument,
)
from bot.features.imports.text_classifier import is_stat_block
from bot.files import format_detection, text_encoding, workbook
from bot.files.spreadsheet import SpreadsheetSource
from bot.workers.serialization import Pickled, call_and_pickle
from rules import limits
from rules.refusal import Refusal, quote_user_text
from rules.value_lists import Vocabulary
lazy from bot.features.imports.importers.registry import IMPORTERS

_MAX_SHEET_BYTES = 2**20
_MAX_SHEET_PARTS = 2_000
_FORMAT_NAMES: Mapping[type, str] = frozendict(
    {JsonDocument: "JSON", XmlDocument: "XML", PdfDocument: "a PDF", TextDocument: "text"}
)


class ParserSettings(NamedTuple):
    """The vocabulary of the campaign's game, and the parsers of games' party columns."""

    vocabulary: Vocabulary
    cell_parsers: Mapping[str, Callable[[str], Any]]


def parse_import(
    settings: ParserSettings, source: SpreadsheetSource
) -> Pickled[list[party_parser.PartyRow]] | bytes:
    """Return the rows of a party spreadsheet, or else an `ImportedSheet` as JSON."""
    if (document := _decode_document(settings, source)) is None:
        return call_and_pickle(party_parser.parse_party, settings.cell_parsers, source)
    for importer in IMPORTERS:
        try:
            sheet = importer(document)
        except ValidationError as error:
            raise _build_field_error(error) from None
        if sheet:
            content = SHEET_CODEC.encode_json(sheet).encode()
            limits.require_condition(
                len(content) <= _MAX_SHEET_BYTES and sheet.part_count <= _MAX_SHEET_PARTS,
                "That character has far more data than a sheet can hold.",
            )
            return content
    raise Refusal(
        f"That file is {_FORMAT_NAMES[type(document)]}, but not a character in a format that "
        "Knackbot reads. `/help import` lists the formats."
    )


def detect_noun(
    settings: ParserSettings,
    detectors: Mapping[str, Callable[[SpreadsheetSource], bool]],
    source: SpreadsheetSource,
) -> str:
    """Return the key of the one of `detectors` that accepts `source`, or else "character"."""
    if _decode_document(settings, source) is not None:
        return "character"
    return next((noun for noun, detector in detectors.items() if detector(source)), "character")


def _decode_document(settings: ParserSettings, source: SpreadsheetSource) -> ImportDocument | None:
    """Return the document in `source`, or None if it is a spreadsheet."""
    if source.content.startswith(b"%PDF"):
        return PdfDocument(source.content)
    if workbook.is_workbook(source.content):
        return None
    text = text_encoding.decode_text(*source, allowed_formats=("JSON", "XML"))
    match format_detection.detect_text_format(text):
        case "JSON":
            return _parse_json(text)
        case "XML":
            return _parse_xml(text)
    if is_stat_block(text, settings.vocabulary.numeric):
        return TextDocument(text, settings.vocabulary)
    return None


def _parse_json(text: str) -> JsonDocument:
    limits.require_condition(
        text.lstrip().startswith(("{", "[")),
        "That file starts with a comment, which JSON does not allow. "
        "Remove the comment, or export the file again.",
    )
    try:
        return JsonDocument(from_json(text, allow_inf_nan=False))
    except ValueError as error:
        raise _build_syntax_error("JSON", error) from None


def _parse_xml(text: str) -> XmlDocument:
    if "<!ENTITY" in text:
        raise Refusal("That file is XML with entity declarations, which Knackbot does not read.")
    try:
        return XmlDocument(ElementTree.fromstring(text.lstrip()))
    except (ElementTree.ParseError, ValueError) as error:
        raise _build_syntax_error("XML", error) from None


def _build_syntax_error(format_name: str, error: Exception) -> Refusal:
    return Refusal(
        f"That file is {format_name}, but it is damaged or incomplete: "
        f"{quote_user_text(str(error))}. Export it again."
    )


def _build_field_error(error: ValidationError) -> Refusal:
    details = error.errors()[0]
    location = quote_user_text(".".join(map(str, details["loc"])))
    cause = "is missing" if details["type"] == "missing" else "has an unexpected value"
    return Refusal(f"That file is damaged: the field {location} {cause}. Export it again.")
