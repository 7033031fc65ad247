"""What every reader shares: a file's text, and errors that name the file and the line."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath

MOST_CHARACTERS = 100_000_000


class Malformed(InputError):
    """A fault in a file's content, raised where the file's name is not known."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name, and the line where known, before any refusal."""
    try:
        yield
    except InputError as error:
        line = f", line {error.line}" if isinstance(error, Malformed) and error.line else ""
        raise InputError(f"Cannot read {str(path)!r}{line}: {error}") from None
    except RecursionError:
        raise InputError(f"Cannot read {str(path)!r}: It is nested too deeply.") from None


def extension_of(path: FilePath) -> str:
    """The extension that names a file's format: in lower case, and before any .gz."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_text(path: FilePath, newline: str | None = None) -> str:
    """The text of a UTF-8 file, gzipped if its name says so. `newline` is as for `open`."""
    file = Path(path).expanduser()
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8-sig", newline=newline) as stream:
            text: str = stream.read(MOST_CHARACTERS + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Malformed("It is not a whole gzip file. Fetch it again, or drop .gz from its name.") from None
    except OSError as error:
        raise Malformed(f"{error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise Malformed("It is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > MOST_CHARACTERS:
        raise Malformed(f"It is longer than the limit of {MOST_CHARACTERS:,} characters.")
    if "\0" in text:
        raise Malformed("It is not UTF-8 text. Save it as UTF-8.")
    return text


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Malformed(f"It is not valid JSON ({error.msg}).", error.lineno) from None
    except ValueError:
        raise Malformed("It is not valid JSON (a number is too long).") from None


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def excerpt(text: str) -> str:
    """The start of a piece of the file, quoted for a message."""
    first = text.strip().partition("\n")[0]
    return repr(first if len(first) <= 40 else f"{first[:40]}...")
