"""The exact split finder for dense data."""

from collections.abc import Iterator

import numpy as np

from ..data import Data
from ..level import Level, Splits
from ..sides import Terms
from .cells import Cells, canonical
from .finder import ColumnFinder
from .numbers import random_splits

# A node that is too large for the cache is searched a few columns at a time, in about this many cells.
_CELLS = 2**19


class DenseFinder(ColumnFinder):
    """Sorts the rows of each node afresh, which costs less than keeping every column sorted."""

    def __init__(self, data: Data, max_features: int | None = None, random: bool = False) -> None:
        super().__init__(data, max_features, random)
        # By row, since deep nodes hold scattered rows and read many columns of each.
        self.matrix = canonical(data.values.T)
        self.has_gaps = bool(np.isnan(self.matrix).any())
        self.by_kind = self.nominal.argsort(kind="stable")[:, None]

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        return self.matrix.take(level.rows * self.n_columns + level.runs.spread(features))

    def _cost(self, level: Level, n_columns: int) -> np.ndarray:
        # At 8 a row or more, a part has no more entries than `Cells.sorted` takes.
        per_row = max(8, n_columns * (1 + level.criterion.n_orders // 4))
        return level.runs.sizes * per_row + self.n_columns

    def _search(self, level: Level, start: int, stop: int) -> Iterator[Splits]:
        terms = Terms.of(level)
        every = stop - start == self.n_columns
        columns = self.by_kind.repeat(len(level), axis=1) if every else self._drawn(level, start, stop)
        step = max(1, _CELLS // terms.values.size)
        for lane in range(0, len(columns), step):
            column = columns[lane : lane + step]
            if every or len(level) == 1:
                values = self.matrix.take(level.rows * self.n_columns + column[:, :1])
            else:
                values = self.values(level, column)
            if self.random and level.criterion.additive and not (self.has_nominal and self.nominal[column].any()):
                yield random_splits(terms, column, values, self.salt, self.has_gaps)
            else:
                yield from self._search_cells(Cells.sorted(terms, column, values))
