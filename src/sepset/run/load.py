"""`load`: from a saved file back to a Result or a Blanket. It needs no numba."""

from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath
from sepset._saved import read_saved
from sepset.results.opening import Saved, restored_blanket, restored_graph
from sepset.run.blanket import Blanket
from sepset.run.result import Result
from sepset.view.membership import REMARKS
from sepset.view.reasons import ARROW_REASONS


def load(path: FilePath) -> Any:
    """The `Result` or `Blanket` that `save` wrote to a JSON file, in this release or an earlier one."""
    saved = read_saved(path)
    try:
        return _restored(saved)
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(
            f"{str(path)!r} is damaged or incomplete ({type(error).__name__}: {error}). Run the search again."
        ) from None


def _restored(saved: Saved) -> Result | Blanket:
    found: Result | Blanket
    if saved["kind"] == "blanket":
        found = restored_blanket(Blanket, saved)
        unknown = {why for why, _ in found._remarks.values()} - REMARKS.keys()
    else:
        found = restored_graph(Result, saved)
        unknown = {rule for rule, _ in found._reasons.values()} - ARROW_REASONS.keys()
    if unknown:
        raise ValueError(f"it gives the unknown reason {min(unknown)!r}")
    return found
