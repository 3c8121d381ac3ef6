"""The criterion of boosting."""

import numpy as np

from ..level import Level
from ..sides import Sides
from .base import Criterion

_COARSENING = 2.0**18


class Newton(Criterion):
    """One second-order step of boosting. The weight of an entry is its row's second derivative."""

    def __init__(self, descent: np.ndarray, l2: float, category_cost: float) -> None:
        self.descent, self.l2, self.category_cost = descent, l2, category_cost

    def summarize(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        return level.runs.sum(self.terms(level)) / (level.weight + self.l2), np.full(len(level), np.nan)

    def terms(self, level: Level) -> np.ndarray:
        return self.descent.take(level.rows)[None]

    def gains(self, sides: Sides) -> np.ndarray:
        gains = np.square(sides.left()[0]) / (sides.left_weight + self.l2)
        gains += np.square(sides.right()[0]) / (sides.right_weight + self.l2)
        own = np.square(sides.whole()[0]) / (sides.level.weight + self.l2)
        # A gain far below the node's own score has few true digits. Adding a large number drops the rest, so
        # that equal gains tie. Slightly more is taken off again, so that rounding never passes for a gain.
        gains += sides.spread(own * _COARSENING)
        gains -= sides.spread(own * (_COARSENING + 1) * (1 + 1e-15) + 1e-300)
        return gains

    def side_values(self, sides: Sides) -> tuple[np.ndarray, np.ndarray]:
        return sides.left()[0] / (sides.left_weight + self.l2), sides.right()[0] / (sides.right_weight + self.l2)
