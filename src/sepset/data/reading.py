"""Files become a Source."""

from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath
from sepset.data.frames import from_memory
from sepset.data.source import Source


def read_source(path: FilePath, **options: Any) -> Source:
    import pandas as pd

    try:
        return from_memory(
            pd.read_csv(path, sep=None, engine="python", keep_default_na=False, na_values=[""])
        )
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}. Check the path.") from None
