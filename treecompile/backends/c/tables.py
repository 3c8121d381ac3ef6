"""Constant arrays, stored in as few bytes as their contents allow."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .literals import narrowest

# About what the code for one more look-up takes, and that for unpacking bits.
_LOOKUP_BYTES, _UNPACK_BYTES = 12, 60


@dataclass(frozen=True, eq=False)
class Table:
    """An array of C, whose entries are numbers or rows of numbers."""

    name: str
    values: np.ndarray
    # If set, entry `i` is `values[index[i]]`.
    index: "Table | None" = None
    # If set, `values` are bytes that hold entries of this many bits, lowest first.
    bits: int = 0

    @classmethod
    def of(cls, name: str, values: ArrayLike, dtype: DTypeLike = None) -> "Table":
        """Integers take the narrowest type by default. C has no empty arrays, so an empty one gets an unused entry."""
        array = np.asarray(values)
        array = array if len(array) else np.zeros(1, array.dtype)
        return cls(name, array if array.dtype.kind == "f" else array.astype(dtype or narrowest(array)))

    def pooled(self, packs: bool = False) -> "Table":
        """The table with each distinct entry stored once, if that is smaller. With ``packs``, it may be `packed`."""
        first, inverse = distinct_rows(self.values)
        index = Table.of(f"{self.name}_index", inverse)
        pool = Table(self.name, self.values[first], index.packed() if packs else index)
        whole = self.packed() if packs else self
        return pool if pool.n_bytes + _LOOKUP_BYTES < whole.n_bytes else whole

    def packed(self) -> "Table":
        """The table without its entries' unused bits, if that is smaller. Reading it takes some 20 instructions."""
        if self.values.dtype.kind != "u" or self.values.ndim > 1 or self.values.itemsize > 2:
            return self
        bits = max(1, int(self.values.max()).bit_length())
        packed = np.packbits(self.values[:, None] >> np.arange(bits) & 1, bitorder="little")
        # An entry is always read from three bytes.
        table = Table(self.name, np.pad(packed, (0, 2)), bits=bits)
        return table if table.n_bytes + _UNPACK_BYTES < self.n_bytes else self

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
