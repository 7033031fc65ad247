"""Each claim of the text, put to the measurements. The thresholds that make its words precise are ours."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sepset.studies.verdict import Verdict, judge, span, untested

ENOUGH_ROWS, MANY_ROWS = 5_000, 20_000
_LINEAR = 1.25  # the largest exponent that counts as linear growth
_MUCH_LESS = 0.5  # as a share of the cost
_AS_ACCURATE, _MUCH_WORSE = 0.03, 0.1  # in distance
_STANDARD_ERRORS = 2
_CHEAP = ["IAMB", "IPC-MB"]
_DATA_CLAIM = "On Alarm, IAMB at 20,000 rows is less accurate than PCMB and IPC-MB at 5,000"

NO_ALARM = untested(_DATA_CLAIM, "it needs alarm.bif, through --networks")


def data_efficiency(means: pd.DataFrame) -> Iterator[Verdict]:
    """A verdict for each set of test rules; the first is the study's own."""
    for number, ((alpha, df), rows) in enumerate(means.groupby(["alpha", "df"], sort=False)):
        distance = rows.set_index(["method", "rows"])["distance"]
        iamb = distance["IAMB", MANY_ROWS]
        pcmb, ipc_mb = distance["PCMB", ENOUGH_ROWS], distance["IPC-MB", ENOUGH_ROWS]
        yield judge(
            f"The same, at alpha {alpha} with {df} degrees of freedom" if number else _DATA_CLAIM,
            [iamb > pcmb + _AS_ACCURATE, iamb > ipc_mb + _AS_ACCURATE],
            f"distance {iamb:.2f}, against {pcmb:.2f} and {ipc_mb:.2f}",
        )


def comparisons(runs: pd.DataFrame, means: pd.DataFrame, random: pd.DataFrame) -> Iterator[Verdict]:
    """A case is one network at one number of rows. `random` holds the means on random networks."""
    wide = means.pivot(index=["nodes", "network", "rows"], columns="method")
    yield from _iamb(wide, random[random["method"] == "IAMB"])
    yield from _ipc_mb_against_pcmb(wide, runs)
    yield from _cost_against_pc(wide)
    behind = wide["distance"].sub(wide["distance", "PC"], axis=0)
    careful = behind[["PCMB", "IPC-MB"]].stack()
    yield judge(
        "PCMB and IPC-MB are as accurate as PC",
        careful <= _AS_ACCURATE,
        f"their distance less PC's is {span(careful, '+.2f')}",
    )
    yield judge(
        "IAMB is much less accurate than PC",
        behind["IAMB"] >= _MUCH_WORSE,
        f"its distance less PC's is {span(behind['IAMB'], '+.2f')}",
    )


def _iamb(wide: pd.DataFrame, growth: pd.DataFrame) -> Iterator[Verdict]:
    share = wide["seconds", "IAMB"] / wide["seconds"].drop(columns="IAMB").min(axis=1)
    yield judge("IAMB is the fastest", share < 1, f"it takes {span(share)} of the next one's time")
    tests, passes = np.polyfit(np.log(growth["nodes"]), np.log(growth[["tests", "passes"]]), 1)[0]
    yield judge(
        "IAMB's tests and passes grow at most linearly with the variables",
        [tests <= _LINEAR, passes <= _LINEAR],
        f"on random networks of {span(growth['nodes'], 'd')} nodes, their exponents are "
        f"{tests:.2f} and {passes:.2f}",
    )


def _ipc_mb_against_pcmb(wide: pd.DataFrame, runs: pd.DataFrame) -> Iterator[Verdict]:
    tests, passes, distinct, size = (
        wide[measure, "IPC-MB"] / wide[measure, "PCMB"]
        for measure in ("tests", "passes", "distinct_tests", "mean_set_size")
    )
    yield judge(
        "IPC-MB costs much less than PCMB",
        (tests <= _MUCH_LESS) & (passes <= _MUCH_LESS),
        f"it takes {span(tests)} of the tests and {span(passes)} of the passes",
    )
    yield judge(
        "The same, if a repeated test counts once",
        distinct <= _MUCH_LESS,
        f"it takes {span(distinct)} of the distinct tests",
    )
    yield judge("IPC-MB uses smaller sets than PCMB", size < 1, f"its mean size is {span(size)} of PCMB's")
    distance = runs.pivot(index=["network", "nodes", "rows", "seed"], columns="method", values="distance")
    gain = distance["PCMB"] - distance["IPC-MB"]
    claim = "IPC-MB is slightly more accurate than PCMB"
    if len(gain) < 2:
        yield untested(claim, "one table cannot show so small a difference")
        return
    yield judge(
        claim,
        [gain.mean() > _STANDARD_ERRORS * gain.sem()],
        f"over {len(gain)} tables, its distance less PCMB's is {-gain.mean():+.4f} ± {gain.sem():.4f}",
    )


def _cost_against_pc(wide: pd.DataFrame) -> Iterator[Verdict]:
    tests, passes = (wide[measure].div(wide[measure, "PC"], axis=0) for measure in ("tests", "passes"))
    for unit, shares in {"tests": tests, "data passes": passes}.items():
        yield judge(
            f"IAMB and IPC-MB take fewer {unit} than PC",
            shares[_CHEAP].stack() < 1,
            f"IAMB takes {span(shares['IAMB'])} of PC's, and IPC-MB {span(shares['IPC-MB'])}",
        )
    claim = "Their saving in tests grows with the network"
    by_size = tests.xs(ENOUGH_ROWS, level="rows")[_CHEAP].droplevel("network")
    if len(by_size) < 2:
        yield untested(claim, "it needs two networks")
    else:
        listed = "; ".join(f"{name} {', '.join(map('{:.3f}'.format, by_size[name]))}" for name in _CHEAP)
        yield judge(
            claim,
            [by_size[name].is_monotonic_decreasing for name in _CHEAP],
            f"shares of PC's tests at {', '.join(map(str, by_size.index))} nodes: {listed}",
        )
    yield judge(
        "PCMB can cost more than PC",
        [tests["PCMB"].max() > 1],
        f"it takes {span(tests['PCMB'])} of PC's tests",
    )
