"""The split finder of boosting, which cuts between bins and needs no sorting."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ..data import Data
from ..level import Level, Splits
from ..sides import Terms
from .bins import Bins
from .cells import Cells
from .columns import gathered
from .finder import ColumnFinder

# The most bins of one level that are kept for the next.
_KEPT_BINS = 2**21
# Rows are added up in batches of about this many values.
_BATCH = 2**21


class HistogramFinder(ColumnFinder):
    """For one tree at a time, and a criterion whose terms do not depend on the node.

    Of two siblings, only the smaller is added up. The other's histogram is what that leaves of their parent's.
    """

    def __init__(self, data: Data, max_features: int | None, max_bins: int) -> None:
        super().__init__(data, max_features)
        self.matrix, self.bins = data.values, Bins.of(data, max_bins)
        self.n_bins, self.n_rows = len(self.bins.key), data.n_rows
        self.ones = np.ones(min(_BATCH, self.bins.of_row.size), np.int64)
        # The least id of a whole level, and the histograms of its nodes in the order of their ids.
        self.kept: tuple[int, np.ndarray] | None = None

    def find(self, level: Level) -> Splits:
        assert level.whole is not None
        if level.parent[0] < 0:
            self._start_tree(level)
        fits = len(level.whole) * self.n_bins <= _KEPT_BINS
        self.kept = (level.whole.id[0], self._derived(level.whole)) if fits else None
        return super().find(level)

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        return gathered(self.matrix, level.rows, level.runs, features)

    def _start_tree(self, root: Level) -> None:
        self.kept, self.root_terms = None, Terms.of(root, counted=True)
        self.words = self.root_terms.words
        if len(root.rows) < self.n_rows:
            self.words = np.zeros((len(self.words), self.n_rows), np.int64)
            self.words[:, root.rows] = self.root_terms.words

    def _cost(self, level: Level, n_columns: int) -> np.ndarray:
        return np.full(len(level), self.n_bins)

    def _search(self, level: Level, start: int, stop: int) -> Iterator[Splits]:
        words = self._added(level) if self.kept is None else self.kept[1].take(level.id - self.kept[0], axis=1)
        packing = self.root_terms.packing
        total = packing.unpack(words[:, :, : self.bins.column.searchsorted(1)].sum(axis=2))[:-1]
        terms = replace(self.root_terms, level=level, unit=self.root_terms.unit.repeat(len(level), axis=1), total=total)
        used = words[packing.last_word] != 0
        if stop - start < self.n_columns:
            drawn = np.zeros((len(level), self.n_columns), bool)
            drawn[np.arange(len(level)), self._drawn(level, start, stop)] = True
            used &= drawn.take(self.bins.column, axis=1)
        flat = np.flatnonzero(used)
        node = flat // self.n_bins
        number = flat - node * self.n_bins
        sums = packing.unpack(words.reshape(len(words), -1).take(flat, axis=1))
        cells = Cells.of_sums(terms, node, self.bins.column[number], self.bins.key[number], sums)
        cells.binned = True
        yield from self._search_cells(cells)

    def _derived(self, whole: Level) -> np.ndarray:
        if self.kept is None:
            return self._added(whole.take(whole.id.argsort()))
        (first, above), pairs = self.kept, np.arange(len(whole) // 2)
        side = whole.runs.sizes.reshape(2, -1).argmin(axis=0)
        smaller = self._added(whole.take(pairs + side * len(pairs)))
        sums = np.empty((len(smaller), len(whole), self.n_bins), np.int64)
        sums[:, 2 * pairs + side] = smaller
        sums[:, 2 * pairs + 1 - side] = above.take(whole.parent[pairs] - first, axis=1) - smaller
        return sums

    def _added(self, level: Level) -> np.ndarray:
        """Shape (words, nodes, bins)."""
        if level.runs.sizes[0] == self.n_rows and self.bins.of_row.size <= _BATCH:
            return np.array([self._everyone @ values for values in self.words])[:, None]
        sums = np.zeros((len(self.words), len(level) * self.n_bins), np.int64)
        step = _BATCH // self.n_columns
        for start in range(0, len(level.rows), step):
            rows, node = level.rows[start : start + step], level.runs.index[start : start + step]
            membership = self._membership(self.bins.of_row.take(rows, axis=0), np.bincount(node - node[0]))
            part = sums[:, node[0] * self.n_bins : (node[-1] + 1) * self.n_bins]
            for total, values in zip(part, self.words, strict=True):
                total += membership @ values.take(rows)
        return sums.reshape(len(sums), len(level), self.n_bins)

    @cached_property
    def _everyone(self) -> sparse.csc_array:
        return self._membership(self.bins.of_row, np.array([self.n_rows]))

    def _membership(self, bins: np.ndarray, sizes: np.ndarray) -> sparse.csc_array:
        """Shape (nodes x bins, rows). A product with it fills histograms twice as fast as ``bincount``."""
        places = (np.arange(len(sizes), dtype=np.int32) * self.n_bins).repeat(sizes * self.n_columns)
        places += bins.ravel()
        starts = np.arange(0, len(places) + 1, self.n_columns, dtype=np.int32)
        # SciPy would copy a short slice of a long array.
        ones = np.frombuffer(self.ones.data, np.int64, len(places))
        return sparse.csc_array((ones, places, starts), (len(sizes) * self.n_bins, len(bins)))
