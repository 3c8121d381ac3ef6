"""Tables for the batch kernel, which holds one bit for each row in a plane."""

import numpy as np

from ....model import NONE, Forest
from ....model.nodes import Ints
from ....model.spans import ranges, starts
from .columns import Columns
from .crowns import Crowns
from .ladders import Ladders
from .tables import Tables, bits_for

# Planes are addressed in units of an eighth of a plane, which a load instruction can scale.
_UNIT = 8
# The planes are: these two, one for each rung and ladder, and one for each category test.
_NO_ROWS, _ALL_ROWS, _FIRST_RUNG = 0, 1, 2
_LOW_BITS = 11
_GROUP = 16
_VECTOR_BYTES = 64


def add_planes(tables: Tables, forest: Forest, columns: Columns, crowns: Crowns, ladders: Ladders) -> None:
    numeric = ladders.ladder != NONE
    set_tests, set_number = np.unique(columns.set_test[crowns.nodes[~numeric]], return_inverse=True)
    test = np.empty(len(crowns.nodes), np.int64)
    test[numeric] = _FIRST_RUNG + ladders.first_rung[ladders.ladder[numeric]] + ladders.rung[numeric] + 1
    test[~numeric] = _FIRST_RUNG + (ladders.n_rungs + 1).sum() + set_number
    _add_sets(tables, columns, set_tests)

    bits = max(1, int(bits_for(crowns.n_splits.max())))
    _add_steps(tables, forest, crowns, test, min(_GROUP, 1 << bits))
    tables.define(EXIT_BITS=bits, COMPLETE=crowns.complete)
    _add_pieces(tables, forest, crowns, bits)


def _add_sets(tables: Tables, columns: Columns, set_tests: Ints) -> None:
    """A category test's plane is the union of the slots that go right, or what the others' union leaves."""
    counts, inverted, members = [np.empty(0, int)], [np.empty(0, bool)], [np.empty(0, int)]
    for sides, first, first_slot in zip(
        columns.goes_right, starts(columns.n_set_tests), starts(columns.n_slots), strict=True
    ):
        sides = sides[set_tests[(first <= set_tests) & (set_tests < first + len(sides))] - first]
        inverted.append(2 * sides.sum(axis=1) > sides.shape[1])
        listed = sides != inverted[-1][:, None]
        counts.append(listed.sum(axis=1))
        members.append(first_slot + listed.nonzero()[1])
    count = np.concatenate(counts)
    # In order of size, the processor predicts where each union ends.
    order = count.argsort(kind="stable")
    listed = np.concatenate(members)[ranges(starts(count)[order], count[order])]
    tables.add_records(
        "set",
        number=(np.int32, order),
        n_members=(np.int32, count[order]),
        inverted=(np.int32, np.concatenate(inverted)[order]),
    )
    tables.add("set_member", np.uint32, listed * _UNIT)
    tables.define(N_SETS=len(count), N_MEMBERS=len(listed))


def _add_steps(tables: Tables, forest: Forest, crowns: Crowns, test: Ints, group: int) -> None:
    """Each tree has a step for each exit, padded to whole groups with steps that no row passes."""
    n_groups = crowns.n_splits // group + 1
    first = starts(n_groups * group)
    low, plane = np.zeros(n_groups.sum() * group, np.int64), np.full(n_groups.sum() * group, _NO_ROWS)
    real = first[forest.tree[crowns.nodes]] + crowns.middle
    low[real], plane[real], plane[first] = crowns.low, test, _ALL_ROWS
    # One load brings both offsets, since loads are what limits the kernel.
    steps = plane * _UNIT << _LOW_BITS | low * _UNIT
    if crowns.complete:
        steps = np.where(np.arange(len(steps)) % group, plane * _UNIT, steps)
    tables.add("step", np.uint32 if steps.max() < 2**32 else np.uint64, steps)
    tables.add("n_groups", np.uint8, n_groups)
    tables.define(GROUP=group, N_SPLITS=len(steps))


def _add_pieces(tables: Tables, forest: Forest, crowns: Crowns, bits: int) -> None:
    """With AVX-512, leaves are looked up in registers. A value is cut in pieces, so that two hold a piece of each."""
    dtype = tables.arrays["leaf_value"].dtype
    piece = int(np.clip(2 * _VECTOR_BYTES >> bits, 1, dtype.itemsize))
    entries = max(1 << bits, _VECTOR_BYTES // piece)
    # Long rows of values are faster to add as they lie in memory.
    if crowns.deep or forest.has_formulas or forest.width * dtype.itemsize * entries > 8192 or forest.width > 8:
        tables.define(PIECE=0)
        return
    values = np.zeros((forest.n_trees, forest.width, entries), dtype)
    values[forest.tree[crowns.exits], :, ranges(0, crowns.n_splits + 1)] = forest.value[crowns.exits]
    tables.add("leaf_piece", np.uint8, values[..., None].view(f"<u{piece}").swapaxes(2, 3).copy().view(np.uint8))
    tables.define(PIECE=piece, PIECE_TABLE=entries * piece)
