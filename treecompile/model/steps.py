"""Steps that turn the totals of a model's leaves into what users ask for.

Each maps an array of shape (rows, columns) to another, and computes in the type that it is given.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .features import OPERATORS, Operator


@dataclass(frozen=True)
class Arithmetic:
    """One operation with a constant. ``operands`` has one for all columns, or one for each."""

    operator: Operator
    operands: tuple[float, ...]

    def compute(self, x: np.ndarray) -> np.ndarray:
        return OPERATORS[self.operator](x, np.array(self.operands, x.dtype))


@dataclass(frozen=True)
class Exp:
    """``exp(x)``, on the listed columns or on all."""

    columns: tuple[int, ...] | None = None

    def compute(self, x: np.ndarray) -> np.ndarray:
        if self.columns is None:
            return _exp(x)
        result = x.copy()
        result[:, list(self.columns)] = _exp(x[:, list(self.columns)])
        return result


@dataclass(frozen=True)
class Log:
    """``log(x)``."""

    def compute(self, x: np.ndarray) -> np.ndarray:
        return np.log(x)


@dataclass(frozen=True)
class Sigmoid:
    """``1 / (1 + exp(-x))``."""

    def compute(self, x: np.ndarray) -> np.ndarray:
        return 1 / (1 + _exp(-x))


@dataclass(frozen=True)
class Softplus:
    """``log1p(exp(x))``."""

    def compute(self, x: np.ndarray) -> np.ndarray:
        return np.log1p(_exp(x))


@dataclass(frozen=True)
class SignedSquare:
    """``x * abs(x)``."""

    def compute(self, x: np.ndarray) -> np.ndarray:
        return x * np.abs(x)


@dataclass(frozen=True)
class Softmax:
    """``exp(x - max)`` over its float64 sum, within each run of ``width`` columns."""

    width: int

    def compute(self, x: np.ndarray) -> np.ndarray:
        runs = _runs(x, self.width)
        powers = _exp(runs - runs.max(axis=2, keepdims=True))
        return (powers / _ordered_sum(powers)).reshape(x.shape)


@dataclass(frozen=True)
class Normalize:
    """``x`` over its float64 sum, within each run of ``width`` columns; ``1 / width`` where that sum is 0."""

    width: int

    def compute(self, x: np.ndarray) -> np.ndarray:
        runs = _runs(x, self.width)
        total = _ordered_sum(runs)
        return np.where(total == 0, 1 / self.width, runs / total).reshape(x.shape)


@dataclass(frozen=True)
class Sort:
    """Each run of ``width`` columns in ascending order."""

    width: int

    def compute(self, x: np.ndarray) -> np.ndarray:
        return np.sort(_runs(x, self.width), axis=2, kind="stable").reshape(x.shape)


@dataclass(frozen=True)
class Complement:
    """Each column ``p`` becomes the two columns ``1 - p`` and ``p``."""

    def compute(self, x: np.ndarray) -> np.ndarray:
        return np.stack([1 - x, x], axis=2).reshape(len(x), 2 * x.shape[1])


@dataclass(frozen=True)
class Take:
    """The listed columns, which may repeat."""

    columns: tuple[int, ...]

    def compute(self, x: np.ndarray) -> np.ndarray:
        return x[:, list(self.columns)]


@dataclass(frozen=True)
class Pool:
    """The runs of ``width`` columns added to each other, in order, leaving one run."""

    width: int

    def compute(self, x: np.ndarray) -> np.ndarray:
        return _runs(x, self.width).cumsum(axis=1)[:, -1]


@dataclass(frozen=True, eq=False)
class Interpolate:
    """For each column, straight lines through its ascending ``knots`` and their ``values``, and flat outside them."""

    knots: tuple[np.ndarray, ...]
    values: tuple[np.ndarray, ...]

    def compute(self, x: np.ndarray) -> np.ndarray:
        curves = zip(x.T, self.knots, self.values, strict=True)
        return np.stack([np.interp(*curve) for curve in curves], axis=1).astype(x.dtype)


Step = (
    Arithmetic | Exp | Log | Sigmoid | Softplus | SignedSquare | Softmax | Normalize | Complement | Take | Pool
    | Sort | Interpolate
)  # fmt: skip


def run_steps(steps: Sequence[Step], x: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        for step in steps:
            x = step.compute(x)
    return x


def width_after(steps: Sequence[Step], width: int) -> int:
    """The number of columns that ``steps`` make of ``width`` columns."""
    return run_steps(steps, np.zeros((1, width))).shape[1]


def _exp(x: np.ndarray) -> np.ndarray:
    # NumPy's own float32 exp is some ulps away from the C library's, which the sources call.
    return np.exp(x, dtype=np.float64).astype(x.dtype, copy=False)


def _runs(x: np.ndarray, width: int) -> np.ndarray:
    return x.reshape(len(x), x.shape[1] // width, width)


def _ordered_sum(runs: np.ndarray) -> np.ndarray:
    return runs.cumsum(axis=2, dtype=np.float64)[:, :, -1:].astype(runs.dtype)
