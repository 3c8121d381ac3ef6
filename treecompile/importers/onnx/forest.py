"""From ONNX's nodes, with their seven tests and their shared subtrees, to a `Forest`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...model import NONE, Forest, Scoring, UnsupportedModelError, limits
from ...model.features import Bucket
from ...model.floats import below, float32_cut
from ..building import Features, require
from .nodes import EQ, GT, GTE, LEAF, LT, NEQ, Nodes

# How many times larger a model may grow when its shared subtrees are copied.
_MAX_GROWTH = 64


def forest_of(nodes: Nodes, n_inputs: int, scoring: Scoring, features: Features) -> Forest:
    splits = nodes.mode != LEAF
    require(
        ((nodes.feature[splits] >= 0) & (nodes.feature[splits] < n_inputs)).all(), "a node tests an unknown feature"
    )
    cut_of: Callable[[np.ndarray], np.ndarray] = float32_cut if scoring.dtype == "float32" else np.asarray
    nodes = _with_members(nodes)
    feature, set_number, sets = _equality_tests(nodes, cut_of, features)
    # The left branch is that of the smaller numbers, or of the set's members. NaN differs from everything.
    swapped = np.isin(nodes.mode, (GTE, GT, NEQ))
    missing = (nodes.nan_holds | (nodes.mode == NEQ)) ^ swapped
    cut = cut_of(np.where(np.isin(nodes.mode, (LT, GTE)), below(nodes.threshold), nodes.threshold))

    order, tree = _unfolded(nodes.roots, np.where(swapped[:, None], nodes.children[:, ::-1], nodes.children))
    is_split = splits[order]
    output, value = _leaf_values(nodes, order, tree, scoring)
    return Forest(
        root=np.flatnonzero(np.diff(tree, prepend=-1)).astype(np.int32),
        output=output.astype(np.int32),
        left=np.where(is_split, 2 * is_split.cumsum() - 1 + tree, NONE).astype(np.int32),
        feature=feature[order].astype(np.int32),
        cut=cut[order],
        set=set_number[order],
        missing=missing[order].astype(np.int8),
        value=np.where(is_split[:, None], np.nan, value),
        id=nodes.id[order].astype(np.int32),
        sets=sets,
    ).tidied()


def _with_members(nodes: Nodes) -> Nodes:
    """Gives every equality test its members. A chain of tests with one subtree for all its matches becomes one test."""
    children, nan_holds, members = nodes.children.copy(), nodes.nan_holds.copy(), dict(nodes.members)
    tests = np.flatnonzero(np.isin(nodes.mode, (EQ, NEQ)))
    members |= {node: nodes.threshold[[node]] for node in tests.tolist()}
    following = nodes.children[tests, 1]
    n_parents = np.bincount(np.append(nodes.children[nodes.mode != LEAF], nodes.roots), minlength=len(children))
    joins = (nodes.mode[tests] == EQ) & (nodes.mode[following] == EQ) & (n_parents[following] == 1)
    joins &= (nodes.feature[following] == nodes.feature[tests]) & (children[following, 0] == children[tests, 0])
    links = dict(zip(tests[joins].tolist(), following[joins].tolist(), strict=True))
    for head in links.keys() - set(links.values()):
        chain = [head]
        while chain[-1] in links:
            chain.append(links[chain[-1]])
            del members[chain[-1]]
        members[head], children[head] = nodes.threshold[chain], children[chain[-1]]
        nan_holds[head] = nan_holds[chain].any()
    return replace(nodes, children=children, nan_holds=nan_holds, members=members)


def _equality_tests(
    nodes: Nodes, cut_of: Callable[[np.ndarray], np.ndarray], features: Features
) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
    """Each node's feature and set, and the sets. An input gets a bucket for each value that it is compared with."""
    feature, set_number = nodes.feature.copy(), np.full(len(nodes.mode), NONE, np.int32)
    tests_of: dict[int, list[int]] = {}
    for node in nodes.members:
        tests_of.setdefault(int(feature[node]), []).append(node)
    pool: dict[bytes, int] = {}
    for position, tests in tests_of.items():
        values = np.concatenate([nodes.members[node] for node in tests])
        # The cut at zero is for empty sets, as there must be one.
        cuts = np.unique([*cut_of(below(values)), *cut_of(values), cut_of(np.array(0.0))])
        feature[tests] = features.add(Bucket(position, cuts))
        for node in tests:
            codes = np.unique(np.searchsorted(cuts, nodes.members[node])).astype(np.int32)
            set_number[node] = pool.setdefault(codes.tobytes(), len(pool))
    return feature, set_number, tuple(np.frombuffer(codes, np.int32) for codes in pool)


def _unfolded(roots: np.ndarray, children: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes in `Forest` order, where a shared one comes once for each way to it, and the tree of each."""
    levels, trees = [roots], [np.arange(len(roots))]
    room = min(_MAX_GROWTH * len(children), limits.MAX_NODES)
    while (splits := children[levels[-1], 0] != NONE).any():
        levels.append(children[levels[-1][splits]].ravel())
        trees.append(trees[-1][splits].repeat(2))
        room -= len(levels[-1])
        if room < 0 or len(levels) > limits.MAX_DEPTH:
            raise UnsupportedModelError("the ONNX nodes form a loop, or share too many subtrees to be copied out")
    tree = np.concatenate(trees)
    order = tree.argsort(kind="stable")
    return np.concatenate(levels)[order], tree[order]


def _leaf_values(nodes: Nodes, order: np.ndarray, tree: np.ndarray, scoring: Scoring) -> tuple[np.ndarray, np.ndarray]:
    """Each tree's first score, and each node's values. If every tree feeds one score, a node has one value."""
    leaf, target, n_nodes = nodes.leaf, nodes.target, len(nodes.mode)
    require(len(leaf) == len(target) == len(nodes.weight), "its weight attributes differ in length")
    require(target.min() >= 0 and target.max() < scoring.n_totals, "a weight is for a score that does not exist")
    if len(np.unique(leaf * scoring.n_totals + target)) < len(leaf):
        raise UnsupportedModelError("an ONNX leaf with two weights for one score is not supported")
    target_of, output = np.full(n_nodes, NONE), np.zeros(len(nodes.roots), np.int64)
    target_of[leaf] = target
    weighted = target_of[order] != NONE
    output[tree[weighted]] = target_of[order][weighted]
    narrow = (target_of[leaf] == target).all() and (output[tree] == target_of[order])[weighted].all()
    width = 1 if narrow else scoring.n_totals
    limits.require_within(len(order) * width, 8 * limits.MAX_NODES, "leaf values")
    value = np.zeros((n_nodes, width))
    value[leaf, 0 if narrow else target] = nodes.weight.astype(scoring.dtype)
    return output * narrow, value[order]
