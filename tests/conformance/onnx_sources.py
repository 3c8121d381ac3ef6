"""ONNX graphs: from a converter, and random ones with every node mode."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from .data import binary, fitted, numbers, pair, thirds, words
from .sklearn_sources import boosted, forest, regression_forest

MODES = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]


def converted(estimator, target):
    def convert():
        # It fails to import with a scikit-learn that is newer than itself.
        skl2onnx = pytest.importorskip("skl2onnx", exc_type=ImportError)
        source, X = fitted(estimator, target)()
        return skl2onnx.to_onnx(source, X.astype(np.float32)), X

    return convert


def graph(operator, attributes, *, element=TensorProto.FLOAT, then=None):
    outputs = [("label", TensorProto.INT64)] * (operator == "TreeEnsembleClassifier") + [
        ("y", element if operator == "TreeEnsemble" else TensorProto.FLOAT)
    ]
    names = [name for name, _ in outputs]
    nodes = [helper.make_node(operator, ["X"], ["z"] if then else names, domain="ai.onnx.ml", **attributes)]
    nodes += (
        [helper.make_node("Div", ["z", "three"], ["third"]), helper.make_node(then, ["third"], ["y"])] if then else []
    )
    body = helper.make_graph(
        nodes,
        "trees",
        [helper.make_tensor_value_info("X", element, [None, 4])],
        [helper.make_tensor_value_info(name, kind, None) for name, kind in outputs],
        [numpy_helper.from_array(np.float32([3]), "three")],
    )
    opsets = [helper.make_opsetid("ai.onnx.ml", 5 if operator == "TreeEnsemble" else 3), helper.make_opsetid("", 21)]
    return helper.make_model(body, opset_imports=opsets, ir_version=10)


def by_id(prefix, targets, n_trees=6):
    """Full trees of seven splits, with random tests."""
    rng = np.random.default_rng(4)
    tree, node = np.divmod(np.arange(15 * n_trees), 15)
    leaf = node >= 7
    lists = {
        "nodes_treeids": tree,
        "nodes_nodeids": node,
        "nodes_featureids": rng.integers(0, 4, len(node)),
        "nodes_values": rng.integers(-9, 9, len(node)) / 10,
        "nodes_modes": np.where(leaf, "LEAF", rng.choice(MODES, len(node))),
        "nodes_truenodeids": np.where(leaf, 0, 2 * node + 1),
        "nodes_falsenodeids": np.where(leaf, 0, 2 * node + 2),
        "nodes_missing_value_tracks_true": rng.integers(0, 2, len(node)),
        f"{prefix}_treeids": tree[leaf].repeat(len(targets)),
        f"{prefix}_nodeids": node[leaf].repeat(len(targets)),
        f"{prefix}_ids": np.tile(targets, leaf.sum()),
        f"{prefix}_weights": rng.normal(size=leaf.sum() * len(targets)),
    }
    return {name: values.tolist() for name, values in lists.items()}


def regressor(n_targets=1, then=None, element=TensorProto.FLOAT, **attributes):
    attributes |= by_id("target", range(n_targets))
    return lambda: (
        graph("TreeEnsembleRegressor", {"n_targets": n_targets, **attributes}, element=element, then=then),
        numbers()[0],
    )


def classifier(targets, **attributes):
    attributes |= {"classlabels_int64s": [0, 1], **by_id("class", targets)}
    return lambda: (graph("TreeEnsembleClassifier", attributes), numbers()[0])


def equality_chain():
    """Three tests share one subtree, as converters write a category set."""
    attributes = {
        "n_targets": 1,
        "nodes_treeids": [0] * 7,
        "nodes_nodeids": [*range(7)],
        "nodes_featureids": [0, 0, 0, 1, 0, 0, 0],
        "nodes_values": [1.0, 5.0, 70.0, 0.0, 0.0, 0.0, 0.0],
        "nodes_modes": ["BRANCH_EQ"] * 3 + ["BRANCH_LEQ"] + ["LEAF"] * 3,
        "nodes_truenodeids": [3, 3, 3, 4, 0, 0, 0],
        "nodes_falsenodeids": [1, 2, 6, 5, 0, 0, 0],
        "target_treeids": [0] * 3,
        "target_nodeids": [4, 5, 6],
        "target_ids": [0] * 3,
        "target_weights": [1.0, 2.0, 3.0],
    }
    return graph("TreeEnsembleRegressor", attributes), numbers()[0].round()


def ensemble(dtype, **attributes):
    """Four trees of three splits each, for two targets."""
    rng = np.random.default_rng(5)
    root = np.arange(12) % 3 == 0
    first = np.where(root, np.arange(12) + 1, 2 * (np.cumsum(~root) - 1))
    attributes |= {
        "n_targets": 2,
        "tree_roots": [0, 3, 6, 9],
        "nodes_featureids": rng.integers(0, 4, 12).tolist(),
        "nodes_splits": numpy_helper.from_array((rng.integers(-9, 9, 12) / 10).astype(dtype)),
        "nodes_modes": numpy_helper.from_array(np.array([0, 1, 2, 3, 4, 5, 6, 0, 1, 2, 6, 3], np.uint8)),
        "membership_values": numpy_helper.from_array(np.array([1, 3, 30, np.nan, 2, np.nan], dtype)),
        "nodes_missing_value_tracks_true": rng.integers(0, 2, 12).tolist(),
        "nodes_truenodeids": first.tolist(),
        "nodes_falsenodeids": (first + 1).tolist(),
        "nodes_trueleafs": (1 - root).tolist(),
        "nodes_falseleafs": (1 - root).tolist(),
        "leaf_targetids": rng.integers(0, 2, 16).tolist(),
        "leaf_weights": numpy_helper.from_array(rng.normal(size=16).astype(dtype)),
    }
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return lambda: (graph("TreeEnsemble", attributes, element=element), numbers()[0].round(1))


SOURCES = {
    "ONNX forest of two classes": converted(forest, binary),
    "ONNX forest of named classes": converted(forest, words),
    "ONNX boosting of two classes": converted(boosted, binary),
    "ONNX boosting of three classes": converted(boosted, thirds),
    "ONNX forest of two targets": converted(regression_forest, pair),
    "ONNX double input": regressor(element=TensorProto.DOUBLE),
    "ONNX TreeEnsembleRegressor": regressor(base_values=[0.3], then="Exp"),
    "ONNX average": regressor(3, aggregate_function="AVERAGE", base_values=[0.1, 0.2, 0.3], post_transform="SOFTMAX"),
    "ONNX TreeEnsembleClassifier": classifier([0], base_values=[0.1]),
    "ONNX weights for both classes": classifier([0, 1], post_transform="LOGISTIC"),
    "ONNX equality chain": equality_chain,
    "ONNX TreeEnsemble": ensemble(np.float32),
    "ONNX TreeEnsemble of doubles": ensemble(np.float64, aggregate_function=0),
}
