import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treecompile as tc
from tests.train.classic import oracles
from tests.train.classic.tables import SIZES, repeated


def by_rate(rates, count=200):
    """One column, whose values have these rates of the second class."""
    ones = {value: round(count * rate) for value, rate in rates.items()}
    return repeated({(value, label): n if label else count - n for value, n in ones.items() for label in (0, 1)})


def groups(tree, values):
    leaves = tree.apply(pd.DataFrame({"c0": values}))
    return [[value for value, at in zip(values, leaves, strict=True) if at == leaf] for leaf in np.unique(leaves)]


@pytest.mark.parametrize("name", ["titanic", "credit-nominal"])
def test_the_references_trees(name):
    (X, y), expected = oracles.data_set(name), oracles.outputs("chaid", name, "r-asymptotic")
    tree = tc.CHAIDClassifier().fit(X, y)
    assert tree.get_n_leaves() == oracles.summary("chaid", name, "r-asymptotic").leaves
    assert list(tree.apply(X) + 1) == list(expected.node.astype(int))
    p_values = oracles.outputs("chaid", name, "r-asymptotic", "root-pvalues").adjusted_p.astype(float)
    assert tree.root_p_values_ == pytest.approx(p_values, rel=1e-9, abs=0)


def test_without_bonferroni_the_tree_is_larger():
    assert tc.CHAIDClassifier(bonferroni=False).fit(*oracles.data_set("credit-nominal")).get_n_leaves() == 50


@pytest.mark.parametrize(
    ("rates", "expected", "multiplier"),
    [
        ({"a": 0.1, "b": 0.5, "c": 0.11, "d": 0.9, "e": 0.51}, [["a", "c"], ["b", "e"], ["d"]], 25),
        ({"a": 0.1, "b": 0.5, "c": 0.11, "d": 0.9, None: 0.51}, [["a", "c"], ["b", None], ["d"]], 25),
        ({1: 0.1, 2: 0.11, 3: 0.5, 4: 0.51, 5: 0.1}, [[1, 2], [3, 4], [5]], 6),
        ({1: 0.1, 2: 0.5, 3: 0.9, 4: 0.91, None: 0.11}, [[1, None], [2], [3, 4]], 12),
        ({1: 0.1, 2: 0.11, 3: 0.9, 4: 0.91, None: 0.5}, [[1, 2], [3, 4], [None]], 12),
    ],
    ids=["nominal", "nominal with gaps", "ordinal", "floating joins", "floating alone"],
)
@pytest.mark.parametrize(("criterion", "power"), [("chi2", "pearson"), ("likelihood_ratio", "log-likelihood")])
def test_groups_and_their_adjusted_p_value(rates, expected, multiplier, criterion, power):
    X, y = by_rate(rates)
    tree = tc.CHAIDClassifier(criterion=criterion, max_depth=1).fit(X, y)
    assert groups(tree, list(rates)) == expected
    p = stats.chi2_contingency(pd.crosstab(tree.apply(X), y), lambda_=power).pvalue
    assert tree.root_p_values_ == pytest.approx([multiplier * p], rel=1e-9, abs=0)


def test_a_missing_value_does_not_make_neighbours_of_the_groups_around_it():
    rates = {1: 0.1, 2: 0.9, 3: 0.11, None: 0.1}
    assert groups(tc.CHAIDClassifier(max_depth=1).fit(*by_rate(rates)), list(rates)) == [[1, None], [2], [3]]


def test_an_ordered_category_without_rows_joins_the_one_below():
    X, y = by_rate({"small": 0.1, "large": 0.9, "huge": 0.9})
    tree = tc.CHAIDClassifier().fit(X.astype(SIZES), y)
    assert groups(tree, list(SIZES.categories)) == [["small", "medium"], ["large", "huge"]]


def test_a_split_must_be_significant():
    X, y = by_rate({"a": 0.45, "b": 0.54})
    assert [tc.CHAIDClassifier(alpha_split=alpha).fit(X, y).get_n_leaves() for alpha in (0.05, 0.1)] == [1, 2]


def test_a_small_group_forces_merging():
    X, y = repeated({("a", 0): 500, ("b", 1): 500, ("c", 2): 5})
    leaves = [tc.CHAIDClassifier(min_samples_leaf=size, max_depth=1).fit(X, y).get_n_leaves() for size in (5, 7)]
    assert leaves == [3, 2]


def test_the_stronger_column_wins_though_both_p_values_underflow():
    X, y = repeated({("a", "x", 0): 9000, ("b", "x", 0): 100, ("b", "y", 1): 9000})
    assert tc.CHAIDClassifier(max_depth=1).fit(X, y).feature_importances_.tolist() == [0, 1]


def test_numbers_are_cut_at_deciles():
    x = np.arange(1.0, 1001)
    forest = tc.CHAIDRegressor().fit(x[:, None], x).to_model().forest
    assert forest.cut[~forest.is_leaf].tolist() == list(range(100, 1000, 100))


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_regressor_tests_means_and_not_variances(offset):
    noise = np.tile([-1.0, 1.0], 50)
    spreads = {"a": (0, 1), "b": (0, 5), "c": (4, 1), "d": (8, 1)}
    X = pd.DataFrame({"c0": np.repeat(list(spreads), len(noise))})
    y = np.concatenate([mean + scale * noise for mean, scale in spreads.values()])
    tree = tc.CHAIDRegressor().fit(X, y + offset)
    assert groups(tree, list(spreads)) == [["a", "b"], ["c"], ["d"]]
    assert tree.predict(X[::100]) - offset == pytest.approx([0, 0, 4, 8], abs=1e-6)
    p = stats.f_oneway(*(y[start:stop] for start, stop in itertools.pairwise([0, 200, 300, 400]))).pvalue
    assert tree.root_p_values_ == pytest.approx([6 * p], rel=1e-6, abs=0)
