"""The format of data between the bot and a worker: a pickle, followed by its open files."""

import io
import pickle
import tempfile
from collections.abc import Callable
from typing import IO, Any, cast, override

from rules.value_type import value_type

_CHUNK_BYTES = 2**20


@value_type
class Pickled[T]:
    """A pickled worker result that is forwarded without being unpickled.

    Unpickling a large result would block the bot's event loop.
    """

    data: bytes

    def load_value(self) -> T:
        content: T = pickle.loads(self.data)
        return content


def call_and_pickle[T](function: Callable[..., T], *args: Any, **kwargs: Any) -> Pickled[T]:
    return Pickled(pickle.dumps(function(*args, **kwargs)))


def write_payload(content: object, target: IO[bytes]) -> None:
    """Pickle `content` to `target`, followed by the bytes of each open file in it."""
    files: list[IO[bytes]] = []

    class FilePickler(pickle.Pickler):
        """Replaces each open file with its size."""

        @override
        def persistent_id(self, value: object) -> int | None:
            if not isinstance(value, io.IOBase):
                return None
            files.append(cast(IO[bytes], value))
            return value.seek(0, io.SEEK_END)

        @override
        def reducer_override(self, value: object) -> Any:
            # Pickle would pass `args` to the exception's `__init__`, whose signature may differ.
            if isinstance(value, Exception):
                return _rebuild_exception, (type(value), value.args), vars(value)
            return NotImplemented

    FilePickler(body := io.BytesIO()).dump(content)
    pickle.dump(body.getvalue(), target)
    for file in files:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            target.write(chunk)
    target.flush()


def _rebuild_exception(exception_type: type[Exception], args: tuple[object, ...]) -> Exception:
    return exception_type.__new__(exception_type, *args)


def read_payload(source: IO[bytes]) -> Any:
    """Reverse `write_payload`. Each file becomes a temporary file that the caller closes."""

    class FileUnpickler(pickle.Unpickler):
        """Reads the files in the order in which they were written."""

        @override
        def persistent_load(self, size: int) -> IO[bytes]:
            file = tempfile.SpooledTemporaryFile(_CHUNK_BYTES)  # noqa: SIM115
            for start in range(0, size, _CHUNK_BYTES):
                file.write(source.read(min(_CHUNK_BYTES, size - start)))
            file.seek(0)
            return file

    return FileUnpickler(io.BytesIO(pickle.load(source))).load()
