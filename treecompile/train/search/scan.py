"""Scores the cuts between cells, and picks each node's best."""

from collections.abc import Callable, Sequence

import numpy as np

from ..chance import priority
from ..level import Level, Splits
from ..sides import Lineup, Sides
from .cells import Cells

# Gains that differ by no more than rounding are tied.
_TIE = 1 - 1e-12
_NO_CLAIM = np.iinfo(np.int64).max


def scan(cells: Cells, salt: np.ndarray, barred: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
    """The best cut of each node that has one: its lane, its run, the last cell to its left, and its gain.

    No cut follows a ``barred`` cell. ``salt`` has an entry for each column.
    """
    key, runs, level = cells.key, cells.runs, cells.terms.level
    possible = np.empty(key.shape, bool)
    np.not_equal(key[:, :-1], key[:, 1:], out=possible[:, :-1])
    possible[:, runs.stops - 1] = False
    if barred is not None:
        possible &= ~barred
    if 3 * np.count_nonzero(possible) > possible.size > 0 and level.criterion.additive:
        flat, gain = contenders(_at_all_cells(cells), possible, lambda: runs.spread(cells.column))
    else:
        flat, gain = _scan_only(cells, possible.ravel().nonzero()[0])
    lane = flat // key.shape[1]
    cell = flat - lane * key.shape[1]
    run = runs.index[cell]
    won = first_drawn(level, cells.node[run], salt[cells.column[lane, run]])
    return lane[won], run[won], cell[won], gain[won]


def contenders(sides: Sides, possible: np.ndarray, columns: Callable[[], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions and the gains of the allowed cuts that are tied for the best of their node.

    ``columns`` gives the column of each cut.
    """
    level = sides.level
    allowed = _within_limits(sides, possible, columns)
    gain = level.criterion.gains(sides)
    gain *= allowed
    top = gain[0] if len(gain) == 1 else gain.max(axis=0)
    best = np.zeros(len(level))
    np.maximum.at(best, sides.node, top if sides.runs is None else np.maximum.reduceat(top, sides.runs.starts))
    allowed &= gain >= sides.spread(best * _TIE)
    flat = allowed.ravel().nonzero()[0]
    return flat, gain.take(flat)


def first_drawn(level: Level, node: np.ndarray, salt: np.ndarray) -> np.ndarray:
    """For each node in ``node``, the position of its first cut on the column that it drew first."""
    claim = np.full(len(level), _NO_CLAIM)
    np.minimum.at(claim, node, (priority(level.seed[node], salt) << 32) + np.arange(len(node)))
    return claim[claim != _NO_CLAIM] & (2**32 - 1)


def best_of(level: Level, found: Sequence[Splits], salt: np.ndarray) -> Splits:
    """The best split of each node, from several searches."""
    splits = Splits.joined(found)
    if len(found) < 2:
        return splits
    best = np.zeros(len(level))
    np.maximum.at(best, splits.node, splits.gain)
    tied = np.flatnonzero(splits.gain >= best[splits.node] * _TIE)
    return splits.take(tied[first_drawn(level, splits.node[tied], salt[splits.feature[tied]])])


def _within_limits(sides: Sides, allowed: np.ndarray, columns: Callable[[], np.ndarray]) -> np.ndarray:
    level, limits = sides.level, sides.level.limits
    if limits.min_samples_leaf > 1:
        allowed &= np.minimum(sides.left_count, sides.right_count) >= limits.min_samples_leaf
    if (least := level.min_leaf_weight) is not None:
        allowed &= np.minimum(sides.left_weight, sides.right_weight) >= sides.spread(least)
    if limits.monotonic is not None and level.bounds is not None:
        sign = limits.monotonic[columns()]
        left, right = level.criterion.side_values(sides)
        low, high = sides.spread(level.bounds)
        slack = (np.abs(left) + np.abs(right)) * (1 - _TIE)
        inside = (np.minimum(left, right) >= low - slack) & (np.maximum(left, right) <= high + slack)
        allowed &= (sign == 0) | (inside & ((left - right) * sign <= slack))
    return allowed


def _at_all_cells(cells: Cells) -> Sides:
    running, earlier = _running_sums(cells)
    running -= cells.runs.spread(earlier)[:, None]
    terms, runs = cells.terms, cells.runs
    if cells.sums is None:
        return Sides(terms, cells.node, terms.packing.unpack(running), runs.places()[None] + 1, runs)
    return Sides(terms, cells.node, running[:-1], running[-1], runs)


def _scan_only(cells: Cells, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`contenders` among the cuts at these flat positions, which saves work where most neighbours are equal."""
    if not flat.size:
        return flat, np.empty(0)
    lane = flat // cells.key.shape[1]
    run = cells.runs.index[flat - lane * cells.key.shape[1]]
    running, earlier = _running_sums(cells)
    sums = (running.reshape(len(running), cells.key.size).take(flat, axis=1) - earlier.take(run, axis=1))[:, None]
    if cells.entry is None:
        sides = Sides(cells.terms, cells.node[run], sums[:-1], sums[-1])
    else:
        count = flat + 1 - cells.offsets(lane, run)
        sides = Sides(cells.terms, cells.node[run], cells.terms.packing.unpack(sums), count[None])
        sides.lineup = Lineup(cells.entry, cells.runs, lane, run, flat)
    tied, gain = contenders(sides, np.ones((1, len(flat)), bool), lambda: cells.column[lane, run][None])
    return flat[tied], gain


def _running_sums(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The sums along each lane, and their values before each run. Both may wrap around, but not their difference."""
    terms = cells.terms
    if cells.entry is None:
        running, total = cells.added().cumsum(axis=2), np.concatenate([terms.total, terms.level.runs.sizes[None]])
    else:
        running, total = terms.words.take(cells.entry, axis=1), terms.packing.pack(terms.total)
        running.cumsum(axis=2, out=running)
    total = total.take(cells.node, axis=1)
    return running, total.cumsum(axis=1) - total
