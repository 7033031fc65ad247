import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import sepset
from sepset import MarkovBlanketSelector


def mixed(rows=1500):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["noise", "y", "size"])
    X["colour"] = pd.Categorical(rng.choice(["red", "green", "blue"], rows))
    X["shape"] = rng.choice(["round", "square"], rows)
    y = X["size"] + 2 * (X.colour == "green") + rng.normal(size=rows)
    return X.assign(size=X["size"].mask(rng.random(rows) < 0.05)), y.rename("y")


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks():
    assert all(check["status"] != "failed" for check in check_estimator(MarkovBlanketSelector()))


@pytest.mark.parametrize("classes", [False, True])
def test_a_frame_with_categories_and_gaps(classes):
    X, y = mixed()
    y = np.where(y > 1, "high", "low") if classes else y
    selector = MarkovBlanketSelector().set_output(transform="pandas").fit(X, y)
    assert selector.get_support().tolist() == [False, False, True, True, False]
    assert selector.get_feature_names_out().tolist() == ["size", "colour"]
    for same in (selector, pickle.loads(pickle.dumps(selector)), clone(selector).fit(X, y)):
        pd.testing.assert_frame_equal(same.transform(X), X[["size", "colour"]])


def test_polars():
    X, y = mixed()
    selector = MarkovBlanketSelector().set_output(transform="polars")
    assert selector.fit_transform(pl.from_pandas(X), pl.from_pandas(y)).columns == ["size", "colour"]


def test_the_data_decide_whether_many_whole_numbers_are_classes():
    rng = np.random.default_rng(0)
    y, X = rng.integers(20, size=2000), rng.normal(size=(2000, 3))
    assert MarkovBlanketSelector().fit(X + np.outer(y / 10, [0, 1, 0]), y).blanket_.test == "fisher-z"
    X[:, 1] += y % 2
    assert MarkovBlanketSelector().fit(X, y).get_support(indices=True).tolist() == [1]
    selector = MarkovBlanketSelector(target_type="category").fit(X, y)
    assert (selector.blanket_.test, selector.get_support(indices=True).tolist()) == ("tailored", [1])


def test_a_grid_search_on_real_and_redundant_features():
    X, y = load_breast_cancer(return_X_y=True)
    pipeline = make_pipeline(MarkovBlanketSelector(), StandardScaler(), LogisticRegression())
    grid = {"markovblanketselector__method": ["ipc-mb", "iamb"]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.93
    assert search.best_estimator_[0].get_support().sum() < 15


@pytest.mark.parametrize(
    ("y", "message"),
    [(np.ones(1500), "constant"), (np.arange(7), "7 values.*1,500 rows"), (np.ones((1500, 2)), "one target")],
)
def test_a_bad_target_is_refused(y, message):
    with pytest.raises(sepset.InputError, match=message):
        MarkovBlanketSelector().fit(mixed()[0], y)


def test_blankets_do_not_import_scikit_learn():
    code = "import sys, sepset; sepset.markov_blanket; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("n_jobs", [None, -2, -100])
def test_n_jobs_is_read_as_scikit_learn_reads_it(n_jobs):
    X, y = mixed(300)
    assert MarkovBlanketSelector(n_jobs=n_jobs).fit(X, y).get_support(indices=True).tolist() == [2, 3]
    with pytest.raises(sepset.InputError, match="n_jobs"):
        MarkovBlanketSelector(n_jobs=0).fit(X, y)


@pytest.mark.parametrize(
    ("labels", "missing"),
    [(("NA", "EU"), None), (("", "?"), None), (("none", "some"), ["none"]), ((-1, 1), [-1])],
)
def test_no_class_label_is_read_as_missing(labels, missing):
    X = np.random.default_rng(0).normal(size=(300, 3))
    y = np.where(X[:, 1] + X[:, 2] / 2 > 0, *labels)
    blanket = MarkovBlanketSelector(missing=missing).fit(X, y).blanket_
    assert set(blanket.members) == {"1", "2"}
    assert blanket.check.columns[-1].missing == 0


def test_a_class_numbered_like_a_code_for_no_answer_keeps_its_rows():
    rng = np.random.default_rng(0)
    classes = rng.choice([1, 2, 3, 99], 600, p=[0.3, 0.3, 0.3, 0.1])
    features = rng.normal(size=(600, 4))
    features[:, 2] += 3 * (classes == 99)
    assert MarkovBlanketSelector().fit(features, classes).get_support(indices=True).tolist() == [2]


def test_selecting_nothing_is_warned_of():
    X, y = np.split(np.random.default_rng(0).normal(size=(200, 4)), [3], axis=1)
    with pytest.warns(sepset.SepsetWarning, match="No feature was selected"):
        assert not MarkovBlanketSelector().fit(X, y.ravel()).get_support().any()
