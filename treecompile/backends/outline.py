"""Trees as flat lists of if / elif / else lines, so that no template recurses."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import NONE, Forest


class Line(NamedTuple):
    """An "if" or an "elif" tests ``node``, and a "leaf" is ``node``. "else" and "end" carry the last node tested."""

    kind: Literal["if", "elif", "else", "leaf", "end"]
    node: int
    level: int


def outlines(forest: Forest, left_first: NDArray[np.bool_]) -> Iterator[list[Line]]:
    """The lines of each tree. A split's first branch is nested; its second goes on as "elif" or "else"."""
    first = np.where(left_first, forest.left, forest.right).tolist()
    second = np.where(left_first, forest.right, forest.left).tolist()
    for root in forest.root.tolist():
        lines = []
        stack = [Line("leaf" if first[root] == NONE else "if", root, 0)]
        while stack:
            kind, node, level = line = stack.pop()
            lines.append(line)
            if kind in ("if", "elif"):
                then, otherwise = first[node], second[node]
                if first[otherwise] == NONE:
                    stack += Line("end", node, level), Line("leaf", otherwise, level + 1), Line("else", node, level)
                else:
                    stack.append(Line("elif", otherwise, level))
                stack.append(Line("leaf" if first[then] == NONE else "if", then, level + 1))
        yield lines


def limit_nesting(forest: Forest, preferred: NDArray[np.bool_], limit: int) -> NDArray[np.bool_]:
    """A ``left_first`` for `outlines` that follows ``preferred`` as far as lines stay within ``limit`` levels.

    A tree that cannot stay within it nests as little as it can, which is at most log2 of its leaves.
    """
    levels = list(forest.levels())
    needs = np.zeros(forest.n_nodes, np.int32)
    for splits in reversed(levels):
        both = needs[[forest.left[splits], forest.right[splits]]]
        needs[splits] = np.maximum(both.min(axis=0) + 1, both.max(axis=0))
    left_first = preferred.copy()
    level = np.zeros(forest.n_nodes, np.int32)
    for splits in levels:
        left, right = forest.left[splits], forest.right[splits]
        first, second = np.where(preferred[splits], left, right), np.where(preferred[splits], right, left)
        left_first[splits] ^= (level[splits] + 1 + needs[first] > limit) & (needs[second] < needs[first])
        level[left] = level[splits] + left_first[splits]
        level[right] = level[splits] + ~left_first[splits]
    return left_first
