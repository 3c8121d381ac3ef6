"""The features that the kernels read, each as a column of float32 keys.

A numeric column's key is its value, rounded. A coded column's key is a slot, which stands for the codes that no test
tells apart: `MISSING`, `OTHER`, or one code that some set names.
"""

from dataclasses import dataclass

import numpy as np

from ....model import NONE, Missing, Model
from ....model.features import Truncate
from ....model.nodes import Ints
from ....model.spans import starts
from .tables import Tables

MISSING, OTHER, FIRST_NAMED = 0, 1, 2


@dataclass(frozen=True)
class Columns:
    """The numeric columns come first."""

    n_numeric: int
    # For each node: its column, and for a category test its number among the distinct ones, else NONE.
    of_node: Ints
    set_test: Ints
    # For each coded column, shape (its distinct tests, its slots): whether the slot goes right.
    goes_right: list[np.ndarray]
    # For each column, the feature whose values it is made from.
    features: Ints

    @property
    def n_slots(self) -> Ints:
        return np.array([sides.shape[1] for sides in self.goes_right], np.int64)

    @property
    def n_set_tests(self) -> Ints:
        return np.array([len(sides) for sides in self.goes_right], np.int64)


def add_columns(tables: Tables, model: Model) -> Columns:
    forest = model.forest
    by_set = forest.set != NONE
    by_cut = ~forest.is_leaf & ~by_set
    strict = [index for index, column in enumerate(model.inputs) if not column.allows_missing]
    closed = [index for index, column in enumerate(model.inputs) if column.categories and not column.allows_unseen]
    numeric = np.union1d(np.flatnonzero(np.bincount(forest.feature[by_cut])), strict).astype(np.int64)
    coded = np.union1d(np.flatnonzero(np.bincount(forest.feature[by_set])), closed).astype(np.int64)
    of_node = np.where(by_set, len(numeric) + coded.searchsorted(forest.feature), numeric.searchsorted(forest.feature))

    set_test = np.full(forest.n_nodes, NONE)
    goes_right: list[np.ndarray] = []
    slot_tables = []
    nodes = np.flatnonzero(by_set)
    nodes = nodes[of_node[nodes].argsort(kind="stable")]
    bounds = forest.feature[nodes].searchsorted(coded)
    for feature, tested in zip(coded.tolist(), np.split(nodes, bounds)[1:], strict=True):
        distinct, number = np.unique(2 * forest.set[tested] + forest.missing[tested], return_inverse=True)
        set_test[tested] = number + sum(map(len, goes_right))
        sides, slots = _tabulate([forest.sets[key // 2] for key in distinct], distinct % 2, model.n_codes(feature) or 0)
        goes_right.append(sides)
        slot_tables.append(slots)

    # The kernel truncates every coded column, so a `Truncate` need not be computed ahead of it.
    sources = [_untruncated(model, feature) for feature in coded.tolist()]
    columns = Columns(len(numeric), of_node, set_test, goes_right, np.array([*numeric, *sources], np.int64))
    sizes = np.array([len(slots) for slots in slot_tables], np.int64)
    tables.add_records("numeric", feature=(np.int32, numeric), refuses_missing=(np.int32, np.isin(numeric, strict)))
    tables.add_records(
        "coded",
        feature=(np.int32, sources),
        unseen=(np.int32, sizes - 2),
        refuses_unseen=(np.int32, np.isin(coded, closed)),
        first_code=(np.int32, starts(sizes)),
        first_slot=(np.int32, starts(columns.n_slots)),
    )
    tables.add("slot_of_code", np.float32, np.concatenate([[], *slot_tables]))
    tables.define(
        N_NUMERIC=len(numeric), N_CODED=len(coded), N_SLOTS=columns.n_slots.sum(), REFUSES=bool(strict or closed)
    )
    return columns


def _tabulate(sets: list[np.ndarray], missing: Ints, n_codes: int) -> tuple[np.ndarray, Ints]:
    """Which slots each test sends right, and the slot of each code and last of a missing one."""
    members = np.concatenate([np.empty(0, np.int32), *sets])
    named = np.unique(members)
    slots = np.full(n_codes, OTHER, np.int32)
    slots[named] = FIRST_NAMED + np.arange(len(named))
    goes_right = np.ones((len(sets), FIRST_NAMED + len(named)), bool)
    goes_right[np.repeat(np.arange(len(sets)), np.fromiter(map(len, sets), int)), slots[members]] = False
    goes_right[:, MISSING] = missing == Missing.RIGHT
    return goes_right, np.append(slots, np.int64(MISSING))


def _untruncated(model: Model, feature: int) -> int:
    definition = model.definitions[feature]
    return definition.source if isinstance(definition, Truncate) else feature
