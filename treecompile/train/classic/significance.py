"""Significance tests on batches of tables. P-values are logarithms, since those of strong predictors underflow.

A table has shape (..., groups, stats). Its stats are class weights, or else a weight, a sum and a sum of squares.
"""

from functools import cache

import numpy as np
from scipy import special

from ..impurity import TINY, entropy_mass

# Below this, a p-value comes from the leading term of its tail.
_UNDERFLOW = 1e-300
# A sum of squares that is this small a part of the whole is rounding error.
_ROUNDING = 1e-12


def gain_mass(table: np.ndarray) -> np.ndarray:
    """The bits of information about the class that the groups give, in all."""
    return entropy_mass(table.sum(-2)) - entropy_mass(table).sum(-1)


def pearson(table: np.ndarray) -> np.ndarray:
    """Pearson's chi-squared test of independence, without continuity correction."""
    rows, columns = table.sum(-1, keepdims=True), table.sum(-2, keepdims=True)
    expected = rows * columns / np.maximum(rows.sum(-2, keepdims=True), TINY)
    return chi_squared_tail((np.square(table - expected) / np.maximum(expected, TINY)).sum((-2, -1)), _freedom(table))


def likelihood_ratio(table: np.ndarray) -> np.ndarray:
    """The G test of independence."""
    return chi_squared_tail(2 * np.log(2) * gain_mass(table), _freedom(table))


def anova(table: np.ndarray) -> np.ndarray:
    """The F test of equal means."""
    weights, sums, squares = np.moveaxis(table, -1, 0)
    weight, noise = weights.sum(-1), _ROUNDING * squares.sum(-1)
    explained = (sums**2 / np.maximum(weights, TINY)).sum(-1)
    between, within = explained - sums.sum(-1) ** 2 / np.maximum(weight, TINY), squares.sum(-1) - explained
    groups = np.count_nonzero(weights, axis=-1)
    testable = (groups > 1) & (weight > groups) & (between > noise)
    a, b = (weight - groups)[testable] / 2, (groups - 1)[testable] / 2
    x = 1 / (1 + between[testable] / np.maximum(within, noise)[testable])
    p = special.betainc(a, b, x)
    log_p = np.log(np.maximum(p, _UNDERFLOW))
    a, b, x = (array[p < _UNDERFLOW] for array in (a, b, x))
    log_p[p < _UNDERFLOW] = a * np.log(x) + (b - 1) * np.log1p(-x) - np.log(a) - special.betaln(a, b)
    return _spread(log_p, testable)


@cache
def log_partitions(size: int) -> np.ndarray:
    """At ``[c, r]``, the logarithm of the number of ways to divide ``c`` things into ``r`` groups."""
    table = np.full((size + 1, size + 1), -np.inf)
    table[0, 0] = 0
    for things in range(1, size + 1):
        table[things, 1:] = np.logaddexp(table[things - 1, :-1], table[things - 1, 1:] + np.log(np.arange(size) + 1))
    return table


def chi_squared_tail(statistic: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    testable = (freedom > 1) & (statistic > 0)
    a, x = freedom[testable] / 2, statistic[testable] / 2
    p = special.gammaincc(a, x)
    log_p = np.log(np.maximum(p, _UNDERFLOW))
    a, x = a[p < _UNDERFLOW], x[p < _UNDERFLOW]
    log_p[p < _UNDERFLOW] = a * np.log(x) - x - special.gammaln(a) - np.log(x + 1 - a)
    result = _spread(log_p, testable)
    # The commonest case by far is a normal tail, which is many times quicker.
    result[freedom == 1] = np.log(2) + special.log_ndtr(-np.sqrt(statistic[freedom == 1].clip(min=0)))
    return result


def _freedom(table: np.ndarray) -> np.ndarray:
    """Empty rows and columns do not count."""
    return (np.count_nonzero(table.sum(-1), axis=-1) - 1) * (np.count_nonzero(table.sum(-2), axis=-1) - 1)


def _spread(log_p: np.ndarray, testable: np.ndarray) -> np.ndarray:
    """A table that cannot be tested has the p-value 1."""
    result = np.zeros(testable.shape)
    result[testable] = log_p
    return result
