"""What a node predicts, how impure it is, and what a cut gains."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.special import kl_div

from .data import Data
from .impurity import entropy_mass, gini_mass, xlog2x
from .level import Level
from .medians import range_medians, run_medians
from .sides import Sides


class Criterion(ABC):
    """Impurities are means over the outputs. A gain is a fall in weight times impurity, and negative if forbidden."""

    # Whether the sums of `terms` settle a gain. If not, `gains` reads `Sides.spans`.
    additive = True

    @abstractmethod
    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """Each node's value, of shape (width, nodes), and its impurity."""

    @abstractmethod
    def terms(self, level: Level) -> np.ndarray:
        """Shape (terms, entries): what each entry adds to its side. Integers lie between 0 and its weight."""

    @abstractmethod
    def gains(self, sides: Sides) -> np.ndarray:
        """Shape (lanes, cuts)."""

    @staticmethod
    def loss(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """What pruning counts against the prediction of a held-out row."""
        return np.square(y - predicted)

    def side_values(self, sides: Sides) -> tuple[np.ndarray, np.ndarray]:
        """The last value of the left and of the right side, for monotonic constraints."""
        return sides.left()[-1] / sides.left_weight, sides.right()[-1] / sides.right_weight

    @property
    def n_orders(self) -> int:
        """How many of the terms are worth sorting categories by. With one, that order holds the best split."""
        return 1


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
        return _variance_between(sides, sides.left(), self.scale)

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
        medians = np.array([run_medians(output, level.row_weight, level.runs) for output in y])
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
        sequence, start, cut, stop = sides.spans
        y = self.y[output].take(level.rows) - level.runs.spread(level.value[output])
        rank = np.empty(len(y), np.intp)
        rank[level.runs.argsort(y)] = level.runs.places()
        weight = np.ones(len(y), np.int64) if level.row_weight is None else terms.values[-1]
        ranges = np.array([[start], [cut]]), np.array([[cut], [stop]])
        sums = np.array([weight, terms.values[output]]).take(sequence, axis=1)
        middle, (weight_excess, excess) = range_medians(rank[sequence], sums, *ranges, upper)
        median = y[sequence[middle]]
        weight_unit = 1 if level.row_weight is None else sides.spread(terms.unit[-1])
        return median, excess * sides.spread(terms.unit[output]) - median * weight_excess * weight_unit


class _Classification(Criterion):
    def __init__(self, data: Data) -> None:
        self.n_classes = [len(classes) for classes in data.classes]
        self.y = np.ascontiguousarray(data.y.T, np.min_scalar_type(max(self.n_classes)))
        self.scale = 1 / len(self.y)
        # With two classes, the second tells all.
        self.binary = self.n_classes == [2]

    @property
    def n_orders(self) -> int:
        return 1 if self.binary else sum(self.n_classes)

    @staticmethod
    def loss(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return y != predicted

    @abstractmethod
    def _impurity(self, fractions: np.ndarray) -> np.ndarray: ...

    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        fractions = [self._fractions(level, y, count) for y, count in zip(self.y, self.n_classes, strict=True)]
        return np.concatenate(fractions), sum(map(self._impurity, fractions)) * self.scale

    def terms(self, level: Level) -> np.ndarray:
        y = self.y.take(level.rows, axis=1)
        if not self.binary:
            y = np.concatenate([np.arange(count)[:, None] == y[output] for output, count in enumerate(self.n_classes)])
        return level.weighted(y)

    def _fractions(self, level: Level, y: np.ndarray, n_classes: int) -> np.ndarray:
        if self.binary:
            second = level.runs.sum(self.terms(level)[0])
            return np.array([level.weight - second, second]) / level.weight
        cell = y.take(level.rows) * np.intp(len(level)) + level.runs.index
        counts = np.bincount(cell, level.row_weight, n_classes * len(level)).reshape(n_classes, -1)
        return counts / counts.sum(axis=0)


class Gini(_Classification):
    """Gini impurity is the variance of the classes' indicators."""

    def _impurity(self, fractions: np.ndarray) -> np.ndarray:
        return gini_mass(fractions, axis=0)

    def gains(self, sides: Sides) -> np.ndarray:
        excess = sides.left()
        excess -= sides.left_weight * sides.spread(sides.level.value[-len(excess) :])
        return _variance_between(sides, excess, 2 if self.binary else self.scale)


class Entropy(_Classification):
    def _impurity(self, fractions: np.ndarray) -> np.ndarray:
        return entropy_mass(fractions, axis=0)

    def gains(self, sides: Sides) -> np.ndarray:
        gains = sides.spread(sides.level.weight * sides.level.impurity) - self._mass(sides.left(), sides.left_weight)
        gains -= self._mass(sides.right(), sides.right_weight)
        return np.maximum(gains, 0, out=gains)

    def _mass(self, counts: np.ndarray, weight: np.ndarray) -> np.ndarray:
        if self.binary:
            return xlog2x(weight) - xlog2x(counts[0]) - xlog2x(weight - counts[0])
        return xlog2x(weight) - xlog2x(counts).sum(axis=0) * self.scale


class Newton(Criterion):
    """One second-order step of boosting. The weight of an entry is its row's second derivative."""

    def __init__(self, descent: np.ndarray, l2: float) -> None:
        self.descent, self.l2 = descent, l2

    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        return level.runs.sum(self.terms(level)) / (level.weight + self.l2), np.full(len(level), np.nan)

    def terms(self, level: Level) -> np.ndarray:
        return self.descent.take(level.rows)[None]

    def gains(self, sides: Sides) -> np.ndarray:
        gains = np.square(sides.left()[0]) / (sides.left_weight + self.l2)
        gains += np.square(sides.right()[0]) / (sides.right_weight + self.l2)
        # Slightly more than the node's own score, so that rounding never passes for a gain.
        gains -= sides.spread(np.square(sides.whole()[0]) / (sides.level.weight + self.l2) * (1 + 1e-12) + 1e-300)
        return gains

    def side_values(self, sides: Sides) -> tuple[np.ndarray, np.ndarray]:
        return sides.left()[0] / (sides.left_weight + self.l2), sides.right()[0] / (sides.right_weight + self.l2)


def _variance_between(sides: Sides, excess: np.ndarray, scale: float) -> np.ndarray:
    """From the left side's sums of deviations from the node's means."""
    squares = np.square(excess[0], out=excess[0]) if len(excess) == 1 else np.einsum("tlc,tlc->lc", excess, excess)
    squares *= sides.spread(scale * sides.level.weight) / sides.left_weight / sides.right_weight
    return squares


CLASSIFICATION_CRITERIA = {"gini": Gini, "entropy": Entropy, "log_loss": Entropy}
# Friedman's improvement is the same number as the fall in squared error.
REGRESSION_CRITERIA = {
    **dict.fromkeys(["squared_error", "mse", "friedman_mse"], SquaredError),
    **dict.fromkeys(["absolute_error", "mae"], AbsoluteError),
    "poisson": Poisson,
}


CRITERIA: dict[str, Any] = {**CLASSIFICATION_CRITERIA, **REGRESSION_CRITERIA}
