"""What the classic estimators share."""

from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval

from ...model import Forest, Model
from ...model.steps import Arithmetic
from ...model.tables import Labels, read_table
from ..base import Classifier, Estimator, mean_model
from ..data import Data
from .chains import to_tree
from .multiway import MultiwayTree
from .sample import Sample

# Too small to overturn a real difference between two scores, and too large for rounding to overturn.
_TIE_BREAK = 1e-12


class ClassicEstimator(Estimator):
    _dtype: ClassVar[type] = np.float64
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_depth": [Interval(Integral, 1, None, closed="left"), None],
        "categorical_features": ["array-like", None],
    }

    def get_n_leaves(self) -> int:
        """The number of leaves, with those of categories that no training row took."""
        return int(self.to_model().forest.is_leaf.sum())

    def get_depth(self) -> int:
        """The most splits on the way to a leaf. A multiway split counts once."""
        return self.to_model().forest.height


class ClassicClassifier(ClassicEstimator, Classifier):
    """Where classes tie, the first in the declared order of ``y`` wins, or else the first of ``classes_``."""

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        data = super()._read(X, y, sample_weight)
        rank = {label: position for position, label in enumerate(_declared_labels(y))}
        self._handicap = _TIE_BREAK * np.array([rank.get(label, 0) for label in data.classes[0].tolist()])
        return data

    def _tree_model(self, tree: MultiwayTree, sample: Sample) -> Model:
        """The model whose leaves hold class fractions."""
        return self._breaking_ties(mean_model(self, sample.data, Forest.of([to_tree(tree, sample, fractions)])))

    def _breaking_ties(self, model: Model) -> Model:
        if (np.diff(self._handicap) >= 0).all():
            return model
        steps = (*model.scoring.prediction, Arithmetic("+", tuple((-self._handicap).tolist())))
        return replace(model, scoring=replace(model.scoring, prediction=steps))


def fractions(stats: np.ndarray) -> np.ndarray:
    weight = stats.sum(axis=1, keepdims=True)
    return stats / np.where(weight > 0, weight, 1)


def _declared_labels(y: Any) -> list[Any]:
    if hasattr(y, "categories"):
        return list(y.categories)
    column = read_table(y.to_frame()).column(0) if hasattr(y, "to_frame") else None
    return column.names if isinstance(column, Labels) and column.declared else []
