"""The searches on sampled tables."""

import awkward
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, edges_of, sampled, shared, with_gaps
from workloads.tables import make

import sepset
from sepset.graph.graph import find_cycle

METHODS = ["pc", "pc-stable", "p3pc", "peel", "refine"]
KINDS = ["linear", "nonlinear", "categorical", "mixed"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", METHODS)
def test_order_names_and_threads_change_nothing(method, kind):
    for seed in range(3):
        frame = with_gaps(sampled(kind, seed, nodes=14, rows=200, degree=4)[0], 0.03 * (seed == 2))
        first = sepset.discover(frame, method, n_jobs=1)
        shuffled = frame.sample(frac=1, axis=1, random_state=seed)
        old = {f"n{i}": name for i, name in enumerate(shuffled)}
        second = sepset.discover(shuffled.set_axis(list(old), axis=1), method, n_jobs=3)
        renamed = [
            [(old[a], old[b]) for a, b in pairs] for pairs in (second.graph.directed, second.graph.undirected)
        ]
        assert sepset.Graph(frame.columns, *renamed) == first.graph
        assert second.cost.by_size == first.cost.by_size
        assert not find_cycle(first.graph.directed)


@pytest.mark.parametrize("method", ["pc-stable", "p3pc", "peel"])
def test_a_function_gives_what_the_kernel_gives(method):
    def fisher_z(x, y, z):
        precision = np.linalg.inv(np.corrcoef(np.column_stack([x, y, z]).T))
        r = precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
        return 2 * stats.norm.sf(np.sqrt(len(x) - z.shape[1] - 3) * abs(np.arctanh(r)))

    frame = sampled("linear", 0, rows=150)[0]
    results = [
        sepset.discover(frame, method, test, **({} if method == "pc-stable" else {"screen": test}))
        for test in (fisher_z, "fisher-z")
    ]
    assert results[0].graph == results[1].graph
    assert results[0].cost.by_size == results[1].cost.by_size


@pytest.mark.parametrize("kind", ["linear", "nonlinear", "mixed"])
def test_refine_makes_fewer_errors_than_pc(kind):
    errors = np.zeros(2)
    for seed in range(4):
        frame, dag = sampled(kind, seed, nodes=20, rows=3000, degree=3)
        errors += [sepset.compare(sepset.discover(frame, m), dag).shd for m in ("auto", "pc-stable")]
    assert errors[0] < 0.75 * errors[1]


def test_refine_makes_fewer_errors_on_discrete_networks():
    shared("data", "networks")
    errors = np.zeros(2)
    for name in ("asia:5000", "sachs:5000", "child:2000"):
        frame, arcs = make(name, 50)
        dag = sepset.Graph(frame.columns, arcs)
        errors += [sepset.compare(sepset.discover(frame, m), dag).shd for m in ("auto", "pc-stable")]
    assert errors[0] < 0.75 * errors[1]


@pytest.mark.parametrize("numbers", [0, 4])
def test_rare_levels_in_noise_join_nothing(numbers):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.minimum(rng.zipf(1.8, (600, 8)), 40)).astype(str).add_prefix("c")
    frame = ("k" + frame).join(pd.DataFrame(rng.lognormal(size=(600, numbers))).add_prefix("n"))
    result = sepset.discover(frame)
    assert (len(result.graph.nodes), edges_of(result.graph)) == (8 + numbers, set())
    assert any("Merge rare levels" in warning for warning in sepset.discover(frame, "pc", "block").warnings)


@pytest.mark.parametrize("as_numbers", [False, True])
def test_rare_events_in_noise_join_almost_nothing(as_numbers):
    rng = np.random.default_rng(0)
    events = rng.random((2000, 30)) < 0.006
    frame = pd.DataFrame(events * rng.uniform(1, 2, events.shape) if as_numbers else events)
    result = sepset.discover(frame.assign(u=rng.normal(size=2000)))
    assert len(edges_of(result.graph)) <= 1
    assert any("rare levels or extreme values" in warning for warning in result.warnings)


@pytest.mark.parametrize("method", ["auto", "p3pc"])
def test_a_chain_survives_odd_cells_or_the_result_says_why_not(method):
    a, b, c = np.random.default_rng(0).normal(size=(3, 5000)).cumsum(axis=0)
    chain = sepset.Graph("abc", undirected=[("a", "b"), ("b", "c")])
    for middle in (np.where(a > 0, np.nan, b), b * 1e-310):  # missing at random, given a; a tiny scale
        assert sepset.discover(pd.DataFrame({"a": a, "b": middle, "c": c}), method).graph == chain
    b[3] = 1e6
    assert "dominate 'b'" in sepset.discover(pd.DataFrame({"a": a, "b": b, "c": c}), method).warnings[0]


def test_a_clique_costs_a_bounded_number_of_sets_per_edge():
    rng = np.random.default_rng(0)
    frame = rng.multivariate_normal(np.zeros(12), np.linalg.inv(1 + np.eye(12)), 20_000)
    result = sepset.discover(frame, "peel")
    assert len(edges_of(result.graph)) == 66
    assert result.cost.by_phase["backward"] <= 2 * 66 * 64


def test_refine_finds_one_curve_among_lines():
    frame = sampled("linear", 0)[0]
    assert sepset.discover(frame).test == "fisher-z"
    cause = frame.columns[0]
    frame["bowl"] = (frame[cause] - frame[cause].mean()) ** 2 + np.random.default_rng(0).normal(
        size=len(frame)
    )
    result = sepset.discover(frame)
    assert result.explain(cause, "bowl").edge
    assert "bowl" in result.reason


def test_the_recheck_wins_back_what_a_weak_screen_removes():
    missed = np.zeros(3)
    for seed in range(10):
        frame, dag = sampled("linear", seed, nodes=30, rows=100, degree=3)
        runs = [("pc-stable", False), ("p3pc", False), ("p3pc", True)]
        missed += [sepset.compare(sepset.discover(frame, m, textbook=t), dag).missing for m, t in runs]
    assert missed[1] <= 1.05 * missed[0] < missed[2]


def test_more_columns_than_rows():
    frame, dag = sampled("linear", 0, nodes=120, rows=100, degree=1)
    for method in ("refine", "p3pc"):
        result = sepset.discover(frame, method)
        assert any("Low power" in warning for warning in result.warnings)
        assert len(edges_of(result.graph) & edges_of(dag)) > 0.6 * len(edges_of(result.graph)) > 0
    assert any("screen was skipped" in warning for warning in result.warnings)
    with pytest.raises(sepset.InputError, match="'pc-stable' or 'refine'"):
        sepset.discover(frame, "peel")


def test_a_real_wide_table_gives_a_graph():
    result = sepset.discover(pd.read_csv(shared("data", "real", "NCI-60.csv"), header=None))
    assert edges_of(result.graph)
    assert any("Low power" in warning for warning in result.warnings)


@pytest.mark.parametrize("kind", ["linear", "categorical", "mixed"])
def test_gaps_cost_less_than_half_the_rows(kind):
    errors = np.zeros(2)
    for seed in range(3):
        frame, dag = sampled(kind, seed, nodes=20, rows=2000)
        errors += [
            sepset.compare(sepset.discover(t, bootstrap=0), dag).shd
            for t in (with_gaps(frame, 0.1), frame[:1000])
        ]
    assert errors[0] <= errors[1] + 3 * 3


@pytest.mark.parametrize("kind", ["linear", "categorical"])
def test_a_pair_without_common_rows_is_untestable_not_independent(kind):
    frame = sampled(kind, 0, nodes=4)[0]
    a, b = frame.columns[:2]
    frame[a], frame[b] = frame[a].mask(frame.index < 500), frame[b].mask(frame.index >= 500)
    tested = sepset.discover(frame, "pc-stable")
    assert tested.explain(a, b).edge
    assert (tested.explain(a, b).p_value, tested.explain(a, b).rows) == (None, 0)
    for result in (tested, sepset.discover(frame)):
        assert any(a in warning and b in warning for warning in result.warnings)


def test_a_correlation_matrix_gives_what_its_rows_give():
    frame = sampled("linear", 1)[0]
    matrix = sepset.CorrelationMatrix(frame.corr(), len(frame))
    assert sepset.discover(matrix).graph == sepset.discover(frame).graph
    assert edges_of(sepset.discover(matrix, "pc").graph) == edges_of(sepset.discover(frame, "pc").graph)
    for options in ({"test": "block"}, {"bootstrap": 5}):
        with pytest.raises(sepset.InputError, match="correlation matrix"):
            sepset.discover(matrix, **options)


@pytest.mark.parametrize("method", ["auto", "pc-stable"])
def test_bootstrap_tells_signal_from_noise(method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 12))).add_prefix("v")
    frame["effect"] = frame.v0 + frame.v1 + frame.pop("v2")
    result = sepset.discover(frame, method, bootstrap=30, n_jobs=2)
    assert result.frequency("v0", "effect").forward == result.frequency("effect", "v0").backward > 0.8
    assert {pair for pair, share in result.frequencies.items() if share.edge >= 0.9} == {
        ("v0", "effect"),
        ("v1", "effect"),
    }
    assert result.frequencies == sepset.discover(frame, method, bootstrap=30, n_jobs=1).frequencies
    assert "joined 1.00" in str(result)


NAMED = {
    "constant": "K",
    "empty_column": "K",
    "mostly_missing": "K",
    "many_levels": "K",
    "copied_column": "D2",
    "row_number": "ID",
    "text_id": "ID",
    "exact_sum": "SAC",
}
REFUSED = {"one_row": "few rows", "repeated_name": "'D'", "infinite": "'C'.* row"}


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("kind", ["numbers", "categories"])
@pytest.mark.parametrize("method", ["auto", "pc-stable", "p3pc"])
def test_awkward_tables(method, kind, seed):
    for case, (frame, behaviour) in awkward.tables(kind, seed).items():
        if case in REFUSED:
            with pytest.raises(sepset.InputError, match=REFUSED[case]):
                sepset.discover(frame, method)
            continue
        result = sepset.discover(frame, method)
        graph, warned = result.graph, " ".join(result.warnings)
        for name in list(NAMED[case]) if case == "exact_sum" else [NAMED[case]] if case in NAMED else []:
            assert f"'{name}'" in warned, case
        if behaviour.startswith("truth"):
            assert graph == sepset.Graph("ABCDE", awkward.TRUTH), case
        elif case == "coded_groups":
            assert edges_of(graph) == {frozenset("XG"), frozenset("GY")}
        elif case == "wide":
            assert "Low power" in warned
        elif case == "one_column":
            assert graph == sepset.Graph("A")


@pytest.mark.parametrize(
    ("options", "method"),
    [({}, "refine"), ({"alpha": 0.05}, "p3pc"), ({"test": "block"}, "p3pc"), ({"max_depth": 1}, "p3pc")],
)
def test_auto_heeds_every_option(options, method):
    result = sepset.discover(sampled("linear", 0)[0], **options)
    assert result.method == method
    assert method in result.reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "refine", "alpha": 0.05}, "alpha.*'p3pc'"),
        ({"method": "refine", "test": "chi2"}, "'p3pc'"),
        ({"method": "peel", "max_depth": 2}, "max_depth.*'pc-stable'"),
        ({"method": "pc", "screen": "block"}, "screen.*'p3pc'"),
        ({"method": "pc-stable", "c1": 2}, "c1.*'p3pc'"),
        ({"method": "pcstable"}, "Did you mean 'pc-stable'"),
        ({"alpha": 1.5}, "alpha"),
        ({"alpha": "0.05"}, "alpha"),
        ({"c2": 1}, "c2"),
        ({"max_depth": -1}, "max_depth"),
        ({"bootstrap": 0.5}, "bootstrap"),
        ({"seed": -1}, "seed"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"test": 3}, "test"),
        ({"knowledge": {"tiers": []}}, "sepset.Knowledge"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(sepset.InputError, match=message):
        sepset.discover(sampled("linear", 0)[0], **options)


@pytest.mark.parametrize("method", ["pc-stable", "p3pc", "peel", "refine"])
def test_every_search_finds_the_mixed_example(method):
    result = sepset.discover(ROOT / "examples" / "shop.csv", method)
    assert sepset.compare(result, ROOT / "examples" / "shop.truth.json").shd == 0
