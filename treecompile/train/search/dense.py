"""The exact split finder for dense data."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..data import Data
from ..level import Level, Splits
from ..runs import Runs
from ..sides import Terms
from .cells import Cells, canonical
from .columns import gathered, lanes
from .finder import ColumnFinder
from .numbers import random_splits
from .tallies import Tallies

# A node that is too large for the cache is searched a few columns at a time, in about this many cells.
_CELLS = 2**20
# Under this many cells, the extra calls of counting cost more than it saves.
_LEAST_TALLIED = 2**15
_MOST_TALLIED_TERMS = 32


class DenseFinder(ColumnFinder):
    """Sorts or counts the rows of each node afresh, which costs less than keeping every column sorted."""

    def __init__(self, data: Data, max_features: int | None = None, random: bool = False) -> None:
        super().__init__(data, max_features, random)
        self.matrix = canonical(data.values)
        self.has_gaps = bool(np.isnan(self.matrix).any())

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        return gathered(self.matrix, level.rows, level.runs, features)

    @cached_property
    def _n_distinct(self) -> np.ndarray:
        return np.array([len(Runs.of_equal(np.sort(column.view(np.int32)))) for column in self.matrix])

    @cached_property
    def _tallies(self) -> Tallies:
        return Tallies(self.matrix, self._n_distinct)

    def _cost(self, level: Level, n_columns: int) -> np.ndarray:
        # At 8 a row or more, a part has no more entries than `Cells.sorted` takes.
        per_row = max(8, n_columns * min(1 + level.criterion.n_orders // 4, 4), level.criterion.n_orders)
        return level.runs.sizes * per_row + self.n_columns

    def _search(self, level: Level, start: int, stop: int) -> Iterator[Splits]:
        alike = stop - start == self.n_columns or len(level) == 1
        columns = self._drawn(level, start, stop)
        unsorted = self.random and level.criterion.additive and not self.has_nominal
        tallied = not unsorted and self._is_worth_tallying(level, columns)
        if level.criterion.n_orders > 1 and not (unsorted or tallied or self.has_nominal):
            level = replace(level, criterion=level.criterion.for_thresholds())
        terms, source = Terms.of(level, unsorted or tallied), self._tallies.rank if tallied else self.matrix
        step = max(1, _CELLS // max(terms.values.size, 4 * len(level.rows)))
        for lane in range(0, len(columns), step):
            column = columns[lane : lane + step]
            values = lanes(source, level.rows, column) if alike else gathered(source, level.rows, level.runs, column)
            if unsorted:
                yield random_splits(terms, column, values, self.salt, self.has_gaps)
            elif tallied:
                yield from self._search_cells(self._tallies.cells(terms, column, values))
            else:
                yield from self._search_cells(Cells.sorted(terms, column, values))

    def _is_worth_tallying(self, level: Level, columns: np.ndarray) -> bool:
        n_cells = len(columns) * len(level.rows)
        if n_cells < _LEAST_TALLIED or not level.criterion.additive or level.criterion.n_orders > _MOST_TALLIED_TERMS:
            return False
        # Ranking all columns pays only if their values repeat.
        repeats = 4 * self._n_distinct.sum() < self.matrix.size
        return bool(repeats and self._n_distinct[columns].sum() < 2 * n_cells)
