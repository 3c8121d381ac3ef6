"""The rules of a well-formed model. Generated code relies on them, and checks none again."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from . import limits
from .errors import InvalidModelError
from .features import Band, Bucket, ByType, Cross, Feature, Fill, Linear, Lookup, Scale, Truncate
from .floats import round32
from .forest import Forest
from .nodes import NODE_FIELDS, NONE, Missing
from .schema import Input
from .scoring import Decision, Scoring
from .steps import Arithmetic, Exp, Interpolate, Normalize, Pool, Softmax, Sort, Step, Take, width_after

if TYPE_CHECKING:
    from .model import Model


def check_model(model: Model) -> None:
    _check_inputs(model.inputs)
    for number, feature in enumerate(model.features, model.n_inputs):
        _require(
            feature.sources and all(0 <= source < number for source in feature.sources),
            f"feature {number} does not read earlier features",
        )
        _require(_is_sound(feature, model), f"feature {number} is not a valid {type(feature).__name__}")
    _check_shape(model.forest)
    _check_tests(model)
    _check_leaves(model)
    _check_scoring(model.scoring, model.forest)
    _check_result_shapes(model)


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise InvalidModelError(f"the model is damaged: {fault}")


def _within(values: np.ndarray, low: int, stop: int) -> bool:
    return not values.size or bool(low <= values.min() and values.max() < stop)


def _ascending(values: np.ndarray) -> bool:
    return values.ndim == 1 and not np.isnan(values).any() and bool((values[1:] > values[:-1]).all())


def _check_inputs(inputs: tuple[Input, ...]) -> None:
    _require(inputs, "it has no inputs")
    limits.require_within(len(inputs), limits.MAX_INPUTS, "inputs")
    name, count = Counter(column.name for column in inputs).most_common(1)[0]
    if count > 1:
        raise InvalidModelError(f"{count} inputs have the same name, {name!r}")
    for column in inputs:
        if column.categories is not None:
            limits.require_within(len(column.categories), limits.MAX_CODES, "categories in one input")
            _require(len(column.code_of) == len(column.categories), f"{column.name!r} lists a category twice")
            kinds = {isinstance(category, str) for category in column.categories}
            _require(len(kinds) < 2, f"the categories of {column.name!r} mix text and numbers")
            _require(True in kinds or np.isfinite(column.categories).all(), f"{column.name!r} has a NaN category")
        if column.hashed:
            hashes = all(type(name) is int and 0 <= name < 2**32 for name in column.categories or ())
            _require(column.categories is not None and hashes, f"the categories of {column.name!r} are no hashes")


def _is_sound(feature: Feature, model: Model) -> Any:
    match feature:
        case Fill():
            return not np.isnan(feature.value)
        case Band():
            return feature.low <= feature.high
        case Scale():
            return np.isfinite(feature.operand) and (feature.operand != 0 or feature.operator == "+")
        case Linear():
            finite = np.isfinite([*feature.weights, feature.intercept]).all()
            return finite and len(feature.weights) == len(feature.sources) == len(feature.sizes or feature.sources)
        case Lookup():
            return feature.values.shape == (model.n_codes(feature.source),) and feature.values.dtype == np.float64
        case Truncate():
            return 0 <= feature.size <= limits.MAX_CODES
        case Bucket():
            return feature.cuts.size and feature.cuts.dtype == np.float64 and _ascending(feature.cuts)
        case Cross():
            sizes = [model.n_codes(source) or 0 for source in feature.sources]
            return (
                len(feature.strides) == len(sizes)
                and min(*sizes, *feature.strides, feature.keys.size) > 0
                and sum((size - 1) * stride for size, stride in zip(sizes, feature.strides, strict=True)) < 2**53
                and feature.keys.dtype == np.int64
                and _ascending(feature.keys)
                and _within(feature.keys, 0, 2**53)
            )
        case ByType():
            return len(feature.sources) == 2 and feature.inputs and _within(np.array(feature.inputs), 0, model.n_inputs)
    return True


def _check_shape(forest: Forest) -> None:
    types = {name: dtype for name, (dtype, _) in NODE_FIELDS.items()} | dict.fromkeys(("left", "set", "id"), np.int32)
    n_nodes = forest.left.size
    limits.require_within(n_nodes, limits.MAX_NODES, "nodes")
    for name, dtype in types.items():
        array = getattr(forest, name)
        _require(array is None or (array.shape, array.dtype) == ((n_nodes,), dtype), f"the {name!r} array is malformed")
    value = forest.value
    _require(value.ndim == 2 and len(value) == n_nodes and value.size and value.dtype == np.float64, "bad leaf values")
    root = forest.root
    _require(root.dtype == forest.output.dtype == np.int32 and root.shape == forest.output.shape, "bad tree arrays")
    _require(root.size and _ascending(root) and root[0] == 0 and root[-1] < n_nodes, "the roots are out of order")

    # Breadth first, the k-th split of a tree has the nodes 2k + 1 and 2k + 2 of that tree as its children.
    splits = np.flatnonzero(~forest.is_leaf)
    tree = forest.tree[splits]
    _require(
        np.array_equal(forest.sizes, 2 * np.bincount(tree, minlength=len(root)) + 1)
        and np.array_equal(forest.left[splits], 2 * np.arange(len(splits)) + tree + 1)
        and (forest.left[splits] > splits).all(),
        "its nodes do not form trees",
    )
    if forest.sizes.max() > 2 * limits.MAX_DEPTH:
        for depth, _ in enumerate(forest.levels(), 1):
            limits.require_within(depth, limits.MAX_DEPTH, "levels")


def _check_tests(model: Model) -> None:
    forest = model.forest
    _require(
        _within(forest.feature, NONE, len(model.definitions))
        and np.array_equal(forest.feature == NONE, forest.is_leaf),
        "a node tests a feature that does not exist",
    )
    _require(not np.isnan(forest.cut).any(), "a threshold is NaN")
    _require(_within(forest.missing, 0, len(Missing)), "a node has an unknown side for missing values")
    if forest.has_forks:
        _require(forest.left_share is not None and _within(np.ceil(forest.left_share), 0, 2), "bad branch shares")
        _require(forest.left_share is not None and forest.left_share.min() >= 0, "bad branch shares")
    _require(_within(forest.set, NONE, len(forest.sets)), "a node tests a category set that does not exist")
    for codes in forest.sets:
        _require(codes.dtype == np.int32 and _ascending(codes) and (codes >= 0).all(), "a category set is malformed")
    tested = np.flatnonzero(forest.set != NONE)
    if tested.size:
        largest = np.array([codes[-1] if codes.size else 0 for codes in forest.sets])
        n_codes = np.array([model.n_codes(number) or 0 for number in range(len(model.definitions))] + [0])
        _require(
            (largest[forest.set[tested]] < n_codes[forest.feature[tested]]).all(),
            "a category set holds a code that its feature does not have",
        )


def _check_leaves(model: Model) -> None:
    forest, scoring = model.forest, model.scoring
    values = forest.value[forest.is_leaf]
    _require(np.isfinite(values).all() and np.isfinite(scoring.start).all(), "a leaf or a start value is not finite")
    if scoring.dtype == "float32":
        exact = np.array_equal(round32(values), values) and np.array_equal(round32(scoring.start), scoring.start)
        _require(exact, "a float32 sum has a term that is no float32")
    if forest.formula is not None:
        _require(_within(forest.formula, NONE, len(model.definitions)), "a leaf's formula does not exist")
        formulas = [model.definitions[number] for number in np.unique(forest.formula) if number != NONE]
        _require(all(isinstance(formula, Linear) for formula in formulas), "a leaf's formula is not linear")
        _require(forest.width == 1 and (forest.formula[~forest.is_leaf] == NONE).all(), "a formula is misplaced")
    if forest.formula is not None or forest.has_forks:
        _require(scoring.dtype == "float64", "computed leaves need a float64 sum")


def _check_scoring(scoring: Scoring, forest: Forest) -> None:
    limits.require_within(scoring.n_totals, limits.MAX_SCORES, "scores")
    _require(_within(forest.output, 0, scoring.n_totals - forest.width + 1), "a tree feeds a score that does not exist")
    if (weights := scoring.median_weights) is not None:
        fits = len(weights) == forest.n_trees and scoring.start == (0,) and scoring.dtype == "float64"
        _require(fits and np.isfinite(weights).all() and min(weights) >= 0, "the median's weights do not fit the trees")
    for steps in (scoring.raw, scoring.proba or (), scoring.prediction):
        width = scoring.n_totals
        for step in steps:
            _require(_step_fits(step, width), f"a {type(step).__name__} step does not fit {width} scores")
            width = width_after([step], width)
            limits.require_within(width, limits.MAX_SCORES, "scores")
    _require(scoring.decision is None or _decision_fits(scoring.decision, width), "the classes do not fit the scores")


def _step_fits(step: Step, width: int) -> Any:
    match step:
        case Arithmetic():
            nonzero = step.operator != "/" or all(step.operands)
            return len(step.operands) in (1, width) and np.isfinite(step.operands).all() and nonzero
        case Exp() | Take():
            return step.columns is None or (step.columns and all(0 <= column < width for column in step.columns))
        case Softmax() | Normalize() | Pool() | Sort():
            return step.width > 0 and width % step.width == 0
        case Interpolate():
            return len(step.knots) == len(step.values) == width and all(
                knots.size
                and knots.shape == values.shape
                and knots.dtype == values.dtype == np.float64
                and np.isfinite([knots, values]).all()
                and _ascending(knots)
                for knots, values in zip(step.knots, step.values, strict=True)
            )
    return True


def _decision_fits(decision: Decision, width: int) -> Any:
    if not decision.classes or any(labels.ndim != 1 or not labels.size for labels in decision.classes):
        return False
    counts = [len(labels) for labels in decision.classes]
    if decision.cuts is None:
        return sum(counts) == width
    return counts == [2] * width and len(decision.cuts) == width and not np.isnan(decision.cuts).any()


def _check_result_shapes(model: Model) -> None:
    for output, width in model.widths.items():
        shape = getattr(model.shapes, output, None)
        fits = shape is None or (len(shape) < 8 and min(shape, default=1) > 0 and np.prod(shape, dtype=object) == width)
        _require(fits, f"the shape {shape} does not hold the {output} of a row")
    names = model.scoring.names
    _require(names is None or len(set(names)) == len(names) == model.widths["prediction"], "bad names of predictions")
    if model.shapes.proba_per_label:
        decision = model.scoring.decision
        _require(decision and decision.bounds[-1][1] == model.widths.get("proba"), "the classes lack probabilities")
