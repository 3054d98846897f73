"""Writing a file so that it is never seen, or left, half written."""

import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import BadInput, StorageError

# Windows takes these for devices, whatever follows a dot.
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|COM\d|LPT\d)(\.|$)", re.IGNORECASE)


def safe_name(name: str) -> str:
    """A file's or folder's name that starts with a ticker or an id, such as PRN or CON.DE."""
    return f"_{name}" if sys.platform == "win32" and _DEVICE.match(name) else name


def file_stamp(path: Path) -> tuple[int, ...]:
    """Changes when the file does. Empty if it cannot be had, which whoever reads it reports."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def write_text(path: Path, text: str, *, overwrite: bool = True) -> None:
    """Writes through a symbolic link to its target. Without `overwrite`, `path` must be new."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex[:8]}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        replaces = target.exists()
        # A file that its owner made private stays private, from its first byte.
        draft.touch(target.stat().st_mode & 0o777 if replaces else 0o666)
        with draft.open("w", encoding="utf-8", newline="") as stream:
            stream.write(text)
            if replaces:
                # Else a power cut could leave neither the old text nor the new.
                stream.flush()
                os.fsync(stream.fileno())
        if not overwrite:
            _claim(target)
        draft.replace(target)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns an OSError into an error that names `path` and the next step."""
    try:
        yield
    except OSError as error:
        raise _cannot_write(path, error) from None


def make_folder(path: Path) -> None:
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)


def _cannot_write(path: Path, error: OSError) -> StorageError:
    advice = "Free some space"
    if isinstance(error, PermissionError):
        # Windows denies the replacing of a file that is open, as in Excel.
        advice = "Close any program that has it open, check its permissions"
    return StorageError(
        f"Cannot write {path}: {error.strerror}. {advice}, or choose another folder."
    )


def _claim(path: Path) -> None:
    """Create the file exclusively, so that only one of two racing processes succeeds."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise BadInput(f"{path} exists. Choose another name, or ask to overwrite it.") from None
