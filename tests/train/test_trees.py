import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris, make_friedman1, make_moons
from sklearn.model_selection import train_test_split

from treecompile.train import DecisionTreeClassifier, DecisionTreeRegressor

MOONS = make_moons(300, noise=0.25, random_state=42)
FRIEDMAN = make_friedman1(400, noise=1, random_state=0)


def moon_leaves(**params):
    ids, sizes = np.unique(DecisionTreeClassifier(**params).fit(*MOONS).apply(MOONS[0]), return_counts=True)
    return ids.tolist(), sizes.tolist()


@pytest.mark.parametrize(
    ("params", "sizes"),
    [
        ({"min_samples_split": 113}, [21, 90, 70, 25, 88, 6]),
        ({"min_samples_split": 114}, [21, 90, 70, 113, 6]),
        ({"min_samples_leaf": 59}, [89, 92, 59, 60]),
        ({"min_samples_leaf": 60}, [89, 92, 119]),
        ({"min_weight_fraction_leaf": 0.2}, [89, 92, 119]),
    ],
)
def test_leaf_sizes(params, sizes):
    assert moon_leaves(**params)[1] == sizes


def test_node_ids():
    assert moon_leaves(max_depth=2) == ([2, 3, 5, 6], [21, 160, 113, 6])
    assert moon_leaves(max_leaf_nodes=3) == ([2, 3, 4], [119, 21, 160])


def test_min_impurity_decrease():
    assert [len(moon_leaves(min_impurity_decrease=least)[0]) for least in (0.01, 0.03)] == [7, 4]


def test_min_impurity_split_is_inclusive():
    assert moon_leaves(min_impurity_split=0.5)[1] == [300]
    tree = DecisionTreeClassifier(min_impurity_split=0.2).fit(*MOONS).tree_
    assert_array_equal(tree.children_left == -1, tree.impurity <= 0.2)


def test_iris():
    X, y = load_iris(return_X_y=True)
    tree = DecisionTreeClassifier(max_depth=2).fit(X[:, 2:], y).tree_
    counts = tree.value[:, 0] * tree.n_node_samples[:, None]
    assert_allclose(counts[tree.children_left == -1], [[50, 0, 0], [0, 49, 5], [0, 1, 45]])
    assert DecisionTreeClassifier().fit(X[:, 2:], y).get_depth() == 5


@pytest.mark.parametrize("seed", range(5))
def test_breast_cancer(seed):
    X, y = load_breast_cancer(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X, y, stratify=y, random_state=42)
    assert DecisionTreeClassifier(random_state=seed).fit(X, y).score(X, y) == 1
    shallow = DecisionTreeClassifier(max_depth=4, random_state=seed).fit(X, y)
    assert 0.986 <= round(shallow.score(X, y), 3) <= 0.988
    assert 0.916 <= round(shallow.score(X_test, y_test), 3) <= 0.951


def test_level_wise_growth_fills_each_level_first():
    level, leaf = (DecisionTreeRegressor(max_leaf_nodes=20, growth=name).fit(*FRIEDMAN) for name in ("level", "leaf"))
    assert level.get_n_leaves() == leaf.get_n_leaves() == 20
    assert set(level.decision_path(FRIEDMAN[0]).sum(axis=1).flat) == {5, 6}
    assert leaf.get_depth() > 5


@pytest.mark.parametrize("splitter", ["best", "random"])
def test_both_growth_orders_agree_without_a_limit(splitter):
    params = {"splitter": splitter, "max_features": 3, "random_state": 0}
    level, leaf = (DecisionTreeRegressor(growth=name, **params).fit(*FRIEDMAN) for name in ("level", "leaf"))
    X = make_friedman1(500, random_state=1)[0]
    assert_array_equal(level.predict(X), leaf.predict(X))


@pytest.mark.parametrize(("given", "count"), [(3, 3), (0.25, 2), ("sqrt", 3), ("log2", 3), ("auto", 10), (None, 10)])
def test_max_features(given, count):
    assert DecisionTreeRegressor(max_features=given, max_depth=1).fit(*FRIEDMAN).max_features_ == count


def test_each_column_is_drawn_about_equally_often():
    tree = DecisionTreeRegressor(max_features=1, random_state=0).fit(*make_friedman1(3000, random_state=0)).tree_
    assert_allclose(np.bincount(tree.feature[tree.feature >= 0]), 300, atol=60)


@pytest.mark.parametrize("splitter", ["best", "random"])
@pytest.mark.parametrize(("width", "given_as"), [(40, np.asarray), (3000, sparse.csr_array)])
def test_the_search_goes_on_until_a_column_can_split(splitter, width, given_as):
    X, y = np.zeros((100, width)), np.arange(100.0)
    X[:, 7] = y - 50
    tree = DecisionTreeRegressor(max_features=1, splitter=splitter, random_state=0).fit(given_as(X), y)
    assert_array_equal(tree.predict(X), y)


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
@pytest.mark.parametrize("categorical", [None, [1]])
def test_random_splits_separate_all_distinct_rows(criterion, categorical):
    rng = np.random.default_rng(0)
    X = rng.choice([0, 1, 2, 3, np.nan], (200, 3))
    y = 1 + np.nan_to_num(X, nan=4) @ [1, 5, 25]
    tree = DecisionTreeRegressor(criterion=criterion, splitter="random", categorical_features=categorical)
    assert_allclose(tree.set_params(random_state=0).fit(X, y).predict(X), y)
    assert_array_equal(np.asarray(tree.decision_path(X).sum(axis=0))[0], tree.tree_.n_node_samples)


def test_random_thresholds_are_uniform():
    X, y = np.array([[0.0], [1], [10]]), [0, 1, 2]
    stumps = (DecisionTreeRegressor(splitter="random", max_depth=1, random_state=seed) for seed in range(100))
    thresholds = [stump.fit(X, y).tree_.threshold[0] for stump in stumps]
    assert_allclose(np.quantile(thresholds, [0, 0.5, 1]), [0, 5, 10], atol=1.2)


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e100, 0), (1, 1e9)])
def test_the_scale_of_the_target_does_not_matter(scale, offset):
    X, y = FRIEDMAN
    plain, moved = (DecisionTreeRegressor(min_samples_leaf=5, random_state=0) for _ in range(2))
    assert_array_equal(plain.fit(X, y).apply(X), moved.fit(X, y * scale + offset).apply(X))


def test_values_are_seen_as_float32():
    X = np.array([[1.0], [1 + 1e-10], [1 + 2e-7], [-0.0], [0.0]])
    assert DecisionTreeRegressor().fit(X, [0, 2, 5, 7, 9]).predict(X).tolist() == [1, 1, 5, 8, 8]


def test_a_tree_may_be_thousands_deep():
    X, y = np.arange(1200.0)[:, None], np.arange(1200) % 2
    tree = DecisionTreeClassifier().fit(X, y)
    assert (tree.get_depth(), tree.score(X, y)) == (1199, 1)


def test_an_unseen_category_joins_the_heavier_side():
    X = pd.DataFrame({"city": ["a", "a", "b", "b", "b", "c"]})
    new = pd.DataFrame({"city": ["elsewhere", None]})
    for y, heavier in (([0, 0, 1, 1, 1, 1], 1), ([0, 0, 1, 1, 1, 1][::-1], 1), ([1, 1, 0, 0, 0, 0], 0)):
        assert DecisionTreeClassifier(max_depth=1).fit(X, y).predict(new).tolist() == [heavier] * 2


def test_ordered_categories_are_cut_in_their_order():
    sizes = pd.Categorical(["S", "M", "L", "XL"] * 2 + ["S"] * 3, ["S", "M", "L", "XL"], ordered=True)
    tree = DecisionTreeRegressor(max_depth=1).fit(pd.DataFrame({"size": sizes}), [0, 1, 9, 2] * 2 + [0] * 3)
    assert tree.tree_.left_categories == {0: ["S", "M"]}
    assert tree.apply(pd.DataFrame({"size": ["S", "XL", "XXL"]})).tolist() == [1, 2, 1]


def test_a_column_of_ids_makes_small_sets():
    X, y = pd.DataFrame({"id": [f"n{row}" for row in range(3000)]}), np.random.default_rng(0).normal(size=3000)
    tree = DecisionTreeRegressor().fit(X, y)
    assert_allclose(tree.predict(X), y, atol=1e-7)
    assert sum(map(len, tree.tree_.left_categories.values())) < 3000 * np.log2(3000)


def test_many_categories_and_classes():
    X = pd.DataFrame({"code": [f"c{row % 30}" for row in range(300)]})
    y = np.arange(300) % 30 % 4
    tree = DecisionTreeClassifier().fit(X, y)
    assert (tree.get_n_leaves(), tree.score(X, y)) == (4, 1)
