"""Finds the tree ensemble in an ONNX graph, and what the graph does with its scores."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import onnx
from onnx import TensorProto

from ...model import Input, Model, Schema, Shapes, UnsupportedModelError, default_names, limits
from ...model.features import Operator
from ...model.steps import Arithmetic, Exp, Sigmoid, Step
from ..building import Features, require, require_known
from .forest import forest_of
from .nodes import Attributes, read_nodes
from .scores import scoring_of

_ENSEMBLES = ("TreeEnsemble", "TreeEnsembleRegressor", "TreeEnsembleClassifier")
_FUNCTIONS: dict[str, Step] = {"Exp": Exp(), "Sigmoid": Sigmoid()}
_ARITHMETIC: dict[str, Operator] = {"Add": "+", "Mul": "*", "Div": "/"}
_OPERATORS = (*_ENSEMBLES, *_FUNCTIONS, *_ARITHMETIC, "Identity", "Cast", "ZipMap")
_TYPES: dict[int, Literal["float32", "float64"]] = {TensorProto.FLOAT: "float32", TensorProto.DOUBLE: "float64"}
# TreeEnsemble numbers what the older operators name.
_NAMES = {
    "aggregate_function": ("AVERAGE", "SUM", "MIN", "MAX"),
    "post_transform": ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"),
}


def from_proto(proto: Any) -> Model:
    graph = proto.graph
    require_known([node.op_type for node in graph.node], _OPERATORS, "the ONNX operator")
    versions = [opset.version for opset in proto.opset_import if opset.domain == "ai.onnx.ml"]
    require(versions, "it names no version of the ai.onnx.ml operators")
    require_known(versions, range(1, 6), "the ai.onnx.ml version")
    ensembles = [node for node in graph.node if node.op_type in _ENSEMBLES]
    if len(ensembles) != 1 or len(graph.input) != 1:
        raise UnsupportedModelError("an ONNX graph must have one input and one tree ensemble")
    operator, tensor = ensembles[0].op_type, graph.input[0].type.tensor_type
    require_known([tensor.elem_type], _TYPES, "the ONNX input type with the number")

    attributes = _attributes(ensembles[0], versions[0])
    nodes = read_nodes(operator, attributes)
    count = (tensor.shape.dim and tensor.shape.dim[-1].dim_value) or int(nodes.feature.max()) + 1
    limits.require_within(count, limits.MAX_INPUTS, "inputs")
    scoring = scoring_of(attributes, nodes, _TYPES[tensor.elem_type])
    scoring = replace(scoring, prediction=scoring.prediction + _later_steps(graph, operator, tensor.elem_type))
    features = Features(count)
    forest = forest_of(nodes, count, scoring, features)
    shapes = Shapes(prediction=None if scoring.decision else (scoring.n_totals,))
    schema = Schema(tuple(map(Input, default_names(count))), named=False)
    return Model(schema, forest, scoring, features.all(), shapes, f"ONNX {operator}")


def _attributes(node: Any, version: int) -> Attributes:
    """Lists and tensors come as arrays, under one name whichever of the two the graph uses."""
    require(onnx.defs.has(node.op_type, version, "ai.onnx.ml"), "its operator is newer than its version")
    known = onnx.defs.get_schema(node.op_type, version, "ai.onnx.ml").attributes
    require_known([attribute.name for attribute in node.attribute], known, "the ONNX attribute")
    found: Attributes = {}
    for attribute in node.attribute:
        name, value = attribute.name.removesuffix("_as_tensor"), onnx.helper.get_attribute_value(attribute)
        if isinstance(value, TensorProto):
            value = _array(value)
        elif isinstance(value, list):
            value = np.array(value, object if attribute.strings else None)
        elif name in _NAMES:
            value = _NAMES[name][value] if isinstance(value, int) else value.decode()
        if np.size(value):
            found[name] = value
    return found


def _array(tensor: Any) -> np.ndarray:
    if tensor.data_location != TensorProto.DEFAULT:
        raise UnsupportedModelError("an ONNX tensor that is kept in another file is not supported")
    return onnx.numpy_helper.to_array(tensor).ravel()


def _later_steps(graph: Any, operator: str, input_type: int) -> tuple[Step, ...]:
    """What follows a regressor. Nothing else in the graph may change a value."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    score_type = input_type if operator == "TreeEnsemble" else TensorProto.FLOAT
    # Each value's type, and its steps since the ensemble if it may have any.
    values: dict[str, tuple[int, tuple[Step, ...] | None]] = {graph.input[0].name: (input_type, None)}
    for node in graph.node:
        kind, steps = values.get(node.input[0], (None, None))
        if node.op_type == "TreeEnsembleClassifier" and kind:
            values |= {node.output[0]: (TensorProto.INT64, None), node.output[1]: (score_type, None)}
        elif node.op_type == operator and kind:
            values[node.output[0]] = score_type, ()
        elif kind and steps is not None and (step := _step(node, constants)):
            values[node.output[0]] = kind, (*steps, step)
        elif kind and _changes_nothing(node, kind):
            values[node.output[0]] = kind, steps
        else:
            raise UnsupportedModelError(f"the ONNX operator {node.op_type!r} is not supported in this place")
    return values[graph.output[0].name][1] or ()


def _step(node: Any, constants: dict[str, Any]) -> Step | None:
    if node.op_type in _ARITHMETIC and node.input[1] in constants:
        return Arithmetic(_ARITHMETIC[node.op_type], tuple(_array(constants[node.input[1]]).astype(float).tolist()))
    return _FUNCTIONS.get(node.op_type)


def _changes_nothing(node: Any, kind: int) -> bool:
    if node.op_type == "Cast":
        return onnx.helper.get_node_attr_value(node, "to") == kind
    return node.op_type in ("Identity", "ZipMap")
