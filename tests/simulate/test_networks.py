import gzip

import numpy as np
import pytest
from scipy import stats
from support import shared

from sepset import InputError, read_graph
from sepset.simulate import read_network, sample

GARDEN = """network garden {
}
variable rain {
  type discrete [ 2 ] { None, <5/h };
}
variable hose {
  type discrete [ 2 ] { off, on };
}
variable lawn {
  type discrete [ 3 ] { dry, damp, wet };
}
probability ( lawn | hose, rain ) {
  (on, None) 0.1, 0.6, 0.3;
  (off, None) 0.9, 0.1, 0.0;
  (off, <5/h) 0.0, 0.2, 0.8;
  (on, <5/h) 0.0, 0.2, 0.8;
}
probability ( rain ) {
  table 0.7, 0.3;
}
probability ( hose | rain ) {
  (None) 0.5, 0.5;
  (<5/h) 0.9, 0.1;
}
"""
GARDEN_IN_OTHER_WORDS = """/* over
two lines */ network "my garden" { property "see = http://example.org; {x}"; }
variable "rain"{type discrete[2]{"None" "<5/h"};property position = (1, 2);}
variable hose { type discrete[2] {off, on}; } // a comment
variable lawn { type discrete[3] {dry damp wet}; }
probability ("lawn" "hose" "rain") { default 0 .2 .8; (on None) 1e-1 .6 .3; (off None) .9 .1 0; }
probability (rain) { table .7 .3 ; }
probability (hose | rain) { table .5 .9 .5 .1; }
"""


def network_from(text, folder):
    (folder / "garden.bif").write_text(text)
    return read_network(folder / "garden.bif")


def smallest_p_value(network, frame):
    """Of an exact binomial test of every cell of every table, with Bonferroni's correction."""
    tails = []
    for name, table in network.tables.items():
        codes = [frame[member].cat.codes for member in (*network.parents[name], name)]
        counts = np.bincount(np.ravel_multi_index(codes, table.shape), minlength=table.size).reshape(
            table.shape
        )
        totals = np.broadcast_to(counts.sum(axis=-1, keepdims=True), table.shape)
        seen = (totals > 0) & (counts + table > 0)
        tails.append((counts[seen], totals[seen], table[seen]))
    count, total, chance = map(np.concatenate, zip(*tails))
    tail = np.minimum(stats.binom.cdf(count, total, chance), stats.binom.sf(count - 1, total, chance))
    return 2 * len(tail) * tail.min()


@pytest.mark.parametrize("text", [GARDEN, GARDEN_IN_OTHER_WORDS], ids=["bnlearn", "javabayes"])
def test_tables_are_indexed_by_parents_then_level(text, tmp_path):
    network = network_from(text, tmp_path)
    assert set(network.graph.directed) == {("rain", "hose"), ("rain", "lawn"), ("hose", "lawn")}
    assert network.levels["rain"] == ("None", "<5/h")
    assert network.parents["lawn"] == ("hose", "rain")
    lawn = [[[0.9, 0.1, 0], [0, 0.2, 0.8]], [[0.1, 0.6, 0.3], [0, 0.2, 0.8]]]
    np.testing.assert_allclose(network.tables["lawn"], lawn)
    np.testing.assert_allclose(network.tables["hose"], [[0.5, 0.5], [0.9, 0.1]])


def test_a_sample_follows_the_tables(tmp_path):
    (tmp_path / "garden.bif.gz").write_bytes(gzip.compress(GARDEN.encode()))
    network = read_network(tmp_path / "garden.bif.gz")
    frame = sample(network, 100_000)
    assert tuple(frame["lawn"].cat.categories) == ("dry", "damp", "wet")
    assert smallest_p_value(network, frame) > 0.001
    slightly_off = network_from(GARDEN.replace("0.1, 0.6, 0.3", "0.1, 0.58, 0.32"), tmp_path)
    assert smallest_p_value(slightly_off, frame) < 0.001
    with pytest.raises(InputError, match="own tables"):
        sample(network, 10, kind="linear")


def test_every_published_network_opens_and_its_sample_follows_its_tables():
    paths = sorted(shared("data").rglob("*.bif*"))
    assert paths
    for path in paths:
        network = read_network(path)
        assert network.graph == read_graph(shared("data", "structures", f"{path.name.split('.')[0]}.json"))
        assert smallest_p_value(network, sample(network, 20_000)) > 0.001 / len(paths), path.name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.1, 0.6, 0.3", "0.1, 0.6", "line 13: Expected 3 probabilities"),
        ("0.1, 0.6, 0.3", "0.1, 0.6, 0.6", "line 13: .*sum to 1"),
        ("0.1, 0.6, 0.3", "-0.1, 0.8, 0.3", "line 13: .*at least 0"),
        ("0.1, 0.6, 0.3", "nan, 0.7, 0.3", "line 13: .*sum to 1"),
        ("0.6, 0.3;", "0.6, 0.3", "line 13: Expected only numbers"),
        ("(on, None)", "(onn, None)", "line 13: .*Unknown level 'onn'"),
        ("(on, None)", "(on)", "line 13: Expected one level for each"),
        ("(on, None)", "(off, None)", "line 14: .*given already"),
        ("  (on, None) 0.1, 0.6, 0.3;\n", "", "line 12: .*no row for .'on', 'None'"),
        ("lawn | hose", "lawn | house", "line 12: Unknown variable 'house'"),
        ("[ 3 ]", "[ 4 ]", "line 10: Expected 4 different levels"),
        ("discrete [ 3 ]", "continuous", "line 10: A variable takes one line"),
        ("variable hose", "variable rain", "line 6: .*declared twice"),
        ("variable hose", "varaible hose", "line 6: Expected a BIF"),
        ("probability ( rain ) {\n  table 0.7, 0.3;\n}\n", "", "line 3: 'rain' has no 'probability'"),
        ("( rain ) {\n  table", "( rain | lawn ) {\n  default", r"line \d+: The arrows form a cycle"),
        ("0.9, 0.1;\n}\n", "0.9, 0.1;\n", "line 23: .*the end of the file"),
        (GARDEN, "", "no variables"),
    ],
)
def test_a_malformed_network_is_refused_with_its_name_and_line(old, new, message, tmp_path):
    with pytest.raises(InputError, match=rf"garden\.bif.*{message}"):
        network_from(GARDEN.replace(old, new), tmp_path)


def test_a_huge_table_is_refused_before_it_is_built(tmp_path):
    names = [f"v{i}" for i in range(30)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}\n" for name in names)
    with pytest.raises(InputError, match=r"line 31: .*limit"):
        network_from(f"{text}probability ( {' '.join(names)} ) {{ default 0.5 0.5; }}", tmp_path)


def test_names_with_spaces_need_no_quotes(tmp_path):
    (tmp_path / "n.bif").write_text(
        "variable smoking status { type discrete [ 2 ] { never smoked, ex smoker }; }"
        "variable age { type discrete [ 1 ] { over 60 }; }"
        "variable heart rate { type discrete [ 2 ] { low, very high }; }"
        "probability ( age ) { table 1; }"
        "probability ( smoking status | age ) { ( over 60 ) 0.3, 0.7; }"
        "probability ( heart rate | smoking status, age ) {"
        "( ex smoker, over 60 ) 0.2, 0.8; ( never smoked, over 60 ) 0.6, 0.4; }"
    )
    network = read_network(tmp_path / "n.bif")
    assert network.levels["smoking status"] == ("never smoked", "ex smoker")
    assert network.parents["heart rate"] == ("smoking status", "age")
    np.testing.assert_allclose(network.tables["heart rate"], [[[0.6, 0.4]], [[0.2, 0.8]]])
