"""The one grower. It splits a whole level of one tree, or of several, at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model import Missing
from .chance import child_seeds
from .criteria import Criterion
from .grown import Grown
from .level import UNSEEN, Finder, Level, Limits, Splits
from .record import Record
from .runs import Runs

_EPSILON = np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that one tree learns from, and their positive weights unless all are 1."""

    rows: np.ndarray
    weight: np.ndarray | None
    seed: np.uint64

    @classmethod
    def of(cls, weight: np.ndarray, seed: np.uint64) -> "Sample":
        """From a weight for every row."""
        rows = np.flatnonzero(weight > 0)
        kept = weight[rows]
        return cls(rows, None if (kept == 1).all() else kept, seed)


def grow(
    finder: Finder, criterion: Criterion, limits: Limits, samples: Sequence[Sample], leaves: np.ndarray | None = None
) -> Grown:
    """Grows a tree for each sample. For a single tree, ``leaves`` receives the node that each of its rows ends in."""
    level = _roots(criterion, limits, samples)
    # scikit-learn's bound for a pure node, lowered for targets on a small scale.
    pure = np.maximum(_EPSILON * np.minimum(level.impurity, 1), limits.min_impurity_split)
    record, budget = Record(), _LeafBudget(limits)
    while True:
        record.add_nodes(level)
        nodes = _splittable(level, record.depth, pure)
        parents, splits = _splits(finder, level, nodes, budget)
        if leaves is not None and len(splits) < len(level):
            ended = level.take(np.delete(np.arange(len(level)), nodes[splits.node]))
            leaves[ended.rows] = ended.runs.spread(ended.id)
        if not len(splits):
            break
        if len(splits) < len(parents):
            parents = parents.take(splits.node)
        level = _children(parents, splits, _goes_left(finder, parents, splits), record.n_nodes)
        record.add_splits(parents, splits)
    return record.finish().finished(limits, leaves)


def _roots(criterion: Criterion, limits: Limits, samples: Sequence[Sample]) -> Level:
    runs = Runs(np.array([len(sample.rows) for sample in samples]))
    rows, row_weight = np.concatenate([sample.rows for sample in samples]), None
    if any(sample.weight is not None for sample in samples):
        row_weight = np.concatenate([np.ones_like(one.rows) if one.weight is None else one.weight for one in samples])
    tree, seed = np.arange(len(samples)), np.array([sample.seed for sample in samples], np.uint64)
    weight = _node_weights(runs, row_weight)
    # `summarize` replaces the value and the impurity.
    level = Level(
        criterion, limits, runs, (rows, row_weight), None, tree, ~tree, tree, seed, weight, weight, weight, weight
    )
    level.value, level.impurity = criterion.summarize(level)
    if limits.monotonic is not None:
        level.bounds = np.array([[-np.inf], [np.inf]]).repeat(len(samples), axis=1)
    return level


def _node_weights(runs: Runs, row_weight: np.ndarray | None) -> np.ndarray:
    return (runs.sizes if row_weight is None else runs.sum(row_weight)).astype(np.float64)


def _splittable(level: Level, depth: int, pure: np.ndarray) -> np.ndarray:
    """The nodes to search, in the order of their ids."""
    limits = level.limits
    closed = (level.impurity <= pure[level.tree]) | (depth == limits.max_depth)
    closed |= level.runs.sizes < max(limits.min_samples_split, 2 * limits.min_samples_leaf)
    if (least := level.min_leaf_weight) is not None:
        closed |= level.weight < 2 * least
    nodes = (~closed).nonzero()[0]
    return nodes[level.id[nodes].argsort(kind="stable")]


def _splits(finder: Finder, whole: Level, nodes: np.ndarray, budget: "_LeafBudget") -> tuple[Level, Splits]:
    """These nodes as a level, and the splits to make among them."""
    level = whole.take(nodes)
    if not nodes.size:
        return level, Splits.joined([])
    level.whole = whole
    splits = finder.find(level)
    if least := level.limits.min_impurity_decrease:
        splits = splits.take(splits.gain / level.root_weight[splits.node] + _EPSILON >= least)
    return level, budget.affordable(level, splits)


def _goes_left(finder: Finder, level: Level, splits: Splits) -> np.ndarray:
    runs, values = level.runs, finder.values(level, splits.feature)
    left = values <= runs.spread(splits.threshold)
    if splits.members is not None and (by_set := np.isnan(splits.threshold)).any():
        sets, stride = splits.members[by_set], len(level)
        members = np.concatenate(sets) * np.int64(stride) + by_set.nonzero()[0].repeat([*map(len, sets)])
        tested = np.flatnonzero(runs.spread(by_set) & ~np.isnan(values))
        left[tested] = np.isin(values[tested].astype(np.int64) * stride + runs.index[tested], members)
    if (takes_missing := splits.missing == Missing.LEFT.value).any():
        left |= np.isnan(values) & runs.spread(takes_missing)
    return left


def _children(level: Level, splits: Splits, left: np.ndarray, first_id: int) -> Level:
    """All the left children, then all the right ones. Settles the side of missing values where there were none."""
    lefts = left.nonzero()[0]
    order = np.concatenate([lefts, (~left).nonzero()[0]])
    n_left = level.runs.count(lefts)
    n_right = level.runs.sizes - n_left
    splits.missing = np.where(splits.missing == UNSEEN, n_left > n_right, splits.missing)
    runs, row_weight = Runs(np.concatenate([n_left, n_right])), level.row_weight
    row_weight = None if row_weight is None else row_weight.take(order)
    nodes = np.arange(len(level))
    parent, ids = np.concatenate([nodes, nodes]), first_id + 2 * nodes
    children = Level(
        level.criterion,
        level.limits,
        runs,
        (level.rows.take(order), row_weight),
        None,
        id=np.concatenate([ids, ids + 1]),
        parent=level.id[parent],
        tree=level.tree[parent],
        seed=child_seeds(level.seed),
        root_weight=level.root_weight[parent],
        weight=_node_weights(runs, row_weight),
        value=level.value,
        impurity=level.impurity,
    )
    children.value, children.impurity = level.criterion.summarize(children)
    if level.bounds is not None and level.limits.monotonic is not None:
        children.bounds = _child_bounds(level.bounds, level.limits.monotonic[splits.feature], children.value[-1])
    return children


def _child_bounds(bounds: np.ndarray, sign: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Under a constrained split, each side stays on its own side of the middle of their values."""
    low, high = bounds
    middle = values.reshape(2, -1).mean(axis=0).clip(low, high)
    rising = np.concatenate([sign, -sign])
    low, high, middle = np.tile([low, high, middle], 2)
    return np.array([np.where(rising < 0, middle, low), np.where(rising > 0, middle, high)])


class _LeafBudget:
    """Drops the splits that cannot be among a tree's ``max_leaf_nodes - 1``, so that growth can go by levels.

    Best-first growth reaches a split when it has taken all those above it, so splits come in the order of their
    claim: the least gain on their path. A claim that is not among the largest so far never will be.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.tree, self.claim = np.empty(0, np.intp), np.empty(0)
        # The splits of the level above.
        self.last_id, self.last_claim = np.empty(0, np.intp), np.empty(0)

    def affordable(self, level: Level, splits: Splits) -> Splits:
        if self.limits.max_leaf_nodes is None or not len(splits):
            return splits
        n_splits, tree, claim = self.limits.max_leaf_nodes - 1, level.tree[splits.node], splits.gain
        if not self.limits.leaf_wise:
            self.claim[:] = np.inf
        elif self.last_id.size:
            claim = np.minimum(claim, self.last_claim[self.last_id.searchsorted(level.parent[splits.node])])
        self.tree, self.claim = np.concatenate([self.tree, tree]), np.concatenate([self.claim, claim])
        order = np.lexsort((-self.claim, self.tree))
        trees = self.tree[order]
        last = trees.searchsorted(tree) + min(n_splits, len(order) + 1) - 1
        has_room = last >= trees.searchsorted(tree, side="right")
        kept = has_room | (claim >= self.claim[order.take(last, mode="clip")])
        self.last_id, self.last_claim = level.id[splits.node[kept]], claim[kept]
        return splits.take(kept)
