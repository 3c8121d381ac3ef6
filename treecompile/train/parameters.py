"""The parameters that trees, forests and boosting share, with scikit-learn's meanings."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval, RealNotInt, StrOptions

from .data import Data
from .grown import Grown
from .level import Limits

NON_NEGATIVE = Interval(Real, 0, None, closed="left")
POSITIVE_WHOLE = Interval(Integral, 1, None, closed="left")
SHARE = Interval(RealNotInt, 0, 1, closed="right")

GROWTH: dict[str, Any] = {
    "max_depth": [POSITIVE_WHOLE, None],
    "min_samples_split": [Interval(Integral, 2, None, closed="left"), SHARE],
    "min_samples_leaf": [POSITIVE_WHOLE, Interval(RealNotInt, 0, 1, closed="neither")],
    "min_weight_fraction_leaf": [Interval(Real, 0, 0.5, closed="both")],
    "max_features": [POSITIVE_WHOLE, SHARE, StrOptions({"sqrt", "log2", "auto"}), None],
    "max_leaf_nodes": [Interval(Integral, 2, None, closed="left"), None],
    "min_impurity_decrease": [NON_NEGATIVE],
    "growth": [StrOptions({"auto", "level", "leaf"})],
    "monotonic_cst": ["array-like", dict, None],
    "categorical_features": ["array-like", None],
    "random_state": ["random_state"],
}
ENSEMBLE: dict[str, Any] = {
    **GROWTH,
    "n_estimators": [POSITIVE_WHOLE],
    "verbose": ["verbose"],
    "warm_start": ["boolean"],
}
IMPURITY: dict[str, Any] = {"min_impurity_split": [NON_NEGATIVE, None], "ccp_alpha": [NON_NEGATIVE]}


def limits_of(estimator: Any, data: Data) -> Limits:
    """From an estimator that has the `GROWTH` parameters."""
    best_first = estimator.growth == "leaf" or (estimator.growth == "auto" and estimator.max_leaf_nodes is not None)
    return Limits(
        max_depth=estimator.max_depth,
        min_samples_split=max(2, _rows(estimator.min_samples_split, data)),
        min_samples_leaf=_rows(estimator.min_samples_leaf, data),
        min_weight_fraction_leaf=estimator.min_weight_fraction_leaf,
        min_impurity_decrease=estimator.min_impurity_decrease,
        min_impurity_split=getattr(estimator, "min_impurity_split", None) or 0.0,
        max_leaf_nodes=estimator.max_leaf_nodes,
        leaf_wise=best_first,
        monotonic=_monotonic(getattr(estimator, "monotonic_cst", None), data),
    )


def count_features(max_features: Any, data: Data) -> int:
    if max_features == "auto":
        max_features = "sqrt" if data.classes else None
    if max_features is None:
        return data.n_columns
    if isinstance(max_features, str):
        return max(1, int({"sqrt": math.sqrt, "log2": math.log2}[max_features](data.n_columns)))
    return int(max_features) if isinstance(max_features, Integral) else max(1, int(max_features * data.n_columns))


def earlier_trees(estimator: Any, data: Data) -> list[Grown]:
    """What a warm start of an ensemble keeps."""
    if not (estimator.warm_start and hasattr(estimator, "model_")):
        return []
    model = estimator.model_
    if estimator.n_estimators < (made := model.forest.n_trees // getattr(estimator, "n_trees_per_iteration_", 1)):
        raise ValueError(f"n_estimators={estimator.n_estimators} must be at least the {made} that warm_start keeps")
    classes = model.scoring.decision.classes if model.scoring.decision else ()
    same_outputs = estimator.n_outputs_ == data.y.shape[1] and all(map(np.array_equal, classes, data.classes))
    if model.schema != data.schema or not same_outputs:
        raise ValueError("warm_start needs the columns, categories, outputs and classes of the first fit")
    return [estimator._grown]


def _rows(amount: Any, data: Data) -> int:
    return int(amount) if isinstance(amount, Integral) else math.ceil(amount * data.n_rows)


def _monotonic(constraints: Any, data: Data) -> np.ndarray | None:
    if constraints is None:
        return None
    names = data.schema.names
    if isinstance(constraints, dict):
        if unknown := constraints.keys() - set(names):
            raise ValueError(f"monotonic_cst names {unknown.pop()!r}, which is not a column of X")
        constraints = [constraints.get(name, 0) for name in names]
    signs = np.asarray(constraints)
    if data.y.shape[1] > 1:
        raise ValueError("Monotonicity constraints are not supported with multiple outputs.")
    if signs.shape != (len(names),):
        raise ValueError(f"monotonic_cst has shape {signs.size} but the input data X has {len(names)} features.")
    if not np.isin(signs, (-1, 0, 1)).all():
        raise ValueError(f"monotonic_cst must be None or an array-like of -1, 0 or 1, but got {np.unique(signs)}")
    if data.classes and len(data.classes[0]) > 2:
        raise ValueError("Monotonicity constraints are not supported with multiclass classification")
    if (unordered := (signs != 0) & data.nominal).any():
        raise ValueError(f"monotonic_cst constrains {names[unordered.argmax()]!r}, whose categories have no order")
    return signs.astype(np.int8) if signs.any() else None
