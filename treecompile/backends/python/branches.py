"""The tests of a model's splits, as conditions in generated code."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...model import NONE, Forest, Missing, Model
from ...model.nodes import Flags
from ..outline import Line, limit_nesting, outlines
from .features import Features

# Far inside what every interpreter parses, in indented blocks or in parentheses.
_DEEPEST_NESTING = 16


class Condition(NamedTuple):
    """Holds for the rows that take a split's first branch."""

    slot: int
    cut: float
    # A number in `Forest.sets`, or -1 for a cut.
    set: int
    # Whether the first branch is the left one, and whether it takes a missing value.
    left: bool
    missing: bool


class Branches:
    def __init__(self, model: Model, features: Features, *, for_speed: bool) -> None:
        forest = model.forest
        # A missing value never gets to these tests, so they may take the simplest form.
        free = ~model.allows_missing[forest.feature] | (forest.missing == Missing.BOTH)
        is_set, missing_left = forest.set != NONE, forest.missing == Missing.LEFT
        # A plain comparison is false for NaN, so it reads best with the branch for missing values second.
        preferred = free | is_set | ~missing_left
        if for_speed:
            preferred = _commoner_first(forest, preferred)
        self._forest = forest
        self._left_first = left = limit_nesting(forest, preferred, _DEEPEST_NESTING)
        missing = np.where(free, is_set & ~left, missing_left == left)
        self._fields = [
            array.tolist() for array in (features.slot[forest.feature], features.cuts, forest.set, left, missing)
        ]

    def condition(self, node: int) -> Condition:
        return Condition(*[field[node] for field in self._fields])

    def outlines(self) -> Iterator[list[Line]]:
        return outlines(self._forest, self._left_first)

    def slots(self, lines: Iterable[Line]) -> list[int]:
        """The positions in ``x`` that these lines test."""
        return sorted({self._fields[0][line.node] for line in lines if line.kind in ("if", "elif")})


def _commoner_first(forest: Forest, left_first: Flags) -> Flags:
    """CPython runs the first branch faster, since it needs no jump. That matters where most rows take one side."""
    rows = forest.leaves_under if forest.weight is None else forest.weight
    left, right = rows[forest.left], rows[forest.right]
    return np.where(left_first, ~(right > 1.25 * left), left > 1.25 * right)
