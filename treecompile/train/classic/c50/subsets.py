"""C5.0's search for groups of categories."""

import numpy as np

from ...impurity import TINY, entropy_mass
from ..information import TOLERANCE
from ..merging import Groups
from ..sample import MAX_CATEGORIES
from ..significance import gain_mass, log_partitions

# A gain below this is none, in bits a case.
MIN_GAIN = 1e-4
# A merger that loses fewer bits than this joins groups with the same mix of classes.
_NO_LOSS = 1e-9


class SubsetSearch:
    """Merges the two groups that lose the least gain, down to two, and keeps the stage with the best gain ratio.

    Each stage pays for its groups: the logarithm of the number of ways to form so many.
    """

    def __init__(self, tables: np.ndarray, missing: np.ndarray, min_cases: float) -> None:
        """``tables`` has shape (nodes, categories, classes), and ``missing`` the weight that they leave out."""
        self.groups = Groups(tables, tables.sum(axis=2) > 0, gain_mass)
        self.missing, self.min_cases = missing, min_cases
        self.known = tables.sum(axis=(1, 2))
        self.weight = self.known + missing
        self.gain = gain_mass(self.groups.stats) / self.weight
        self.best_ratio, self.best_gain, self.best_information = np.zeros((3, len(tables)))
        self.best_slots = self.groups.slot_of.copy()

    def run(self) -> np.ndarray:
        """The branch of each category. Those without rows share one more."""
        nodes = np.arange(len(self.weight))
        self._consider(nodes)
        self._merge_equals(nodes)
        self._consider(nodes[self._large(nodes).sum(axis=1) >= 2])
        while (nodes := nodes[self.groups.sizes[nodes] > 2]).size:
            self._merge_nearest(nodes)
            self._consider(nodes)
        numbers = self.groups.numbers(self.best_slots)
        return np.where(self.groups.present, numbers, numbers.max(axis=1, keepdims=True) + 1)

    def _merge_equals(self, nodes: np.ndarray) -> None:
        while nodes.size:
            kept, gone, loss = self.groups.nearest(self.groups.distances[nodes], _NO_LOSS)
            free = loss < _NO_LOSS
            nodes = nodes[free]
            self.groups.merge(nodes, kept[free], gone[free])

    def _merge_nearest(self, nodes: np.ndarray) -> None:
        distances, large = self.groups.distances[nodes], self._large(nodes)
        # The last two groups of the minimum size stay apart.
        last_two = np.flatnonzero(large.sum(axis=1) == 2)
        distances[last_two, *np.nonzero(large[last_two])[1].reshape(-1, 2).T] = np.inf
        kept, gone, loss = self.groups.nearest(distances, MIN_GAIN * self.weight[nodes])
        self.gain[nodes] -= loss / self.weight[nodes]
        self.groups.merge(nodes, kept, gone)

    def _large(self, nodes: np.ndarray) -> np.ndarray:
        return self.groups.alive[nodes] & (self.groups.stats[nodes].sum(axis=2) >= self.min_cases - TOLERANCE)

    def _consider(self, nodes: np.ndarray) -> None:
        groups, weight = self.groups, self.weight[nodes]
        information = entropy_mass(np.column_stack([groups.stats[nodes].sum(axis=2), self.missing[nodes]])) / weight
        charge = log_partitions(MAX_CATEGORIES + 1)[groups.initial_sizes[nodes], groups.sizes[nodes]] / np.log(2)
        ratio = (self.gain[nodes] - charge / weight) / np.maximum(information, TINY)
        better = ratio >= self.best_ratio[nodes]
        nodes = nodes[better]
        self.best_ratio[nodes], self.best_information[nodes] = ratio[better], information[better]
        self.best_gain[nodes] = self.gain[nodes] - charge[better] / self.known[nodes]
        self.best_slots[nodes] = groups.slot_of[nodes]
