"""Splits of categorical columns into two sets. A missing value counts as one more category."""

from itertools import pairwise

import numpy as np

from ...model import Missing
from ..chance import mixed, uniform
from ..level import UNSEEN, Splits
from ..runs import Runs
from .cells import MISSING, Cells, values_of
from .scan import scan

# Where no single order is known to hold the best split, every subset of up to this many categories is tried.
MAX_EXHAUSTIVE = 8


def set_splits(cells: Cells, salt: np.ndarray, n_categories: np.ndarray, random: bool) -> Splits:
    """The best splits of one lane of cells. Their keys are category codes."""
    groups = cells.merged()
    trials, run = _trials(groups, random)
    group = trials.copied_from(groups.runs.starts[run])
    score = _random_scores(groups, salt)[group] if random else _scores(groups, trials, run, group)
    group = group[trials.argsort(score)]
    lane = np.zeros_like(run)
    if cells.terms.level.criterion.additive:
        lined = groups.select(lane, run, group)
    else:
        assert groups.sums is not None
        sizes = groups.sums[-1, 0]
        lined = cells.select(lane, run, Runs(sizes[group]).copied_from(Runs(sizes).starts[group]))
    barred = _all_but_one_cut(lined, groups.key[0, group], trials, salt) if random else None
    _, run, cell, gain = scan(lined, salt, barred)
    gain -= cells.terms.level.criterion.category_cost * np.maximum(trials.sizes[run] - MAX_EXHAUSTIVE, 0)
    return _splits(lined, run[gain >= 0], cell[gain >= 0], gain[gain >= 0], n_categories)


def _trials(groups: Cells, random: bool) -> tuple[Runs, np.ndarray]:
    """A run for each order to try, and the run of ``groups`` that it orders."""
    sizes, criterion = groups.runs.sizes, groups.terms.level.criterion
    counts = np.full(len(sizes), 1 if random else criterion.n_orders)
    few = _is_exhaustive(groups) & (not random)
    counts[few] = np.maximum(2 ** (sizes[few] - 1) - 1, 1)
    run = Runs(counts).index
    return Runs(sizes[run]), run


def _is_exhaustive(groups: Cells) -> np.ndarray:
    criterion = groups.terms.level.criterion
    return (groups.runs.sizes <= MAX_EXHAUSTIVE) & (criterion.n_orders > 1 and criterion.additive)


def _scores(groups: Cells, trials: Runs, run: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Trial ``t`` sorts categories by the mean of term ``t``, or by whether they are in subset ``t + 1``."""
    assert groups.sums is not None
    sums = groups.sums[:, 0]
    weight = sums[-2 if groups.terms.level.is_weighted else -1]
    n_orders = groups.terms.level.criterion.n_orders
    if n_orders == 1:
        return sums[0] / weight
    number = trials.spread(Runs.of_equal(run).places())
    means = sums[number % n_orders, group] / weight[group]
    return np.where(trials.spread(_is_exhaustive(groups)[run]), (number + 1) >> trials.places() & 1, means)


def _random_scores(groups: Cells, salt: np.ndarray) -> np.ndarray:
    seeds = groups.terms.level.seed[groups.node] ^ salt[groups.column[0]]
    return uniform(groups.runs.spread(seeds), mixed(groups.key[0].astype(np.uint64)))


def _all_but_one_cut(lined: Cells, keys: np.ndarray, trials: Runs, salt: np.ndarray) -> np.ndarray:
    share = uniform(lined.terms.level.seed[lined.node], salt[lined.column[0]])
    return lined.key != lined.runs.spread(keys[trials.starts + (share * (trials.sizes - 1)).astype(np.intp)])


def _splits(lined: Cells, run: np.ndarray, cell: np.ndarray, gain: np.ndarray, n_categories: np.ndarray) -> Splits:
    """The lighter side becomes the left, so that a category that the node has not seen joins the heavier."""
    if not run.size:
        return Splits.joined([])
    chosen = lined.select(np.zeros_like(run), run)
    runs, column, codes = chosen.runs, chosen.column[0], values_of(chosen.key[0])
    first = runs.places() <= runs.spread(cell - lined.runs.starts[run])
    side = np.where(first, 1, -1)
    excess = runs.sum(side * _weights(chosen))
    # Boosting pools rare categories under the code for unseen ones, which no set lists.
    pooled = runs.sum(side * (codes == runs.spread(n_categories[column])))
    left = first != runs.spread(np.where(pooled, pooled, excess) > 0)
    absent = chosen.key[0] == MISSING
    missing = np.full(len(run), UNSEEN)
    missing[runs.index[absent]] = np.where(left[absent], Missing.LEFT, Missing.RIGHT)
    members = _distinct_by_run(runs.index[left & ~absent], codes[left & ~absent], len(run))
    return Splits(chosen.node, column, np.full(len(run), np.nan), missing, gain, members)


def _weights(cells: Cells) -> np.ndarray:
    if not cells.terms.level.is_weighted:
        return np.ones(cells.key.size, np.int64) if cells.sums is None else cells.sums[-1, 0]
    return cells.added()[len(cells.terms.total) - 1, 0]


def _distinct_by_run(run: np.ndarray, codes: np.ndarray, n_runs: int) -> np.ndarray:
    pairs = np.sort((run << 32) + codes.astype(np.int64))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    ends, codes = pairs.searchsorted(np.arange(n_runs + 1) << 32), pairs.astype(np.int32)
    return np.fromiter((codes[start:stop] for start, stop in pairwise(ends.tolist())), object, n_runs)
