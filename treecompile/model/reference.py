"""The NumPy reference: the meaning of a model, which every target must reproduce."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .features import ByType
from .floats import Floats
from .limits import MAX_CODES
from .nodes import NONE, Ints, Missing
from .schema import Input
from .scoring import Output

if TYPE_CHECKING:
    from .model import Model
    from .rows import Rows

# Rows are walked in batches of about this many (row, tree) pairs, whose arrays stay in the cache.
_PAIRS = 2**16


def feature_values(model: Model, rows: Rows, wanted: Ints | None = None) -> Floats:
    """Shape (features, rows). With ``wanted``, only those features and their sources are filled in."""
    needed = np.ones(len(model.definitions), bool) if wanted is None else with_sources(model, wanted)
    values = np.empty((len(needed), len(rows)))
    with np.errstate(all="ignore"):
        for number in np.flatnonzero(needed).tolist():
            match model.definitions[number]:
                case Input() as column:
                    values[number] = column.feature_values(rows.column(number))
                case ByType() as choice:
                    values[number] = values[choice.choose(rows.dtypes)]
                case feature:
                    values[number] = feature.compute(*(values[source] for source in feature.sources))
    return values


def with_sources(model: Model, features: Ints) -> NDArray[np.bool_]:
    """Marks the given features, and all that they are computed from."""
    marked = np.zeros(len(model.definitions), bool)
    marked[features[features != NONE]] = True
    for number in reversed(range(model.n_inputs, len(marked))):
        if marked[number]:
            marked[list(model.features[number - model.n_inputs].sources)] = True
    return marked


def used_features(model: Model) -> Ints:
    """The features that a node tests or a leaf returns."""
    forest = model.forest
    named = forest.feature if forest.formula is None else np.append(forest.feature, forest.formula)
    return np.flatnonzero(np.bincount(named + 1)[1:])


class Reference:
    """Walks rows down all the trees of a model at once, one level at a time."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.forest = model.forest

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        if output == "leaves":
            return np.concatenate([self.forest.id[self.stops(values)] for values in self.batches(rows)])
        totals = np.concatenate([self.totals(values) for values in self.batches(rows)])
        return self.model.scoring.finish(output, totals)

    def batches(self, rows: Rows) -> Iterator[Floats]:
        """The `feature_values` of consecutive rows, in batches of a size that suits `stops`."""
        size = max(16, _PAIRS // (self.forest.n_trees * (1 + self.forest.width // 8)))
        for part in rows.parts(max(size, 2**22 // len(self.model.definitions))):
            values = feature_values(self.model, part, self._used)
            yield from (values[:, start : start + size] for start in range(0, len(part), size))

    def stops(self, values: Floats) -> Ints:
        """Shape (rows, trees): the leaf that each row reaches, or the node where it forks."""
        count, n_trees = values.shape[1], self.forest.n_trees
        nodes = self._descend(values, np.repeat(np.arange(count), n_trees), np.tile(self.forest.root, count))
        return nodes.reshape(count, n_trees)

    def goes_left(self, nodes: Ints, x: Floats) -> NDArray[np.bool_]:
        """The test of each node on the value of its feature."""
        forest = self.forest
        left = x <= forest.cut[nodes]
        if forest.sets:
            tested = np.flatnonzero(forest.set[nodes] != NONE)
            keys = _member_key(forest.set[nodes[tested]], np.nan_to_num(x[tested]).astype(np.int64))
            left[tested] = self._members[np.searchsorted(self._members, keys)] == keys
        absent = np.flatnonzero(np.isnan(x))
        left[absent] = forest.missing[nodes[absent]] == Missing.LEFT
        return left

    @cached_property
    def _used(self) -> Ints:
        return used_features(self.model)

    @cached_property
    def _members(self) -> Ints:
        """The ascending keys of all sets' members, and a last one that no search passes."""
        keys = [_member_key(np.array(number), codes) for number, codes in enumerate(self.forest.sets)]
        return np.concatenate([*keys, [np.iinfo(np.int64).max]])

    def _descend(self, values: Floats, rows: Ints, nodes: Ints) -> Ints:
        forest = self.forest
        nodes = nodes.astype(np.intp)
        walking = np.flatnonzero(~forest.is_leaf[nodes])
        while walking.size:
            at = nodes[walking]
            x = values[forest.feature[at], rows[walking]]
            if forest.has_forks:
                moves = ~np.isnan(x) | (forest.missing[at] != Missing.BOTH)
                walking, at, x = walking[moves], at[moves], x[moves]
            nodes[walking] = at = forest.left[at] + ~self.goes_left(at, x)
            walking = walking[~forest.is_leaf[at]]
        return nodes

    def totals(self, values: Floats) -> np.ndarray:
        """Shape (rows, totals)."""
        forest, scoring = self.forest, self.model.scoring
        stops = self.stops(values)
        rows = np.repeat(np.arange(len(stops)), forest.n_trees)
        leaves = self.node_values(values, rows, stops.ravel()).reshape(*stops.shape, forest.width)
        if scoring.median_weights is not None:
            return _weighted_median(leaves[:, :, 0], np.array(scoring.median_weights))
        totals = np.tile(np.array(scoring.start, scoring.dtype), (len(stops), 1))
        # Consecutive trees with the same outputs could be added at once, but `sum` does not keep their order.
        for start, trees in self._runs:
            part = totals[:, start : start + forest.width]
            terms = np.concatenate([part[:, None], leaves[:, trees]], axis=1, dtype=scoring.dtype)
            with np.errstate(all="ignore"):
                part[:] = terms.cumsum(axis=1)[:, -1]
        return totals

    @cached_property
    def _runs(self) -> list[tuple[int, Ints]]:
        """Groups of trees that feed the same scores, in an order that keeps each score's order of addition."""
        output = self.forest.output
        starts = np.unique(output)
        if (np.diff(starts) < self.forest.width).any():
            return [(start, np.array([tree])) for tree, start in enumerate(output)]
        return [(start, np.flatnonzero(output == start)) for start in starts]

    def node_values(self, values: Floats, rows: Ints, nodes: Ints) -> Floats:
        """The value of each node for its row. A fork mixes its branches, which may fork again."""
        forest = self.forest
        rounds = [(nodes, self._leaf_values(values, rows, nodes))]
        while forest.has_forks and (forks := ~forest.is_leaf[nodes]).any():
            rows = np.repeat(rows[forks], 2)
            nodes = self._descend(values, rows, (forest.left[nodes[forks], None] + [0, 1]).ravel())
            rounds.append((nodes, self._leaf_values(values, rows, nodes)))
        _, branches = rounds.pop()
        for nodes, mixed in reversed(rounds):
            assert forest.left_share is not None
            forks = ~forest.is_leaf[nodes]
            share = forest.left_share[nodes[forks], None]
            mixed[forks] = share * branches[0::2] + (1 - share) * branches[1::2]
            branches = mixed
        return branches

    def _leaf_values(self, values: Floats, rows: Ints, nodes: Ints) -> Floats:
        leaves = self.forest.value[nodes]
        if self.forest.formula is not None:
            computed = np.flatnonzero(self.forest.formula[nodes] != NONE)
            formula, row = self.forest.formula[nodes[computed]], rows[computed]
            complete = ~np.isnan(values[self._formula_sources[formula], row[:, None]]).any(axis=1)
            leaves[computed[complete], 0] = values[formula[complete], row[complete]]
        return leaves

    @cached_property
    def _formula_sources(self) -> Ints:
        """Each feature's sources, repeated to one length."""
        sources = [(0,)] * self.model.n_inputs + [feature.sources for feature in self.model.features]
        longest = max(map(len, sources))
        return np.array([np.resize(numbers, longest) for numbers in sources])


def _member_key(set_number: Ints, codes: Ints) -> Ints:
    return set_number.astype(np.int64) * (2 * MAX_CODES) + codes


def _weighted_median(leaves: Floats, weights: Floats) -> Floats:
    order = leaves.argsort(axis=1, kind="stable")
    reached = weights[order].cumsum(axis=1)
    middle = (reached >= 0.5 * reached[:, -1:]).argmax(axis=1, keepdims=True)
    return np.take_along_axis(leaves, np.take_along_axis(order, middle, axis=1), axis=1)
