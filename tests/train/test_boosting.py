import lightgbm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.metrics import log_loss

from treecompile.train import GradientBoostingClassifier, GradientBoostingRegressor


def make(n=2000, seed=0):
    """With so few values, every library has a bin for each."""
    rng = np.random.default_rng(seed)
    X = rng.integers(1, 30, (n, 4)).astype(float)
    return X, np.sin(X[:, 0] / 4) * 3 + X[:, 1] * X[:, 2] / 100 + rng.normal(size=n)


X, Y = make()


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_same_scores_as_lightgbm(n_classes, weighted):
    y = np.digitize(Y, [2, 4][: n_classes - 1]) if n_classes else Y
    weight = np.random.default_rng(0).uniform(0.5, 2, len(y)) if weighted else None
    kind, peer = ("Classifier", GradientBoostingClassifier) if n_classes else ("Regressor", GradientBoostingRegressor)
    ours = peer(n_estimators=6, max_leaf_nodes=8, max_depth=None, l2_regularization=2.0).fit(X, y, weight)
    theirs = getattr(lightgbm, "LGBM" + kind)(n_estimators=6, num_leaves=8, reg_lambda=2.0, min_child_samples=1)
    theirs.set_params(verbose=-1).fit(X, y, sample_weight=weight)
    # LightGBM holds its gradients as float32.
    assert_allclose(ours.to_model().predict_raw(X), theirs.predict(X, raw_score=True), atol=1e-5)


def test_the_same_squared_error_model_as_scikit_learn():
    params = {"n_estimators": 10, "min_samples_leaf": 10}
    ours, theirs = GradientBoostingRegressor(**params).fit(X, Y), ensemble.GradientBoostingRegressor(**params).fit(X, Y)
    assert_allclose(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))
    assert_allclose(ours.train_score_, theirs.train_score_)
    assert_array_equal(ours.apply(X), theirs.apply(X))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)


@pytest.mark.parametrize(("loss", "share"), [("absolute_error", 0.5), ("quantile", 0.75)])
def test_leaves_take_quantiles(loss, share):
    y = Y + 1000 * (np.arange(len(Y)) % 20 == 0)
    model = GradientBoostingRegressor(loss=loss, alpha=share, n_estimators=1, learning_rate=1.0).fit(X, y)
    leaves = pd.Series(y).groupby(model.apply(X)[:, 0])
    assert leaves.ngroups == 8
    assert_allclose(model.predict(X), leaves.transform(np.quantile, share, method="averaged_inverted_cdf"))


def test_the_same_huber_model_as_scikit_learn():
    """Random weights leave no doubt about which row is a median."""
    params = {"loss": "huber", "alpha": 0.8, "n_estimators": 5, "min_samples_leaf": 10}
    weight = np.random.default_rng(0).uniform(0.5, 2, len(Y))
    ours, theirs = GradientBoostingRegressor(**params), ensemble.GradientBoostingRegressor(**params)
    assert_allclose(ours.fit(X, Y, weight).predict(X), theirs.fit(X, Y, weight).predict(X))


def test_rows_outside_a_subsample_are_still_updated():
    y = np.digitize(Y, [2, 4])
    model = GradientBoostingClassifier(n_estimators=5, subsample=0.4, max_features=2, random_state=0).fit(X, y)
    forest = model.to_model().forest
    assert set(forest.weight[forest.root]) == {800}
    assert_allclose(model.train_score_, [log_loss(y, proba) for proba in model.staged_predict_proba(X)])
    assert_array_equal(list(model.staged_decision_function(X))[-1], model.decision_function(X))
    assert model.apply(X).shape == (2000, 5, 3)


def test_early_stopping():
    model = GradientBoostingRegressor(n_estimators=500, learning_rate=0.5, n_iter_no_change=3, random_state=0)
    losses = model.fit(X, Y).validation_score_
    assert 5 < len(losses) == model.n_estimators_ == model.to_model().forest.n_trees < 100
    assert losses[-1] + model.tol >= losses[-4:-1].max()
    peer = ensemble.GradientBoostingRegressor(learning_rate=0.5, n_iter_no_change=3, random_state=0).fit(X, Y)
    assert model.score(*make(seed=1)) == pytest.approx(peer.score(*make(seed=1)), abs=0.02)


def test_bins_follow_quantiles_and_keep_missing_values_apart():
    x = np.concatenate([np.zeros(5000), np.arange(1.0, 701) ** 3, [np.nan] * 9])[:, None]
    y = np.nan_to_num(np.cbrt(x[:, 0]), nan=-500)
    model = GradientBoostingRegressor(n_estimators=1, learning_rate=1.0, max_depth=None, max_bins=8).fit(x, y)
    sizes = np.unique(model.predict(x), return_counts=True)[1]
    assert_allclose(sizes, [9, 5000] + [100] * 7, atol=1)


def test_rare_categories_cannot_be_memorised():
    names = np.where(np.arange(2000) % 4 == 0, "common", np.arange(2000).astype(str))
    table = pd.DataFrame({"name": names})
    model = GradientBoostingRegressor(n_estimators=3).fit(table, Y + 5 * (names == "common"))
    predictions = model.predict(pd.DataFrame({"name": ["common", "1", "2", "unseen"]}))
    assert predictions[0] > predictions[1] == predictions[2] == predictions[3]


def test_a_column_of_many_meaningless_categories_is_not_split():
    table = pd.DataFrame({"noise": np.random.default_rng(0).integers(0, 100, 2000).astype(str), "x": X[:, 0]})
    assert GradientBoostingRegressor(n_estimators=20).fit(table, Y).feature_importances_[0] == 0


def test_separable_classes_keep_finite_scores():
    model = GradientBoostingClassifier(n_estimators=60, learning_rate=1.0).fit(X[:100], X[:100, 0] > 15)
    assert np.abs(model.decision_function(X)).max() < 50
    assert model.score(X[:100], X[:100, 0] > 15) == 1
