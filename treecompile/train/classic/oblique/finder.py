"""Finds splits on linear combinations, and keeps those that clearly beat the best split on one column."""

from dataclasses import dataclass, replace

import numpy as np

from ....model import Input, Schema
from ....model.features import Feature, Fill, Linear
from ...data import Data
from ...impurity import TINY
from ...level import Level, Splits
from ...search import DenseFinder
from .directions import Directions

# A combination has a term for at most every so many cases of its node.
_CASES_PER_TERM = 5
# A simpler combination drops the terms that, in standard deviations, weigh under this part of the heaviest.
_SLIGHT = 0.1
# A simpler split is preferred while it leaves at most this much more impurity.
_LENIENCY = 1.01


@dataclass(frozen=True)
class _Candidate:
    """A combination and its best cut for each node. Its gain is -inf where it has none."""

    # Shape (terms, nodes), in standard deviations.
    direction: np.ndarray
    projection: np.ndarray
    gain: np.ndarray
    threshold: np.ndarray
    missing: np.ndarray


class ObliqueFinder:
    """Its ``features`` are numbered after the inputs: a fill for each column with gaps, and then the combinations."""

    def __init__(self, data: Data, max_terms: int) -> None:
        self.data, self.axis_finder = data, DenseFinder(data)
        self.numeric = np.flatnonzero(data.n_categories == 0)
        self.n_terms = min(max_terms, len(self.numeric))
        self.features: list[Feature] = []
        # For each numeric column: its values without gaps, and the feature that has those.
        self.filled, self.source = data.values[self.numeric].astype(np.float64), self.numeric.copy()
        for at in np.flatnonzero(np.isnan(self.filled).any(axis=1)).tolist():
            absent = np.isnan(self.filled[at])
            weights = data.weight * ~absent
            self.filled[at, absent] = mean = np.nan_to_num(self.filled[at]) @ weights / max(weights.sum(), TINY)
            self.source[at] = self._add(Fill(int(self.numeric[at]), float(mean)))
        y = data.y.T
        self.targets = np.arange(len(data.classes[0]))[:, None] == y if data.classes else y
        # Each row's value of the combination that was last chosen for its node.
        self.projection = np.zeros(data.n_rows, np.float32)

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        combined = features >= self.data.n_columns
        plain = self.axis_finder.values(level, np.where(combined, 0, features))
        return np.where(level.runs.spread(combined), self.projection.take(level.rows), plain)

    def find(self, level: Level) -> Splits:
        splits = self.axis_finder.find(level)
        searched = np.flatnonzero(level.weight[splits.node] >= 2 * _CASES_PER_TERM)
        if self.n_terms < 2 or not searched.size:
            return splits
        level = level.take(splits.node[searched])
        search = _Search(self, level)
        candidates = search.candidates()
        mass = level.weight * level.impurity
        remaining = (mass - [splits.gain[searched], *(candidate.gain for candidate in candidates)]).clip(min=0)
        chosen = (remaining <= _LENIENCY * remaining.min(axis=0) + 1e-9 * mass).argmax(axis=0)
        for number, candidate in enumerate(candidates, 1):
            nodes = np.flatnonzero(chosen == number)
            at, entries = searched[nodes], level.runs.spread(chosen == number)
            self.projection[level.rows[entries]] = candidate.projection[entries]
            splits.feature[at] = [self._add(search.combination(candidate, node)) for node in nodes.tolist()]
            for name in ("gain", "threshold", "missing"):
                getattr(splits, name)[at] = getattr(candidate, name)[nodes]
            if splits.members is not None:
                splits.members[at] = None
        return splits

    def _add(self, feature: Feature) -> int:
        self.features.append(feature)
        return self.data.n_columns + len(self.features) - 1


class _Search:
    """Combinations of the columns that, at each node of a level, vary the most with the target."""

    def __init__(self, finder: ObliqueFinder, level: Level) -> None:
        self.finder, self.level, runs = finder, level, level.runs
        self.weights = level.weighted(np.ones(len(level.rows)))
        targets = finder.targets.take(level.rows, axis=1)
        self.targets = targets - runs.spread(self._mean(targets))
        x = finder.filled.take(level.rows, axis=1)
        varies = np.minimum.reduceat(x, runs.starts, axis=1) < np.maximum.reduceat(x, runs.starts, axis=1)
        centre = self._mean(x)
        x -= runs.spread(centre)
        scale = varies / np.sqrt(np.maximum(self._mean(x * x), TINY))
        covariances = np.stack([self._mean(x * target) * scale for target in self.targets], axis=-1)
        # Shape (terms, nodes), like the arrays that follow.
        self.columns = np.argsort(-np.square(covariances).sum(axis=-1) - varies, axis=0, kind="stable")[
            : finder.n_terms
        ]
        nodes, afforded = np.arange(len(level)), np.arange(1, finder.n_terms + 1)[:, None] * _CASES_PER_TERM
        self.centre, self.scale = centre[self.columns, nodes], scale[self.columns, nodes] * (afforded <= level.weight)
        self.covariances = (covariances[self.columns, nodes] * (self.scale > 0)[..., None]).swapaxes(0, 1)
        self.x = np.take_along_axis(x, runs.spread(self.columns), axis=0) * runs.spread(self.scale)

    def candidates(self) -> list[_Candidate]:
        """The simplest first. The discriminant finds two sides, and logistic regression then turns the plane."""
        directions = Directions(self.x, self.weights, self.level.runs)
        seed = self._cut(directions.discriminant(self.covariances))
        leanings = self._leanings(seed)
        turned = self._cut(directions.separating(leanings, self.scale > 0))
        sizes = np.abs(np.where(turned.gain > seed.gain, turned.direction, seed.direction))
        pared = self._cut(directions.separating(leanings, sizes > _SLIGHT * sizes.max(axis=0)))
        return [pared, turned, seed]

    def combination(self, candidate: _Candidate, node: int) -> Linear:
        weights = candidate.direction[:, node] * self.scale[:, node]
        terms = np.flatnonzero(weights)
        terms = terms[self.columns[terms, node].argsort()]
        sources = self.finder.source[self.columns[terms, node]]
        intercept, sizes = float(-weights @ self.centre[:, node]), np.abs(candidate.direction[terms, node])
        return Linear(tuple(sources.tolist()), tuple(weights[terms].tolist()), intercept, sizes=tuple(sizes.tolist()))

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return self.level.runs.sum(self.level.weighted(values)) / self.level.weight

    def _cut(self, direction: np.ndarray) -> _Candidate:
        level, data = self.level, self.finder.data
        heaviest = direction[np.abs(direction).argmax(axis=0), np.arange(len(level))]
        direction = direction / np.where(heaviest == 0, 1, heaviest)
        projection = np.einsum("te,te->e", level.runs.spread(direction), self.x).astype(np.float32)
        values = np.zeros((1, data.n_rows), np.float32)
        values[0, level.rows] = projection
        alone = replace(data, schema=Schema((Input("projection"),)), values=values, ordered=np.zeros(1, bool))
        splits = DenseFinder(alone).find(level)
        gain, threshold, missing = np.full(len(level), -np.inf), np.zeros(len(level)), np.zeros(len(level), np.int8)
        gain[splits.node], threshold[splits.node], missing[splits.node] = splits.gain, splits.threshold, splits.missing
        return _Candidate(direction, projection, gain, threshold, missing)

    def _leanings(self, candidate: _Candidate) -> np.ndarray:
        """How much nearer each entry's target is to the mean of the right side than to that of the left."""
        runs = self.level.runs
        right = candidate.projection > runs.spread(candidate.threshold)
        left_mean, right_mean = (
            self._mean(self.targets * side) / np.maximum(self._mean(side * 1.0), TINY) for side in (~right, right)
        )
        middle = runs.spread((left_mean + right_mean) / 2)
        return (runs.spread(right_mean - left_mean) * (self.targets - middle)).sum(axis=0)
