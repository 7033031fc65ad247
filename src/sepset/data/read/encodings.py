"""The encoding that a user names."""

from sepset._errors import InputError

NAME_ENCODING = "Name its encoding with read_table's encoding= or --encoding."


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, TypeError):
        raise InputError(f"Unknown encoding {encoding!r}. Give one such as utf-8 or cp1252.") from None
