"""The answer to one question, such as an effect, as a page, a notebook's cell or a picture file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from string import Template
from typing import NamedTuple

from sepset._errors import InputError
from sepset._files import FilePath, check_writable, write_atomically
from sepset._version import __version__
from sepset.view.chart import Chart
from sepset.view.chart_html import chart_html
from sepset.view.drawing import PICTURE_EXTENSIONS, Drawing
from sepset.view.markup import asset, items, legend, name_cell, symbols, text
from sepset.view.picture import Picture
from sepset.view.plot import Plot
from sepset.view.scene import Scene

_EXTENSIONS = (".html", *PICTURE_EXTENSIONS)
_LEAST_READABLE = 0.7  # pixels to a point; a wider picture scrolls


class Listing(NamedTuple):
    """A table of words. Its first column says what each row is about."""

    heading: str
    note: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Sheet:
    """Every field is plain text, which is escaped here."""

    kind: str  # over the title
    title: str
    paragraphs: Sequence[str]  # the answer comes first
    charts: Sequence[Chart] = ()
    scene: Scene | None = None
    listings: Sequence[Listing] = ()
    warnings: Sequence[str] = ()

    def draw(self) -> Drawing:
        if self.scene:
            return Picture(self.scene)
        if not self.charts:
            raise InputError(f"There is no estimate to plot, so write .html instead. {self.paragraphs[0]}")
        return Plot(self.charts)

    def save(self, path: FilePath) -> None:
        if check_sheet_path(path) == ".html":
            write_atomically(path, self._page())
        else:
            self.draw().save(path)

    def cell(self) -> str:
        """With no script, and with styles that reach nothing else in the notebook."""
        picture = f'<div class="drawing">{Picture(self.scene)._svg()}</div>' if self.scene else ""
        style = asset("findings.css") + asset("charts.css")
        return f'<div class="sepset in-notebook"><style>{style}</style>{self._body(picture)}</div>'

    def _page(self) -> str:
        picture = ""
        if self.scene:
            drawn = Picture(self.scene)
            least = f"--least-width: {_LEAST_READABLE * drawn._layout.width:.0f}px"
            picture = (
                f'{symbols()}<div class="drawing" style="{least}">{drawn._svg(legend=False)}</div>'
                f'<div class="legend">{legend(self.scene.legend)}</div>'
            )
        return Template(asset("sheet.html")).substitute(
            kind=text(self.kind),
            title=text(self.title),
            style="".join(map(asset, ("findings.css", "charts.css", "page.css"))),
            body=self._body(picture),
            version=__version__,
        )

    def _body(self, picture: str) -> str:
        lead, *rest = ("\n".join(map(text, each.splitlines())) for each in self.paragraphs)
        parts = [f'<p class="lead said">{lead}</p>', *map(chart_html, self.charts), picture]
        parts += [f'<p class="said">{paragraph}</p>' for paragraph in rest]
        if self.warnings:
            parts += ["<h4>What to doubt</h4>", items(map(text, self.warnings), "warnings")]
        return "".join([*parts, *map(_listing, self.listings)])


def check_sheet_path(path: FilePath) -> str:
    """Refuse a path that a sheet could not be written to, and return its extension."""
    extension = PurePath(path).suffix.lower()
    if extension not in _EXTENSIONS:
        raise InputError(f"Cannot write {str(path)!r}: use one of {', '.join(_EXTENSIONS)}.")
    check_writable(path)
    return extension


def _listing(listing: Listing) -> str:
    if not listing.rows:
        return ""
    heads = "".join(f"<th>{text(header)}</th>" for header in listing.headers)
    head = f"<thead><tr>{heads}</tr></thead>" if len(listing.headers) > 1 else ""
    rows = []
    for first, *others in listing.rows:
        cells = (
            f'<td data-caption="{text(header)}">{text(words)}</td>'
            for header, words in zip(listing.headers[1:], others)
        )
        rows.append(f"<tr>{name_cell(first)}{''.join(cells)}</tr>")
    return (
        f'<h4>{text(listing.heading)}</h4><p class="quiet">{text(listing.note)}</p><div class="listing">'
        f"<table>{head}<tbody>{''.join(rows)}</tbody></table></div>"
    )
