"""Greedy merging of categories into groups, for many tables at once. CHAID and C5.0 differ in what they merge."""

from collections.abc import Callable, Iterator

import numpy as np

# From pairs of groups, of shape (..., 2, stats), to how unlike the two are.
Distance = Callable[[np.ndarray], np.ndarray]

# Tables are merged in batches whose pairs of groups hold about this many numbers.
_CELLS = 2**21


class Groups:
    """Starts with a group for each category that has rows. A group lives in the slot of its first category."""

    def __init__(self, tables: np.ndarray, present: np.ndarray, distance: Distance, chained: int = 0) -> None:
        """``tables`` has shape (tables, categories, stats). The first ``chained`` categories join only neighbours."""
        self.sizes = present.sum(axis=1)
        self.initial_sizes = self.sizes.copy()
        self.present, self.distance = present, distance
        # The categories with rows move to the front, so that absent ones cost nothing.
        self.category = np.argsort(~present, axis=1, kind="stable")[:, : self.sizes.max()]
        self.stats = np.take_along_axis(tables, self.category[:, :, None], axis=1)
        self.slots = np.arange(self.category.shape[1])
        self.alive = self.slots < self.sizes[:, None]
        self.in_chain = self.category < chained
        self.slot_of = np.tile(self.slots, (len(tables), 1))
        # For each table and each pair of slots in ascending order; infinite for a pair that may not merge.
        self.distances = np.full((*self.alive.shape, len(self.slots)), np.inf)
        pairs = self.alive[:, :, None] & self.alive[:, None, :] & (self.slots[:, None] < self.slots)
        pairs &= ~self.in_chain[:, None, :] | (self.slots[:, None] + 1 == self.slots)
        self._measure(*np.nonzero(pairs))

    def nearest(self, distances: np.ndarray, margin: np.ndarray | float) -> tuple[np.ndarray, ...]:
        """For some tables' ``distances``: the two slots of the nearest pair, and their distance.

        The pairs are scanned in order, and a later one must be ``margin`` nearer to replace an earlier.
        """
        flat, tables = distances.reshape(len(distances), len(self.slots) ** 2), np.arange(len(distances))
        least, margin = flat.min(axis=1), np.broadcast_to(margin, len(flat))
        # The scan cannot pass over the first pair near the least, unless an earlier one is nearly as near.
        pair = (flat <= (least + 2 * margin)[:, None]).argmax(axis=1)
        tables = tables[flat[tables, pair] > least]
        pair[tables] = 0
        while (tables := tables[flat[tables, pair[tables]] - margin[tables] > least[tables]]).size:
            pair[tables] = (flat[tables] < (flat[tables, pair[tables]] - margin[tables])[:, None]).argmax(axis=1)
        return *np.divmod(pair, len(self.slots)), flat[np.arange(len(flat)), pair]

    def merge(self, tables: np.ndarray, kept: np.ndarray, gone: np.ndarray) -> None:
        """In each of ``tables``, the group in the slot ``gone`` joins that in the earlier slot ``kept``."""
        self.stats[tables, kept] += self.stats[tables, gone]
        self.stats[tables, gone], self.alive[tables, gone] = 0, False
        self.sizes[tables] -= 1
        self.slot_of[tables] = np.where(self.slot_of[tables] == gone[:, None], kept[:, None], self.slot_of[tables])
        near_kept, near_gone = (
            np.minimum(self.distances[tables, slot], self.distances[tables, :, slot]) < np.inf for slot in (kept, gone)
        )
        self.distances[tables, gone] = self.distances[tables, :, gone] = np.inf
        # A category from outside the chain brings no neighbours with it.
        near = (near_kept | near_gone & self.in_chain[tables, gone, None]) & self.alive[tables]
        at, other = np.nonzero(near & (self.slots != kept[:, None]))
        self._measure(tables[at], np.minimum(kept[at], other), np.maximum(kept[at], other))

    def numbers(self, slot_of: np.ndarray) -> np.ndarray:
        """From a state of ``slot_of``, each category's group, numbered in order from 0; -1 for one without rows."""
        number = (slot_of == self.slots).cumsum(axis=1) - 1
        groups = np.empty(self.present.shape, np.intp)
        np.put_along_axis(groups, self.category, np.take_along_axis(number, slot_of, axis=1), axis=1)
        return np.where(self.present, groups, -1)

    def _measure(self, tables: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
        pairs = np.stack([self.stats[tables, first], self.stats[tables, second]], axis=1)
        self.distances[tables, first, second] = self.distance(pairs)


def batches(present: np.ndarray, n_stats: int) -> Iterator[np.ndarray]:
    """The tables with two categories or more, in batches of like size."""
    sizes = present.sum(axis=1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    while order.size:
        largest = sizes[order[0]]
        alike = np.count_nonzero(sizes[order] > largest // 2) if largest > 8 else len(order)
        batch, order = np.split(order, [min(alike, 1 + _CELLS // (largest**2 * n_stats))])
        yield batch
