"""Consecutive runs of given sizes, as positions in one array."""

import numpy as np
from numpy.typing import ArrayLike


def edges(sizes: ArrayLike) -> np.ndarray:
    """Where each run starts, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def starts(sizes: ArrayLike) -> np.ndarray:
    return edges(sizes)[:-1]


def ranges(firsts: np.ndarray | int, sizes: np.ndarray) -> np.ndarray:
    """For each run in turn, the consecutive numbers from its entry in ``firsts``."""
    return np.repeat(firsts - starts(sizes), sizes) + np.arange(sizes.sum())
