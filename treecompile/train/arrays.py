"""A fitted tree under the array names of scikit-learn's ``tree_``."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..model import NONE, Input, Model
from .grown import Grown

_UNDEFINED = -2


class TreeArrays:
    """Every array is indexed by node id. A split on categories has the threshold NaN; see `left_categories`."""

    def __init__(self, grown: Grown, model: Model) -> None:
        self._grown, self._forest, self._model = grown, grown.forest, model
        decision = model.scoring.decision
        self.node_count = self.capacity = grown.forest.n_nodes
        self.n_leaves = (self.node_count + 1) // 2
        self.n_features = model.n_inputs
        self.n_classes = np.array([*map(len, decision.classes)] if decision else [1] * grown.forest.width)
        self.n_outputs, self.max_n_classes = len(self.n_classes), int(self.n_classes.max())

    @cached_property
    def max_depth(self) -> int:
        return sum(1 for _ in self._forest.levels())

    @cached_property
    def children_left(self) -> np.ndarray:
        return self._of_splits(self._forest.id[self._forest.left], NONE).astype(np.intp)

    @cached_property
    def children_right(self) -> np.ndarray:
        return self._of_splits(self._forest.id[self._forest.right], NONE).astype(np.intp)

    @cached_property
    def feature(self) -> np.ndarray:
        return self._of_splits(self._forest.feature, _UNDEFINED).astype(np.intp)

    @cached_property
    def threshold(self) -> np.ndarray:
        return self._of_splits(np.where(self._forest.set == NONE, self._grown.threshold, np.nan), _UNDEFINED)

    @cached_property
    def left_categories(self) -> dict[int, list[Any]]:
        """For each split on categories, those that go left."""
        forest, inputs = self._forest, self._model.inputs
        return {
            int(forest.id[node]): category_names(inputs[forest.feature[node]], forest.sets[forest.set[node]])
            for node in np.flatnonzero(forest.set != NONE)
        }

    @cached_property
    def missing_go_to_left(self) -> np.ndarray:
        return self._by_id(self._forest.missing).astype(np.uint8)

    @cached_property
    def impurity(self) -> np.ndarray:
        return self._by_id(self._forest.impurity)

    @cached_property
    def n_node_samples(self) -> np.ndarray:
        return self._by_id(self._grown.count).astype(np.intp)

    @cached_property
    def weighted_n_node_samples(self) -> np.ndarray:
        return self._by_id(self._forest.weight)

    @cached_property
    def value(self) -> np.ndarray:
        """Shape (nodes, outputs, most classes): class fractions, or predicted values."""
        padded = np.zeros((self.node_count, self.n_outputs, self.max_n_classes))
        padded[:, np.arange(self.max_n_classes) < self.n_classes[:, None]] = self._by_id(self._forest.value)
        return padded

    def apply(self, X: Any) -> np.ndarray:
        """The id of each row's leaf."""
        return self._model.apply(X).astype(np.intp)

    def decision_path(self, X: Any) -> sparse.csr_matrix:
        return self.paths(self.apply(X))

    def paths(self, leaves: np.ndarray) -> sparse.csr_matrix:
        """Shape (rows, nodes): 1 at each node from the root down to each row's leaf."""
        forest = self._forest
        nodes = self._by_id(np.arange(self.node_count))[leaves]
        stops = (forest.depth[nodes] + 1).cumsum()
        ids, place = np.empty(stops[-1], np.intp), stops - 1
        while nodes.size:
            ids[place] = forest.id[nodes]
            nodes, place = forest.parent[nodes[nodes > 0]], place[nodes > 0] - 1
        return sparse.csr_matrix((np.ones_like(ids), ids, np.append(0, stops)), (len(leaves), self.node_count))

    def _by_id(self, values: Any) -> np.ndarray:
        ordered = np.empty_like(values)
        ordered[self._forest.id] = values
        return ordered

    def _of_splits(self, values: np.ndarray, at_leaves: int) -> np.ndarray:
        return self._by_id(np.where(self._forest.is_leaf, at_leaves, values))


def category_names(column: Input, codes: np.ndarray) -> list[Any]:
    """The code of an unseen category has no name."""
    names = column.categories or ()
    return [names[code] for code in codes if code < len(names)]
