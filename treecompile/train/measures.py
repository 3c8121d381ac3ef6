"""Impurities and gains, for studying a split by hand.

Each function of classes takes the labels ``y`` of some rows, or else the ``counts`` of their classes. ``branches``
gives each row's branch, and is usually a categorical column or a comparison. Information is in bits.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_consistent_length

from ..model.tables import Labels, read_table
from .data import read_weights
from .impurity import entropy_mass, gini_mass, xlog2x


def gini(y: Any = None, *, counts: Any = None, sample_weight: Any = None) -> float:
    """The chance that two rows, drawn with replacement, have different labels."""
    weights = _class_weights(y, counts, sample_weight)
    return float(gini_mass(weights / weights.sum()))


def entropy(y: Any = None, *, counts: Any = None, sample_weight: Any = None) -> float:
    """How many bits it takes to tell the label of a row."""
    weights = _class_weights(y, counts, sample_weight)
    return float(entropy_mass(weights / weights.sum()))


def information_gain(y: Any = None, branches: Any = None, *, counts: Any = None, sample_weight: Any = None) -> float:
    """How far a split lowers the entropy. ``counts`` has a row of class counts for each branch."""
    return _information(_shares(y, branches, counts, sample_weight))[0]


def gain_ratio(y: Any = None, branches: Any = None, *, counts: Any = None, sample_weight: Any = None) -> float:
    """The `information_gain` over the entropy of the branches themselves, or 0 if there is only one."""
    gain, spread = _information(_shares(y, branches, counts, sample_weight))
    return gain / spread if spread else 0.0


def variance_reduction(y: Any, branches: Any, *, sample_weight: Any = None) -> float:
    """The variance of the numbers ``y``, less the weighted mean of their variances within the branches."""
    y, branch = _one_column(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")), _codes(branches)
    check_consistent_length(y, branch)
    weight = read_weights(sample_weight, len(y))
    sums, totals = np.bincount(branch, weight * (y - np.average(y, weights=weight))), np.bincount(branch, weight)
    return float((np.square(sums[totals > 0]) / totals[totals > 0]).sum() / weight.sum())


def _information(shares: sparse.coo_array) -> tuple[float, float]:
    """The information that branch and class share, and the entropy of the branch."""
    of_branch, of_class = (float(entropy_mass(shares.sum(axis=axis))) for axis in (1, 0))
    return max(of_branch + of_class + float(xlog2x(shares.data).sum()), 0.0), of_branch


def _class_weights(y: Any, counts: Any, sample_weight: Any) -> np.ndarray:
    if (y is None) == (counts is None):
        raise TypeError("give either y or counts")
    if counts is not None:
        return _checked_counts(counts, 1)
    codes = _codes(y)
    return np.bincount(codes, read_weights(sample_weight, len(codes)))


def _shares(y: Any, branches: Any, counts: Any, sample_weight: Any) -> sparse.coo_array:
    """Shape (branches, classes). It is sparse, since a column of ids has a branch for each row."""
    if (y is None) != (branches is None) or (y is None) == (counts is None):
        raise TypeError("give either y and branches, or counts")
    if counts is not None:
        table = sparse.coo_array(_checked_counts(counts, 2))
    else:
        cells = _codes(branches), _codes(y)
        check_consistent_length(*cells)
        table = sparse.coo_array((read_weights(sample_weight, len(cells[0])), cells))
        table.sum_duplicates()
    return table / table.sum()


def _checked_counts(counts: Any, n_axes: int) -> np.ndarray:
    counts = check_array(counts, ensure_2d=False, dtype=np.float64, ensure_non_negative=True, input_name="counts")
    if counts.ndim != n_axes or not counts.any():
        raise ValueError(f"counts must have {n_axes} dimension{'s' * (n_axes > 1)} and must not all be zero")
    return counts


def _codes(cells: Any) -> np.ndarray:
    """A number for each distinct value. All missing values share one."""
    column = read_table(_one_column(np.asarray(cells, object))[:, None]).column(0)
    return np.unique(column.codes if isinstance(column, Labels) else column, return_inverse=True)[1]


def _one_column(values: np.ndarray) -> np.ndarray:
    if values.ndim != 1 or not values.size:
        raise ValueError(f"expected one value for each row, and at least one row, but the shape is {values.shape}")
    return values
