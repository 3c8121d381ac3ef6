"""Shares out a batch among threads. cffi releases the GIL while C runs."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ...model import Rows

# A thread pays for its start once it has about this many cycles of work.
THREAD_CYCLES = 1_000_000
# Work is handed out in parts of at most about this many cycles, between which Ctrl-C is noticed.
_PART_CYCLES = 400_000_000
# Parts are whole blocks of the vector kernels.
BLOCK_ROWS = 512


def in_parts(
    work: Callable[[Rows, np.ndarray], None],
    rows: Rows,
    result: np.ndarray,
    *,
    row_cycles: int,
    threads: int | None,
    most_rows: int,
) -> None:
    """Calls ``work`` on parts of the rows, each with its part of ``result``."""
    cycles = len(rows) * row_cycles
    threads = 1 if cycles < 2 * THREAD_CYCLES else min(threads or _usable_cores(), cycles // THREAD_CYCLES)
    size = max(1, min(-(-len(rows) // threads), _PART_CYCLES // row_cycles, most_rows))
    if size > BLOCK_ROWS:
        size += -size % BLOCK_ROWS
    parts = [rows] if size >= len(rows) > 0 else list(rows.parts(size))
    results = [result[part.start - rows.start : part.stop - rows.start] for part in parts]
    if threads == 1:
        list(map(work, parts, results))
        return
    # A pool that outlived the call would be left without its threads by a fork.
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, parts, results))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
