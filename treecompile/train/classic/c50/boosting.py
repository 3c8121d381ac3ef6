"""C5.0's boosting, which adds weight to the wrong rows where AdaBoost multiplies it."""

from dataclasses import replace

import numpy as np

from ..multiway import MultiwayTree
from .learner import Learner


def boost(learner: Learner, trials: int) -> list[MultiwayTree]:
    sample = learner.sample
    weights = sample.weight
    trees = [learner.prune(learner.grow(weights), weights)]
    if trials == 1:
        return trees
    # The later trees are held to about the size of the first.
    leaves = trees[0].leaf_sums(trees[0].stats.sum(axis=1) > 0)[0]
    later = replace(
        learner, grower=replace(learner.grower, leaves_per_case=1.1 * leaves / weights.sum()), regrows=False
    )
    votes = np.zeros((len(weights), sample.n_classes))
    while True:
        shares = learner.class_shares(trees[-1])
        votes += learner.ballots(shares)
        if len(trees) > trials / 2:
            # Rows that can no longer win the vote are dropped.
            behind = votes.max(axis=1) - votes[np.arange(len(votes)), sample.y]
            weights = np.where(behind > trials - len(trees), 0, weights)
        wrong = (learner.labels(shares) != sample.y) & (weights > 0)
        if weights[wrong].sum() >= 0.49 * weights.sum():
            return trees[:-1] or trees
        if weights[wrong].sum() < 0.1 or len(trees) == trials:
            return trees
        weights = _reweighted(weights, wrong, sample.weight * (weights > 0))
        trees.append(later.prune(later.grow(weights), weights))


def _reweighted(weights: np.ndarray, wrong: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Moves a quarter of the right rows' lead to the wrong ones. ``counts`` are the cases that each row stands for."""
    right_weight = weights[~wrong].sum()
    moved = (right_weight - weights[wrong].sum()) / 4
    lighter = np.maximum(weights * (1 - moved / right_weight), 1e-3 * counts)
    weights = np.where(wrong, weights + moved * counts / counts[wrong].sum(), lighter)
    return weights * counts.sum() / weights.sum()
