"""LightGBM's boosters, its scikit-learn wrappers and its text files."""

from dataclasses import replace
from typing import Any

from ...model import Model, Output, Rows, UnsupportedModelError
from ..feeding import as_array, as_frame
from ..naming import Categories
from .objectives import as_classifier
from .text import from_text


def read(content: bytes, categories: Categories) -> Model:
    return from_text(content.decode(), categories)


def convert(source: Any, categories: Categories) -> Model:
    # The text stops at the best round, as `predict` does. Unlike `dump_model`, it keeps infinite thresholds.
    model = from_text(_booster(source).model_to_string(), categories)
    if _booster(source) is source:
        return model
    if source.get_params().get("pred_early_stop"):
        raise UnsupportedModelError("LightGBM's pred_early_stop is not supported: it leaves out trees row by row")
    # With its own objective function, a classifier returns raw scores from every method.
    if hasattr(source, "predict_proba") and not callable(source.objective_):
        model = replace(model, scoring=as_classifier(model.scoring, source.classes_))
    return replace(model, origin=f"LightGBM {type(source).__name__}")


def feed(source: Any, rows: Rows) -> Any:
    booster = _booster(source)
    named = [column for column in rows.schema.inputs if column.categories is not None]
    if named and len(named) == len(booster.pandas_categorical or ()):
        return as_frame(rows, booster.feature_name(), category_type=True)
    return as_array(rows)


def ask(source: Any, X: Any) -> dict[Output, Any]:
    found: dict[Output, Any] = {
        "prediction": source.predict(X),
        "raw": source.predict(X, raw_score=True),
        "leaves": source.predict(X, pred_leaf=True),
    }
    if hasattr(source, "predict_proba"):
        found["proba"] = source.predict_proba(X)
    return found


def _booster(source: Any) -> Any:
    if hasattr(type(source), "fit"):
        return source.booster_
    if not hasattr(type(source), "num_trees"):
        raise UnsupportedModelError(f"LightGBM's {type(source).__name__} is not supported: pass one Booster")
    return source
