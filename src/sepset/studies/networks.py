"""Finding the published networks in a user's folder."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from sepset._errors import InputError, quoted
from sepset._notice import Notice, emit

Read = TypeVar("Read")

_WHERE = "The bnlearn repository has them: https://www.bnlearn.com/bnrepository/"


def read_networks(
    folder: Path | None, names: Collection[str], extensions: Collection[str], read: Callable[[Path], Read]
) -> dict[str, Read]:
    """Read each NAME that has one of the extensions, the earlier ones preferred, and warn of the rest."""
    if folder is None:
        emit(
            [
                Notice(
                    "network-skipped",
                    f"Without --networks DIR, the parts on {quoted(names)} are skipped.",
                    _WHERE,
                )
            ]
        )
        return {}
    try:
        files = {name.lower(): name for name in sorted(os.listdir(folder.expanduser()))}
    except OSError as error:
        raise InputError(
            f"Cannot list {str(folder)!r}: {error.strerror}. Give --networks a folder of network files."
        ) from None
    found = {}
    for name in names:
        if present := [files[name + extension] for extension in extensions if name + extension in files]:
            found[name] = read(folder / present[0])
    if missing := [name for name in names if name not in found]:
        forms = " or ".join(f"NAME{extension}" for extension in extensions)
        finding = f"Skipping {quoted(missing)}: {str(folder)!r} has no {forms} for them."
        emit([Notice("network-skipped", finding, _WHERE)])
    return found
