from dataclasses import replace

import pytest

from bot.model.codec import Codec
from bot.model.serialization import Versioned, VersionedCodec
from bot.model.sheet import ITEMS, VALUES, Sheet
from rules.items import Item
from rules.values import Value

CODEC = Codec(Versioned[Sheet])
SHEET = Sheet(notes="Café").with_entries(VALUES, {"a": Value("A", 1), "b": Value("B", 2)})


@pytest.mark.parametrize(
    "edit_sheet",
    [
        lambda sheet: sheet,
        lambda sheet: replace(sheet, notes=""),
        lambda sheet: sheet.with_entries(VALUES, {**sheet.values, "a": Value("A", 5)}),
        lambda sheet: sheet.with_entries(VALUES, {"c": Value("C", 3), "b": sheet.values["b"]}),
        lambda sheet: sheet.with_entries(VALUES, {"a": sheet.values["b"]}),
        lambda sheet: sheet.with_entries(VALUES, {}),
        lambda sheet: sheet.with_entries(ITEMS, {"a": Item("A", 2)}),
    ],
)
def test_incremental_encoding_equals_full_encoding(edit_sheet):
    previous = CODEC.decode_json(SHEET.encode_json())
    sheet = edit_sheet(previous)
    assert sheet.encode_json(previous) == sheet.encode_json() == CODEC.encode_json(sheet)
    assert VersionedCodec(Sheet).decode_json(sheet.encode_json(previous)) == sheet
