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
from sepset.data.read.cells import split_labels, to_number
from sepset.data.read.delimited import text_lines
from sepset.data.read.labels import shows_order
from sepset.data.source import Declared, RawColumn, Source

_QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_WEIGHT = re.compile(r"(?<=[,\s}])\{([^{}]*)\}\Z")
WEIGHT_COLUMN = "row weight"


def read_arff(stream: IO[bytes], encoding: str | None) -> Source:
    warnings: list[Notice] = []
    stripped = enumerate(map(_without_comment, text_lines(stream, encoding, warnings)), 1)
    lines = ((number, line) for number, line in stripped if line)
    names, levels = _attributes(lines)
    known: list[dict[str, int]] = [{label: i for i, label in enumerate(own or ())} for own in levels]
    rows, weights = [], []
    for number, whole_line in lines:
        line, weight = _split_weight(whole_line, number)
        weights.append(weight)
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
    columns = list(map(_column, names, codes, map(list, known), levels))
    source = Source(names, columns, len(rows), tuple(warnings))
    return _with_weights(source, np.array(weights)) if set(weights) - {1} else source


def _without_comment(line: str) -> str:
    """Outside quotes, % starts a comment anywhere on a line."""
    if "%" in line and (kept := _BEFORE_COMMENT.match(line)):
        line = kept[0]
    return line.strip()


def _split_weight(line: str, number: int) -> tuple[str, float]:
    """A dense or a sparse row may end with its weight in braces."""
    if not (line.endswith("}") and (braces := _WEIGHT.search(line))):
        return line, 1.0
    if not (weight := to_number(braces[1].strip())) >= 0:
        raise InputError(f"Line {number:,} has the weight {braces[1][:40]!r}. Give a number, 0 or more.")
    return line[: braces.start()].rstrip().removesuffix(",").rstrip() or "{}", weight


def _with_weights(source: Source, weights: np.ndarray) -> Source:
    notice = Notice(
        "row-weights",
        f"The rows have weights, which are read as the column {WEIGHT_COLUMN!r} and used as survey weights.",
        f'If each is a number of cases, give counts="{WEIGHT_COLUMN}" or --counts "{WEIGHT_COLUMN}".',
        [WEIGHT_COLUMN],
    )
    return replace(
        source,
        names=[*source.names, WEIGHT_COLUMN],
        columns=[*source.columns, weights],
        warnings=(*source.warnings, notice),
        declared={WEIGHT_COLUMN: Declared(weights=True)},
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
    return replace(column, ordered=shows_order(levels))
