"""An effect in words."""

import math
from collections.abc import Sequence

from sepset._errors import printable
from sepset._figures import figure, listed, quotable_slope, setting
from sepset.effects.record import Answer, Case, Contrast, Interval, Part
from sepset.graph.graph import Pair
from sepset.view import over_time
from sepset.view.chart_words import Units
from sepset.view.commands import flag, names_word, shell_line

_MOST_LISTED = 4  # columns of an adjustment set; more are counted
_MOST_ARROWS = 2
_DIFFERENT = 0.05  # the p-value below which groups are said to differ


def paragraphs(answer: Answer) -> list[str]:
    """The answer comes first. A paragraph may have indented lines."""
    if answer.course is not None:
        return over_time.paragraphs(answer.course)
    if answer.status == "not identifiable":
        found = [
            [f"The effect of {answer.cause} on {answer.outcome} is not identifiable: {answer.obstacle}."],
            ["Measuring the common cause, an instrument or an experiment would give it."],
        ]
    elif (case := answer.leading) is None:
        found = _without_effect(answer)
    else:
        found = [*_headline(answer, case), *_parts(answer, case), _grounds(answer, case)]
    return ["\n".join(map(printable, lines)) for lines in found if lines]


def _without_effect(answer: Answer) -> list[list[str]]:
    cause, outcome = answer.cause, answer.outcome
    if answer.ruled_out == "knowledge":
        return [
            [f"By your knowledge {outcome} comes before {cause}, so setting {cause} changes nothing in it."]
        ]
    if answer.ruled_out == "data":
        unchecked = answer.cases[0].tentative
        arrows = f"Arrows that no refits have checked ({_arrows(unchecked)})" if unchecked else "Firm arrows"
        lead = f"{arrows} put {outcome} before {cause}, so setting {cause} would change nothing in {outcome}."
        remedy = f"If you know that {cause} comes first, say so with {_order_flags(cause, outcome)}."
        if answer.if_missed is None:
            return [[lead], [remedy]]
        return [
            [lead],
            _case(answer, answer.if_missed, f"If {cause} comes first after all, setting"),
            [remedy],
        ]
    found = [[f"Your graph has no path from {cause} to {outcome}, so setting {cause} changes nothing in it."]]
    if (missed := answer.if_missed) is not None:
        lines = _case(answer, missed, f"If the graph misses an arrow {cause} -> {outcome}, setting")
        found.insert(0 if _stands_out(missed) else 1, lines)
    return found


def _headline(answer: Answer, case: Case) -> list[list[str]]:
    cause, outcome = answer.cause, answer.outcome
    if answer.status == "identified":
        return [_case(answer, case, "Setting", answer.spans)]
    if answer.status == "no path":
        if _stands_out(case):
            remark = f"The search drew no path from {cause} to {outcome}, but it misses weak arrows."
        else:
            remark = f"The search drew no path from {cause} to {outcome}. A weak effect may still be there."
        return [_case(answer, case, "Setting", answer.spans), [remark]]

    if answer.ruled_out == "presumption":
        lead = f"If {cause} comes first after all, setting"
        doubt = f"The columns' names suggest that {outcome} comes first, and then there is no effect."
    elif answer.ruled_out:
        lead = f"If {cause} comes first, setting"
        doubt = f"If {outcome} comes first, there is no effect. The data cannot tell which does."
    else:
        lead = f"If {_arrows([answer.deciding] if answer.deciding else case.assumed)}, setting"
        doubt = "The data cannot tell the direction of that edge."
    sentences = [doubt, _other_cases(answer, case), _remedy(answer)]
    return [_case(answer, case, lead), [" ".join(filter(None, sentences))]]


def _other_cases(answer: Answer, leading: Case) -> str:
    others = [case for case in answer.cases if case.estimator and case is not leading]
    if not others:
        return ""
    if len(leading.contrasts) > 1:
        return f"Other directions of the edges at {answer.cause} give other numbers."
    (first,), units = leading.contrasts, _units(answer, leading.contrasts[0])
    sizes = sorted(case.estimate for case in others)
    if answer.ruled_out and max(abs(size - first.estimate) for size in sizes) <= 2 * first.error:
        return ""
    width = units.scaled(first.interval[1]) - units.scaled(first.interval[0])
    ends = dict.fromkeys(
        figure(units.scaled(size), signed=True, beside=width) for size in (sizes[0], sizes[-1])
    )
    if len(others) == 1 and not answer.ruled_out:
        return f"The other way round, the change is {next(iter(ends))}{_unit(units)}."
    span = f"{' to '.join(ends)}{_unit(units)}"
    return f"With other directions of the edges at {answer.cause}, the change is {span}."


def _remedy(answer: Answer) -> str:
    edge, ends = answer.deciding, (answer.cause, answer.outcome)
    if edge is None or (answer.ruled_out and answer.source != "own graph"):
        flags = _order_flags(*ends) if edge is None or set(edge) != set(ends) else _require(ends)
        return f"If you know that {answer.cause} comes first, say so with {flags}."
    if answer.source == "own graph":
        return f"Direct the edge {edge[0]} -- {edge[1]} in your graph to settle it."
    return f"If you know it, say so with {_require(edge)} or {_require(edge[::-1])}."


def _require(arrow: Sequence[str]) -> str:
    return shell_line(flag("require", names_word(arrow)))


def _order_flags(cause: str, outcome: str) -> str:
    return shell_line([*flag("tier", names_word([cause])), *flag("tier", names_word([outcome]))])


def _case(answer: Answer, case: Case, lead: str, spans: Sequence[Interval] | None = None) -> list[str]:
    contrasts = list(case.contrasts)
    if spans is not None:
        contrasts = [contrast._replace(interval=span) for contrast, span in zip(contrasts, spans)]
    first, how = contrasts[0], _how(answer, case)
    if len(contrasts) > 1:
        lines = [f"  {_settings(each)} {_change(answer, each)}{_whom(answer, each)}" for each in contrasts]
        return [f"{lead} {answer.cause}, {how}:", *lines]
    line = f"{lead} {answer.cause} {_settings(first)} {_change(answer, first)}{_whom(answer, first)}, {how}."
    slope = quotable_slope(first.per_unit, first.level)
    if slope is not None and not isinstance(first.low, str) and abs(slope) != abs(first.estimate):
        units, per = _units(answer, first), "log unit" if answer.cause in answer.logged else "unit"
        line += (
            f" That is {figure(units.scaled(slope), signed=True)}{_unit(units)} per {per} of {answer.cause}."
        )
    return [line]


def _settings(contrast: Contrast) -> str:
    return f"to {setting(contrast.high, contrast.low)} instead of {setting(contrast.low, contrast.high)}"


def _units(answer: Answer, contrast: Contrast) -> Units:
    return Units(answer.outcome, contrast.level, answer.outcome in answer.logged)


def _unit(units: Units) -> str:
    if units.level is not None:
        return " points"
    return "%" if units.logged else ""


def _change(answer: Answer, contrast: Contrast) -> str:
    units, (low, high) = _units(answer, contrast), contrast.interval
    what, unit = answer.outcome, _unit(units) or " on average"
    if contrast.level is not None:
        what = f"the share with {answer.outcome} = {contrast.level}"
    elif units.logged:
        what = f"the geometric mean of {answer.outcome}"
    if low > 0 or high < 0:
        size, span = _figures(units, Part(contrast.estimate, contrast.interval), -1 if high < 0 else 1)
        return f"{'raises' if low > 0 else 'lowers'} {what} by {size.lstrip('+')}{unit} (95% interval {span})"
    size, span = _figures(units, Part(contrast.estimate, contrast.interval))
    return f"changes {what} by {size}{unit} (95% interval {span})"


def _figures(units: Units, part: Part, sign: int = 1) -> tuple[str, str]:
    """The signed estimate and its interval, to two digits of the interval's width."""
    size = sign * units.scaled(part.estimate)
    low, high = sorted(sign * units.scaled(end) for end in part.interval)
    if not math.isfinite(high - low):
        return figure(size, signed=True), "unbounded"
    width = max(high - low, abs(size) / 1000)
    return figure(
        size, signed=True, beside=width
    ), f"{figure(low, beside=width)} to {figure(high, beside=width)}"


def _whom(answer: Answer, contrast: Contrast) -> str:
    if contrast.kept == 1:
        return ""
    return f" for the {contrast.kept:.0%} of the rows that could have either value"


def _how(answer: Answer, case: Case) -> str:
    parts = []
    if case.estimator == "instrument":
        parts.append(f"with {case.via[0]} as an instrument")
    elif case.estimator == "front door":
        parts.append(f"through the front door of {listed(case.via)}")
    if len(case.adjustment) > _MOST_LISTED:
        parts.append(f"adjusting for {len(case.adjustment):,} columns")
    elif case.adjustment:
        parts.append(f"adjusting for {listed(case.adjustment)}")
    if answer.source == "experiment":
        parts.append("in the experiments that set it")
    elif groups := [answer.roles[role] for role in ("environment", "unit") if role in answer.roles]:
        parts.append(f"within each {' and '.join(groups)}")
    if "weights" in answer.roles:
        parts.append(f"weighted by {answer.roles['weights']}")
    if case.cluster is not None and case.cluster != answer.roles.get("unit"):
        parts.append(f"with errors clustered by {case.cluster}")
    whole = answer.source != "experiment" and all(each.kept == 1 for each in case.contrasts)
    if whole and case.rows < answer.table_rows:
        parts.append(f"from {case.rows:,} of the {answer.table_rows:,} rows")
    if case.imputed:
        parts.append(f"with the gaps in {case.imputed:,} rows imputed")
    return ", ".join(parts) or "with no adjustment"


def _parts(answer: Answer, case: Case) -> list[list[str]]:
    """Where there are several contrasts, each line says which it is about."""
    several = len(case.contrasts) > 1
    found = [] if several else [[_means(answer, case.contrasts[0])]]
    for contrast in case.contrasts:
        which = f" of {contrast.high} instead of {contrast.low}" if several else ""
        if several and len({each.level for each in case.contrasts}) > 1:
            which += f" on the share of {contrast.level}"
        found += [_groups(answer, contrast, which), _mediation(answer, contrast, which)]
    return [lines for lines in found if any(lines)]


def _means(answer: Answer, contrast: Contrast) -> str:
    if contrast.means is None or _units(answer, contrast).logged:
        return ""
    factor, unit, what = (1, "", "mean") if contrast.level is None else (100, "%", "share")
    width = factor * (contrast.interval[1] - contrast.interval[0])
    low, high = (f"{figure(factor * mean.estimate, beside=width)}{unit}" for mean in contrast.means)
    line = f"The {what} goes from {low} to {high}"
    if contrast.risk_ratio is None or contrast.odds_ratio is None:
        return f"{line}."
    risk, odds = _ratio(contrast.risk_ratio), _ratio(contrast.odds_ratio)
    return f"{line}: a risk ratio of {risk}, and an odds ratio of {odds}."


def _ratio(part: Part) -> str:
    size, low, high = (
        figure(value, 3 if 1 <= value < 10 else 2) for value in (part.estimate, *part.interval)
    )
    return f"{size} ({low} to {high})"


def _groups(answer: Answer, contrast: Contrast, which: str) -> list[str]:
    if contrast.by is None or contrast.by_p_value is None:
        return []
    units, p = _units(answer, contrast), contrast.by_p_value
    verdict = "differs" if p < _DIFFERENT else "is not shown to differ"
    lines = [
        f"The effect{which} {verdict} by {answer.by_column} ({'p < 0.001' if p < 0.001 else f'p = {p:.2g}'}):"
    ]
    for label, group in contrast.by.items():
        size, span = _figures(units, Part(group.estimate, group.interval))
        lines.append(f"  {label}: {size}{_unit(units)} ({span}), in {group.rows:,} rows")
    return lines


def _mediation(answer: Answer, contrast: Contrast, which: str) -> list[str]:
    if contrast.direct is None or contrast.indirect is None:
        return []
    units, through = _units(answer, contrast), listed(answer.through)
    indirect, direct = (
        "{}{unit} ({})".format(*_figures(units, part), unit=_unit(units))
        for part in (contrast.indirect, contrast.direct)
    )
    return [
        f"Of the effect{which}, {indirect} passes through {through}, and {direct} does not. This split also "
        f"needs {through} and {answer.outcome} to have no hidden common cause."
    ]


def _grounds(answer: Answer, case: Case) -> list[str]:
    """The one or two things that the answer rests on."""
    sentences = []
    if case.presumed:
        sentences.append(f"It presumes {_arrows(case.presumed)} from the columns' names.")
    elif case.tentative:
        sentences.append(f"It rests on {_arrows(case.tentative)}, which refits have not confirmed.")
    sentences.append(_proviso(answer, case))
    if len(case.contrasts) == 1 and answer.source != "experiment" and answer.status != "ambiguous":
        sentences.append(_robustness(case.contrasts[0]._replace(interval=answer.spans[0])))
    return [" ".join(filter(None, sentences))]


def _proviso(answer: Answer, case: Case) -> str:
    cause, outcome, via = answer.cause, answer.outcome, listed(case.via)
    if case.estimator == "instrument":
        return (
            f"This holds if {via} affects {outcome} only through {cause}, and has no hidden cause in common "
            f"with {outcome}. It is the effect for the rows whose {cause} is moved by {via}."
        )
    if case.estimator == "front door":
        return f"This holds if all of the effect passes through {via}, which no hidden cause affects."
    return {
        "adjust": "This holds if your adjustment closes every back door, and blocks no causal path.",
        "own graph": "This holds if your graph is right.",
        "pag": "This holds if the graph is right.",
        "search": "This holds if no common cause is hidden.",
        "experiment": "",
    }[answer.source]


def _robustness(contrast: Contrast) -> str:
    low, high = contrast.interval
    if contrast.robustness_value is None or contrast.e_value is None or low <= 0 <= high:
        return ""
    return (
        f"To explain it away, a hidden cause would have to account for "
        f"{figure(100 * contrast.robustness_value)}% of what is left of both columns (the robustness value), "
        f"or have a risk ratio of {figure(contrast.e_value)} with both (the E-value)."
    )


def _stands_out(case: Case) -> bool:
    return any(low > 0 or high < 0 for low, high in (contrast.interval for contrast in case.contrasts))


def _arrows(arrows: Sequence[Pair]) -> str:
    return listed([f"{a} -> {b}" for a, b in arrows], _MOST_ARROWS)
