"""Saying that a job will be slow, before it starts."""

from sepset._notice import Notice, emit

LONG_SECONDS = 600


def warn_if_slow(seconds: float, job: str, remedy: str) -> bool:
    """`seconds` is a rough estimate from a count of the work. Return whether it warned."""
    if seconds <= LONG_SECONDS:
        return False
    finding = f"{job} may take {_in_words(seconds)}."
    emit([Notice("slow", finding, remedy, values={"seconds": float(seconds)})])
    return True


def _in_words(seconds: float) -> str:
    if seconds < 2 * 3600:
        return f"about {round(seconds / 60, -1):.0f} minutes"
    return f"about {seconds / 3600:.0f} hours" if seconds < 48 * 3600 else "days or more"
