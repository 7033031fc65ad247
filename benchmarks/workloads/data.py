"""Where the public data are. They belong to others, so they are not in the repository."""

import os
from pathlib import Path

_BESIDE_THE_PROJECT = Path(__file__).resolve().parents[3] / "shared"


def data_folder() -> Path:
    """The folder `data` in SEPSET_BENCHMARK_DATA, which a benchmark's `--data` sets. It may not exist."""
    return Path(os.environ.get("SEPSET_BENCHMARK_DATA", _BESIDE_THE_PROJECT)) / "data"
