"""Linear fits for all the nodes of a level at once, which give the directions that splits may take."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...impurity import TINY
from ...runs import Runs

# Keeps the equations of collinear or unused terms solvable.
_DAMPING = 1e-9
# Enough for Newton's method to part a million rows that a plane separates.
_MAX_STEPS = 40


@dataclass(frozen=True)
class _Block:
    """Nodes of like size, padded to one length with entries of no weight, so that matrix products serve them all."""

    nodes: np.ndarray
    # Shape (nodes, length).
    entries: np.ndarray
    weights: np.ndarray
    # Shape (nodes, length, terms + 1), with a last column of ones.
    x: np.ndarray


class Directions:
    """``x`` has shape (terms, entries), and is standardized within each run. A direction has shape (terms, runs)."""

    def __init__(self, x: np.ndarray, weights: np.ndarray, runs: Runs) -> None:
        self.shape, self.blocks = (len(x), len(runs)), []
        rows = np.vstack([x, np.ones(x.shape[1])]).T.copy()
        weights = weights / runs.spread(runs.sum(weights))
        scale = np.frexp(runs.sizes.astype(np.float64) ** 2)[1]
        for nodes in (np.flatnonzero(scale == each) for each in np.unique(scale)):
            places, sizes = np.arange(runs.sizes[nodes].max()), runs.sizes[nodes, None]
            entries = runs.starts[nodes, None] + np.minimum(places, sizes - 1)
            self.blocks.append(_Block(nodes, entries, weights[entries] * (places < sizes), rows.take(entries, axis=0)))

    def discriminant(self, covariances: np.ndarray) -> np.ndarray:
        """The direction that explains the most of some targets. ``covariances`` has shape (runs, terms, targets)."""
        direction = np.empty(self.shape)
        for block in self.blocks:
            moments = covariances[block.nodes]
            slopes = _solve(block.x[:, :, :-1], block.weights, moments)
            mix = np.linalg.eigh(moments.mT @ slopes)[1][:, :, -1:]
            direction[:, block.nodes] = (slopes @ mix)[:, :, 0].T
        return direction

    def separating(self, leanings: np.ndarray, used: np.ndarray) -> np.ndarray:
        """The logistic regression of the sign of each entry's leaning, weighted by its size, on the ``used`` terms."""
        direction = np.empty(self.shape)
        for block in self.blocks:
            x = block.x * np.vstack([used[:, block.nodes], np.ones(len(block.nodes))]).T[:, None, :]
            leaning = leanings[block.entries]
            weights = block.weights * np.abs(leaning)
            weights /= np.maximum(weights.sum(axis=1, keepdims=True), TINY)
            direction[:, block.nodes] = _logistic(x, leaning > 0, weights)[:, :-1].T
        return direction


def _logistic(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Newton's method, which leaves a node alone once its steps are small or its two sides are parted."""
    slopes = np.zeros((len(x), x.shape[2], 1))
    active, p = np.arange(len(x)), np.full(y.shape, 0.5)
    for _ in range(_MAX_STEPS):
        step = _solve(x, weights * p * (1 - p), x.mT @ (weights * (y - p))[:, :, None])
        slopes[active] += step
        p = expit(x @ slopes[active])[:, :, 0]
        moving = np.abs(step).max(axis=(1, 2)) > 1e-2 * np.abs(slopes[active]).max(axis=(1, 2))
        moving &= (((p > 0.5) != y) & (weights > 0)).any(axis=1)
        if not moving.any():
            break
        if not moving.all():
            active, x, y, weights, p = (array[moving] for array in (active, x, y, weights, p))
    return slopes[:, :, 0]


def _solve(x: np.ndarray, weights: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solves each node's weighted normal equations."""
    gram = x.mT @ (x * weights[:, :, None])
    damping = _DAMPING * (weights.sum(axis=1) + _DAMPING)
    return np.linalg.solve(gram + damping[:, None, None] * np.eye(x.shape[2]), right)
