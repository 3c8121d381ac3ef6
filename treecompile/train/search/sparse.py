"""The exact split finder for sparse data, whose work follows the number of stored values."""

from collections.abc import Iterator

import numpy as np

from ...model import NONE
from ...model.spans import ranges
from ..chance import PRIORITIES, priority
from ..data import Data
from ..level import Level, Splits
from ..runs import Runs
from ..sides import Terms
from .cells import Cells, canonical, keys_of
from .columns import gathered
from .finder import ColumnFinder

# A node with at least one in so many of the rows reads a column whole.
_LARGE = 32


class SparseFinder(ColumnFinder):
    """All the zeros of a column form one cell, which holds what the stored values leave of the node's sums.

    A small node goes through the values of its rows, and a large one through those of the columns that it draws.
    """

    def __init__(self, data: Data, max_features: int | None = None, random: bool = False) -> None:
        super().__init__(data, max_features, random)
        self.by_column, self.by_row = data.values, data.values.T.tocsr()
        self.by_row.sort_indices()
        self.n_rows, self.n_stored = data.n_rows, data.values.nnz
        # The stored values are ranked once, by column and then by value, with a zero for each column among them.
        columns = np.arange(self.n_columns)
        column = np.append(columns.repeat(np.diff(self.by_column.indptr)), columns)
        key = np.append(keys_of(canonical(self.by_column.data)), np.zeros(self.n_columns, np.int32))
        pairs, rank = np.unique((column << 32) + key + 2**31, return_inverse=True)
        self.column_of, self.key_of = pairs >> 32, (pairs - 2**31).astype(np.int32)
        self.column_ranks, self.zero_rank = np.split(rank, [self.n_stored])
        self.row_ranks = self.column_ranks[self.by_column.indices.argsort(kind="stable")]

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        runs, values = level.runs, np.empty(len(level.rows), np.float32)
        large = runs.sizes * _LARGE > self.n_rows
        if large.any():
            some, entries = _entries(level, large)
            columns = self.by_column[features[large]].toarray()
            values[entries] = gathered(columns, level.rows[entries], some, np.arange(len(some)))
        if not large.all():
            some, entries = _entries(level, ~large)
            values[entries] = self.by_row[level.rows[entries], some.spread(features[~large])]
        return values

    def _costs(self, level: Level, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
        """Of each node, by its rows and by its columns."""
        by_rows = level.runs.sizes * (1 + self.n_stored // self.n_rows)
        drawing = self.n_columns // 4 + self.n_rows // 16
        return by_rows, drawing + level.runs.sizes + 2 * self.n_stored * n_columns // self.n_columns

    def _cost(self, level: Level, n_columns: int) -> np.ndarray:
        return np.minimum(*self._costs(level, n_columns)) * (1 + level.criterion.n_orders // 4)

    def _search(self, level: Level, start: int, stop: int) -> Iterator[Splits]:
        # Ranking all columns for each node would cost more than the search, so each is drawn with its own chance.
        draw = [end * PRIORITIES // self.n_columns for end in (start, stop)]
        by_rows = np.less(*self._costs(level, stop - start))
        ways = ((self._of_rows, by_rows), (self._of_columns, ~by_rows))
        entry, rank = map(
            np.concatenate, zip(*(read(level, nodes, *draw) for read, nodes in ways if nodes.any()), strict=True)
        )
        if not entry.size:
            return
        terms, n_ranks = Terms.of(level), len(self.key_of)
        place = level.runs.stops.searchsorted(entry, "right") * n_ranks + rank
        order = place.argsort()
        cells = Runs.of_equal(place[order])
        place = place[order[cells.starts]]
        sums = np.concatenate([cells.sum(terms.values.take(entry[order], axis=1)), cells.sizes[None]])
        place, sums = self._with_zeros(terms, place, sums)
        node, rank = np.divmod(place, n_ranks)
        yield from self._search_cells(Cells.of_sums(terms, node, self.column_of[rank], self.key_of[rank], sums))

    def _of_rows(self, level: Level, nodes: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
        """The entry and the rank of each value that these nodes store in a column whose priority is in this range."""
        some, entries = _entries(level, nodes)
        rows, pointers = level.rows[entries], self.by_row.indptr
        lengths = Runs((pointers[rows + 1] - pointers[rows]).astype(np.intp))
        stored = lengths.copied_from(pointers[rows])
        if high - low == PRIORITIES:
            return lengths.spread(entries), self.row_ranks[stored]
        seeds = lengths.spread(some.spread(level.seed[nodes]))
        place = priority(seeds, self.salt.take(self.by_row.indices.take(stored)))
        drawn = np.flatnonzero((low <= place) & (place < high))
        return entries[lengths.stops.searchsorted(drawn, "right")], self.row_ranks[stored[drawn]]

    def _of_columns(self, level: Level, nodes: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
        """The same as `_of_rows`."""
        some, entries = _entries(level, nodes)
        entry_of = np.full(len(some) * self.n_rows, NONE, np.int32)
        entry_of[some.spread(np.arange(len(some)) * self.n_rows) + level.rows[entries]] = entries
        place, pointers = priority(level.seed[nodes, None], self.salt), self.by_column.indptr
        node, column = np.divmod(np.flatnonzero((low <= place) & (place < high)), self.n_columns)
        lengths = pointers[column + 1] - pointers[column]
        stored = ranges(pointers[column], lengths)
        entry = entry_of.take((node * self.n_rows).repeat(lengths) + self.by_column.indices.take(stored))
        present = np.flatnonzero(entry != NONE)
        return entry[present], self.column_ranks[stored[present]]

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


def _entries(level: Level, nodes: np.ndarray) -> tuple[Runs, np.ndarray]:
    """The runs of the marked nodes, and the positions of their entries."""
    runs = Runs(level.runs.sizes[nodes])
    return runs, runs.copied_from(level.runs.starts[nodes])
