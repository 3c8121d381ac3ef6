"""Columns reduced to a few hundred values each."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.floats import floor32
from ..data import Data
from .cells import canonical, keys_of


@dataclass(frozen=True, eq=False)
class Bins:
    """The bins of all columns, numbered one column after another."""

    # Shape (rows, columns).
    of_row: np.ndarray
    # For each bin: its column, and the key of the largest value that it holds.
    column: np.ndarray
    key: np.ndarray

    @classmethod
    def of(cls, data: Data, max_bins: int) -> "Bins":
        """Each category has a bin, and so have the missing values of a column."""
        of_row, edges, first = np.empty((data.n_rows, data.n_columns), np.int32), [], 0
        weight = None if (data.weight == data.weight[0]).all() else data.weight
        for index, values in enumerate(data.values):
            edges.append(_edges(values, weight, None if data.nominal[index] else max_bins))
            of_row[:, index] = first + edges[-1].searchsorted(values)
            first += len(edges[-1])
        column = np.arange(data.n_columns).repeat([*map(len, edges)])
        return cls(
            of_row.astype(np.uint16) if first < 2**16 else of_row, column, keys_of(canonical(np.concatenate(edges)))
        )


def pool_rare_categories(data: Data, max_bins: int) -> Data:
    """Where a column has more than ``max_bins`` categories, all but the heaviest are treated as unseen."""
    crowded = np.flatnonzero(data.nominal & (data.n_categories > max_bins))
    values = data.values.copy() if crowded.size else data.values
    for index in crowded:
        known = np.flatnonzero(~np.isnan(values[index]))
        codes = values[index, known].astype(np.intp)
        weight = np.bincount(codes, data.weight[known], data.n_categories[index])
        values[index, known[weight[codes] <= np.sort(weight)[-max_bins - 1]]] = data.n_categories[index]
    return replace(data, values=values)


def _edges(values: np.ndarray, weight: np.ndarray | None, max_bins: int | None) -> np.ndarray:
    """The upper edges of bins of about equal weight, and then NaN if it occurs. No ``max_bins`` keeps every value."""
    if weight is None:
        distinct, mass = np.unique(values, return_counts=True)
    else:
        distinct, inverse = np.unique(values, return_inverse=True)
        mass = np.bincount(inverse, weight)
    known = np.count_nonzero(~np.isnan(distinct))
    if max_bins is None or known < 2:
        return distinct
    last = np.arange(known - 1) if known <= max_bins else _quantile_ends(mass[:known], max_bins)
    middles = floor32((distinct[last].astype(np.float64) + distinct[last + 1]) / 2)
    return np.concatenate([middles, distinct[known - 1 :]])


def _quantile_ends(mass: np.ndarray, max_bins: int) -> np.ndarray:
    """The position of the last value in each bin but the final one."""
    # A very common value needs only one bin, and leaves the others to the rest.
    share = mass.sum() / max_bins
    common = mass >= share
    reach = np.minimum(mass, mass[~common].sum() / max(max_bins - common.sum(), 1)).cumsum()
    ends = np.unique(reach.searchsorted(reach[-1] * np.arange(1, max_bins) / max_bins))
    return ends[ends < len(mass) - 1]
