"""Every split of a tree gains as much as the best that trying them all can find."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import xlogy

from treecompile.train import DecisionTreeClassifier, DecisionTreeRegressor, GradientBoostingRegressor


def shares(y, weight):
    return np.bincount(y, weight) / weight.sum()


def mean(y, weight):
    return weight @ y / weight.sum()


# Weight times impurity.
MASS = {
    "gini": lambda y, w: w.sum() * (1 - (shares(y, w) ** 2).sum()),
    "entropy": lambda y, w: -w.sum() * xlogy(shares(y, w), shares(y, w)).sum() / np.log(2),
    "squared_error": lambda y, w: w @ (y - mean(y, w)) ** 2,
    "absolute_error": lambda y, w: (np.abs(y - y[:, None]) @ w).min(),
    "poisson": lambda y, w: w @ xlogy(y, y / mean(y, w)) if y.any() else np.inf,
}


def partitions(column, nominal):
    gaps = np.isnan(column)
    values = np.unique(column[~gaps])
    if nominal:
        lefts = [np.isin(column, subset) for size in range(len(values)) for subset in combinations(values, size + 1)]
    else:
        lefts = [column <= value for value in values]
    return lefts + [left | gaps for left in lefts if gaps.any()]


def best_mass(mass, X, y, weight, nominal, min_leaf):
    lefts = [left for index, column in enumerate(X.T) for left in partitions(column, index in nominal)]
    allowed = [left for left in lefts if min(left.sum(), (~left).sum()) >= min_leaf]
    return min((mass(y[left], weight[left]) + mass(y[~left], weight[~left]) for left in allowed), default=np.inf)


def check_every_node(criterion, X, y, weight, nominal=(), min_leaf=1, max_depth=3, given_as=np.asarray):
    kind = DecisionTreeClassifier if criterion in ("gini", "entropy") else DecisionTreeRegressor
    fitted = kind(criterion=criterion, max_depth=max_depth, min_samples_leaf=min_leaf, random_state=0)
    fitted.set_params(categorical_features=list(nominal)).fit(given_as(X), y, weight)
    tree, mass, paths = fitted.tree_, MASS[criterion], fitted.decision_path(X).toarray().T == 1
    assert paths.sum(axis=1).tolist() == tree.n_node_samples.tolist()
    for node, rows in enumerate(paths):
        own = mass(y[rows], weight[rows])
        assert tree.impurity[node] * weight[rows].sum() == pytest.approx(own, abs=1e-9)
        if paths[:, rows].all(axis=1).sum() > max_depth:
            continue
        best = best_mass(mass, X[rows], y[rows], weight[rows], nominal, min_leaf)
        if tree.children_left[node] == -1:
            assert best == np.inf or own < 1e-9
        else:
            sides = paths[[tree.children_left[node], tree.children_right[node]]]
            assert sum(mass(y[side], weight[side]) for side in sides) == pytest.approx(best, abs=1e-9)


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n = draw(st.integers(2, 40))
    X = rng.integers(-2, draw(st.integers(0, 4)), (n, 3)).astype(float)
    X[rng.random(X.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    y = rng.integers(0, draw(st.integers(2, 4)), n)
    y[0] = 1
    return X, y, rng.uniform(0.1, 3, n) if draw(st.booleans()) else np.ones(n)


@pytest.mark.parametrize("criterion", MASS)
@given(table=tables(), min_leaf=st.integers(1, 3))
def test_thresholds(criterion, table, min_leaf):
    check_every_node(criterion, *table, min_leaf=min_leaf)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@given(table=tables())
def test_category_sets(criterion, table):
    check_every_node(criterion, *table, nominal=(0, 2))


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("weighted", [False, True])
def test_large_nodes_with_few_values(criterion, weighted):
    rng = np.random.default_rng(0)
    X = rng.integers(-2, 3, (12_000, 3)).astype(float)
    y = (X.sum(axis=1) + rng.integers(0, 3, len(X))).astype(int) % 7
    X[rng.random(X.shape) < 0.1] = np.nan
    weight = rng.uniform(0.1, 2, len(X)) / len(X) if weighted else np.ones(len(X))
    check_every_node(criterion, X, y, weight, nominal=(1,), max_depth=2)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@given(table=tables(), scale=st.sampled_from([1, 1e-3]))
def test_many_classes(criterion, table, scale):
    X, y, weight = table
    check_every_node(criterion, X, y * 4 + np.arange(len(y)) % 4, weight * scale)


def test_large_sparse_data_with_missing_values():
    rng = np.random.default_rng(0)
    X = np.zeros((300, 900))
    X[:, :20] = rng.choice([0, 0, 0, 0, -1, 1, 2, np.nan], (300, 20))
    y = np.nan_to_num(X, nan=-3).sum(axis=1)
    check_every_node("squared_error", X, y, np.ones(300), max_depth=2, given_as=sparse.csc_array)


def test_absolute_error_separates_categories():
    X = pd.DataFrame({"shop": list("abcd") * 5})
    y = X.shop.map({"a": 1.0, "b": 9.0, "c": 1.0, "d": 9.0})
    assert DecisionTreeRegressor(criterion="mae", max_depth=1).fit(X, y).predict(X).tolist() == y.tolist()


@given(table=tables())
def test_one_full_step_of_boosting_is_the_best_stump(table):
    X, y, weight = table
    stump = GradientBoostingRegressor(n_estimators=1, learning_rate=1.0, max_depth=1, categorical_features=[1])
    errors = y - stump.fit(X, y, weight).predict(X)
    mass = MASS["squared_error"]
    best = min(mass(y, weight), best_mass(mass, X, y, weight, (1,), 1))
    assert weight @ errors**2 == pytest.approx(best, abs=1e-9)
