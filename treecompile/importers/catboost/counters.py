"""CatBoost's counters as derived features: a code for each combination that training saw, and a table of values."""

from functools import cache

import numpy as np

from ...model.features import Bucket, Cross, Fill, Lookup
from ...model.floats import float32_cut
from ..building import Features, require, require_known
from .keys import Keys
from .stored import KINDS, Combination, Counter, Stored


class Counters:
    def __init__(self, stored: Stored, keys: Keys, features: Features) -> None:
        self._stored, self._keys, self._add = stored, keys, features.add
        self._coded = cache(self._code)

    def feature(self, counter: Counter) -> int:
        table = counter.counts
        source, keys = self._coded(table.combination)
        order = table.keys.argsort()
        require((np.diff(table.keys[order]) != 0).all(), "a counter has a key twice")
        # The last row is that of a combination that training did not see.
        counts = np.vstack([table.counts[order], np.zeros(table.counts.shape[1])])
        rows = np.where(np.isin(keys, table.keys), np.searchsorted(table.keys[order], keys), len(order))
        values = _values(counter, counts).astype(np.float64)
        return self._add(Lookup(source, values[np.append(rows, len(order))], float(values[-1])))

    def _code(self, combination: Combination) -> tuple[int, np.ndarray]:
        """The feature that numbers a combination's values, and the key of each of its codes but the last."""
        keys, values = self._keys.solved[combination]
        parts = []
        for column, hashes in zip(combination.columns, values.T, strict=False):
            known = self._keys.hashes(column)
            parts.append((self._stored.categorical[column].position, len(known) + 1, np.searchsorted(known, hashes)))
        bits = iter(values.T[len(combination.columns) :])
        parts += [(self._above(*test), 2, next(bits)) for test in combination.above]
        # A `Cross` with one key gives 0 for a match.
        parts += [(self._equals(*test), 2, 1 - next(bits)) for test in combination.equals]

        if len(parts) == 1 and len(keys) == parts[0][1] - 1:
            return parts[0][0], keys[parts[0][2].argsort()]
        sources: list[int] = []
        strides: list[int] = []
        span, joint = 1, np.zeros(len(keys), np.int64)
        for source, n_codes, codes in parts:
            if span * n_codes > 2**53:
                seen, joint = np.unique(joint, return_inverse=True)
                sources, strides, span = [self._add(Cross(tuple(sources), tuple(strides), seen))], [1], len(seen) + 1
            sources.append(source)
            strides.append(span)
            joint, span = joint + span * codes, span * n_codes
        return self._add(Cross(tuple(sources), tuple(strides), np.sort(joint))), keys[joint.argsort()]

    def _above(self, column: int, border: float) -> int:
        numeric, cut = self._stored.numeric[column], float(float32_cut(border))
        filled = self._add(Fill(numeric.position, float(np.nextafter(cut, np.inf)) if numeric.nan_is_above else cut))
        return self._add(Bucket(filled, np.array([cut])))

    def _equals(self, column: int, value: int) -> int:
        code = np.searchsorted(self._keys.hashes(column), [value])
        return self._add(Cross((self._stored.categorical[column].position,), (1,), code))


def _values(counter: Counter, counts: np.ndarray) -> np.ndarray:
    """The counter for each row of ``counts``, in float32 as CatBoost computes it."""
    kind, border = counter.counts.kind, counter.target_border
    require_known([kind], KINDS, "the CatBoost counter type")
    if kind == "Borders":
        count, total = counts[:, border + 1 :].sum(axis=1), counts.sum(axis=1)
    elif kind == "Buckets":
        count, total = counts[:, border], counts.sum(axis=1)
    elif kind.endswith("MeanValue"):
        count, total = counts.T
    else:
        count, total = counts[:, 0], np.full(len(counts), counter.counts.denominator)
    with np.errstate(all="ignore"):
        share = (count.astype(np.float32) + counter.prior_count) / (total.astype(np.float32) + counter.prior_total)
    return (share + counter.shift) * counter.scale
