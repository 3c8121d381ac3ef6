"""scikit-learn's trees with categorical_features, beyond what the conformance suite covers."""

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostRegressor, ExtraTreesRegressor
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

import treecompile as tc

pytest.importorskip("sklearn", "1.10")


def coded(n_categories, rows):
    rng = np.random.default_rng(0)
    return (np.arange(rows) % n_categories).astype(np.float32)[:, None], rng.normal(size=rows)


def test_random_splits_of_more_categories_than_a_bit_set_holds():
    X, y = coded(700, 2000)
    source = ExtraTreeRegressor(categorical_features=[0], random_state=0).fit(X, y)
    np.testing.assert_array_equal(tc.load(source).apply(X), source.apply(X))


def test_a_tree_out_of_a_forest_takes_codes():
    X, y = coded(9, 200)
    tree = ExtraTreesRegressor(2, categorical_features=[0], random_state=0).fit(X * 10, y).estimators_[1]
    np.testing.assert_array_equal(tc.load(tree).apply(X), tree.apply(X, check_input=False))


def test_too_many_categories_in_splits_are_refused():
    source = ExtraTreeRegressor(categorical_features=[0], random_state=0).fit(*coded(20_000, 20_000))
    with pytest.raises(tc.UnsupportedModelError, match="categories in its splits"):
        tc.load(source)


def test_adaboost_of_them_is_refused():
    source = AdaBoostRegressor(DecisionTreeRegressor(categorical_features=[0]), n_estimators=2).fit(*coded(5, 50))
    with pytest.raises(tc.UnsupportedModelError, match="AdaBoostRegressor of trees with categorical_features"):
        tc.load(source)
