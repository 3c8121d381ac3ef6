"""XGBoost's boosters, its scikit-learn wrappers, and its JSON and UBJSON files."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...model import Model, Output, Rows
from ..feeding import as_array, as_frame
from ..naming import Categories
from . import ubjson
from .document import Usage, from_document
from .objectives import as_classifier, objective_of


def read(content: bytes | dict[str, Any], categories: Categories) -> Model:
    """A file predicts as the object that saved it: only a wrapper stops at the best round, or gives labels."""
    document = ubjson.loads(content) if isinstance(content, bytes) else content
    return from_document(document, categories, Usage())


def convert(source: Any, categories: Categories) -> Model:
    if not _is_wrapper(source):
        return read(bytes(source.save_raw("ubj")), categories)
    document = ubjson.loads(source.get_booster().save_raw("ubj"))
    usage = Usage(wrapped=True, missing=np.nan if source.missing is None else float(source.missing))
    model = from_document(document, categories, usage)
    if hasattr(source, "predict_proba"):
        scoring = as_classifier(model.scoring, objective_of(document["learner"]), source.n_classes_)
        model = replace(model, scoring=scoring)
    return replace(model, origin=f"XGBoost {type(source).__name__}")


def answers(source: Any, model: Model, rows: Rows) -> dict[Output, Any]:
    import xgboost

    booster = source.get_booster() if _is_wrapper(source) else source
    X = as_array(rows)
    if any(column.categories is not None for column in model.inputs) and _knows_categories(booster):
        X = as_frame(rows, booster.feature_names or model.schema.names, category_type=True)
    if not _is_wrapper(source):
        X = xgboost.DMatrix(X, enable_categorical=True)
    options = {"validate_features": False}
    found: dict[Output, Any] = {
        "prediction": source.predict(X, **options),
        "raw": source.predict(X, output_margin=True, **options),
    }
    if not _is_wrapper(source):
        return {**found, "leaves": source.predict(X, pred_leaf=True, **options)}
    if hasattr(source, "predict_proba") and "proba" in model.widths:
        found["proba"] = source.predict_proba(X, **options)
    # `apply` refuses infinities, which the wrapper's other methods compare.
    if not np.isinf(rows.matrix(np.float32)).any():
        data = xgboost.DMatrix(X, missing=source.missing, enable_categorical=True)
        rounds = (0, getattr(source, "best_iteration", -1) + 1)
        found["leaves"] = booster.predict(data, pred_leaf=True, iteration_range=rounds, **options)
    return found


def _is_wrapper(source: Any) -> bool:
    return hasattr(source, "get_booster")


def _knows_categories(booster: Any) -> bool:
    return hasattr(booster, "get_categories") and not booster.get_categories().empty()
