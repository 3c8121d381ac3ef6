"""The criteria of classification trees."""

from abc import abstractmethod

import numpy as np

from ..data import Data
from ..impurity import entropy_mass, gini_mass, xlog2x
from ..level import Level
from ..runs import Runs
from ..sides import Sides
from .base import Criterion, variance_between

# From this many classes, `_ManyClasses` is the quicker.
_MANY = 8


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
    def impurity(self, fractions: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def score(self, counts: np.ndarray) -> np.ndarray:
        """What a class of this weight adds to the sum that `mass` takes."""

    @abstractmethod
    def mass(self, weight: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Weight times impurity."""

    def for_thresholds(self) -> Criterion:
        return _ManyClasses(self) if len(self.y) == 1 and self.n_classes[0] >= _MANY else self

    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        fractions = [self._fractions(level, y, count) for y, count in zip(self.y, self.n_classes, strict=True)]
        return np.concatenate(fractions), np.add.reduce([*map(self.impurity, fractions)]) * self.scale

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

    def impurity(self, fractions: np.ndarray) -> np.ndarray:
        return gini_mass(fractions, axis=0)

    def score(self, counts: np.ndarray) -> np.ndarray:
        return np.square(counts)

    def mass(self, weight: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return weight - scores / weight

    def gains(self, sides: Sides) -> np.ndarray:
        excess = sides.left()
        excess -= sides.left_weight * sides.spread(sides.level.value[-len(excess) :])
        return variance_between(sides, excess, 2 if self.binary else self.scale)


class Entropy(_Classification):
    def impurity(self, fractions: np.ndarray) -> np.ndarray:
        return entropy_mass(fractions, axis=0)

    def score(self, counts: np.ndarray) -> np.ndarray:
        return xlog2x(counts)

    def mass(self, weight: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return xlog2x(weight) - scores

    def gains(self, sides: Sides) -> np.ndarray:
        gains = sides.spread(sides.level.weight * sides.level.impurity) - self._side_mass(
            sides.left(), sides.left_weight
        )
        gains -= self._side_mass(sides.right(), sides.right_weight)
        return np.maximum(gains, 0, out=gains)

    def _side_mass(self, counts: np.ndarray, weight: np.ndarray) -> np.ndarray:
        if self.binary:
            return self.mass(weight, xlog2x(counts[0]) + xlog2x(weight - counts[0]))
        return self.mass(weight, xlog2x(counts).sum(axis=0) * self.scale)


class _ManyClasses(Criterion):
    """The gains of ``plain`` at a cost that does not grow with the number of classes.

    An entry that crosses a cut changes the score of its own class alone, so the scores of a side are a running sum.
    """

    additive = False

    def __init__(self, plain: _Classification) -> None:
        self.plain = plain

    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        return self.plain.summarize(level)

    def terms(self, level: Level) -> np.ndarray:
        return np.empty((0, len(level.rows)), np.int64)

    def gains(self, sides: Sides) -> np.ndarray:
        level, lineup = sides.level, sides.lineup
        order, steps = self._steps(sides)
        steps, units = lineup.runs.fixed_point(steps)
        running = np.zeros((2, order.size + 1), np.int64)
        for sums, side in zip(running, steps, strict=True):
            sums[1:][order] = side
        left, right = running.cumsum(axis=1, out=running)
        cut, (left_unit, right_unit) = lineup.last + 1, units[:, lineup.lane if units.shape[1] > 1 else 0, lineup.run]
        masses = self.plain.mass(sides.left_weight, (left[cut] - left[cut - sides.left_count]) * left_unit)
        masses += self.plain.mass(sides.right_weight, (right[cut + sides.right_count] - right[cut]) * right_unit)
        return np.maximum(sides.spread(level.weight * level.impurity) - masses, 0)

    def _steps(self, sides: Sides) -> tuple[np.ndarray, np.ndarray]:
        """The cells sorted by class within each run, and what each adds to the scores of either side."""
        level, entry = sides.level, sides.lineup.entry
        shift = entry.size.bit_length()
        packed = (self.plain.y[0].take(level.rows).astype(np.int64) << shift).take(entry)
        packed += np.arange(entry.size).reshape(entry.shape)
        packed += sides.lineup.runs.index * self.plain.n_classes[0] << shift
        packed.sort(axis=1)
        order, classes = packed & ((1 << shift) - 1), Runs.of_equal(packed[0] >> shift)
        # A class takes the same places in every lane, so without weights one lane serves for all.
        amounts, unit = np.ones_like(order[:1]), np.ones(1)
        if level.row_weight is not None:
            amounts = sides.terms.values[-1].take(entry.take(order))
            unit = sides.terms.unit[-1, level.runs.index[entry[0]]]
        total = classes.sum(amounts[0])
        before = amounts.cumsum(axis=1) - amounts - classes.spread(total.cumsum() - total)
        others = np.array([before, classes.spread(total) - before - amounts])
        return order, self.plain.score((others + amounts) * unit) - self.plain.score(others * unit)
