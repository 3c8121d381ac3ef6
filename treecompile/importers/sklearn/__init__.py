"""scikit-learn's estimators, and its wrappers around any model that treecompile can load."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sklearn.utils.validation import check_is_fitted

from ...model import Model, Output, Rows
from ..building import require_known
from ..feeding import as_cells, as_frame
from ..libraries import library_class
from ..naming import Categories
from . import trees


def _both(family: str, converter: Callable[[Any], Model]) -> dict[str, Callable[[Any], Model]]:
    return {f"{family}Classifier": converter, f"{family}Regressor": converter}


_CONVERTERS = {
    **_both("DecisionTree", trees.convert_tree),
    **_both("ExtraTree", trees.convert_tree),
    **_both("RandomForest", trees.convert_forest),
    **_both("ExtraTrees", trees.convert_forest),
}


def convert(source: Any, categories: Categories) -> Model:
    name = library_class(source).__name__
    require_known([name], _CONVERTERS, "scikit-learn's")
    check_is_fitted(source)
    model = _CONVERTERS[name](source)
    return replace(model, origin=f"scikit-learn {name}")


def answers(source: Any, model: Model, rows: Rows) -> dict[Output, Any]:
    X = as_frame(rows, source.feature_names_in_) if hasattr(source, "feature_names_in_") else as_cells(rows)
    methods: dict[Output, str] = {"prediction": "predict", "proba": "predict_proba", "leaves": "apply"}
    return {output: getattr(source, name)(X) for output, name in methods.items() if hasattr(source, name)}
