"""Pruning on pessimistic estimates of error, with subtree raising, for C4.5 and C5.0."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ...model import NONE
from .growing import Level
from .information import TOLERANCE
from .multiway import Cases, MultiwayTree
from .sample import Sample

# The simpler of two trees wins unless it is expected to make this many more errors.
_SLACK = 0.1


def training_errors(stats: np.ndarray) -> np.ndarray:
    return stats.sum(axis=1) - stats.max(axis=1)


@dataclass
class Pruner:
    sample: Sample
    confidence: float
    raising: bool

    def prune(self, tree: MultiwayTree, weights: np.ndarray) -> None:
        """Settles a node once its children are settled. Each case waits at the highest settled node above it."""
        cases = tree.route(Cases.at_root(weights))
        pending = tree.reachable()
        pending = pending[tree.width[pending] > 0]
        # The estimated errors of each settled split.
        errors = np.zeros(0)
        while pending.size:
            errors = np.pad(errors, (0, len(tree) - len(errors)))
            ready = np.zeros(len(tree), bool)
            ready[pending] = True
            ready[tree.parent[pending[pending > 0]]] = False
            above = tree.parent[cases.nodes]
            rising = ready[above]
            level = Level.of(self.sample, cases.at(above).where(rising).reunited())
            # Raising a subtree may leave one of its splits without cases.
            tree.make_leaves(np.setdiff1d(pending[ready[pending]], level.nodes, assume_unique=True))
            settled, reopened = self._settle(tree, level, errors)
            cases = Cases.joined([cases.where(~rising), settled])
            pending = np.append(pending[~ready[pending]], reopened)

    @property
    def deviate(self) -> float:
        return -ndtri(self.confidence)

    def estimate(self, stats: np.ndarray) -> np.ndarray:
        """The pessimistic errors of leaves with these class weights."""
        return self.error_limit(stats.sum(axis=1), training_errors(stats))

    def error_limit(self, weight: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """The upper confidence limit of the errors among so many cases."""
        n, z = np.maximum(weight, TOLERANCE), self.deviate
        # The normal approximation holds from one error on. Below that, a line leads to the exact limit for none.
        at_least_one = np.maximum(errors, 1)
        rate = np.minimum((at_least_one + 0.5) / n, 1)
        wilson = (rate + z**2 / (2 * n) + z * np.sqrt(rate * (1 - rate) / n + (z / (2 * n)) ** 2)) / (1 + z**2 / n)
        extra = np.where(rate < 1, n * wilson - at_least_one, self.extra_when_saturated(n, at_least_one))
        none = n * (1 - self.confidence ** (1 / n))
        return np.where(weight > TOLERANCE, errors + none + np.minimum(errors, 1) * (extra - none), 0)

    def extra_when_saturated(self, weight: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """What is added to ``errors`` that are within half a case of the whole weight."""
        return (weight - errors).clip(min=0)

    def leaf_errors(self, tree: MultiwayTree, leaves: np.ndarray, stats: np.ndarray) -> np.ndarray:
        return self.estimate(stats)

    def raisable(self, tree: MultiwayTree, nodes: np.ndarray) -> np.ndarray:
        """For each node, the child that might replace it, or -1."""
        children = tree.children(nodes)
        heaviest = heaviest_of(tree, nodes, tree.stats[children].sum(axis=1), last=True)
        return np.where(tree.width[heaviest] > 0, heaviest, NONE)

    def raise_subtrees(self, tree: MultiwayTree, level: Level, children: np.ndarray) -> None:
        tree.replace(level.nodes, children)

    def _settle(self, tree: MultiwayTree, level: Level, errors: np.ndarray) -> tuple[Cases, np.ndarray]:
        """Returns the cases where they now wait, and the splits that must be pruned again."""
        nodes = level.nodes
        tree.stats[nodes] = level.stats
        children = tree.children(nodes)
        leaves = children[tree.width[children] == 0]
        errors[leaves] = self.leaf_errors(tree, leaves, tree.stats[leaves])
        errors[nodes] = as_is = tree.child_sums(nodes, errors)
        rivals = self.raisable(tree, nodes) if self.raising else np.full(len(nodes), NONE)
        if_raised = np.full(len(nodes), np.inf)
        if (tried := rivals != NONE).any():
            if_raised[tried] = self._errors_through(tree, level.where(tried), rivals[tried])
        cut = self.estimate(level.stats) <= np.minimum(as_is, if_raised) + _SLACK + TOLERANCE
        raised = ~cut & (if_raised <= as_is + _SLACK + TOLERANCE)
        tree.make_leaves(nodes[cut])
        settled = level.cases.at(nodes[level.cases.nodes])
        if not raised.any():
            return settled, nodes[raised]
        self.raise_subtrees(tree, level.where(raised), rivals[raised])
        below = np.concatenate(list(tree.levels(nodes[raised])))
        moved = raised[level.cases.nodes]
        rerouted = tree.route(settled.where(moved))
        reached = Level.of(self.sample, rerouted)
        tree.stats[below] = 0
        tree.stats[reached.nodes] = reached.stats
        return Cases.joined([settled.where(~moved), rerouted]), below[tree.width[below] > 0]

    def _errors_through(self, tree: MultiwayTree, level: Level, subtrees: np.ndarray) -> np.ndarray:
        """The estimated errors if each node's cases all went through one of ``subtrees``."""
        reached = Level.of(self.sample, tree.route(level.cases.at(subtrees[level.cases.nodes])))
        owner = np.empty(len(tree), np.intp)
        owner[subtrees] = np.arange(len(subtrees))
        for nodes in tree.levels(tree.children(subtrees)):
            owner[nodes] = owner[tree.parent[nodes]]
        return np.bincount(owner[reached.nodes], self.leaf_errors(tree, reached.nodes, reached.stats))


def heaviest_of(tree: MultiwayTree, nodes: np.ndarray, weights: np.ndarray, *, last: bool) -> np.ndarray:
    """The first or the last of each node's heaviest children. ``weights`` follow `MultiwayTree.children`."""
    children, widths = tree.children(nodes), tree.width[nodes]
    starts = widths.cumsum() - widths
    heavy = weights >= np.repeat(np.maximum.reduceat(weights, starts), widths) - TOLERANCE
    pick, loser = (np.maximum, NONE) if last else (np.minimum, len(tree))
    return pick.reduceat(np.where(heavy, children, loser), starts)
