"""GCM and CCIT with a user's learner."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_info, threadpool_limits

import sepset
from sepset import InputError, ci_test
from sepset.ci import CCIT, GCM


def confounded(correlation, categories="", rows=400):
    z, a, b = np.random.default_rng(0).standard_normal((3, rows))
    table = pd.DataFrame({"x": z + a, "y": z + correlation * a + (1 - correlation**2) ** 0.5 * b, "z": z})
    return table.assign(**{name: pd.qcut(table[name], 3, labels=list("abc")) for name in categories})


def p_value(table, test, seed=0):
    return ci_test(table, "x", "y", "z", test, seed=seed).p_value


@pytest.mark.parametrize("categories", ["", "x", "xy"])
@pytest.mark.parametrize(
    "test",
    [
        GCM(LinearRegression(copy_X=False)),
        GCM(LogisticRegression(), folds=3),
        CCIT(KNeighborsClassifier(25)),
        CCIT(KNeighborsRegressor(25)),
    ],
    ids=repr,
)
def test_regressors_and_classifiers_serve_numbers_and_categories(test, categories):
    assert p_value(confounded(0, categories), test) > 0.02
    assert p_value(confounded(0.95, categories), test) < 0.001


def test_gcm_is_the_published_statistic():
    table = confounded(0.15)
    design = np.column_stack([np.ones(len(table)), table.z])
    hat = design @ np.linalg.pinv(design)
    first, second = ((table[name] - hat @ table[name]) / (1 - hat.diagonal()) for name in "xy")
    terms = first * second
    expected = len(terms) * terms.mean() ** 2 / terms.var()
    result = ci_test(table, "x", "y", "z", GCM(LinearRegression(), folds=len(table)))
    assert result.statistic == pytest.approx(expected, rel=0.1)  # its variance is taken under independence
    assert result.p_value == pytest.approx(stats.chi2.sf(result.statistic, 1))


def test_the_learner_is_what_removes_the_confounder():
    assert p_value(confounded(0), GCM(DummyRegressor())) < 1e-9


def test_a_level_that_a_fold_lacks_is_no_obstacle():
    table = confounded(0).assign(x=["rare"] + ["common"] * 399)
    assert p_value(table, GCM(LogisticRegression())) > 0.01


@pytest.mark.parametrize(
    "test",
    [
        GCM(make_pipeline(StandardScaler(), ExtraTreesRegressor(2)), folds=2),
        GCM(GridSearchCV(DecisionTreeRegressor(), {"max_depth": [2, 3, 4]}, cv=KFold(2, shuffle=True)), 2),
        CCIT(ExtraTreesClassifier(3)),
    ],
    ids=["pipeline", "shuffled folds", "ccit"],
)
def test_randomness_inside_a_learner_follows_the_seed(test):
    table, before = confounded(0.5), repr(test)
    assert p_value(table, test) == p_value(table, pickle.loads(pickle.dumps(test))) != p_value(table, test, 1)
    assert repr(test) == before


class Watcher(RegressorMixin, BaseEstimator):
    fits = None

    def __init__(self, n_jobs=None, answer=0.0):
        self.n_jobs, self.answer = n_jobs, answer

    def fit(self, inputs, target):
        if self.fits is not None:
            self.fits.append({self.n_jobs, *(library["num_threads"] for library in threadpool_info())})
        self.fitted_ = True
        return self

    def predict(self, inputs):
        return np.full(len(inputs), self.answer)


def test_a_learner_gets_one_thread_and_each_fit_is_shared(monkeypatch):
    monkeypatch.setattr(Watcher, "fits", [])
    table = confounded(0.5).assign(w=lambda t: t.z + np.random.default_rng(1).standard_normal(len(t)))
    test = GCM(make_pipeline(StandardScaler(), Watcher(n_jobs=-1)), folds=2)
    with threadpool_limits(2):
        result = sepset.discover(table, "pc-stable", test, max_depth=1, n_jobs=1)
    assert result.cost.by_size[1] == 12
    assert Watcher.fits == [{1}] * 24  # twelve pairs of a variable and a set, and two folds


def test_a_search_with_a_learner_is_the_same_on_two_threads_and_can_be_saved(tmp_path):
    test = GCM(ExtraTreesRegressor(3), folds=2)
    one, two = (sepset.discover(confounded(0), "pc-stable", test, n_jobs=n) for n in (1, 2))
    assert one.explain("x", "y").p_value == two.explain("x", "y").p_value
    one.save(tmp_path / "result.json")
    assert "ExtraTreesRegressor" in sepset.load(tmp_path / "result.json").settings["test_settings"]["learner"]


def test_unfit_learners_are_refused():
    for learner in (LinearRegression, StandardScaler()):
        with pytest.raises(InputError, match="regressor or classifier"):
            CCIT(learner)
    with pytest.raises(InputError, match="no probabilities"):
        GCM(LinearSVC())
    with pytest.raises(InputError, match="PoissonRegressor failed"):
        p_value(confounded(0), GCM(PoissonRegressor()))
    with pytest.raises(InputError, match="not finite"):
        p_value(confounded(0), GCM(Watcher(answer=np.nan)))


def test_the_defaults_do_not_import_scikit_learn():
    code = (
        "import sys, numpy, sepset; table = numpy.random.default_rng(0).random((500, 3));"
        "import pandas; [sepset.ci_test(pandas.DataFrame(table), 0, 1, [2], t) for t in ('gcm', 'ccit')];"
        "print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
