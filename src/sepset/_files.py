"""Whole-file reading and atomic writing, with errors that name the file."""

import os
import uuid
from pathlib import Path

from sepset._errors import InputError

FilePath = str | os.PathLike[str]
_LONGEST_NAME = 255


def read_bytes(path: FilePath) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}. Check the path.") from None


def check_writable(path: FilePath) -> Path:
    """Refuse a path that could not be written, before any work is spent on it."""
    target = Path(path).expanduser().resolve()
    if len(os.fsencode(target.name)) > _LONGEST_NAME:
        raise InputError(f"Cannot write {str(path)!r}: the name is too long. Choose a shorter one.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {str(path)!r}: its folder does not exist. Create it first.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {str(path)!r}: it is a folder or a device. Give a file name.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {str(path)!r}: its folder is read-only. Choose another.")
    return target


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Replace `path` in one step, so that a failure leaves the old file whole."""
    target = check_writable(path)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror}. Choose another path.") from None
    finally:
        draft.unlink(missing_ok=True)
