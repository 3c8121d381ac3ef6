"""How C5.0 chooses its tests, where that differs from C4.5."""

from dataclasses import dataclass, replace

import numpy as np

from ....model import NONE
from ..c45 import C45Grower, gain_ratios
from ..growing import Level
from ..information import TOLERANCE, Cuts, Offer
from ..merging import batches
from ..multiway import Cases, MultiwayTree
from ..pessimistic import training_errors
from .subsets import MIN_GAIN, SubsetSearch

# Scores within 0.1% of each other are as good as equal.
_NEARLY = 0.999


@dataclass
class C50Grower(C45Grower):
    subsets: bool
    allowed: list[int]
    # How many leaves a node may have for each unit of its weight.
    leaves_per_case: float = np.inf
    # Whether a test needs a minimum gain before its gain ratio counts.
    filters_gain: bool = True

    min_gap = 0.0
    cut_margin = 1e-12

    def columns(self) -> list[int]:
        return self.allowed

    def extend(self, tree: MultiwayTree, cases: Cases) -> None:
        """Grows leaves, and then undoes each new split that does not lower the training error."""
        roots = np.unique(cases.nodes)
        super().extend(tree, cases)
        as_leaf = training_errors(tree.stats)
        errors = as_leaf.copy()
        for nodes in reversed(list(tree.levels(roots))):
            splits = nodes[tree.width[nodes] > 0]
            below = tree.child_sums(splits, errors)
            useless = below >= _NEARLY * as_leaf[splits]
            errors[splits[~useless]] = below[~useless]
            tree.make_leaves(splits[useless])

    def may_split(self, level: Level) -> np.ndarray:
        impure = level.stats.max(axis=1) < _NEARLY * level.weight
        return super().may_split(level) & impure & (self._max_leaves(level) >= 2) & bool(self.allowed)

    def cut_gain(self, level: Level, column: int, cuts: Cuts) -> np.ndarray:
        choices = np.minimum(cuts.count, cuts.span / np.diff(cuts.neighbours)[:, 0])
        return cuts.gain - np.log2(choices) / level.weight[cuts.nodes]

    def offer_categories(self, level: Level, column: int) -> Offer:
        offer = (self._offer_subsets if self._has_subsets(column) else super().offer_categories)(level, column)
        return replace(offer, gain=np.where(offer.n_branches > self._max_leaves(level) + 1, -np.inf, offer.gain))

    def choose(self, level: Level, columns: list[int], offers: list[Offer]) -> np.ndarray:
        gains = np.array([offer.gain for offer in offers])
        eligible = (gains >= MIN_GAIN) & self.is_ordinary(columns)[:, None]
        if self.filters_gain:
            eligible &= gains >= _NEARLY * self._min_gain(level, gains, eligible)
        chosen, best = np.full(len(level), NONE), np.zeros((3, len(level)))
        for position, (column, offer, ratio) in enumerate(zip(columns, offers, gain_ratios(offers), strict=True)):
            best_ratio, best_size, best_gain = best
            size = self._size(column, offer)
            simpler = (size < best_size) | (size == best_size) & (offer.gain > best_gain + 1e-12)
            wins = eligible[position] & ((ratio > best_ratio + 1e-12) | (ratio > _NEARLY * best_ratio) & simpler)
            chosen[wins], best[:, wins] = position, (ratio[wins], size[wins], offer.gain[wins])
        return chosen

    def _size(self, column: int, offer: Offer) -> np.ndarray:
        """The branches of a test, for near ties. Except with subsets, C5.0 counts one for "not applicable" too."""
        if self._has_subsets(column):
            return offer.n_branches
        return np.full(len(offer.gain), 1 + (self.sample.n_codes[column] if self.sample.is_nominal[column] else 2))

    def _max_leaves(self, level: Level) -> np.ndarray:
        return np.rint(self.leaves_per_case * level.weight)

    def _min_gain(self, level: Level, gains: np.ndarray, eligible: np.ndarray) -> np.ndarray:
        """The mean gain for a small sample. For a large one, it is what naming a column would cost."""
        count = np.maximum(eligible.sum(axis=0), 1)
        large = np.clip(self.sample.weight.sum() / self.sample.n_classes / 500 - 1, 0, 1)
        return (1 - large) * gains.sum(axis=0, where=eligible) / count + large * 0.9 * np.log2(count) / level.weight

    def _has_subsets(self, column: int) -> bool:
        return self.subsets and self.sample.is_nominal[column] and self.sample.n_codes[column] > 2

    def _offer_subsets(self, level: Level, column: int) -> Offer:
        tables = level.tables(column)
        known, missing = tables[:, :-1], tables[:, -1].sum(axis=1)
        present = (known.sum(axis=2) > 0) & (level.weight - missing >= 2 * self.min_cases - TOLERANCE)[:, None]
        gain, information = np.full(len(level), -np.inf), np.zeros(len(level))
        tests = np.zeros(present.shape, np.int16)
        for nodes in batches(present, self.sample.n_classes):
            search = SubsetSearch(known[nodes], missing[nodes], self.min_cases)
            tests[nodes] = search.run()
            gain[nodes], information[nodes] = search.best_gain, search.best_information
        return Offer(gain, information, tests.max(axis=1) + 1, tests)
