"""What the split finders share: drawing columns, and searching cells of any kind of column."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from ..chance import priority, salts
from ..data import Data
from ..level import Level, Splits
from .categories import set_splits
from .cells import Cells
from .numbers import threshold_splits, with_random_cuts
from .scan import best_of

# A level with more entries than this is searched in the order of its nodes' sizes.
_LEAST_SORTED = 2**15


class ColumnFinder(ABC):
    """Searches ``max_features`` columns that each node draws, and more if none of them can split it.

    With ``random``, each column offers one random split in place of its best.
    """

    # A level is searched in parts that cost about this much, so that their arrays stay in the cache.
    budget = 2**18

    def __init__(self, data: Data, max_features: int | None = None, random: bool = False) -> None:
        self.n_columns, self.n_categories = data.n_columns, data.n_categories
        self.nominal, self.has_nominal = data.nominal, bool(data.nominal.any())
        self.max_features = min(max_features or data.n_columns, data.n_columns)
        self.random = random
        self.salt = salts(data.n_columns)

    def find(self, level: Level) -> Splits:
        found, waiting = [], np.arange(len(level))
        if by_size := len(level) > 64 and level.runs.stops[-1] > _LEAST_SORTED:
            # Nodes of one size suit one way of searching, and their runs do not surprise the branch predictor.
            waiting = level.runs.sizes.clip(max=2**16 - 1).astype(np.uint16).argsort(kind="stable")
            level = level.take(waiting)
        start, stop = 0, self.max_features
        while True:
            unsplit = np.ones(len(level), bool)
            for first, part in level.parts(self._cost(level, stop - start), self.budget):
                splits = best_of(part, list(self._search(part, start, stop)), self.salt)
                unsplit[first + splits.node] = False
                splits.node = waiting[first + splits.node]
                found.append(splits)
            if stop == self.n_columns or not unsplit.any():
                break
            level, waiting = level.take(unsplit.nonzero()[0]), waiting[unsplit]
            start, stop = stop, min(2 * stop, self.n_columns)
        splits = Splits.joined(found)
        return splits.take(splits.node.argsort()) if start or by_size else splits

    @abstractmethod
    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        """The float32 value at each entry of the one column that is given for its node."""

    @abstractmethod
    def _cost(self, level: Level, n_columns: int) -> np.ndarray:
        """About how many array elements it takes to search so many columns of each node."""

    @abstractmethod
    def _search(self, level: Level, start: int, stop: int) -> Iterator[Splits]:
        """Searches the columns from place ``start`` to ``stop`` of each node's draw."""

    def _drawn(self, level: Level, start: int, stop: int) -> np.ndarray:
        """Shape (stop - start, nodes): those columns."""
        if stop - start == self.n_columns:
            return np.arange(stop)[:, None].repeat(len(level), axis=1)
        ranked = (priority(level.seed[:, None], self.salt) << 32) + np.arange(self.n_columns)
        ranked.sort(axis=1)
        return np.bitwise_and(ranked[:, start:stop].T, 2**32 - 1, order="C")

    def _search_cells(self, cells: Cells) -> Iterator[Splits]:
        numeric = None
        if self.has_nominal and (nominal := self.nominal[cells.column]).any():
            yield set_splits(cells.select(*nominal.nonzero()), self.salt, self.n_categories, self.random)
            if nominal.all():
                return
            numeric = ~nominal
        yield from threshold_splits(with_random_cuts(cells, self.salt) if self.random else cells, self.salt, numeric)
