"""A campaign's rows, prepared in one process and inserted in batches by another."""

import pickle
import secrets
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

from bot.model.batching import batch_by_size
from bot.model.change import Change
from bot.model.character import Character
from bot.model.entity_ref import derive_nonce
from bot.model.roll import Roll
from bot.model.serialization import StorageFormat
from bot.store import changes, characters, document_rows, roll_rows, schema
from bot.store.transaction import Row, Transaction

# A document is a tuple of its number, format and payload.
type Entity = Character | Change | Roll | tuple[int, StorageFormat[Any], Any]
type Batch = dict[str, list[Row]]

# Each batch is a separate commit, so that other users' commands can run between batches.
_BATCH_BYTES = 150_000
_ROW_OVERHEAD_BYTES = 150


def write_batches(file: IO[bytes], entities: Iterable[Entity]) -> None:
    """Convert `entities` to rows, and pickle them to `file` in size-limited batches.

    Each is compressed, because flushing a large temporary file delays database commits.
    """
    rows = chain.from_iterable(map(_iter_rows, entities))
    for table_rows in batch_by_size(rows, lambda pair: estimate_row_bytes(pair[1]), _BATCH_BYTES):
        batch: Batch = {}
        for table, row in table_rows:
            batch.setdefault(table, []).append(row)
        pickle.dump(zlib.compress(pickle.dumps(batch), level=1), file)
    pickle.dump(None, file)


def iter_batches(file: IO[bytes]) -> Iterator[Batch]:
    """Yield the batches that `write_batches` wrote to `file`."""
    while compressed_batch := pickle.load(file):
        yield pickle.loads(zlib.decompress(compressed_batch))


def insert_batch(tx: Transaction, campaign_id: int, batch: Batch) -> None:
    """Insert the rows of `batch` into the campaign, in foreign-key order."""
    for table in schema.metadata.sorted_tables:
        rows = batch.get(table.name, ())
        tx.insert_rows(table, [row | {"campaign_id": campaign_id} for row in rows])


def estimate_row_bytes(row: Row) -> int:
    """Return the length of the text in `row`, plus a constant for its other cells."""
    return _ROW_OVERHEAD_BYTES + sum(len(cell) for cell in row.values() if type(cell) is str)


def _iter_rows(entity: Entity) -> Iterator[tuple[str, Row]]:
    if isinstance(entity, Roll):
        yield (
            schema.rolls.name,
            roll_rows.serialize_roll(0, entity)
            | {"imported": True, "stamp": derive_nonce(secrets.randbits(32))},
        )
        for position, event in enumerate(entity.marks):
            yield schema.marks.name, roll_rows.serialize_event(0, entity.number, position, event)
    elif isinstance(entity, Character):
        yield schema.characters.name, characters.serialize_character(0, entity)
    elif isinstance(entity, Change):
        yield schema.changes.name, changes.serialize_change(0, entity)
    else:
        yield schema.documents.name, document_rows.serialize_document(0, *entity)
