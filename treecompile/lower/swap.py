"""Swaps branches, for the passes that turn a test into its opposite."""

import numpy as np
from numpy.typing import NDArray

from ..model import Forest


def swap_branches(forest: Forest, swapped: NDArray[np.bool_]) -> Forest:
    """The caller has already reversed the tests and the missing sides of the ``swapped`` nodes."""
    if not swapped.any():
        return forest
    return forest.relinked(np.where(swapped, forest.right, forest.left), np.where(swapped, forest.left, forest.right))
