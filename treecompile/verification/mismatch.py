"""Traces a wrong answer to the row and the node where it starts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model import NONE, Model, Output, Rows
from ..model.nodes import Flags
from ..model.reference import Reference
from .expected import Expected


@dataclass(frozen=True)
class Mismatch:
    """The first row on which a target differs. ``tree`` and ``node``, the source's id, are None where unclear."""

    output: Output
    # Whether `row` counts the user's rows or the built ones.
    given: bool
    row: int
    inputs: dict[str, Any]
    expected: Any
    got: Any
    rows_differing: int
    tree: int | None
    node: int | None


def first_mismatch(expected: Expected, output: Output, got: np.ndarray, wrong: Flags, given: bool) -> Mismatch:
    model, rows = expected.model, expected.rows
    wrong_rows = np.asarray(wrong.any(axis=1))
    row = int(wrong_rows.argmax())
    column = int(wrong[row].argmax())
    wanted = expected.answers[output][row, column]
    if output == "leaves":
        node = _parting(model, column, wanted, got[row, column])
    else:
        node = _suspect_leaf(model, rows, row, wrong_rows)
    one = rows.take(np.array([row]))
    return Mismatch(
        output=output,
        given=given,
        row=row,
        inputs={name: one.cells(index)[0] for index, name in enumerate(model.schema.names)},
        expected=np.asarray(wanted).item(),
        got=np.asarray(got[row, column]).item(),
        rows_differing=int(wrong_rows.sum()),
        tree=None if node is None else int(model.forest.tree[node]),
        node=None if node is None else int(model.forest.id[node]),
    )


def _parting(model: Model, tree: int, first_id: int, second_id: int) -> int | None:
    """The split at which the ways to two leaves part."""
    forest = model.forest
    ends = []
    for leaf_id in (first_id, second_id):
        matches = np.flatnonzero((forest.tree == tree) & (forest.id == leaf_id))
        if not matches.size:
            return None
        ends.append(int(matches[forest.is_leaf[matches].argmax()]))
    while ends[0] != ends[1] and NONE not in ends:
        ends = [min(ends), int(forest.parent[max(ends)])]
    return ends[0]


def _suspect_leaf(model: Model, rows: Rows, row: int, wrong_rows: Flags) -> int | None:
    """The leaf of ``row`` that the most wrong rows reach, among those that no right row does."""
    reference = Reference(model)
    stops = np.concatenate([reference.stops(values) for values in reference.batches(rows)])
    shared = stops == stops[row]
    blame = shared[wrong_rows].sum(axis=0) * ~shared[~wrong_rows].any(axis=0)
    return int(stops[row, blame.argmax()]) if blame.any() else None
