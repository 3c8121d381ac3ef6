"""What a node holds, and the order of a forest's nodes."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .errors import InvalidModelError
from .limits import MAX_DEPTH, require_within

Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

NONE = -1


class Missing(IntEnum):
    """Where a node sends a missing value."""

    RIGHT = 0
    LEFT = 1
    # The node's value is `left_share * left + (1 - left_share) * right`, and it reports its own id.
    BOTH = 2


# The arrays with an entry for each node that `Tree` and `Forest` share: their types, and what stands for "not given".
NODE_FIELDS: dict[str, tuple[type, float]] = {
    "feature": (np.int32, NONE),
    "cut": (np.float64, 0),
    "missing": (np.int8, Missing.RIGHT),
    "left_share": (np.float64, 0),
    "formula": (np.int32, NONE),
    "weight": (np.float64, np.nan),
    "impurity": (np.float64, np.nan),
    "gain": (np.float64, np.nan),
}


def breadth_first(roots: Ints, children: Ints, first: Ints, size: Ints) -> tuple[Ints, Ints]:
    """The reachable nodes in `Forest` order, and their left children in that numbering.

    ``children`` are counted within each node's tree, which starts at ``first`` and has ``size`` nodes.
    """
    levels = [roots]
    reached = len(roots)
    while (splits := levels[-1][children[levels[-1], 0] != NONE]).size:
        pairs = children[splits]
        if ((pairs < 1) | (pairs >= size[splits, None])).any():
            raise InvalidModelError("a node's child is the root, or lies outside its tree")
        levels.append((pairs + first[splits, None]).ravel())
        reached += pairs.size
        if reached > len(first):
            break
        require_within(len(levels) - 1, MAX_DEPTH, "levels")
    order = np.concatenate(levels)
    if np.bincount(order).max() > 1:
        raise InvalidModelError("a node has several parents, or is its own ancestor")
    order = order[np.argsort(first[order], kind="stable")]
    position = np.zeros(len(first), np.int32)
    position[order] = np.arange(len(order))
    left = children[order, 0]
    return order, np.where(left == NONE, NONE, position[left + first[order]])
