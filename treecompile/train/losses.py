"""What boosting lowers. Scores have the shape (scores, rows)."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import log_softmax, softmax

from ..model import Decision, Scoring
from ..model.steps import Complement, Sigmoid, Softmax
from .data import Data
from .medians import run_medians
from .runs import Runs

# Keeps a row that is predicted with certainty in the sums.
_LEAST_CURVATURE = 1e-16


class Loss(ABC):
    # A leaf needs this much curvature, in rows of mean weight, or its step could be huge.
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


class AbsoluteLoss(Loss):
    """It has no curvature, so trees fit the signs of the residuals, and each leaf then takes their median."""

    def scoring(self, data: Data) -> Scoring:
        return Scoring((float(run_medians(data.y[:, 0], data.weight, Runs(np.array([data.n_rows])))[0]),))

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.abs(y - scores[0])

    def slopes(self, y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, None]:
        return np.sign(y - scores), None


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


def loss_for(name: str, data: Data) -> Loss:
    if not data.classes:
        return {"squared_error": SquaredLoss, "absolute_error": AbsoluteLoss}[name]()
    if np.count_nonzero(np.bincount(data.y[:, 0], data.weight)) < 2:
        raise ValueError("y has only one class among the rows with a weight, while at least 2 classes are required")
    return BinaryLogLoss() if len(data.classes[0]) == 2 else MultiLogLoss()


def _log_priors(data: Data) -> tuple[float, ...]:
    shares = np.bincount(data.y[:, 0], data.weight, len(data.classes[0])) / data.weight.sum()
    return tuple(np.log(shares.clip(min=np.finfo(np.float32).eps)).tolist())
