"""The nodes of the three ONNX ensemble operators, in one form."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...model import NONE
from ..building import require, require_known

Attributes = dict[str, Any]

# In the order in which TreeEnsemble numbers them.
MODES = ("BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER", "LEAF")
LEQ, LT, GTE, GT, EQ, NEQ, MEMBER, LEAF = range(len(MODES))


@dataclass(frozen=True)
class Nodes:
    """The nodes of all trees. Several may lead to the same one."""

    roots: np.ndarray
    # Shape (nodes, 2): where to go if the test holds, and if it does not.
    children: np.ndarray
    mode: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    nan_holds: np.ndarray
    id: np.ndarray
    members: dict[int, np.ndarray]
    # For each weight: its leaf, and the score that it adds to.
    leaf: np.ndarray
    target: np.ndarray
    weight: np.ndarray


def read_nodes(operator: str, attributes: Attributes) -> Nodes:
    lengths = {len(values) for name, values in attributes.items() if name.startswith("nodes_")}
    require(len(lengths) == 1, "its node attributes differ in length")
    attributes = {"nodes_missing_value_tracks_true": np.zeros(lengths.pop())} | attributes
    if operator == "TreeEnsemble":
        return _by_position(attributes)
    return _by_id(attributes, "class" if operator == "TreeEnsembleClassifier" else "target")


def _by_id(attributes: Attributes, prefix: str) -> Nodes:
    """The older operators know a node by its tree's id and its own. A tree's first node is its root."""
    tree, ids = attributes["nodes_treeids"], attributes["nodes_nodeids"]
    keys = tree << 32 | ids
    order = keys.argsort()
    require(ids.min() >= 0 and ids.max() < 2**31 and np.diff(keys[order]).all(), "its node ids are malformed")

    def positions(trees: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        wanted = trees << 32 | nodes
        found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        require((keys[found] == wanted).all(), "it refers to a node that does not exist")
        return found

    names = {name: name.decode() for name in set(attributes["nodes_modes"])}
    require_known(names.values(), set(MODES) - {"BRANCH_MEMBER"}, "the ONNX node mode")
    number = {name: MODES.index(text) for name, text in names.items()}
    mode = np.array([number[name] for name in attributes["nodes_modes"]])
    children, splits = np.full((len(mode), 2), NONE), mode != LEAF
    for side, name in enumerate(("nodes_truenodeids", "nodes_falsenodeids")):
        children[splits, side] = positions(tree[splits], attributes[name][splits])
    return Nodes(
        roots=np.sort(np.unique(tree, return_index=True)[1]),
        children=children,
        mode=mode,
        feature=attributes["nodes_featureids"],
        threshold=attributes["nodes_values"].astype(np.float64),
        nan_holds=attributes["nodes_missing_value_tracks_true"] != 0,
        id=ids,
        members={},
        leaf=positions(attributes[f"{prefix}_treeids"], attributes[f"{prefix}_nodeids"]),
        target=attributes[f"{prefix}_ids"],
        weight=attributes[f"{prefix}_weights"].astype(np.float64),
    )


def _by_position(attributes: Attributes) -> Nodes:
    """TreeEnsemble lists its splits and its leaves apart. Here the leaves follow the splits."""
    mode, weight = attributes["nodes_modes"], attributes["leaf_weights"].astype(np.float64)
    require_known(np.unique(mode).tolist(), range(LEAF), "the ONNX node mode")
    n_splits, n_leaves = len(mode), len(weight)
    sides = []
    for side in ("true", "false"):
        child, is_leaf = attributes[f"nodes_{side}nodeids"], attributes[f"nodes_{side}leafs"] != 0
        require(((child >= 0) & (child < np.where(is_leaf, n_leaves, n_splits))).all(), "a child does not exist")
        sides.append(child + n_splits * is_leaf)
    require(attributes["tree_roots"].min() >= 0, "a root does not exist")
    listed = attributes.get("membership_values", np.zeros(0)).astype(np.float64)
    sets = [part[~np.isnan(part)] for part in np.split(listed, np.flatnonzero(np.isnan(listed)))]
    tested = np.flatnonzero(mode == MEMBER).tolist()
    return Nodes(
        roots=attributes["tree_roots"],
        children=np.vstack([np.stack(sides, axis=1), np.full((n_leaves, 2), NONE)]),
        mode=np.append(mode, np.full(n_leaves, LEAF)),
        feature=np.pad(attributes["nodes_featureids"], (0, n_leaves)),
        threshold=np.pad(attributes["nodes_splits"].astype(np.float64), (0, n_leaves)),
        nan_holds=np.pad(attributes["nodes_missing_value_tracks_true"] != 0, (0, n_leaves)),
        id=np.roll(np.arange(n_splits + n_leaves), n_splits),
        members=dict(zip(tested, sets[: len(tested)], strict=True)),
        leaf=n_splits + np.arange(n_leaves),
        target=attributes["leaf_targetids"],
        weight=weight,
    )
