import numpy as np
import pandas as pd
import pytest
from support import shared

import sepset
from sepset import CorrelationMatrix, InputError
from sepset.data.check.prepare import prepare

MATRIX = np.array([[1, 0.5, -0.1], [0.5, 1, 0.25], [-0.1, 0.25, 1]])
TRIANGLE = "50\na b c\n1.0\n .5 1.0\n -.1 .25 1.0\n"
SQUARE = "50\n,a,b,c\na,1,.5,-.1\nb,.5,1,.25\nc,-.1,.25,1\n"


@pytest.fixture
def frame():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(80, 6)).cumsum(axis=1), columns=list("abcdef"))


def test_covariances_in_any_order_give_one_table(frame):
    table, found = prepare(CorrelationMatrix(frame.corr(), 80))
    assert (table.rows, table.columns, found.used) == (80, (), tuple("abcdef"))
    np.testing.assert_allclose(table.correlation, frame[list(table.names)].corr())
    other = prepare(CorrelationMatrix((frame * [1, -2, 3, 4, 5, 6]).iloc[:, ::-1].cov(), 80))[0]
    assert other.names == table.names


def test_choices_copies_and_relations(frame):
    matrix = CorrelationMatrix(frame.assign(g=-frame.a, s=frame.b + frame.f).corr(), 80)
    found = sepset.check(matrix, drop="c")
    assert found.used == tuple("abdefs")
    assert "'g' (of 'a')" in found.warnings[0]
    assert "'b', 'f', 's'" in found.warnings[1]
    with pytest.raises(InputError, match="no categories"):
        sepset.check(matrix, types={"a": "category"})


@pytest.mark.parametrize(
    "content", [TRIANGLE, SQUARE, TRIANGLE.replace("\n ", "\n").replace(" ", ";").replace(".", ",")]
)
def test_files_need_the_option(tmp_path, content):
    path = tmp_path / "matrix.txt"
    path.write_text(content)
    matrix = sepset.read_table(path, correlation=True)
    assert (matrix.rows, matrix.names) == (50, ("a", "b", "c"))
    np.testing.assert_array_equal(matrix.matrix, MATRIX)
    with pytest.raises(InputError, match="--correlation"):
        sepset.check(path)


def test_a_matrix_is_not_mistaken_for_rows(frame):
    with pytest.raises(InputError, match="CorrelationMatrix"):
        sepset.check(frame.corr())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TRIANGLE[3:], "does not start with a row count"),
        (TRIANGLE.replace(" .25", ""), "Line 5 should have 3"),
        (TRIANGLE.replace(".25", "x"), "Line 5 holds 'x'"),
        (TRIANGLE.replace(" -.1 .25 1.0\n", ""), "ends after 2 rows"),
        (TRIANGLE + "1 2 3 4\n", "Line 6 is one more"),
        (SQUARE.replace("b,.5", "b,.6"), "'a' and 'b' differs"),
    ],
)
def test_bad_files(tmp_path, content, message):
    path = tmp_path / "matrix.txt"
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        sepset.read_table(path, correlation=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((MATRIX, 3), "at least 4"),
        ((MATRIX[:2], 50), "square"),
        (([["a"]], 50), "only numbers"),
        ((MATRIX, 50, ["a", "b"]), "2 names"),
        (([[1, 2], [2, 1]], 50), "beyond 1"),
        (([[1, np.nan], [np.nan, 1]], 50), "missing"),
        (([[1, 0], [0, 0]], 50), "not positive"),
        (([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], 50), "semi-definite"),
    ],
)
def test_bad_matrices(arguments, message):
    with pytest.raises(InputError, match=message):
        CorrelationMatrix(*arguments)


def test_the_public_matrix():
    matrix = sepset.read_table(shared("data", "real", "cites.cov.txt"), correlation=True)
    assert (matrix.rows, matrix.names[0], matrix.matrix[0, 4]) == (164, "ABILITY", -0.1)
