import numpy as np
import pytest
from sklearn import ensemble
from sklearn.datasets import load_diabetes, load_iris
from sklearn.multioutput import MultiOutputRegressor
from sklearn.tree import DecisionTreeRegressor

import treecompile as tc
from tests.explain.models import penguins, stump, weather
from tests.random_models import chain_model, random_model, random_rows
from treecompile.model import Input, Missing
from treecompile.model.features import Linear


def side_by_side(found):
    return np.concatenate([found.values, found.base[:, None]], axis=1).reshape(len(found.base), -1)


def test_they_are_the_changes_along_scikit_learns_own_path():
    X, y = load_diabetes(return_X_y=True)
    source = DecisionTreeRegressor(max_depth=6, random_state=0).fit(X, y)
    tree, expected = source.tree_, np.zeros(X.shape)
    for row, path in enumerate(source.decision_path(X).tolil().rows):
        np.add.at(expected[row], tree.feature[path[:-1]], np.diff(tree.value[path, 0, 0]))
    found = tc.contributions(source, X)
    np.testing.assert_allclose(found.values, expected, atol=1e-10)
    np.testing.assert_allclose(found.base, y.mean())


def test_they_match_xgboosts_own():
    xgboost = pytest.importorskip("xgboost")
    X, y = penguins()
    source = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True).fit(X, y.factorize()[0])
    matrix = xgboost.DMatrix(X, enable_categorical=True)
    expected = source.get_booster().predict(matrix, pred_contribs=True, approx_contribs=True).swapaxes(1, 2)
    np.testing.assert_allclose(side_by_side(tc.contributions(source, X)), expected.reshape(len(X), -1), atol=1e-6)


@pytest.mark.parametrize("seed", range(120))
def test_they_add_up_and_their_model_agrees(seed):
    model = random_model(seed)
    rows = random_rows(model, seed, 30)
    found, raw = tc.contributions(model, rows), model.predict_raw(rows)
    # Rounding grows with the largest term, which in a linear leaf can be huge.
    largest = np.abs(side_by_side(found)).max(axis=1, keepdims=True).clip(min=1)
    error = (found.values.sum(axis=1) + found.base - raw).reshape(len(rows), -1)
    assert (np.abs(error) <= 32 * np.finfo(model.scoring.dtype).eps * largest).all()
    if model.scoring.median_weights is None:
        error = tc.contributions_model(model).predict(rows) - side_by_side(found)
        assert (np.abs(error) <= 32 * np.finfo(float).eps * largest).all()


@pytest.mark.parametrize(
    "source",
    [
        ensemble.AdaBoostRegressor(n_estimators=5, random_state=0),
        ensemble.VotingRegressor([(str(n), DecisionTreeRegressor(max_depth=n)) for n in (2, 3)], weights=[1, 3]),
        MultiOutputRegressor(ensemble.GradientBoostingRegressor(n_estimators=3)),
    ],
    ids=["median", "vote", "outputs"],
)
def test_they_add_up_to_the_prediction_of_a_committee(source):
    X, y = load_diabetes(return_X_y=True)
    source.fit(X, np.stack([y, -2 * y], axis=1) if isinstance(source, MultiOutputRegressor) else y)
    found = tc.contributions(source, X)
    np.testing.assert_allclose(found.values.sum(axis=1) + found.base, source.predict(X))


def test_a_score_that_is_no_sum_is_explained_by_the_sum_behind_it():
    X, _ = load_iris(return_X_y=True)
    source = ensemble.IsolationForest(n_estimators=4, random_state=0).fit(X)
    found = tc.contributions(source, X)
    slopes = np.log(-source.score_samples(X)) / (found.values.sum(axis=1) + found.base)
    np.testing.assert_allclose(slopes, slopes[0])


def test_a_fork_credits_the_mix_of_its_branches():
    found = tc.contributions(weather(Missing.BOTH), [[None, 90]])
    # Humid sunny days, 5 of 14, lose their share of 2 in 5 for playing.
    np.testing.assert_allclose(found.values[0, :, 1], [0, -5 / 14 * 2 / 5], atol=1e-15)


def test_a_combination_shares_its_credit_by_weight():
    model = stump(0, [Input("a"), Input("b"), Input("c")], [Linear((0, 1), (3.0, -1.0), 0.0)], 3)
    assert tc.contributions(model, [[1, 0, 0]]).values.tolist() == [[0.75, 0.25, 0]]
    assert tc.feature_importances(model) == {"a": 0.75, "b": 0.25, "c": 0}


@pytest.mark.parametrize("options", [{"target": "c"}, {"target": "python"}, {"target": "sql", "dialect": "sqlite"}])
def test_generated_code_returns_them(options):
    X, y = penguins()
    source = pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=3, verbose=-1).fit(X, y == "Adelie")
    table = tc.compile(source, contributions=True, **options).predict(X)
    np.testing.assert_allclose(table, side_by_side(tc.contributions(source, X)), atol=1e-14)
    np.testing.assert_allclose(table.sum(axis=1), source.predict(X, raw_score=True), atol=1e-14)


def test_their_columns_have_distinct_names():
    assert tc.contributions_model(stump(0, [Input("base")])).scoring.names == ("base", "base_")
    assert tc.contributions_model(weather()).scoring.names[1:3] == ("outlook: play", "humidity: stay")


def test_a_very_deep_tree_needs_no_recursion():
    model, X = chain_model(1500), np.array([[np.inf, -np.inf], [700.0, -900.0]])
    np.testing.assert_allclose(tc.contributions_model(model).predict(X).sum(axis=1), model.predict(X))


def test_code_for_a_median_is_refused_by_name():
    source = ensemble.AdaBoostRegressor(n_estimators=2).fit(*load_iris(return_X_y=True))
    with pytest.raises(tc.UnsupportedModelError, match="weighted median"):
        tc.export(source, contributions=True)
