"""scikit-learn's estimators, and its wrappers around any model that treecompile can load."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ...model import Model, Output, Rows
from ..building import require_known
from ..feeding import as_cells, as_frame
from ..libraries import importer_of, library_class
from ..naming import Categories
from . import boosting, ensembles, pipelines, trees, wrappers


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
_METHODS: dict[Output, str] = {
    "prediction": "predict",
    "proba": "predict_proba",
    "raw": "decision_function",
    "leaves": "apply",
}


def convert(source: Any, categories: Categories) -> Model:
    name = library_class(source).__name__
    require_known([name], _ESTIMATORS | _WRAPPERS, "scikit-learn's")
    if name != "FixedThresholdClassifier":
        check_is_fitted(source)
    model = _ESTIMATORS[name](source) if name in _ESTIMATORS else _WRAPPERS[name](source, categories)
    return replace(model, origin=model.origin or f"scikit-learn {name}")


def feed(source: Any, rows: Rows) -> Any:
    parts = list(_parts(source))
    # Missing text is spelt as it was in training.
    stored = [category for part in parts for listed in getattr(part, "categories_", ()) for category in listed[-1:]]
    as_none = any(cell is None for cell in [*stored, *(getattr(part, "missing_values", 0) for part in parts)])
    names = getattr(parts[0], "feature_names_in_", None)
    if names is None:
        return as_cells(rows, as_none=as_none)
    # Only the boosters insist on the category type.
    boosted = any(hasattr(part, "get_booster") or hasattr(part, "booster_") for part in parts)
    return as_frame(rows, names, category_type=boosted, as_none=as_none)


def ask(source: Any, X: Any) -> dict[Output, Any]:
    found = {output: getattr(source, name)(X) for output, name in _METHODS.items() if hasattr(source, name)}
    # A search or a pipeline offers no leaves or margins, but the model inside it may.
    inner = getattr(source, "best_estimator_", source)
    if isinstance(source, Pipeline):
        inner, X = source[-1], source[:-1].transform(X) if len(source) > 1 else X
    if inner is source:
        return found
    return (ask if hasattr(type(inner), "to_model") else importer_of(inner).ask)(inner, X) | found


def _parts(source: Any) -> Iterator[Any]:
    """An estimator, and the fitted ones inside it, other than the trees of an ensemble."""
    pending, seen = [source], set()
    while pending:
        part = pending.pop()
        if isinstance(part, list | tuple):
            pending += part
        elif (isinstance(part, BaseEstimator) or hasattr(part, "calibrators")) and id(part) not in seen:
            seen.add(id(part))
            yield part
            pending += [value for name, value in vars(part).items() if name not in ("tree_", "_predictors")]
