"""Reads a path that the user named, which may be a pipe, a device or far too large."""

import contextlib
import gzip
import io
import os
import select
import stat
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

from .errors import UserError

_GZIP_MAGIC = b"\x1f\x8b"
# A named pipe's writer may start a moment after its reader.
_WRITER_WAIT_S = 1
_CHUNK_BYTES = 1 << 20


def open_input(path: str | os.PathLike[str]) -> io.BufferedReader:
    # A plain open() would wait for ever at a pipe that has no writer.
    file = open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))
    mode = os.fstat(file.fileno()).st_mode
    ready = not stat.S_ISFIFO(mode) or select.select([file], [], [], _WRITER_WAIT_S)[0]
    os.set_blocking(file.fileno(), True)
    if (stat.S_ISCHR(mode) or stat.S_ISBLK(mode)) and not file.isatty():
        problem = "a device, not a file"
    elif not ready and not file.peek(1):
        problem = "nothing writes to this pipe"
    else:
        return file
    file.close()
    raise UserError(f"{path}: {problem}")


@contextlib.contextmanager
def open_unpacked(path: str) -> Iterator[BinaryIO]:
    """Opens a file like open_input, and unpacks it if it is gzipped, whatever its name."""
    with open_input(path) as file:
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(_GZIP_MAGIC) else file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{path}: damaged: gzip cannot unpack it: {error}") from None


def read_rest(file: BinaryIO, max_mib: int, start: bytes = b"") -> bytearray:
    """Returns `start`, which was read already, and the rest of the file. Raises UserError beyond `max_mib`."""
    data, file_size = bytearray(start), os.fstat(file.fileno()).st_size
    while max(file_size, len(data)) <= max_mib << 20:
        if not (chunk := file.read(_CHUNK_BYTES)):
            return data
        data += chunk
    raise UserError(f"{file.name}: larger than {max_mib} MiB")


def as_text(data: bytearray, errors: str = "strict") -> str:
    """Decodes UTF-8, drops a byte-order mark, and turns CRLF and CR into LF."""
    return data.decode("utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")
