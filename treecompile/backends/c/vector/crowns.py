"""The crown of each tree: the splits that the vector kernels decide for many rows or trees at once.

A crown has at most 256 exits, so that a byte names one. They are numbered from left to right. An exit is a leaf, or
in a larger tree a split from which the walk goes on.
"""

from dataclasses import dataclass

import numpy as np

from ....model import Forest
from ....model.nodes import Ints
from ....model.spans import starts
from .tables import Tables

_MAX_DEPTH = 8
MAX_SPLITS = 2**_MAX_DEPTH - 1


@dataclass(frozen=True)
class Crowns:
    # For each tree: one less than its exits.
    n_splits: Ints
    # The crowns' splits, tree by tree and top down. The exits under each begin at `low`, and those on its right at
    # `middle`.
    nodes: Ints
    low: Ints
    middle: Ints
    # The exits, tree by tree and in order.
    exits: Ints
    # Whether some exit is no leaf.
    deep: bool
    # Whether each tree is padded to be complete, with several exits for a leaf that lies above its last level.
    complete: bool


def find_crowns(forest: Forest) -> Crowns:
    inside = _busiest_splits(forest)
    levels = []
    nodes = forest.root
    while (splits := nodes[inside[nodes]]).size:
        levels.append(splits)
        nodes = np.concatenate([forest.left[splits], forest.right[splits]])
    nodes = np.flatnonzero(inside)
    reached = np.concatenate([forest.root, forest.left[nodes], forest.right[nodes]])
    reached = reached[~inside[reached]]
    deep = not forest.is_leaf[reached].all()
    count, low = np.ones(forest.n_nodes, np.int32), np.zeros(forest.n_nodes, np.int32)
    complete = not deep and len(levels) <= _MAX_DEPTH and _are_nearly_complete(forest)
    if complete:
        count[reached] = 1 << (_heights(forest)[forest.tree[reached]] - forest.depth[reached])
    for splits in reversed(levels):
        count[splits] = count[forest.left[splits]] + count[forest.right[splits]]
    for splits in levels:
        low[forest.left[splits]] = low[splits]
        low[forest.right[splits]] = low[splits] + count[forest.left[splits]]

    in_order = reached[np.lexsort([low[reached], forest.tree[reached]])]
    exits = np.repeat(in_order, count[in_order])
    return Crowns(count[forest.root] - 1, nodes, low[nodes], low[forest.right[nodes]], exits, deep, complete)


def _heights(forest: Forest) -> Ints:
    return np.maximum.reduceat(forest.depth, forest.root)


def _are_nearly_complete(forest: Forest) -> bool:
    """A step in a complete tree costs half as much, which pays for some padding."""
    return (1 << _heights(forest)).sum() <= 2 * forest.is_leaf.sum()


def _busiest_splits(forest: Forest) -> np.ndarray:
    """Marks in each tree the splits that the most training rows passed, or else the shallowest."""
    inside = ~forest.is_leaf
    if forest.sizes.max() // 2 <= MAX_SPLITS:
        return inside
    traffic = np.zeros(forest.n_nodes) if forest.weight is None else np.nan_to_num(forest.weight)
    for splits in forest.levels():
        for children in (forest.left[splits], forest.right[splits]):
            traffic[children] = np.minimum(traffic[children], traffic[splits])
    for root, size in zip(forest.root.tolist(), forest.sizes.tolist(), strict=True):
        if size // 2 > MAX_SPLITS:
            splits = root + np.flatnonzero(inside[root : root + size])
            inside[splits[np.argsort(-traffic[splits], kind="stable")[MAX_SPLITS:]]] = False
    return inside


def add_leaves(tables: Tables, forest: Forest, crowns: Crowns, dtype: type) -> Ints:
    """Numbers the leaves, so that without deep trees a leaf's number is its exit's. Returns the leaves in order."""
    leaves = np.flatnonzero(forest.is_leaf) if crowns.deep else crowns.exits
    tables.add("leaf_value", dtype, forest.value[leaves])
    tables.add("leaf_id", np.int32, forest.id[leaves])
    tables.add("first_exit", np.int32, starts(crowns.n_splits + 1))
    tables.add("first_total", np.int32, forest.output)
    tables.define(N_TREES=forest.n_trees, WIDTH=forest.width, DEEP=crowns.deep)
    return leaves
