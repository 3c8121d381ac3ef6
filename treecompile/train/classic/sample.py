"""Training data as the classic algorithms see it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..data import Data

# A column with more categories has its rarest pooled, or is read as numbers if it is ordered.
MAX_CATEGORIES = 256


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows that all have weight, in columns that have few categories."""

    data: Data
    # Shape (columns, rows): numbers or codes, and NaN where missing.
    values: np.ndarray
    # For each column; 0 for one that holds numbers.
    n_codes: np.ndarray
    # For a column whose rarest categories share its last code: the categories that kept their own.
    kept: dict[int, np.ndarray]
    # For a column of numbers that became codes: the largest number of each code.
    edges: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Data) -> "Sample":
        data = data.take(np.flatnonzero(data.weight)).dense()
        values, n_codes, kept = np.array(data.values, np.float64, order="C"), data.n_categories.copy(), {}
        n_codes[(n_codes > MAX_CATEGORIES) & data.ordered] = 0
        for column in np.flatnonzero(n_codes > MAX_CATEGORIES).tolist():
            known = ~np.isnan(values[column])
            codes = values[column, known].astype(np.intp)
            weights = np.bincount(codes, data.weight[known], n_codes[column])
            kept[column] = np.sort(np.argsort(-weights, kind="stable")[: MAX_CATEGORIES - 1])
            pooled = np.full(n_codes[column], MAX_CATEGORIES - 1)
            pooled[kept[column]] = np.arange(MAX_CATEGORIES - 1)
            values[column, known], n_codes[column] = pooled[codes], MAX_CATEGORIES
        return cls(data, values, n_codes, kept)

    def binned(self, cuts_of: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> "Sample":
        """With codes for all numbers. ``cuts_of`` takes a column's distinct values and their weights."""
        values, n_codes, edges = self.values.copy(), self.n_codes.copy(), {}
        for column in np.flatnonzero(n_codes == 0).tolist():
            distinct, codes = self.coded[column]
            edges[column] = np.append(cuts_of(distinct, np.bincount(codes, self.weight)[: len(distinct)]), np.inf)
            values[column] = np.append(np.searchsorted(edges[column], distinct), np.nan)[codes]
            n_codes[column] = len(edges[column])
        return replace(self, values=values, n_codes=n_codes, edges=edges)

    @property
    def weight(self) -> np.ndarray:
        return self.data.weight

    @cached_property
    def y(self) -> np.ndarray:
        """Positions among the classes, or targets."""
        return np.ascontiguousarray(self.data.y[:, 0])

    @property
    def n_classes(self) -> int:
        """0 for a regression."""
        return sum(map(len, self.data.classes))

    @property
    def n_stats(self) -> int:
        return self.n_classes or 3

    @property
    def is_nominal(self) -> np.ndarray:
        return self.data.nominal

    @cached_property
    def coded(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each column: its ascending values, and each row's position among them, or their count if missing."""
        coded = []
        for values, n_codes in zip(self.values, self.n_codes, strict=True):
            if n_codes:
                coded.append((np.arange(float(n_codes)), np.nan_to_num(values, nan=n_codes).astype(np.int32)))
            else:
                distinct, codes = np.unique(values, return_inverse=True)
                coded.append((distinct[~np.isnan(distinct)], codes.astype(np.int32)))
        return coded

    @cached_property
    def origin(self) -> float:
        """What a regression's stats measure its targets from, so that their squares keep their digits."""
        return float(np.median(self.y))

    def stats(self, rows: np.ndarray, weights: np.ndarray, keys: np.ndarray, size: int) -> np.ndarray:
        """Shape (size, stats): for each key, the weight of each class, or the `moments` of the target."""
        if not self.n_classes:
            return moments(self.y[rows] - self.origin, weights, keys, size)
        counts = np.bincount(keys * self.n_classes + self.y[rows], weights, size * self.n_classes)
        return counts.reshape(size, self.n_classes)

    def weight_of(self, stats: np.ndarray) -> np.ndarray:
        return stats.sum(axis=-1) if self.n_classes else stats[..., 0]


def moments(x: np.ndarray, weights: np.ndarray, keys: np.ndarray, size: int) -> np.ndarray:
    """Shape (size, 3): for each key, the weight, the sum and the sum of squares."""
    return np.stack([np.bincount(keys, terms, size) for terms in (weights, weights * x, weights * x * x)], axis=1)


def dealt(weights: np.ndarray, hand: int, n_hands: int) -> np.ndarray:
    """Each row's weight in one hand, when the rows are dealt out in order, one unit of weight at a time."""
    rounds, rest = np.divmod(weights.cumsum(), n_hands)
    held = np.diff(rounds + (rest - hand).clip(0, 1), prepend=0)
    # Rounding must not leave a sliver of a row on the wrong side.
    return np.select([held < 1e-6 * weights, held > (1 - 1e-6) * weights], [0, weights], held)
