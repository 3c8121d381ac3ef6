from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import treecompile as tc
from tests.train.classic import oracles
from tests.train.classic.tables import grades, mixed, repeated

VARIANTS = {
    "default": {},
    "plain": {"subsets": False, "global_pruning": False},
    "winnow": {"winnow": True},
    "boost10": {"trials": 10},
}
# Soybean's tests tie so often that the reference's rounding decides some, and later trees then differ.
SAME_TREES = [*product(["iris", "vote", "credit-g"], VARIANTS), ("soybean", "default"), ("soybean", "plain")]


def n_leaves(estimator):
    """The reference counts a boosted model's leaves without the empty ones."""
    forest = estimator.to_model().forest
    return estimator.get_n_leaves() if forest.n_trees == 1 else (forest.weight[forest.is_leaf] > 0).sum()


@pytest.mark.parametrize(("name", "variant"), SAME_TREES)
def test_the_references_trees(name, variant):
    (X, y), expected = oracles.data_set(name), oracles.outputs("c50", name, variant)
    estimator = tc.C50Classifier(**VARIANTS[variant]).fit(X, y)
    complete = X.notna().all(axis=1)
    assert n_leaves(estimator) == oracles.summary("c50", name, variant).leaves
    assert list(estimator.predict(X[complete])) == list(expected.predicted[complete])
    probabilities = oracles.probabilities(expected[complete], estimator.classes_)
    assert estimator.predict_proba(X[complete]) == pytest.approx(probabilities, abs=1e-6)


@pytest.mark.parametrize("variant", ["winnow", "boost10"])
def test_the_references_sizes_on_soybean(variant):
    estimator = tc.C50Classifier(**VARIANTS[variant]).fit(*oracles.data_set("soybean"))
    assert n_leaves(estimator) == pytest.approx(oracles.summary("c50", "soybean", variant).leaves, rel=0.15)


@pytest.mark.parametrize("name", ["vote", "credit-g", "soybean"])
def test_the_references_accuracy(name):
    X, y = oracles.data_set(name)
    accuracy = (oracles.out_of_fold(tc.C50Classifier(), X, y) == y).mean()
    assert accuracy == pytest.approx(oracles.summary("c50", name, "default").cv_accuracy, abs=0.015)


def test_global_pruning_takes_a_leaf_from_iris():
    X, y = load_iris(return_X_y=True)
    assert [tc.C50Classifier(global_pruning=on).fit(X, y).get_n_leaves() for on in (False, True)] == [5, 4]


def test_probabilities_are_smoothed_by_the_prior():
    X, y = load_iris(return_X_y=True)
    assert tc.C50Classifier().fit(X, y).predict_proba(X[:1])[0] == pytest.approx(np.array([151, 1, 1]) / 153)


def test_like_categories_share_a_branch_and_are_split_together():
    cells = {(shop, sign, (sign == "+") if shop in "abc" else 2): 30 for shop in "abcdef" for sign in "+-"}
    X, y = repeated({(*row[:2], int(row[2])): count for row, count in cells.items()})
    assert [tc.C50Classifier(subsets=on).fit(X, y).get_n_leaves() for on in (True, False)] == [3, 7]


def test_boosting_beats_one_tree():
    (X, score), (later_X, later_score) = mixed(500, gaps=0), mixed(2000, seed=1, gaps=0)
    one, many = (tc.C50Classifier(trials=trials).fit(X, grades(score)) for trials in (1, 10))
    assert (one.n_trials_, many.n_trials_, many.apply(X).shape) == (1, 10, (500, 10))
    assert many.score(later_X, grades(later_score)) > one.score(later_X, grades(later_score)) + 0.02


def test_boosting_stops_when_a_tree_is_right_or_useless():
    assert tc.C50Classifier(trials=5).fit(*repeated({("a", 0): 9, ("b", 1): 9})).n_trials_ == 1
    assert tc.C50Classifier(trials=5).fit(*repeated({("a", 0): 9, ("a", 1): 9})).n_trials_ == 1


def test_winnowing_keeps_only_the_petal_width_of_iris():
    estimator = tc.C50Classifier(winnow=True).fit(*load_iris(return_X_y=True))
    assert estimator.winnowed_.tolist() == [True, True, True, False]
    assert estimator.feature_importances_.tolist() == [0, 0, 0, 1]


def test_winnowing_may_drop_every_column():
    estimator = tc.C50Classifier(winnow=True).fit(np.zeros((20, 2)), [0, 1] * 10)
    assert estimator.winnowed_.all()
    assert estimator.get_n_leaves() == 1


def test_costs_change_the_tree_and_its_labels_but_keep_true_probabilities():
    X, y = repeated({("a", "good"): 70, ("a", "bad"): 30, ("b", "good"): 100})
    assert tc.C50Classifier().fit(X, y).get_n_leaves() == 1
    estimator, rows = tc.C50Classifier(costs=[[0, 5], [1, 0]]).fit(X, y), pd.DataFrame({"c0": ["a", "b"]})
    assert list(estimator.predict(rows)) == ["bad", "good"]
    assert estimator.predict_proba(rows)[:, 0] == pytest.approx([30.15 / 101, 0.15 / 101])


def test_the_label_has_the_least_expected_cost():
    X, score = mixed(600)
    costs = np.array([[0, 1, 4.3], [1.1, 0, 1.7], [6.1, 2.3, 0]])
    estimator = tc.C50Classifier(costs=costs).fit(X, grades(score))
    probabilities = estimator.predict_proba(X)
    assert list(estimator.predict(X)) == list(estimator.classes_[(probabilities @ costs).argmin(axis=1)])
    assert (estimator.predict(X) != estimator.classes_[probabilities.argmax(axis=1)]).any()


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ([[0, 1, 1]], "each of 2 classes"),
        ([[1, 1], [1, 0]], "diagonal"),
        ([[0, -1], [1, 0]], "above 0"),
        ([[0, np.nan], [1, 0]], "NaN"),
    ],
)
def test_bad_costs_are_refused(costs, message):
    with pytest.raises(ValueError, match=message):
        tc.C50Classifier(costs=costs).fit([[0], [1]], [0, 1])
