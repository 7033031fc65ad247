"""Why a column takes no part."""

from enum import StrEnum
from typing import NamedTuple

from sepset.data.limits import MAX_LEVELS


class Aside(StrEnum):
    """Why a column is set aside. The values stay the same in later releases."""

    EMPTY = "empty"
    CONSTANT = "constant"
    TICK_BOX = "tick-box"
    DATE = "date"
    OTHER = "other"
    IDENTIFIER = "identifier"
    MANY_LEVELS = "many-levels"
    PAST_LIMIT = "past-limit"
    MOSTLY_MISSING = "mostly-missing"
    COPY = "copy"
    DROPPED = "dropped"
    NOT_CHOSEN = "not-chosen"
    ROLE = "role"  # it describes the rows, as their counts or their time do
    BACKGROUND = "background"  # a role explains it fully, as a person's year of birth in a panel
    UNRECORDED = "unrecorded"  # formats 1 and 2 saved only the note


class Unusability(NamedTuple):
    code: str  # of the notice
    phrase: str  # it completes "it is ..."
    remedy: str = ""


_KEEP = "To keep such a column, give its type with types= or --type."

UNUSABLE = {
    Aside.EMPTY: Unusability("empty-column", "empty"),
    Aside.CONSTANT: Unusability("constant-column", "constant"),
    Aside.TICK_BOX: Unusability(
        "tick-box-column",
        "constant but for its blanks",
        "If a blank is an answer, as in a tick box, make the column a category with types= or --type.",
    ),
    Aside.DATE: Unusability(
        "date-column",
        "a date or a time",
        "If the rows are a series, name it with time= or --time. To use it as a variable, turn it into a "
        "number, such as the hour or the days elapsed.",
    ),
    Aside.OTHER: Unusability("unusable-column", "neither numbers nor categories"),
    Aside.IDENTIFIER: Unusability("identifier-column", "an identifier or a row number", _KEEP),
    Aside.MANY_LEVELS: Unusability(
        "thin-levels-column", "text with too few rows per level", f"Merge rare levels. {_KEEP}"
    ),
    Aside.PAST_LIMIT: Unusability(
        "too-many-levels-column", f"past the limit of {MAX_LEVELS:,} levels", "Merge rare levels."
    ),
    Aside.MOSTLY_MISSING: Unusability("mostly-missing-column", "mostly missing", _KEEP),
}
