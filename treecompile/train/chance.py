"""Random numbers as hashes of a node's path, so that no order of growth or sharing of work changes a tree."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

PRIORITIES = 2**31

_SIDES = np.array([[0x9E3779B97F4A7C15], [0x3C6EF372FE94F82A]], np.uint64)
_ODD = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


def draw_seeds(random_state: Any, count: int) -> np.ndarray:
    return check_random_state(random_state).randint(2**63, size=count, dtype=np.uint64)


def mixed(bits: np.ndarray) -> np.ndarray:
    """A uint64 hash of each uint64."""
    bits = bits * _ODD
    bits ^= bits >> _HALF
    bits *= _ODD
    return bits ^ (bits >> _HALF)


def salts(count: int) -> np.ndarray:
    """A fixed random uint64 for each of ``count`` things."""
    return mixed(np.arange(1, count + 1, dtype=np.uint64))


def child_seeds(seeds: np.ndarray) -> np.ndarray:
    """Those of all the left children, then those of all the right ones."""
    return mixed((seeds + _SIDES).ravel())


def priority(seeds: np.ndarray, salt: np.ndarray) -> np.ndarray:
    """A whole number under `PRIORITIES`. A node draws its columns, and breaks their ties, in this order."""
    return (((seeds ^ salt) * _ODD) >> np.uint64(33)).view(np.int64)


def uniform(seeds: np.ndarray, salt: np.ndarray) -> np.ndarray:
    """A number from 0 up to 1 that is independent of `priority`."""
    return (mixed(seeds + salt) >> np.uint64(11)).view(np.int64) * 2.0**-53
