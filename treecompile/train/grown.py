"""Grown trees as a `Forest`, with what scikit-learn's arrays show besides."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model import NONE, Forest
from .data import Data
from .level import Limits
from .pruning import weakest_links


@dataclass(frozen=True, eq=False)
class Grown:
    forest: Forest
    # For each node: the threshold for float32 input, which is NaN for a set, and the number of training rows.
    threshold: np.ndarray
    count: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Grown"]) -> "Grown":
        if len(parts) == 1:
            return parts[0]
        threshold, count = (np.concatenate([getattr(part, name) for part in parts]) for name in ("threshold", "count"))
        return cls(Forest.joined([part.forest for part in parts]), threshold, count)

    def tree(self, number: int) -> "Grown":
        """One of the trees."""
        forest, first = self.forest, self.forest.root[number]
        nodes, zero = slice(first, first + forest.sizes[number]), np.zeros(1, np.int32)
        left = np.where(forest.is_leaf[nodes], NONE, forest.left[nodes] - first)
        alone = replace(forest, root=zero, output=zero, left=left, **forest.node_arrays(nodes)).tidied()
        return Grown(alone, self.threshold[nodes], self.count[nodes])

    def finished(self, limits: Limits, leaves: np.ndarray | None = None) -> "Grown":
        """Keeps to ``max_leaf_nodes``, and numbers the nodes. ``leaves`` are moved to the nodes that remain."""
        if limits.max_leaf_nodes is None and not limits.leaf_wise:
            return self._numbered(_preorder(self.forest))
        ids = _expansion_order(self.forest, limits)
        kept = ids != NONE
        if leaves is not None:
            home = kept.cumsum() - 1
            for splits in self.forest.levels():
                gone = splits[~kept[self.forest.left[splits]]]
                home[self.forest.left[gone]] = home[self.forest.right[gone]] = home[gone]
            home.take(leaves, out=leaves, mode="clip")
        grown = self._only(kept)
        return grown._numbered(ids[kept] if limits.leaf_wise else _preorder(grown.forest))

    def pruned(self, splits: np.ndarray) -> "Grown":
        """With only these splits, as far as they can be reached, and numbered afresh."""
        kept = np.ones(self.forest.n_nodes, bool)
        for nodes in self.forest.levels():
            kept[self.forest.left[nodes]] = kept[self.forest.right[nodes]] = kept[nodes] & splits[nodes]
        grown = self._only(kept)
        return grown._numbered(_preorder(grown.forest))

    def risks(self) -> np.ndarray:
        """Each node's impurity, times its share of its tree's weight."""
        forest = self.forest
        assert forest.weight is not None and forest.impurity is not None
        return forest.impurity * forest.weight / forest.weight[forest.root][forest.tree]

    def weakest_links(self) -> np.ndarray:
        """See `pruning.weakest_links`."""
        forest = self.forest
        parents = np.split(forest.parent - forest.root[forest.tree], forest.root[1:])
        return np.concatenate([*map(weakest_links, parents, np.split(self.risks(), forest.root[1:]))])

    def cost_complexity_pruned(self, alpha: float) -> "Grown":
        return self.pruned(self.weakest_links() > alpha) if alpha else self

    def with_ordinal_sets(self, data: Data) -> "Grown":
        """Turns thresholds on ordered categories into sets, in which an unseen category joins the heavier side."""
        forest = self.forest
        if not data.ordered.any():
            return self
        assert forest.weight is not None
        nodes = np.flatnonzero(~forest.is_leaf & np.isin(forest.feature, np.flatnonzero(data.ordered)))
        sets, number = list(forest.sets), forest.set.copy()
        for node in nodes:
            unseen, left = data.n_categories[forest.feature[node]], forest.left[node]
            codes = np.arange(unseen + 1, dtype=np.int32)
            goes_left = codes <= self.threshold[node]
            goes_left[unseen] = forest.weight[left] > forest.weight[left + 1]
            number[node] = len(sets)
            sets.append(codes[goes_left])
        return replace(self, forest=replace(forest, set=number, sets=tuple(sets)).tidied())

    def _numbered(self, ids: np.ndarray) -> "Grown":
        return replace(self, forest=replace(self.forest, id=ids))

    def _only(self, kept: np.ndarray) -> "Grown":
        """``kept`` has the parent and the sibling of each of its nodes, so they stay in breadth-first order."""
        forest = self.forest
        if kept.all():
            return self
        position = (kept.cumsum() - 1).astype(np.int32)
        left = forest.left[kept]
        left = np.where((left != NONE) & kept[left], position[left], NONE)
        arrays = forest.node_arrays(kept)
        arrays["gain"][left == NONE] = np.nan
        smaller = replace(forest, root=position[forest.root], left=left, **arrays).tidied()
        return Grown(smaller, self.threshold[kept], self.count[kept])


def _preorder(forest: Forest) -> np.ndarray:
    sizes, ids = forest.subtree_sums(np.ones(forest.n_nodes, np.int32)), np.zeros(forest.n_nodes, np.int32)
    for splits in forest.levels():
        left = forest.left[splits]
        ids[left] = first = ids[splits] + 1
        ids[left + 1] = first + sizes[left]
    return ids


def _expansion_order(forest: Forest, limits: Limits) -> np.ndarray:
    """Numbers the nodes as they are made when the best split is taken first, in a level or in the whole tree."""
    assert forest.gain is not None
    left, gain, ids = forest.left.tolist(), forest.gain.tolist(), [NONE] * forest.n_nodes
    most = 2 * (limits.max_leaf_nodes or forest.n_nodes) - 1
    for root in forest.root.tolist():
        ids[root], made = 0, 1
        waiting = [(0, 0.0, root)] if left[root] != NONE else []
        while waiting and made < most:
            depth, _, node = heapq.heappop(waiting)
            for child in (left[node], left[node] + 1):
                ids[child], made = made, made + 1
                if left[child] != NONE:
                    heapq.heappush(waiting, (0 if limits.leaf_wise else depth + 1, -gain[child], child))
    return np.array(ids, np.int32)
