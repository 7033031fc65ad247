"""The whole blanket study, part by part."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sepset.simulate import Network, random_dag, read_network
from sepset.studies.blankets import claims, figures
from sepset.studies.blankets.claims import ENOUGH_ROWS, MANY_ROWS
from sepset.studies.blankets.measure import PUBLISHED, Trial, run_trial
from sepset.studies.networks import read_networks
from sepset.studies.run import Run, open_run

NETWORKS = ("alarm", "child", "win95pts")
_RANDOM_DEGREE = 2.5  # Alarm's
_RANDOM_TARGETS = 10
_OTHER_RULES = ((0.01, "adjusted"), (0.05, "nominal"))
_SETTING = ["network", "nodes", "rows", "alpha", "df", "method"]


class Size(NamedTuple):
    samples: int
    alarm_rows: tuple[int, ...]
    most_targets: int | None  # on the other networks
    random_nodes: tuple[int, ...]


FULL = Size(10, (500, 1000, ENOUGH_ROWS, MANY_ROWS), None, (20, 40, 80, 160))
QUICK = Size(1, (500, ENOUGH_ROWS, MANY_ROWS), 10, (20, 40, 80))


def reproduce(networks: Path | None, out: Path | None, quick: bool, seed: int, n_jobs: int) -> Run:
    size = QUICK if quick else FULL
    others = read_networks(networks, NETWORKS, (".bif", ".bif.gz"), read_network)
    alarm = others.pop("alarm", None)
    with open_run("blankets", out, seed, n_jobs) as run:
        published = []
        if alarm:
            published.append(_on_alarm(run, size, alarm))
            run.conclude(claims.data_efficiency(_under_other_rules(run, size, alarm, published[0])))
        else:
            run.conclude([claims.NO_ALARM])
        if others:
            published.append(_on_networks(run, size, others))
        random = _on_random_networks(run, size)
        runs = pd.concat(published or [random])
        run.save_figure("networks", figures.networks(_means(runs).query(f"rows == {ENOUGH_ROWS}")))
        run.conclude(claims.comparisons(runs, _means(runs), _means(random)))
    return run


def _on_alarm(run: Run, size: Size, alarm: Network) -> pd.DataFrame:
    trials = [
        Trial("alarm", alarm, rows, seed)
        for rows in size.alarm_rows
        for seed in run.seeds(size.samples, "alarm", rows)
    ]
    runs = _measure(run, "alarm", trials)
    run.save_figure("alarm", figures.alarm(_means(runs)))
    run.save_figure("alarm-set-sizes", figures.set_sizes(_set_sizes(runs)))
    return runs


def _under_other_rules(run: Run, size: Size, alarm: Network, runs: pd.DataFrame) -> pd.DataFrame:
    """The text's main claim again, on the same tables, under test rules that the text leaves unsaid."""
    contest = {ENOUGH_ROWS: ("PCMB", "IPC-MB"), MANY_ROWS: ("IAMB",)}
    trials = [
        Trial("alarm", alarm, rows, seed, methods, alpha=alpha, df=df)
        for rows, methods in contest.items()
        for alpha, df in _OTHER_RULES
        for seed in run.seeds(size.samples, "alarm", rows)
    ]
    return _means(pd.concat([runs, _measure(run, "other-rules", trials)]))


def _on_networks(run: Run, size: Size, networks: dict[str, Network]) -> pd.DataFrame:
    trials = [
        Trial(name, network, ENOUGH_ROWS, seed, most_targets=size.most_targets)
        for name, network in networks.items()
        for seed in run.seeds(size.samples, name)
    ]
    return _measure(run, "other-networks", trials)


def _on_random_networks(run: Run, size: Size) -> pd.DataFrame:
    trials = [
        _random_trial(nodes, ENOUGH_ROWS, seed)
        for nodes in size.random_nodes
        for seed in run.seeds(size.samples, "random", nodes)
    ]
    runs = _measure(run, "growth", trials)
    run.save_figure("growth", figures.growth(_means(runs)))
    return runs


def _random_trial(nodes: int, rows: int, seed: int) -> Trial:
    dag = random_dag(nodes, degree=_RANDOM_DEGREE, seed=seed)
    return Trial("random", dag, rows, seed, most_targets=_RANDOM_TARGETS)


def _measure(run: Run, part: str, trials: list[Trial]) -> pd.DataFrame:
    """Save every method's runs, and return those of the published ones, which the claims are about."""
    warm_up = partial(run_trial, _random_trial(6, 500, 0))
    runs = run.measure(part, [partial(run_trial, trial) for trial in trials], warm_up)
    run.save_table(f"{part}-runs", runs.drop(columns="by_size"))
    run.save_table(part, _means(runs))
    run.save_table(f"{part}-set-sizes", _set_sizes(runs))
    return runs[runs["method"].isin(PUBLISHED)]


def _means(runs: pd.DataFrame) -> pd.DataFrame:
    groups = runs.drop(columns=["seed", "by_size"]).groupby(_SETTING, sort=False)
    means = groups.mean().assign(distance_standard_error=groups["distance"].sem(), samples=groups.size())
    return means.reset_index()


def _set_sizes(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean number of tests with each size of conditioning set, and their share of all tests."""
    counts = pd.DataFrame(list(runs["by_size"]), pd.MultiIndex.from_frame(runs[_SETTING])).fillna(0)
    means = counts.sort_index(axis=1).rename_axis(columns="set_size").groupby(_SETTING, sort=False).mean()
    table = pd.DataFrame({"tests": means.stack(), "share": means.div(means.sum(axis=1), axis=0).stack()})
    return table[table["tests"] > 0].reset_index()
