"""What boosting lowers. Scores have the shape (scores, rows)."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import huber, log_softmax, softmax

from ..model import Decision, Scoring
from ..model.steps import Complement, Sigmoid, Softmax
from .data import Data
from .medians import run_quantiles
from .runs import Runs

# Keeps a row that is predicted with certainty in the sums.
_LEAST_CURVATURE = 1e-16


class Loss(ABC):
    # A leaf needs this much curvature, or its step could be huge. It is scaled down for light rows.
    min_leaf_weight = 0.0

    @abstractmethod
    def scoring(self, data: Data) -> Scoring:
        """It starts from the best constant scores."""

    @abstractmethod
    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The loss of each row."""

    @abstractmethod
    def slopes(self, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Minus the first derivatives, and the second ones unless they are all 1."""


class SquaredLoss(Loss):
    def scoring(self, data: Data) -> Scoring:
        return Scoring((float(np.average(data.y[:, 0], weights=data.weight)),))

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.square(y - scores[0])

    def slopes(self, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, None]:
        return y - scores, None


class RobustLoss(Loss):
    """It has too little curvature for a second-order step, so trees fit its slopes and leaves take their own steps."""

    @abstractmethod
    def steps(self, residuals: np.ndarray, weight: np.ndarray | None, leaves: Runs) -> np.ndarray:
        """The step for each run of rows."""

    def scoring(self, data: Data) -> Scoring:
        return Scoring(tuple(self.steps(data.y[:, 0], data.weight, Runs(np.array([data.n_rows]))).tolist()))


class QuantileLoss(RobustLoss):
    def __init__(self, share: float, scale: float = 1.0) -> None:
        self.share, self.scale = share, scale

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y - scores[0]) * self.slopes(y, scores)[0][0]

    def slopes(self, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, None]:
        return self.scale * (self.share * (y > scores) - (1 - self.share) * (y < scores)), None

    def steps(self, residuals: np.ndarray, weight: np.ndarray | None, leaves: Runs) -> np.ndarray:
        return run_quantiles(residuals, weight, leaves, self.share)


class HuberLoss(RobustLoss):
    """Squared for the ``share`` of the rows with the smallest residuals, and absolute beyond. Each stage moves it."""

    def __init__(self, share: float, weight: np.ndarray) -> None:
        self.share, self.weight, self.bend = share, weight, 0.0

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return huber(self.bend, y - scores[0])

    def slopes(self, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, None]:
        self.bend = run_quantiles(np.abs(y - scores[0]), self.weight, Runs(np.array([len(y)])), self.share)[0]
        return (y - scores).clip(-self.bend, self.bend), None

    def steps(self, residuals: np.ndarray, weight: np.ndarray | None, leaves: Runs) -> np.ndarray:
        weight = np.ones(len(residuals)) if weight is None else weight
        medians = run_quantiles(residuals, weight, leaves)
        pulls = (residuals - leaves.spread(medians)).clip(-self.bend, self.bend)
        return medians + leaves.sum(weight * pulls) / leaves.sum(weight)


class BinaryLogLoss(Loss):
    min_leaf_weight = 1e-3

    def scoring(self, data: Data) -> Scoring:
        first, second = _log_priors(data)
        return Scoring((second - first,), proba=(Sigmoid(), Complement()), decision=Decision(data.classes, (0.0,)))

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.log1p(np.exp(-np.abs(scores[0]))) + np.maximum(scores[0], 0) - y * scores[0]

    def slopes(self, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        proba = 0.5 + np.tanh(scores / 2) / 2
        return y - proba, np.maximum(proba * (1 - proba), _LEAST_CURVATURE)


class MultiLogLoss(Loss):
    min_leaf_weight = 1e-3

    def scoring(self, data: Data) -> Scoring:
        start = _log_priors(data)
        return Scoring(start, proba=(Softmax(len(start)),), decision=Decision(data.classes))

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return -log_softmax(scores, axis=0)[y, np.arange(len(y))]

    def slopes(self, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        proba, count = softmax(scores, axis=0), len(scores)
        # Friedman's factor: all the scores move at once, and one of them is redundant.
        curvature = np.maximum(proba * (1 - proba) * (count / (count - 1)), _LEAST_CURVATURE)
        return (y == np.arange(count)[:, None]) - proba, curvature


def loss_for(name: str, alpha: float, data: Data) -> Loss:
    if not data.classes:
        losses = {
            "squared_error": SquaredLoss(),
            "absolute_error": QuantileLoss(0.5, scale=2),
            "quantile": QuantileLoss(alpha),
            "huber": HuberLoss(alpha, data.weight),
        }
        return losses[name]
    if np.count_nonzero(np.bincount(data.y[:, 0], data.weight)) < 2:
        raise ValueError("y has only one class among the rows with a weight, while at least 2 classes are required")
    return BinaryLogLoss() if len(data.classes[0]) == 2 else MultiLogLoss()


def _log_priors(data: Data) -> tuple[float, ...]:
    shares = np.bincount(data.y[:, 0], data.weight, len(data.classes[0])) / data.weight.sum()
    return tuple(np.log(shares.clip(min=np.finfo(np.float32).eps)).tolist())
