"""Tables for the walk, which follows one branch at a time with many walks in flight."""

import numpy as np

from ....model import NONE, Forest, Missing
from ....model.floats import round32
from ....model.nodes import Ints
from ....model.spans import starts
from ..threads import BLOCK_ROWS
from .columns import Columns
from .crowns import Crowns
from .ladders import needs_exact_compare
from .tables import Tables

_MISSING_GOES_RIGHT, _TESTS_A_SET, _FLAG_BITS = 1, 2, 2


def add_walk(tables: Tables, forest: Forest, columns: Columns, crowns: Crowns, leaves: Ints) -> None:
    """A link is a split's position in the table, or the complement of a leaf's number."""
    splits = np.flatnonzero(~forest.is_leaf)
    link = (~forest.is_leaf).cumsum() - 1
    link[leaves] = ~np.arange(len(leaves))
    by_set = forest.set[splits] != NONE
    flags = (forest.missing[splits] == Missing.RIGHT) * _MISSING_GOES_RIGHT + by_set * _TESTS_A_SET
    cuts = forest.cut[splits]
    tables.add_records(
        "node",
        key=(np.float32, np.where(by_set, columns.set_test[splits], round32(cuts))),
        column_and_flags=(np.uint32, columns.of_node[splits] << _FLAG_BITS | flags),
        left=(np.int32, link[forest.left[splits]]),
        right=(np.int32, link[forest.right[splits]]),
    )
    near_ties = needs_exact_compare(cuts[~by_set]).any()
    tables.add("node_cut", np.float64, cuts if near_ties else [])
    tables.add("counting", np.int32, np.arange(max(forest.n_trees, BLOCK_ROWS)))
    tables.add("root", np.int32, link[forest.root])
    tables.add("exit_link", np.int32, link[crowns.exits] if crowns.deep else [])

    bitsets = [np.packbits(sides, axis=1, bitorder="little") for sides in columns.goes_right]
    lengths = np.repeat([bits.shape[1] for bits in bitsets], columns.n_set_tests)
    tables.add("set_start", np.uint32, starts(lengths))
    tables.add("set_bits", np.uint8, np.concatenate([np.empty(0, np.uint8), *(bits.ravel() for bits in bitsets)]))

    steps = _chance_of_reaching(forest) * ~forest.is_leaf
    tables.define(NEAR_TIES=near_ties, WALK_STEPS=steps.sum(), DEEP_STEPS=steps.sum() - steps[crowns.nodes].sum())


def _chance_of_reaching(forest: Forest) -> np.ndarray:
    """An estimate, by which the kernel is chosen."""
    weight = np.zeros(forest.n_nodes) if forest.weight is None else np.nan_to_num(forest.weight).clip(0, 1e300)
    chance = np.ones(forest.n_nodes)
    for splits in forest.levels():
        left, right = forest.left[splits], forest.right[splits]
        chance[left] = chance[splits] * (weight[left] + 1e-9) / (weight[left] + weight[right] + 2e-9)
        chance[right] = chance[splits] - chance[left]
    return chance
