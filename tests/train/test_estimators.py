"""What all the estimators have in common."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator, check_sample_weight_equivalence_on_dense_data

import treecompile as tc
from tests.support import ROOT

NAMES = [
    family + task
    for family in ("DecisionTree", "RandomForest", "ExtraTrees", "GradientBoosting")
    for task in ("Classifier", "Regressor")
]
PENGUINS = pd.read_csv(ROOT / "examples" / "penguins.csv")
each_estimator = pytest.mark.parametrize("name", NAMES)


def small(name, **params):
    if "Boosting" in name:
        params = {"n_estimators": 5, "learning_rate": 0.5, **params}
    elif "DecisionTree" not in name:
        params = {"n_estimators": 5, **params}
    return getattr(tc, name)(random_state=0, **params)


def penguins_for(name):
    label = "species" if "Classifier" in name else "body_mass_g"
    rows = PENGUINS.dropna(subset=label)
    return rows.drop(columns=label), rows[label]


@each_estimator
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks(name):
    check_estimator(small(name))


def test_weights_equal_repeated_rows_through_many_stages():
    check_sample_weight_equivalence_on_dense_data("boosting", tc.GradientBoostingClassifier())


@each_estimator
def test_every_target_agrees_on_a_table_with_text_and_gaps(name):
    X, y = penguins_for(name)
    fitted = small(name, max_depth=4).fit(X, y)
    assert fitted.score(X, y) > 0.8
    report = tc.verify(fitted, X)
    assert report.ok, str(report)
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), fitted.predict(X))


@each_estimator
def test_grid_search_over_a_pipeline(name):
    X = np.random.default_rng(0).normal(size=(150, 2))
    grid = {f"{name.lower()}__max_depth": [1, 5]}
    search = GridSearchCV(make_pipeline(StandardScaler(), small(name)), grid, cv=2).fit(X, X.prod(axis=1) > 0)
    assert list(search.best_params_.values()) == [5]


@each_estimator
def test_monotonic_constraints(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((300, 3)), columns=["up", "down", "free"])
    y = X.up - X.down + np.sin(9 * X.free) + rng.normal(size=300)
    fitted = small(name, monotonic_cst={"up": 1, "down": -1}).fit(X, y > 0 if "Classifier" in name else y)
    score = (lambda rows: fitted.predict_proba(rows)[:, 1]) if "Classifier" in name else fitted.predict
    for column, sign in (("up", 1), ("down", -1)):
        steps = sign * np.diff([score(X.assign(**{column: value})) for value in np.linspace(0, 1, 12)], axis=0)
        assert steps.min() >= 0 and steps.max() > 0


@each_estimator
def test_wide_sparse_input(name):
    X = sparse.random_array((400, 1000), density=0.003, rng=np.random.default_rng(0)).tolil()
    y = np.arange(400) % 2
    X[:, :30] = y[:, None]
    assert small(name, max_depth=8).fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.Table.from_pandas, lambda X: X.astype({"island": "category"}), lambda X: X.to_numpy()],
)
def test_every_kind_of_table_gives_the_same_tree(convert):
    X, y = penguins_for("Classifier")
    expected = small("DecisionTreeClassifier").fit(X, y).apply(X)
    assert_array_equal(small("DecisionTreeClassifier").fit(convert(X), y).apply(convert(X)), expected)


def test_attributes_and_columns_by_name():
    X, y = penguins_for("Classifier")
    fitted = small("DecisionTreeClassifier").fit(X, y)
    assert fitted.classes_.tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    assert (fitted.n_classes_, fitted.n_features_in_, fitted.n_features_, fitted.n_outputs_) == (3, 7, 7, 1)
    assert fitted.feature_names_in_.tolist() == X.columns.tolist()
    assert fitted.score(PENGUINS.iloc[:, ::-1], y) == 1
    assert not hasattr(fitted.fit(X.to_numpy(), y), "feature_names_in_")


def test_integers_too_large_for_a_float_stay_distinct_categories():
    X = pd.DataFrame({"key": [2**60, 2**60 + 1]})
    assert small("DecisionTreeClassifier", categorical_features=["key"]).fit(X, [0, 1]).predict(X).tolist() == [0, 1]


GOOD = pd.DataFrame({"a": [0.0, 1, 2], "b": ["x", "y", "x"]})


@pytest.mark.parametrize(
    ("params", "X", "y", "message"),
    [
        ({}, GOOD.assign(a=[0, 1, np.inf]), [0, 1, 0], "infinity.*'a'"),
        ({}, GOOD.assign(a=[0, 1, 1e39]), [0, 1, 0], "too large"),
        ({}, GOOD.assign(a=pd.to_datetime(["2020-01-01"] * 3)), [0, 1, 0], "'a' must hold numbers, text or categories"),
        ({}, GOOD[["a", "a"]], [0, 1, 0], "more than one column named 'a'"),
        ({}, GOOD, [0, 1], "inconsistent numbers of samples"),
        ({}, GOOD, [0.5, 1, 0], "Unknown label type"),
        ({}, GOOD, ["p", None, "q"], "missing label"),
        ({}, GOOD, pd.Series(["p", None, "q"]), "NaN|missing label"),
        ({"max_depth": 0}, GOOD, [0, 1, 0], "'max_depth' parameter"),
        ({"criterion": "mse"}, GOOD, [0, 1, 0], "'criterion' parameter"),
        ({"categorical_features": ["c"]}, GOOD, [0, 1, 0], "lists 'c'"),
        ({"monotonic_cst": [0, 1]}, GOOD, [0, 1, 0], "'b', whose categories have no order"),
        ({"monotonic_cst": [1, 0]}, GOOD, [0, 1, 2], "multiclass"),
    ],
)
def test_bad_input_is_named(params, X, y, message):
    with pytest.raises(ValueError, match=message):
        tc.DecisionTreeClassifier(**params).fit(X, y)


def test_an_unfitted_estimator_is_refused():
    for call in (tc.load, tc.DecisionTreeRegressor.get_depth, lambda tree: tree.feature_importances_):
        with pytest.raises(NotFittedError):
            call(tc.DecisionTreeRegressor())


@pytest.mark.parametrize("name", ["RandomForestRegressor", "GradientBoostingClassifier"])
def test_progress_goes_to_standard_error(name, capsys):
    small(name, verbose=1).fit(*penguins_for(name))
    shown = capsys.readouterr()
    assert "5/5" in shown.err and not shown.out


@pytest.mark.parametrize("name", ["RandomForestRegressor", "GradientBoostingClassifier"])
def test_a_warm_start_continues_the_same_model(name):
    X, y = penguins_for(name)
    warm = small(name, n_estimators=2, warm_start=True).fit(X, y).set_params(n_estimators=5).fit(X, y)
    assert_array_equal(warm.apply(X), small(name).fit(X, y).apply(X))
    with pytest.raises(ValueError, match="columns, categories"):
        warm.fit(X.iloc[:, 1:], y)
    with pytest.raises(ValueError, match="at least the 5"):
        warm.set_params(n_estimators=3).fit(X, y)


@pytest.mark.parametrize(
    "estimator",
    [
        tc.DecisionTreeClassifier(min_samples_leaf=20),
        tc.DecisionTreeRegressor(splitter="random", max_features=2, max_depth=12),
        tc.DecisionTreeRegressor(criterion="absolute_error", max_depth=1),
        tc.GradientBoostingRegressor(n_estimators=1, max_depth=13, max_bins=1000),
    ],
)
def test_a_large_mixed_table_is_routed_as_it_was_in_training(estimator):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(35_000, 3)).round(2), columns=list("abc"))
    X = X.assign(kind=rng.integers(0, 40, len(X)).astype(str), band=pd.qcut(X.a + X.b, 5))
    y = (X.a * X.c + X.kind.astype(int) % 3 + rng.normal(size=len(X))).round().clip(-4, 6)
    X = X.mask(rng.random(X.shape) < 0.05)
    forest = estimator.set_params(random_state=0).fit(X, y).to_model().forest
    arrivals = np.bincount(estimator.apply(X).ravel(), minlength=forest.n_nodes)
    assert_array_equal(arrivals[forest.id[forest.is_leaf]], forest.weight[forest.is_leaf])
