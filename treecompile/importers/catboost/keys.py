"""Recovers the categories and the bits that each key of a counter's table was hashed from.

A key starts at zero, and takes each value ``v`` in turn as ``M * (key + M * v)`` modulo 2**64. That is linear and M is
odd, so a key and all of its values but one give the last. The others come from the tables of smaller combinations,
since CatBoost builds each combination by adding a column to one that it uses.
"""

import math
from collections.abc import Iterable

import numpy as np

from ...model import UnsupportedModelError
from ...model.spans import ranges
from .stored import Combination, Counts

_M = 0x4906BA494954CB65
_MAX_CANDIDATES = 2**25


class Keys:
    def __init__(self, tables: Iterable[Counts], one_hot: Iterable[tuple[int, int]]) -> None:
        keys: dict[Combination, list[np.ndarray]] = {}
        for table in tables:
            keys.setdefault(table.combination, []).append(table.keys)
        # For each combination: its keys, and a row of values for each. A category's value is its signed hash.
        self.solved: dict[Combination, tuple[np.ndarray, np.ndarray]] = {}
        self._seen: dict[tuple[int, ...], np.ndarray] = {(): np.zeros((1, 0), np.int64)}
        pending = sorted(keys, key=lambda combination: len(combination.columns))
        while pending:
            unsolved = [each for each in pending if not self._solve(each, np.unique(np.concatenate(keys[each])))]
            if len(unsolved) == len(pending):
                raise UnsupportedModelError(
                    "the categories behind a CatBoost counter cannot be worked out from its keys"
                )
            pending = unsolved
        for column, value in [*one_hot, *(test for combination in keys for test in combination.equals)]:
            self._note((column,), np.array([[value]], np.int32))

    def hashes(self, column: int) -> np.ndarray:
        """The ascending signed hashes of all the categories of a column that the model knows."""
        return self._seen.get((column,), np.zeros(0, np.int64)).ravel()

    def _solve(self, combination: Combination, keys: np.ndarray) -> bool:
        columns, n_bits = combination.columns, len(combination.above) + len(combination.equals)
        # It is safest to solve for a column whose categories are known, since a chance match then shows.
        for free in sorted(range(len(columns)), key=lambda at: (columns[at],) not in self._seen):
            others = self._candidates(columns[:free] + columns[free + 1 :])
            if others is None or len(others) << n_bits > _MAX_CANDIDATES:
                continue
            bits = np.arange(2**n_bits)[:, None] >> np.arange(n_bits) & 1
            matched, values = _matches(keys, _product(others, bits), free)
            if len(matched) > len(keys):
                known = np.isin(values[:, free], self.hashes(columns[free]))
                kept = known | ~np.isin(matched, matched[known])
                matched, values = matched[kept], values[kept]
            if len(np.unique(matched)) == len(keys):
                self.solved[combination] = matched, values
                self._note(columns, values[:, : len(columns)])
                for column, found in zip(columns, values.T, strict=False):
                    self._note((column,), found[:, None])
                return True
        return False

    def _candidates(self, columns: tuple[int, ...]) -> np.ndarray | None:
        if columns in self._seen:
            return self._seen[columns]
        if not 0 < math.prod(len(self.hashes(column)) for column in columns) <= _MAX_CANDIDATES:
            return None
        rows = self._seen[()]
        for column in columns:
            rows = _product(rows, self._seen[column,])
        return rows

    def _note(self, columns: tuple[int, ...], rows: np.ndarray) -> None:
        rows = np.concatenate([self._seen.get(columns, rows[:0]), rows], dtype=np.int64)
        # One column's hashes must end up in order. For several, any order will do, and their keys sort faster.
        distinct = rows[:, 0] if len(columns) == 1 else _hashed(rows, _factors(len(columns)))
        self._seen[columns] = rows[np.unique(distinct, return_index=True)[1]]


def _product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.hstack([np.repeat(first, len(second), axis=0), np.tile(second, (len(first), 1))])


def _factors(count: int) -> list[int]:
    """What each of ``count`` values is multiplied by in a key."""
    return [pow(_M, count + 1 - position, 2**64) for position in range(count)]


def _hashed(rows: np.ndarray, factors: list[int]) -> np.ndarray:
    return rows.astype(np.uint64) @ np.array(factors, np.uint64)


def _matches(keys: np.ndarray, others: np.ndarray, free: int) -> tuple[np.ndarray, np.ndarray]:
    """Each key with each row of ``others`` that a 32-bit value at the position ``free`` completes to that key."""
    factors = _factors(others.shape[1] + 1)
    undo = np.uint64(pow(factors.pop(free), -1, 2**64))
    # Divided by the free value's factor, a key is that value plus what the others make. Sorting finds the near ones.
    partial = _hashed(others, factors) * undo
    order = partial.argsort()
    lowest, highest = keys * undo - np.uint64(2**31 - 1), keys * undo + np.uint64(2**31)
    starts = np.searchsorted(partial[order], lowest)
    counts = np.searchsorted(partial[order], highest, "right") - starts + len(order) * (highest < lowest)
    if counts.sum() > 16 * len(keys) + 1024:
        raise ValueError("a counter's keys are no hashes")
    key = np.repeat(np.arange(len(keys)), counts)
    row = order[ranges(starts, counts) % max(len(order), 1)]
    return keys[key], np.insert(others[row], free, (keys[key] * undo - partial[row]).astype(np.int64), axis=1)
