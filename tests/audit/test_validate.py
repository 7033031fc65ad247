"""`validate`, on graphs that are right, and on graphs with a known fault."""

import json

import numpy as np
import pandas as pd
import pytest
from support import run_command, sampled, with_gaps

import sepset
from sepset.audit import validation

pytestmark = pytest.mark.filterwarnings("ignore::sepset.SepsetWarning")

ARROWS = [("z", "x"), ("x", "m"), ("m", "y"), ("z", "y"), ("y", "late")]


def chain(rows=2000):
    z, idle, *noise = np.random.default_rng(0).normal(size=(6, rows))
    x = z + noise[0]
    m = np.tanh(x) + 0.5 * noise[1]
    y = z * m + m + noise[2]
    return pd.DataFrame({"z": z, "x": x, "m": m, "y": y, "idle": idle, "late": abs(y) + noise[3]})


def graph_of(arrows, *more, **options):
    return sepset.Graph(
        dict.fromkeys([*(name for arrow in arrows for name in arrow), *more]), arrows, **options
    )


def validate(frame, graph, **options):
    return sepset.validate(frame, graph, n_jobs=1, **options)


@pytest.mark.parametrize("frame", [chain(), with_gaps(chain(), 0.1)])
def test_the_true_graph_and_its_class_pass(frame):
    dag = graph_of(ARROWS, "idle")
    for graph in (dag, dag.cpdag()):
        checked = validate(frame, graph)
        assert checked.consistent
        assert (checked.tests, checked.unsupported, checked.edits) == (15 - len(ARROWS), (), ())


def test_a_missing_and_an_idle_arrow_are_named_and_mended():
    checked = validate(chain(), graph_of([*ARROWS[:-1], ("idle", "m")], "late"))
    assert set(checked.violations[0].pair) == {"y", "late"}
    assert checked.unsupported == (("idle", "m"),)
    assert [edit[:3] for edit in checked.edits] == [("add", "y", "late"), ("remove", "idle", "m")]
    assert "add y -> late" in str(checked)


def test_a_missed_collider_is_mended_by_a_reversal():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    checked = validate(pd.DataFrame({"a": a, "b": b, "c": a + b + noise}), graph_of([("a", "c"), ("c", "b")]))
    assert [edit[:3] for edit in checked.edits] == [("reverse", "c", "b")]
    assert checked.violations[0].given == ("c",)
    assert checked.violations[0].strength == pytest.approx(0.5, abs=0.07)  # the partial correlation


def test_hidden_nodes_are_never_held_fixed():
    a, b, u, *noise = np.random.default_rng(0).normal(size=(5, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "x": a + u + noise[0], "y": b + u + noise[1]})
    arrows = [("a", "x"), ("b", "y")]
    shared = [*arrows, ("u", "x"), ("u", "y")]
    linked = graph_of(arrows, edges=[("x", "y", "<->")])
    for table, graph in (
        (frame, graph_of(shared)),
        (frame.assign(u=u), graph_of(shared, latent=["u"])),
        (frame, linked),
    ):
        checked = validate(table, graph)
        assert (checked.consistent, checked.tests) == (True, 3)
    assert not validate(frame, graph_of(arrows)).consistent
    assert not validate(frame.assign(y=frame.y + a), graph_of(shared)).consistent


def test_a_misspelt_node_draws_a_notice():
    checked = validate(chain(), graph_of([*ARROWS[:-1], ("y", "Late")]))
    assert checked.hidden == ("Late",)
    assert [warning.code for warning in checked.warnings] == ["node-not-in-table"]


@pytest.mark.parametrize("role", ["environment", "unit", "cluster"])
def test_groups_of_rows_make_no_violation(role):
    rng = np.random.default_rng(0)
    site = np.arange(2000) % 40
    a, b = rng.normal(size=(2, 40))[:, site] + 0.5 * rng.normal(size=(2, 2000))
    frame, graph = pd.DataFrame({"a": a, "b": b, "site": site}), graph_of([], "a", "b")
    assert not validate(frame, graph).consistent
    assert validate(frame, graph, **{role: "site"}).consistent


def test_a_graph_over_time():
    x, y = np.random.default_rng(0).normal(size=(2, 1500))
    for t in range(2, len(x)):
        x[t] += 0.5 * x[t - 1]
        y[t] += 0.4 * y[t - 1] + 0.4 * x[t - 2]
    frame, arcs = pd.DataFrame({"t": range(len(x)), "x": x, "y": y}), [("x", "x", 1), ("y", "y", 1)]
    assert validate(frame, sepset.Graph("xy", lagged=[*arcs, ("x", "y", 2)]), time="t").consistent
    assert validate(frame, sepset.Graph("xy", lagged=arcs), time="t").edits == (("add", "x", "y", 2),)


def test_the_screen_finds_what_every_test_would(monkeypatch):
    frame, dag = sampled("nonlinear", 0, nodes=14)
    lacking = sepset.Graph(dag.nodes, dag.directed[2:])
    whole = validate(frame, lacking)
    monkeypatch.setattr(validation, "_MOST_WORK", 0)
    assert whole.violations
    assert validate(frame, lacking).violations == whole.violations


def test_an_effect_warns_only_of_a_violation_that_touches_it():
    def codes(arrows):
        found = sepset.effect(chain(), "x", "m", graph=graph_of(arrows, "z", "late"))
        return [warning.code for warning in found.warnings]

    assert "graph-contradicted" not in codes(ARROWS)
    assert "graph-contradicted" in codes(ARROWS[1:])


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (graph_of([("x", "m"), ("m", "y"), ("y", "x")]), {}, "form a cycle"),
        (graph_of([("p", "q")]), {}, "too few of the graph's nodes"),
        (sepset.Graph("xy", lagged=[("x", "y", 1)]), {}, "time="),
        (ARROWS, {}, "must be a sepset.Graph"),
        (graph_of(ARROWS), {"alpha": 2}, "alpha"),
        (graph_of(ARROWS), {"weights": "idle"}, "idle"),
    ],
)
def test_bad_input_is_refused(graph, options, message):
    with pytest.raises(sepset.InputError, match=message):
        validate(chain(200), graph, **options)


def test_the_command(tmp_path):
    chain().to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "mine.dagitty").write_text("dag { z -> x -> m -> y; z -> y; late }")
    done = run_command("validate", "table.csv", "mine.dagitty", "--json", "-o", "out.html", cwd=tmp_path)
    said = json.loads(done.stdout)
    assert (done.returncode, said["consistent"]) == (0, False)
    assert said["edits"] == [{"action": "add", "cause": "y", "effect": "late", "lag": 0}]
    assert "late" in (tmp_path / "out.html").read_text()
