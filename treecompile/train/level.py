"""What the grower and a split finder tell each other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from .runs import Runs

if TYPE_CHECKING:
    from .criteria import Criterion

# In place of a side for missing values, at a node that had none. They then follow most of its rows.
UNSEEN = -1


@dataclass(frozen=True, eq=False)
class Limits:
    """When a node may split, with the meanings of scikit-learn's parameters. Numbers of rows are whole."""

    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0.0
    min_weight_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    min_impurity_split: float = 0.0
    max_leaf_nodes: int | None = None
    leaf_wise: bool = False
    # For each feature, 1 if the last value of a node must not fall as the feature rises, -1 if it must not rise, or 0.
    monotonic: np.ndarray | None = None


@dataclass(eq=False)
class Level:
    """Nodes of one depth, from one tree or several. Each has a run of entries, and an entry is a row with a weight."""

    criterion: Criterion
    limits: Limits
    runs: Runs
    # The rows and the weights of all entries, or None if each weighs 1. Integers are quicker than floats.
    store: tuple[np.ndarray, np.ndarray | None]
    # Where each node's entries start in `store`, unless it holds just these. They are copied only on demand.
    places: np.ndarray | None
    # The rest have the nodes along their last axis. Ids count breadth first, so siblings differ by one.
    id: np.ndarray
    parent: np.ndarray
    tree: np.ndarray
    seed: np.ndarray
    root_weight: np.ndarray
    weight: np.ndarray
    value: np.ndarray
    impurity: np.ndarray
    # Shape (2, nodes): the least and the greatest value that monotonic constraints allow.
    bounds: np.ndarray | None = None
    # The level before its leaves were set aside: all the left children, then all the right ones.
    whole: Level | None = None

    def __len__(self) -> int:
        return len(self.id)

    @property
    def rows(self) -> np.ndarray:
        return self._entries()[0]

    @property
    def row_weight(self) -> np.ndarray | None:
        return self._entries()[1]

    @property
    def is_weighted(self) -> bool:
        return self.store[1] is not None

    @property
    def min_leaf_weight(self) -> np.ndarray | None:
        limits = self.limits
        if not (limits.min_weight_fraction_leaf or limits.min_weight_leaf):
            return None
        return np.maximum(limits.min_weight_fraction_leaf * self.root_weight, limits.min_weight_leaf)

    def weighted(self, values: np.ndarray) -> np.ndarray:
        return values if self.row_weight is None else values * self.row_weight

    def take(self, nodes: np.ndarray) -> Level:
        return self._with(nodes, self.store, (self.runs.starts if self.places is None else self.places)[nodes])

    def parts(self, cost: np.ndarray, budget: int) -> Iterator[tuple[int, Level]]:
        """Stretches of nodes, each with its first node. One of several nodes costs under twice the budget."""
        spent = cost.cumsum()
        if spent[-1] <= budget:
            yield 0, self
            return
        alone = cost > budget
        breaks = np.flatnonzero((np.diff(spent // budget) > 0) | alone[:-1]) + 1
        for start, stop in pairwise([0, *breaks.tolist(), len(self)]):
            nodes, entries = slice(start, stop), slice(self.runs.starts[start], self.runs.stops[stop - 1])
            rows, weight = self._entries()
            yield start, self._with(nodes, (rows[entries], None if weight is None else weight[entries]), None)

    def _entries(self) -> tuple[np.ndarray, np.ndarray | None]:
        if self.places is not None:
            (rows, weight), fill = self.store, partial(self.runs.filled_from, starts=self.places)
            self.store, self.places = (fill(rows), None if weight is None else fill(weight)), None
        return self.store

    def _with(self, nodes: Any, store: tuple[np.ndarray, np.ndarray | None], places: np.ndarray | None) -> Level:
        return Level(
            self.criterion,
            self.limits,
            Runs(self.runs.sizes[nodes]),
            store,
            places,
            self.id[nodes],
            self.parent[nodes],
            self.tree[nodes],
            self.seed[nodes],
            self.root_weight[nodes],
            self.weight[nodes],
            self.value[:, nodes],
            self.impurity[nodes],
            None if self.bounds is None else self.bounds[:, nodes],
        )


@dataclass(eq=False)
class Splits:
    """A split for some of a level's nodes. A row goes left if its float32 value is at most the threshold."""

    node: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    # `Missing.LEFT`, `Missing.RIGHT` or `UNSEEN`.
    missing: np.ndarray
    # The fall in weight times impurity.
    gain: np.ndarray
    # Objects: the ascending codes that go left where the threshold is NaN, and None elsewhere.
    members: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.node)

    @classmethod
    def joined(cls, parts: Sequence[Splits]) -> Splits:
        if len(parts) == 1:
            return parts[0]
        if not parts:
            whole, real = np.empty(0, np.intp), np.empty(0)
            return cls(whole, whole, real, whole, real)
        names = ("node", "feature", "threshold", "missing", "gain")
        joined = cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
        if any(part.members is not None for part in parts):
            members = [np.empty(len(part), object) if part.members is None else part.members for part in parts]
            joined.members = np.concatenate(members)
        return joined

    def take(self, chosen: np.ndarray) -> Splits:
        return Splits(*(None if array is None else array[chosen] for array in vars(self).values()))  # type: ignore[arg-type]


class Finder(Protocol):
    def find(self, level: Level) -> Splits:
        """The split of each node that has one, in the order of the nodes."""

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        """The float32 value at each entry of the one feature that is given for its node."""
