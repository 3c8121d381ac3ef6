"""Grown trees as a `Forest`, with what scikit-learn's arrays show besides."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..model import NONE, Forest
from ..model.floats import float32_cut
from .data import Data
from .level import Level, Limits, Splits
from .pruning import weakest_links

_NODE_ARRAYS = ("feature", "cut", "missing", "value", "id", "weight", "impurity", "gain")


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
        forests = [part.forest for part in parts]

        def linked(name: str, sizes: list[int]) -> np.ndarray:
            arrays, offsets = [getattr(forest, name) for forest in forests], np.cumsum([0, *sizes]).tolist()
            return np.concatenate(
                [links + (links != NONE) * np.int32(at) for links, at in zip(arrays, offsets, strict=False)]
            )

        n_nodes = [forest.n_nodes for forest in forests]
        forest = Forest(
            root=linked("root", n_nodes),
            left=linked("left", n_nodes),
            set=linked("set", [len(forest.sets) for forest in forests]),
            sets=tuple(codes for forest in forests for codes in forest.sets),
            **{name: np.concatenate([getattr(one, name) for one in forests]) for name in (*_NODE_ARRAYS, "output")},
        )
        return cls(
            forest, *(np.concatenate([getattr(part, name) for part in parts]) for name in ("threshold", "count"))
        )

    def tree(self, number: int) -> "Grown":
        """One of the trees."""
        forest, first = self.forest, self.forest.root[number]
        nodes, zero = slice(first, first + forest.sizes[number]), np.zeros(1, np.int32)
        left = np.where(forest.is_leaf[nodes], NONE, forest.left[nodes] - first)
        arrays = {name: getattr(forest, name)[nodes] for name in (*_NODE_ARRAYS, "set")}
        alone = replace(forest, root=zero, output=zero, left=left, **arrays).tidied()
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
        arrays = {name: getattr(forest, name)[kept] for name in (*_NODE_ARRAYS, "set")}
        arrays["gain"][left == NONE] = np.nan
        smaller = replace(forest, root=position[forest.root], left=left, **arrays).tidied()
        return Grown(smaller, self.threshold[kept], self.count[kept])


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


def subtree_sums(forest: Forest, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of ``values`` over itself and the nodes below."""
    sums = values.copy()
    for splits in reversed(list(forest.levels())):
        left = forest.left[splits]
        sums[splits] += sums[left] + sums[left + 1]
    return sums


def _cuts(thresholds: np.ndarray) -> np.ndarray:
    # In pieces, since `float32_cut` makes a dozen temporary arrays.
    return np.concatenate([*map(float32_cut, np.array_split(thresholds, 1 + len(thresholds) // 2**16))])


def _bounded(value: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A constrained tree has one value, or the fractions of two classes."""
    last = value[-1].clip(*bounds)
    return last[None] if len(value) == 1 else np.array([1 - last, last])


def _preorder(forest: Forest) -> np.ndarray:
    sizes, ids = subtree_sums(forest, np.ones(forest.n_nodes, np.int32)), np.zeros(forest.n_nodes, np.int32)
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
