"""Blankets from data."""

import dataclasses
import json
import math
import tracemalloc

import awkward
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, run_command, shared
from workloads.tables import make

import sepset

METHODS = ["iamb", "inter-iamb", "pcmb", "ipc-mb"]
EVERY_METHOD = [*METHODS, "refine"]
TRUTH = {"A": set("BC"), "B": set("AC"), "C": set("ABD"), "D": set("CE"), "E": set("D")}


def chain(rows=2000, seed=0, noise=0):
    """A -> C <- B, C -> D -> E, and columns of noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 5 + noise)), columns=[*"ABCDE", *map(str, range(noise))])
    frame["C"] += 0.9 * frame.A + 0.6 * frame.B
    frame["D"] += 0.8 * frame.C
    frame["E"] += 0.8 * frame.D
    return frame


def categories(rows=1500, columns=70):
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=(columns, rows))
    for i in range(2, columns):
        causes = codes[rng.choice(i, 2, replace=False)]
        codes[i] = np.choose(rng.choice(3, rows, p=[0.35, 0.35, 0.3]), [*causes, codes[i]])
    return pd.DataFrame(codes.T).add_prefix("c")


def saved_forms(blankets):
    forms = {name: json.loads(blanket.to_json()) for name, blanket in blankets.items()}
    for form in forms.values():
        del form["cost"]["seconds"]
    return forms


def mean_distance(blankets, arcs):
    distances = []
    for target, blanket in blankets.items():
        children = {b for a, b in arcs if a == target}
        truth = (children | {a for a, b in arcs if b == target or b in children}) - {target}
        correct = len(truth & set(blanket.members))
        precision = correct / len(blanket.members) if blanket.members else 1
        distances.append(math.hypot(1 - precision, 1 - correct / len(truth)))
    return np.mean(distances)


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_a_small_model_alone_and_together(method):
    frame = chain()
    for target, together in sepset.markov_blankets(frame, method).items():
        alone = sepset.markov_blanket(frame, target, method)
        assert set(alone.members) == TRUTH[target]
        assert alone.members == together.members
        assert alone.strengths == pytest.approx(together.strengths)


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_explanations_match_an_independent_test(method):
    frame = chain(300)
    blanket = sepset.markov_blanket(frame, "A", method)
    for name in "BCDE":
        why = blanket.explain(name)
        precision = np.linalg.inv(frame[["A", name, *why.given]].corr())
        r = precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1])
        z = math.atanh(abs(r)) * math.sqrt(300 - len(why.given) - 3)
        assert (why.p_value, why.rows) == (pytest.approx(2 * stats.norm.sf(z), rel=1e-6, abs=0), 300)
        assert (why.separating_set is None) == (name in blanket.members)


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_strength_ranks_members_whose_p_values_are_all_zero(method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60_000, 4)), columns=["middle", "weak", "strong", "T"])
    frame["T"] += 0.4 * frame.weak + 0.7 * frame.middle + frame.strong
    blanket = sepset.markov_blanket(frame, "T", method)
    assert blanket.members == ("strong", "middle", "weak")
    assert {blanket.explain(name).p_value for name in blanket.members} == {0.0}


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_column_order_and_names_change_nothing(method):
    frame = categories(columns=40)
    shuffled = frame.sample(frac=1, axis=1, random_state=1)
    new = {name: f"x{i}" for i, name in enumerate(shuffled)}
    renamed = sepset.markov_blankets(shuffled.rename(columns=new), method)
    for target, blanket in sepset.markov_blankets(frame, method).items():
        other = renamed[new[target]]
        assert other.members == tuple(new[name] for name in blanket.members)
        assert dataclasses.replace(other.cost, seconds=0) == dataclasses.replace(blanket.cost, seconds=0)


def every_route(frame, method, **pool):
    few = list(frame)[10:12]
    return [
        saved_forms(sepset.markov_blankets(frame, method, **options, **pool))
        for options in (
            {},
            {"targets": few, "textbook": True},
            {"targets": few[:1], "bootstrap": 3, "max_depth": 2},
        )
    ]


@pytest.mark.parametrize("method", METHODS)
def test_threads_change_nothing(method):
    frame = categories(columns=140, rows=600)  # five groups: tasks on one thread, chunked requests on three
    assert every_route(frame, method, n_jobs=1) == every_route(frame, method, n_jobs=3)


def test_a_cluster_changes_nothing():
    distributed = pytest.importorskip("distributed")
    frame = categories(columns=40, rows=600)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        with distributed.get_task_stream(client) as stream:
            assert every_route(frame, "ipc-mb", client=client) == every_route(frame, "ipc-mb", n_jobs=1)
        assert stream.data
        local = chain(300, noise=400), "refine"
        assert saved_forms(sepset.markov_blankets(*local, targets=["A", "D"], client=client)) == saved_forms(
            sepset.markov_blankets(*local, targets=["A", "D"], n_jobs=1)
        )
        grown = sepset.markov_blankets(frame, "iamb", client=client)
        assert saved_forms(grown) == saved_forms(sepset.markov_blankets(frame, "iamb", n_jobs=1))


@pytest.mark.parametrize("method", METHODS)
def test_costs_count_the_calls_to_the_test(method):
    frame, calls = chain(400), []

    def test(x, y, z):
        calls.append((frozenset([x[0], y[0]]), frozenset(z[0])))
        precision = np.linalg.inv(np.corrcoef([x, y, *z.T]))
        r = precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1])
        return 2 * stats.norm.sf(math.atanh(abs(r)) * math.sqrt(len(x) - z.shape[1] - 3))

    together = sum(b.cost.tests for b in sepset.markov_blankets(frame, method, test).values())
    assert together == len(calls) == len(set(calls))
    assert together < sum(sepset.markov_blanket(frame, name, method, test).cost.tests for name in frame)
    calls.clear()
    cost = sepset.markov_blanket(frame, "C", method, test, textbook=True).cost
    assert cost.tests > cost.distinct_tests == len(set(calls))
    among_all = sepset.markov_blankets(frame, method, test, textbook=True)["C"].cost
    assert dataclasses.replace(among_all, seconds=cost.seconds) == cost


@pytest.mark.parametrize(
    ("method", "textbook"), [("iamb", False), ("inter-iamb", False), ("ipc-mb", True), ("pcmb", True)]
)
def test_too_few_rows_leave_named_variables_undecided(method, textbook):
    rng = np.random.default_rng(0)
    codes = [rng.integers(4, size=200)]
    for _ in range(2):
        codes.append(np.where(rng.random(200) < 0.8, codes[-1], rng.integers(4, size=200)))
    frame = pd.DataFrame(dict(zip(["T", "near", "far"], codes)))
    with pytest.warns(sepset.SepsetWarning, match="Too few rows.*'far'"):
        blanket = sepset.markov_blanket(frame, "T", method, textbook=textbook)
    assert "far" in blanket.undecided and "undecided" in str(blanket.explain("far"))
    assert set(blanket.cost.by_size) == {0} and blanket.cost.untestable
    lenient = sepset.markov_blanket(frame, "T", method, sepset.ci.G2(rows_per_cell=1), textbook=textbook)
    assert (lenient.members, lenient.undecided) == (("near",), ())


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_a_column_that_shares_no_rows_with_the_target_is_undecided(method):
    frame = chain(noise=1)
    frame.loc[:999, "C"] = frame.loc[1000:, "0"] = np.nan
    blanket = sepset.markov_blanket(frame, "C", method)
    why = blanket.explain("0")
    assert "0" in blanket.undecided and (why.p_value, why.separating_set, why.rows) == (None, None, 0)
    assert set(blanket.members) - {"0"} == TRUTH["C"]
    assert blanket.explain("A").rows == 1000


@pytest.mark.parametrize("method", ["ipc-mb", "pcmb"])
def test_near_copies_do_not_push_each_other_out(method):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(500, 1))
    frame = pd.DataFrame(hidden + 0.05 * rng.normal(size=(500, 6))).assign(
        T=hidden + rng.normal(size=(500, 1))
    )
    assert sepset.markov_blanket(frame, "T", method, textbook=True).members == ()
    with pytest.warns(sepset.SepsetWarning, match="put back"):
        assert len(sepset.markov_blanket(frame, "T", method).members) == 1


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_a_wide_table_stays_local(method):
    frame = chain(rows=400, noise=4000)
    sepset.markov_blanket(frame, "C", method)  # so that what is loaded only once is not measured
    tracemalloc.start()
    blanket = sepset.markov_blanket(frame, "C", method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (8 if method == "refine" else 2) * 8 * frame.size  # refine holds each column's curves too
    assert TRUTH["C"] <= set(blanket.members) and len(blanket.members) <= 6
    assert any("Low power" in warning for warning in blanket.warnings)


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_relations_are_sought_only_among_the_columns_conditioned_on(method):
    frame = chain(noise=2)
    frame = frame.assign(S=frame.A + frame.C, unrelated=frame["0"] + frame["1"])
    for blanket in (sepset.markov_blanket(frame, "C", method), sepset.markov_blankets(frame, method)["C"]):
        (relation,) = [warning for warning in blanket.warnings if "linear relation" in warning]
        assert "'A', 'C', 'S'" in relation


def test_bootstrap_frequencies():
    frame = chain(noise=3)
    blanket = sepset.markov_blanket(frame, "A", alpha=0.2, bootstrap=20)
    assert blanket.frequencies["C"] == blanket.explain("C").frequency == 1
    assert set(blanket.members) < set(blanket.frequencies)
    assert (
        blanket.frequencies != sepset.markov_blanket(frame, "A", alpha=0.2, bootstrap=20, seed=1).frequencies
    )
    assert "Frequency" in str(blanket)
    assert json.loads(blanket.to_json())["frequencies"] == blanket.frequencies


def test_a_correlation_matrix_gives_the_blanket_of_its_rows():
    frame = chain()
    matrix = sepset.CorrelationMatrix(frame.corr(), rows=len(frame))
    assert sepset.markov_blanket(matrix, "A").members == sepset.markov_blanket(frame, "A").members


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "revenu"}, "Did you mean 'revenue'"),
        ({"target": "flat"}, "'flat'.*constant"),
        ({"target": ["A", "B"]}, "markov_blankets"),
        ({"drop": ["A"]}, "needed, but it is dropped"),
        ({"method": "ipcmb"}, "Did you mean 'ipc-mb'"),
        ({"alpha": 2}, "alpha"),
        ({"max_depth": -1}, "max_depth"),
        ({"bootstrap": 1.5}, "bootstrap"),
        ({"knowledge": {"tiers": []}}, "sepset.Knowledge"),
        ({"knowledge": sepset.Knowledge(forbidden=[("A", "Typo")])}, "Typo"),
    ],
)
def test_bad_input_is_refused(options, message):
    frame = chain(100).rename(columns={"E": "revenue"}).assign(flat=1.0)
    with pytest.raises(sepset.InputError, match=message):
        sepset.markov_blanket(frame, **{"target": "A", **options})


@pytest.mark.parametrize("kind", ["numbers", "categories"])
@pytest.mark.parametrize("method", EVERY_METHOD)
def test_awkward_tables(method, kind):
    for name, (table, expected) in awkward.tables(kind).items():
        if expected.startswith("refused"):
            with pytest.raises(sepset.InputError):
                sepset.markov_blankets(table, method)
            continue
        blankets = sepset.markov_blankets(table, method)
        members = {target: set(blanket.members) for target, blanket in blankets.items()}
        warned = " ".join(warning for blanket in blankets.values() for warning in blanket.warnings)
        if expected.startswith("truth"):
            assert members == TRUTH, name
            assert all(repr(column) in warned for column in set(table) - set(TRUTH)), name
        elif name == "coded_groups":
            assert members == {"G": {"X", "Y"}, "X": {"G"}, "Y": {"G"}}
        elif name == "one_column":
            assert members == {"A": set()}
        else:
            assert {"wide": "Low power", "exact_sum": "'A', 'C', 'S'"}[name] in warned


@pytest.mark.parametrize(("method", "expected"), [("iamb", 0.33), ("pcmb", 0.10), ("ipc-mb", 0.09)])
def test_textbook_distance_on_alarm(method, expected):
    shared("data", "networks")
    tables = [make("alarm:5000", seed) for seed in range(2)]
    options = {"alpha": 0.05, "textbook": True, "n_jobs": 1}
    found = [mean_distance(sepset.markov_blankets(frame, method, **options), arcs) for frame, arcs in tables]
    assert np.mean(found) == pytest.approx(expected, abs=0.04)


def test_default_distance_on_alarm():
    shared("data", "networks")
    tables = [make("alarm:5000", seed) for seed in range(3)]
    assert np.mean([mean_distance(sepset.markov_blankets(frame), arcs) for frame, arcs in tables]) <= 0.12


def test_lucas():
    truth = json.loads(shared("data", "real", "lucas.truth.json").read_text())["markov_blanket"]
    blanket = sepset.markov_blanket(shared("data", "real", "lucas.csv"), "Lung_cancer")
    assert sorted(blanket.members) == truth["Lung_cancer"]


def test_the_commands(tmp_path):
    chain().to_csv(tmp_path / "t.csv", index=False)
    arguments = "blanket", "t.csv", "--target", "A", "--require", "A,E", "--json", "-o", "r.json"
    done = run_command(*arguments, cwd=tmp_path)
    assert done.returncode == 0 and "disagree" in done.stderr
    assert json.loads(done.stdout)["neighbors"] == ["C", "E"]
    assert "as a spouse" in run_command("explain", "r.json", "B", cwd=tmp_path).stdout


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_every_blanket_of_the_mixed_example_is_the_true_one(method):
    arcs = json.loads((ROOT / "examples" / "shop.truth.json").read_text())["arcs"]
    for target, blanket in sepset.markov_blankets(ROOT / "examples" / "shop.csv", method).items():
        children = {b for a, b in arcs if a == target}
        truth = (children | {a for a, b in arcs if b == target or b in children}) - {target}
        assert set(blanket.members) == truth


@pytest.mark.parametrize("method", ["pcmb", "ipc-mb"])
def test_a_grandparent_whose_paths_cancel_is_no_spouse(method, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 4)), columns=list("GABT"))
    frame["A"] += frame.G
    frame["B"] += frame.G
    frame["T"] += frame.A - frame.B
    assert sepset.markov_blanket(frame, "T", method, textbook=True).spouses == ("G",)
    sepset.markov_blanket(frame, "T", method).save(tmp_path / "blanket.json")
    blanket = sepset.load(tmp_path / "blanket.json")
    assert set(blanket.members) == {"A", "B"}
    assert set(blanket.explain("G").separating_set) == {"A", "B"}
    assert "neighbours together" in str(blanket.explain("G"))


@pytest.mark.parametrize("noise", [0, 1200])
def test_a_mixed_table_keeps_a_curved_link_however_wide(noise):
    frame = chain(500, noise=noise)
    frame["U"] = frame.E**2 + np.random.default_rng(1).normal(size=500)
    frame["A"] = np.where(frame.A > 0, "high", "low")
    assert sepset.markov_blanket(frame, "U").members[0] == "E"
