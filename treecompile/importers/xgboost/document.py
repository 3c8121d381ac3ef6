"""Reads the document that XGBoost saves, whether it came as JSON or as UBJSON."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...model import NONE, Forest, Input, Model, Schema, Tree, UnsupportedModelError, default_names, limits
from ...model.features import Band, Round32, Truncate
from ...model.floats import below, float32_cut, round32
from ...model.schema import Category
from ..building import Features, require, require_known
from ..naming import Categories, given_for
from .objectives import as_classifier, booster_scoring

_MAJOR_VERSIONS = (1, 2, 3)
_MODEL_FIELDS = {"cats", "gbtree_model_param", "iteration_indptr", "tree_info", "trees", "weight_drop"}
_TREE_FIELDS = {
    *("id", "tree_param", "left_children", "right_children", "parents", "default_left"),
    *("split_indices", "split_conditions", "split_type", "base_weights", "leaf_weights", "loss_changes", "sum_hessian"),
    *("categories", "categories_nodes", "categories_segments", "categories_sizes"),
}


@dataclass(frozen=True)
class Usage:
    """What decides a prediction, but is no part of the booster."""

    wrapped: bool = False
    classifies: bool = False
    missing: float = np.nan


def from_document(document: dict[str, Any], categories: Categories, usage: Usage) -> Model:
    version = [int(part) for part in document["version"]]
    require_known(version[:1], _MAJOR_VERSIONS, "XGBoost's major version")
    learner = document["learner"]
    booster = learner["gradient_booster"]
    require_known([booster["name"]], ("gbtree", "dart"), "the XGBoost booster")
    stored = booster.get("gbtree", booster)["model"]
    require_known(stored, _MODEL_FIELDS, "the XGBoost model field")
    require(int(stored["gbtree_model_param"]["num_trees"]) == len(stored["trees"]), "some of its trees are absent")

    objective, parameters = learner["objective"]["name"], learner["learner_model_param"]
    scoring = booster_scoring(objective, _base_score(parameters), version)
    if usage.classifies:
        scoring = as_classifier(scoring, objective, max(int(parameters["num_class"]), 2))
    count = _trees_in_use(learner, stored, scoring.n_totals, usage)
    trees = [_tree(*pair) for pair in zip(stored["trees"], stored["tree_info"], strict=True)][:count]
    forest = Forest.of(trees)
    if (weights := stored.get("weight_drop", booster.get("weight_drop"))) is not None:
        # Before 3.3 a wrapper predicts in place, where each leaf is rounded by a trip to the base score and back.
        forest = _dropped(forest, weights, scoring.start if usage.wrapped and version < [3, 3] else None)

    inputs = _inputs(learner, stored, categories, version >= [3, 4])
    features = Features(len(inputs))
    forest = replace(forest, cut=float32_cut(below(forest.cut)), feature=_tested(forest, inputs, features, usage))
    schema = Schema(inputs, bool(learner.get("feature_names")), codes_in_arrays=True, absent="missing")
    return Model(schema, forest.tidied(), scoring, features.all(), origin="XGBoost Booster")


def _base_score(parameters: dict[str, str]) -> np.ndarray:
    width = max(int(parameters["num_class"]), int(parameters.get("num_target", 1)), 1)
    limits.require_within(width, limits.MAX_SCORES, "scores")
    return np.broadcast_to(np.array(json.loads(parameters["base_score"]), np.float32), width)


def _trees_in_use(learner: dict[str, Any], stored: dict[str, Any], width: int, usage: Usage) -> int:
    best = learner["attributes"].get("best_iteration")
    if best is None or not usage.wrapped:
        return len(stored["trees"])
    if "iteration_indptr" in stored:
        return int(stored["iteration_indptr"][int(best) + 1])
    return (int(best) + 1) * width * int(stored["gbtree_model_param"].get("num_parallel_tree", 1))


def _tree(stored: dict[str, Any], output: int) -> Tree:
    """The tree with its thresholds for cuts."""
    require_known(stored, _TREE_FIELDS, "the XGBoost tree field")
    left, right = np.array(stored["left_children"], np.int32), np.array(stored["right_children"], np.int32)
    conditions = np.array(stored["split_conditions"], np.float32)
    value = np.where(left == NONE, conditions, np.nan)
    if (width := int(stored["tree_param"]["size_leaf_vector"])) > 1:
        leaves = np.array(stored.get("leaf_weights", stored["base_weights"]), np.float32).reshape(-1, width)
        rows = right if "leaf_weights" in stored else np.arange(len(left))
        require(len(left) <= 2 * len(leaves), "a tree has too few leaf values")
        value = np.full((len(left), width), np.nan)
        value[left == NONE] = leaves[rows[left == NONE]]

    spans = zip(*(stored.get(f"categories_{key}", ()) for key in ("nodes", "segments", "sizes")), strict=True)
    sets = {int(node): stored["categories"][start : start + size] for node, start, size in spans}
    kinds = np.array(stored.get("split_type", np.zeros(len(left))), np.uint8)
    require_known(kinds[kinds > 1].tolist(), (), "the XGBoost split type")
    require(set(np.flatnonzero((kinds == 1) & (left != NONE)).tolist()) <= sets.keys(), "a category set is absent")
    # XGBoost sends a set's members right.
    swapped = (kinds == 1) & (left != NONE)
    return Tree(
        left=np.where(swapped, right, left),
        right=np.where(swapped, left, right),
        feature=np.array(stored["split_indices"], np.int32),
        cut=conditions,
        missing=np.array(stored["default_left"], bool) ^ swapped,
        value=value,
        sets={node: codes for node, codes in sets.items() if swapped[node]},
        weight=_statistic(stored, "sum_hessian", len(left)),
        gain=_statistic(stored, "loss_changes", len(left)),
        output=int(output),
    )


def _statistic(stored: dict[str, Any], name: str, n_nodes: int) -> np.ndarray | None:
    values = np.array(stored.get(name, ()), np.float32)
    return values if len(values) == n_nodes else None


def _dropped(forest: Forest, weights: ArrayLike, rounded_by: ArrayLike | None) -> Forest:
    """Scales each tree by its DART weight."""
    value = forest.value.astype(np.float32)
    if rounded_by is not None:
        base = np.array(rounded_by, np.float32)[forest.output[forest.tree, None] + np.arange(forest.width)]
        value = (value + base) - base
    return replace(forest, value=(value * np.array(weights, np.float32)[forest.tree, None]).astype(np.float64))


def _inputs(
    learner: dict[str, Any], stored: dict[str, Any], categories: Categories, whole_names: bool
) -> tuple[Input, ...]:
    count = int(learner["learner_model_param"]["num_feature"])
    limits.require_within(count, limits.MAX_INPUTS, "inputs")
    names = learner.get("feature_names") or default_names(count)
    require(len(names) == count and all(isinstance(name, str) for name in names), "its feature names are malformed")
    encodings = stored.get("cats", {}).get("enc") or [{}] * count
    inputs = []
    for position, (name, encoding) in enumerate(zip(names, encodings, strict=True)):
        known = _categories(encoding, name, given_for(categories, position, name), whole_names)
        inputs.append(Input(name, known, allows_unseen=known is None))
    return tuple(inputs)


def _categories(
    encoding: dict[str, Any], name: str, given: tuple[Category, ...] | None, whole_names: bool
) -> tuple[Category, ...] | None:
    values, offsets = np.array(encoding.get("values", ()), np.int64), np.array(encoding.get("offsets", ()), np.int64)
    if not offsets.size:
        return tuple(values.tolist()) or None
    text = values.astype(np.uint8).tobytes()
    if whole_names or text.isascii():
        # A later release keeps the cut names of a model that an earlier one trained.
        with suppress(UnicodeDecodeError):
            return tuple(text[start:stop].decode() for start, stop in pairwise(offsets.tolist()))
    if given is None or not "".join(map(str, given)).encode().startswith(text) or len(given) != len(offsets) - 1:
        raise UnsupportedModelError(
            f"XGBoost before 3.4 cuts short the category names of {name!r}, as they are not all ASCII. "
            f"Pass them in their training order: load(model, categories={{{name!r}: frame[{name!r}].cat.categories}})"
        )
    return given


def _tested(forest: Forest, inputs: tuple[Input, ...], features: Features, usage: Usage) -> np.ndarray:
    """The feature that each node tests, where its own ``feature`` is an input's position."""
    require(forest.feature.max() < len(inputs) and forest.feature.min() >= NONE, "a node tests an unknown feature")
    number = np.append(np.arange(len(inputs), dtype=np.int32), np.int32(NONE))
    if not np.isnan(sentinel := float(round32(usage.missing))):
        low, high = float(-float32_cut(-sentinel)), float(float32_cut(sentinel))
        for position in np.unique(forest.feature[~forest.is_leaf]).tolist():
            if inputs[position].categories is None or sentinel in range(len(inputs[position].code_of)):
                number[position] = features.add(Band(position, low, high, np.nan))
    tested = number[forest.feature]
    by_set = forest.set != NONE
    largest = np.array([codes.max(initial=0) for codes in forest.sets])
    for position in np.unique(forest.feature[by_set]).tolist():
        nodes, source = by_set & (forest.feature == position), int(number[position])
        if inputs[position].categories is None:
            # Any negative number is an invalid code, though its whole part may be zero.
            source = features.add(Band(features.add(Round32(source)), -1.0, float(below(0.0)), -1.0))
        if source != position:
            tested[nodes] = features.add(Truncate(source, int(largest[forest.set[nodes]].max()) + 1))
    return tested
