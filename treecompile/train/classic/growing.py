"""Grows a multiway tree, a whole level at a time. Each algorithm supplies the choice of tests."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .multiway import Cases, MultiwayTree
from .sample import Sample

# A level is searched in parts whose tables of one column hold about this many numbers.
_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Level:
    """Some ``nodes`` of a tree, with their stats. The ``nodes`` of its cases are positions among those."""

    sample: Sample
    nodes: np.ndarray
    stats: np.ndarray
    cases: Cases

    @classmethod
    def of(cls, sample: Sample, cases: Cases) -> "Level":
        nodes, position = compact(cases.nodes, cases.nodes.max(initial=0) + 1)
        return cls(sample, nodes, sample.stats(cases.rows, cases.weights, position, len(nodes)), cases.at(position))

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def weight(self) -> np.ndarray:
        return self.sample.weight_of(self.stats)

    def where(self, mask: np.ndarray) -> "Level":
        cases = self.cases.where(mask[self.cases.nodes])
        return Level(self.sample, self.nodes[mask], self.stats[mask], cases.at((mask.cumsum() - 1)[cases.nodes]))

    def parts(self) -> Iterator["Level"]:
        part = np.arange(len(self)) // (1 + _CELLS // (self.sample.n_stats * (self.sample.n_codes.max() + 1)))
        return (self.where(part == number) for number in np.unique(part))

    def codes(self, column: int) -> np.ndarray:
        """Each case's entry in `Sample.coded`."""
        return self.sample.coded[column][1][self.cases.rows]

    def tables(self, column: int) -> np.ndarray:
        """Shape (nodes, codes + 1, stats), for a column of codes. The last row is for missing values."""
        size, cases = self.sample.n_codes[column] + 1, self.cases
        stats = self.sample.stats(cases.rows, cases.weights, cases.nodes * size + self.codes(column), len(self) * size)
        return stats.reshape(len(self), size, -1)


@dataclass
class Grower(ABC):
    sample: Sample
    max_depth: int | None

    @abstractmethod
    def may_split(self, level: Level) -> np.ndarray:
        """Marks the nodes that are worth a search."""

    @abstractmethod
    def set_tests(self, tree: MultiwayTree, level: Level) -> None:
        """Sets the test of each node that is to be split."""

    def grow(self, weights: np.ndarray) -> MultiwayTree:
        tree = MultiwayTree(self.sample.values, self.sample.n_stats)
        self.extend(tree, Cases.at_root(weights))
        return tree

    def extend(self, tree: MultiwayTree, cases: Cases) -> None:
        """Grows the leaves that hold ``cases``."""
        while cases:
            level = Level.of(self.sample, cases)
            tree.stats[level.nodes] = level.stats
            shallow = tree.depth[level.nodes] < (np.inf if self.max_depth is None else self.max_depth)
            for part in level.where(shallow & self.may_split(level)).parts():
                self.set_tests(tree, part)
            tree.sprout(level.nodes[tree.width[level.nodes] > 0])
            cases = tree.descend(cases.where(tree.width[cases.nodes] > 0))


def compact(keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ``keys``, which are below ``size``, and the position of each key among them."""
    if size > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(size, bool)
    present[keys] = True
    distinct, position = np.flatnonzero(present), np.empty(size, np.intp)
    position[distinct] = np.arange(len(distinct))
    return distinct, position[keys]
