"""The trees as compact arrays, from which generated code finds leaf ids and scores batches."""

import math
from typing import NamedTuple

import numpy as np

from ...model import NONE, Forest, Missing
from ...model.floats import floor32, round32
from ...model.nodes import Flags, Ints
from .features import Features

# Batches are scored in blocks of this many rows, which bounds their memory.
BLOCK_ROWS = 4096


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


def depth_first(forest: Forest, chosen: Flags) -> Ints:
    """The chosen nodes, tree by tree, with each before its left branch and that before its right one."""
    order = np.lexsort((forest.depth, forest.leaves_before, forest.tree))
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
        middles=forest.leaves_before[forest.right[splits]],
        ids=forest.id[depth_first(forest, forest.is_leaf)],
    )
    return Table(*map(_narrowest, arrays))


def fewest_rows(table: Table, width: int) -> int | None:
    """The number of rows from which the bit-parallel code is faster, if any. Costs are nanoseconds on CPython 3.11."""
    n_trees, n_splits = len(table.sizes), len(table.tests)
    set_up = 4000 * n_trees + 100 * n_splits + 550 * len(table.cuts) + 20_000 * len(np.unique(table.slots))
    tests_a_row = np.log2(table.sizes, dtype=float).sum()
    saved_a_row = 8 * tests_a_row + 0.2 * n_splits - 7 * n_trees * width
    return math.ceil(set_up / saved_a_row) if set_up < saved_a_row * BLOCK_ROWS else None


def _narrowest(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "f":
        return array.astype(np.float32) if np.array_equal(round32(array), array) else array
    return array.astype(np.min_scalar_type(array.max()) if array.min() >= 0 else np.int32)
