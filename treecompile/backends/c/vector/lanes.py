"""Tables for the kernel for a few rows, which gives each tree one byte lane of a vector."""

import numpy as np

from ....model import NONE, Forest, Missing
from ....model.spans import starts
from .columns import Columns
from .crowns import Crowns
from .ladders import MAX_RUNGS, Ladders
from .tables import Tables

# The trees that take their steps together.
LANES = 128

_MAX_LADDERS = 256
_MAX_OVERRIDE_BYTES = 2**24
_STEPS_A_BYTE = 8


def add_lanes(tables: Tables, forest: Forest, columns: Columns, crowns: Crowns, ladders: Ladders) -> None:
    """Step ``i`` of a tree is the split between its exits ``i`` and ``i + 1``."""
    n_steps = np.pad(crowns.n_splits, (0, -forest.n_trees % LANES)).reshape(-1, LANES).max(axis=1)
    n_steps += -n_steps % _STEPS_A_BYTE
    n_overrides = columns.n_numeric + columns.n_slots.sum()
    override_bytes = n_steps.sum() // _STEPS_A_BYTE * LANES
    if crowns.deep or len(ladders.n_rungs) > _MAX_LADDERS or n_overrides * override_bytes > _MAX_OVERRIDE_BYTES:
        tables.define(LANE_STEPS=0)
        return

    group, lane = np.divmod(forest.tree[crowns.nodes], LANES)
    step = starts(n_steps)[group] + crowns.middle - 1
    numeric = ladders.ladder != NONE
    # No rank is above the last rung, so padding and category tests go left unless overridden.
    steps = np.zeros((n_steps.sum(), 3, LANES), np.uint8)
    steps[:, 1] = MAX_RUNGS
    steps[step[numeric], 0, lane[numeric]] = ladders.ladder[numeric]
    steps[step[numeric], 1, lane[numeric]] = ladders.rung[numeric]
    steps[step, 2, lane] = crowns.low

    # A missing value in a numeric column, and each slot of a coded one, has a bit for every split that it sends right.
    sends = np.flatnonzero(numeric & (forest.missing[crowns.nodes] == Missing.RIGHT))
    splits, rows = [sends], [columns.of_node[crowns.nodes[sends]]]
    first_rows, first_tests = columns.n_numeric + starts(columns.n_slots), starts(columns.n_set_tests)
    for coded, sides in enumerate(columns.goes_right):
        tested = np.flatnonzero(columns.of_node[crowns.nodes] == columns.n_numeric + coded)
        split, slot = sides[columns.set_test[crowns.nodes[tested]] - first_tests[coded]].nonzero()
        splits.append(tested[split])
        rows.append(first_rows[coded] + slot)
    split = np.concatenate(splits)
    overrides = np.zeros(n_overrides * override_bytes, np.uint8)
    byte, bit = step // _STEPS_A_BYTE * LANES + lane, (1 << step % _STEPS_A_BYTE).astype(np.uint8)
    np.add.at(overrides, np.concatenate(rows) * override_bytes + byte[split], bit[split])

    tables.add("lane_step", np.uint8, steps)
    tables.add("n_lane_steps", np.uint16, n_steps)
    tables.add("override", np.uint8, overrides)
    tables.define(LANE_STEPS=n_steps.sum(), LANES=LANES)
