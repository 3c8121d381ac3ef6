"""Where no gains tie, a tree is scikit-learn's, node for node."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import tree as theirs

from treecompile import train as ours


def make(seed, classify, n=300, gaps=False, outputs=1, classes=3):
    """Random weights keep gains from tying. They add up exactly, or scikit-learn would split some pure nodes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    X[:, 2] = rng.integers(-3, 4, n)
    y = X @ rng.normal(size=(4, outputs)) + rng.normal(size=(n, outputs))
    y = np.digitize(y, np.linspace(-1, 1, classes + 1)[1:-1]) if classify else np.exp(y / 3)
    if gaps:
        X[:, 1:][rng.random((n, 3)) < 0.2] = np.nan
    return X, y.squeeze(), rng.integers(2**11, 2**13, n) / 2**12


def fit_both(classify, X, y, weight, **params):
    name = "DecisionTreeClassifier" if classify else "DecisionTreeRegressor"
    return [getattr(module, name)(random_state=0, **params).fit(X, y, weight) for module in (ours, theirs)]


def assert_same(mine, reference, X):
    for name in ("children_left", "children_right", "feature", "threshold", "n_node_samples"):
        assert_array_equal(getattr(mine.tree_, name), getattr(reference.tree_, name), name)
    for name in ("value", "impurity", "weighted_n_node_samples"):
        assert_allclose(getattr(mine.tree_, name), getattr(reference.tree_, name), atol=1e-10, err_msg=name)
    assert_array_equal(mine.apply(X), reference.apply(X))
    assert (mine.decision_path(X) != reference.decision_path(X)).nnz == 0
    assert_allclose(mine.predict(X), reference.predict(X))
    assert_allclose(mine.feature_importances_, reference.feature_importances_, atol=1e-10)
    assert (mine.get_depth(), mine.get_n_leaves()) == (reference.get_depth(), reference.get_n_leaves())


LIMITS = st.fixed_dictionaries(
    {"min_samples_leaf": st.sampled_from([12, 20, 0.05])},
    optional={
        "max_depth": st.integers(1, 6),
        "min_samples_split": st.sampled_from([30, 0.2]),
        "min_weight_fraction_leaf": st.sampled_from([0.05, 0.1]),
        "max_leaf_nodes": st.integers(2, 12),
        "min_impurity_decrease": st.sampled_from([0.001, 0.01]),
        "ccp_alpha": st.sampled_from([0.001, 0.01]),
    },
)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"])
@given(seed=st.integers(0, 10**6), limits=LIMITS, gaps=st.booleans(), outputs=st.integers(1, 2))
def test_same_tree(criterion, seed, limits, gaps, outputs):
    classify = criterion in ("gini", "entropy")
    X, y, weight = make(seed, classify, gaps=gaps, outputs=outputs, classes=2 + seed % 3)
    mine, reference = fit_both(classify, X, y, weight, criterion=criterion, **limits)
    assert_same(mine, reference, X)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"])
@pytest.mark.parametrize("seed", range(3))
def test_same_monotonic_tree(criterion, seed):
    classify = criterion in ("gini", "entropy")
    X, y, weight = make(seed, classify, classes=2)
    params = {"criterion": criterion, "monotonic_cst": [1, -1, 0, 1], "min_samples_leaf": 15, "max_depth": 4}
    assert_same(*fit_both(classify, X, y, weight, **params), X)


def test_same_tree_when_levels_are_searched_in_parts():
    X, y, _ = make(0, False, n=40_000)
    X = X.round(3)
    assert_same(*fit_both(False, X, y, None, max_depth=7, min_samples_leaf=20), X)


def test_missing_values_that_training_never_saw_follow_most_rows():
    X, y, weight = make(0, False)
    assert_same(*fit_both(False, X, y, weight, min_samples_leaf=10), make(1, False, gaps=True)[0])


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3, 2: 0.5}])
def test_class_weights(class_weight):
    X, y, weight = make(0, True)
    mine, reference = fit_both(True, X, y, weight, class_weight=class_weight, min_samples_leaf=15, max_depth=3)
    assert_same(mine, reference, X)
    assert_allclose(mine.predict_proba(X), reference.predict_proba(X), atol=1e-12)


def test_class_weights_for_each_output():
    X, y, weight = make(0, True, outputs=2)
    class_weight = [{0: 2, 1: 1, 2: 1}, {0: 1, 1: 1, 2: 3}]
    mine, reference = fit_both(True, X, y, weight, class_weight=class_weight, min_samples_leaf=15)
    assert_same(mine, reference, X)
    assert_allclose(mine.predict_proba(X), reference.predict_proba(X), atol=1e-12)


def test_rows_without_weight_are_left_out():
    X, y, weight = make(0, False)
    weight[::3] = 0
    assert_same(*fit_both(False, X, y, weight, min_samples_leaf=10), X)


@pytest.mark.parametrize("classify", [True, False])
def test_large_sparse_input(classify):
    rng = np.random.default_rng(0)
    X = sparse.random_array((1000, 400), density=0.03, rng=rng, data_sampler=lambda size: rng.normal(size=size)).tocsr()
    y = X @ rng.normal(size=400)
    params = {"max_depth": 6, "min_samples_leaf": 8}
    assert_same(*fit_both(classify, X, y > 0 if classify else y, make(0, False, 1000)[2], **params), X)


def test_cost_complexity_path():
    X, y, weight = make(0, False)
    mine, reference = (
        module.DecisionTreeRegressor(min_samples_leaf=5).cost_complexity_pruning_path(X, y, weight)
        for module in (ours, theirs)
    )
    assert_allclose(mine.ccp_alphas, reference.ccp_alphas, atol=1e-12)
    assert_allclose(mine.impurities, reference.impurities)
