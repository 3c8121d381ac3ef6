"""Constant arrays, stored in as few bytes as their contents allow."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .literals import narrowest

# About what one more look-up costs in code.
_LOOKUP_BYTES = 12


@dataclass(frozen=True, eq=False)
class Table:
    """An array of C. With ``index``, entry ``i`` is ``values[index[i]]``. An entry may be a row of numbers."""

    name: str
    values: np.ndarray
    index: "Table | None" = None

    @classmethod
    def of(cls, name: str, values: ArrayLike, dtype: DTypeLike = None) -> "Table":
        """Integers take the narrowest type by default. C has no empty arrays, so an empty table gets one unused entry."""
        array = np.asarray(values)
        array = array if len(array) else np.zeros(1, array.dtype)
        return cls(name, array if array.dtype.kind == "f" else array.astype(dtype or narrowest(array)))

    @classmethod
    def pooled(cls, name: str, values: ArrayLike, dtype: DTypeLike = None) -> "Table":
        """Stores each distinct entry once, if that is smaller."""
        whole = cls.of(name, values, dtype)
        first, inverse = distinct_rows(whole.values)
        pool = cls(name, whole.values[first], cls.of(f"{name}_index", inverse))
        return pool if pool.n_bytes + _LOOKUP_BYTES < whole.n_bytes else whole

    @property
    def n_bytes(self) -> int:
        return self.values.nbytes + (self.index.n_bytes if self.index else 0)


def distinct_rows(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct entry first stands, and which of them each entry is. Entries are compared bit for bit."""
    rows = np.ascontiguousarray(array).reshape(len(array), -1)
    size = rows[0].nbytes
    whole = rows.view(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}").ravel()
    _, first, inverse = np.unique(whole, return_index=True, return_inverse=True)
    return first, inverse


def starts(lengths: ArrayLike) -> np.ndarray:
    """Where each of some runs starts when they are joined, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
