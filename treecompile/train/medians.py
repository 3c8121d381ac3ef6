"""Weighted medians and quantiles of many runs or ranges at once."""

import numpy as np

from .runs import Runs


def run_quantiles(values: np.ndarray, weight: np.ndarray | None, runs: Runs, share: float = 0.5) -> np.ndarray:
    """For each run, the value with ``share`` of the weight below it. It may lie midway between two values."""
    order = runs.argsort(values)
    # Few enough bits for a float64 to hold the sums exactly.
    amounts = np.ones(len(values), np.int64) if weight is None else runs.fixed_point(weight[order], 52)[0]
    total = runs.sum(amounts)
    excess = amounts.cumsum() - runs.spread(total.cumsum() - total) - runs.spread(share * total)
    lower, upper = (order[runs.starts + runs.sum(short)] for short in (excess < 0, excess <= 0))
    return values[lower] / 2 + values[upper] / 2


def range_medians(
    rank: np.ndarray, sums: np.ndarray, start: np.ndarray, stop: np.ndarray, upper: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The position of the lower or upper median in each range of a sequence, within which ``rank`` never repeats.

    ``sums`` has integer rows, and the first holds the weights. For each row and range, the second result is the sum
    from the median upwards less the sum below it.

    This is a wavelet matrix: each round sorts the sequence by one bit of the rank, from the highest, and narrows every
    range to the half that holds its median. So all prefixes of n values take O(n log n).
    """
    position = np.arange(len(rank))
    excess = _range_sums(sums, start, stop)
    for bit in reversed(range(int(rank.max()).bit_length())):
        low = (rank >> bit) & 1 == 0
        below = 2 * _range_sums(sums * low, start, stop)
        above = below[0] <= excess[0] if upper else below[0] < excess[0]
        excess -= below * above
        lows = np.concatenate([[0], low.cumsum()])
        start, stop = (lows[end] + above * (lows[-1] + end - 2 * lows[end]) for end in (start, stop))
        order = np.concatenate([np.flatnonzero(low), np.flatnonzero(~low)])
        rank, sums, position = rank[order], sums.take(order, axis=1), position[order]
    return position[start], excess


def _range_sums(values: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    # The running sum may wrap around, but its differences are still right.
    running = np.zeros((len(values), values.shape[1] + 1), np.int64)
    values.cumsum(axis=1, out=running[:, 1:])
    return running.take(stop, axis=1) - running.take(start, axis=1)
