"""The blanket study's figures, each drawn from the tables saved beside it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sepset.studies.drawing import BLUE, GRAY, GREEN, ORANGE, as_svg, legend_below, log_scale, panels

_METHODS = {
    "IAMB": (ORANGE, "^", "-"),
    "PCMB": (GREEN, "D", "-"),
    "IPC-MB": (BLUE, "o", "--"),  # dashed, since it often lies on PCMB's line
    "PC": (GRAY, "s", ":"),
}
_ACCURACY = {"precision": "Precision", "recall": "Recall", "distance": "Distance (0 is perfect)"}
_COSTS = {"tests": "Tests", "passes": "Data passes", "seconds": "CPU seconds"}
_MEASURES = _ACCURACY | _COSTS
_BAR = 0.2


@as_svg
def alarm(means: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 3, 11, 6.4)
    for axes, measure in zip(grid.flat, _MEASURES):
        _lines(axes, means, "rows", measure)
    figure.suptitle("Alarm: means for one target's blanket")
    legend_below(figure)
    return figure


@as_svg
def growth(means: pd.DataFrame) -> Figure:
    figure, grid = panels(1, 3, 11, 3.8)
    for axes, measure in zip(grid.flat, _COSTS):
        _lines(axes, means, "nodes", measure)
    figure.suptitle(f"Random networks at {means['rows'].max():,} rows: means for one target's blanket")
    legend_below(figure)
    return figure


@as_svg
def networks(means: pd.DataFrame) -> Figure:
    figure, grid = panels(2, 3, 11, 6.4)
    wide = means.pivot(index=["nodes", "network"], columns="method")
    places = np.arange(len(wide))
    for axes, measure in zip(grid.flat, _MEASURES):
        for name in _METHODS:
            _bars(axes, places, wide[measure, name], name)
        axes.set_xticks(places, [f"{network}\n{nodes} nodes" for nodes, network in wide.index])
        if measure in _COSTS:
            axes.set_ylim(max(means[measure].min() / 3, 1e-4), 1.5 * means[measure].max())
        _label(axes, measure)
    figure.suptitle(f"At {means['rows'].max():,} rows: means for one target's blanket")
    legend_below(figure)
    return figure


@as_svg
def set_sizes(table: pd.DataFrame) -> Figure:
    groups = table.groupby("rows")
    figure, (row,) = panels(1, len(groups), 11, 3.6, sharey=True)
    for axes, (rows, shares) in zip(row, groups):
        for name, bars in shares.groupby("method", sort=False):
            _bars(axes, bars["set_size"], 100 * bars["share"], name)
        axes.set(title=f"Alarm, {rows:,} rows", xlabel="Variables conditioned on")
        axes.set(xticks=range(shares["set_size"].max() + 1), ylim=(100 * table["share"].min() / 3, 100))
        log_scale(axes, "y")
    row[0].set_ylabel("Per cent of the method's tests (log scale)")
    legend_below(figure)
    return figure


def _lines(axes: Any, means: pd.DataFrame, across: str, measure: str) -> None:
    for name, line in means.groupby("method", sort=False):
        color, marker, dashes = _METHODS[name]
        axes.plot(line[across], line[measure], color=color, marker=marker, ls=dashes, label=name)
    axes.set_xlabel(f"{across.capitalize()} (log scale)")
    log_scale(axes, "x", means[across])
    _label(axes, measure)


def _bars(axes: Any, places: Any, heights: pd.Series, name: str) -> None:
    offset = (list(_METHODS).index(name) - 1.5) * _BAR
    axes.bar(places + offset, heights, _BAR, color=_METHODS[name][0], label=name)
    axes.grid(False, axis="x")


def _label(axes: Any, measure: str) -> None:
    axes.set_ylabel(f"{_MEASURES[measure]} (log scale)" if measure in _COSTS else _MEASURES[measure])
    if measure in _COSTS:
        log_scale(axes, "y")
