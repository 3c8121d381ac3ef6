"""Puts rows to a scikit-learn estimator itself."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import joblib
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from ...model import Input, Output, Rows
from ..feeding import as_array, as_cells, as_frame
from ..libraries import importer_of

_METHODS: dict[Output, str] = {
    "prediction": "predict",
    "proba": "predict_proba",
    "raw": "decision_function",
    "leaves": "apply",
}


def feed(source: Any, rows: Rows) -> Any:
    parts = list(_parts(source))
    # Only the boosters insist on the category type.
    boosted = any(hasattr(part, "get_booster") or hasattr(part, "booster_") for part in parts)
    names = getattr(source, "feature_names_in_", None)
    if rows.schema.codes_in_arrays and (names is None or not boosted):
        rows = Rows.encoded(replace(rows.schema, inputs=tuple(map(Input, rows.schema.names))), as_array(rows))
    # Missing text is spelt as it was in training.
    spellings = [getattr(part, "missing_values", "") for part in parts]
    spellings += [last for part in parts for listed in getattr(part, "categories_", ()) for last in listed[-1:]]
    as_none = any(spelling is None for spelling in spellings)
    if names is None:
        return as_cells(rows, as_none=as_none)
    return as_frame(rows, names, category_type=boosted, as_none=as_none)


def ask(source: Any, X: Any) -> dict[Output, Any]:
    # With several jobs, a forest adds its trees in whichever order they finish.
    with joblib.parallel_config(backend="sequential"):
        found = {output: getattr(source, name)(X) for output, name in _METHODS.items() if hasattr(source, name)}
    # A search or a pipeline offers no leaves or margins, but the model inside it may.
    inner = getattr(source, "best_estimator_", source)
    if isinstance(source, Pipeline):
        inner, X = source[-1], source[:-1].transform(X) if len(source) > 1 else X
    if inner is source:
        return found
    return (ask if hasattr(type(inner), "to_model") else importer_of(inner).ask)(inner, X) | found


def _parts(source: Any) -> Iterator[Any]:
    """An estimator, and all those inside it."""
    pending, seen = [source], set()
    while pending:
        part = pending.pop()
        if isinstance(part, list | tuple):
            pending += part
        elif (isinstance(part, BaseEstimator) or hasattr(part, "calibrators")) and id(part) not in seen:
            seen.add(id(part))
            yield part
            pending += vars(part).values()
