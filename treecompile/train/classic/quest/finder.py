"""QUEST's splits: significance tests choose the column, and only then is a cut sought."""

import numpy as np

from ....model import Missing
from ...data import Data
from ...impurity import TINY
from ...level import UNSEEN, Level, Splits
from ...runs import Runs
from ..growing import compact
from ..sample import moments
from ..significance import anova, chi_squared_tail
from .discriminant import discriminant_cuts

# Logarithms of p-values that are this close tie, and the first column wins.
_TIE = 1e-9


class QuestFinder:
    def __init__(self, data: Data, alpha: float, min_weight: float) -> None:
        self.data, self.alpha, self.min_weight = data, alpha, min_weight
        self.y, self.n_classes = np.ascontiguousarray(data.y[:, 0]), len(data.classes[0])

    def values(self, level: Level, features: np.ndarray) -> np.ndarray:
        return self.data.values[level.runs.spread(features), level.rows]

    def find(self, level: Level) -> Splits:
        large = np.flatnonzero(level.weight >= self.min_weight)
        if not large.size:
            return Splits.joined([])
        level = level.take(large)
        columns, found = self._choose(level), []
        for column in np.unique(columns[columns >= 0]).tolist():
            nodes = np.flatnonzero(columns == column)
            threshold, missing, members = self._view(level.take(nodes), column).split()
            found.append(Splits(large[nodes], columns[nodes], threshold, missing, np.zeros(len(nodes)), members))
        splits = Splits.joined(found)
        return splits.take(splits.node.argsort())

    def _view(self, level: Level, column: int) -> "_Numbers | _Categories":
        if self.data.nominal[column]:
            return _Categories(
                *self._entries(level, column), level.runs, self.n_classes, self.data.n_categories[column]
            )
        return self._numbers(level, column)

    def _numbers(self, level: Level, column: int) -> "_Numbers":
        return _Numbers(*self._entries(level, column), level.runs, self.n_classes)

    def _entries(self, level: Level, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each entry's value, class and weight."""
        x = self.data.values[column].take(level.rows).astype(np.float64)
        return x, self.y.take(level.rows), level.weighted(np.ones(len(x)))

    def _choose(self, level: Level) -> np.ndarray:
        """Each node's column, or -1 if none can split it."""
        n_columns, numeric = self.data.n_columns, np.flatnonzero(~self.data.nominal)
        log_p = np.array([self._view(level, column).log_p() for column in range(n_columns)])
        columns = np.where(np.isinf(log_p).all(axis=0), -1, _first_least(log_p))
        # Where no means differ, variances may.
        unsure = np.flatnonzero(log_p.min(axis=0) >= np.log(self.alpha / n_columns))
        if unsure.size and numeric.size:
            part = level.take(unsure)
            spreads = np.array([self._numbers(part, column).spread_log_p() for column in numeric.tolist()])
            differ = spreads.min(axis=0) < np.log(self.alpha / (n_columns + len(numeric)))
            columns[unsure[differ]] = numeric[_first_least(spreads)[differ]]
        return columns


def _first_least(log_p: np.ndarray) -> np.ndarray:
    return (log_p <= log_p.min(axis=0) + _TIE).argmax(axis=0)


class _Numbers:
    """One column of numbers at each node. Missing values stay out of the tests, and then go where the mean goes."""

    def __init__(self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, runs: Runs, n_classes: int) -> None:
        self.low, self.high = np.fmin.reduceat(x, runs.starts), np.fmax.reduceat(x, runs.starts)
        # From each node's least value, so that squares keep their digits.
        self.x, absent = x - runs.spread(self.low), np.isnan(x)
        self.x[absent] = 0
        self.weights, self.cells, self.shape = weights * ~absent, runs.index * n_classes + y, (len(runs), n_classes, 3)
        self.moments = self._moments(self.x)
        self.can_split = (self.low < self.high) & (np.count_nonzero(self.moments[..., 0], axis=1) > 1)

    def log_p(self) -> np.ndarray:
        return np.where(self.can_split, anova(self.moments), np.inf)

    def spread_log_p(self) -> np.ndarray:
        """Levene's test, on the distances from the class means."""
        means = self.moments[..., 1] / np.maximum(self.moments[..., 0], TINY)
        return np.where(self.can_split, anova(self._moments(np.abs(self.x - means.take(self.cells)))), np.inf)

    def split(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        cuts = discriminant_cuts(self.moments, np.zeros_like(self.low), self.high - self.low)
        weight, total, _ = self.moments.sum(axis=1).T
        missing = np.where(total <= cuts * weight, Missing.LEFT, Missing.RIGHT)
        return np.minimum(self.low + cuts, np.nextafter(self.high, -np.inf)), missing, None

    def _moments(self, x: np.ndarray) -> np.ndarray:
        return moments(x, self.weights, self.cells, self.shape[0] * self.shape[1]).reshape(self.shape)


class _Categories:
    """The class weights of the categories that each node has. A missing value is one more category."""

    def __init__(
        self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, runs: Runs, n_classes: int, n_categories: int
    ) -> None:
        self.missing_code, size = n_categories, n_categories + 1
        keys, position = compact(
            runs.index * size + np.nan_to_num(x, nan=n_categories).astype(np.intp), len(runs) * size
        )
        self.runs, self.codes = Runs.of_equal(keys // size), keys % size
        # Shape (classes, the categories of each node in turn).
        self.counts = np.bincount(y * len(keys) + position, weights, n_classes * len(keys)).reshape(n_classes, -1)
        self.weights, self.class_weights = self.counts.sum(axis=0), self.runs.sum(self.counts)
        expected = self.runs.spread(self.class_weights / self.class_weights.sum(axis=0)) * self.weights
        self.residuals = (self.counts - expected) / np.sqrt(np.maximum(expected, TINY))

    def log_p(self) -> np.ndarray:
        freedom = (self.runs.sizes - 1) * (np.count_nonzero(self.class_weights, axis=0) - 1)
        statistic = self.runs.sum(np.square(self.residuals).sum(axis=0))
        return np.where(self.runs.sizes > 1, chi_squared_tail(statistic, freedom), np.inf)

    def split(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The lighter side goes left, so that every category that the node has not seen joins the heavier."""
        runs, scores = self.runs, self._scores()
        sums = np.stack([runs.sum(self.counts * scores**power).T for power in range(3)], axis=-1)
        low, high = np.minimum.reduceat(scores, runs.starts), np.maximum.reduceat(scores, runs.starts)
        left = scores <= runs.spread(discriminant_cuts(sums, low, high))
        # Categories that do not differ at all have equal scores, and the first stands alone.
        left &= runs.spread(low < high) | (runs.places() == 0)
        left ^= runs.spread(runs.sum(np.where(left, self.weights, -self.weights)) > 0)
        last = runs.stops - 1
        missing = np.select([self.codes[last] != self.missing_code, left[last]], [UNSEEN, Missing.LEFT], Missing.RIGHT)
        listed = left & (self.codes != self.missing_code)
        sets = np.split(self.codes[listed].astype(np.int32), listed.cumsum()[last[:-1]])
        return np.full(len(runs), np.nan), missing, np.fromiter(sets, object, len(sets))

    def _scores(self) -> np.ndarray:
        """Each category's largest discriminant coordinate, which is its place on the first correspondence axis."""
        products = np.stack([self.runs.sum(self.residuals * row).T for row in self.residuals], axis=1)
        axes = np.linalg.eigh(products)[1][:, :, -1]
        # An eigenvector's sign is arbitrary, and rounding must not part categories with the same mix of classes.
        axes *= np.sign(np.take_along_axis(axes, (np.abs(axes) > 1e-6).argmax(axis=1)[:, None], axis=1))
        return ((self.runs.spread(axes.T) * self.residuals).sum(axis=0) / np.sqrt(self.weights)).round(12)
