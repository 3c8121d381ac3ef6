"""A model made ready to be shown."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..lower import lower
from ..model import Model, Rows, Schema, read_rows
from ..model.reference import feature_values
from .conditions import Conditions, branches
from .outcomes import Outcome, Outcomes, statistic
from .spelling import counted, number
from .wording import Style, Wording


@dataclass(eq=False)
class Node:
    """A node as people see it. ``conditions`` are those of the branch that leads to it."""

    index: int
    conditions: Conditions
    depth: int
    children: list["Node"] = field(default_factory=list)
    outcome: Outcome = field(init=False)


class View:
    """The lowered model, in which tests read the user's own columns wherever they can, with the words for it."""

    def __init__(self, model: Model, style: Style, show_missing: bool = True) -> None:
        self.model = lower(model)
        self.forest = self.model.forest
        self.wording = Wording(self.model, style, show_missing)
        self.outcomes = Outcomes(self.model, self.wording.subjects)

    def top(self, tree: int, most_nodes: float, max_depth: float = math.inf) -> list[Node]:
        """The first levels of a tree, breadth first: as many as fit in ``most_nodes``, and at least one split."""
        nodes = level = [Node(int(self.forest.root[tree]), {}, 0)]
        while level and level[0].depth < max_depth:
            splits = [node for node in level if not self.forest.is_leaf[node.index]]
            ways = [branches(self.model, node.index) for node in splits]
            if len(nodes) > 1 and len(nodes) + sum(map(len, ways)) > most_nodes:
                break
            for node, out in zip(splits, ways, strict=True):
                node.children = [Node(*branch, node.depth + 1) for branch in out]
            level = [child for node in splits for child in node.children]
            nodes += level
        for node, outcome in zip(nodes, self.outcomes.of(tree, [node.index for node in nodes]), strict=True):
            node.outcome = outcome
        return nodes

    def values(self, row: Rows) -> np.ndarray:
        """Each feature's value for one row."""
        return feature_values(self.model, row)[:, 0]

    def weight(self, node: int) -> float:
        return statistic(self.forest, "weight", node)

    def share(self, node: int) -> float:
        """The part of its tree's training weight that reached a node."""
        return self.weight(node) / (self.weight(self.forest.root[self.forest.tree[node]]) or math.nan)

    def support(self, node: int) -> str:
        if math.isnan(weight := self.weight(node)):
            return ""
        return counted(round(weight, 1), "sample") if self.counts_samples else f"weight {number(weight)}"

    @cached_property
    def counts_samples(self) -> bool:
        """Whether node weights are numbers of rows, and not sums of sample weights or of hessians."""
        roots = np.array([self.weight(root) for root in self.forest.root])
        weights = roots if self.forest.has_forks else self.forest.weight
        return weights is not None and not (np.abs(weights - np.round(weights)) > 1e-6).any()


def one_row(schema: Schema, row: Any) -> Rows:
    """Takes a mapping, a flat list or array, a pandas Series, or any ``X`` of one row."""
    if hasattr(row, "items") and not hasattr(row, "columns"):
        cells = dict(row.items())
        row = [cells] if all(isinstance(name, str) for name in cells) else [list(cells.values())]
    elif isinstance(row, np.ndarray):
        row = np.atleast_2d(row)
    elif isinstance(row, list | tuple) and not any(isinstance(cell, list | tuple | dict | np.ndarray) for cell in row):
        row = [row]
    rows = read_rows(schema, row)
    if len(rows) != 1:
        raise ValueError(f"row must be one row, but it has {len(rows):,}")
    rows.refuse_unscorable()
    return rows
