"""scikit-learn's estimators, and its wrappers around any model that treecompile can load."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sklearn.utils.validation import check_is_fitted

from ...model import Model
from ..building import require_known
from ..libraries import library_class
from ..naming import Categories
from . import boosting, ensembles, pipelines, trees, wrappers
from .asking import ask, feed

__all__ = ["ask", "convert", "feed"]


def _both(family: str, converter: Any) -> dict[str, Any]:
    return {f"{family}Classifier": converter, f"{family}Regressor": converter}


_ESTIMATORS: dict[str, Callable[[Any], Model]] = {
    **_both("DecisionTree", trees.convert_tree),
    **_both("ExtraTree", trees.convert_tree),
    **_both("RandomForest", trees.convert_forest),
    **_both("ExtraTrees", trees.convert_forest),
    **_both("GradientBoosting", boosting.convert_gradient),
    **_both("HistGradientBoosting", boosting.convert_histogram),
    **_both("Bagging", ensembles.convert_bagging),
    "AdaBoostClassifier": ensembles.convert_adaboost_classifier,
    "AdaBoostRegressor": ensembles.convert_adaboost_regressor,
    "IsolationForest": ensembles.convert_isolation,
}
_SEARCHES = ("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV", "BaseSearchCV")
_WRAPPERS: dict[str, Callable[[Any, Categories], Model]] = {
    **dict.fromkeys(_SEARCHES, wrappers.convert_search),
    **dict.fromkeys(("FixedThresholdClassifier", "TunedThresholdClassifierCV"), wrappers.convert_threshold),
    **_both("Voting", wrappers.convert_voting),
    **_both("MultiOutput", wrappers.convert_multi_output),
    "Pipeline": pipelines.convert_pipeline,
    "FrozenEstimator": wrappers.convert_frozen,
    "CalibratedClassifierCV": wrappers.convert_calibrated,
    "TransformedTargetRegressor": wrappers.convert_transformed_target,
}


def convert(source: Any, categories: Categories) -> Model:
    name = library_class(source).__name__
    require_known([name], _ESTIMATORS | _WRAPPERS, "scikit-learn's")
    if name != "FixedThresholdClassifier":
        check_is_fitted(source)
    model = _ESTIMATORS[name](source) if name in _ESTIMATORS else _WRAPPERS[name](source, categories)
    return replace(model, origin=model.origin or f"scikit-learn {name}")
