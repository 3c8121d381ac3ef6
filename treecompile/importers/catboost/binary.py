"""Reads CatBoost's .cbm form: a FlatBuffer with the trees, then one for each table of counts."""

import json
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from ...model import Tree, UnsupportedModelError
from ..building import require, require_known
from .flatbuffer import Buffer, Table
from .stored import KINDS, NO_KEY, Column, Combination, Counter, Counts, Numeric, Stored, linked_tree, symmetric_tree

_SLOT = np.dtype([("key", "<u8"), ("row", "<u4")])
_NAN_IS_ABOVE = 2

_Trees = IntEnum(
    "_Trees",
    "WIDTH TESTS SIZES STARTS CATEGORICAL NUMERIC ONE_HOT COUNTERS VALUES WEIGHTS STEPS VALUE_OF_NODE TEXT ESTIMATED "
    "SCALE BIAS BIASES PACKED_TESTS EMBEDDINGS",
    start=0,
)

# What tells one table of counts from another.
_Identity = tuple[Combination, str, int]


def from_binary(content: bytes) -> Stored:
    first, rest = _sized(memoryview(content)[4:])
    core = Buffer(first).root()
    require_known([core.text(0)], ["FlabuffersModel_v1"], "CatBoost's format version")
    trees = core.table(1)
    require_known(trees.fields, list(_Trees), "the CatBoost field with the number")
    if any(trees.tables(field) for field in (_Trees.TEXT, _Trees.ESTIMATED, _Trees.EMBEDDINGS)):
        raise UnsupportedModelError("CatBoost's text and embedding features are not supported")
    counts = dict(_all_counts(rest))
    info = {entry.text(0): entry for entry in core.tables(2)}
    wanted = ("params", "class_params", "multiclass_params", "binclass_probability_threshold")
    return Stored(
        numeric={column.number(1, "i", -1): _numeric(column) for column in trees.tables(_Trees.NUMERIC)},
        categorical={
            column.number(0, "i", -1): Column(column.number(1, "i", -1), column.text(2))
            for column in trees.tables(_Trees.CATEGORICAL)
        },
        one_hot=[
            (column.number(0, "i", -1), value)
            for column in trees.tables(_Trees.ONE_HOT)
            for value in column.array(1, "<i4").tolist()
        ],
        counters=[_counter(feature, counts) for feature in trees.tables(_Trees.COUNTERS)],
        trees=list(_trees(trees)),
        scale=trees.number(_Trees.SCALE, "d", 1),
        bias=trees.array(_Trees.BIASES, "<f8").tolist() or [trees.number(_Trees.BIAS, "d")],
        info={name: json.loads(info[name].text(1)) for name in wanted if name in info},
    )


def _sized(content: memoryview) -> tuple[memoryview, memoryview]:
    """The block that starts with its own size, and what follows it."""
    size = int.from_bytes(content[:4], "little")
    require(len(content) >= 4 + size, "it ends too soon")
    return content[4 : 4 + size], content[4 + size :]


def _numeric(column: Table) -> Numeric:
    return Numeric(
        column.number(2, "i", -1), column.text(4), column.array(3, "<f4"), column.number(5, "b") == _NAN_IS_ABOVE
    )


def _identity(base: Table) -> _Identity:
    parts = base.table(0)
    combination = Combination(
        tuple(parts.array(0, "<i4").tolist()),
        tuple(parts.array(1, "<i4,<f4").tolist()),
        tuple(parts.array(2, "<i4,<i4").tolist()),
    )
    return combination, KINDS[base.number(1, "B")], base.number(2, "i")


def _all_counts(content: memoryview) -> Iterator[tuple[_Identity, Counts]]:
    rest = content[4:]
    for _ in range(int.from_bytes(content[:4], "little")):
        block, rest = _sized(rest)
        table = Buffer(block).root()
        identity = combination, kind, _ = _identity(table.table(0))
        slots, blob = table.array(1, "u1").view(_SLOT), table.array(2, "u1")
        slots = slots[slots["key"] != NO_KEY]
        if kind.endswith("MeanValue"):
            rows = np.stack([blob.view("<f4")[0::2], blob.view("<i4")[1::2]], axis=1)
        else:
            rows = blob.view("<i4").reshape(-1, table.number(4, "i") if kind in ("Borders", "Buckets") else 1)
        require(len(slots) <= len(rows), "a counter has more keys than counts")
        yield (
            identity,
            Counts(combination, kind, slots["key"], rows[slots["row"]].astype(np.float64), table.number(3, "i")),
        )


def _counter(feature: Table, counts: dict[_Identity, Counts]) -> Counter:
    ctr = feature.table(0)
    identity = _identity(ctr.table(0))
    require(identity in counts, "a counter's table is absent")
    return Counter(
        counts[identity],
        target_border=ctr.number(1, "i"),
        prior_count=ctr.number(2, "f"),
        prior_total=ctr.number(3, "f", 1),
        shift=ctr.number(4, "f"),
        scale=ctr.number(5, "f", 1),
        borders=feature.array(1, "<f4"),
    )


def _trees(trees: Table) -> Iterator[Tree]:
    width = trees.number(_Trees.WIDTH, "i")
    require(width > 0, "its leaves have no values")
    tests, sizes = trees.array(_Trees.TESTS, "<i4"), trees.array(_Trees.SIZES, "<u4")
    values, weights = trees.array(_Trees.VALUES, "<f8").reshape(-1, width), trees.array(_Trees.WEIGHTS, "<f8")
    steps = trees.array(_Trees.STEPS, "<u4").view("<u2").reshape(-1, 2)
    leaf_of_node = trees.array(_Trees.VALUE_OF_NODE, "<u4").astype(np.int64) // width
    require(sizes.sum() == len(tests), "its trees do not have the stated sizes")
    start = first_leaf = 0
    for size in sizes.tolist():
        nodes = slice(start, start + size)
        n_leaves = int((steps[nodes] == 0).any(axis=1).sum()) if steps.size else 2 ** min(size, 32)
        leaves = slice(first_leaf, first_leaf + n_leaves)
        if steps.size:
            splits, children = _links(steps[nodes], leaf_of_node[nodes] - first_leaf)
            yield linked_tree(tests[nodes][splits], children, values[leaves], weights[leaves])
        else:
            yield symmetric_tree(tests[nodes], values[leaves], weights[leaves])
        start, first_leaf = nodes.stop, leaves.stop


def _links(steps: np.ndarray, leaf_of_node: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes that are splits, and their children. A step of zero ends at the node's own leaf."""
    is_split = steps.sum(axis=1) > 0
    splits = np.flatnonzero(is_split)
    reached = splits[:, None] + steps[splits]
    goes_on = is_split[reached] & (steps[splits] > 0)
    return splits, np.where(goes_on, np.searchsorted(splits, reached), ~leaf_of_node[reached])
