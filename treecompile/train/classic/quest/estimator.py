"""The QUEST estimator, on the CART grower and its cost-complexity pruning."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import PredefinedSplit
from sklearn.utils._param_validation import Interval

from ....model import Model
from ...base import mean_model
from ...criteria import Gini
from ...data import Data
from ...grower import Sample, grow
from ...grown import Grown
from ...held_out import cross_validated_path
from ...level import Limits
from ...parameters import NON_NEGATIVE
from ..base import ClassicClassifier
from ..sample import dealt
from .finder import QuestFinder


class QUESTClassifier(ClassicClassifier):
    """Chooses each split's column by significance tests, which favour no kind of column, and cuts by discriminants.

    Parameters
    ----------
    alpha : float, default=0.05
        If no column's classes differ in mean at this level, a column whose classes differ in variance may be chosen.
    n_folds : int or None, default=10
        The number of folds that choose how far to prune. None does not prune.
    standard_errors : float, default=1
        Pruning keeps the smallest tree whose held-out error is within this many standard errors of the least.
    min_samples_split : float, default=5
        The weight that a node needs to be split.
    max_depth : int, optional
    categorical_features : list of names, positions or booleans, optional
        Columns of numbers to read as categories.
    """

    _dtype: ClassVar[type] = np.float32
    _parameter_constraints: ClassVar = ClassicClassifier._parameter_constraints | {
        "alpha": [Interval(Real, 0, 1, closed="right")],
        "n_folds": [Interval(Integral, 2, None, closed="left"), None],
        "standard_errors": [NON_NEGATIVE],
        "min_samples_split": [NON_NEGATIVE],
    }
    alpha: float
    n_folds: int | None
    standard_errors: float
    min_samples_split: float

    def __init__(
        self,
        *,
        alpha: float = 0.05,
        n_folds: int | None = 10,
        standard_errors: float = 1.0,
        min_samples_split: float = 5,
        max_depth: int | None = None,
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())

    def _fit(self, data: Data) -> Model:
        data = data.take(np.flatnonzero(data.weight)).dense()
        grown = self._grow(data)
        if self.n_folds is not None:
            grown = grown.pruned(grown.weakest_links() > self._pruning_alpha(grown, data, self.n_folds) + 1e-12)
        forest, risks = grown.forest, grown.risks() * data.weight.sum()
        gain = np.where(forest.is_leaf, np.nan, risks - risks[forest.left] - risks[forest.right])
        return self._breaking_ties(mean_model(self, data, replace(forest, gain=gain)))

    def _grow(self, data: Data) -> Grown:
        finder, sample = QuestFinder(data, self.alpha, self.min_samples_split), Sample.of(data.weight, np.uint64(0))
        return grow(finder, _ErrorRate(data), Limits(self.max_depth), [sample]).with_ordinal_sets(data)

    def _pruning_alpha(self, grown: Grown, data: Data, n_folds: int) -> float:
        pieces, folds = _folds(data, n_folds)
        path = cross_validated_path(grown, pieces, self._grow, _ErrorRate, PredefinedSplit(folds))
        least = path.losses.min().clip(0, 1)
        tolerated = least + self.standard_errors * np.sqrt(least * (1 - least) / data.weight.sum())
        return path.ccp_alphas[path.losses <= tolerated + 1e-12][-1]


class _ErrorRate(Gini):
    """QUEST prunes on errors, and no impurity guides its splits."""

    def impurity(self, fractions: np.ndarray) -> np.ndarray:
        return 1 - fractions.max(axis=0)


def _folds(data: Data, n_folds: int) -> tuple[Data, np.ndarray]:
    """Deals out the sorted cases, so that folds are stratified and alike for any order or weighting of the same rows.

    A row of several cases may land in several folds, and is repeated for each.
    """
    order = np.lexsort([*data.values, data.y[:, 0]])
    hands = np.array([dealt(data.weight[order], fold, n_folds) for fold in range(n_folds)])
    folds, rows = np.nonzero(hands)
    return replace(data.take(order[rows]), weight=hands[folds, rows]), folds
