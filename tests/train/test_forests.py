import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.datasets import make_classification, make_friedman1

import treecompile as tc
from tests.support import require_module
from treecompile import train
from treecompile.train.search.sparse import SparseFinder

X, Y = make_friedman1(1500, noise=1, random_state=0)
LEARN, TEST = slice(500), slice(500, None)


@pytest.mark.parametrize("family", ["RandomForest", "ExtraTrees"])
@pytest.mark.parametrize(("task", "y"), [("Regressor", Y), ("Classifier", Y > 14)])
def test_as_accurate_as_scikit_learn(family, task, y):
    ours, theirs = (
        getattr(module, family + task)(50, random_state=0).fit(X[LEARN], y[LEARN]) for module in (train, ensemble)
    )
    assert ours.score(X[TEST], y[TEST]) == pytest.approx(theirs.score(X[TEST], y[TEST]), abs=0.025)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.025)


def test_a_forest_is_the_mean_of_its_trees():
    forest = train.RandomForestClassifier(30, max_leaf_nodes=9, random_state=0).fit(X[LEARN], Y[LEARN] > 14)
    trees = forest.estimators_
    assert {tree.get_n_leaves() for tree in trees} == {9}
    assert_allclose(forest.predict_proba(X), np.mean([tree.predict_proba(X) for tree in trees], axis=0))
    assert_array_equal(forest.apply(X).T, [tree.apply(X) for tree in trees])
    paths, starts = forest.decision_path(X)
    assert (paths[:, starts[1] : starts[2]] != trees[1].decision_path(X)).nnz == 0


@pytest.mark.parametrize("params", [{"max_leaf_nodes": 12}, {"ccp_alpha": 0.1}, {"min_weight_fraction_leaf": 0.05}])
def test_trees_that_grow_together_are_those_that_grow_alone(params):
    forest = train.RandomForestRegressor(3, bootstrap=False, min_samples_leaf=10, **params).fit(X, Y)
    alone = train.DecisionTreeRegressor(min_samples_leaf=10, **params).fit(X, Y)
    assert_array_equal(forest.apply(X).T, [alone.apply(X)] * 3)


@pytest.mark.parametrize("classify", [False, True])
def test_bootstrap_counts_act_as_weights(classify):
    y = np.digitize(Y, [10, 14, 18]) if classify else Y
    forest = (train.RandomForestClassifier if classify else train.RandomForestRegressor)(2, max_features=None)
    tree = forest.set_params(max_depth=3, random_state=0).fit(X, y).estimators_[1]
    counts = np.bincount(forest.estimators_samples_[1], minlength=len(X))
    assert counts.sum() == len(X)
    assert_allclose(tree.predict(X), type(tree)(max_depth=3).fit(X, y, counts).predict(X))


def test_out_of_bag_scores_come_from_the_trees_that_missed_each_row():
    forest = train.RandomForestRegressor(30, oob_score=True, random_state=0).fit(X[LEARN], Y[LEARN])
    missed = [~np.isin(range(500), rows) for rows in forest.estimators_samples_]
    predictions = [tree.predict(X[LEARN]) for tree in forest.estimators_]
    assert_allclose(forest.oob_prediction_, np.average(predictions, axis=0, weights=missed))
    assert forest.oob_score_ == pytest.approx(forest.score(X[TEST], Y[TEST]), abs=0.06)


def test_rows_that_every_tree_drew_are_not_scored():
    y = np.where(X[:, 0] > 0.5, "high", "low")
    with pytest.warns(UserWarning, match="OOB"):
        forest = train.RandomForestClassifier(2, max_features=None, oob_score=True, random_state=0).fit(X, y)
    assert np.isnan(forest.oob_decision_function_).any()
    assert forest.oob_score_ > 0.99


def test_each_sample_can_balance_its_classes():
    forest = train.RandomForestClassifier(3, class_weight="balanced_subsample", max_samples=0.5, random_state=0)
    for tree in forest.fit(*make_classification(200, weights=[0.85], random_state=0)).estimators_:
        assert_allclose(tree.tree_.value[0, 0], 0.5)
        assert tree.tree_.weighted_n_node_samples[0] == pytest.approx(100)


def proba_with(n_jobs):
    forest = train.RandomForestClassifier(60, max_depth=4, n_jobs=n_jobs, random_state=0)
    return forest.fit(X[LEARN], Y[LEARN] > 14).predict_proba(X)


def test_any_n_jobs_gives_the_same_model():
    assert_array_equal(proba_with(2), proba_with(1))


@pytest.mark.system
def test_the_dask_back_end_gives_the_same_model():
    client = require_module("distributed").Client(processes=False, n_workers=2, dashboard_address="127.0.0.1:0")
    with client, joblib.parallel_config(backend="dask"):
        proba = proba_with(-1)
    assert_array_equal(proba, proba_with(1))


@pytest.mark.parametrize("kind", [tc.RandomForestClassifier, tc.ExtraTreesClassifier])
def test_sparse_data_gives_the_same_forest_by_rows_and_by_columns(kind, monkeypatch):
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((600, 500), density=0.03, rng=rng).tocsr()
    labels = matrix @ rng.normal(size=500) > 0
    forests = []
    for by_rows in (0, 2):
        monkeypatch.setattr(
            SparseFinder, "_costs", lambda _, level, n, by=by_rows: (by * level.runs.sizes, level.runs.sizes)
        )
        forests.append(kind(4, bootstrap=True, random_state=0).fit(matrix, labels).to_model().forest)
    assert forests[0].n_nodes > 400
    for name in ("feature", "cut", "value"):
        np.testing.assert_array_equal(*(getattr(forest, name) for forest in forests))
