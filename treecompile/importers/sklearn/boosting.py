"""GradientBoosting and HistGradientBoosting."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from ...model import NONE, Decision, Forest, Model, Scoring, Shapes, Tree, UnsupportedModelError
from ...model.floats import below
from ...model.nodes import Flags, Ints
from ...model.steps import Arithmetic, Complement, Exp, Sigmoid, Softmax, Step
from ..building import require_known
from .categories import Codes, category_splits, has_bits, with_categories
from .trees import accepts_missing, forest_of, schema_of, tree_of

_HISTOGRAM_FIELDS = {
    *("value", "count", "feature_idx", "num_threshold", "missing_go_to_left", "left", "right", "gain", "depth"),
    *("is_leaf", "bin_threshold", "is_categorical", "bitset_idx"),
}


def convert_gradient(source: Any) -> Model:
    init = source.init_
    if init != "zero" and (type(init) not in (DummyClassifier, DummyRegressor) or init.strategy == "stratified"):
        raise UnsupportedModelError(f"GradientBoosting's init={init!r} is not supported: it is not a constant")
    trees = [
        tree_of(estimator, source.learning_rate * estimator.tree_.value[:, 0, 0], output=output)
        for (_, output), estimator in np.ndenumerate(source.estimators_)
    ]
    start = source._raw_predict_init(np.zeros((1, source.n_features_in_), np.float32))
    shape = source.estimators_.shape
    return Model(
        schema_of(source, allows_missing=accepts_missing(source)),
        forest_of(trees),
        # A score of exactly zero means the second class.
        _scoring(source, start, float(below(0.0))),
        shapes=Shapes(leaves=shape if hasattr(source, "classes_") else shape[:1]),
    )


def convert_histogram(source: Any) -> Model:
    schema, columns = schema_of(source), np.arange(source.n_features_in_)
    codes: Codes = {}
    if source.is_categorical_ is not None:
        # The estimator moves its categorical columns to the front.
        columns = np.argsort(~source.is_categorical_, kind="stable")
        encoder = source._preprocessor.named_transformers_["encoder"]
        schema, codes = with_categories(schema, source.is_categorical_, encoder.categories_)
    trees = [
        _histogram_tree(predictor, output, columns, codes)
        for predictors in source._predictors
        for output, predictor in enumerate(predictors)
    ]
    scoring = _scoring(source, source._baseline_prediction, 0.0)
    return Model(schema, Forest.of(trees), scoring)


def _histogram_tree(predictor: Any, output: int, columns: np.ndarray, codes: Codes) -> Tree:
    nodes = predictor.nodes
    require_known(nodes.dtype.names, _HISTOGRAM_FIELDS, "the scikit-learn node field")
    leaf, feature, missing = nodes["is_leaf"] != 0, columns[nodes["feature_idx"]], nodes["missing_go_to_left"] != 0

    def goes_left(splits: Ints, theirs: Ints) -> Flags:
        return has_bits(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][splits]], theirs)

    sets, missing = category_splits(~leaf & (nodes["is_categorical"] != 0), feature, missing, codes, goes_left)
    return Tree(
        left=np.where(leaf, NONE, nodes["left"].astype(np.int64)),
        right=nodes["right"],
        feature=feature,
        cut=nodes["num_threshold"],
        missing=missing,
        # Those of inner nodes lack the learning rate.
        value=np.where(leaf, nodes["value"], np.nan),
        sets=sets,
        weight=nodes["count"],
        gain=np.where(leaf, np.nan, nodes["gain"]),
        output=output,
    )


def _scoring(source: Any, start: np.ndarray, cut: float) -> Scoring:
    links: dict[str, tuple[Step, ...]] = {
        "IdentityLink": (),
        "LogLink": (Exp(),),
        "LogitLink": (Sigmoid(), Complement()),
        "HalfLogitLink": (Arithmetic("*", (2.0,)), Sigmoid(), Complement()),
        "MultinomialLogit": (Softmax(start.size),),
    }
    name = type(source._loss.link).__name__
    require_known([name], links, "the scikit-learn link")
    totals = tuple(start.ravel().tolist())
    if not hasattr(source, "classes_"):
        return Scoring(totals, prediction=links[name])
    labels = np.resize(source.classes_, max(start.size, 2))
    return Scoring(totals, proba=links[name], decision=Decision((labels,), (cut,) if start.size == 1 else None))
