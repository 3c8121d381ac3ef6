"""Exact threshold arithmetic. Every function works on whole arrays."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_MAGNITUDE = np.int64(2**63 - 1)


def round32(values: ArrayLike) -> Floats:
    """The nearest float32 values, as float64."""
    with np.errstate(all="ignore"):
        return np.asarray(values).astype(np.float32).astype(np.float64)


def floor32(values: ArrayLike) -> NDArray[np.float32]:
    """The largest float32 at or below each value."""
    exact = np.asarray(values, np.float64)
    with np.errstate(all="ignore"):
        nearest = exact.astype(np.float32)
        return np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def below(values: ArrayLike) -> Floats:
    """The cut ``c`` for which ``x <= c`` means ``x < value``."""
    with np.errstate(all="ignore"):
        return np.nextafter(np.asarray(values, np.float64), -np.inf)


def float32_cut(thresholds: ArrayLike) -> Floats:
    """The cut ``c`` for which float64 ``x <= c`` means ``float32(x) <= threshold``."""
    lower = floor32(thresholds)
    with np.errstate(all="ignore"):
        upper = np.nextafter(lower, np.float32(np.inf))
    # Rounding treats an infinity as the power of two after the largest float32.
    ends = np.clip(np.array([lower, upper], np.float64), -(2.0**128), 2.0**128)
    middle = (ends[0] + ends[1]) / 2
    cut = np.where(round32(middle) == lower, middle, below(middle))
    return np.where(np.isposinf(lower), np.inf, cut)


def last_true(holds: Callable[[Floats], NDArray[np.bool_]], count: int) -> Floats:
    """The largest float64 for which each of ``count`` conditions holds, or NaN where none does.

    ``holds`` takes one candidate per condition. Each condition must be true up to some value and false after it.
    """
    low = np.full(count, _reorder(np.array(-np.inf).view(np.int64)) - 1)
    high = np.full(count, np.array(np.inf).view(np.int64) + 1)
    with np.errstate(all="ignore"):
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            true = holds(_reorder(middle).view(np.float64))
            low, high = np.where(true, middle, low), np.where(true, high, middle)
    return _reorder(low).view(np.float64)


def _reorder(bits: NDArray[np.int64]) -> NDArray[np.int64]:
    """Maps float64 bits to integers that sort as the floats do, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)
