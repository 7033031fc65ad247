"""Weka's ARFF: declared attributes, and then rows that the csv module can split.

SciPy's reader refuses string attributes, accents, and quotes that the first row does not have.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.limits import check_size
from sepset.data.read.cells import split_labels
from sepset.data.read.delimited import text_lines
from sepset.data.source import RawColumn, Source

_QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)


def read_arff(stream: IO[bytes], encoding: str | None) -> Source:
    warnings: list[Notice] = []
    stripped = enumerate(map(str.strip, text_lines(stream, encoding, warnings)), 1)
    lines = ((number, line) for number, line in stripped if line and line[0] != "%")
    names, levels = _attributes(lines)
    known: list[dict[str, int]] = [{label: i for i, label in enumerate(own or ())} for own in levels]
    rows = []
    for number, line in lines:
        cells = _sparse(line, levels) if line[0] == "{" else _cells(line)
        if len(cells) != len(names):
            raise InputError(
                f"Line {number:,} does not have one value for each of its {len(names):,} attributes. "
                "Correct it, or get a whole copy."
            )
        rows.append(
            [-1 if cell == "?" else own.setdefault(cell, len(own)) for own, cell in zip(known, cells)]
        )
        check_size(len(rows), len(names))
    codes = np.array(rows, np.int32).reshape(-1, len(names)).T
    return Source(
        names, list(map(_column, names, codes, map(list, known), levels)), len(rows), tuple(warnings)
    )


def _attributes(lines: Iterator[tuple[int, str]]) -> tuple[list[str], list[list[str] | None]]:
    """Each attribute's name, and its levels if it is nominal."""
    names: list[str] = []
    levels: list[list[str] | None] = []
    for _, line in lines:
        if line.lower().startswith("@data") and names:
            return names, levels
        if match := _ATTRIBUTE.fullmatch(line):
            name, kind = match.groups()
            if kind.lower().startswith("relational"):
                raise InputError(f"Attribute {name} is a table of its own. Save it without that attribute.")
            names.append(_cells(name)[0] if name[0] in "'\"" else name)
            levels.append(_cells(kind[1 : kind.rfind("}")]) if kind.startswith("{") else None)
    raise EOFError("it has no attributes, or no @data line")


def _cells(text: str) -> list[str]:
    quote = next(iter(re.findall(r"""(?:^|[,\t])\s*(['"])""", text)), "'")
    delimiter = "," if "," in text else "\t"
    row = csv.reader([text], delimiter=delimiter, quotechar=quote, escapechar="\\", skipinitialspace=True)
    return [cell.strip() for cell in next(row)]


def _sparse(line: str, levels: list[list[str] | None]) -> list[str]:
    """A row such as {1 yes, 4 2.5}. What it leaves out is 0, or the first level."""
    if not line.endswith("}"):
        return []
    cells = [own[0] if own else "0" for own in levels]
    for position, cell in re.findall(rf"(\d+)\s+({_QUOTED}|[^,}}]+)", line):
        cells[int(position)] = _cells(cell)[0]
    return cells


def _column(name: str, codes: np.ndarray, labels: list[str], levels: list[str] | None) -> RawColumn:
    column = split_labels(codes, labels, declared=levels is not None)
    if levels is None:
        return column if column.words or column.numbers is None else column.numbers
    if strays := labels[len(set(levels)) :]:
        raise InputError(
            f"Attribute {name!r} holds {strays[0][:40]!r}, which it does not declare. Correct it."
        )
    return replace(column, ordered=True)
