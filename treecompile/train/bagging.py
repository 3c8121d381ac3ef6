"""The rows that each tree of a forest learns from."""

from numbers import Integral

import numpy as np

from .chance import mixed, salts
from .data import Data
from .grower import Sample

# Whole weights up to this mean are copies of their rows. With more draws, every tree would see nearly every row.
_MOST_COPIES = 4


class Bootstrap:
    """Draws rows with replacement, each with a chance that follows its weight."""

    def __init__(self, data: Data, max_samples: float | None, balanced: bool) -> None:
        # With labels, each sample is weighted so that its classes balance.
        self.labels = data.y.T if balanced else ()
        # In an order that their contents decide, shuffled or repeated rows are drawn as before.
        self.order = _fingerprints(data).argsort(kind="stable")
        self.reach = None if (data.weight == 1).all() else data.weight[self.order].cumsum()
        total = data.weight.sum()
        copies = total <= _MOST_COPIES * data.n_rows and not (data.weight % 1).any()
        share = 1.0 if max_samples is None else max_samples
        self.size = int(share if isinstance(share, Integral) else max(1, share * (total if copies else data.n_rows)))

    def counts(self, seed: np.uint64) -> np.ndarray:
        """How often one tree draws each row."""
        points = np.random.default_rng(seed).random(self.size)
        if self.reach is None:
            places = (points * len(self.order)).astype(np.intp)
        else:
            places = self.reach.searchsorted(np.sort(points) * self.reach[-1], side="right")
        return np.bincount(self.order[places], minlength=len(self.order))

    def sample(self, seed: np.uint64) -> Sample:
        weight = counts = self.counts(seed)
        for labels in self.labels:
            drawn = np.bincount(labels, counts)
            weight = weight * (self.size / np.count_nonzero(drawn) / drawn.clip(min=1))[labels]
        return Sample.of(weight, seed)


def _fingerprints(data: Data) -> np.ndarray:
    """A hash of each row's values and targets."""
    prints = np.zeros(data.n_rows, np.uint64)
    for salt, target in zip(salts(data.y.shape[1]), data.y.T, strict=True):
        prints += mixed(target.astype(np.float64).view(np.uint64) ^ salt)
    if data.is_sparse:
        stored = data.values.tocoo()
        np.add.at(prints, stored.col, _hashed(stored.data) * salts(data.n_columns)[stored.row])
    else:
        for salt, column in zip(salts(data.n_columns), data.values, strict=True):
            prints += _hashed(column) * salt
    return prints


def _hashed(values: np.ndarray) -> np.ndarray:
    """Zeros give 0, so that it does not matter whether they are stored."""
    return mixed((values + np.float32(0)).view(np.uint32).astype(np.uint64))
