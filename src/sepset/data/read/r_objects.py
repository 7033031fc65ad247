"""The objects in an R file, as rdata parses them. None is converted until it is asked for."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import rdata
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectInfo, RObjectType

NUMBERS = ("LGL", "INT", "REAL")


class RValue:
    """One R object. `kind` is R's name for its storage, such as "REAL", "STR" or "VEC" (a list)."""

    def __init__(self, parsed: RObject, encoding: str) -> None:
        self._parsed = parsed.referenced_object or parsed
        self._encoding = encoding
        self.kind: str = self._parsed.info.type.name

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        return dict(self._pairs(self._parsed.attributes))

    @property
    def classes(self) -> list[str]:
        return self.texts_of("class")

    @property
    def shape(self) -> tuple[int, ...]:
        """A matrix's or an array's dimensions, and () for anything else."""
        return tuple(map(int, self.numbers_of("dim")))

    @property
    def cells(self) -> Any:
        """A vector's cells as rdata holds them: an array, masked where whole numbers are NA, or a list."""
        return self._parsed.value

    def numbers(self) -> np.ndarray:
        numbers = np.ma.filled(np.ma.asarray(self.cells, np.float64), np.nan)
        return np.where(np.isnan(numbers), np.nan, numbers)  # R's NA is a NaN that NumPy would warn of

    def texts(self) -> list[str | None]:
        """A character vector's cells, with None for NA."""
        return list(map(self._text, self.cells))

    def numbers_of(self, attribute: str) -> list[float]:
        found = self.attributes.get(attribute)
        return found.numbers().tolist() if found and found.kind in NUMBERS else []

    def texts_of(self, attribute: str) -> list[str]:
        found = self.attributes.get(attribute)
        return found.names() if found else []

    def names(self) -> list[str]:
        """This vector as a list of names or levels, in which NA is one like any other."""
        return ["NA" if text is None else text for text in self.texts()] if self.kind == "STR" else []

    def members(self) -> list[tuple[str, "RValue"]]:
        """The name, or "", and the value of each thing in a list, a workspace or an S4 object."""
        if self.kind == "LIST":
            return list(self._pairs(self._parsed))
        if self.kind == "S4":
            return list(self.attributes.items())
        if self.kind != "VEC":
            return []
        names = self.texts_of("names") or ["" for _ in self.cells]
        return [(name, RValue(cell, self._encoding)) for name, cell in zip(names, self.cells)]

    def _pairs(self, link: RObject | None) -> Iterator[tuple[str, "RValue"]]:
        while link is not None and link.info.type is RObjectType.LIST:
            name = self._text((link.tag.referenced_object or link.tag).value) if link.tag else ""
            first, link = link.value
            yield name or "", RValue(first, self._encoding)

    def _text(self, parsed: RObject) -> str | None:
        if parsed.value is None:
            return None
        encoding = self._encoding
        if parsed.info.gp & CharFlags.UTF8.value:
            encoding = "utf-8"
        elif parsed.info.gp & CharFlags.LATIN1.value:
            encoding = "cp1252"  # as R itself reads what is marked as Latin-1
        return str(parsed.value.decode(encoding, "backslashreplace"))


def _sequence(state: RObject) -> tuple[RObjectInfo, np.ndarray]:
    """rdata's own drops the last two numbers of one that counts down, such as 10:1."""
    count, start, step = map(int, state.value)
    return RObjectInfo(RObjectType.INT, False, False, False, 0, 0), start + step * np.arange(count)


_COMPACT_FORMS = {
    **DEFAULT_ALTREP_MAP,
    b"compact_intseq": _sequence,
    b"wrap_list": DEFAULT_ALTREP_MAP[b"wrap_real"],
}


def parse_r(content: bytes, encoding: str | None) -> RValue:
    """`encoding` is for the text that R has not marked with one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that a file with no name is taken for an .rds
        try:
            parsed = rdata.parser.parse_data(content, altrep_constructor_dict=_COMPACT_FORMS)
        except (ValueError, NotImplementedError):
            from sepset.data.read.r_skipping import parse_skipping

            parsed = parse_skipping(content, _COMPACT_FORMS)
    return RValue(parsed.object, encoding or _python_name(parsed.extra.encoding))


def _python_name(encoding: str | None) -> str:
    """Files from before R 3.5 do not name their encoding, and R calls it "unknown" where it cannot tell."""
    return "utf-8" if encoding in (None, "unknown") else str(encoding)
