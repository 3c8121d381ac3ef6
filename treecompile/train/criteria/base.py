"""What a node predicts, how impure it is, and what a cut gains."""

from abc import ABC, abstractmethod

import numpy as np

from ..level import Level
from ..sides import Sides


class Criterion(ABC):
    """Impurities are means over the outputs. A gain is a fall in weight times impurity, and negative if forbidden."""

    # Whether the sums of `terms` settle a gain. If not, `gains` reads `Sides.lineup`.
    additive = True
    # What each category beyond the first few costs a split, for the freedom that it gives to fit noise.
    category_cost = 0.0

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

    def for_thresholds(self) -> "Criterion":
        """One with the same gains, which may be quicker on sorted entries but cannot split categories."""
        return self

    @property
    def n_orders(self) -> int:
        """How many of the terms are worth sorting categories by. With one, that order holds the best split."""
        return 1


def variance_between(sides: Sides, excess: np.ndarray, scale: float) -> np.ndarray:
    """From the left side's sums of deviations from the node's means."""
    squares = np.square(excess[0], out=excess[0]) if len(excess) == 1 else np.einsum("tlc,tlc->lc", excess, excess)
    squares *= sides.spread(scale * sides.level.weight) / sides.left_weight / sides.right_weight
    return squares
