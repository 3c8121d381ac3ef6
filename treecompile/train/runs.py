"""Arrays whose last axis is cut into runs, so that one NumPy call serves many nodes."""

import numpy as np


class Runs:
    """Consecutive runs, none of them empty."""

    def __init__(self, sizes: np.ndarray) -> None:
        self.sizes = sizes
        self.stops = sizes.cumsum()
        self.starts = self.stops - sizes
        self._index: np.ndarray | None = None

    @classmethod
    def of_equal(cls, keys: np.ndarray) -> "Runs":
        """The runs of equal neighbours."""
        last = np.concatenate([[-1], (keys[1:] != keys[:-1]).nonzero()[0], [len(keys) - 1]])
        return cls(last[1:] - last[:-1])

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def index(self) -> np.ndarray:
        """The run of each element."""
        if self._index is None:
            self._index = np.arange(len(self.sizes)).repeat(self.sizes)
        return self._index

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts, axis=-1)

    def count(self, positions: np.ndarray) -> np.ndarray:
        """How many of these ascending positions lie in each run."""
        counts = positions.searchsorted(self.stops)
        counts[1:] -= counts[:-1].copy()
        return counts

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each run's value at each of its elements."""
        if self.stops[-1] > 24 * len(self.sizes):
            return values.repeat(self.sizes, axis=-1)
        return values.take(self.index, axis=-1)

    def places(self) -> np.ndarray:
        """Each element's position within its run."""
        return np.arange(self.stops[-1]) - self.spread(self.starts)

    def copied_from(self, starts: np.ndarray) -> np.ndarray:
        """The positions that fill these runs from ranges of another array, which begin at ``starts``."""
        return np.arange(self.stops[-1]) + self.spread(starts - self.starts)

    def filled_from(self, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """``values[self.copied_from(starts)]``."""
        if self.stops[-1] < 400 * len(self):
            return values.take(self.copied_from(starts))
        return np.concatenate([values[at : at + n] for at, n in zip(starts.tolist(), self.sizes.tolist(), strict=True)])

    def argsort(self, values: np.ndarray) -> np.ndarray:
        """Sorts within each run, several times as fast as ``lexsort``. Equal values come in any order."""
        order = values.argsort()
        return order[np.sort((self.index[order] << 32) + np.arange(len(order))) & (2**32 - 1)]

    def fixed_point(self, values: np.ndarray, bits: int = 61) -> tuple[np.ndarray, np.ndarray]:
        """``values`` as int64 whose sums fit in ``bits``, and for each run the power of two that is their unit.

        Integer sums are exact, so that equal splits tie whatever the order of their rows and no node's rounding spills
        into the next. NumPy also accumulates them ten times as fast as floats.
        """
        unit = np.ldexp(1.0, np.frexp(self.sum(np.abs(values)) + 1e-280)[1] - bits)
        return (values / self.spread(unit)).astype(np.int64), unit
