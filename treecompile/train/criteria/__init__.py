"""The criteria, by their names."""

from typing import Any

from .base import Criterion
from .classification import Entropy, Gini
from .newton import Newton
from .regression import AbsoluteError, Poisson, SquaredError

__all__ = ["CLASSIFICATION_CRITERIA", "CRITERIA", "REGRESSION_CRITERIA", "Criterion", "Newton"]

CLASSIFICATION_CRITERIA = {"gini": Gini, "entropy": Entropy, "log_loss": Entropy}
# Friedman's improvement is the same number as the fall in squared error.
REGRESSION_CRITERIA = {
    **dict.fromkeys(["squared_error", "mse", "friedman_mse"], SquaredError),
    **dict.fromkeys(["absolute_error", "mae"], AbsoluteError),
    "poisson": Poisson,
}


CRITERIA: dict[str, Any] = {**CLASSIFICATION_CRITERIA, **REGRESSION_CRITERIA}
