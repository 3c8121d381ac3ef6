"""Quinlan's C4.5, release 8, as Weka's J48 behaves."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval

from ...model import Model
from ..data import Data
from ..impurity import TINY
from .base import ClassicClassifier
from .growing import Level
from .information import TOLERANCE, Cuts, InformationGrower, Offer, first_best_offer
from .multiway import MultiwayTree
from .pessimistic import Pruner, training_errors
from .sample import Sample

CONSTRAINTS = ClassicClassifier._parameter_constraints | {
    "confidence": [Interval(Real, 0, 0.5, closed="right")],
    "min_cases": [Interval(Real, 0, None, closed="neither")],
}


class C45Classifier(ClassicClassifier):
    """Splits by gain ratio, sends a missing value down every branch, and prunes on pessimistic errors.

    Parameters
    ----------
    confidence : float, default=0.25
        Of the estimates of error, up to 0.5. Less prunes more.
    min_cases : float, default=2
        The weight that at least two branches of a split must have.
    prune : bool, default=True
    subtree_raising : bool, default=True
        Whether pruning may replace a split by its heaviest branch.
    max_depth : int, optional
    categorical_features : list of names, positions or booleans, optional
        Columns of numbers to read as categories.
    """

    _parameter_constraints: ClassVar = CONSTRAINTS | {"prune": ["boolean"], "subtree_raising": ["boolean"]}

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_cases: float = 2,
        prune: bool = True,
        subtree_raising: bool = True,
        max_depth: int | None = None,
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())

    def _fit(self, data: Data) -> Model:
        sample = Sample.of(data)
        tree = C45Grower(sample, self.max_depth, self.min_cases).grow(sample.weight)
        _collapse(tree)
        if self.prune:
            Pruner(sample, self.confidence, self.subtree_raising).prune(tree, sample.weight)
        return self._tree_model(tree, sample)


class C45Grower(InformationGrower):
    min_gap = 1e-5
    cut_margin = TOLERANCE

    def min_side(self, known: np.ndarray) -> np.ndarray:
        return np.maximum(self.min_cases, np.minimum(25, 0.1 * known / self.sample.n_classes))

    def cut_gain(self, level: Level, column: int, cuts: Cuts) -> np.ndarray:
        gain = cuts.gain - np.log2(cuts.count) / level.weight[cuts.nodes]
        return np.where(gain > TOLERANCE, gain, -np.inf)

    def threshold(self, distinct: np.ndarray, below: np.ndarray, above: np.ndarray) -> np.ndarray:
        """The largest value in the whole sample that is not above the midpoint."""
        middle = super().threshold(distinct, below, above) + np.minimum(TOLERANCE, (above - below) / 4)
        return distinct[np.searchsorted(distinct, middle, side="right") - 1]

    def choose(self, level: Level, columns: list[int], offers: list[Offer]) -> np.ndarray:
        gains = np.array([offer.gain for offer in offers])
        averaged = np.isfinite(gains) & self.is_ordinary(columns)[:, None]
        mean = gains.sum(axis=0, where=averaged) / np.maximum(averaged.sum(axis=0), 1)
        eligible = (gains >= mean - 1e-3) & averaged.any(axis=0)
        return first_best_offer(np.where(eligible, gain_ratios(offers), 0), TOLERANCE)

    def is_ordinary(self, columns: list[int]) -> np.ndarray:
        """Marks the columns with few categories for the size of the sample, or all if there are none."""
        sample = self.sample
        few = (sample.data.n_categories < 0.3 * sample.weight.sum() - TOLERANCE) | ~sample.is_nominal
        return few[columns] | ~few.any()


def gain_ratios(offers: list[Offer]) -> np.ndarray:
    """Shape (offers, nodes)."""
    return np.array([offer.gain / np.maximum(offer.information, TINY) for offer in offers])


def _collapse(tree: MultiwayTree) -> None:
    """Removes the subtrees that do not lower the training error."""
    errors = training_errors(tree.stats)
    tree.make_leaves(np.flatnonzero(tree.leaf_sums(errors) >= errors - 1e-3))
