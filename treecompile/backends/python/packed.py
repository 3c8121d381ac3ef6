"""The form for many small trees: conditional expressions for one row, and a table for bit-parallel batches."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...model import Model
from .branches import Branches
from .features import Features
from .nested import FEW_TREES
from .table import depth_first, fewest_rows, table_of

# The batch code gives a row one byte for its leaf.
_MOST_LEAVES = 256
# Parsers nest each conditional expression inside the one before.
_DEEPEST = 64
# CPython needs an extra instruction to load any constant of a function past this many.
_CHEAP_CONSTANTS = 256
# A sum of more trees than this would be a deep expression too.
_MOST_TREES = 16
# Each value of a leaf gets a name of its own.
_WIDEST = 64
# With more features than this, passing each one costs more than indexing their list.
_MOST_ARGUMENTS = 32


class Group(NamedTuple):
    """The trees of one function, and the features that they test."""

    trees: list[int]
    slots: list[int]


def can_pack(model: Model) -> bool:
    forest, scoring = model.forest, model.scoring
    plain_sum = not (forest.has_formulas or forest.has_forks or scoring.median_weights)
    small = 1 < forest.sizes.max() < 2 * _MOST_LEAVES and forest.depth.max() <= _DEEPEST and forest.width <= _WIDEST
    separate_totals = not (scoring.n_totals % forest.width or (forest.output % forest.width).any())
    return bool(plain_sum and small and separate_totals and forest.n_trees > FEW_TREES)


class Packed:
    template = "packed.j2"

    def __init__(self, model: Model, features: Features) -> None:
        self._forest = forest = model.forest
        self.branches = Branches(model, features, for_speed=True)
        self.outlines = list(self.branches.outlines())
        self.position = forest.leaves_before
        self.table = table_of(forest, features)
        self.fewest_rows = fewest_rows(self.table, forest.width)
        leaves = depth_first(forest, forest.is_leaf)
        values = forest.value[leaves] if forest.width > 1 else forest.value[leaves, 0]
        self.values = [part.tolist() for part in np.split(values, np.cumsum(self.table.sizes, dtype=int)[:-1])]
        # Totals are independent of each other, so only the order of the trees that add to the same ones matters.
        self.groups = {
            first: list(self._groups(np.flatnonzero(forest.output == first).tolist()))
            for first in range(0, model.scoring.n_totals, forest.width)
        }
        self.slots = self.branches.slots(chain(*self.outlines))
        self.passes_list = len(self.slots) > _MOST_ARGUMENTS

    def _groups(self, trees: list[int]) -> Iterator[Group]:
        members: list[int] = []
        constants: set[tuple[str, float]] = set()
        for tree in trees:
            own = self._constants(tree)
            if members and (len(constants | own) > _CHEAP_CONSTANTS or len(members) == _MOST_TREES):
                yield self._group(members)
                members, constants = [], set()
            members.append(tree)
            constants |= own
        if members:
            yield self._group(members)

    def _group(self, trees: list[int]) -> Group:
        return Group(trees, self.branches.slots(line for tree in trees for line in self.outlines[tree]))

    def _constants(self, tree: int) -> set[tuple[str, float]]:
        forest = self._forest
        nodes = slice(forest.root[tree], forest.root[tree] + forest.sizes[tree])
        leaves = {("leaf", position) for position in range(len(self.values[tree]))}
        return leaves | {("cut", cut) for cut in forest.cut[nodes].tolist()}
