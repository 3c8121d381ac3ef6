"""Random models through every target, layout and embedded engine.

The tests run a slice. For a long run: python -m tests.differential FIRST_SEED STOP_SEED
"""

import sys
import warnings

import numpy as np
import pandas as pd

import treecompile as tc
from tests.random_models import AWKWARD, random_model

TARGETS = {
    "c": [{"layout": "vector"}, {"layout": "ifelse"}, {"layout": "table"}],
    "python": {},
    "sql": [{"dialect": "sqlite"}, {"dialect": "duckdb"}],
}


def training_data(rng, *, gaps, categories):
    """Columns of very different scales and kinds, and a target that depends on them all."""
    count = int(rng.integers(40, 200))
    scales = rng.choice([1e-36, 1e-3, 1, 1, 1e4, 1e9], 3)
    X = pd.DataFrame(rng.normal(size=(count, 3)).round(rng.integers(4)), columns=["a", "b b", "é"])
    y = (X @ rng.normal(size=3) + X["a"] * X["é"]).to_numpy() + rng.normal(0, 0.2, count)
    X *= scales
    if categories:
        codes = rng.integers(0, 5, count)
        X["kind"] = pd.Categorical.from_codes(codes, AWKWARD[:5])
        y = y + rng.normal(0, 2, 5)[codes]
    if gaps:
        X.iloc[:, :3] = X.iloc[:, :3].mask(rng.random((count, 3)) < rng.choice([0, 0.2], 3))
    return X, y


def trained_model(seed):
    from catboost import CatBoostClassifier, CatBoostRegressor
    from lightgbm import LGBMClassifier, LGBMRegressor
    from sklearn import ensemble, tree
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler, StandardScaler
    from xgboost import XGBClassifier, XGBRegressor

    rng = np.random.default_rng(seed)
    classes = int(rng.choice([0, 2, 3]))
    size = {"n_estimators": int(rng.integers(1, 6)), "max_depth": int(rng.integers(1, 6)), "random_state": seed}

    def pick(regressor, classifier, **options):
        return (classifier if classes else regressor)(**options)

    def forest():
        return pick(ensemble.RandomForestRegressor, ensemble.ExtraTreesClassifier, **size)

    def adaboost():
        member = pick(tree.DecisionTreeRegressor, tree.DecisionTreeClassifier, max_depth=3)
        return pick(
            ensemble.AdaBoostRegressor, ensemble.AdaBoostClassifier, estimator=member, n_estimators=4, random_state=0
        )

    def catboost():
        kinds = ["kind"] if "kind" in X else None
        return pick(CatBoostRegressor, CatBoostClassifier, **size, **cat, cat_features=kinds)

    def xgboost():
        return pick(XGBRegressor, XGBClassifier, **size, enable_categorical=True, missing=rng.choice([np.nan, 0.0]))

    light = {"verbose": -1, "min_child_samples": 3, "min_data_per_group": 3, "zero_as_missing": rng.random() < 0.3}
    light["linear_tree"] = seed % 3 == 0 and not light["zero_as_missing"]
    cat = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    scaler = [StandardScaler, MinMaxScaler][seed % 2]
    # Each maker comes with whether its model takes gaps, and categories.
    makers = [
        (forest, True, False),
        (lambda: pick(ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier, **size), False, False),
        (adaboost, False, False),
        (
            lambda: pick(ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier, max_iter=3),
            True,
            True,
        ),
        (lambda: make_pipeline(SimpleImputer(), scaler(), [forest, xgboost][seed // 2 % 2]()), True, False),
        (xgboost, True, True),
        (lambda: pick(LGBMRegressor, LGBMClassifier, **size, **light), True, True),
        (catboost, True, True),
        (lambda: pick(tc.RandomForestRegressor, tc.ExtraTreesClassifier, **size), True, True),
        (lambda: pick(tc.GradientBoostingRegressor, tc.GradientBoostingClassifier, **size), True, True),
    ]
    make, gaps, categories = makers[rng.integers(len(makers))]
    X, y = training_data(rng, gaps=gaps, categories=categories and rng.random() < 0.6)
    with warnings.catch_warnings(action="ignore"):
        return make().fit(X, y.argsort().argsort() * classes // len(y) if classes else y), X


def check(seed):
    """Every fifth model is trained by a library; the others are drawn over the whole IR."""
    source, X = trained_model(seed) if seed % 5 == 0 else (random_model(seed, refusals=True), None)
    return tc.verify(source, X, targets=TARGETS, max_rows=600)


def passed(report):
    return all(check.ok for check in report.checks)


if __name__ == "__main__":
    failures = 0
    for seed in range(*map(int, sys.argv[1:3])):
        try:
            report = check(seed)
            problem = None if passed(report) else report
        except Exception as error:
            problem = repr(error)
        failures += problem is not None
        print(seed, "ok" if problem is None else problem, flush=True)
    sys.exit(failures > 0)
