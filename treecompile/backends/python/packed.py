"""The form for many small trees: conditional expressions for one row, and a table for bit-parallel batches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...model import Model
from ..outline import Line
from .branches import Branches
from .features import Features
from .nested import FEW_TREES
from .table import fewest_rows, table_of

# The batch code gives a row one byte for its leaf.
_MOST_LEAVES = 256
# Parsers nest each conditional expression inside the one before.
_DEEPEST = 64
# CPython needs an extra instruction to load any constant of a function past this many.
_CHEAP_CONSTANTS = 256
# A sum of more trees than this would be a deep expression too.
_MOST_TREES = 32
# With more features than this, passing each one costs more than indexing their list.
_MOST_ARGUMENTS = 32


class Group(NamedTuple):
    """The trees of one function. Unless leaves hold several values, they all add to the total ``output``."""

    output: int
    trees: list[list[Line]]
    slots: list[int]


def can_pack(model: Model) -> bool:
    forest = model.forest
    plain_sum = forest.formula is None and not forest.has_forks and model.scoring.median_weights is None
    small = 1 < forest.sizes.max() < 2 * _MOST_LEAVES and forest.depth.max() <= _DEEPEST
    return bool(plain_sum and small and forest.n_trees > FEW_TREES)


class Packed:
    template = "packed.j2"

    def __init__(self, model: Model, features: Features) -> None:
        self._forest = forest = model.forest
        self.branches = Branches(model, features, for_speed=True)
        self.table = table_of(forest, features)
        self.fewest_rows = fewest_rows(forest)
        self.groups = list(self._groups())
        self.slots = sorted({slot for group in self.groups for slot in group.slots})
        self.passes_list = len(self.slots) > _MOST_ARGUMENTS

    def _groups(self) -> Iterator[Group]:
        forest = self._forest
        trees = list(self.branches.outlines())
        # Totals are independent of each other, so only the order within each one matters.
        outputs = forest.output if forest.width == 1 else np.zeros_like(forest.output)
        for output in np.unique(outputs).tolist():
            members: list[list[Line]] = []
            constants: set[float] = set()
            for tree in np.flatnonzero(outputs == output):
                nodes = slice(forest.root[tree], forest.root[tree] + forest.sizes[tree])
                own = set(np.where(forest.is_leaf[nodes], forest.value[nodes, 0], forest.cut[nodes]).tolist())
                if members and (len(constants | own) > _CHEAP_CONSTANTS or len(members) == _MOST_TREES):
                    yield self._group(output, members)
                    members, constants = [], set()
                members.append(trees[tree])
                constants |= own
            yield self._group(output, members)

    def _group(self, output: int, trees: list[list[Line]]) -> Group:
        return Group(output, trees, self.branches.slots([line for lines in trees for line in lines]))
