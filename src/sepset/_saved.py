"""The envelope of a saved result."""

import json
from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath, read_bytes
from sepset._version import __version__

FORMAT_VERSION = 3


def envelope(kind: str) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "kind": kind, "sepset_version": __version__}


def read_saved(path: FilePath) -> dict[str, Any]:
    content = read_bytes(path)
    try:
        saved = json.loads(content)
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict) or not isinstance(saved.get("format_version"), int):
        raise InputError(
            f"{str(path)!r} is not a saved result. Make one with `sepset discover FILE -o r.json`."
        )
    if not 1 <= saved["format_version"] <= FORMAT_VERSION:
        raise InputError(
            f"{str(path)!r} has format version {saved['format_version']}, and this release reads "
            f"up to version {FORMAT_VERSION}. Upgrade sepset."
        )
    return saved
