"""What holds for all eight estimators."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import is_classifier
from sklearn.utils.estimator_checks import check_estimator

import treecompile as tc
from tests.train.classic.tables import SIZES, grades, mixed, repeated
from treecompile.train import classic

each_estimator = pytest.mark.parametrize("kind", [getattr(tc, name) for name in classic.__all__])
COSTS = [[0, 1, 4], [1, 0, 1], [6, 2, 0]]


def fitted(estimator, X, score, **options):
    return estimator.fit(X, grades(score) if is_classifier(estimator) else score, **options)


def answers(estimator, X):
    return estimator.predict_proba(X) if is_classifier(estimator) else estimator.predict(X)


@each_estimator
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks(kind):
    check_estimator(kind(n_folds=3) if kind is tc.QUESTClassifier else kind())


@pytest.mark.parametrize(
    "estimator",
    [
        *(getattr(tc, name)(max_depth=3) for name in classic.__all__),
        tc.C50Classifier(max_depth=3, trials=3),
        tc.C50Classifier(max_depth=3, costs=COSTS),
    ],
    ids=repr,
)
def test_every_target_agrees(estimator):
    X, score = mixed(400)
    y = pd.Categorical(grades(score), ["top", "low", "middle"]) if is_classifier(estimator) else score
    report = tc.verify(estimator.fit(X, y), X)
    assert report.ok, report


@each_estimator
def test_it_learns_a_mixed_table(kind):
    estimator, (X, score) = fitted(kind(), *mixed(1500)), mixed(500, seed=1)
    assert estimator.score(X, grades(score) if is_classifier(estimator) else score) > 0.5
    assert estimator.feature_importances_.sum() == pytest.approx(1)


@each_estimator
def test_nodes_add_up(kind):
    X, score = mixed(500)
    forest = fitted(kind(), X, score).to_model().forest
    splits = ~forest.is_leaf
    assert forest.weight[0] == pytest.approx(len(X))
    assert forest.weight[splits] == pytest.approx(
        forest.weight[forest.left[splits]] + forest.weight[forest.right[splits]]
    )
    mass = forest.weight * forest.impurity
    assert forest.gain[splits].sum() == pytest.approx(mass[0] - mass[~splits].sum())
    assert np.isfinite(forest.value).all()


@each_estimator
def test_a_weight_counts_as_so_many_rows(kind):
    X, score = mixed(300)
    weight = np.random.default_rng(0).integers(4, size=len(X))
    copies = np.repeat(np.arange(len(X)), weight)
    weighted = fitted(kind(max_depth=2), X, score, sample_weight=weight)
    assert answers(weighted, X) == pytest.approx(answers(fitted(kind(max_depth=2), X.iloc[copies], score[copies]), X))


@each_estimator
def test_an_unseen_category_follows_the_heaviest_branch(kind):
    X, score = repeated({("a", 0): 40, ("b", 3): 90, ("c", 0): 30})
    estimator = fitted(kind(), X, score)
    new, heaviest = estimator.apply(pd.DataFrame({"c0": ["never seen", "b"]}))
    assert new == heaviest
    assert estimator.get_n_leaves() > 1


@each_estimator
def test_an_ordered_category_is_split_between_neighbours(kind):
    X, score = repeated({("small", 0): 20, ("medium", 3): 90, ("large", 0): 50, ("huge", 0): 50})
    leaves = fitted(kind(max_depth=1), X.astype(SIZES), score).apply(pd.DataFrame({"c0": SIZES.categories}))
    assert leaves[0] != leaves[2] == leaves[3]
    assert list(leaves) == sorted(leaves)


@each_estimator
@pytest.mark.parametrize("ordered", [False, True])
def test_an_id_column_takes_little_memory(kind, ordered):
    X, score = mixed(3000)
    ids = pd.Series([f"id{row // 2}" for row in range(len(X))]).mask(np.arange(len(X)) % 7 == 0)
    X["id"] = pd.Categorical(ids, ordered=ordered)
    tracemalloc.start()
    try:
        fitted(kind(max_depth=2), X, score)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", [tc.ID3Classifier, tc.CHAIDClassifier])
def test_the_rarest_of_very_many_categories_share_a_branch_with_unseen_ones(kind):
    X, y = repeated({**{(f"rare{number}", "no"): 1 for number in range(600)}, ("usual", "yes"): 700})
    estimator = kind().fit(X, y)
    assert estimator.get_n_leaves() <= 256
    assert estimator.score(X, y) == 1
    assert estimator.predict(pd.DataFrame({"c0": ["never seen"]})) == ["no"]


@each_estimator
def test_useless_columns_give_one_leaf(kind):
    X = pd.DataFrame({"same": np.ones(40), "empty": np.nan, "word": "a", "none": pd.Categorical([None] * 40, ["a"])})
    estimator = fitted(kind(), X, np.arange(40.0) % 3)
    assert (estimator.get_n_leaves(), estimator.get_depth()) == (1, 0)


@pytest.mark.parametrize(
    "kind", [tc.ID3Classifier, tc.C45Classifier, tc.C50Classifier, tc.CHAIDClassifier, tc.QUESTClassifier]
)
@pytest.mark.parametrize("order", [["a", "b"], ["b", "a"]])
def test_the_first_declared_class_wins_a_tie(kind, order):
    labels = ["a", "b"] * 5
    for y in (
        pd.Categorical(labels, order),
        pd.Series(pd.Categorical(labels, order)),
        pl.Series(labels, dtype=pl.Enum(order)),
    ):
        estimator = kind().fit(np.zeros((10, 1)), y)
        assert list(estimator.classes_) == ["a", "b"]
        assert estimator.predict([[0]]) == [order[0]]
