"""The if-else layout: each tree as flat lines for a template."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...model import NONE, Forest, Missing
from ..outline import Line, limit_nesting, outlines
from .row import Row

# C99 promises 127 levels of blocks, and counts each `if` and its braces as two.
_NESTING = 48
# A larger set is tested through a bitmap.
_LISTED = 4


class Test(NamedTuple):
    feature: int
    cut: float
    set: int
    # The set's codes, if it is small enough to list.
    members: list[int] | None
    missing: str
    # Whether the branch that comes first is the left one.
    left_first: bool
    # Whether a missing value can get to the node.
    can_miss: bool


@dataclass(frozen=True, eq=False)
class Branches:
    row: Row
    forest: Forest
    # Inputs that are known not to be missing, beside those for which the model refuses a row.
    screened: Sequence[int] = ()

    @cached_property
    def _can_miss(self) -> np.ndarray:
        forest, model = self.forest, self.row.api.model
        can_miss = model.allows_missing[forest.feature] & ~np.isin(forest.feature, self.screened) & self.row.can_miss
        # A missing value does not get past a nearby ancestor that tests the same feature and sends it the other way.
        nodes = below = np.flatnonzero(can_miss)
        for _ in range(_NESTING):
            has_parent = forest.parent[below] != NONE
            nodes, below = nodes[has_parent], below[has_parent]
            above = forest.parent[below]
            elsewhere = (forest.missing[above] == Missing.LEFT) != (forest.left[above] == below)
            diverted = elsewhere | (forest.missing[above] == Missing.BOTH)
            can_miss[nodes[diverted & (forest.feature[above] == forest.feature[nodes])]] = False
            below = above
        return can_miss

    @cached_property
    def _left_first(self) -> np.ndarray:
        # NaN fails every comparison, so a plain one serves if the side for missing values comes second.
        forest = self.forest
        plain = (forest.missing != Missing.LEFT) | (forest.set != NONE) | ~self._can_miss
        return limit_nesting(forest, plain, _NESTING)

    @cached_property
    def trees(self) -> list[list[Line]]:
        return list(outlines(self.forest, self._left_first))

    @cached_property
    def tests(self) -> list[Test]:
        forest = self.forest
        members = [*(codes.tolist() if len(codes) <= _LISTED else None for codes in forest.sets), None]
        sides = [side.name for side in sorted(Missing)]
        # Zero is compared through its bits in some layouts, so it must have one sign.
        cuts = self.row.stored_as(forest.cut) if self.row.whole and self.row.dtype.kind != "f" else forest.cut + 0.0
        arrays = (forest.feature, cuts, forest.set, forest.missing, self._left_first, self._can_miss)
        return [
            Test(feature, cut, number, members[number], sides[missing], *flags)
            for feature, cut, number, missing, *flags in zip(*(array.tolist() for array in arrays), strict=True)
        ]

    @property
    def uses_bitmaps(self) -> bool:
        return any(len(codes) > _LISTED for codes in self.forest.sets)

    @cached_property
    def is_deep(self) -> bool:
        """Whether a chain of `else if` could pass what compilers allow."""
        return bool(self.forest.depth.max() > 100)
