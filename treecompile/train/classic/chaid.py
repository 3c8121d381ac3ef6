"""Kass's CHAID: merge the categories that do not differ, and split on the most significant predictor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy.special import comb
from sklearn.utils._param_validation import Interval, StrOptions

from ...model import NONE, Forest, Model
from ..base import Regressor, mean_model
from ..data import Data
from ..impurity import TINY
from .base import ClassicClassifier, ClassicEstimator
from .chains import to_tree
from .growing import Grower, Level
from .merging import Groups, batches
from .multiway import Cases, MultiwayTree
from .sample import MAX_CATEGORIES, Sample
from .significance import anova, likelihood_ratio, log_partitions, pearson

Test = Callable[[np.ndarray], np.ndarray]

_TESTS: dict[str, Test] = {"chi2": pearson, "likelihood_ratio": likelihood_ratio}
# Logarithms of p-values that are this close tie, and the first wins.
_TIE = 1e-9


class _CHAID(ClassicEstimator):
    _parameter_constraints: ClassVar = ClassicEstimator._parameter_constraints | {
        "alpha_merge": [Interval(Real, 0, 1, closed="right")],
        "alpha_split": [Interval(Real, 0, 1, closed="right")],
        "min_samples_split": [Interval(Real, 0, None, closed="left")],
        "min_samples_leaf": [Interval(Real, 0, None, closed="left")],
        "min_leaf_share": [Interval(Real, 0, 1, closed="both")],
        "n_bins": [Interval(Integral, 2, MAX_CATEGORIES, closed="both")],
        "bonferroni": ["boolean"],
    }

    def __init__(
        self,
        *,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        min_samples_split: float = 20,
        min_samples_leaf: float = 7,
        min_leaf_share: float = 0.01,
        n_bins: int = 10,
        bonferroni: bool = True,
        max_depth: int | None = None,
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())

    def _grow(self, data: Data, test: Test) -> tuple[MultiwayTree, Sample]:
        sample = Sample.of(data).binned(partial(_quantile_cuts, n_bins=self.n_bins))
        grower = _Grower(sample, self.max_depth, self, test)
        root = Level.of(sample, Cases.at_root(sample.weight))
        self.root_p_values_ = np.exp([grower.grouping(root, column).log_p[0] for column in range(data.n_columns)])
        return grower.grow(sample.weight), sample


class CHAIDClassifier(_CHAID, ClassicClassifier):
    """Merges each predictor's categories while they do not differ, and splits on the most significant predictor.

    Parameters
    ----------
    criterion : {"chi2", "likelihood_ratio"}, default="chi2"
    alpha_merge : float, default=0.05
        Two groups merge while their p-value is above this.
    alpha_split : float, default=0.05
        The largest adjusted p-value at which a node splits.
    min_samples_split : float, default=20
    min_samples_leaf : float, default=7
    min_leaf_share : float, default=0.01
        Merging goes on, down to two groups, while one has less weight than both ``min_samples_leaf`` and this share
        of its node.
    n_bins : int, default=10
        Numbers are cut at this many quantiles before the tree grows.
    bonferroni : bool, default=True
        Whether a p-value is multiplied by the number of ways to form its groups.
    max_depth : int, optional
    categorical_features : list of names, positions or booleans, optional
        Columns of numbers to read as categories.

    Attributes
    ----------
    root_p_values_ : array of shape (columns,)
        Each column's adjusted p-value at the root, which may be above 1.
    """

    _parameter_constraints: ClassVar = _CHAID._parameter_constraints | {"criterion": [StrOptions(set(_TESTS))]}

    def __init__(
        self,
        *,
        criterion: str = "chi2",
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        min_samples_split: float = 20,
        min_samples_leaf: float = 7,
        min_leaf_share: float = 0.01,
        n_bins: int = 10,
        bonferroni: bool = True,
        max_depth: int | None = None,
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())

    def _fit(self, data: Data) -> Model:
        return self._tree_model(*self._grow(data, _TESTS[self.criterion]))


class CHAIDRegressor(_CHAID, Regressor):
    """`CHAIDClassifier` for a numeric target, with the F test of equal means in place of its ``criterion``."""

    def _fit(self, data: Data) -> Model:
        tree, sample = self._grow(data, anova)
        chained = to_tree(tree, sample, lambda stats: sample.origin + stats[:, 1] / np.maximum(stats[:, 0], TINY))
        return mean_model(self, data, Forest.of([chained]))


@dataclass(frozen=True)
class _Grouping:
    """One column's merged categories at each node of a level."""

    # Adjusted, and 0 where the column has one category.
    log_p: np.ndarray
    # Shape (nodes, codes + 1), with the missing value last: each one's group, or -1 if it has no rows.
    groups: np.ndarray
    heaviest: np.ndarray


@dataclass
class _Grower(Grower):
    settings: _CHAID
    test: Test

    def may_split(self, level: Level) -> np.ndarray:
        return level.weight >= self.settings.min_samples_split

    def set_tests(self, tree: MultiwayTree, level: Level) -> None:
        groupings = [self.grouping(level, column) for column in range(len(self.sample.values))]
        log_p = np.array([np.where(each.groups.max(axis=1) > 0, each.log_p, np.inf) for each in groupings])
        chosen = (log_p <= log_p.min(axis=0) + _TIE).argmax(axis=0)
        chosen[log_p.min(axis=0) > np.log(self.settings.alpha_split)] = NONE
        for column in np.unique(chosen[chosen != NONE]).tolist():
            takers = chosen == column
            groups = groupings[column].groups[takers]
            if not self.sample.is_nominal[column]:
                groups[:, :-1] = np.maximum.accumulate(groups[:, :-1], axis=1).clip(min=0)
            groups = np.where(groups == NONE, groupings[column].heaviest[takers, None], groups)
            tree.set_tables(level.nodes[takers], column, groups[:, :-1], missing=groups[:, -1])

    def grouping(self, level: Level, column: int) -> _Grouping:
        tables = level.tables(column)
        present, nominal = self.sample.weight_of(tables) > 0, self.sample.is_nominal[column]
        result = _Grouping(np.zeros(len(level)), np.full(present.shape, NONE), np.zeros(len(level), np.intp))
        for nodes in batches(present, self.sample.n_stats):
            chained = 0 if nominal else self.sample.n_codes[column]
            groups = Groups(tables[nodes], present[nodes], lambda pairs: -self.test(pairs), chained)
            self._merge(groups, level.weight[nodes])
            result.log_p[nodes] = self.test(groups.stats)
            if self.settings.bonferroni:
                result.log_p[nodes] += log_multiplier(groups.initial_sizes, groups.sizes, nominal, present[nodes, -1])
            result.groups[nodes] = groups.numbers(groups.slot_of)
            weights = self.sample.weight_of(groups.stats)
            result.heaviest[nodes] = groups.alive.cumsum(axis=1)[np.arange(len(nodes)), weights.argmax(axis=1)] - 1
        return result

    def _merge(self, groups: Groups, weight: np.ndarray) -> None:
        settings = self.settings
        least = np.minimum(settings.min_samples_leaf, np.ceil(settings.min_leaf_share * weight))
        tables = np.arange(len(weight))
        while (tables := tables[groups.sizes[tables] > 2]).size:
            kept, gone, distance = groups.nearest(groups.distances[tables], _TIE)
            small = groups.alive[tables] & (self.sample.weight_of(groups.stats[tables]) < least[tables, None])
            merges = (distance < -np.log(settings.alpha_merge)) | small.any(axis=1)
            tables = tables[merges]
            groups.merge(tables, kept[merges], gone[merges])


def log_multiplier(c: np.ndarray, r: np.ndarray, nominal: bool, has_missing: np.ndarray) -> np.ndarray:
    """The logarithm of the number of ways to reduce ``c`` categories to ``r`` groups."""
    if nominal:
        return log_partitions(MAX_CATEGORIES + 1)[c, r]
    # The missing category floats: it stands alone, or joins any group.
    return np.log(np.where(has_missing, comb(c - 2, r - 2) + r * comb(c - 2, r - 1), comb(c - 1, r - 1)))


def _quantile_cuts(distinct: np.ndarray, weights: np.ndarray, n_bins: int) -> np.ndarray:
    """The values after which the bins end. Up to ``n_bins`` values have a bin each."""
    if len(distinct) <= n_bins:
        return distinct[:-1]
    reached = weights.cumsum()
    ends = np.searchsorted(reached, reached[-1] * (np.arange(1, n_bins) / n_bins - 1e-12))
    # A largest value that fills whole bins still gets its own.
    return distinct[np.unique(ends.clip(max=len(distinct) - 2))]
