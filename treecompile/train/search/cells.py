"""A node's rows lined up by one column, for many nodes and columns at once."""

from dataclasses import dataclass

import numpy as np

from ..runs import Runs
from ..sides import Terms

_MAGNITUDE = np.int32(2**31 - 1)


def canonical(values: np.ndarray) -> np.ndarray:
    """Float32 in C order, with one kind of zero and one of NaN, as `keys_of` needs. In place where that is possible."""
    values = np.ascontiguousarray(values, np.float32)
    values += 0
    np.copyto(values, np.float32(np.nan), where=np.isnan(values))
    return values


def keys_of(values: np.ndarray) -> np.ndarray:
    """int32 that sort as these `canonical` values do, with NaN last."""
    bits = values.view(np.int32)
    return bits ^ ((bits >> 31) & _MAGNITUDE)


def values_of(keys: np.ndarray) -> np.ndarray:
    return keys_of(keys).view(np.float32)


MISSING = int(keys_of(np.array([np.nan], np.float32))[0])


@dataclass(eq=False)
class Cells:
    """Arrays of shape (lanes, cells). In every lane, a run holds all the entries of its node, by one column.

    A cut sends the cells of a run up to some point left. A cell is one entry, or the sum of several with one key.
    """

    terms: Terms
    runs: Runs
    # For each run.
    node: np.ndarray
    # Shape (lanes, runs).
    column: np.ndarray
    key: np.ndarray
    # Either the entry of each cell...
    entry: np.ndarray | None = None
    # ...or the sums of the terms and, last, the number of entries. Shape (terms + 1, lanes, cells).
    sums: np.ndarray | None = None
    # Each key is the upper edge of a bin, so a cut lies on a key and not between two.
    binned: bool = False

    @classmethod
    def sorted(cls, terms: Terms, column: np.ndarray, values: np.ndarray) -> "Cells":
        """From each entry's value in each lane. Several nodes must have under 2**16 entries between them."""
        runs, count = terms.level.runs, values.shape[1]
        # NumPy sorts plain integers with SIMD, so node, key and entry are packed into one.
        shift = count.bit_length()
        packed = keys_of(values).astype(np.int64)
        packed <<= shift
        packed += np.arange(count) + (runs.index << (32 + shift))
        packed.sort(axis=1)
        entry = packed & ((1 << shift) - 1)
        packed >>= shift
        return cls(terms, runs, np.arange(len(runs)), column, packed.astype(np.int32), entry)

    @classmethod
    def of_sums(cls, terms: Terms, node: np.ndarray, column: np.ndarray, key: np.ndarray, sums: np.ndarray) -> "Cells":
        """From the node and the column of each cell, in one lane."""
        runs = Runs.of_equal((node << 32) + column)
        return cls(terms, runs, node[runs.starts], column[None, runs.starts], key[None], sums=sums[:, None])

    def added(self) -> np.ndarray:
        """What each cell adds to a side: `sums`, or the terms of its entry."""
        return self.terms.values.take(self.entry, axis=1) if self.sums is None else self.sums  # type: ignore[arg-type]

    def offsets(self, lane: np.ndarray, run: np.ndarray) -> np.ndarray:
        """Where these runs start, with the lanes laid end to end."""
        return lane * self.key.shape[1] + self.runs.starts[run]

    def select(self, lane: np.ndarray, run: np.ndarray, positions: np.ndarray | None = None) -> "Cells":
        """One lane of these runs. ``positions``, counted like `offsets`, gives their cells in another order."""
        runs = Runs(self.runs.sizes[run])
        at = (runs.copied_from(self.offsets(lane, run)) if positions is None else positions)[None]
        entry = None if self.entry is None else self.entry.take(at)
        sums = None if self.sums is None else self.sums.reshape(len(self.sums), -1).take(at, axis=1)
        column = self.column[lane, run][None]
        return Cells(self.terms, runs, self.node[run], column, self.key.take(at), entry, sums, self.binned)

    def merged(self) -> "Cells":
        """One lane's cells, with those of equal keys added up."""
        if self.sums is not None:
            return self
        groups = Runs.of_equal((self.runs.index << 32) + self.key[0])
        sums = np.concatenate([groups.sum(self.added()), groups.sizes[None, None]])
        runs = Runs(np.bincount(self.runs.index[groups.starts]))
        return Cells(self.terms, runs, self.node, self.column, self.key[:, groups.starts], sums=sums)
