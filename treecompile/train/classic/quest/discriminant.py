"""QUEST's cut: where the normal densities of two groups of classes cross."""

import numpy as np

from ...impurity import TINY

# A variance is at least this part of that of both groups, so that a constant group is cut off just beside its value.
_MIN_VARIANCE = 1e-12


def discriminant_cuts(moments: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A cut from ``low`` to just below ``high`` for each node. ``moments`` has shape (nodes, classes, 3)."""
    first = _superclass(moments[..., 0], moments[..., 1])[..., None]
    groups = np.stack([moments.sum(axis=1, where=first), moments.sum(axis=1, where=~first)])
    weight, total, squares = np.moveaxis(groups, -1, 0)
    with np.errstate(all="ignore"):
        mean = total / weight
        variance = np.where(weight > 1, (squares - total * mean) / (weight - 1), 0)
        near, far = _crossings(weight, mean, np.maximum(variance, _MIN_VARIANCE * (high - low) ** 2))
    candidates = [near, far, mean.mean(axis=0)]
    return np.select([(low <= cut) & (cut < high) for cut in candidates], candidates, low)


def _superclass(weights: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Marks one of the two clusters that 2-means finds among the class means, starting from the two extremes."""
    present, means = weights > 0, totals / np.maximum(weights, TINY)
    low, high = means.min(axis=1, where=present, initial=np.inf), means.max(axis=1, where=present, initial=-np.inf)
    first = means <= ((low + high) / 2)[:, None]
    for _ in range(weights.shape[1] - 2):
        sides = (present & first, present & ~first)
        middle = np.mean([means.sum(axis=1, where=side) / np.maximum(side.sum(axis=1), 1) for side in sides], axis=0)
        previous, first = first, means <= middle[:, None]
        if np.array_equal(previous, first):
            break
    # Where the means are equal, the largest class stands against the rest.
    divided = (present & first).any(axis=1) & (present & ~first).any(axis=1)
    return np.where(divided[:, None], first, np.arange(weights.shape[1]) == weights.argmax(axis=1)[:, None])


def _crossings(weight: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The crossing nearer the first mean, and the other one. Each is NaN or infinite if there is none."""
    distance, ratio = mean[1] - mean[0], variance[1] / variance[0]
    odds = np.log(weight[0] / weight[1]) + np.log(ratio) / 2
    # Measured from the first mean, they solve (ratio - 1) t^2 + 2 distance t + constant = 0.
    constant = -(distance**2) - 2 * variance[1] * odds
    half = -distance - np.copysign(np.sqrt(distance**2 - (ratio - 1) * constant), distance)
    return mean[0] + constant / half, mean[0] + half / (ratio - 1)
