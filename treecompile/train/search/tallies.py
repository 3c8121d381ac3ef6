"""Cells made by counting. For a node with many more rows than a column has values, that beats sorting."""

import numpy as np

from ..runs import Runs
from ..sides import Terms
from .cells import Cells, keys_of


class Tallies:
    """Each value's rank among the distinct values of its column."""

    def __init__(self, values: np.ndarray, n_distinct: np.ndarray) -> None:
        """``values`` are `canonical`, in the shape (columns, rows)."""
        self.distinct = Runs(n_distinct)
        self.rank = np.empty(values.shape, np.min_scalar_type(n_distinct.max()))
        self.keys = np.empty(n_distinct.sum(), np.int32)
        for rank, column, keys in zip(self.rank, values, np.split(self.keys, self.distinct.stops[:-1]), strict=True):
            packed = np.sort((keys_of(column).astype(np.int64) << 32) + np.arange(len(column)))
            equal = Runs.of_equal(packed >> 32)
            rank[packed & (2**32 - 1)], keys[:] = equal.index, packed[equal.starts] >> 32

    def cells(self, terms: Terms, column: np.ndarray, rank: np.ndarray) -> Cells:
        """From counted terms, the column at each lane and node, and the `rank` at each lane and entry."""
        runs, slots = terms.level.runs, Runs(self.distinct.sizes[column.ravel()])
        places = rank + runs.spread(slots.starts.reshape(column.shape))
        words = np.zeros((len(terms.words), slots.stops[-1]), np.int64)
        for total, added in zip(words, terms.words, strict=True):
            for lane in places:
                np.add.at(total, lane, added)
        used = np.flatnonzero(words[terms.packing.last_word] != 0)
        cells = Runs(slots.count(used))
        key = self.keys.take(used + cells.spread(self.distinct.starts[column.ravel()] - slots.starts))
        node, sums = np.tile(np.arange(len(runs)), len(column)), terms.packing.unpack(words.take(used, axis=1))
        return Cells(terms, cells, node, column.reshape(1, -1), key[None], sums=sums[:, None])
