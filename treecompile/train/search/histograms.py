"""The split finder of boosting, which cuts between bins and needs no sorting."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..data import Data
from ..level import Level, Splits
from ..runs import Runs
from ..sides import Terms
from .bins import Bins
from .cells import Cells
from .finder import ColumnFinder

# The most bins of one level that are kept for the next.
_KEPT_BINS = 2**21
# Rows are added up in batches of about this many values.
_BATCH = 2**18


class HistogramFinder(ColumnFinder):
    """For one tree at a time, and a criterion whose terms do not depend on the node.

    Of two siblings, only the smaller is added up. The other's histogram is what that leaves of their parent's.
    """

    def __init__(self, data: Data, max_features: int | None, max_bins: int) -> None:
        super().__init__(data, max_features)
        self.matrix, self.bins = data.values, Bins.of(data, max_bins)
        self.n_bins, self.n_rows = len(self.bins.key), data.n_rows
        self.ones = np.ones(max(_BATCH, self.n_columns), np.int64)
        # The ids of a level, and their histograms.
        self.kept: tuple[np.ndarray, np.ndarray] | None = None

    def find(self, level: Level) -> Splits:
        if level.parent[0] < 0:
            self._start_tree(level)
        self.kept = (level.id, self._derived(level)) if len(level) * self.n_bins <= _KEPT_BINS else None
        return super().find(level)

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        return self.matrix.take(level.rows + level.runs.spread(features * self.n_rows))

    def _start_tree(self, root: Level) -> None:
        self.kept, self.root_terms = None, Terms.of(root, counted=True)
        self.words = self.root_terms.words
        if len(root.rows) < self.n_rows:
            self.words = np.zeros((len(self.words), self.n_rows), np.int64)
            self.words[:, root.rows] = self.root_terms.words

    def _cost(self, level: Level, n_columns: int) -> np.ndarray:
        return np.full(len(level), self.n_bins)

    def _search(self, level: Level, start: int, stop: int) -> Iterator[Splits]:
        sums = self._added(level) if self.kept is None else self.kept[1].take(self.kept[0].searchsorted(level.id), 1)
        sums = self.root_terms.packing.unpack(sums)
        total = sums[:-1, :, : self.bins.column.searchsorted(1)].sum(axis=2)
        terms = replace(self.root_terms, level=level, unit=self.root_terms.unit.repeat(len(level), axis=1), total=total)
        used = sums[-1] > 0
        if stop - start < self.n_columns:
            drawn = np.zeros((len(level), self.n_columns), bool)
            drawn[np.arange(len(level)), self._drawn(level, start, stop)] = True
            used &= drawn.take(self.bins.column, axis=1)
        flat = np.flatnonzero(used)
        node = flat // self.n_bins
        number = flat - node * self.n_bins
        sums = sums.reshape(len(sums), -1).take(flat, axis=1)
        cells = Cells.of_sums(terms, node, self.bins.column[number], self.bins.key[number], sums)
        cells.binned = True
        yield from self._search_cells(cells)

    def _derived(self, level: Level) -> np.ndarray:
        first = np.flatnonzero(level.parent[1:] == level.parent[:-1])
        if self.kept is None or not first.size:
            return self._added(level)
        swapped = level.runs.sizes[first] > level.runs.sizes[first + 1]
        smaller, larger = first + swapped, first + ~swapped
        direct = np.delete(np.arange(len(level)), larger)
        sums = np.empty((len(self.words), len(level), self.n_bins), np.int64)
        sums[:, direct] = self._added(level.take(direct))
        ids, parents = self.kept
        sums[:, larger] = parents.take(ids.searchsorted(level.parent[larger]), axis=1) - sums.take(smaller, axis=1)
        return sums

    def _added(self, level: Level) -> np.ndarray:
        """Shape (words, nodes, bins)."""
        sums = np.zeros((len(self.words), len(level) * self.n_bins), np.int64)
        step = len(self.ones) // self.n_columns
        for start in range(0, len(level.rows), step):
            rows, node = level.rows[start : start + step], level.runs.index[start : start + step]
            membership = self._membership(rows, Runs(np.bincount(node - node[0])))
            part = sums[:, node[0] * self.n_bins : (node[-1] + 1) * self.n_bins]
            for total, values in zip(part, self.words.take(rows, axis=1), strict=True):
                total += membership @ values
        return sums.reshape(len(sums), len(level), self.n_bins)

    def _membership(self, rows: np.ndarray, nodes: Runs) -> sparse.csc_array:
        """Shape (nodes x bins, rows). A product with it fills histograms twice as fast as ``bincount``."""
        places = self.bins.of_row.take(rows, axis=0).ravel().astype(np.int32)
        if len(nodes) > 1:
            places += (np.arange(len(nodes), dtype=np.int32) * self.n_bins).repeat(nodes.sizes * self.n_columns)
        starts = np.arange(0, len(places) + 1, self.n_columns, dtype=np.int32)
        return sparse.csc_array((self.ones[: len(places)], places, starts), (len(nodes) * self.n_bins, len(rows)))
