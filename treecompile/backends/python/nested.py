"""The form that suits any tree: a function of if / elif / else that returns a leaf's id and value."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...model import NONE, Missing, Model
from ...model.features import Feature
from ...model.schema import Category
from ..outline import Line
from .branches import Branches
from .features import Features

# More trees than this are not there to be read, and are written for speed.
FEW_TREES = 7
# Each name costs a look-up on every call.
_MOST_NAMES = 128
# MicroPython cannot jump over much more than this.
_LONGEST_BLOCK = 500
# Parsers nest each `elif` inside the one before.
_MOST_ELIFS = 50


class Function(NamedTuple):
    """A tree, or a large branch of one. A "leaf" line that names a split calls that branch's function."""

    root: int
    lines: list[Line]
    # The features that get local names.
    named: list[int]
    may_use_elif: bool


class Nested:
    template = "nested.j2"
    table = fewest_rows = None

    def __init__(self, model: Model, features: Features) -> None:
        self._model, self._features = model, features
        self._few = model.forest.n_trees <= FEW_TREES
        self.branches = Branches(model, features, for_speed=not self._few)
        self.forks = set(np.flatnonzero(model.forest.missing == Missing.BOTH).tolist())

    def functions(self) -> Iterator[Function]:
        depth = self._model.forest.depth
        for outline in self.branches.outlines():
            for lines in _blocks(outline):
                slots = self.branches.slots(lines) if self._few else []
                height = int(np.ptp(depth[[line.node for line in lines]]))
                yield Function(lines[0].node, lines, slots if len(slots) <= _MOST_NAMES else [], height <= _MOST_ELIFS)

    def formula(self, node: int) -> Feature | None:
        formulas = self._model.forest.formula
        return None if formulas is None else self._features.formulas.get(formulas[node])

    def categories(self, node: int) -> list[Category | None]:
        """The few categories that a split sends left, for a comment. None stands for an unseen one."""
        forest, inputs = self._model.forest, self._model.inputs
        if not self._few or forest.set[node] == NONE or forest.feature[node] >= len(inputs):
            return []
        column, codes = inputs[forest.feature[node]], forest.sets[forest.set[node]]
        known = column.categories or ()
        return [] if column.hashed or len(codes) > 8 else [known[code] if code < len(known) else None for code in codes]


def _blocks(outline: list[Line]) -> Iterator[list[Line]]:
    """Cuts the long nested blocks out of a tree's lines, innermost first, and ends with what is left."""
    kept: list[Line] = []
    starts = []
    for line in outline:
        if line.kind == "if":
            starts.append(len(kept))
        if line.kind != "end":
            kept.append(line)
        elif len(kept) - (start := starts.pop()) > _LONGEST_BLOCK and starts:
            yield kept[start:]
            kept[start:] = [kept[start]._replace(kind="leaf")]
    yield kept
