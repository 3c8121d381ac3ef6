"""The oblique estimators, on the CART grower."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from ....model import Model
from ...base import Classifier, Regressor, mean_model
from ...chance import draw_seeds
from ...criteria import CLASSIFICATION_CRITERIA, CRITERIA, REGRESSION_CRITERIA
from ...data import Data
from ...grower import Sample, grow
from ...parameters import GROWTH, NON_NEGATIVE, limits_of
from ..base import ClassicEstimator
from .finder import ObliqueFinder


class _ObliqueTree(ClassicEstimator):
    _dtype: ClassVar[type] = np.float32
    _parameter_constraints: ClassVar = GROWTH | {
        "max_terms": [Interval(Integral, 1, None, closed="left")],
        "ccp_alpha": [NON_NEGATIVE],
    }
    growth = "auto"
    criterion: str
    max_terms: int
    ccp_alpha: float
    random_state: Any

    def _fit(self, data: Data) -> Model:
        data = data.dense()
        finder, sample = (
            ObliqueFinder(data, self.max_terms),
            Sample.of(data.weight, draw_seeds(self.random_state, 1)[0]),
        )
        grown = grow(finder, CRITERIA[self.criterion](data), limits_of(self, data), [sample])
        forest = grown.with_ordinal_sets(data).cost_complexity_pruned(self.ccp_alpha).forest
        return mean_model(self, data, forest, finder.features).without_unused()


class ObliqueTreeClassifier(Classifier, _ObliqueTree):
    """A CART tree whose splits may test a weighted sum of numeric columns, where that clearly beats any one column.

    ``max_terms`` is the most columns in one sum. The other parameters are those of `DecisionTreeClassifier`.
    """

    _parameter_constraints: ClassVar = _ObliqueTree._parameter_constraints | {
        "criterion": [StrOptions(set(CLASSIFICATION_CRITERIA))],
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }

    def __init__(
        self,
        *,
        criterion: str = "gini",
        max_terms: int = 32,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        class_weight: Any = None,
        categorical_features: Any = None,
        random_state: Any = None,
    ) -> None:
        self._store(locals())


class ObliqueTreeRegressor(Regressor, _ObliqueTree):
    """`ObliqueTreeClassifier` for a numeric target."""

    _parameter_constraints: ClassVar = _ObliqueTree._parameter_constraints | {
        "criterion": [StrOptions(set(REGRESSION_CRITERIA))]
    }

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        max_terms: int = 32,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        categorical_features: Any = None,
        random_state: Any = None,
    ) -> None:
        self._store(locals())
