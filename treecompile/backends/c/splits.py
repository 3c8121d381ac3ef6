"""The table layout: a forest's splits as arrays, and the numbering of leaves that all layouts share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...model import NONE, Forest, Missing
from ...model.spans import edges
from .row import Row
from .tables import Table, packed_together, tables_of


@dataclass(frozen=True, eq=False)
class Numbering:
    """Splits are numbered depth first and leaves from left to right, each through the whole forest.

    A split then needs no links: the number of splits in its left branch tells where both branches and their leaves are.
    """

    forest: Forest

    @cached_property
    def splits_under(self) -> np.ndarray:
        """How many splits each node's subtree has."""
        return self.forest.leaves_under - 1

    @cached_property
    def first_splits(self) -> np.ndarray:
        return edges(self.splits_under[self.forest.root])

    @cached_property
    def number(self) -> np.ndarray:
        """Each node's number among the splits, or among the leaves."""
        forest = self.forest
        split = self.first_splits[forest.tree]
        leaf = split + forest.tree + forest.leaves_before
        for nodes in forest.levels():
            left = forest.left[nodes]
            split[left], split[left + 1] = split[nodes] + 1, split[nodes] + forest.leaves_under[left]
        return np.where(forest.is_leaf, leaf, split)

    @cached_property
    def splits(self) -> np.ndarray:
        return self._in_order(np.flatnonzero(~self.forest.is_leaf))

    @cached_property
    def leaves(self) -> np.ndarray:
        return self._in_order(np.flatnonzero(self.forest.is_leaf))

    def _in_order(self, nodes: np.ndarray) -> np.ndarray:
        return nodes[self.number[nodes].argsort()]

    @cached_property
    def ids(self) -> Table:
        """The source's id for each place where a row can stop: the leaves, and after them any splits that fork."""
        stops = np.append(self.leaves, self.splits) if self.forest.has_forks else self.leaves
        return Table.of("node_ids", self.forest.id[stops])


@dataclass(frozen=True, eq=False)
class Splits:
    """A split's entry in ``tests`` is its feature's place, then a bit for a set if any, then its `Missing` side."""

    row: Row
    numbering: Numbering

    @cached_property
    def side_bits(self) -> int:
        """Zero where every missing value goes right, or there is none."""
        forest, row = self.numbering.forest, self.row
        return int(forest.missing.max()).bit_length() if row.can_miss or forest.has_forks else 0

    @property
    def place_shift(self) -> int:
        return self.side_bits + bool(self.numbering.forest.sets)

    @cached_property
    def tables(self) -> dict[str, Table]:
        forest, nodes, row = self.numbering.forest, self.numbering.splits, self.row
        is_set = forest.set[nodes] != NONE
        sides = forest.missing[nodes] if self.side_bits else 0
        cuts = np.where(is_set, forest.set[nodes], row.stored_as(forest.cut[nodes]))
        if row.dtype == np.float32 and not row.whole and not row.deferred:
            cuts = cuts.astype(np.float32)
        tables = tables_of(
            first_splits=self.numbering.first_splits,
            left_sizes=self.numbering.splits_under[forest.left[nodes]],
            tests=row.place[forest.feature[nodes]] << self.place_shift | is_set << self.side_bits | sides,
            cuts=cuts,
        )
        if forest.has_forks and forest.left_share is not None:
            tables |= tables_of(left_shares=forest.left_share[nodes])
        # Forks read the tables in several places, and an AVR shifts one bit at a time.
        packs = row.api.device not in (None, "avr") and not forest.has_forks
        return tables | (_packed(tables) if packs else {"cuts": tables["cuts"].pooled()})

    @cached_property
    def most_forks(self) -> int:
        """How many forks can lie on the way to one leaf."""
        forest = self.numbering.forest
        return int(forest.path_sums((forest.missing == Missing.BOTH).astype(np.int32)).max())


def _packed(tables: dict[str, Table]) -> dict[str, Table]:
    """The splits' small numbers as one record each, with the cut's position in a pool if that is smaller still."""
    names, pool = ["left_sizes", "tests"], tables["cuts"].indexed()
    small = [tables[name] for name in names]
    assert pool.index is not None
    *fields, index = packed_together("splits", [*small, pool.index])
    choices = [[*packed_together("splits", small), tables["cuts"].pooled()], [*fields, replace(pool, index=index)]]
    smallest = min(choices, key=lambda choice: sum(table.n_bytes for table in choice))
    return dict(zip([*names, "cuts"], smallest, strict=True))


def set_tables(forest: Forest) -> dict[str, Table]:
    """Each set as a bitmap, without the bytes ahead of its first member and after its last."""
    offsets = [int(codes[0]) // 8 if codes.size else 0 for codes in forest.sets]
    bitmaps = [
        np.packbits(np.bincount(codes - 8 * offset), bitorder="little")
        for codes, offset in zip(forest.sets, offsets, strict=True)
    ]
    return tables_of(
        set_offsets=offsets,
        set_starts=edges([len(bitmap) for bitmap in bitmaps]),
        set_bytes=np.concatenate(bitmaps),
    )
