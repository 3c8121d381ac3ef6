import numpy as np
import pytest
from scipy import special, stats

from treecompile.train.classic.significance import anova, chi_squared_tail, log_partitions, pearson


def test_empty_rows_and_columns_do_not_count():
    table = np.array([[5.0, 0, 9], [0, 0, 0], [8, 0, 2], [4, 0, 4]])
    assert pearson(table) == pytest.approx(np.log(stats.chi2_contingency(table[[0, 2, 3]][:, [0, 2]]).pvalue))
    assert pearson(table[:2]) == 0


def test_chi_squared_tails_past_underflow():
    x = np.array([10, 1000, 1400, 5000, 1e6])
    # With four degrees of freedom the tail has a closed form.
    assert chi_squared_tail(x, np.full(5, 4)) == pytest.approx(np.log1p(x / 2) - x / 2, rel=1e-8)


def test_f_tails_past_underflow():
    sizes = np.array([5.0, 100, 10_000, 1e6])
    # Three groups with means -1, 0 and 1 and variance 1; with three groups the tail has a closed form.
    table = sizes[:, None, None] * np.array([[1, -1, 2], [1, 0, 1], [1, 1, 2]])
    assert anova(table) == pytest.approx((3 * sizes - 3) / 2 * np.log(3 / 5))


def test_partitions_are_stirling_numbers():
    for things, groups in (5, 3), (20, 7), (100, 2), (100, 100):
        assert log_partitions(100)[things, groups] == pytest.approx(
            np.log(float(special.stirling2(things, groups, exact=True)))
        )
