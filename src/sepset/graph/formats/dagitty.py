"""DAGitty's text, such as `pdag { a -> b ; b -- c }`. It resembles DOT, but Graphviz cannot read it."""

import re
from itertools import count, islice, product
from typing import NamedTuple

from sepset._notice import emit
from sepset.graph.formats.edges import PAG, EdgeValues, as_text, drawn_edge, edges_of, selection_notices
from sepset.graph.formats.source import Malformed, excerpt, line_at
from sepset.graph.marks import Edge, selection_bias
from sepset.graph.named import NamedGraph

HOLDS = (PAG,)
START = re.compile(r"\s*+(?:strict\s+)?(dag|pdag|mag|pag|digraph|graph)\b", re.I)
MOST_EDGES = 2_000_000  # `{a b} -> {c d}` multiplies

_LATENT = {"latent", "l", "unobserved", "u"}
_PLAIN_SYMBOLS = ("->", "<-", "--", "<->")
_PAG_SYMBOLS = ("->", "<-", "<->", "@->", "<-@", "@-@")
_TOKEN = re.compile(
    r'"(?P<quoted>(?:\\"|[^"\n])*+)"|(?P<unclosed>".*)|(?P<word>[\w.]+)'
    r"|(?P<edge><->|@->|<-@|@-@|@--|--@|->|<-|--)|\S"
)


class _Token(NamedTuple):
    kind: str  # "name", "edge", "end", or the punctuation itself
    text: str
    position: int


def parse(text: str) -> NamedGraph:
    if not (start := START.match(text)):
        raise Malformed(f"DAGitty text starts with 'dag {{' or 'pdag {{', but this has {excerpt(text)}.")
    if start[1].lower() == "mag":
        raise Malformed("It is a MAG, which is one of the graphs that a PAG stands for. Give the PAG.")
    parser = _Parser(text, start.end(), is_pag=start[1].lower() == "pag")
    parser.accept("name")  # the graph's own
    nodes = parser.group()
    parser.expect("end", "the end of the file")
    emit(selection_notices(parser.selected))
    if parser.is_pag:
        return NamedGraph(nodes, edges=parser.edges, pag=True, latent=parser.latent)
    edges, causes = _with_hidden_causes(parser.edges, set(nodes))
    return NamedGraph([*nodes, *causes], edges=edges, latent=[*parser.latent, *causes])


def _with_hidden_causes(edges: list[Edge], taken: set[str]) -> tuple[list[Edge], list[str]]:
    """Outside a PAG, a <-> b is short for a latent node that causes both, and a -> b may stand beside it."""
    plain = [edge for edge in edges if edge[2] != "<->"]
    pairs = sorted({(min(a, b), max(a, b)) for a, b, kind in edges if kind == "<->"})
    free_names = (name for number in count(1) if (name := f"U{number}") not in taken)
    causes = list(islice(free_names, len(pairs)))
    plain += [(cause, end, "->") for cause, pair in zip(causes, pairs) for end in pair]
    return plain, causes


class _Parser:
    def __init__(self, text: str, start: int, is_pag: bool) -> None:
        self.text, self.is_pag = text, is_pag
        self.edges: list[Edge] = []
        self.latent: list[str] = []
        self.selected: list[str] = []
        tokens = [_token(match) for match in _TOKEN.finditer(text, start)]
        self.waiting = [_Token("end", "", len(text.rstrip())), *reversed(tokens)]

    def accept(self, kind: str) -> _Token | None:
        return self.waiting.pop() if self.waiting[-1].kind == kind else None

    def expect(self, kind: str, description: str) -> _Token:
        if token := self.accept(kind):
            return token
        token = self.waiting[-1]
        found = "the end of the file" if token.kind == "end" else excerpt(token.text)
        raise Malformed(f"Expected {description}, but found {found}.", line_at(self.text, token.position))

    def group(self) -> list[str]:
        """`{ statements }`; returns the nodes that it names."""
        self.expect("{", "'{'")
        nodes: list[str] = []
        while not self.accept("}"):
            if not self.accept(";"):
                nodes += self.statement()
        return list(dict.fromkeys(nodes))

    def statement(self) -> list[str]:
        """A setting, a node, or a chain of edges."""
        left = self.operand()
        if self.accept("="):
            self.expect("name", "a value")
            return []
        if left == ["graph"] and self.waiting[-1].kind == "[":  # more settings
            left = []
        nodes = list(left)
        is_chain = self.waiting[-1].kind == "edge"
        while mark := self.accept("edge"):
            right = self.operand()
            self.join(left, mark, right)
            nodes += right
            left = right
        roles = self.attribute_names()
        if roles & _LATENT and not is_chain:
            self.latent += nodes
        if "selected" in roles and not is_chain:
            self.selected += nodes
        return nodes

    def attribute_names(self) -> set[str]:
        """The names in a list such as `[latent, pos="1,2"]`, if one comes next."""
        names: set[str] = set()
        if not self.accept("["):
            return names
        is_value = False
        while self.waiting[-1].kind in ("name", "=", ",", ";", "-"):
            token = self.waiting.pop()
            if token.kind == "name" and not is_value:
                names.add(token.text)
            is_value = token.kind in ("=", "-")
        self.expect("]", "']'")
        return names

    def operand(self) -> list[str]:
        return self.group() if self.waiting[-1].kind == "{" else [self.expect("name", "a name").text]

    def join(self, left: list[str], mark: _Token, right: list[str]) -> None:
        if len(self.edges) + len(left) * len(right) > MOST_EDGES:
            raise Malformed(f"It passes the limit of {MOST_EDGES:,} edges.")
        for a, b in product(left, right):
            if mark.text not in (_PAG_SYMBOLS if self.is_pag else _PLAIN_SYMBOLS):
                raise Malformed(self.fault(a, mark.text, b), line_at(self.text, mark.position))
            self.edges.append(drawn_edge(a, mark.text, b))

    def fault(self, a: str, symbol: str, b: str) -> str:
        if self.is_pag:
            return selection_bias(a, b, symbol)
        return (
            f"The edge {a!r} {symbol} {b!r} has a circle, which only a PAG can hold. "
            "Start with 'pag {' if this is one."
        )


def _token(match: re.Match[str]) -> _Token:
    if match.lastgroup in ("quoted", "word"):
        return _Token("name", match[match.lastgroup].replace('\\"', '"'), match.start())
    return _Token(match.lastgroup or match[0], match[0], match.start())


def render(graph: NamedGraph, values: EdgeValues) -> str:
    keyword = "pag" if graph.is_pag else "pdag" if graph.undirected else "dag"
    lines = [keyword + " {"]
    for name in graph.nodes:
        lines.append(f"{_written(name)} [latent]" if name in graph.latent else _written(name))
    for a, b, kind, own in edges_of(graph, values):
        texts = {key: re.sub(r'["\\\0-\x1f\x7f]', " ", as_text(value)) for key, value in own.items()}
        attributes = ",".join(f'{key}="{text}"' for key, text in texts.items())
        line = f"{_written(a)} {kind.replace('o', '@')} {_written(b)}"
        lines.append(f"{line} [{attributes}]" if attributes else line)
    return "\n".join([*lines, "}\n"])


def _written(name: str) -> str:
    return name if re.fullmatch(r"[0-9A-Za-z_.]+", name) else '"' + name.replace('"', '\\"') + '"'


def name_fault(name: str) -> str | None:
    if re.search("[\0-\x1f\x7f]", name):
        return "a line break or a control character"
    if name.endswith("\\"):
        return "a backslash at its end"
    return "the spelling of a keyword" if name in ("graph", "node") else None
