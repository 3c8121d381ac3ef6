import numpy as np
import pytest

import treecompile as tc
from tests.train.classic.tables import mixed

each_kind = pytest.mark.parametrize("kind", [tc.ObliqueTreeClassifier, tc.ObliqueTreeRegressor])


def normal(n_rows, n_columns, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


@each_kind
@pytest.mark.parametrize("n_rows", [50, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_a_rotated_boundary_takes_one_split(kind, n_rows, seed):
    X = np.random.default_rng(seed).random((n_rows, 2))
    y = (X[:, 0] + X[:, 1] > 0.9) * 1
    tree = kind().fit(X, y)
    assert (tree.get_n_leaves(), tree.score(X, y)) == (2, 1)


@each_kind
def test_only_the_columns_that_matter_are_combined_whatever_their_scales(kind):
    X = normal(2000, 6)
    tree = kind().fit(X * [1, 1000, 1, 0.001, 1, 1] + 50 * np.eye(6)[1], X[:, 1] - 2 * X[:, 3] > 0)
    (combination,) = tree.to_model().features
    assert combination.sources == (1, 3)
    assert combination.weights[1] / combination.weights[0] == pytest.approx(-2e6, rel=0.02)


@each_kind
def test_an_upright_boundary_stays_a_plain_split(kind):
    X = normal(500, 3)
    model = kind().fit(X, X[:, 1] > 0.2).to_model()
    assert (model.features, model.forest.feature[0]) == ((), 1)


def test_three_slanted_bands_take_two_splits():
    X = normal(900, 2)
    assert tc.ObliqueTreeClassifier().fit(X, np.digitize(X[:, 0] - X[:, 1], [-0.7, 0.7])).get_n_leaves() == 3


@pytest.mark.parametrize("seed", range(5))
def test_a_split_is_never_worse_than_the_best_on_one_column(seed):
    X, score = mixed(200, seed)
    oblique, upright = (
        kind(max_depth=1).fit(X, score).score(X, score) for kind in (tc.ObliqueTreeRegressor, tc.DecisionTreeRegressor)
    )
    assert oblique >= upright


def test_rows_reach_the_leaves_that_they_were_counted_in():
    X, score = mixed(600)
    tree = tc.ObliqueTreeRegressor(min_samples_leaf=10).fit(X, score)
    forest = tree.to_model().forest
    assert (forest.feature >= X.shape[1]).any()
    assert list(np.bincount(tree.apply(X))[forest.id[forest.is_leaf]]) == list(forest.weight[forest.is_leaf])


def test_max_terms_limits_each_combination():
    X = normal(400, 6)
    features = tc.ObliqueTreeRegressor(max_terms=3, max_depth=3).fit(X, X.sum(axis=1)).to_model().features
    assert max(len(feature.sources) for feature in features) == 3


def test_pruning_drops_the_combinations_of_its_splits():
    X = normal(400, 3)
    y = X.sum(axis=1) + normal(400, 1, seed=1)[:, 0] / 2 > 0
    assert len(tc.ObliqueTreeClassifier(ccp_alpha=0.05).fit(X, y).to_model().features) == 1


def test_copies_of_a_column_do_no_harm():
    X = normal(300, 2)
    tree = tc.ObliqueTreeClassifier().fit(np.hstack([X, X, np.ones((300, 1))]), X.sum(axis=1) > 0)
    assert tree.get_n_leaves() == 2
