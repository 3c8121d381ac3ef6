"""The trees as compact arrays, from which generated code finds leaf ids and scores batches."""

import math
from typing import NamedTuple

import numpy as np

from ...model import NONE, Forest, Missing
from ...model.floats import floor32, round32
from ...model.forest import Ints
from .branches import Flags, leaf_counts
from .features import Features


class Table(NamedTuple):
    """Each array has the narrowest type that holds it exactly."""

    # For each distinct test, sorted: its feature, its cut or the number of its set, and flags that say which of the
    # two that is (2 for a set) and where a missing value goes (1 for left).
    slots: np.ndarray
    flags: np.ndarray
    cuts: np.ndarray
    # For each tree: its leaves, and the first total that it adds to.
    sizes: np.ndarray
    outputs: np.ndarray
    # For each split, depth first: its test, and how many leaves of its tree lie left of its right branch.
    tests: np.ndarray
    middles: np.ndarray
    # For each leaf, from left to right.
    ids: np.ndarray


def first_leaves(forest: Forest) -> Ints:
    """For each node, how many leaves of its tree lie to its left."""
    counts = leaf_counts(forest)
    first = np.zeros(forest.n_nodes, np.int64)
    for splits in forest.levels():
        first[forest.left[splits]] = first[splits]
        first[forest.right[splits]] = first[splits] + counts[forest.left[splits]]
    return first


def depth_first(forest: Forest, chosen: Flags) -> Ints:
    """The chosen nodes, tree by tree, with each before its left branch and that before its right one."""
    order = np.lexsort((forest.depth, first_leaves(forest), forest.tree))
    return order[chosen[order]]


def table_of(forest: Forest, features: Features) -> Table:
    splits = depth_first(forest, ~forest.is_leaf)
    is_set = forest.set != NONE
    cuts = np.where(is_set, forest.set, floor32(forest.cut) if features.rounded else forest.cut)
    keys = np.stack([features.slot[forest.feature], is_set, cuts, forest.missing == Missing.LEFT], axis=1)
    distinct, tests = np.unique(keys[splits], axis=0, return_inverse=True)
    slots, is_set, cuts, missing_left = distinct.T
    arrays = Table(
        slots=slots.astype(int),
        flags=(2 * is_set + missing_left).astype(int),
        cuts=cuts,
        sizes=(forest.sizes + 1) // 2,
        outputs=forest.output,
        tests=tests.ravel(),
        middles=first_leaves(forest)[forest.right[splits]],
        ids=forest.id[depth_first(forest, forest.is_leaf)],
    )
    return Table(*map(_narrowest, arrays))


def fewest_rows(forest: Forest) -> int | None:
    """The number of rows from which the bit-parallel code is faster, if any. Costs are nanoseconds on CPython."""
    splits = np.flatnonzero(~forest.is_leaf)
    n_features = len(np.unique(forest.feature[splits]))
    tests_a_row = np.log2((forest.sizes + 1) / 2).sum()
    saved_a_row = 9 * tests_a_row + 4 * forest.n_trees * forest.width - 0.05 * len(splits) - 100 * n_features
    set_up = 100 * len(splits) + 6000 * forest.n_trees + 20_000 * n_features
    return math.ceil(set_up / saved_a_row) if saved_a_row > 0 else None


def _narrowest(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "f":
        return array.astype(np.float32) if np.array_equal(round32(array), array) else array
    return array.astype(np.min_scalar_type(array.max()) if array.min() >= 0 else np.int32)
