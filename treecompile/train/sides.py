"""The sums on either side of candidate cuts, from which a criterion computes their gains."""

from dataclasses import dataclass

import numpy as np

from .level import Level


@dataclass(eq=False)
class Terms:
    """What each entry of a level adds to a side, in fixed point: the criterion's terms, then any weight."""

    level: Level
    # Shape (terms, entries).
    values: np.ndarray
    # Shape (terms, nodes).
    unit: np.ndarray
    total: np.ndarray

    @classmethod
    def of(cls, level: Level) -> "Terms":
        terms = level.criterion.terms(level)
        if level.row_weight is not None:
            terms = np.concatenate([terms, level.row_weight[None]])
        values, unit = level.runs.fixed_point(terms)
        if level.row_weight is not None:
            # However light its rows, no side weighs nothing.
            values[-1] += values[-1] == 0
        return cls(level, values, unit, level.runs.sum(values))

    @property
    def own(self) -> slice:
        """The criterion's terms, without the weight."""
        return slice(None if self.level.row_weight is None else -1)


class Sides:
    """Candidate cuts in the shape (lanes, cuts), where the cuts at one position of every lane belong to one node.

    Arrays that are the same in every lane hold it once, and broadcast.
    """

    # Where the cuts lie in a sequence of entries, if they do: that sequence, then for each cut the positions at which
    # its left side starts, its right side starts, and its right side stops.
    spans: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

    def __init__(self, terms: Terms, node: np.ndarray, sums: np.ndarray, count: np.ndarray) -> None:
        """``sums``, of shape (terms, lanes, cuts), and ``count`` describe the entries that go left."""
        self.terms, self.level, self.node, self.sums = terms, terms.level, node, sums
        self.left_count, self.right_count = count, self.spread(self.level.runs.sizes) - count
        # A cut with nothing to its right is never taken, but its gain must be finite.
        if self.level.row_weight is None:
            self.left_weight, self.right_weight = count.astype(np.float64), np.maximum(self.right_count, 1.0)
        else:
            unit = self.spread(terms.unit[-1])
            self.left_weight = sums[-1] * unit
            self.right_weight = (self.spread(terms.total[-1]) - sums[-1]) * unit
            np.maximum(self.right_weight, unit, out=self.right_weight)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Values with the nodes along their last axis, in the shape (..., 1, cuts)."""
        return (values if values.shape[-1] == 1 else values.take(self.node, axis=-1))[..., None, :]

    def left(self) -> np.ndarray:
        """Shape (terms, lanes, cuts): the sums of the criterion's terms."""
        own = self.terms.own
        return self.sums[own] * self.spread(self.terms.unit[own])

    def right(self) -> np.ndarray:
        own = self.terms.own
        return (self.spread(self.terms.total[own]) - self.sums[own]) * self.spread(self.terms.unit[own])

    def whole(self) -> np.ndarray:
        """Shape (terms, nodes): the sums over both sides."""
        own = self.terms.own
        return self.terms.total[own] * self.terms.unit[own]
