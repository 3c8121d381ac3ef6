import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import treecompile as tc
from tests.train.classic.tables import grades, mixed
from treecompile.train.classic.quest.finder import QuestFinder
from treecompile.train.criteria import Gini
from treecompile.train.data import read_data
from treecompile.train.grower import Sample, grow
from treecompile.train.level import Limits


def stump(X, y):
    return tc.QUESTClassifier(n_folds=None, max_depth=1).fit(X, y)


def crossing(x, second):
    sides = [x[~second], x[second]]
    first_density, second_density = (stats.norm(side.mean(), side.std(ddof=1)).pdf for side in sides)
    gap = lambda at: len(sides[0]) * first_density(at) - len(sides[1]) * second_density(at)  # noqa: E731
    return optimize.brentq(gap, sides[0].mean(), sides[1].mean())


def test_the_cuts_of_iris():
    X, y = load_iris(return_X_y=True)
    tree = tc.QUESTClassifier().fit(X, y)
    forest = tree.to_model().forest
    assert forest.feature[~forest.is_leaf].tolist() == [2, 3]
    assert forest.cut[~forest.is_leaf] == pytest.approx([2.0958, 1.6442], abs=5e-5)
    assert (tree.predict(X) != y).sum() == 6


def test_no_kind_of_noise_is_favoured():
    random, n_rows, n_draws = np.random.default_rng(0), 200, 1000
    size = n_rows * n_draws
    X = np.column_stack(
        [
            random.normal(size=size),
            random.exponential(size=size),
            *(random.integers(count, size=size) for count in (4, 2, 20)),
        ]
    )
    data = read_data(X, random.integers(2, size=size), classify=True, categorical=[3, 4])
    # Each draw is a stump of its own, and all grow at once.
    draws = [Sample(rows, None, np.uint64(0)) for rows in np.arange(size).reshape(n_draws, -1)]
    forest = grow(QuestFinder(data, 0.05, 5), Gini(data), Limits(max_depth=1), draws).forest
    assert np.bincount(forest.feature[forest.root]) / n_draws == pytest.approx([0.2] * 5, abs=0.05)


@pytest.mark.parametrize("spread", [0.3, 1, 2])
def test_the_cut_is_where_the_weighted_densities_cross(spread):
    random = np.random.default_rng(0)
    second = np.arange(400) >= 280
    x = np.where(second, 5 + spread * random.normal(size=400), random.normal(size=400))
    assert stump(x[:, None], second).to_model().forest.cut[0] == pytest.approx(crossing(x, second), rel=1e-5)


def test_equal_variances_and_sizes_give_the_midpoint():
    assert stump([[0], [1], [2], [6], [7], [8]], [0, 0, 0, 1, 1, 1]).to_model().forest.cut[0] == pytest.approx(4)


def test_constant_classes_are_parted():
    X, y = np.repeat([[1.0], [2.0]], 5, axis=0), [0] * 5 + [1] * 5
    assert stump(X, y).score(X, y) == 1


def test_levenes_test_finds_a_column_that_differs_only_in_spread():
    random = np.random.default_rng(0)
    y, half = np.arange(400) % 2, random.normal(size=200)
    X = np.column_stack([random.normal(size=400), np.append(half, -half) * (1 + 4 * y)])
    assert stump(X, y).to_model().forest.feature[0] == 1


def test_categories_are_parted_along_the_largest_discriminant_coordinate():
    random = np.random.default_rng(0)
    codes = random.integers(8, size=900)
    y = (random.random(900)[:, None] > random.dirichlet([1] * 3, 8).cumsum(axis=1)[codes]).sum(axis=1)
    coordinate = LinearDiscriminantAnalysis().fit(np.eye(8)[codes], y).transform(np.eye(8)[codes])[:, :1]
    by_number, by_category = (
        stump(coordinate, y).apply(coordinate),
        stump(codes[:, None].astype(str), y).apply(codes[:, None].astype(str)),
    )
    assert len(set(zip(by_number, by_category, strict=True))) == 2 == len(set(by_category))


def test_a_missing_number_goes_with_the_mean_and_a_missing_category_is_its_own():
    y = [0] * 30 + [1] * 10
    numbers = stump(np.append(np.arange(30.0), np.arange(100, 110))[:, None] * -1, y)
    assert numbers.apply([[np.nan]]) == numbers.apply([[-32.0]])
    words = pd.DataFrame({"word": ["a", "b"] * 15 + [None] * 10})
    assert stump(words, y).score(words, y) == 1


def test_pruning_removes_what_noise_grew():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300, 2)), random.random(300) < 0.3
    assert tc.QUESTClassifier(n_folds=None).fit(X, y).get_n_leaves() > 30
    assert tc.QUESTClassifier().fit(X, y).get_n_leaves() == 1


def test_the_order_of_the_rows_does_not_matter():
    X, score = mixed(300)
    forward, backward = (tc.QUESTClassifier(n_folds=3).fit(X[::step], grades(score[::step])) for step in (1, -1))
    assert forward.predict_proba(X) == pytest.approx(backward.predict_proba(X))


def test_pruning_weighs_errors_and_not_gini():
    X, y = np.arange(40.0)[:, None], np.arange(40) >= 30
    assert tc.QUESTClassifier().fit(X, y).to_model().forest.impurity[0] == 0.25
