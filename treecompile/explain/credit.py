"""Shares out a row's score among the inputs.

Each step down a tree changes the mean of the leaves that the row can still reach. That change is credited to the input
that the step tested, so the credits and the mean at the roots add up to the score.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..importers import load
from ..model import NONE, Missing, Model, Rows, read_rows
from ..model.floats import Floats
from ..model.importance import input_shares
from ..model.nodes import Ints
from ..model.reference import Reference
from ..model.spans import ranges
from ..model.steps import Arithmetic, Pool, Step, Take, run_steps, width_after
from .outcomes import expected_values


@dataclass(frozen=True, eq=False)
class Contributions:
    """``base + values.sum(axis=1)`` is each row's score.

    ``values`` has the shape (rows, inputs) and ``base`` (rows,). With several scores, both gain an axis for those.
    """

    names: list[str]
    values: Floats
    base: Floats


def contributions(source: Any, X: Any) -> Contributions:
    """How much each input adds to each row's score, along the row's own paths.

    The score is that of `predict_raw`. Where that is no weighted sum of leaves, as after calibration, it is their sum.
    """
    model = load(source)
    rows = read_rows(model.schema, X)
    table = Ledger(model.for_types(rows.dtypes)).of_rows(rows)
    table = table[:, :, 0] if table.shape[2] == 1 else table
    return Contributions(list(model.schema.names), table[:, :-1], table[:, -1])


class Ledger:
    """A model's credits, in slots of one number for each total: a slot for each input, and a last one for the base."""

    def __init__(self, model: Model) -> None:
        self.model, self.forest = model, model.forest
        self.shares = input_shares(model)
        self.means = expected_values(self.forest)
        self.n_slots = model.n_inputs + 1
        self.explains_raw = all(isinstance(step, Arithmetic | Take | Pool) for step in model.scoring.raw)
        self.n_scores = model.widths["raw"] if self.explains_raw else model.scoring.n_totals

    @cached_property
    def base(self) -> Floats:
        """The totals of a row about which nothing is known."""
        forest = self.forest
        base = np.array(self.model.scoring.start)
        np.add.at(base, forest.output[:, None] + np.arange(forest.width), self.means[forest.root])
        return base

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The steps from totals to scores, for all slots side by side. A constant term goes to the base alone."""
        lifted: list[Step] = []
        width = self.model.scoring.n_totals
        for step in self.model.scoring.raw if self.explains_raw else ():
            columns = np.arange(self.n_slots * width).reshape(self.n_slots, width)
            if isinstance(step, Arithmetic):
                operands = np.ones(columns.shape) * step.operands
                operands[:-1] *= step.operator != "+"
                is_uniform = (operands == operands[0, 0]).all()
                lifted.append(Arithmetic(step.operator, tuple(operands.ravel()[: 1 if is_uniform else None].tolist())))
            elif isinstance(step, Take):
                lifted.append(Take(tuple(columns[:, step.columns].ravel().tolist())))
            elif isinstance(step, Pool):
                by_run = columns.reshape(self.n_slots, -1, step.width).swapaxes(0, 1)
                lifted += Take(tuple(by_run.ravel().tolist())), Pool(self.n_slots * step.width)
            width = width_after([step], width)
        return tuple(lifted)

    def of_rows(self, rows: Rows) -> Floats:
        """Shape (rows, slots, scores)."""
        rows.refuse_unscorable()
        table, done = np.empty((len(rows), self.n_slots * self.n_scores)), 0
        for values in self._reference.batches(rows):
            totals = self.totals(values)
            table[done : done + len(totals)] = run_steps(self.steps, totals.reshape(len(totals), -1))
            done += len(totals)
        return table.reshape(len(rows), self.n_slots, self.n_scores)

    @cached_property
    def _reference(self) -> Reference:
        return Reference(self.model)

    def totals(self, values: Floats) -> Floats:
        forest, count = self.forest, values.shape[1]
        totals = np.zeros((count, self.n_slots, self.model.scoring.n_totals))
        if self.model.scoring.median_weights is None:
            rows, nodes = np.repeat(np.arange(count), forest.n_trees), np.tile(forest.root, count)
            totals[:, -1] = self.base
        else:
            rows, nodes = np.arange(count), forest.root[self._median_trees(values)]
            totals[:, -1] = self.means[nodes]
        parts = np.ones(len(rows))
        while rows.size:
            if forest.formula is not None:
                ends = forest.formula[nodes] != NONE
                change = self._reference.node_values(values, rows[ends], nodes[ends]) - self.means[nodes[ends]]
                self._credit(totals, rows[ends], nodes[ends], forest.formula, parts[ends, None] * change)
            going = ~forest.is_leaf[nodes]
            splits = nodes[going]
            taken, nodes, shares = self._branches(splits, values[forest.feature[splits], rows[going]])
            rows, splits, parts = rows[going][taken], splits[taken], parts[going][taken] * shares
            self._credit(
                totals, rows, splits, forest.feature, parts[:, None] * (self.means[nodes] - self.means[splits])
            )
        return totals

    def _branches(self, splits: Ints, x: Floats) -> tuple[Ints, Ints, Floats]:
        """The branches that rows take: the position in ``splits`` of each, its child, and its share of the row."""
        forest = self.forest
        goes_left = self._reference.goes_left(splits, x)
        if forest.left_share is None:
            return np.arange(len(splits)), forest.left[splits] + ~goes_left, np.ones(len(splits))
        left = np.where(np.isnan(x) & (forest.missing[splits] == Missing.BOTH), forest.left_share[splits], goes_left)
        shares = np.stack([left, 1 - left], axis=1)
        taken, side = np.nonzero(shares)
        return taken, forest.left[splits[taken]] + side, shares[taken, side]

    def _credit(self, totals: Floats, rows: Ints, nodes: Ints, features: Ints, changes: Floats) -> None:
        forest = self.forest
        at, inputs, shares = spread(self.shares, features[nodes])
        first = (rows[at] * self.n_slots + inputs) * totals.shape[2] + forest.output[forest.tree[nodes[at]]]
        cells = first[:, None] + np.arange(forest.width)
        np.add.at(totals.reshape(-1), cells.ravel(), (shares[:, None] * changes[at]).ravel())

    def _median_trees(self, values: Floats) -> Ints:
        """For each row, the tree whose leaf is the median."""
        stops = self._reference.stops(values)
        rows = np.repeat(np.arange(len(stops)), self.forest.n_trees)
        leaves = self._reference.node_values(values, rows, stops.ravel()).reshape(stops.shape)
        return (leaves == self._reference.totals(values)).argmax(axis=1)


def spread(shares: sparse.csr_array, features: Ints) -> tuple[Ints, Ints, Floats]:
    """The inputs behind some features: for each, its feature's position in ``features``, its number and its share."""
    starts, counts = shares.indptr[features], np.diff(shares.indptr)[features]
    at = np.repeat(np.arange(len(features)), counts)
    entries = ranges(starts, counts)
    return at, shares.indices[entries].astype(np.int64), shares.data[entries]
