"""Timers. They need only NumPy, so that a peer in another environment is timed in the same way."""

import itertools
import time
from collections.abc import Callable

import numpy as np


def best_time(call: Callable[[], object], budget: float = 0.5) -> float:
    """Seconds a call: the best of the runs that fit in ``budget`` seconds, or of one."""
    best, number, deadline = np.inf, 1, time.perf_counter() + budget
    while True:
        start = time.perf_counter()
        for _ in range(number):
            call()
        now = time.perf_counter()
        best = min(best, (now - start) / number)
        if now >= deadline:
            return best
        number = max(1, int(0.002 / best))


def batch_time(predict: Callable[[np.ndarray], object], X: np.ndarray, size: int, budget: float = 0.5) -> float:
    """Seconds for ``size`` rows. Each call gets other rows, so that the processor cannot learn their branches."""
    batches = itertools.cycle([X[start : start + size] for start in range(0, min(len(X), 2000 * size), size)])
    return best_time(lambda: predict(next(batches)), budget)
