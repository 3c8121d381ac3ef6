"""Constant arrays, stored in as few bytes as their contents allow."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ...model.spans import edges
from .literals import narrowest

# About what the code for one more look-up takes, and that for unpacking bits.
_LOOKUP_BYTES, _UNPACK_BYTES = 12, 60
# A record is read from the four bytes that start with its first bit.
_MOST_BITS = 25


@dataclass(frozen=True, eq=False)
class Table:
    """An array of C, whose entries are numbers or rows of numbers."""

    name: str
    values: np.ndarray
    # If set, entry `i` is `values[index[i]]`.
    index: "Table | None" = None
    # If set, `values` are bytes that hold records of this many bits, lowest first. An entry is the `field` of a record.
    bits: int = 0
    field: range = range(0)

    @classmethod
    def of(cls, name: str, values: ArrayLike, dtype: DTypeLike | None = None) -> "Table":
        """Integers take the narrowest type by default. C has no empty arrays, so an empty one gets an unused entry."""
        array = np.asarray(values)
        array = array if len(array) else np.zeros(1, array.dtype)
        return cls(name, array if array.dtype.kind == "f" else array.astype(dtype or narrowest(array)))

    def indexed(self, packs: bool = False) -> "Table":
        """The table with each distinct entry stored once. With ``packs``, the index may be `packed`."""
        first, inverse = distinct_rows(self.values)
        index = Table.of(f"{self.name}_index", inverse)
        return Table(self.name, self.values[first], index.packed() if packs else index)

    def pooled(self, packs: bool = False) -> "Table":
        """The table `indexed`, if that is smaller."""
        pool, whole = self.indexed(packs), self.packed() if packs else self
        return pool if pool.n_bytes + _LOOKUP_BYTES < whole.n_bytes else whole

    def packed(self) -> "Table":
        """The table without its entries' unused bits, if that is smaller."""
        return packed_together(self.name, [self])[0]

    @property
    def n_bytes(self) -> int:
        """Records count towards their first field."""
        return self.values.nbytes * (not self.field.start) + (self.index.n_bytes if self.index else 0)


def packed_together(name: str, tables: list[Table]) -> list[Table]:
    """Tables of one length as the fields of packed records, if that is smaller. Reading one is slower."""
    if any(table.values.dtype.kind != "u" or table.values.ndim > 1 for table in tables):
        return tables
    widths = [max(1, int(table.values.max()).bit_length()) for table in tables]
    bounds = edges(widths).tolist()
    if bounds[-1] > _MOST_BITS:
        return tables
    bits = np.hstack(
        [table.values[:, None] >> np.arange(width) & 1 for table, width in zip(tables, widths, strict=True)]
    )
    records = np.pad(np.packbits(bits, bitorder="little"), (0, 3))
    if records.nbytes + _UNPACK_BYTES >= sum(table.n_bytes for table in tables):
        return tables
    return [Table(name, records, bits=bounds[-1], field=range(*edge)) for edge in pairwise(bounds)]


def tables_of(**arrays: ArrayLike) -> dict[str, Table]:
    return {name: Table.of(name, values) for name, values in arrays.items()}


def distinct_rows(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct entry first stands, and which of them each entry is. Entries are compared bit for bit."""
    rows = np.ascontiguousarray(array).reshape(len(array), -1)
    size = rows[0].nbytes
    whole = rows.view(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}").ravel()
    _, first, inverse = np.unique(whole, return_index=True, return_inverse=True)
    return first, inverse
