"""The Bayesian Interchange Format, as bnlearn, pgmpy, pyAgrum and JavaBayes write it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sepset._errors import quoted, unknown
from sepset.graph.formats.source import Malformed, excerpt, line_at
from sepset.graph.graph import Graph, find_cycle
from sepset.graph.network import Network

MOST_CELLS = 50_000_000  # over all tables; a `default` row can describe a huge one in a few bytes
ROUNDING = 0.02  # how far from 1 a row's printed probabilities may sum

_IGNORED = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.S)
_NAME = re.compile(r'"([^"\n]*)"|([^\s,|"]+)')
_SPACE = re.compile(r"\s*")
_OPEN = re.compile(r'(network|variable|probability)\b((?:"[^"\n]*"|[^{};"])*+)\{')
_STATEMENT = re.compile(r'((?:[^;{}"]++|"[^"\n]*"|\{[^{};]*\})*+);')
_PROPERTY = re.compile(r"property\b")
_TYPE = re.compile(r"type\s+discrete\s*\[\s*([0-9]{1,9})\s*\]\s*\{(.*)\}\s*", re.S)
_ROW = re.compile(r"(?:(table|default)\b|\(((?:[^()]++|\([^()]*\))*+)\))(.*)", re.S)


@dataclass(frozen=True)
class _Piece:
    text: str
    start: int  # where it starts in the file


class _Fault(Exception):
    """A reason, and the piece of the file that it concerns."""


def parse_network(text: str) -> Network:
    text = _IGNORED.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
    try:
        return _network(list(_blocks(text)))
    except _Fault as fault:
        reason, piece = fault.args
        raise Malformed(reason, line_at(text, piece.start)) from None


def parse(text: str) -> Graph:
    return parse_network(text).graph


def _blocks(text: str) -> Iterator[tuple[str, _Piece, list[_Piece]]]:
    """Each `keyword heading { statement; ... }`, without its properties."""

    def after_space(position: int) -> int:
        space = _SPACE.match(text, position)
        return space.end() if space else position

    def expected(what: str, position: int) -> _Fault:
        found = excerpt(text[position : position + 80]) if position < len(text) else "the end of the file"
        return _Fault(f"Expected {what}, but found {found}.", _Piece("", min(position, len(text.rstrip()))))

    position = after_space(0)
    while position < len(text):
        if not (opening := _OPEN.match(text, position)):
            raise expected("a BIF 'network', 'variable' or 'probability' block", position)
        statements = []
        position = after_space(opening.end())
        while not text.startswith("}", position):
            if not (statement := _STATEMENT.match(text, position)):
                raise expected("'}' or a statement that ends with ';'", position)
            if statement[1] and not _PROPERTY.match(statement[1]):
                statements.append(_Piece(statement[1], position))
            position = after_space(statement.end())
        yield opening[1], _Piece(opening[2].strip(), opening.start()), statements
        position = after_space(position + 1)


def _names(text: str) -> tuple[str, ...]:
    return tuple(in_quotes or bare for in_quotes, bare in _NAME.findall(text))


def _separated(text: str) -> tuple[str, ...]:
    """pgmpy puts no quotes round a name with spaces, so only commas and bars part its names."""
    return tuple(name.strip().strip('"') for name in re.split("[,|]", text) if name.strip())


def _counted(text: str, count: int) -> tuple[str, ...]:
    """The names, read whichever way gives as many as there must be."""
    names = _names(text)
    return spaced if len(names) != count and len(spaced := _separated(text)) == count else names


def _network(blocks: list[tuple[str, _Piece, list[_Piece]]]) -> Network:
    levels: dict[str, tuple[str, ...]] = {}
    headings: dict[str, _Piece] = {}
    for keyword, heading, statements in blocks:
        if keyword == "network" and statements:
            raise _Fault("A 'network' block holds only properties. Close it with '}'.", statements[0])
        if keyword == "variable":
            if len(names := _counted(heading.text, 1)) != 1:
                raise _Fault("A variable takes one name. Put a name with commas in quotes.", heading)
            if names[0] in levels:
                raise _Fault(f"The variable {names[0]!r} is declared twice. Keep one.", heading)
            levels[names[0]], headings[names[0]] = _levels(heading, statements), heading
    if not levels:
        raise Malformed("It declares no variables, so it is no BIF network.")

    parents: dict[str, tuple[str, ...]] = {}
    tables: dict[str, np.ndarray] = {}
    cells = 0
    for keyword, heading, statements in blocks:
        if keyword == "probability":
            family = _family(heading, levels)
            name = family[-1]
            if name in tables:
                raise _Fault(f"{name!r} has two 'probability' blocks. Keep one.", heading)
            cells += math.prod(len(levels[member]) for member in family)
            if cells > MOST_CELLS or len(family) > 32:
                raise _Fault(f"The tables pass the limit of {MOST_CELLS:,} cells or 31 parents.", heading)
            parents[name], headings[name] = family[:-1], heading
            tables[name] = _table(heading, statements, {member: levels[member] for member in family})
    for name in levels:
        if name not in tables:
            raise _Fault(f"{name!r} has no 'probability' block. Add one.", headings[name])
    arrows = [(parent, name) for name in levels for parent in parents[name]]
    if cycle := find_cycle(arrows):
        path = " -> ".join(map(repr, cycle))
        raise _Fault(f"The arrows form a cycle: {path}. Remove one.", headings[cycle[0]])
    return Network(Graph(levels, arrows), levels, parents, tables)


def _levels(heading: _Piece, statements: list[_Piece]) -> tuple[str, ...]:
    if len(statements) != 1 or not (declared := _TYPE.fullmatch(statements[0].text)):
        piece = statements[-1] if statements else heading
        raise _Fault("A variable takes one line such as 'type discrete [ 2 ] { yes, no };'.", piece)
    levels = _counted(declared[2], int(declared[1]))
    if not levels or not len(levels) == len(set(levels)) == int(declared[1]):
        raise _Fault(
            f"Expected {declared[1]} different levels, but found {quoted(levels, 8)}.", statements[0]
        )
    return levels


def _family(heading: _Piece, levels: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    """The parents, then the variable itself."""
    names = _separated(heading.text[1:-1])
    if not levels.keys() >= set(names):
        names = _names(heading.text[1:-1])
    if not (names and heading.text.startswith("(") and heading.text.endswith(")")):
        raise _Fault("Write the heading as 'probability ( child | parent, parent )'.", heading)
    for name in names:
        if name not in levels:
            raise _Fault(str(unknown("variable", name, levels)), heading)
    if len(set(names)) < len(names):
        raise _Fault("The heading names a variable twice. Keep one.", heading)
    return (*names[1:], names[0])


def _table(heading: _Piece, statements: list[_Piece], family: dict[str, tuple[str, ...]]) -> np.ndarray:
    *parents, name = family
    size = len(family[name])
    table = np.full([len(levels) for levels in family.values()], np.nan)
    codes = {parent: {level: i for i, level in enumerate(family[parent])} for parent in parents}
    default = None
    for statement in statements:
        if not (row := _ROW.fullmatch(statement.text)):
            raise _Fault(f"Expected a row of probabilities, but found {excerpt(statement.text)}.", statement)
        if row[1] == "default":
            default = _probabilities(statement, row[3], size, 1)[0]
            continue
        part = table if row[1] else table[_row_index(statement, _counted(row[2], len(codes)), codes)]
        if not np.isnan(part).all():
            raise _Fault(f"These probabilities of {name!r} were given already. Keep one row.", statement)
        part[...] = _probabilities(statement, row[3], size, part.size // size).reshape(part.shape)
    absent = np.isnan(table[..., 0])
    if default is not None:
        table[absent] = default
    elif absent.any():
        case = [family[parent][i] for parent, i in zip(parents, np.argwhere(absent)[0])]
        what = f"row for ({quoted(case)})" if case else "probabilities"
        raise _Fault(f"The table of {name!r} has no {what}. Complete it.", heading)
    return table


def _row_index(statement: _Piece, case: tuple[str, ...], codes: dict[str, dict[str, int]]) -> tuple[int, ...]:
    if len(case) != len(codes):
        raise _Fault(
            f"Expected one level for each of {len(codes)} parents, but found {len(case)}.", statement
        )
    for (parent, known), level in zip(codes.items(), case):
        if level not in known:
            raise _Fault(f"For {parent!r}: {unknown('level', level, known)}", statement)
    return tuple(known[level] for known, level in zip(codes.values(), case))


def _probabilities(statement: _Piece, text: str, size: int, rows: int) -> np.ndarray:
    """`rows` by `size`. In a flat `table` the variable's own level changes slowest."""
    try:
        values = np.array([float(word) for word in text.replace(",", " ").split()])
    except ValueError:
        raise _Fault("Expected only numbers up to the next ';'.", statement) from None
    if len(values) != size * rows:
        raise _Fault(f"Expected {size * rows} probabilities, but found {len(values)}.", statement)
    values = values.reshape(size, rows).T
    totals = values.sum(axis=1, keepdims=True)
    if not (values.min() >= 0 and np.abs(totals - 1).max() <= ROUNDING):
        raise _Fault("Probabilities must be at least 0 and sum to 1.", statement)
    return values / totals
