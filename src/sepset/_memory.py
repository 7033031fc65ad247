"""Refusing a run that cannot fit, before it starts."""

from sepset._errors import InputError

_ALWAYS_FITS = 1 << 28


def require_memory(size: float, job: str, remedy: str) -> None:
    if size <= _ALWAYS_FITS:
        return
    import psutil

    if size > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{job} needs about {size / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
