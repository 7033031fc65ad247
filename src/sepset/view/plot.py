"""Charts drawn as SVG, PNG or PDF, by Matplotlib."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sepset._errors import printable
from sepset.view.chart import Chart, Estimate, Intervals, Response, Scale
from sepset.view.chart_words import interval_words, signed
from sepset.view.drawing import Drawing
from sepset.view.style import GREY, INK, SIGNS, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

# In inches.
_WIDTH, _ROW_HEIGHT, _LINE_HEIGHT, _RESPONSE_HEIGHT, _AXIS_HEIGHT = 8.5, 0.46, 0.2, 3.2, 0.75
_DOTS_PER_INCH = 160
_LABEL_LENGTH, _NOTE_LENGTH, _TITLE_LENGTH, _FOOTNOTE_LENGTH = 38, 54, 80, 125  # characters to a line
_BLUE, _RULE = SIGNS["+"][1], "#dde3ea"
# Matplotlib's own font lacks Chinese, Japanese and Korean, which these bring on the common systems.
_WIDE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_STYLE = {
    "text.parse_math": False,  # or a name with two dollar signs would be read as a formula
    "svg.fonttype": "none",
    "svg.hashsalt": "sepset",
    "pdf.fonttype": 42,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
}
_UNDATED: dict[str, dict[str, None]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}


class Plot(Drawing):
    """Estimates with their intervals. A notebook shows it, and `save` writes it."""

    def __init__(self, charts: Sequence[Chart]) -> None:
        self._charts = charts

    def __repr__(self) -> str:
        return f"<Plot: {printable(self._charts[0].title)}>"

    def _render(self, extension: str) -> bytes:
        import matplotlib.style
        from matplotlib.figure import Figure
        from matplotlib.font_manager import get_font_names

        fonts = ["sans-serif", *(name for name in _WIDE_FONTS if name in get_font_names())]
        heights = list(map(_height, self._charts))
        file = io.BytesIO()
        with matplotlib.style.context(["default", _STYLE, {"font.family": fonts}]), warnings.catch_warnings():
            if extension == ".svg":  # which is lettered with its reader's fonts
                warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure((_WIDTH, sum(heights)), layout="constrained")
            parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)
            for part, chart in zip(parts.flat, self._charts):
                _draw(part, chart)
            figure.savefig(file, format=extension[1:], dpi=_DOTS_PER_INCH, metadata=_UNDATED[extension])
        return file.getvalue()


def _height(chart: Chart) -> float:
    words = _wrapped(chart.title, _TITLE_LENGTH) + "\n" + _wrapped(chart.note, _FOOTNOTE_LENGTH)
    body = _ROW_HEIGHT * len(chart.rows) if isinstance(chart, Intervals) else _RESPONSE_HEIGHT
    return body + _AXIS_HEIGHT + _LINE_HEIGHT * len(words.splitlines())


def _draw(part: "SubFigure", chart: Chart) -> None:
    part.suptitle(_wrapped(chart.title, _TITLE_LENGTH), x=0.01, ha="left", size=11, weight="bold")
    if chart.note:
        part.supxlabel(_wrapped(chart.note, _FOOTNOTE_LENGTH), x=0.01, ha="left", size=8, color=GREY)
    axes = part.subplots()
    axes.tick_params(length=0)
    axes.set_axisbelow(True)
    if isinstance(chart, Intervals):
        _intervals(axes, chart)
    else:
        _response(axes, chart)


def _intervals(axes: "Axes", chart: Intervals) -> None:
    scale = chart.scale
    axes.set_xticks(list(scale.ticks), scale.ticks.values())
    axes.set(xlim=scale[:2], ylim=(len(chart.rows) - 0.5, -0.5), yticks=[])
    axes.set_xlabel(_wrapped(chart.axis, _TITLE_LENGTH - 20))
    axes.grid(axis="x", color=_RULE)
    axes.axvline(0, color=GREY, linewidth=1)
    labels = shortened([row.label for row in chart.rows], _LABEL_LENGTH)
    notes = shortened([row.note for row in chart.rows], _NOTE_LENGTH)
    for y, row in enumerate(chart.rows):
        estimate = row.estimate
        _interval(axes, y, estimate, scale)
        fill = "white" if row.hollow else estimate.colour
        axes.plot(estimate.value, y, "o", color=estimate.colour, markerfacecolor=fill, markeredgewidth=1.5)
        _beside(axes, y, "left", labels[row.label], notes[row.note])
        _beside(axes, y, "right", signed(estimate), interval_words(estimate))


def _interval(axes: "Axes", y: int, estimate: Estimate, scale: Scale) -> None:
    if not estimate.has_interval:
        return
    look: dict[str, Any] = {"color": estimate.colour, "clip_on": False}
    axes.plot([scale.clipped(estimate.low), scale.clipped(estimate.high)], [y, y], linewidth=2, **look)
    if estimate.low < scale.low:
        axes.plot(scale.low, y, "<", **look)
    if estimate.high > scale.high:
        axes.plot(scale.high, y, ">", **look)


def _beside(axes: "Axes", y: int, side: str, words: str, under: str) -> None:
    x, offset, alignment = (0, -10, "right") if side == "left" else (1, 10, "left")
    place: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
    axes.annotate(words, (x, y), (offset, 2 if under else -3), ha=alignment, weight="bold", **place)
    if under:
        axes.annotate(under, (x, y), (offset, -9), ha=alignment, size=8, color=GREY, **place)


def _response(axes: "Axes", chart: Response) -> None:
    across, up = chart.time_scale, chart.scale
    times = {tick: label for tick, label in across.ticks.items() if tick >= 0}
    values, lows, highs = zip(*chart.estimates)
    axes.fill_between(chart.times, lows, highs, color=_BLUE, alpha=0.18)
    axes.plot(chart.times, values, "o-", color=_BLUE, markersize=4)
    axes.axhline(0, color=GREY, linewidth=1)
    if chart.level:
        axes.axhline(chart.level[1], color=INK, linestyle="--", linewidth=1, label=printable(chart.level[0]))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderpad=0)
    if chart.before:
        time, check = chart.before
        times[time] = "before"
        axes.plot([time, time], [check.low, check.high], color=_BLUE, linewidth=2)
        axes.plot(time, check.value, "o", color=_BLUE, markerfacecolor="white", markeredgewidth=1.5)
    axes.set_xticks(list(times), times.values())
    axes.set_yticks(list(up.ticks), up.ticks.values())
    axes.set(xlim=across[:2], ylim=up[:2], xlabel=printable(chart.time_axis))
    axes.set_ylabel(_wrapped(chart.axis, _NOTE_LENGTH))
    axes.grid(axis="y", color=_RULE)


def _wrapped(words: str, length: int) -> str:
    return textwrap.fill(printable(words), length, max_lines=6, placeholder="…")
