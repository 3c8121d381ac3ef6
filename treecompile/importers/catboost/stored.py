"""What a CatBoost file holds, whichever form it has."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...model import NONE, Tree
from ..building import require

# The kinds of counter, in the order in which a .cbm file numbers them.
KINDS = ("Borders", "Buckets", "BinarizedTargetMeanValue", "FloatTargetMeanValue", "Counter", "FeatureFreq")
# The key of an empty slot in a table of counts.
NO_KEY = 2**64 - 1


@dataclass(frozen=True)
class Column:
    """``position`` counts all columns. The other records number the numeric and the categorical ones apart."""

    position: int
    name: str


@dataclass(frozen=True)
class Numeric(Column):
    borders: np.ndarray
    nan_is_above: bool


@dataclass(frozen=True)
class Combination:
    """The key of a counter: some categorical columns, then some tests, each of which adds one bit."""

    columns: tuple[int, ...]
    # Pairs of a numeric column and a border, and of a categorical column and a hash.
    above: tuple[tuple[int, float], ...]
    equals: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Counts:
    """What training saw for each value of a combination, by the 64-bit hash of that value."""

    combination: Combination
    kind: str
    keys: np.ndarray
    # Shape (keys, classes). A mean has a sum and a count, and a frequency has one count and the `denominator`.
    counts: np.ndarray
    denominator: int


@dataclass(frozen=True)
class Counter:
    """A number that is computed from `Counts`, which CatBoost calls a CTR."""

    counts: Counts
    target_border: int
    prior_count: float
    prior_total: float
    shift: float
    scale: float
    borders: np.ndarray


@dataclass(frozen=True)
class Stored:
    """The trees' ``feature`` numbers a test: first each numeric border, then `one_hot`, then each counter's borders."""

    numeric: dict[int, Numeric]
    categorical: dict[int, Column]
    # Pairs of a categorical column and a hash.
    one_hot: list[tuple[int, int]]
    counters: list[Counter]
    trees: list[Tree]
    scale: float
    bias: list[float]
    # Its `params`, `class_params` and `binclass_probability_threshold`.
    info: dict[str, Any]
    # The names of categories, if the file was saved with them.
    names: list[str] = field(default_factory=list)


def symmetric_tree(tests: np.ndarray, values: np.ndarray, weights: np.ndarray) -> Tree:
    """A tree with one test a level. Test ``d`` sets bit ``d`` of the leaf's number, so the last one is the root."""
    n_splits = 2 ** min(len(tests), 32) - 1
    require(len(values) == n_splits + 1, "a tree has the wrong number of leaves")
    left = np.append(2 * np.arange(n_splits) + 1, np.full(n_splits + 1, NONE))
    levels = [weights if len(weights) == len(values) else np.full(len(values), np.nan)]
    for _ in tests:
        levels.append(levels[-1][0::2] + levels[-1][1::2])
    return Tree(
        left=left,
        right=left + 1,
        feature=np.append(np.repeat(tests[::-1], 2 ** np.arange(len(tests))), left[n_splits:]),
        cut=0,
        missing=0,
        value=np.concatenate([np.full((n_splits, values.shape[1]), np.nan), values]),
        id=np.roll(np.arange(len(left)), n_splits),
        weight=np.concatenate(levels[::-1]),
    )


def linked_tree(tests: np.ndarray, children: np.ndarray, values: np.ndarray, weights: np.ndarray) -> Tree:
    """Any other tree. ``children`` has a pair for each split, where ``~n`` is the leaf with the number ``n``."""
    n_splits, leaves = len(tests), np.full(len(values), NONE)
    nodes = np.where(children < 0, n_splits + ~children, children)
    weight = np.append(np.zeros(n_splits), weights if len(weights) == len(values) else np.full(len(values), np.nan))
    # A split comes before its children.
    for split, (left, right) in reversed(list(enumerate(nodes.tolist()))):
        weight[split] = weight[left] + weight[right]
    return Tree(
        left=np.append(nodes[:, 0], leaves),
        right=np.append(nodes[:, 1], leaves),
        feature=np.append(tests, leaves),
        cut=0,
        missing=0,
        value=np.concatenate([np.full((n_splits, values.shape[1]), np.nan), values]),
        id=np.roll(np.arange(len(weight)), n_splits),
        weight=weight,
    )
