"""Temporary files for downloads, with streaming gzip compression."""

import gzip
import io
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import IO

from bot.model.batching import batch_by_size

BUFFER_BYTES = 2**20
_COMPRESSION_LEVEL = 5
_GZIP_SIGNATURE = b"\x1f\x8b"


def create_temp_file() -> IO[bytes]:
    """Return a spooled temporary file. The code that sends it must close it."""
    return tempfile.SpooledTemporaryFile(BUFFER_BYTES)


def is_gzipped(file: IO[bytes]) -> bool:
    file.seek(0)
    prefix = file.read(len(_GZIP_SIGNATURE))
    file.seek(0)
    return prefix == _GZIP_SIGNATURE


def compress_if_large(
    name: str, file: IO[bytes], compression_threshold: int
) -> tuple[str, IO[bytes]]:
    """Return the name and file, gzipped if it is larger than `compression_threshold` bytes.

    A file that is already gzipped only gains the `.gz` suffix.
    """
    if not is_gzipped(file):
        if file.seek(0, io.SEEK_END) <= compression_threshold:
            return name, file
        file = write_temp_file(drain_file(file), compression_threshold=0)
    return f"{name}.gz", file


def write_temp_file(chunks: Iterable[bytes], compression_threshold: int | None) -> IO[bytes]:
    """Write `chunks` to a temporary file, gzipped if over `compression_threshold` bytes.

    Compression happens during the write, because heavy disk I/O delays database commits.
    """
    uncompressed_file, remaining_chunks = create_temp_file(), iter(chunks)
    for chunk in remaining_chunks:
        uncompressed_file.write(chunk)
        if compression_threshold is not None and uncompressed_file.tell() > compression_threshold:
            return _compress_chunks(chain(drain_file(uncompressed_file), remaining_chunks))
    return uncompressed_file


def _compress_chunks(chunks: Iterable[bytes]) -> IO[bytes]:
    """Compress each chunk in a thread while the next is produced. zlib releases the GIL."""
    compressed_file = create_temp_file()
    with (
        gzip.GzipFile("", "wb", _COMPRESSION_LEVEL, compressed_file, mtime=0) as gzip_file,
        ThreadPoolExecutor(1) as executor,
    ):
        pending_write = executor.submit(gzip_file.write, b"")
        for chunk in chunks:
            pending_write.result()
            pending_write = executor.submit(gzip_file.write, chunk)
        pending_write.result()
    return compressed_file


def drain_file(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the decompressed content of `file` in chunks, and then close it."""
    with file:
        source = gzip.GzipFile(mode="rb", fileobj=file) if is_gzipped(file) else file
        yield from iter(partial(source.read, BUFFER_BYTES), b"")


def encode_in_chunks(lines: Iterable[str]) -> Iterator[bytes]:
    """Join and encode `lines` in large chunks, which compress much faster than single lines."""
    return ("".join(batch).encode() for batch in batch_by_size(lines, len, BUFFER_BYTES))
