import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from treecompile.train import best_splits, entropy, gain_ratio, gini, information_gain, variance_reduction

SPEED = ["slow", "slow", "fast", "fast"]
ROADS = pd.DataFrame(
    {
        "grade": ["steep", "steep", "flat", "steep"],
        "bumps": ["bumpy", "smooth", "bumpy", "smooth"],
        "limit": ["yes", "yes", "no", "no"],
    }
)


def test_impurities():
    assert (gini(SPEED), entropy(SPEED), gini(["a"]), entropy(["a"])) == (0.5, 1, 0, 0)
    assert gini(counts=[6, 4]) == gini(["ab", "ba"], sample_weight=[6, 4]) == pytest.approx(0.48)
    assert entropy(counts=[6, 4, 0]) == pytest.approx(0.97095, abs=1e-5)


def test_gains():
    assert information_gain(counts=[[4, 1], [2, 3]]) == pytest.approx(0.1245, abs=5e-5)
    assert [information_gain(SPEED, ROADS[name]) for name in ROADS] == pytest.approx([0.3113, 0, 1], abs=5e-5)
    assert gain_ratio(SPEED, ROADS.grade) == pytest.approx(0.311278 / 0.811278, abs=1e-6)
    assert gain_ratio(SPEED, [1, 1, 1, 1]) == 0
    assert information_gain(SPEED, [np.nan, None, 1, 2]) == 1
    assert variance_reduction([1, 3, 11, 13], list("aabb")) == 25


def test_information_gain_is_mutual_information():
    y, branches = np.random.default_rng(0).integers(0, 5, (2, 200))
    assert information_gain(y, branches) == pytest.approx(mutual_info_score(y, branches) / np.log(2))


@pytest.mark.parametrize(
    "call",
    [
        lambda: gini([]),
        lambda: gini(counts=[0, 0]),
        lambda: entropy(counts=[-1, 2]),
        lambda: information_gain(counts=[1, 2]),
        lambda: information_gain(SPEED, [1, 2]),
        lambda: best_splits(ROADS, SPEED, criterion="best"),
    ],
)
def test_bad_input(call):
    with pytest.raises(ValueError):
        call()


def test_the_table_of_best_splits():
    X = ROADS.assign(width=[3, np.nan, 5, 4], lanes=2)
    table = {split.column: split for split in best_splits(X, SPEED, criterion="entropy")}
    assert list(table) == ["limit", "width", "grade", "bumps", "lanes"]
    assert [split.gain for split in table.values()] == pytest.approx([1, 1, 0.3113, 0, 0], abs=5e-5)
    assert (table["width"].threshold, table["width"].missing_left) == (3.5, True)
    assert (table["grade"].categories, table["grade"].n_left, table["grade"].n_right) == (("flat",), 1, 3)
    assert table["lanes"].threshold is table["lanes"].categories is None
