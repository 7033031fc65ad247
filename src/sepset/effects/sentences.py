"""An effect in words."""

import math
import shlex
from collections.abc import Iterable

from sepset._errors import printable
from sepset.data.table import Table
from sepset.effects.effect import Case, Contrast
from sepset.effects.wording import figure, listed, quotable_slope, setting
from sepset.graph.adjustment import deciding_edges
from sepset.graph.graph import Pair


class Sentences:
    """Each public method words one status. `proviso` says when the answer holds."""

    def __init__(self, table: Table, cause: str, outcome: str, proviso: str) -> None:
        self.table, self.cause, self.outcome, self.proviso = table, cause, outcome, proviso

    def identified(self, case: Case) -> str:
        return _text([*self._case(case), *_tentative(case.tentative), self.proviso])

    def ambiguous(self, cases: list[Case]) -> str:
        edges = deciding_edges(case.assumed for case in cases)
        which = "an undecided edge" if len(edges) == 1 else "undecided edges"
        lines = [f"The effect of {self.cause} on {self.outcome} depends on {which}."]
        for case in cases:
            lines += [f"  {line}" for line in self._case(case, f"If {_arrows(case.assumed)}: ")]
        ends = [f'"{name}"' if "," in name else name for name in edges[0]]
        flags = " or ".join(f"--require {shlex.quote(','.join(way))}" for way in (ends, ends[::-1]))
        lines.append(
            f"The direction of {listed([f'{a} -- {b}' for a, b in edges])} would settle it. Give what you "
            f"know as knowledge ({flags}), or draw it in a graph of your own."
        )
        tentative = dict.fromkeys(arrow for case in cases for arrow in case.tentative)
        return _text([*lines, *_tentative(list(tentative)), self.proviso])

    def no_path(self, case: Case, missed: Case | None) -> str:
        verdict = f"The graph has no path from {self.cause} to {self.outcome}"
        if missed is None:
            lines = [f"{verdict}, so setting {self.cause} changes nothing in {self.outcome}."]
        else:
            lines = self._case(missed, f"If the graph misses an arrow {_arrows(missed.assumed)}: ")
            if _stands_out(missed):
                lines.append(f"{verdict}, which would mean no effect, but a search misses weak arrows.")
            else:
                lines.insert(0, f"{verdict}, so it shows no effect. That does not prove that there is none.")
        return _text([*lines, *_tentative(case.tentative), self.proviso])

    def not_identifiable(self, obstacle: str) -> str:
        question = f"The effect of {self.cause} on {self.outcome}"
        remedy = "Measuring the common cause, or an experiment, would give it."
        return _text([f"{question} is not identifiable by adjustment: {obstacle}.", remedy])

    def _case(self, case: Case, condition: str = "") -> list[str]:
        if case.estimator is None:
            return [f"{condition}no effect."]
        first, *others = case.contrasts
        lead = f"{condition}setting" if condition else "Setting"
        if others:
            each = [f"  {self._settings(c)} {self._change(c)}" for c in case.contrasts]
            return [f"{lead} {self.cause}, {self._adjusting(case)}:", *each]
        line = f"{lead} {self.cause} {self._settings(first)} {self._change(first)}, {self._adjusting(case)}."
        if (per_unit := quotable_slope(first.per_unit, first.level)) is not None:
            unit = "log unit" if self.cause in self.table.logged else "unit"
            slope = figure(per_unit * (1 if first.level is None else 100), signed=True)
            line += f" That is {slope}{'' if first.level is None else ' points'} per {unit} of {self.cause}."
        if self.outcome in self.table.logged and abs(first.estimate) < 100:
            change = figure(100 * math.expm1(first.estimate), signed=True)
            line += f" In {self.outcome} itself, it is a change of {change}% in the geometric mean."
        return [line]

    @staticmethod
    def _settings(contrast: Contrast) -> str:
        return f"to {setting(contrast.high, contrast.low)} instead of {setting(contrast.low, contrast.high)}"

    def _change(self, contrast: Contrast) -> str:
        factor, unit, what = 1, " on average", self.outcome
        if contrast.level is not None:
            factor, unit, what = 100, " points", f"the share of {self.outcome} = {contrast.level}"
        elif self.outcome in self.table.logged:
            what = f"the logarithm of {self.outcome}"
        verb = "raises" if contrast.interval[0] > 0 else "lowers" if contrast.interval[1] < 0 else "changes"
        factor *= -1 if verb == "lowers" else 1
        size, (low, high) = factor * contrast.estimate, sorted(factor * end for end in contrast.interval)
        width = max(high - low, abs(size) / 1000)
        amount = figure(size, signed=verb == "changes", beside=width)
        span = f"{figure(low, beside=width)} to {figure(high, beside=width)}"
        return f"{verb} {what} by {amount}{unit} (95% interval {span})"

    def _adjusting(self, case: Case) -> str:
        table = self.table
        parts = [f"adjusting for {listed(case.adjustment)}" if case.adjustment else "with no adjustment"]
        roles = {"environment": table.roles.environment, "unit": table.roles.unit}
        parts += [f"within each {role}" for role, codes in roles.items() if codes is not None]
        if case.rows < table.cases:
            parts.append(f"on the {case.rows:,} of {table.cases:,} rows that can be used")
        return ", ".join(parts)


def _stands_out(case: Case) -> bool:
    return any(low > 0 or high < 0 for low, high in (contrast.interval for contrast in case.contrasts))


def _tentative(arrows: Iterable[Pair]) -> list[str]:
    arrows = list(arrows)
    which = "a tentative arrow" if len(arrows) == 1 else "tentative arrows"
    return [f"It rests on {which}, which refits often did not draw: {_arrows(arrows)}."] if arrows else []


def _arrows(arrows: Iterable[Pair]) -> str:
    return listed([f"{a} -> {b}" for a, b in arrows], 6)


def _text(lines: list[str]) -> str:
    return "\n".join(map(printable, lines))
