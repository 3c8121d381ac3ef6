"""C5.0's pruning: local, then global, then a tidying of the branches that are left."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri

from ....model import NONE
from ..chains import branch_of_codes
from ..growing import Level
from ..information import TOLERANCE
from ..multiway import MultiwayTree
from ..pessimistic import Pruner, heaviest_of, training_errors
from ..sample import Sample
from .growing import C50Grower

# C5.0 draws straight lines between the normal deviates of these confidences, which it knows to two decimals.
_CONFIDENCES = np.array([0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1])
_DEVIATES = (-ndtri(_CONFIDENCES)).clip(0, 4).round(2)


@dataclass
class C50Pruner(Pruner):
    grower: C50Grower
    regrows: bool
    # What the costs have multiplied the weight of each class by.
    class_weights: np.ndarray
    # The splits inside a raised subtree, which are not regrown when they are raised in turn.
    _raised: set[int] = field(default_factory=set)

    @property
    def deviate(self) -> float:
        return float(np.interp(self.confidence, _CONFIDENCES, _DEVIATES))

    def estimate(self, stats: np.ndarray) -> np.ndarray:
        """A confidence limit rests on real cases, so the class weights come off first and go on again after."""
        scale = self.class_weights
        if (scale == 1).all():
            return super().estimate(stats)
        counts, wrong = stats / scale, stats.argmin(axis=1)
        return scale[wrong] * self.error_limit(counts.sum(axis=1), counts[np.arange(len(stats)), wrong])

    def extra_when_saturated(self, weight: np.ndarray, errors: np.ndarray) -> np.ndarray:
        return 0.67 * (weight - errors)

    def leaf_errors(self, tree: MultiwayTree, leaves: np.ndarray, stats: np.ndarray) -> np.ndarray:
        """The leaves of one split that are under the minimum size count as one."""
        small = stats.sum(axis=1) < self.grower.min_cases - TOLERANCE
        _, firsts, pool = np.unique(
            np.where(small, tree.parent[leaves], leaves), return_index=True, return_inverse=True
        )
        pooled = np.zeros_like(stats)
        np.add.at(pooled, firsts[pool], stats)
        return self.estimate(pooled)

    def raisable(self, tree: MultiwayTree, nodes: np.ndarray) -> np.ndarray:
        children = tree.children(nodes)
        weights, parents = tree.stats[children].sum(axis=1), tree.parent[children]
        same_cut = (tree.column[children] == tree.column[parents]) & (tree.table[parents] == NONE)
        fit = np.zeros(len(tree), bool)
        fit[children] = (tree.width[children] > 0) & (weights >= 0.1 * tree.stats[parents].sum(axis=1)) & ~same_cut
        heaviest = heaviest_of(tree, nodes, weights * fit[children], last=False)
        return np.where(fit[heaviest], heaviest, NONE)

    def raise_subtrees(self, tree: MultiwayTree, level: Level, children: np.ndarray) -> None:
        """A subtree that gains many cases keeps only its first test, and grows again from there."""
        regrown = (tree.stats[children].sum(axis=1) < 0.95 * level.weight) & self.regrows
        regrown &= [node not in self._raised for node in level.nodes.tolist()]
        super().raise_subtrees(tree, level, children)
        if regrown.any():
            part = level.where(regrown)
            tree.sprout(part.nodes)
            self.grower.extend(tree, tree.descend(part.cases.at(part.nodes[part.cases.nodes])))
        self._raised.update(np.concatenate(list(tree.levels(level.nodes))).tolist())


def prune_globally(tree: MultiwayTree) -> None:
    """Cuts the weakest links, while the training errors that this adds stay within one standard error.

    Unlike cost-complexity pruning, it passes over a link that is too dear, and goes on to stronger ones.
    """
    as_leaf, weight = training_errors(tree.stats), tree.stats.sum(axis=1)
    errors, leaves = tree.leaf_sums(as_leaf), tree.leaf_sums(weight > 0)
    budget = np.sqrt(max(errors[0] * (1 - errors[0] / weight[0]), 0))
    splits = tree.reachable()
    while (splits := splits[(tree.width[splits] > 0) & (as_leaf[splits] - errors[splits] <= budget)]).size:
        cost = (as_leaf[splits] - errors[splits]) / np.maximum(leaves[splits] - 1, 1)
        tied = splits[cost <= cost.min() + 1e-9]
        # A link inside another goes with it.
        weakest = np.setdiff1d(tied, np.concatenate(list(tree.levels(tied)))[len(tied) :])
        more_errors, fewer_leaves = as_leaf[weakest] - errors[weakest], leaves[weakest] - 1
        budget -= more_errors.sum()
        if budget < 0:
            return
        tree.make_leaves(np.concatenate(list(tree.levels(weakest))))
        for above, source in tree.climb(weakest):
            np.add.at(errors, above, more_errors[source])
            np.subtract.at(leaves, above, fewer_leaves[source])


def merge_branches(tree: MultiwayTree, sample: Sample, labels: np.ndarray, *, empty_apart: bool) -> None:
    """Drops the branches of categories that earlier tests rule out, and joins the leaves of a split that agree."""
    stack: list[tuple[int, dict[int, np.ndarray]]] = [(0, {})] if tree.width[0] else []
    while stack:
        node, possible = stack.pop()
        column, first, nominal = tree.column[node], tree.first[node], tree.table[node] != NONE
        if nominal:
            table = branch_of_codes(tree, sample, node)
            codes = possible.get(column, np.ones(len(table), bool))
            groups: dict[tuple, list[int]] = {}
            for branch in np.unique(table[codes]).tolist():
                child = first + branch
                empty = not tree.stats[child].any()
                alike = (child,) if tree.width[child] else (labels[node if empty else child], empty and empty_apart)
                groups.setdefault(alike, []).append(branch)
            if len(groups) == 1 and not tree.width[child]:
                tree.make_leaves(np.array([node]))
                continue
            if len(groups) > 1:
                table[:] = tree.regroup(node, list(groups.values()))[table]
        for branch in np.flatnonzero(tree.width[first : first + tree.width[node]]).tolist():
            stack.append((first + branch, possible | {column: codes & (table == branch)} if nominal else possible))
