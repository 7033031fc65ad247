"""Opening a saved result of either kind."""

from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath
from sepset._saved import read_saved


def load(path: FilePath) -> Any:
    """The Result or Blanket that `save` wrote to this JSON file."""
    saved = read_saved(path)
    try:
        return restore(saved)
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(
            f"{str(path)!r} is damaged or incomplete ({type(error).__name__}: {error}). Run the search again."
        ) from None


def restore(saved: dict[str, Any]) -> Any:
    if saved["kind"] == "blanket":
        from sepset.results.blanket import Blanket

        return Blanket._from_dict(saved)
    from sepset.results.result import Result

    return Result._from_dict(saved)
