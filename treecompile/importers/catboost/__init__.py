"""CatBoost's models, and its .cbm and JSON files."""

from dataclasses import replace
from typing import Any

from ...model import Model, Output, Rows, UnsupportedModelError
from ..feeding import as_array, as_frame
from ..naming import Categories
from .assembly import assemble
from .binary import from_binary
from .document import from_document
from .losses import default_output


def read(content: bytes | dict[str, Any], categories: Categories) -> Model:
    """A file predicts as the classifier or the regressor that its loss belongs to."""
    stored = from_binary(content) if isinstance(content, bytes) else from_document(content)
    return assemble(stored, default_output(stored))


def convert(source: Any, categories: Categories) -> Model:
    if not hasattr(source, "is_fitted"):
        raise UnsupportedModelError(f"CatBoost's {type(source).__name__} is not supported: pass a model")
    if not source.is_fitted():
        raise ValueError(f"this {type(source).__name__} is not fitted yet")
    output = "Class" if hasattr(source, "predict_proba") else "RawFormulaVal"
    output = source._get_default_prediction_type() if hasattr(source, "_get_default_prediction_type") else output
    return replace(assemble(from_binary(source._serialize_model()), output), origin=type(source).__name__)


def feed(source: Any, rows: Rows) -> Any:
    return as_frame(rows, source.feature_names_) if source.get_cat_feature_indices() else as_array(rows)


def ask(source: Any, X: Any) -> dict[Output, Any]:
    import catboost

    found: dict[Output, Any] = {
        "prediction": source.predict(X, thread_count=1),
        "raw": catboost.CatBoost.predict(source, X, "RawFormulaVal", thread_count=1),
        "leaves": source.calc_leaf_indexes(X, thread_count=1),
    }
    if hasattr(source, "predict_proba"):
        found["proba"] = source.predict_proba(X, thread_count=1)
    return found
