"""A blanket as the terminal shows it."""

import math

from sepset._errors import format_p, listed, printable
from sepset.results.blanket_record import BlanketRecord
from sepset.view.membership import NEAR_MISS, membership
from sepset.view.terminal import method_lines


def blanket_text(blanket: BlanketRecord, verbose: bool = False) -> str:
    size = f"{len(blanket.members):,} of {len(blanket.variables) - 1:,} other variables"
    lines = [f"Markov blanket of {blanket.target}: {size}.", "", *_table(blanket)]
    if blanket.members:
        lines.append("")
    shares = blanket.frequencies or {}
    if near := [f"{name} {p:.2f}" for name, p in shares.items() if p >= 0.2 and name not in blanket.members]:
        lines.append(f"Not members, but chosen in many resamples: {listed(tuple(near))}.")
    if weak := _near_misses(blanket):
        lines.append(f"Near misses, which may be weak links: {listed(weak)}.")
    if blanket.undecided:
        lines.append(f"Undecided for lack of rows: {listed(blanket.undecided)}.")
    if verbose:
        lines += method_lines(blanket)
    if blanket.check is not None and blanket.members:
        lines.append(
            f"Next, rank what drives {blanket.target} with `sepset drivers`, if you mean to change it: "
            "a member may be its effect."
        )
    return "\n".join(map(printable, lines)).rstrip()


def _near_misses(blanket: BlanketRecord) -> list[str]:
    """Strongest first. In a wide table, chance alone would give more than one, so none is listed."""
    if blanket.check is None or len(blanket.variables) * NEAR_MISS > 1:
        return []
    others = [membership(blanket, name) for name in blanket.variables if name != blanket.target]
    weak = sorted((each.p_value or 0, each.name) for each in others if each.weak)
    return [f"{name} ({format_p(p_value)})" for p_value, name in weak]


def _table(blanket: BlanketRecord) -> list[str]:
    columns = [["Member", *map(printable, blanket.members)]]
    if blanket.neighbors is not None:
        via = {
            name: f"spouse (through {listed(xs, 3) or 'an unknown child'})"
            for name, xs in blanket.shared_children.items()
        }
        columns.append(["Role", *(printable(via.get(name, "neighbour")) for name in blanket.members)])
    if blanket.check is not None:
        strengths = ("untested" if math.isnan(s) else f"{s:,.1f}" for s in blanket.strengths.values())
        columns.append([cell.rjust(16) for cell in ("Strength (-ln p)", *strengths)])
    if blanket.frequencies is not None:
        columns.append(["Frequency", *(f"{blanket.frequencies[name]:9.2f}" for name in blanket.members)])
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return ["  ".join(row).rstrip() for row in zip(*padded)] if blanket.members else []
