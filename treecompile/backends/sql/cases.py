"""Trees as CASE expressions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...model import NONE, Forest, Missing
from ...model.nodes import Flags
from ..outline import limit_nesting, outlines
from .conditions import Conditions
from .plan import Role
from .writer import Writer

# A fork nests as deeply as this many CASEs.
_FORK_NESTING = 2


class Cases:
    def __init__(self, forest: Forest, conditions: Conditions, writer: Writer) -> None:
        self._forest, self._conditions, self._writer = forest, conditions, writer
        self._levels = list(forest.levels())

    def write(self, results: NDArray[np.object_], trees: Sequence[int], mixes: bool = False) -> list[str]:
        """An expression for each of ``trees``, whose value is the text in ``results`` of the node where a row stops.

        A row stops at a fork, unless that ``mixes`` the values of its branches.
        """
        results, left = self._merged(results)
        forest = replace(self._forest, left=left)
        limit = self._writer.dialect.max_nesting
        left_first = limit_nesting(forest, self._left_first, limit)
        forks = (forest.missing == Missing.BOTH) & ~forest.is_leaf
        joints, parted = self._joints(forest, left_first, forks, limit)

        # A joint is a leaf of one outline, and its branches are the roots of two more.
        wanted = np.isin(forest.tree, trees)
        branches = (left[joints & wanted, None] + [0, 1]).ravel()
        roots = np.union1d(forest.root[trees], branches)[::-1]
        pieces = replace(forest, root=roots, left=np.where(joints, NONE, left))
        written: dict[int, str] = {}
        for root, lines in zip(roots.tolist(), outlines(pieces, left_first), strict=True):
            texts = []
            for kind, node, _ in lines:
                if kind == "leaf" and joints[node]:
                    pair = [written.pop(child) for child in (left[node], left[node] + 1)]
                    pair = [self._writer.define("branch", text, Role.PART) if parted[node] else text for text in pair]
                    texts.append(self._joined(node, pair, None if mixes else results[node]))
                elif kind in ("if", "elif"):
                    texts.append(self._conditions.goes(node, bool(left_first[node])))
                else:
                    texts.append(results[node])
            written[root] = self._writer.trees.case(lines, texts)
        return [written[root] for root in forest.root[trees].tolist()]

    @cached_property
    def _left_first(self) -> Flags:
        """The branch to test for. Missing values then take the ELSE for free; if none can come, the smaller branch."""
        forest = self._forest
        smaller_left = forest.leaves_under[forest.left] <= forest.leaves_under[forest.right]
        return np.where(self._conditions.may_miss, forest.missing != Missing.LEFT, smaller_left)

    def _merged(self, results: NDArray[np.object_]) -> tuple[NDArray[np.object_], np.ndarray]:
        """Makes a leaf of each split whose branches give the same result."""
        results, left = results.copy(), self._forest.left.copy()
        for splits in reversed(self._levels):
            first = left[splits]
            alike = (left[first] == NONE) & (left[first + 1] == NONE) & (results[first] == results[first + 1])
            alike &= self._forest.missing[splits] != Missing.BOTH
            results[splits[alike]], left[splits[alike]] = results[first[alike]], NONE
        return results, left

    def _joints(self, forest: Forest, left_first: Flags, forks: Flags, limit: int) -> tuple[Flags, Flags]:
        """The splits that no outline can hold, and those of them whose branches nest so deeply as to need columns."""
        nesting = np.zeros(forest.n_nodes, np.int32)
        parted = np.zeros(forest.n_nodes, bool)
        for splits in reversed(list(forest.levels())):
            left, right = forest.left[splits], forest.right[splits]
            first, second = np.where(left_first[splits], [left, right], [right, left])
            # Only a plain split can go on as another WHEN of its parent.
            plain = np.maximum(nesting[first] + 1, nesting[second] + (forks | parted)[second])
            needs = np.where(forks[splits], np.maximum(nesting[left], nesting[right]) + _FORK_NESTING, plain)
            parted[splits] = needs > limit
            nesting[splits] = np.where(needs > limit, _FORK_NESTING, needs)
        return forks | parted, parted

    def _joined(self, node: int, branches: list[str], own: str | None) -> str:
        forest, trees = self._forest, self._writer.trees
        sides = [self._conditions.goes(node, left) for left in (True, False)]
        if forest.missing[node] != Missing.BOTH:
            return trees.choice(sides[:1], branches)
        if own is not None:
            return trees.choice(sides, [*branches, own])
        assert forest.left_share is not None
        return trees.fork(sides, branches, float(forest.left_share[node]))
