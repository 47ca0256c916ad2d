"""Writes a file that the user named, so that a failure such as a full disk leaves the previous file whole."""

import contextlib
import errno
import os
import secrets
import stat
from pathlib import Path

from .errors import UserError

# A file may be writable although its folder is not, or although it is a mount point, as in a container.
_CANNOT_REPLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.write(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except BrokenPipeError:
        raise  # A reader such as `head` has seen enough, which needs no message.
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """Returns whether the path is a pipe, a device, or the name of an open file, such as /dev/stdout or /dev/fd/3."""
    folder = os.path.realpath(os.path.dirname(path))
    return folder == "/dev" or folder.startswith("/proc/") or os.path.exists(path) and not os.path.isfile(path)


def _replace(target: Path, content: bytes) -> None:
    """Writes a draft beside the target, and renames it once it is complete."""
    # The name is hidden, so that neither cb_report nor the node exporter reads a draft that is half written.
    draft = target.with_name(f".cb-draft-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            _copy_permissions(target, file.fileno())
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # NFS and Lustre may report a full disk only here.
        draft.replace(target)
    except OSError as error:
        if error.errno not in _CANNOT_REPLACE or not target.is_file():
            raise
        _write_in_place(target, content)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _write_in_place(target: Path, content: bytes) -> None:
    """Reserves the space first, so that a full disk is noticed before the previous content is touched."""
    with open(os.open(target, os.O_WRONLY), "wb") as file:
        previous_size = os.fstat(file.fileno()).st_size
        try:
            if len(content) > previous_size:
                os.posix_fallocate(file.fileno(), previous_size, len(content) - previous_size)
        except OSError:
            file.truncate(previous_size)
            raise
        file.write(content)
        file.truncate()


def _copy_permissions(target: Path, draft: int) -> None:
    """Gives the draft the target's owner and mode. Raises PermissionError if the target is write-protected."""
    try:
        with open(os.open(target, os.O_WRONLY), "wb") as file:
            previous = os.fstat(file.fileno())
    except FileNotFoundError:
        return
    with contextlib.suppress(OSError):  # A user may set only their own groups, and only root may set the owner.
        os.fchown(draft, -1, previous.st_gid)
        os.fchown(draft, previous.st_uid, -1)
    os.fchmod(draft, stat.S_IMODE(previous.st_mode))
