"""Splits of numeric columns at a threshold."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...model import Missing
from ..chance import uniform
from ..level import UNSEEN, Splits
from ..runs import Runs
from ..sides import Sides, Terms
from .cells import MISSING, Cells, canonical, keys_of, values_of
from .scan import contenders, first_drawn, scan


def threshold_splits(cells: Cells, salt: np.ndarray, numeric: np.ndarray | None = None) -> Iterator[Splits]:
    """The best splits with missing values on the right, then on the left. ``numeric`` marks the runs to search."""
    gapped = cells.key.take(cells.runs.stops - 1, axis=1) == MISSING
    lane, run, cell, gain = scan(cells, salt, None if numeric is None else cells.runs.spread(~numeric))
    yield _splits(cells, lane, run, cell, gain, np.where(gapped[lane, run], Missing.RIGHT.value, UNSEEN))
    if numeric is not None:
        gapped &= numeric
    if gapped.any():
        turned = _missing_first(cells, *gapped.nonzero())
        lane, run, cell, gain = scan(turned, salt, turned.key == MISSING)
        yield _splits(turned, lane, run, cell, gain, np.full(len(run), Missing.LEFT.value))


def random_splits(terms: Terms, column: np.ndarray, values: np.ndarray, salt: np.ndarray, gaps: bool) -> Splits:
    """The best of one random threshold for each column, found without sorting. Missing values take a random side.

    The ``terms`` are counted.
    """
    level, runs = terms.level, terms.level.runs
    least, most = (np.fmin, np.fmax) if gaps else (np.minimum, np.maximum)
    low, high = least.reduceat(values, runs.starts, axis=1), most.reduceat(values, runs.starts, axis=1)
    salts = salt[column]
    threshold = _between(low, high, uniform(level.seed, salts))
    left = values <= runs.spread(threshold)
    if gaps:
        absent = np.isnan(values)
        goes_left = (uniform(~level.seed, salts) < 0.5) & (low < high)
        left |= absent & runs.spread(goes_left)
    sums = terms.packing.unpack(_sums_where(left, terms.words, runs))
    possible = (sums[-1] > 0) & (sums[-1] < runs.sizes)
    # As `Sides` does for the right, keep the gain of an empty left side finite.
    sums[-2 if level.is_weighted else -1] += sums[-1] == 0
    flat, gain = contenders(Sides(terms, np.arange(len(level)), sums[:-1], sums[-1]), possible, lambda: column)
    won = first_drawn(level, flat % len(level), salts.take(flat))
    flat = flat[won]
    missing = np.full(len(flat), UNSEEN)
    if gaps:
        seen = np.logical_or.reduceat(absent, runs.starts, axis=1).take(flat)
        missing[seen] = goes_left.take(flat[seen])
    return Splits(flat % len(level), column.take(flat), threshold.take(flat).astype(np.float64), missing, gain[won])


def with_random_cuts(cells: Cells, salt: np.ndarray) -> Cells:
    """Sorted cells with their keys pressed against either side of a random threshold, so that no other cut is left."""
    runs, values = cells.runs, values_of(cells.key)
    share = uniform(cells.terms.level.seed[cells.node], salt[cells.column])
    threshold = _between(values[:, runs.starts], np.fmax.reduceat(values, runs.starts, axis=1), share)
    edge = runs.spread(keys_of(canonical(threshold)))
    return replace(cells, key=np.where(cells.key == MISSING, cells.key, cells.key.clip(edge, edge + 1)))


def _between(low: np.ndarray, high: np.ndarray, share: np.ndarray) -> np.ndarray:
    threshold = (low + share * np.subtract(high, low, dtype=np.float64)).astype(np.float32)
    np.copyto(threshold, low, where=(threshold == high) & (low < high))
    return threshold


def _sums_where(chosen: np.ndarray, values: np.ndarray, runs: Runs) -> np.ndarray:
    """Shape (terms, lanes, runs): the sums of ``values`` over the entries that each lane has chosen."""
    running = values[:, None] * chosen
    if len(values[0]) > 40 * len(runs):
        return runs.sum(running)
    return np.diff(running.cumsum(axis=2, out=running).take(runs.stops - 1, axis=2), prepend=0)


def _missing_first(cells: Cells, lane: np.ndarray, run: np.ndarray) -> Cells:
    start, size = cells.offsets(lane, run), cells.runs.sizes[run]
    known = np.flatnonzero(cells.key == MISSING)
    known = known[known.searchsorted(start)] - start
    pieces = Runs(np.column_stack([size - known, known]).ravel())
    return cells.select(lane, run, pieces.copied_from(np.column_stack([start + known, start]).ravel()))


def _splits(
    cells: Cells, lane: np.ndarray, run: np.ndarray, cell: np.ndarray, gain: np.ndarray, missing: np.ndarray
) -> Splits:
    low, high = values_of(cells.key[lane, cell + np.array([[0], [1]])]).astype(np.float64)
    # Before a missing value, the cut is at infinity.
    threshold = np.fmin(low + 0 * high if cells.binned else (low + high) / 2, np.inf)
    return Splits(cells.node[run], cells.column[lane, run], threshold, missing, gain)
