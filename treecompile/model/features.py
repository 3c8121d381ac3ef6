"""Derived features: all the arithmetic that a model does ahead of its tests.

Features are numbered with the model's inputs first, and each reads only lower numbers. Every value is a float64, and
NaN means missing. A feature with ``n_codes`` holds whole numbers from 0 up to that count, and can be tested for
membership in a set.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from .floats import Floats, round32

Operator = Literal["+", "*", "/"]
OPERATORS: dict[Operator, np.ufunc] = {"+": np.add, "*": np.multiply, "/": np.divide}


def truncate(values: Floats, size: int) -> Floats:
    """Whole parts from 0 to ``size - 1``, with ``size`` for every other number."""
    return np.where((values <= -1) | (values >= size), size, np.abs(np.trunc(values)))


@dataclass(frozen=True, eq=False)
class _OneSource:
    source: int

    @property
    def sources(self) -> tuple[int, ...]:
        return (self.source,)

    def reading(self, sources: Sequence[int]) -> Self:
        return replace(self, source=sources[0])


@dataclass(frozen=True, eq=False)
class _ManySources:
    sources: tuple[int, ...]

    def reading(self, sources: Sequence[int]) -> Self:
        return replace(self, sources=tuple(sources))


@dataclass(frozen=True)
class Fill(_OneSource):
    """``value`` in place of a missing value."""

    value: float

    def compute(self, x: Floats) -> Floats:
        return np.where(np.isnan(x), self.value, x)


@dataclass(frozen=True)
class Band(_OneSource):
    """``value`` in place of anything from ``low`` to ``high``, both included. A NaN value makes the band missing."""

    low: float
    high: float
    value: float

    def compute(self, x: Floats) -> Floats:
        return np.where((self.low <= x) & (x <= self.high), self.value, x)


@dataclass(frozen=True)
class Scale(_OneSource):
    """One rounded operation with a finite constant, which is not zero in a product or a quotient."""

    operator: Operator
    operand: float

    def compute(self, x: Floats) -> Floats:
        return OPERATORS[self.operator](x, self.operand)


@dataclass(frozen=True)
class Round32(_OneSource):
    """The nearest float32."""

    def compute(self, x: Floats) -> Floats:
        return round32(x)


@dataclass(frozen=True, eq=False)
class Linear(_ManySources):
    """``intercept`` plus each weight times its source, added in order."""

    weights: tuple[float, ...]
    intercept: float
    # How much each term varied in training, by which importances are shared out. It never affects a prediction.
    sizes: tuple[float, ...] | None = None

    def compute(self, *columns: Floats) -> Floats:
        total = np.full(len(columns[0]), self.intercept)
        for weight, column in zip(self.weights, columns, strict=True):
            total += weight * column
        return total


@dataclass(frozen=True, eq=False)
class Lookup(_OneSource):
    """A number for each code of the source, and ``missing`` for a missing one. Any of them may be NaN."""

    values: np.ndarray
    missing: float

    def compute(self, x: Floats) -> Floats:
        return np.append(self.values, self.missing)[np.nan_to_num(x, nan=len(self.values)).astype(np.intp)]


@dataclass(frozen=True)
class Truncate(_OneSource):
    """A number read as a code: its whole part if that is from 0 to ``size - 1``, else ``size``."""

    size: int

    @property
    def n_codes(self) -> int:
        return self.size + 1

    def compute(self, x: Floats) -> Floats:
        return truncate(x, self.size)


@dataclass(frozen=True, eq=False)
class Bucket(_OneSource):
    """The position of the first of the ascending ``cuts`` with ``x <= cut``, else their count."""

    cuts: np.ndarray

    @property
    def n_codes(self) -> int:
        return len(self.cuts) + 1

    def compute(self, x: Floats) -> Floats:
        return np.where(np.isnan(x), np.nan, np.searchsorted(self.cuts, x))


@dataclass(frozen=True, eq=False)
class Cross(_ManySources):
    """One code for a combination of codes, which is never missing.

    The combination's key is the sum of each source's code times its stride, a whole number under 2**53. The result is
    that key's position among the ascending ``keys``, or their count if it is not there or a source is missing.
    """

    strides: tuple[int, ...]
    keys: np.ndarray

    @property
    def n_codes(self) -> int:
        return len(self.keys) + 1

    def compute(self, *columns: Floats) -> Floats:
        key = np.dot(np.array(self.strides, np.float64), columns)
        position = np.searchsorted(self.keys, key).clip(max=len(self.keys) - 1)
        return np.where(self.keys[position] == key, position, len(self.keys)).astype(np.float64)


@dataclass(frozen=True, eq=False)
class ByType(_ManySources):
    """The second source if the common type of the columns ``inputs`` is float32, else the first.

    scikit-learn's transformers compute in the type that they are given, so their results depend on it.
    `Model.for_types` settles the choice, and no back end meets this feature.
    """

    inputs: tuple[int, ...]

    def choose(self, dtypes: Sequence[np.dtype]) -> int:
        return self.sources[np.result_type(*{dtypes[index] for index in self.inputs}) == np.float32]


Feature = Fill | Band | Scale | Round32 | Linear | Lookup | Truncate | Bucket | Cross | ByType
