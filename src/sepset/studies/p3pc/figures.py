"""The P3PC study's figures, each drawn from the table saved beside it."""

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sepset.studies.drawing import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    PURPLE,
    RED,
    as_svg,
    legend_below,
    log_scale,
    panels,
)
from sepset.studies.p3pc import theory

_METHODS = {
    "PC-stable": (GRAY, "s"),
    "P3PC": (BLUE, "o"),
    "P3PC with re-check": (ORANGE, "D"),
    "peel": (GREEN, "^"),
    "refine": (PURPLE, "v"),
}
_MEASURES = {"tests": "Tests", "errors": "Errors (structural\nHamming distance)", "seconds": "CPU seconds"}


@as_svg
def networks(table: pd.DataFrame) -> Figure:
    figure, ((counts, shares),) = panels(1, 2, 10, 1.6 + 0.36 * len(table), sharey=True)
    places = np.arange(len(table))
    bars = {"PC-stable": "pc_tests", "P3PC": "p3pc_tests", "peel": "peel_tests"}
    for offset, (name, column) in zip((-0.27, 0, 0.27), bars.items()):
        counts.barh(places + offset, table[column], 0.27, color=_METHODS[name][0], label=name)
    counts.set(xlabel="Tests (log scale)", title="Tests of the oracle", xlim=(100, None))
    counts.set_yticks(places, table["network"])
    counts.invert_yaxis()
    counts.grid(False, axis="y")
    spread = table["ratio"] - table["ratio_5th"], table["ratio_95th"] - table["ratio"]
    label = "Our median, and 5th to 95th percentile"
    shares.errorbar(table["ratio"], places, xerr=spread, fmt="o", color=BLUE, capsize=3, label=label)
    shares.plot(table["paper_ratio"], places, "|", color=RED, ms=15, mew=1.5, zorder=3, label="The paper")
    shares.set(xlabel="P3PC's tests / PC's tests (log scale)", title="Table 1's ratio")
    log_scale(counts, "x")
    log_scale(shares, "x")
    legend_below(figure)
    return figure


@as_svg
def random_dags(runs: pd.DataFrame, medians: pd.DataFrame) -> Figure:
    figure, ((counts, shares),) = panels(1, 2, 10, 4.6)
    for color, (nodes, rows) in zip((ORANGE, GREEN, PURPLE), runs.groupby("nodes")):
        counts.plot(rows["pc_tests"], rows["p3pc_tests"], "s", ms=2.5, mew=0, color=color)
        line = medians[medians["nodes"] == nodes]
        shares.plot(line["edges_per_node"], line["ratio"], "o-", color=color, label=f"{nodes} nodes")
        shares.plot(line["edges_per_node"], line["peel_ratio"], "^:", color=color)
    ends = runs["pc_tests"].min(), runs["pc_tests"].max()
    counts.plot(ends, ends, color=BLUE, label="Slope 1: no gain")
    counts.set(xlabel="PC's tests (log scale)", ylabel="P3PC's tests (log scale)")
    counts.set_title(f"{len(runs):,} Erdős–Rényi DAGs")
    log_scale(counts, "x")
    log_scale(counts, "y")
    shares.plot([], [], "o-", color=GRAY, label="P3PC")
    shares.plot([], [], "^:", color=GRAY, label="peel")
    shares.set(xlabel="Expected edges per node", ylabel="Median share of PC's tests", ylim=(0, None))
    shares.set_title("The gain by density")
    legend_below(figure)
    return figure


@as_svg
def constants(table: pd.DataFrame, papers: tuple[int, int]) -> Figure:
    groups = table.groupby("graphs")
    figure, (row,) = panels(1, len(groups), 1 + 4.5 * len(groups), 3.8)
    for axes, (graphs, rows) in zip(row, groups):
        grid = rows.pivot(index="c1", columns="c2", values="ratio")
        shade = LogNorm(grid.min(axis=None), grid.max(axis=None))
        axes.pcolormesh(grid, cmap="Blues", norm=shade)
        for (y, x), ratio in np.ndenumerate(grid):
            color = "white" if shade(ratio) > 0.6 else "black"
            axes.text(x + 0.5, y + 0.5, f"{ratio:.3f}", ha="center", va="center", color=color)
        corner = grid.columns.get_loc(papers[1]), grid.index.get_loc(papers[0])
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, color=RED, lw=2, label="The paper's choice"))
        axes.set_xticks(np.arange(grid.shape[1]) + 0.5, grid.columns)
        axes.set_yticks(np.arange(grid.shape[0]) + 0.5, grid.index)
        axes.set(xlabel="c2: variables left out, with the pair", ylabel="c1: large sets per pair")
        axes.set_title(f"P3PC's share of PC's tests: {graphs}")
        axes.grid(False)
    legend_below(figure)
    return figure


@as_svg
def statements(blocking: pd.DataFrame, trails: pd.DataFrame, colliders: pd.DataFrame) -> Figure:
    figure, ((first, second, third),) = panels(1, 3, 11, 4.5)
    bars = first.bar(blocking["length"], blocking["share_open"], color=BLUE)
    first.bar_label(bars, [f"{share:.2g}" if share else "" for share in blocking["share_open"]], fontsize=7)
    for length in blocking["length"][blocking["share_open"] == 0]:
        first.text(length, 0.02, "0", ha="center", transform=first.get_xaxis_transform())
    first.set(xlabel="Length of the trail", ylabel="Share left open (log scale)")
    first.set_ylim(blocking["share_open"][blocking["share_open"] > 0].min() / 4, 2)
    first.set(
        title="Statement 1, sets of n − 4",
        xticks=blocking["length"],
        xlim=(0.4, blocking["length"].max() + 0.6),
    )
    log_scale(first, "y")

    for color, (longest, rows) in zip((BLUE, ORANGE), trails.groupby("longest")):
        second.plot(rows["nodes"], rows["exact"], color=color, label=f"Exact, lengths 1 to {longest}")
        second.errorbar(rows["nodes"], rows["simulated"], 2 * rows["standard_error"], fmt="o", color=color)
    second.plot(rows["nodes"], rows["printed_sum"], "--", color=RED, label="The printed sum")
    second.plot([], [], "o", color=GRAY, label="Simulated, ± 2 standard errors")
    second.set(title="Statement 2, p = 2/n", ylabel="Mean trails between a pair (log scale)")
    log_scale(second, "y")

    nodes = colliders["nodes"]
    shares = colliders.div(nodes, axis=0)
    third.plot(nodes, shares["corrected"], color=BLUE, label="The sum, and our closed form")
    third.plot(nodes, shares["printed"], "--", color=RED, label="The printed closed form")
    third.axhline(theory.COLLIDER_LIMIT, color=GRAY, ls=":", label="The limit, 0.104")
    label = "Simulated, ± 2 standard errors"
    third.errorbar(nodes, shares["simulated"], 2 * shares["standard_error"], fmt="o", color=BLUE, label=label)
    third.set(title="Statement 3, p = 1/n", ylabel="Mean share of nodes that are colliders")
    for axes in (second, third):
        axes.set_xlabel("Nodes, n (log scale)")
        log_scale(axes, "x", nodes)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize=8)
    return figure


@as_svg
def sampled(table: pd.DataFrame) -> Figure:
    kinds = table.groupby("kind", sort=False)
    figure, grid = panels(len(kinds), 3, 11, 6.6)
    for row, (kind, rows) in zip(grid, kinds):
        for axes, (measure, label) in zip(row, _MEASURES.items()):
            for name, line in rows.groupby("method", sort=False):
                if (name, measure) == ("refine", "tests"):
                    continue  # it counts comparisons of scores, by the million
                color, marker = _METHODS[name]
                axes.plot(line["rows"], line[measure], color=color, marker=marker, label=name)
            axes.set(title=f"{kind.capitalize()} tables", xlabel="Rows (log scale)")
            log_scale(axes, "x", rows["rows"])
            if measure == "errors":
                axes.set(ylabel=label, ylim=(0, None))
            else:
                axes.set_ylabel(f"{label} (log scale)")
                log_scale(axes, "y")
    _note_skipped(figure, table)
    legend_below(figure)
    return figure


@as_svg
def screens(table: pd.DataFrame) -> Figure:
    kinds, names = table.groupby("kind", sort=False), list(table["screen"].unique())
    figure, grid = panels(len(kinds), 3, 11, 6.4)
    offsets = {"PC-stable": 0, "P3PC": -0.2, "P3PC with re-check": 0.2}
    for row, (kind, rows) in zip(grid, kinds):
        for axes, (measure, label) in zip(row, _MEASURES.items()):
            for name, bars in rows.groupby("method", sort=False):
                places = bars["screen"].map(names.index) + offsets[name]
                spread = bars["errors_standard_error"] if measure == "errors" else None
                axes.bar(places, bars[measure], 0.4, yerr=spread, color=_METHODS[name][0], label=name)
            axes.set(title=f"{kind.capitalize()} tables", xlabel="Screen", ylabel=label)
            axes.set_xticks(range(len(names)), names)
            axes.grid(False, axis="x")
            if measure == "seconds":
                axes.set_ylabel(f"{label} (log scale)")
                axes.set_ylim(max(table[measure].min() / 3, 1e-4), 1.5 * table[measure].max())
                log_scale(axes, "y")
    _note_skipped(figure, table)
    legend_below(figure)
    return figure


def _note_skipped(figure: Figure, table: pd.DataFrame) -> None:
    if table["screens_skipped"].any():
        figure.suptitle("A method is not drawn where its screen was skipped for lack of rows.", fontsize=9)
