from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1, make_moons
from sklearn.model_selection import KFold, cross_val_predict

from treecompile.train import DecisionTreeClassifier, DecisionTreeRegressor
from treecompile.train.pruning import path_risks, reduced_error_splits, weakest_links


def leaves_of(parent, splits):
    reached = np.ones(len(parent), bool)
    for node in range(1, len(parent)):
        reached[node] = reached[parent[node]] and splits[parent[node]]
    return reached & ~splits


def all_subtrees(parent):
    inner = np.unique(parent[1:])
    for chosen in product([False, True], repeat=len(inner)):
        yield leaves_of(parent, np.isin(np.arange(len(parent)), inner[list(chosen)]))


@st.composite
def multiway_trees(draw):
    rng, parent = np.random.default_rng(draw(st.integers(0, 10**6))), [-1]
    for _ in range(draw(st.integers(1, 7))):
        parent += [rng.choice(np.setdiff1d(range(len(parent)), parent))] * rng.integers(2, 4)
    risk = rng.random(len(parent))
    for node in range(len(parent) - 1, 0, -1):
        risk[parent[node]] += risk[node]
    return np.array(parent), risk, risk * rng.uniform(0.5, 1.5, len(risk))


@given(multiway_trees(), st.floats(0, 1))
def test_weakest_links_give_the_cheapest_subtree(tree, alpha):
    parent, risk, other_risk = tree
    links = weakest_links(parent, risk)
    leaves = leaves_of(parent, links > alpha)
    assert (risk + alpha)[leaves].sum() == pytest.approx(min((risk + alpha)[one].sum() for one in all_subtrees(parent)))
    assert path_risks(parent, links, other_risk, np.array([alpha])) == pytest.approx(other_risk[leaves].sum())


@given(multiway_trees())
def test_reduced_error_pruning_gives_the_best_subtree(tree):
    parent, _, risk = tree
    leaves = leaves_of(parent, reduced_error_splits(parent, risk))
    assert risk[leaves].sum() == pytest.approx(min(risk[one].sum() for one in all_subtrees(parent)))


def test_cross_validation_matches_refitting_for_each_alpha():
    X, y = make_friedman1(120, noise=2, random_state=0)
    params = {"min_samples_leaf": 8, "random_state": 0}
    tree = DecisionTreeRegressor(ccp_alpha="cv", cv=KFold(3), **params).fit(X, y)
    alphas = tree.cv_path_.ccp_alphas
    refits = [DecisionTreeRegressor(ccp_alpha=at, **params) for at in [*np.sqrt(alphas[:-1] * alphas[1:]), 1e9]]
    losses = [np.mean((cross_val_predict(refit, X, y, cv=KFold(3)) - y) ** 2) for refit in refits]
    assert_allclose(tree.cv_path_.losses, losses)
    assert losses[alphas.tolist().index(tree.ccp_alpha_)] == pytest.approx(min(losses))
    assert tree.get_n_leaves() == DecisionTreeRegressor(ccp_alpha=tree.ccp_alpha_, **params).fit(X, y).get_n_leaves()


def test_pruning_helps_on_noisy_data():
    (X, y), held_out, test = (make_moons(600, noise=0.4, random_state=seed) for seed in range(3))
    whole, reduced = (DecisionTreeClassifier(random_state=0).fit(X, y) for _ in range(2))
    chosen = DecisionTreeClassifier(ccp_alpha="cv", random_state=0).fit(X, y)
    for pruned in (reduced.prune(*held_out), chosen):
        assert pruned.get_n_leaves() < whole.get_n_leaves() / 2
        assert pruned.score(*test) > whole.score(*test)
        assert pruned.to_model().forest.n_nodes == pruned.tree_.node_count


def test_held_out_labels_are_matched_by_name():
    tree = DecisionTreeClassifier().fit([[0], [1], [2], [3], [4]], list("aaabc"))
    tree.prune([[3], [4], [4]], ["b", "b", "new"])
    assert tree.predict([[0], [4]]).tolist() == ["a", "b"]
