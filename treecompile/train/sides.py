"""The sums on either side of candidate cuts, from which a criterion computes their gains."""

from dataclasses import dataclass

import numpy as np

from .level import Level
from .packing import Packing, packing_for
from .runs import Runs

# A real term gives up at most this many of its bits, to share a word with a weight or a count.
_MOST_SPARED = 21


@dataclass(eq=False)
class Terms:
    """What each entry of a level adds to a side, in fixed point: the criterion's terms, then any weight."""

    level: Level
    # Shape (terms, entries). If `counted`, a row of ones follows.
    values: np.ndarray
    # Shape (terms, nodes).
    unit: np.ndarray
    total: np.ndarray
    # The same values in fewer rows.
    packing: Packing
    words: np.ndarray

    @classmethod
    def of(cls, level: Level, counted: bool = False) -> "Terms":
        runs, parts = level.runs, [level.criterion.terms(level)]
        if level.row_weight is not None:
            parts.append(level.row_weight[None])
        count_widths = [int(runs.sizes.max()).bit_length()] if counted else []
        whole_width = int(level.weight.max()).bit_length()
        values = np.empty((sum(map(len, parts)) + counted, len(level.rows)), np.int64)
        unit, widths = np.ones((len(values) - counted, len(level))), count_widths
        values[len(unit) :] = 1
        for part in reversed(parts):
            at = slice(len(values) - len(widths) - len(part), len(values) - len(widths))
            if part.dtype.kind == "f":
                width = 63 - (sum(widths) if sum(widths) <= _MOST_SPARED and len(part) == 1 else 0)
                values[at], unit[at] = runs.fixed_point(part, width - 2)
            else:
                values[at], width = part, whole_width
            widths = [width] * len(part) + widths
        if len(parts) > 1 and parts[1].dtype.kind == "f":
            # However light its rows, no side weighs nothing.
            np.maximum(values[len(unit) - 1], 1, out=values[len(unit) - 1])
        packing = packing_for(tuple(widths))
        words = packing.pack(values)
        return cls(level, values, unit, packing.unpack(runs.sum(words))[: len(unit)], packing, words)

    @property
    def own(self) -> slice:
        """The criterion's terms, without the weight."""
        return slice(-1 if self.level.is_weighted else None)


@dataclass(eq=False)
class Lineup:
    """Where cuts lie among cells that are single entries."""

    # Shape (lanes, cells). Each run of a lane holds the entries of one node.
    entry: np.ndarray
    runs: Runs
    # For each cut: its lane, its run, and the last cell to its left, counted with the lanes laid end to end.
    lane: np.ndarray
    run: np.ndarray
    last: np.ndarray


class Sides:
    """Candidate cuts in the shape (lanes, cuts), where the cuts at one position of every lane belong to one node.

    Arrays that are the same in every lane hold it once, and broadcast.
    """

    # Only for a criterion that is not additive.
    lineup: Lineup

    def __init__(
        self, terms: Terms, node: np.ndarray, sums: np.ndarray, count: np.ndarray, runs: Runs | None = None
    ) -> None:
        """``sums``, of shape (terms, lanes, cuts), and ``count`` describe the entries that go left.

        ``node`` is given for each cut, or for each of the ``runs`` of cuts.
        """
        self.runs = runs
        self.terms, self.level, self.node, self.sums = terms, terms.level, node, sums
        self.left_count, self.right_count = count, self.spread(self.level.runs.sizes) - count
        # A cut with nothing to its right is never taken, but its gain must be finite.
        if not self.level.is_weighted:
            self.left_weight, self.right_weight = count.astype(np.float64), np.maximum(self.right_count, 1.0)
        else:
            unit = self.spread(terms.unit[-1])
            self.left_weight = sums[-1] * unit
            self.right_weight = (self.spread(terms.total[-1]) - sums[-1]) * unit
            np.maximum(self.right_weight, unit, out=self.right_weight)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Values with the nodes along their last axis, in the shape (..., 1, cuts)."""
        if values.shape[-1] > 1:
            values = values.take(self.node, axis=-1)
            values = values if self.runs is None else self.runs.spread(values)
        return values[..., None, :]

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
