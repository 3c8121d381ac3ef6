"""ONNX graphs of one tree ensemble, as ONNX Runtime computes them."""

from typing import Any

import numpy as np

from ...model import Model, Output, Rows, UnsupportedModelError
from ..naming import Categories

try:
    import onnx
    from google.protobuf.message import DecodeError
except ImportError:
    raise UnsupportedModelError("ONNX models need the onnx package: pip install 'treecompile[onnx]'") from None

from .graph import from_proto


def read(content: bytes, categories: Categories) -> Model:
    try:
        return from_proto(onnx.ModelProto.FromString(content))
    except DecodeError as error:
        raise ValueError(error) from None


def convert(source: Any, categories: Categories) -> Model:
    if not isinstance(source, onnx.ModelProto):
        raise UnsupportedModelError(f"ONNX's {type(source).__name__} is not supported: pass a ModelProto")
    return from_proto(source)


def feed(source: Any, rows: Rows) -> Any:
    return rows.matrix(onnx.helper.tensor_dtype_to_np_dtype(source.graph.input[0].type.tensor_type.elem_type))


def ask(source: Any, X: Any) -> dict[Output, Any]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # With more threads, it adds the trees in another order.
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(source.SerializeToString(), options, providers=["CPUExecutionProvider"])
    results = session.run(None, {source.graph.input[0].name: X})
    # A ZipMap has made a dictionary of each row.
    arrays = [
        np.array([[*row.values()] for row in one], np.float32) if isinstance(one, list) else one for one in results
    ]
    classifies = any(node.op_type == "TreeEnsembleClassifier" for node in source.graph.node)
    return {"proba" if classifies and array.dtype.kind == "f" else "prediction": array for array in arrays}
