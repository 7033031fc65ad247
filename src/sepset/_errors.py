"""The error that users meet, and the wording that messages share."""

import difflib
import numbers
from collections.abc import Collection, Iterable, Sequence


class InputError(ValueError):
    """Bad input. The message names the file, column or option, and the remedy."""


def printable(text: str) -> str:
    """Escape control characters, so that a user's text cannot drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(names: Iterable[object], most: int | None = None) -> str:
    """List names for a message, cut short after `most` of them."""
    shown = [repr(str(name)) for name in names]
    if most is not None and len(shown) > most:
        return f"{', '.join(shown[:most])} and {len(shown) - most:,} more"
    return ", ".join(shown)


def format_p(p_value: float) -> str:
    return "p < 1e-300" if p_value < 1e-300 else f"p = {p_value:.3g}"


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def unknown(kind: str, name: object, known: Collection[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    hint = f"Did you mean {folded[nearest[0]]!r}?" if nearest else f"Choose from {quoted(known, 12)}."
    return InputError(f"Unknown {kind} {str(name)!r}. {hint}")


def whole_number(option: str, value: object, least: int) -> int:
    """Return an option's value, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{option} must be a whole number of at least {least}, not {value!r}.")
    return int(value)
