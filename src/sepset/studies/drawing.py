"""What the studies' figures share: a plain style, readable axes, and SVG that is the same on every run."""

import functools
import io
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colours, which stay apart under colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, GRAY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#666666"

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "sepset",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 5,
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
}


def as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    """Make a function that draws a figure return its SVG, whatever the user's matplotlib settings."""

    @functools.wraps(draw)
    def render(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        text = io.StringIO()
        with matplotlib.style.context(["default", _STYLE]):
            figure = draw(*args, **kwargs)
            figure.savefig(text, format="svg", facecolor="white", metadata={"Date": None, "Creator": None})
        return "\n".join(line.strip() for line in text.getvalue().splitlines()) + "\n"

    return render


def panels(rows: int, columns: int, width: float, height: float, **options: Any) -> tuple[Figure, Any]:
    """A figure and its grid of axes. Sizes are in inches."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def log_scale(axes: Any, side: str, ticks: Iterable[float] | None = None) -> None:
    """Make "x" or "y" logarithmic, with plain numbers. Call it once the data are drawn."""
    axes.set(**{f"{side}scale": "log"})
    axis = getattr(axes, f"{side}axis")
    if ticks is None:
        low, high = axis.get_view_interval()
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 4, 5, 7)
        axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    else:
        axis.set_ticks(sorted(set(ticks)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_locator(NullLocator())
    axis.set_minor_formatter(NullFormatter())


def legend_below(figure: Figure) -> None:
    """One legend for all the panels."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=len(entries))
