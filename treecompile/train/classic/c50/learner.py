"""How C5.0 builds one tree, and what that tree answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import fractions
from ..multiway import Cases, MultiwayTree
from ..sample import Sample
from .growing import C50Grower
from .pruning import C50Pruner, merge_branches, prune_globally


@dataclass(frozen=True, eq=False)
class Learner:
    grower: C50Grower
    confidence: float
    global_pruning: bool
    # At [true class, predicted class].
    costs: np.ndarray | None
    # What each class gives away, so that ties have a winner.
    handicap: np.ndarray
    regrows: bool = True

    @property
    def sample(self) -> Sample:
        return self.grower.sample

    @cached_property
    def class_weights(self) -> np.ndarray:
        """With two classes, the costs weigh the cases as the tree grows. With more, they only choose the labels."""
        sample = self.sample
        if self.costs is None or sample.n_classes != 2:
            return np.ones(sample.n_classes)
        costs = self.costs.sum(axis=1)
        return costs / np.average(costs[sample.y], weights=sample.weight)

    def grow(self, weights: np.ndarray) -> MultiwayTree:
        return self.grower.grow(weights * self.class_weights[self.sample.y])

    def prune(self, tree: MultiwayTree, weights: np.ndarray) -> MultiwayTree:
        """Prunes a tree that was grown on ``weights``, and takes the class weights off its stats."""
        pruner = C50Pruner(self.sample, self.confidence, True, self.grower, self.regrows, self.class_weights)
        pruner.prune(tree, weights * self.class_weights[self.sample.y])
        tree.stats /= self.class_weights
        if self.global_pruning and self.costs is None:
            prune_globally(tree)
        merge_branches(tree, self.sample, self.labels(tree.stats), empty_apart=not self.grower.subsets)
        return tree

    def merits(self, stats: np.ndarray) -> np.ndarray:
        """The higher, the better a class is as the label of these class weights."""
        return stats if self.costs is None else -stats @ self.costs

    def labels(self, stats: np.ndarray) -> np.ndarray:
        return (self.merits(fractions(stats)) - self.handicap).argmax(axis=1)

    def class_shares(self, tree: MultiwayTree) -> np.ndarray:
        """Shape (rows, classes): the tree's answer for the sample, without smoothing."""
        weight, n_rows = tree.stats.sum(axis=1), len(self.sample.y)
        cases = tree.route(Cases.at_root(np.ones(n_rows)), weight)
        answering = np.where(weight[cases.nodes] > 0, cases.nodes, tree.parent[cases.nodes])
        shares = fractions(tree.stats).T
        return np.stack([np.bincount(cases.rows, cases.weights * share[answering], n_rows) for share in shares], 1)

    def leaf_values(self, tree: MultiwayTree, stats: np.ndarray) -> np.ndarray:
        """For a lone tree: each class's smoothed weight over the real weight, then its merit if there are costs."""
        weight = stats.sum(axis=1, keepdims=True)
        scores = _smoothed(tree, stats) / np.where(weight > 0, weight, 1)
        return scores if self.costs is None else np.hstack([scores, self.merits(scores)])

    def votes(self, tree: MultiwayTree, stats: np.ndarray) -> np.ndarray:
        """For a boosted tree: its confidence in its one label."""
        return self.ballots(fractions(_smoothed(tree, stats)))

    def ballots(self, shares: np.ndarray) -> np.ndarray:
        return shares * (np.arange(shares.shape[1]) == self.labels(shares)[:, None])


def _smoothed(tree: MultiwayTree, stats: np.ndarray) -> np.ndarray:
    """With one more case, which is divided among the classes as all the tree's cases are."""
    return stats + fractions(tree.stats[:1])
