"""Compare the Markov blanket with all features, and with SelectKBest, by cross-validation.

Run: python examples/select_features.py

Selection is refitted inside each fold. SelectKBest is told to keep as many features as the blanket
did on average; the blanket finds that number for itself.
"""

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sepset import MarkovBlanketSelector


def compare(title, X, y, model, univariate_score, scoring):
    def report(label, selector):
        pipeline = make_pipeline(selector, StandardScaler(), model)
        folds = KFold(10, shuffle=True, random_state=0)
        result = cross_validate(pipeline, X, y, cv=folds, scoring=scoring, return_estimator=True)
        kept = np.mean([fitted[-1].n_features_in_ for fitted in result["estimator"]])
        scores = result["test_score"]
        error = scores.std(ddof=1) / np.sqrt(len(scores))
        print(f"  {label:<22}{kept:5.1f} features   {scoring} {scores.mean():.3f} +/- {error:.3f}")
        return round(kept)

    print(title)
    report("All features", "passthrough")
    for method in ("ipc-mb", "iamb"):
        k = report(f"Blanket, {method}", MarkovBlanketSelector(method))
        report(f"SelectKBest, k={k}", SelectKBest(univariate_score, k=k))


if __name__ == "__main__":
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    compare(
        "Breast cancer (Wolberg, Street and Mangasarian)", X, y, LogisticRegression(), f_classif, "accuracy"
    )
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    compare(
        "Diabetes (Efron, Hastie, Johnstone and Tibshirani)", X, y, LinearRegression(), f_regression, "r2"
    )
