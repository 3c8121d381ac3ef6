"""scikit-learn's estimators and wrappers."""

from functools import partial as make

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, model_selection, multioutput, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from .data import binary, fitted, flags, numbers, pair, positive, since, table, thirds, with_gaps, words

SMALL = {"max_depth": 3, "random_state": 0}
FEW = {"n_estimators": 5, "random_state": 0}
forest = make(ensemble.RandomForestClassifier, 5, **SMALL)
regression_forest = make(ensemble.RandomForestRegressor, 5, **SMALL)
boosted = make(ensemble.GradientBoostingClassifier, n_estimators=4, **SMALL)
regression_boosted = make(ensemble.GradientBoostingRegressor, n_estimators=4, **SMALL)
histogram = make(ensemble.HistGradientBoostingClassifier, max_iter=4, **SMALL)
regression_histogram = make(ensemble.HistGradientBoostingRegressor, max_iter=6, **SMALL)
LIGHT = {"n_estimators": 4, "num_leaves": 6, "verbose": -1, "n_jobs": 1}


def unequal_outputs(y):
    return np.stack([binary(y), thirds(np.cos(y)) * 10], axis=1)


def rare_class(y):
    return np.where(y == y.min(), -1, thirds(y))


def odd_numbers():
    X, y = with_gaps()
    X[:, 3] = np.random.default_rng(3).choice([-4, 2.5, 10, 20, 300, np.nan], len(y))
    return X, y + 5 * np.isin(X[:, 3], [-4, 20]) + 8 * np.isnan(X[:, 3])


def frozen():
    X, y = numbers()
    return CalibratedClassifierCV(FrozenEstimator(boosted().fit(X, binary(y))), cv=2).fit(X, binary(y)), X


def calibrated(inner, method, target):
    return fitted(lambda: CalibratedClassifierCV(inner(), method=method, cv=2), target)


def bagging(kind, base):
    return lambda: kind(base(**SMALL), max_samples=0.3, bootstrap_features=True, **FEW)


def categorical(estimator, columns, **options):
    return since("sklearn", "1.10", make(estimator, categorical_features=columns, **options))


def texts_with_none():
    X, y = table(dtype=object)
    X["mode"] = X["mode"].where(X["mode"].notna(), None)
    return X, y


SOURCES = {
    "DecisionTreeClassifier": fitted(make(tree.DecisionTreeClassifier, max_depth=5, random_state=0), words, with_gaps),
    "DecisionTreeRegressor": fitted(make(tree.DecisionTreeRegressor, **SMALL), data=with_gaps),
    "DecisionTree of one leaf": fitted(tree.DecisionTreeClassifier, np.zeros_like),
    "DecisionTree with several outputs": fitted(make(tree.DecisionTreeClassifier, **SMALL), unequal_outputs),
    "ExtraTreeClassifier": fitted(make(tree.ExtraTreeClassifier, **SMALL), lambda y: y > 1, with_gaps),
    "ExtraTreeRegressor": fitted(make(tree.ExtraTreeRegressor, **SMALL)),
    "RandomForestClassifier": fitted(forest, thirds, with_gaps),
    "RandomForest with tied votes": fitted(make(forest, max_depth=None, max_samples=12), words),
    "RandomForest with several labels": fitted(forest, unequal_outputs),
    "RandomForestRegressor": fitted(regression_forest, pair, with_gaps),
    "RandomForest of one tree": fitted(make(ensemble.RandomForestRegressor, 1, **SMALL)),
    "ExtraTreesClassifier": fitted(make(ensemble.ExtraTreesClassifier, 4, **SMALL), binary),
    "ExtraTreesRegressor": fitted(make(ensemble.ExtraTreesRegressor, 4, **SMALL), data=with_gaps),
    "DecisionTree with categories": fitted(
        categorical(tree.DecisionTreeClassifier, "from_dtype", max_depth=5, random_state=0), binary, table
    ),
    "ExtraTree with numeric categories": fitted(
        categorical(tree.ExtraTreeRegressor, [3], max_depth=6, random_state=0), data=odd_numbers
    ),
    "RandomForest with categories": fitted(categorical(regression_forest, [1, 3, 4]), data=texts_with_none),
    "ExtraTrees with categories": fitted(
        categorical(ensemble.ExtraTreesClassifier, "from_dtype", max_depth=5, **FEW), words, table
    ),
    "GradientBoostingClassifier": fitted(boosted, binary),
    "GradientBoosting multi-class": fitted(boosted, words),
    "GradientBoosting exponential": fitted(make(boosted, loss="exponential"), binary),
    "GradientBoosting with a score of zero": fitted(make(boosted, init="zero", learning_rate=0.0), binary),
    "GradientBoostingRegressor": fitted(make(regression_boosted, loss="quantile", alpha=0.3)),
    "HistGradientBoostingClassifier": fitted(histogram, binary, with_gaps),
    "HistGradientBoosting multi-class": fitted(histogram, words, table),
    "HistGradientBoostingRegressor": fitted(make(regression_histogram, loss="poisson"), positive, with_gaps),
    "HistGradientBoosting numeric categories": fitted(
        make(regression_histogram, categorical_features=[3]), data=odd_numbers
    ),
    "AdaBoostClassifier": fitted(make(ensemble.AdaBoostClassifier, **FEW), binary),
    "AdaBoost multi-class": fitted(
        lambda: ensemble.AdaBoostClassifier(tree.ExtraTreeClassifier(**SMALL), **FEW), words
    ),
    "AdaBoostRegressor": fitted(make(ensemble.AdaBoostRegressor, **FEW)),
    "BaggingClassifier": fitted(
        bagging(ensemble.BaggingClassifier, tree.DecisionTreeClassifier), rare_class, with_gaps
    ),
    "BaggingRegressor": fitted(bagging(ensemble.BaggingRegressor, tree.DecisionTreeRegressor)),
    "IsolationForest": fitted(make(ensemble.IsolationForest, max_samples=16, contamination=0.2, **FEW)),
    "IsolationForest on some columns": fitted(make(ensemble.IsolationForest, max_samples=16, max_features=2, **FEW)),
    "GridSearchCV": fitted(lambda: model_selection.GridSearchCV(boosted(), {"max_depth": [1, 2]}, cv=2), binary),
    "FrozenEstimator": frozen,
    "CalibratedClassifierCV sigmoid": calibrated(forest, "sigmoid", binary),
    "Calibrated sigmoid multi-class": calibrated(boosted, "sigmoid", words),
    "Calibrated isotonic": calibrated(make(LGBMClassifier, **LIGHT), "isotonic", binary),
    "Calibrated isotonic multi-class": calibrated(forest, "isotonic", thirds),
    "Calibrated temperature": calibrated(histogram, "temperature", binary),
    "Calibrated temperature of probabilities": calibrated(forest, "temperature", thirds),
    "Calibrated XGBoost": calibrated(make(XGBClassifier, n_estimators=3, max_depth=2), "sigmoid", binary),
    "Calibrated XGBoost isotonic": calibrated(make(XGBClassifier, n_estimators=30, max_depth=2), "isotonic", binary),
    "Calibrated XGBoost multi-class": calibrated(make(XGBClassifier, n_estimators=9, max_depth=2), "isotonic", thirds),
    "VotingClassifier": fitted(
        lambda: ensemble.VotingClassifier([("a", boosted()), ("b", histogram())], voting="soft", weights=[3, 0.7]),
        words,
    ),
    "VotingRegressor": fitted(
        lambda: ensemble.VotingRegressor(
            [("a", regression_forest()), ("b", regression_boosted()), ("c", LGBMRegressor(**LIGHT))]
        )
    ),
    "MultiOutputRegressor": fitted(lambda: multioutput.MultiOutputRegressor(LGBMRegressor(**LIGHT)), pair, table),
    "MultiOutputClassifier": fitted(lambda: multioutput.MultiOutputClassifier(histogram()), flags),
    "MultiOutput with unequal classes": fitted(lambda: multioutput.MultiOutputClassifier(forest()), unequal_outputs),
    "FixedThresholdClassifier": fitted(
        lambda: model_selection.FixedThresholdClassifier(forest(max_depth=None, max_samples=12), threshold=0.4), binary
    ),
    "TunedThresholdClassifierCV": fitted(
        lambda: model_selection.TunedThresholdClassifierCV(
            boosted(), response_method="decision_function", cv=2, thresholds=9
        ),
        binary,
    ),
    "TransformedTargetRegressor": fitted(
        lambda: TransformedTargetRegressor(regression_forest(), func=np.log, inverse_func=np.exp), positive
    ),
    "TransformedTarget scaled": fitted(
        lambda: TransformedTargetRegressor(regression_forest(), transformer=StandardScaler()), pair
    ),
}
