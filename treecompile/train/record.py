"""From the levels that the grower has made to whole trees."""

from typing import Any

import numpy as np

from ..model import NONE, Forest
from ..model.floats import float32_cut
from .grown import Grown
from .level import Level, Splits


class Record:
    """Collects the nodes and the splits of each level."""

    def __init__(self) -> None:
        self.depth, self.n_nodes = -1, 0
        self._nodes: list[tuple[np.ndarray, ...]] = []
        self._splits: list[Splits] = []

    def add_nodes(self, level: Level) -> None:
        value = level.value if level.bounds is None else _bounded(level.value, level.bounds)
        self._nodes.append((level.id, level.tree, level.runs.sizes, level.weight, level.impurity, value.T))
        self.depth, self.n_nodes = self.depth + 1, self.n_nodes + len(level)

    def add_splits(self, level: Level, splits: Splits) -> None:
        splits.node = level.id
        self._splits.append(splits)

    def finish(self) -> Grown:
        """The trees, without ids. The record is emptied on the way, since a large tree outweighs its data."""
        n_trees = len(self._nodes[0][0])
        columns, self._nodes = [*zip(*self._nodes, strict=True)], []
        ids, tree = (np.concatenate(columns.pop(0), dtype=np.int32) for _ in range(2))
        # Sorted by tree and then by id, the nodes are in the order of a `Forest`.
        order = np.empty(self.n_nodes, np.int32)
        order[ids] = np.arange(self.n_nodes, dtype=np.int32)
        position = np.arange(self.n_nodes, dtype=np.int32)
        if n_trees > 1:
            order = order[tree[order].astype(np.min_scalar_type(n_trees)).argsort(kind="stable")]
            position[ids[order]] = position.copy()
        count, weight, impurity, value = (np.concatenate(columns.pop(0))[order] for _ in range(4))
        splits, self._splits = Splits.joined(self._splits), []
        at, by_set = position[splits.node], np.isnan(splits.threshold)

        def filled(values: Any, dtype: type, leaf: float) -> np.ndarray:
            array: np.ndarray = np.full(self.n_nodes, leaf, dtype)
            array[at] = values
            return array

        forest = Forest(
            root=position[:n_trees].copy(),
            output=np.zeros(n_trees, np.int32),
            cut=filled(_cuts(np.where(by_set, 0, splits.threshold)) * ~by_set, np.float64, 0),
            left=filled(position[n_trees::2], np.int32, NONE),
            feature=filled(splits.feature, np.int32, NONE),
            set=filled(np.where(by_set, by_set.cumsum() - 1, NONE), np.int32, NONE),
            sets=() if splits.members is None else tuple(splits.members[by_set]),
            missing=filled(splits.missing, np.int8, 0),
            gain=filled(splits.gain, np.float64, np.nan),
            value=np.ascontiguousarray(value),
            id=position,
            weight=weight,
            impurity=impurity,
        )
        return Grown(forest, filled(splits.threshold, np.float64, 0), count.astype(np.int32))


def _cuts(thresholds: np.ndarray) -> np.ndarray:
    # In pieces, since `float32_cut` makes a dozen temporary arrays.
    return np.concatenate([*map(float32_cut, np.array_split(thresholds, 1 + len(thresholds) // 2**16))])


def _bounded(value: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A constrained tree has one value, or the fractions of two classes."""
    last = value[-1].clip(*bounds)
    return last[None] if len(value) == 1 else np.array([1 - last, last])
