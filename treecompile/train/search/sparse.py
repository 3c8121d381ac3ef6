"""The exact split finder for sparse data, whose work follows the number of stored values."""

from collections.abc import Iterator

import numpy as np

from ..chance import PRIORITIES, priority
from ..data import Data
from ..level import Level, Splits
from ..runs import Runs
from ..sides import Terms
from .cells import Cells, canonical, keys_of
from .finder import ColumnFinder


class SparseFinder(ColumnFinder):
    """All the zeros of a column form one cell, which holds what the stored values leave of the node's sums."""

    def __init__(self, data: Data, max_features: int | None = None, random: bool = False) -> None:
        super().__init__(data, max_features, random)
        self.matrix = data.values.T.tocsr()
        self.matrix.sort_indices()
        self.lengths = np.diff(self.matrix.indptr).astype(np.intp)
        # The stored values are ranked once, by column and then by value, with a zero for each column among them.
        column = np.concatenate([self.matrix.indices, np.arange(self.n_columns)], dtype=np.int64)
        key = np.concatenate([keys_of(canonical(self.matrix.data)), np.zeros(self.n_columns, np.int32)])
        pairs, rank = np.unique((column << 32) + key + 2**31, return_inverse=True)
        self.column_of, self.key_of = pairs >> 32, (pairs - 2**31).astype(np.int32)
        self.rank, self.zero_rank = rank[: self.matrix.nnz], rank[self.matrix.nnz :]

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        return self.matrix[level.rows, level.runs.spread(features)]

    def _cost(self, level: Level, n_columns: int) -> np.ndarray:
        return level.runs.sum(self.lengths[level.rows] + 1) * (1 + level.criterion.n_orders // 4)

    def _search(self, level: Level, start: int, stop: int) -> Iterator[Splits]:
        entry, stored = self._stored(level, start, stop)
        if not entry.size:
            return
        terms, n_ranks = Terms.of(level), len(self.key_of)
        place = level.runs.index[entry] * n_ranks + self.rank[stored]
        order = place.argsort()
        cells = Runs.of_equal(place[order])
        place = place[order[cells.starts]]
        sums = np.concatenate([cells.sum(terms.values.take(entry[order], axis=1)), cells.sizes[None]])
        place, sums = self._with_zeros(terms, place, sums)
        node, rank = np.divmod(place, n_ranks)
        yield from self._search_cells(Cells.of_sums(terms, node, self.column_of[rank], self.key_of[rank], sums))

    def _stored(self, level: Level, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The entry and the position of each stored value in a drawn column."""
        rows = Runs(self.lengths[level.rows])
        entry, stored = rows.index, rows.copied_from(self.matrix.indptr[level.rows])
        if stop - start == self.n_columns:
            return entry, stored
        # Ranking all columns for each node would cost more than the search, so each is drawn with its own chance.
        place = priority(rows.spread(level.runs.spread(level.seed)), self.salt.take(self.matrix.indices.take(stored)))
        low, high = (end * PRIORITIES // self.n_columns for end in (start, stop))
        drawn = np.flatnonzero((low <= place) & (place < high))
        return entry[drawn], stored[drawn]

    def _with_zeros(self, terms: Terms, place: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        node, rank = np.divmod(place, len(self.key_of))
        zero = node * len(self.key_of) + self.zero_rank[self.column_of[rank]]
        runs = Runs.of_equal(zero)
        total = np.concatenate([terms.total, terms.level.runs.sizes[None]])
        rest = total.take(node[runs.starts], axis=1) - runs.sum(sums)
        some = np.flatnonzero(rest[-1])
        place = np.concatenate([place, zero[runs.starts[some]]])
        order = place.argsort(kind="stable")
        return place[order], np.concatenate([sums, rest.take(some, axis=1)], axis=1).take(order, axis=1)
