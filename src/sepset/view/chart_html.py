"""A chart in a page. Places are percentages and words are HTML, so it stays readable at any width."""

import math

from sepset.view.chart import Chart, Estimate, Intervals, Response, Row, Scale
from sepset.view.chart_words import interval_words, signed
from sepset.view.markup import text


def chart_html(chart: Chart) -> str:
    drawn = _intervals(chart) if isinstance(chart, Intervals) else _response(chart)
    note = f'<p class="quiet">{text(chart.note)}</p>' if chart.note else ""
    return f'<figure class="chart"><figcaption>{text(chart.title)}</figcaption>{drawn}{note}</figure>'


def _intervals(chart: Intervals) -> str:
    scale = chart.scale
    ticks = "".join(
        f'<text x="{scale.percent(tick)}%" y="13" text-anchor="middle">{label}</text>'
        for tick, label in scale.ticks.items()
    )
    rows = "".join(_row(row, scale) for row in chart.rows)
    return (
        f'<div class="estimates">{rows}<div class="axis"><svg class="track" aria-hidden="true">{ticks}</svg>'
        f"<span>{text(chart.axis)}</span></div></div>"
    )


def _row(row: Row, scale: Scale) -> str:
    estimate = row.estimate
    shapes = [
        f'<line class="{_rule(tick)}" x1="{scale.percent(tick)}%" x2="{scale.percent(tick)}%" y2="100%"/>'
        for tick in scale.ticks
    ]
    if estimate.has_interval:
        low, high = scale.percent(estimate.low), scale.percent(estimate.high)
        shapes.append(f'<line class="interval" x1="{low}%" x2="{high}%" y1="50%" y2="50%"/>')
        if estimate.low < scale.low:
            shapes.append('<svg x="0" y="50%"><path class="cut" d="M6,-5L0,0L6,5"/></svg>')
        if estimate.high > scale.high:
            shapes.append('<svg x="100%" y="50%"><path class="cut" d="M-6,-5L0,0L-6,5"/></svg>')
    if not math.isnan(estimate.value):
        shapes.append(_dot(scale.percent(estimate.value), 50, row.hollow))
    return (
        f'<div class="estimate"><div class="label"><b class="name">{text(row.label)}</b>'
        f"<small>{text(row.note)}</small></div>"
        f'<svg class="track" color="{estimate.colour}" aria-hidden="true">{"".join(shapes)}</svg>'
        f'<div class="value"><b>{signed(estimate)}</b><small>{interval_words(estimate)}</small></div></div>'
    )


def _response(chart: Response) -> str:
    across, up = chart.time_scale, chart.scale

    def height(value: float) -> float:
        return round(100 - up.percent(value), 2)

    shapes = []
    for tick, label in up.ticks.items():
        y = f"{height(tick)}%"
        shapes.append(f'<line class="{_rule(tick)}" x2="100%" y1="{y}" y2="{y}"/>')
        shapes.append(f'<text x="-6" y="{y}" dy="4" text-anchor="end">{label}</text>')
    for tick, label in across.ticks.items():
        if tick >= 0:
            place = f'x="{across.percent(tick)}%" y="100%" dy="16"'
            shapes.append(f'<text {place} text-anchor="middle">{label}</text>')

    points = [(across.percent(time), each) for time, each in zip(chart.times, chart.estimates)]
    points = [(x, each) for x, each in points if math.isfinite(each.value)]
    bounded = [(x, each) for x, each in points if each.has_interval]
    band = [f"{x},{height(each.low)}" for x, each in bounded]
    band += [f"{x},{height(each.high)}" for x, each in reversed(bounded)]
    line = [f"{x},{height(each.value)}" for x, each in points]
    shapes.append(
        '<svg viewBox="0 0 100 100" preserveAspectRatio="none">'
        f'<polygon class="band" points="{" ".join(band)}"/><polyline points="{" ".join(line)}"/></svg>'
    )
    shapes += [_dot(x, height(each.value), radius=3) for x, each in points]
    if chart.level and not math.isnan(chart.level[1]):
        y = f"{height(chart.level[1])}%"
        shapes.append(f'<line class="level" x2="100%" y1="{y}" y2="{y}"/>')
    if chart.before:
        shapes += _before(across.percent(chart.before[0]), chart.before[1], up)
    key = f' <span class="level-key">{text(chart.level[0])}</span>' if chart.level else ""
    return (
        f'<p class="caption">{text(chart.axis)}{key}</p><div class="response">'
        f'<svg role="img" aria-label="{text(chart.title)}">{"".join(shapes)}</svg></div>'
        f'<p class="caption across">{text(chart.time_axis)}</p>'
    )


def _before(x: float, check: Estimate, up: Scale) -> list[str]:
    if math.isnan(check.value):
        return []
    shapes = [f'<text x="{x}%" y="100%" dy="16" text-anchor="middle">before</text>']
    if check.has_interval:
        low, high = 100 - up.percent(check.low), 100 - up.percent(check.high)
        shapes.append(f'<line class="interval" x1="{x}%" x2="{x}%" y1="{low:.2f}%" y2="{high:.2f}%"/>')
    return [*shapes, _dot(x, 100 - up.percent(check.value), hollow=True)]


def _dot(x: float, y: float, hollow: bool = False, radius: float = 3.5) -> str:
    return f'<circle class="{"hollow" if hollow else "full"}" cx="{x:.2f}%" cy="{y:.2f}%" r="{radius}"/>'


def _rule(tick: float) -> str:
    return "grid" if tick else "zero"
