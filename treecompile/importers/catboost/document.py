"""Reads CatBoost's JSON form of a model."""

from typing import Any

import numpy as np

from ...model import Tree, UnsupportedModelError
from ..building import require, require_known
from .stored import NO_KEY, Column, Combination, Counter, Counts, Numeric, Stored, linked_tree, symmetric_tree

_FIELDS = ("model_info", "features_info", "oblivious_trees", "trees", "ctr_data", "scale_and_bias")
_FEATURE_FIELDS = ("float_features", "categorical_features", "ctrs", "cat_features_hash")
_ELEMENTS = ("cat_feature_value", "float_feature", "cat_feature_exact_value")
_SEVERAL_TARGETS = ("MultiRMSE", "MultiRMSEWithMissingValues", "MultiLogloss", "MultiCrossEntropy", "SurvivalAft")

Json = dict[str, Any]


def from_document(document: Json) -> Stored:
    info = document["features_info"]
    require_known(document, _FIELDS, "the CatBoost field")
    require_known([name for name in info if info[name]], _FEATURE_FIELDS, "CatBoost's")
    columns = info.get("categorical_features", ())
    tables = {ctr["identifier"]: ctr for ctr in info.get("ctrs", ())}
    tables = {name: _counts(ctr, document["ctr_data"][name]) for name, ctr in tables.items()}
    if tables:
        _require_distinct_tables(document["model_info"].get("params", {}))
    trees = map(_linked, document["trees"]) if "trees" in document else map(_symmetric, document["oblivious_trees"])
    scale, bias = document.get("scale_and_bias", (1, []))
    return Stored(
        numeric={column["feature_index"]: _numeric(column) for column in info.get("float_features", ())},
        categorical={
            column["feature_index"]: Column(column["flat_feature_index"], column.get("feature_id", ""))
            for column in columns
        },
        one_hot=[(column["feature_index"], value) for column in columns for value in column.get("values", ())],
        counters=[_counter(ctr, tables[ctr["identifier"]]) for ctr in info.get("ctrs", ())],
        trees=list(trees),
        scale=float(scale),
        bias=np.array(bias, np.float64, ndmin=1).tolist(),
        info=document["model_info"],
        names=[entry["value"] for entry in info.get("cat_features_hash", ())],
    )


def _require_distinct_tables(params: Json) -> None:
    """The JSON form names a table by its columns and its kind alone, so of several such it keeps only the last."""
    options = params.get("cat_feature_params", {})
    lists = [options.get("simple_ctrs", []), options.get("combinations_ctrs", [])]
    kinds = [[ctr["ctr_type"] for ctr in listed] for listed in (*lists, *options.get("per_feature_ctrs", {}).values())]
    if params.get("loss_function", {}).get("type") in _SEVERAL_TARGETS or any(len(set(k)) < len(k) for k in kinds):
        raise UnsupportedModelError(
            "CatBoost's JSON loses counters when a model has several targets, or several counters of one type. "
            "Save it as .cbm"
        )


def _numeric(column: Json) -> Numeric:
    treatment = column["nan_value_treatment"]
    require_known([treatment], ("AsIs", "AsFalse", "AsTrue"), "CatBoost's nan_value_treatment")
    borders = np.array(column.get("borders") or (), np.float32)
    return Numeric(column["flat_feature_index"], column.get("feature_id", ""), borders, treatment == "AsTrue")


def _counts(ctr: Json, table: Json) -> Counts:
    require_known([element["combination_element"] for element in ctr["elements"]], _ELEMENTS, "the CatBoost element")
    columns, above, equals = ([e for e in ctr["elements"] if e["combination_element"] == kind] for kind in _ELEMENTS)
    combination = Combination(
        tuple(element["cat_feature_index"] for element in columns),
        tuple((element["float_feature_index"], float(np.float32(element["border"]))) for element in above),
        tuple((element["cat_feature_index"], element["value"]) for element in equals),
    )
    rows = np.array(table["hash_map"], object).reshape(-1, table["hash_stride"])
    keys = rows[:, 0].astype(np.uint64)
    # CatBoost writes an empty slot of its hash table too.
    kept = keys != NO_KEY
    return Counts(
        combination, ctr["ctr_type"], keys[kept], rows[kept, 1:].astype(np.float64), table["counter_denominator"]
    )


def _counter(ctr: Json, counts: Counts) -> Counter:
    return Counter(
        counts,
        target_border=int(ctr["target_border_idx"]),
        prior_count=float(ctr["prior_numerator"]),
        prior_total=float(ctr["prior_denomerator"]),
        shift=float(ctr["shift"]),
        scale=float(ctr["scale"]),
        borders=np.array(ctr["borders"], np.float32),
    )


def _symmetric(tree: Json) -> Tree:
    require_known(tree, ("splits", "leaf_values", "leaf_weights"), "the CatBoost tree field")
    tests = np.array([split["split_index"] for split in tree["splits"] or ()], np.int32)
    values = np.array(tree["leaf_values"], np.float64).reshape(2 ** min(len(tests), 32), -1)
    return symmetric_tree(tests, values, np.array(tree.get("leaf_weights") or (), np.float64))


def _linked(root: Json) -> Tree:
    """CatBoost numbers leaves depth first, but a split's own leaves before those of its subtrees."""
    tests: list[int] = []
    children: list[list[int]] = []
    leaves = [] if "split" in root else [root]
    pending = [(root, [0], 0)] if "split" in root else []
    while pending:
        node, siblings, side = pending.pop()
        require(node.keys() == {"split", "left", "right"}, "a node is neither a split nor a leaf")
        siblings[side] = len(tests)
        tests.append(node["split"]["split_index"])
        children.append(pair := [0, 0])
        branches = [(node["left"], pair, 0), (node["right"], pair, 1)]
        pending += [branch for branch in reversed(branches) if "split" in branch[0]]
        for child, _, side in branches:
            if "split" not in child:
                pair[side] = ~len(leaves)
                leaves.append(child)
    values = np.array([leaf["value"] for leaf in leaves], np.float64).reshape(len(leaves), -1)
    weights = np.array([leaf.get("weight", np.nan) for leaf in leaves], np.float64)
    return linked_tree(np.array(tests, np.int32), np.array(children, np.int64).reshape(-1, 2), values, weights)
