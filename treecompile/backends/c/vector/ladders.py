"""The distinct cuts of the crowns, as ladders: sorted runs of one column's cuts, in which a byte ranks a value."""

from dataclasses import dataclass

import numpy as np

from ....model import NONE, Forest, Missing
from ....model.floats import Floats, round32
from ....model.nodes import Ints
from ....model.spans import ranges, starts
from .columns import Columns
from .crowns import Crowns
from .tables import Tables, bits_for

MAX_RUNGS = 255
# A search reads whole vectors, which may pass the end of the last ladder.
_SLACK = 32


@dataclass(frozen=True)
class Ladders:
    # For each ladder.
    n_rungs: Ints
    column: Ints
    # For each split of the crowns: it sends a value right if the value's rank in `ladder` is above `rung`. A
    # category test has the ladder NONE.
    ladder: Ints
    rung: Ints

    @property
    def first_rung(self) -> Ints:
        """Each ladder has one entry more than its rungs in the tables that list them."""
        return starts(self.n_rungs + 1)


def needs_exact_compare(cuts: Floats) -> np.ndarray:
    """Marks the cuts for which a value's float32 key can equal the cut's though the value is above the cut."""
    with np.errstate(all="ignore"):
        return (round32(np.nextafter(cuts, np.inf)) == round32(cuts)) & (cuts < np.inf)


def add_ladders(tables: Tables, forest: Forest, columns: Columns, crowns: Crowns) -> Ladders:
    numeric = np.flatnonzero(forest.set[crowns.nodes] == NONE)
    nodes = crowns.nodes[numeric]
    # Tests that differ only in their missing side are rungs of their own.
    keys = np.stack([forest.missing[nodes] == Missing.RIGHT, forest.cut[nodes], columns.of_node[nodes]])
    order = np.lexsort(keys)
    is_new = np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))[: len(order)]
    missing_right, cuts, column = keys[:, order[is_new]]

    rung = ranges(0, np.unique(column, return_counts=True)[1]) % MAX_RUNGS
    ladder = (rung == 0).cumsum() - 1
    n_rungs = np.bincount(ladder)
    node_ladder, node_rung = np.full((2, len(crowns.nodes)), NONE)
    node_ladder[numeric[order]], node_rung[numeric[order]] = ladder[is_new.cumsum() - 1], rung[is_new.cumsum() - 1]
    ladders = Ladders(n_rungs, column[rung == 0].astype(np.int64), node_ladder, node_rung)

    place = ladders.first_rung[ladder] + rung
    exact, sides = np.full(len(cuts) + len(n_rungs), np.inf), np.zeros(len(cuts) + len(n_rungs), bool)
    exact[place], sides[place] = cuts, missing_right
    levels = bits_for(n_rungs)
    search = np.full((1 << levels).sum() + _SLACK, np.inf)
    search[starts(1 << levels)[ladder] + _heap_position(rung, levels[ladder])] = round32(cuts)
    tables.add("rung_cut", np.float64, exact)
    tables.add("rung_sends_missing_right", np.uint8, sides)
    tables.add("search_key", np.float32, search)
    tables.add_records(
        "ladder",
        column=(np.int32, ladders.column),
        first_rung=(np.int32, ladders.first_rung),
        first_key=(np.int32, starts(1 << levels)),
        n_rungs=(np.uint8, n_rungs),
        levels=(np.uint8, levels),
        has_near_ties=(np.uint8, np.bincount(ladder, needs_exact_compare(cuts)) > 0),
    )
    tables.define(N_LADDERS=len(n_rungs), N_RUNGS=len(exact), SEARCH_STEPS=levels.sum())
    return ladders


def _heap_position(rung: Ints, levels: Ints) -> Ints:
    """Where a rung lies in a complete search tree that is stored level by level, from position 1."""
    number = rung + 1
    return ((1 << levels) + number) // (2 * (number & -number))
