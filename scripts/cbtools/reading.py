"""Reading a path that the user named, which may be a pipe, a device or far too large."""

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
_WRITER_WAIT_S = 1
_PIECE_BYTES = 1 << 20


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
    """As open_input, but through gzip if the file is gzipped, whatever its name."""
    with open_input(path) as file:
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(_GZIP_MAGIC) else file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{path}: damaged: gzip cannot unpack it: {error}") from None


def read_rest(file: BinaryIO, most_mib: int, start: bytes = b"") -> bytearray:
    """`start` is what has been read already."""
    data, stated = bytearray(start), os.fstat(file.fileno()).st_size
    while max(stated, len(data)) <= most_mib << 20:
        if not (piece := file.read(_PIECE_BYTES)):
            return data
        data += piece
    raise UserError(f"{file.name}: larger than {most_mib} MiB")


def as_text(data: bytearray, errors: str = "strict") -> str:
    """Without a byte-order mark, and with one kind of line end."""
    return data.decode("utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")
