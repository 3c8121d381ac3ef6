import numpy as np
import pandas as pd
import pytest

import treecompile as tc
from tests.train.classic import oracles
from tests.train.classic.tables import repeated


@pytest.mark.parametrize("name", ["weather", "contact-lenses", "titanic"])
def test_wekas_trees(name):
    (X, y), expected = oracles.data_set(name), oracles.outputs("id3", name, "default")
    tree = tc.ID3Classifier().fit(X, y)
    assert tree.get_n_leaves() == oracles.summary("id3", name, "default").leaves
    assert list(tree.predict(X)) == list(expected.predicted)
    answered = expected.cv_predicted != ""
    assert list(oracles.out_of_fold(tree, X, y)[answered]) == list(expected.cv_predicted[answered])


def test_exclusive_or_gains_nothing():
    X, y = repeated({("a", "a", 0): 5, ("a", "b", 1): 5, ("b", "a", 1): 5, ("b", "b", 0): 5})
    assert tc.ID3Classifier().fit(X, y).get_n_leaves() == 1


def test_each_declared_category_has_a_branch_and_an_empty_one_answers_as_its_parent():
    X, y = repeated({("a", "yes"): 1, ("b", "no"): 3})
    X = X.astype(pd.CategoricalDtype(["b", "unused", "a"]))
    tree = tc.ID3Classifier().fit(X, y)
    rows = pd.DataFrame({"c0": ["b", "unused", "a"]})
    assert (tree.get_n_leaves(), tree.get_depth()) == (3, 1)
    assert list(tree.apply(rows)) == [1, 2, 3]
    assert tree.predict_proba(rows).tolist() == [[1, 0], [0.75, 0.25], [0, 1]]


def test_the_first_of_equal_columns_is_chosen():
    X, y = repeated({("a", "x", 0): 3, ("b", "y", 1): 3})
    assert tc.ID3Classifier().fit(X, y).feature_importances_.tolist() == [1, 0]


def test_numbers_are_cut_at_midpoints_until_the_leaves_are_pure():
    tree = tc.ID3Classifier().fit([[1], [2], [4], [8]], [0, 1, 1, 0])
    forest = tree.to_model().forest
    assert sorted(forest.cut[~forest.is_leaf]) == [1.5, 6]


def test_neighbouring_floats_are_parted():
    X = np.array([[np.nextafter(1, 0)], [1], [np.nextafter(1, 2)]])
    assert list(tc.ID3Classifier().fit(X, [0, 1, 0]).predict(X)) == [0, 1, 0]
