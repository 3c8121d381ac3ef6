"""Finds the tree ensemble in an ONNX graph, and what the graph does with its scores."""

from dataclasses import replace
from typing import Any

import numpy as np
import onnx

from ...model import Decision, Input, Model, Schema, Scoring, Shapes, UnsupportedModelError, default_names, limits
from ...model.steps import Arithmetic, Complement, Exp, Sigmoid, Softmax, Step, Take
from ..building import Features, require, require_known
from .forest import forest_of
from .nodes import Attributes, Nodes, read_nodes

_ENSEMBLES = ("TreeEnsemble", "TreeEnsembleRegressor", "TreeEnsembleClassifier")
_LINKS: dict[str, Step] = {"Exp": Exp(), "Sigmoid": Sigmoid()}
_TYPES = {onnx.TensorProto.FLOAT: "float32", onnx.TensorProto.DOUBLE: "float64"}
# TreeEnsemble numbers what the older operators name.
_NAMES = {
    "aggregate_function": ("AVERAGE", "SUM", "MIN", "MAX"),
    "post_transform": ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"),
}


def from_proto(proto: Any) -> Model:
    graph = proto.graph
    versions = [opset.version for opset in proto.opset_import if opset.domain == "ai.onnx.ml"]
    require_known(
        [node.op_type for node in graph.node], (*_ENSEMBLES, *_LINKS, "Identity", "Cast", "ZipMap"), "the ONNX operator"
    )
    require(versions, "it names no version of the ai.onnx.ml operators")
    require_known(versions, range(1, 6), "the ai.onnx.ml version")
    ensembles = [node for node in graph.node if node.op_type in _ENSEMBLES]
    if len(ensembles) != 1 or len(graph.input) != 1:
        raise UnsupportedModelError("an ONNX graph must have one input and one tree ensemble")
    ensemble, tensor = ensembles[0], graph.input[0].type.tensor_type
    require_known([tensor.elem_type], _TYPES, "the ONNX input type with the number")
    attributes = _attributes(ensemble, versions[0])
    links = _links(graph, ensemble, tensor.elem_type)

    nodes = read_nodes(ensemble.op_type, attributes)
    count = tensor.shape.dim[-1].dim_value if tensor.shape.dim else 0
    count = count or int(nodes.feature.max()) + 1
    limits.require_within(count, limits.MAX_INPUTS, "inputs")
    scoring = _scoring(ensemble.op_type, attributes, nodes, _TYPES[tensor.elem_type])
    features = Features(count)
    forest = forest_of(nodes, count, scoring, features)
    shapes = Shapes(prediction=None if scoring.decision else (scoring.n_totals,))
    scoring = replace(scoring, prediction=scoring.prediction + links)
    schema = Schema(tuple(map(Input, default_names(count))), named=False)
    return Model(schema, forest, scoring, features.all(), shapes, f"ONNX {ensemble.op_type}")


def _attributes(node: Any, version: int) -> Attributes:
    """Lists and tensors come as arrays, under one name whichever of the two the graph uses."""
    require(onnx.defs.has(node.op_type, version, "ai.onnx.ml"), "its operator is newer than its version")
    known = onnx.defs.get_schema(node.op_type, version, "ai.onnx.ml").attributes
    require_known([attribute.name for attribute in node.attribute], known, "the ONNX attribute")
    found: Attributes = {}
    for attribute in node.attribute:
        name, value = attribute.name.removesuffix("_as_tensor"), onnx.helper.get_attribute_value(attribute)
        if isinstance(value, onnx.TensorProto):
            require_known([value.data_location], [onnx.TensorProto.DEFAULT], "the ONNX data location with the number")
            value = onnx.numpy_helper.to_array(value).ravel()
        if name in _NAMES:
            value = _NAMES[name][value] if isinstance(value, int) else value.decode()
        if np.size(
            value := np.array(value, object if attribute.strings else None) if isinstance(value, list) else value
        ):
            found[name] = value
    return found


def _links(graph: Any, ensemble: Any, input_type: int) -> tuple[Step, ...]:
    """The steps after the ensemble. No other operator may change a value."""
    classifies = ensemble.op_type == "TreeEnsembleClassifier"
    score_type = input_type if ensemble.op_type == "TreeEnsemble" else onnx.TensorProto.FLOAT
    # The type of each value, and its steps since the ensemble; None for the input.
    values: dict[str, tuple[int, tuple[Step, ...] | None]] = {graph.input[0].name: (input_type, None)}
    for node in graph.node:
        kind, steps = values[node.input[0]]
        if node is ensemble or node.op_type in _ENSEMBLES:
            values |= {node.output[0]: (onnx.TensorProto.INT64, ()), node.output[-1]: (score_type, ())}
        elif node.op_type in _LINKS and steps is not None and not classifies:
            values[node.output[0]] = kind, (*steps, _LINKS[node.op_type])
        elif node.op_type in _LINKS or any(one.name == "to" and one.i != kind for one in node.attribute):
            raise UnsupportedModelError(f"the ONNX operator {node.op_type!r} is not supported in this place")
        else:
            values[node.output[0]] = kind, steps
    return values[graph.output[0].name][1] or ()


def _scoring(operator: str, attributes: Attributes, nodes: Nodes, dtype: Any) -> Scoring:
    labels = attributes.get("classlabels_int64s")
    if "classlabels_strings" in attributes:
        labels = np.array([label.decode() for label in attributes["classlabels_strings"]], object)
    width = int(attributes["n_targets"]) if operator != "TreeEnsembleClassifier" else len(labels)  # type: ignore[arg-type]
    limits.require_within(width, limits.MAX_SCORES, "scores")
    aggregate, transform = attributes.get("aggregate_function", "SUM"), attributes.get("post_transform", "NONE")
    require_known([aggregate], ("SUM", "AVERAGE"), "the ONNX aggregate_function")
    links: dict[str, tuple[Step, ...]] = {"NONE": (), "LOGISTIC": (Sigmoid(),), "SOFTMAX": (Softmax(width),)}
    require_known([transform], links, "the ONNX post_transform")

    raw: tuple[Step, ...] = (Arithmetic("/", (float(len(nodes.roots)),)),) if aggregate == "AVERAGE" else ()
    base = tuple(np.array(attributes.get("base_values", ()), dtype).tolist())
    raw += (Arithmetic("+", base),) if base else ()
    scoring = Scoring((0.0,) * width, dtype, raw=raw, prediction=raw)
    if labels is None:
        if width == 1 and transform != "NONE":
            raise UnsupportedModelError("runtimes disagree on a post_transform of one target, so it is not supported")
        return replace(scoring, prediction=raw + links[transform])
    if width == 2:
        return _binary(scoring, labels, nodes, len(base), transform)
    return replace(scoring, proba=raw + links[transform], decision=Decision((labels,)))


def _binary(scoring: Scoring, labels: np.ndarray, nodes: Nodes, n_bases: int, transform: str) -> Scoring:
    """The forms of two classes that converters write. ONNX Runtime has its own rules for them, and garbles the rest."""
    targets, signed = np.unique(nodes.target).tolist(), bool((nodes.weight < 0).any())
    if targets == [0] and n_bases < 2 and transform != "SOFTMAX":
        proba: tuple[Step, ...] = (Take((0, 0)), Arithmetic("*", (-1.0, 1.0)))
        proba = (*proba, Sigmoid()) if transform == "LOGISTIC" else proba if signed else (Complement(),)
        return replace(
            scoring, start=(0.0,), proba=scoring.raw + proba, decision=Decision((labels,), (0.0 if signed else 0.5,))
        )
    if targets == [0, 1] and not n_bases and signed and transform == "LOGISTIC":
        labels = labels if labels.dtype == object else np.arange(2)
        return replace(scoring, prediction=(Take((1,)),), proba=(Sigmoid(),), decision=Decision((labels,), (0.0,)))
    raise UnsupportedModelError(
        f"runtimes disagree on a binary ONNX classifier with weights for the classes {targets}, {n_bases} base values "
        f"and the post_transform {transform}, so it is not supported"
    )
