"""scikit-learn's single trees and forests, and the parts that its other ensembles share with them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from ...model import Forest, Input, Model, Schema, Scoring, Shapes, Tree, default_names
from ...model.floats import float32_cut
from ...model.limits import MAX_SPLIT_CATEGORIES, require_within
from ...model.nodes import Flags, Ints
from ..building import require_known
from .categories import Codes, category_splits, has_bits, with_categories

_NODE_FIELDS = {
    *("left_child", "right_child", "feature", "threshold", "impurity"),
    *("n_node_samples", "weighted_n_node_samples", "missing_go_to_left", "split_kind", "left_cat_bitset"),
}
_LEAF, _NUMERIC, _LISTED, _HASHED = -1, 0, 1, 2


def schema_of(source: Any, *, allows_missing: bool = True) -> Schema:
    named = hasattr(source, "feature_names_in_")
    names = source.feature_names_in_ if named else default_names(source.n_features_in_)
    return Schema(tuple(Input(str(name), allows_missing=allows_missing) for name in names), named)


def tree_of(
    estimator: Any, value: np.ndarray, *, output: int = 0, columns: np.ndarray | None = None, codes: Codes | None = None
) -> Tree:
    """One fitted tree, with thresholds for cuts. ``columns`` are the inputs that it was given, if not all."""
    nodes = estimator.tree_.__getstate__()["nodes"]
    require_known(nodes.dtype.names, _NODE_FIELDS, "the scikit-learn node field")
    left, right, weight = nodes["left_child"], nodes["right_child"], nodes["weighted_n_node_samples"]
    mass, missing = weight * nodes["impurity"], nodes["missing_go_to_left"] != 0
    sets: dict[int, Any] = {}
    if codes:
        require_known(np.unique(nodes["split_kind"]).tolist(), (_LEAF, _NUMERIC, _LISTED, _HASHED), "the kind of split")
        splits = (nodes["split_kind"] > _NUMERIC) & (left >= 0)
        sets, missing = category_splits(splits, nodes["feature"], missing, codes, partial(_goes_left, nodes))
    return Tree(
        left=left,
        right=right,
        feature=nodes["feature"] if columns is None else columns[nodes["feature"].clip(min=0)],
        cut=nodes["threshold"],
        missing=missing,
        value=value,
        sets=sets,
        weight=weight,
        impurity=nodes["impurity"],
        gain=np.where(left < 0, np.nan, mass - mass[left] - mass[right]),
        output=output,
    )


def _goes_left(nodes: np.ndarray, splits: Ints, codes: Ints) -> Flags:
    words = nodes["left_cat_bitset"][splits]
    # A random split keeps only a seed, and takes the lowest bit of the hash lowbias32.
    bits = codes.astype(np.uint32) ^ words[:, :1]
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        bits = (bits ^ bits >> shift) * np.uint32(factor)
    return np.where(nodes["split_kind"][splits, None] == _LISTED, has_bits(words, codes), bits & 1 == 1)


def forest_of(trees: Sequence[Tree]) -> Forest:
    """Joins the results of `tree_of`. These trees round their input to float32 before they compare it."""
    forest = Forest.of(trees)
    splits = ~forest.is_leaf
    forest.cut[splits] = float32_cut(forest.cut[splits])
    return forest


def accepts_missing(estimator: Any) -> bool:
    return get_tags(estimator).input_tags.allow_nan


def takes_categories(estimator: Any) -> bool:
    return getattr(estimator, "is_categorical_", None) is not None


def convert_tree(source: Any) -> Model:
    return _mean_of(source, [source], Shapes())


def convert_forest(source: Any) -> Model:
    return _mean_of(source, source.estimators_, Shapes(leaves=(len(source.estimators_),)))


def _mean_of(source: Any, estimators: Sequence[Any], shapes: Shapes) -> Model:
    schema = schema_of(source, allows_missing=accepts_missing(estimators[0]))
    codes: Codes = {}
    if takes_categories(source):
        counts, encoder = source._categorical_counts.clip(min=0), source._categorical_encoder
        # A tree out of a forest has no encoder, and takes codes.
        listed = encoder.categories_ if encoder else [*map(np.arange, counts[source.is_categorical_])]
        schema, codes = with_categories(schema, source.is_categorical_, listed)
        # A random split of any number of categories is only a seed there, but a list here.
        tested = np.hstack([each.tree_.feature for each in estimators])
        require_within(int(counts[tested[tested >= 0]].sum()), MAX_SPLIT_CATEGORIES, "categories in its splits")
    forest = forest_of([tree_of(estimator, _values(estimator.tree_), codes=codes) for estimator in estimators])
    classes = getattr(source, "classes_", ())
    classes = (classes,) if isinstance(classes, np.ndarray) else tuple(classes)
    scoring = Scoring.mean(forest.n_trees, forest.width, classes)
    shapes = replace(shapes, proba_per_label=len(classes) > 1)
    return Model(schema, forest, scoring, shapes=shapes)


def _values(tree: Any) -> np.ndarray:
    """Shape (nodes, scores). scikit-learn pads each output to the largest number of classes."""
    return np.hstack([tree.value[:, output, :count] for output, count in enumerate(tree.n_classes)])
