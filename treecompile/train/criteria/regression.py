"""The criteria of regression trees."""

import numpy as np
from scipy.special import kl_div

from ..data import Data
from ..level import Level
from ..medians import range_medians, run_quantiles
from ..sides import Sides
from .base import Criterion, variance_between


class _Regression(Criterion):
    def __init__(self, data: Data) -> None:
        self.y = np.ascontiguousarray(data.y.T)
        self.scale = 1 / len(self.y)

    @property
    def n_orders(self) -> int:
        return len(self.y)

    def terms(self, level: Level) -> np.ndarray:
        return level.weighted(self.y.take(level.rows, axis=1) - level.runs.spread(level.value))

    def _means(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """The nodes' means, and the entries' deviations. Measured from one of them, equal targets give exactly 0."""
        y = self.y.take(level.rows, axis=1)
        first = y.take(level.runs.starts, axis=1)
        y -= level.runs.spread(first)
        offset = level.runs.sum(level.weighted(y)) / level.weight
        y -= level.runs.spread(offset)
        return first + offset, y

    def _mean_loss(self, level: Level, losses: np.ndarray) -> np.ndarray:
        return level.runs.sum(level.weighted(losses)).sum(axis=0) * self.scale / level.weight


class SquaredError(_Regression):
    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        means, deviations = self._means(level)
        return means, self._mean_loss(level, np.square(deviations, out=deviations))

    def gains(self, sides: Sides) -> np.ndarray:
        return variance_between(sides, sides.left(), self.scale)

    def side_values(self, sides: Sides) -> tuple[np.ndarray, np.ndarray]:
        mean = sides.spread(sides.level.value[-1])
        left, right = super().side_values(sides)
        return mean + left, mean + right


class Poisson(_Regression):
    def __init__(self, data: Data) -> None:
        if (data.y < 0).any():
            raise ValueError("Some value(s) of y are negative which is not allowed for Poisson regression.")
        if not (data.weight @ data.y).all():
            raise ValueError("Sum of y is not positive which is necessary for Poisson regression.")
        super().__init__(data)

    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        means, y = self._means(level)[0], self.y.take(level.rows, axis=1)
        return means, self._mean_loss(level, self.loss(y, level.runs.spread(means)))

    @staticmethod
    def loss(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return kl_div(y, predicted)

    def terms(self, level: Level) -> np.ndarray:
        return level.weighted(self.y.take(level.rows, axis=1))

    def gains(self, sides: Sides) -> np.ndarray:
        left, right, mean = sides.left(), sides.right(), sides.spread(sides.level.value)
        # A side without events would predict 0, which no later count could come from.
        possible = (np.minimum(left, right) > 0).all(axis=0)
        with np.errstate(all="ignore"):
            left *= np.log(left / (sides.left_weight * mean))
            left += right * np.log(right / (sides.right_weight * mean))
        return np.where(possible, np.maximum(left.sum(axis=0) * self.scale, 0), -1)


class AbsoluteError(_Regression):
    additive = False

    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        y = self.y.take(level.rows, axis=1)
        medians = np.array([run_quantiles(output, level.row_weight, level.runs) for output in y])
        return medians, self._mean_loss(level, self.loss(y, level.runs.spread(medians)))

    @staticmethod
    def loss(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return np.abs(y - predicted)

    def gains(self, sides: Sides) -> np.ndarray:
        level = sides.level
        losses = sum(self._medians(sides, output)[1].sum(axis=0) for output in range(len(self.y)))
        return np.maximum(sides.spread(level.weight * level.impurity) - losses * self.scale, 0)

    def side_values(self, sides: Sides) -> tuple[np.ndarray, np.ndarray]:
        middle = (self._medians(sides, 0)[0] + self._medians(sides, 0, upper=True)[0]) / 2
        left, right = middle + sides.spread(sides.level.value[0])
        return left, right

    def _medians(self, sides: Sides, output: int, upper: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Shape (2, 1, cuts): each side's median, measured from its node's, and its sum of absolute errors."""
        level, terms = sides.level, sides.terms
        sequence, cut = sides.lineup.entry.ravel(), sides.lineup.last[None] + 1
        y = self.y[output].take(level.rows) - level.runs.spread(level.value[output])
        rank = np.empty(len(y), np.intp)
        rank[level.runs.argsort(y)] = level.runs.places()
        weight = np.ones(len(y), np.int64) if level.row_weight is None else terms.values[-1]
        ranges = np.array([cut - sides.left_count, cut]), np.array([cut, cut + sides.right_count])
        sums = np.array([weight, terms.values[output]]).take(sequence, axis=1)
        middle, (weight_excess, excess) = range_medians(rank[sequence], sums, *ranges, upper)
        median = y[sequence[middle]]
        weight_unit = 1 if level.row_weight is None else sides.spread(terms.unit[-1])
        return median, excess * sides.spread(terms.unit[output]) - median * weight_excess * weight_unit
