"""Reads LightGBM's text form of a model."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...model import NONE, Forest, Input, Model, Schema, Shapes, Tree, default_names, limits
from ...model.features import Band, Linear, Truncate
from ...model.floats import below
from ..building import Features, bit_positions, require, require_known
from ..naming import Categories
from .columns import category_lists
from .objectives import booster_scoring

_HEADER_FIELDS = {
    *("tree", "version", "num_class", "num_tree_per_iteration", "label_index", "max_feature_idx", "objective"),
    *("average_output", "feature_names", "monotone_constraints", "feature_infos", "tree_sizes"),
}
_TREE_FIELDS = {
    *("num_leaves", "num_cat", "split_feature", "split_gain", "threshold", "decision_type", "shrinkage"),
    *("left_child", "right_child", "leaf_value", "leaf_weight", "leaf_count", "cat_boundaries", "cat_threshold"),
    *("internal_value", "internal_weight", "internal_count"),
    *("is_linear", "leaf_const", "num_features", "leaf_features", "leaf_coeff"),
}
# LightGBM reads any number of at most this size as zero.
_ZERO = float(np.float32(1e-35))
# The parts of a node's `decision_type`, and the values of its missing mode.
_CATEGORICAL, _DEFAULT_LEFT, _MODE = 1, 2, 12
_NAN_IS_ZERO, _ZERO_IS_MISSING, _NAN_IS_MISSING = 0, 4, 8

Fields = dict[str, str]


def from_text(text: str, categories: Categories) -> Model:
    body, _, tail = text.replace("\r\n", "\n").partition("\nend of trees\n")
    _, complete, tail = tail.partition("\nend of parameters\n")
    require(complete, "it ends too soon")
    head, *blocks = body.split("\nTree=")
    header = _fields(head)
    require_known([header["version"]], ("v2", "v3", "v4"), "LightGBM's format version")
    require_known(header, _HEADER_FIELDS, "the LightGBM field")
    width = int(header["num_tree_per_iteration"])
    limits.require_within(width, limits.MAX_SCORES, "scores")
    stated = len(header["tree_sizes"].split()) if "tree_sizes" in header else len(blocks)
    require(width > 0 and stated == len(blocks) and stated % width == 0, "some of its trees are absent")

    schema = _schema(header, json.loads(tail.strip().removeprefix("pandas_categorical:") or "null"), categories)
    features = Features(len(schema.inputs))
    reader = _TreeReader(schema.inputs, features)
    trees = [reader.tree(_fields(block.partition("\n")[2]), number % width) for number, block in enumerate(blocks)]
    forest = reader.with_tests(Forest.of(trees))
    rounds = len(trees) // width if "average_output" in header else None
    scoring = booster_scoring(header.get("objective", "custom"), width, rounds)
    return Model(schema, forest, scoring, features.all(), Shapes(leaves=(len(trees),)), "LightGBM Booster")


def _fields(block: str) -> Fields:
    return {key: value for key, _, value in (line.partition("=") for line in block.split("\n") if line)}


def _schema(header: Fields, lists: Any, categories: Categories) -> Schema:
    names, ranges = header["feature_names"].split(" "), header["feature_infos"].split(" ")
    require(len(names) == len(ranges) == int(header["max_feature_idx"]) + 1, "its feature names are malformed")
    named = names != [f"Column_{position}" for position in range(len(names))]
    names = names if named else default_names(len(names))
    known = category_lists(names, ranges, lists or [], categories)
    inputs = tuple(Input(name, known.get(position)) for position, name in enumerate(names))
    return Schema(inputs, named, codes_in_arrays=True, rounds_integer_arrays=True)


def _numbers(fields: Fields, name: str, count: int, dtype: type = np.float64) -> np.ndarray:
    values: np.ndarray = np.array(fields[name].split(), dtype)
    require(len(values) == count, f"a tree's {name} has the wrong length")
    return values


def _statistic(fields: Fields, name: str, count: int) -> np.ndarray:
    return _numbers(fields, name, count) if fields.get(name) else np.full(count, np.nan)


class _TreeReader:
    def __init__(self, inputs: tuple[Input, ...], features: Features) -> None:
        self.inputs, self.features = inputs, features

    def tree(self, fields: Fields, output: int) -> Tree:
        """The splits, then the leaves. Until `with_tests`, ``missing`` holds each node's ``decision_type``."""
        require_known(fields, _TREE_FIELDS, "the LightGBM tree field")
        leaves = _numbers(fields, "leaf_value", int(fields["num_leaves"]))
        n_leaves, n_splits = len(leaves), len(leaves) - 1

        def of_splits(name: str, dtype: type, at_leaves: int) -> np.ndarray:
            return np.append(_numbers(fields, name, n_splits, dtype), np.full(n_leaves, at_leaves))

        def children(name: str) -> np.ndarray:
            child = _numbers(fields, name, n_splits, np.int32)
            return np.append(np.where(child < 0, n_splits + ~child, child), np.full(n_leaves, NONE))

        cut, decision = of_splits("threshold", np.float64, 0), of_splits("decision_type", np.int8, 0)
        formula = self._formulas(fields, leaves) if fields.get("is_linear", "0") != "0" else None
        return Tree(
            left=children("left_child"),
            right=children("right_child"),
            feature=of_splits("split_feature", np.int32, NONE),
            cut=cut,
            missing=decision,
            value=np.append(_statistic(fields, "internal_value", n_splits), leaves),
            id=np.roll(np.arange(n_splits + n_leaves), n_splits),
            sets=_sets(fields, np.flatnonzero(decision & _CATEGORICAL), cut),
            formula=None if formula is None else np.append(np.full(n_splits, NONE), formula),
            weight=np.append(
                _statistic(fields, "internal_count", n_splits), _statistic(fields, "leaf_count", n_leaves)
            ),
            gain=np.append(_statistic(fields, "split_gain", n_splits), np.full(n_leaves, np.nan)),
            output=output,
        )

    def with_tests(self, forest: Forest) -> Forest:
        require(forest.feature.max() < len(self.inputs), "a node tests an unknown feature")
        decision, cut, by_set = forest.missing, forest.cut, forest.set != NONE
        mode = decision & _MODE
        require_known(np.unique(decision[(decision >> 4 != 0) | (mode == _MODE)]).tolist(), (), "the decision_type")
        missing = np.where(mode == _NAN_IS_ZERO, cut >= 0, decision & _DEFAULT_LEFT != 0) & ~by_set
        # The numbers that are read as zero must all go where zero does.
        cut = np.where(cut >= 0, np.maximum(cut, _ZERO), np.minimum(cut, below(-_ZERO)))

        feature = forest.feature.copy()
        largest = np.array([codes.max(initial=0) for codes in forest.sets])
        sizes = np.zeros(len(self.inputs), np.int64)
        np.maximum.at(sizes, feature[by_set], largest[forest.set[by_set]] + 1)
        by_cut = ~forest.is_leaf & ~by_set
        _redirect(feature, by_set, lambda position: self._code(position, int(sizes[position])))
        _redirect(feature, by_cut & (mode != _ZERO_IS_MISSING), self._number)
        _redirect(feature, by_cut & (mode == _ZERO_IS_MISSING), lambda position: self._zero_as(position, np.nan))
        return replace(forest, feature=feature, cut=cut, missing=missing.astype(np.int8)).tidied()

    def _code(self, position: int, size: int) -> int:
        return self.features.add(Truncate(position, size)) if self.inputs[position].categories is None else position

    def _number(self, position: int) -> int:
        """An input as a number. That of an ordered category is its code, and an unseen one is missing."""
        if (known := self.inputs[position].categories) is None:
            return position
        return self.features.add(Band(position, float(len(known)), float(len(known)), np.nan))

    def _zero_as(self, position: int, value: float) -> int:
        return self.features.add(Band(self._number(position), -_ZERO, _ZERO, value))

    def _formulas(self, fields: Fields, leaves: np.ndarray) -> np.ndarray:
        """The formula of each linear leaf. One without terms is a constant, which replaces its entry in ``leaves``."""
        constants = _numbers(fields, "leaf_const", len(leaves))
        counts = _numbers(fields, "num_features", len(leaves), np.int32)
        stops = counts.cumsum().tolist()
        positions = _numbers(fields, "leaf_features", stops[-1], np.uint32).tolist()
        weights = _numbers(fields, "leaf_coeff", stops[-1]).tolist()
        source = {position: self._zero_as(position, 0.0) for position in sorted(set(positions))}
        formulas = np.full(len(leaves), NONE)
        for leaf in np.flatnonzero(counts):
            terms = slice(stops[leaf] - counts[leaf], stops[leaf])
            sources = tuple(source[position] for position in positions[terms])
            formulas[leaf] = self.features.add(Linear(sources, tuple(weights[terms]), float(constants[leaf])))
        leaves[counts == 0] = constants[counts == 0]
        return formulas


def _sets(fields: Fields, nodes: np.ndarray, cut: np.ndarray) -> dict[int, Any]:
    """A categorical node's threshold is the number of its bit set."""
    if not nodes.size:
        return {}
    bounds = _numbers(fields, "cat_boundaries", int(fields["num_cat"]) + 1, np.uint32)
    words = _numbers(fields, "cat_threshold", bounds[-1], np.uint32)
    numbers = cut[nodes].astype(np.int64)
    require((bounds[1:] >= bounds[:-1]).all() and len(set(numbers.tolist())) == len(nodes), "its sets overlap")
    return {int(node): bit_positions(words[bounds[n] : bounds[n + 1]]) for node, n in zip(nodes, numbers, strict=True)}


def _redirect(feature: np.ndarray, nodes: np.ndarray, derived: Callable[[int], int]) -> None:
    positions, inverse = np.unique(feature[nodes], return_inverse=True)
    feature[nodes] = np.array([derived(position) for position in positions.tolist()], np.int32)[inverse]
