"""The envelope of a saved result, and how arrays are packed inside it."""

import base64
import json
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset._files import FilePath, read_bytes
from sepset._version import __version__

FORMAT_VERSION = 1


def envelope(kind: str) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "kind": kind, "sepset_version": __version__}


def to_json(saved: dict[str, Any]) -> str:
    """One top-level key per line: short enough to read, and without a line per number."""
    lines = [f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in saved.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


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
    if saved["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{str(path)!r} has format version {saved['format_version']}, and this release reads "
            f"version {FORMAT_VERSION}. Upgrade sepset."
        )
    return saved


def pack(values: np.ndarray, dtype: str) -> str:
    """Base64 of the values as `dtype`. Unlike JSON's numbers it is compact and holds NaN and -inf."""
    return base64.b64encode(np.ascontiguousarray(values, dtype).tobytes()).decode()


def unpack(text: str, dtype: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text, validate=True), dtype)
