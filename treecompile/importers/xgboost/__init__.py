"""XGBoost's boosters, its scikit-learn wrappers, and its JSON and UBJSON files."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...model import Model, Output, Rows, UnsupportedModelError
from ..feeding import as_array, as_frame
from ..naming import Categories
from . import ubjson
from .document import Usage, from_document


def read(content: bytes | dict[str, Any], categories: Categories) -> Model:
    """A file predicts as the object that saved it: only a wrapper stops at the best round, or gives labels."""
    document = ubjson.loads(content) if isinstance(content, bytes) else content
    wrapper = json.loads(document["learner"]["attributes"].get("scikit_learn", "{}"))
    usage = Usage(wrapped=bool(wrapper), classifies=wrapper.get("_estimator_type") == "classifier")
    return from_document(document, categories, usage)


def convert(source: Any, categories: Categories) -> Model:
    usage = Usage()
    if _booster(source) is not source:
        usage = Usage(True, hasattr(source, "predict_proba"), np.nan if source.missing is None else source.missing)
    model = from_document(ubjson.loads(_booster(source).save_raw("ubj")), categories, usage)
    return replace(model, origin=f"XGBoost {type(source).__name__}")


def feed(source: Any, rows: Rows) -> Any:
    booster = _booster(source)
    names = [str(category) for column in rows.schema.inputs for category in column.categories or ()]
    # XGBoost mixes up names that are not ASCII, so it gets their codes.
    if hasattr(booster, "get_categories") and not booster.get_categories().empty() and "".join(names).isascii():
        return as_frame(rows, booster.feature_names or rows.schema.names, category_type=True)
    return as_array(rows)


def ask(source: Any, X: Any) -> dict[Output, Any]:
    import xgboost

    booster, options = _booster(source), {"validate_features": False}
    if booster is source:
        X = xgboost.DMatrix(X, enable_categorical=True)
    found: dict[Output, Any] = {
        "prediction": source.predict(X, **options),
        "raw": source.predict(X, output_margin=True, **options),
    }
    if booster is source:
        return {**found, "leaves": booster.predict(X, pred_leaf=True, **options)}
    if hasattr(source, "predict_proba"):
        found["proba"] = source.predict_proba(X, **options)
    # A DMatrix, which only the leaves need, refuses the infinities that a wrapper's `predict` compares.
    with suppress(xgboost.core.XGBoostError):
        data = xgboost.DMatrix(X, missing=source.missing, enable_categorical=True)
        rounds = (0, getattr(source, "best_iteration", -1) + 1)
        found["leaves"] = booster.predict(data, pred_leaf=True, iteration_range=rounds, **options)
    return found


def _booster(source: Any) -> Any:
    if hasattr(source, "get_booster"):
        return source.get_booster()
    if not hasattr(source, "save_raw"):
        raise UnsupportedModelError(f"XGBoost's {type(source).__name__} is not supported: pass a Booster")
    return source
