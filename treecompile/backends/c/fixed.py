"""Adding leaves as integers, for chips, with what it takes to settle a near tie exactly as the source does."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...model import Model, Output
from ...model.floats import floor32
from ...model.spans import edges
from ...model.steps import Arithmetic, Softmax
from .bounds import bound_after
from .splits import Numbering
from .tables import Table, distinct_rows

# Sums stay within this many bits, so that the difference of two fits in an int32.
_BITS = 30
# An exact value is a 62-bit mantissa, whose spare low bits say how far to shift it right to get units.
_SHIFT_BITS = {1: 6, 2: 9}


@dataclass(frozen=True, eq=False)
class Fixed:
    """Totals counted in a `unit` that is a power of two. The model has neither forks nor formulas."""

    model: Model
    numbering: Numbering

    @cached_property
    def _leaves(self) -> np.ndarray:
        return self.model.forest.value[self.numbering.leaves]

    def _per_tree(self, reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
        return reduce.reduceat(values, self.numbering.first_splits[:-1] + np.arange(self.model.forest.n_trees))

    def _per_total(self, values: ArrayLike) -> np.ndarray:
        """Adds up a row of values for each tree."""
        forest, totals = self.model.forest, np.zeros(self.model.scoring.n_totals)
        np.add.at(totals, forest.output[:, None] + np.arange(forest.width), values)
        return totals

    @cached_property
    def reach(self) -> float:
        """No partial sum is larger in magnitude."""
        largest = self._per_total(self._per_tree(np.maximum, np.abs(self._leaves)))
        return float((largest + np.abs(self.model.scoring.start)).max())

    @cached_property
    def _terms(self) -> np.ndarray:
        """The distinct numbers that are added, without zero."""
        return np.setdiff1d(np.append(self._leaves, self.model.scoring.start), [0])

    @property
    def is_signed(self) -> bool:
        return bool((self._terms < 0).any())

    @cached_property
    def _quantum(self) -> float:
        """The largest power of two that divides every term, and so every sum, rounded or not."""
        fraction, exponent = np.frexp(self._terms)
        mantissa = np.ldexp(fraction, 53).astype(np.int64)
        return float(np.ldexp(mantissa & -mantissa, exponent - 53).min(initial=1.0))

    @cached_property
    def is_exact(self) -> bool:
        """Whether neither these sums nor the source's round, and its steps keep distinct sums distinct."""
        bits = 20 if self.model.scoring.dtype == "float32" else _BITS - 1
        least = 2.0**-18 * (self._divided_by or 1) if self._softens else 2.0**-60
        return self._quantum >= least and self.reach < self._quantum * 2**bits

    @cached_property
    def unit(self) -> float:
        # The slack holds what rounding each term down can add.
        return self._quantum if self.is_exact else math.ldexp(1, math.frexp(1.01 * self.reach)[1] - _BITS)

    @cached_property
    def _epsilon(self) -> float:
        return float(np.finfo(self.model.scoring.dtype).eps)

    @cached_property
    def error(self) -> float:
        """The most that a total can differ from the source's."""
        n_terms = 1 + self._per_total(1).max()
        return 0.0 if self.is_exact else float(n_terms * (self.unit + self._epsilon * self.reach / 2))

    @property
    def is_usable(self) -> bool:
        return self.is_exact or (1e-20 < self.reach < 1e30 and self.error < 0.005 * self.reach)

    def bound(self, output: Output) -> float | None:
        scoring = self.model.scoring
        ends = [self._per_total(self._per_tree(end, self._leaves)) for end in (np.minimum, np.maximum)]
        return bound_after(scoring.steps(output), np.add(ends, scoring.start), self.error)

    def units(self, values: ArrayLike) -> np.ndarray:
        return np.floor(np.asarray(values) / self.unit).astype(np.int64)

    @property
    def largest(self) -> int:
        """The largest number of the narrowest type that holds the difference of any two sums."""
        return 2**15 - 1 if self.reach / self.unit < 2**14 - 2 else 2**31 - 1

    @cached_property
    def start(self) -> np.ndarray:
        return self.units(self.model.scoring.start)

    # Deciding.

    @cached_property
    def _softens(self) -> bool:
        """Whether each label is the largest of a softmax."""
        steps, decision = self.model.scoring.prediction, self.model.scoring.decision
        return bool(decision and steps and all(steps[-1] == Softmax(len(labels)) for labels in decision.classes))

    @cached_property
    def _divided_by(self) -> float | None:
        """What the totals are divided by ahead of the decision and its softmax. None if there are other steps."""
        steps, decision = self.model.scoring.prediction, self.model.scoring.decision
        if decision is None or (decision.cuts is not None and steps):
            return None
        match steps[: len(steps) - self._softens]:
            case []:
                return 1.0
            case [Arithmetic("/", (divisor,))] if 1e-9 < divisor < 1e9:
                return float(np.array(divisor, self.model.scoring.dtype))
        return None

    @property
    def decides(self) -> bool:
        """Whether classes can be chosen exactly without floating point."""
        return self._divided_by is not None and (self.is_exact or self.n_words > 0)

    @property
    def settles(self) -> bool:
        """Whether a near tie needs the source's own arithmetic."""
        return self.decides and not self.is_exact

    @cached_property
    def divisor(self) -> tuple[int, int]:
        """A mantissa of 62 bits, and an exponent. The mantissa is 0 for a power of two, which rounds nothing."""
        fraction, exponent = math.frexp(self._divided_by or 1)
        return (0 if fraction == 0.5 else int(math.ldexp(fraction, 62))), exponent - 1

    @cached_property
    def blur(self) -> float:
        """A softmax gives the same probability to scores this close, once they are divided by `divisor`."""
        return math.ldexp(self._epsilon / 4, self.divisor[1]) if self._softens else 0.0

    @cached_property
    def margin(self) -> int:
        """A sum that leads by more units than this has won."""
        doubt = 2 * self.error + 2 * self._epsilon * self.reach + self.blur
        return 0 if self.is_exact else min(math.ceil(doubt / self.unit), 2**31 - 1)

    @cached_property
    def cuts(self) -> np.ndarray:
        """The decision's cuts, moved down onto numbers that a sum can be, or just outside all sums."""
        decision, dtype = self.model.scoring.decision, self.model.scoring.dtype
        limit = self.reach + self._quantum if self.is_exact else 1.008 * self.reach
        cuts = np.clip((decision and decision.cuts) or (), -limit, limit)
        cuts = np.where(np.abs(cuts) < self._quantum * 2**53, np.floor(cuts / self._quantum) * self._quantum, cuts)
        return floor32(cuts).astype(np.float64) if dtype == "float32" else cuts

    @cached_property
    def majority(self) -> tuple[int, int] | None:
        """Among classes that only gain: a sum that none can catch, and the first tree after which one can have it."""
        decision, forest = self.model.scoring.decision, self.model.forest
        if not (self.decides and decision and decision.cuts is None and len(decision.classes) == 1):
            return None
        if forest.width == 1 or forest.output.any() or self.is_signed:
            return None
        held = self.start.sum() + self._per_tree(np.maximum, self.units(self._leaves).sum(axis=1)).cumsum()
        enough = int(held[-1] + self.margin) // 2
        return (enough, int(np.argmax(held > enough))) if enough < min(held[-1], self.reach / self.unit) else None

    # Exact values.

    def _shifts(self, values: np.ndarray) -> np.ndarray:
        return np.where(values == 0, 0, _BITS - np.frexp(values / self.unit)[1])

    @cached_property
    def longest_shift(self) -> int:
        return int(self._shifts(np.concatenate([self._terms, self.cuts, [self.blur]])).max())

    @cached_property
    def n_words(self) -> int:
        """How many 32-bit words an exact value takes; 0 if the smallest is too small for any."""
        choices = [1, 2] if self.model.scoring.dtype == "float32" else [2]
        fits = self.blur < self.reach
        return next((count for count in choices if fits and self.longest_shift < 2 ** _SHIFT_BITS[count]), 0)

    def words(self, values: ArrayLike) -> np.ndarray:
        """Shape (values, `n_words`), with the high word first."""
        exact = np.atleast_1d(np.asarray(values, np.float64))
        shifts = np.where(exact == 0, self.longest_shift, self._shifts(exact)).astype(np.int64)
        mantissas = np.ldexp(np.frexp(exact)[0], 62).astype(np.int64)
        packed = mantissas | shifts << 32 * (2 - self.n_words)
        return np.stack([packed >> 32, packed], axis=1).astype(np.int32)[:, : self.n_words]

    @cached_property
    def tables(self) -> dict[str, Table]:
        """A leaf that feeds several totals is a run of terms, without its zeros. Equal leaves share one run."""
        tables, values, start = [], self._leaves[:, 0], self.model.scoring.start
        if self.model.forest.width > 1:
            first, inverse = distinct_rows(self._leaves)
            kept = self._leaves[first] != 0
            kept[:, 0] |= ~kept.any(axis=1)
            runs, columns = np.nonzero(kept)
            values = self._leaves[first[runs], columns]
            tables.append(Table.of("first_terms", edges(kept.sum(axis=1))[inverse]).pooled(packs=True))
            tables.append(Table.of("term_totals", 2 * columns + np.append(runs[1:] == runs[:-1], False)).packed())
        stored = self.words if self.settles else self.units
        tables.append(Table.of("terms", stored(values), np.int32 if self.settles else None).pooled(packs=True))
        if any(start):
            tables.append(Table.of("start_terms", stored(start), np.int32 if self.settles else None))
        return {table.name: table for table in tables}

    @cached_property
    def groups(self) -> list[tuple[int, list[int]]]:
        """Trees that feed the same totals, in groups that make functions of a size that compiles quickly."""
        forest = self.model.forest
        order = forest.output.argsort(kind="stable")
        keys = np.stack([forest.output[order], forest.sizes[order].cumsum() // 4000])
        runs = np.split(order, 1 + np.flatnonzero(np.diff(keys).any(axis=0)))
        return [(int(forest.output[trees[0]]), trees.tolist()) for trees in runs]

    def gains(self, node: int) -> list[tuple[int, int]]:
        """What a leaf adds to which of its tree's totals, with the largest last."""
        units = self.units(self.model.forest.value[node]).tolist()
        return sorted(((column, gain) for column, gain in enumerate(units) if gain), key=lambda pair: pair[1])
