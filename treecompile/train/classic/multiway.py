"""A tree whose nodes have any number of branches, and the weighted rows that pass through it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...model import NONE
from ...model.spans import ranges

# In place of a branch: a missing value takes them all, each with the branch's share of its weight.
FORK = -1
# Forks may multiply the cases of one level up to this many, or to eight for each row if that is more.
MAX_CASES = 2**22

# The arrays that describe a node's test, and what they hold at a leaf.
_TEST = {"column": NONE, "cut": np.nan, "table": NONE, "missing": FORK, "first": NONE, "width": 0}


@dataclass(frozen=True)
class Cases:
    """Rows, or fractions of rows, each at some node."""

    rows: np.ndarray
    weights: np.ndarray
    nodes: np.ndarray

    @classmethod
    def at_root(cls, weights: np.ndarray) -> "Cases":
        rows = np.flatnonzero(weights)
        return cls(rows, weights[rows], np.zeros_like(rows))

    @classmethod
    def joined(cls, parts: Sequence["Cases"]) -> "Cases":
        return cls(*map(np.concatenate, zip(*((part.rows, part.weights, part.nodes) for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, mask: np.ndarray) -> "Cases":
        if mask.all():
            return self
        kept = np.flatnonzero(mask)
        return Cases(self.rows[kept], self.weights[kept], self.nodes[kept])

    def at(self, nodes: np.ndarray) -> "Cases":
        return Cases(self.rows, self.weights, nodes)

    def reunited(self) -> "Cases":
        """With the fractions of one row at one node added up."""
        span = self.rows.max(initial=0) + 1
        keys, position = np.unique(self.nodes * span + self.rows, return_inverse=True)
        return Cases(keys % span, np.bincount(position, self.weights), keys // span)


class MultiwayTree:
    """Parallel arrays of nodes. The root is node 0, and pruning leaves unreachable nodes behind.

    A node's ``width`` children are numbered from ``first``. It takes the second when the value of its ``column`` is
    above its ``cut``, or else, if it has a ``table``, the child ``branches[table + code]``.
    """

    def __init__(self, values: np.ndarray, n_stats: int) -> None:
        # Shape (columns, rows).
        self.values = values
        self.column, self.cut, self.table, self.missing, self.first, self.width = (
            np.array([blank]) for blank in _TEST.values()
        )
        self.branches = np.zeros(0, np.int16)
        self.parent, self.depth = np.array([NONE]), np.array([0])
        # What the cases at each node add up to, such as the weight of each class.
        self.stats = np.zeros((1, n_stats))

    def __len__(self) -> int:
        return len(self.parent)

    def set_cuts(self, nodes: np.ndarray, column: int, cuts: np.ndarray, missing: np.ndarray | int = FORK) -> None:
        self.column[nodes], self.cut[nodes], self.missing[nodes], self.width[nodes] = column, cuts, missing, 2

    def set_tables(self, nodes: np.ndarray, column: int, tables: np.ndarray, missing: np.ndarray | int = FORK) -> None:
        """``tables`` has shape (nodes, codes), and holds the branch of each code."""
        self.column[nodes], self.missing[nodes] = column, missing
        self.table[nodes] = len(self.branches) + tables.shape[1] * np.arange(len(nodes))
        self.width[nodes] = np.maximum(tables.max(axis=1), missing) + 1
        self.branches = np.append(self.branches, tables.astype(np.int16))

    def sprout(self, nodes: np.ndarray) -> None:
        """Gives new leaves to nodes whose tests are set."""
        widths = self.width[nodes]
        self.first[nodes] = len(self) + widths.cumsum() - widths
        parent = np.repeat(nodes, widths)
        for name, blank in _TEST.items():
            setattr(self, name, np.append(getattr(self, name), np.full(len(parent), blank)))
        self.parent, self.depth = np.append(self.parent, parent), np.append(self.depth, self.depth[parent] + 1)
        self.stats = np.concatenate([self.stats, np.zeros((len(parent), self.stats.shape[1]))])

    def make_leaves(self, nodes: np.ndarray) -> None:
        for name, blank in _TEST.items():
            getattr(self, name)[nodes] = blank

    def replace(self, nodes: np.ndarray, others: np.ndarray) -> None:
        """Gives ``nodes`` the tests and the children of ``others``."""
        for name in _TEST:
            getattr(self, name)[nodes] = getattr(self, name)[others]
        self.parent[self.children(nodes)] = np.repeat(nodes, self.width[nodes])

    def regroup(self, node: int, groups: list[list[int]]) -> np.ndarray:
        """Makes one branch of each group of a node's branches, and returns the new number of each old one.

        The groups are in the order of their first members, and one with several members has only leaves.
        """
        number, first = np.zeros(self.width[node], np.intp), self.first[node]
        for branch, members in enumerate(groups):
            number[members] = branch
            self.stats[first + branch] = self.stats[first + np.array(members)].sum(axis=0)
        self.replace(first + np.arange(len(groups)), first + np.array([members[0] for members in groups]))
        self.width[node] = len(groups)
        return number

    def children(self, nodes: np.ndarray) -> np.ndarray:
        return ranges(self.first[nodes], self.width[nodes])

    def levels(self, nodes: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """``nodes`` or the root, then their children, and so on."""
        nodes = np.array([0]) if nodes is None else nodes
        while nodes.size:
            yield nodes
            nodes = self.children(nodes)

    def climb(self, nodes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """``nodes``, then their parents, and so on, each with the position of the node that it started from."""
        source = np.arange(len(nodes))
        while nodes.size:
            yield nodes, source
            nodes, source = self.parent[nodes[nodes > 0]], source[nodes > 0]

    def child_sums(self, nodes: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """For each of ``nodes``, the sum of ``amounts`` over its children."""
        owner = np.repeat(np.arange(len(nodes)), self.width[nodes])
        return np.bincount(owner, amounts[self.children(nodes)], len(nodes))

    def reachable(self) -> np.ndarray:
        """The nodes in use, breadth first."""
        return np.concatenate(list(self.levels()))

    def leaf_sums(self, amounts: np.ndarray) -> np.ndarray:
        """For each node, the sum of ``amounts`` over the leaves of its subtree."""
        sums = amounts.astype(np.float64)
        sums[self.width > 0] = 0
        for nodes in reversed(list(self.levels())[1:]):
            np.add.at(sums, self.parent[nodes], sums[nodes])
        return sums

    def route(self, cases: Cases, shares: np.ndarray | None = None) -> Cases:
        """Sends cases all the way to the leaves."""
        arrived = []
        while (inner := self.width[cases.nodes] > 0).any():
            arrived.append(cases.where(~inner))
            cases = self.descend(cases.where(inner), shares)
        return Cases.joined([*arrived, cases])

    def descend(self, cases: Cases, shares: np.ndarray | None = None) -> Cases:
        """Sends cases one level down. Forks follow each node's ``shares``, or else the cases with known values."""
        nodes = cases.nodes
        x = self.values.take(self.column[nodes] * self.values.shape[1] + cases.rows)
        branch = (x > self.cut[nodes]).astype(np.intp)
        absent = np.isnan(x)
        if self.branches.size:
            table = self.table[nodes]
            listed = np.flatnonzero((table != NONE) & ~absent)
            branch[listed] = self.branches[table[listed] + x[listed].astype(np.intp)]
        branch[absent] = self.missing[nodes[absent]]
        forks = branch == FORK
        moved = cases.at(self.first[nodes] + branch).where(~forks)
        if len(moved) == len(cases):
            return moved
        shares = np.bincount(moved.nodes, moved.weights, len(self)) if shares is None else shares
        return Cases.joined([moved, self._fork(cases.where(forks), shares)])

    def _fork(self, cases: Cases, shares: np.ndarray) -> Cases:
        nodes, at = np.unique(cases.nodes, return_inverse=True)
        children, owner = self.children(nodes), np.repeat(np.arange(len(nodes)), self.width[nodes])
        # Without any known value, the branches are equal.
        share = shares[children] + (np.bincount(owner, shares[children]) == 0)[owner]
        children, owner, share = children[share > 0], owner[share > 0], share[share > 0]
        share = share / np.bincount(owner, share)[owner]
        counts = np.bincount(owner)
        starts = counts.cumsum() - counts
        if counts[at].sum() > max(MAX_CASES, 8 * self.values.shape[1]):
            # Each case goes whole down one branch, and the golden ratio spreads them in proportion to the shares.
            drawn = np.searchsorted(share.cumsum(), at + np.arange(len(at)) * (5**0.5 - 1) / 2 % 1)
            return cases.at(children[drawn.clip(starts[at], (starts + counts - 1)[at])])
        taken = ranges(starts[at], counts[at])
        return Cases(cases.rows.repeat(counts[at]), cases.weights.repeat(counts[at]) * share[taken], children[taken])
