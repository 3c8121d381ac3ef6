"""Contributions as a tree model of their own, which every target can generate."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..importers import load
from ..model import NONE, Forest, Model, Scoring, UnsupportedModelError
from ..model.features import Feature, Linear
from ..model.floats import Floats
from ..model.limits import MAX_NODES, MAX_SCORES, require_within
from ..model.nodes import Ints
from .credit import Ledger, spread
from .outcomes import score_names


def contributions_model(source: Any) -> Model:
    """A regression model that predicts the `contributions` of each input in order, and then the base.

    With several scores, each input has a column for each of them.
    """
    model = load(source)
    if model.scoring.median_weights is not None:
        raise UnsupportedModelError(
            "code for the contributions to a weighted median (AdaBoostRegressor) is not supported"
        )
    ledger = Ledger(model)
    n_totals = model.scoring.n_totals
    require_within(ledger.n_slots * n_totals, MAX_SCORES, "contributions to a row")
    forest, inputs, nodes = _tree_for_each_input(ledger)
    forest = replace(forest, value=_credits(ledger, forest, inputs, nodes))
    forest, formulas = _with_formulas(ledger, forest, inputs, nodes)
    start = (0.0,) * (model.n_inputs * n_totals) + tuple(ledger.base.tolist())
    scoring = Scoring(start, raw=ledger.steps, prediction=ledger.steps, names=_column_names(ledger))
    origin = f"the contributions to {model.origin or 'a model'}"
    return Model(model.schema, forest, scoring, model.features + formulas, origin=origin)


def _column_names(ledger: Ledger) -> tuple[str, ...]:
    names = ledger.model.schema.names
    base = "base"
    while base in names:
        base += "_"
    if ledger.n_scores == 1:
        return (*names, base)
    return tuple(f"{name}: {score}" for name in (*names, base) for score in score_names(ledger.model, ledger.n_scores))


def _tree_for_each_input(ledger: Ledger) -> tuple[Forest, Ints, Ints]:
    """A copy of each tree for each input that it reads, cut off where nothing below reads that input.

    Also returns the input and the original of each node. A copy of a node has the key ``input * n_nodes + node``, and
    in order of keys the copies are whole trees, breadth first.
    """
    forest, n_nodes = ledger.forest, ledger.forest.n_nodes
    reading = _readers(ledger)
    splits = reading[~forest.is_leaf[reading % n_nodes]]
    lefts = splits - splits % n_nodes + forest.left[splits % n_nodes]
    # The first key stands in when no tree reads anything.
    keys = np.unique(np.concatenate([reading if reading.size else [0], lefts, lefts + 1]))
    inputs, nodes = np.divmod(keys, n_nodes)
    left = np.full(len(keys), NONE, np.int32)
    left[np.searchsorted(keys, splits)] = np.searchsorted(keys, lefts)
    roots = np.flatnonzero(forest.parent[nodes] == NONE)
    output = inputs[roots] * ledger.model.scoring.n_totals + forest.output[forest.tree[nodes[roots]]]
    kept = ("feature", "cut", "set", "missing", "value", "id", "left_share", "weight")
    arrays = {name: getattr(forest, name)[nodes] for name in kept if getattr(forest, name) is not None}
    copies = Forest(roots.astype(np.int32), output.astype(np.int32), left, sets=forest.sets, **arrays)
    return copies.tidied(), inputs, nodes


def _readers(ledger: Ledger) -> Ints:
    """The keys of the nodes at or below which each input is read."""
    forest, n_nodes = ledger.forest, ledger.forest.n_nodes
    read = forest.feature if forest.formula is None else np.maximum(forest.feature, forest.formula)
    by_depth = np.flatnonzero(read != NONE)
    by_depth = by_depth[forest.depth[by_depth].argsort(kind="stable")]
    levels, count = [np.empty(0, np.int64)], 0
    for nodes in reversed(np.split(by_depth, np.bincount(forest.depth[by_depth]).cumsum()[:-1])):
        at, inputs, _ = spread(ledger.shares, read[nodes])
        below = levels[-1] % n_nodes
        levels.append(np.union1d(inputs * n_nodes + nodes[at], levels[-1] - below + forest.parent[below]))
        count += len(levels[-1])
        require_within(2 * count, MAX_NODES, "nodes or more in the trees of its contributions")
    return np.concatenate(levels)


def _credits(ledger: Ledger, copies: Forest, inputs: Ints, nodes: Ints) -> Floats:
    """What the path to each copy credits to the copy's input."""
    credits = np.zeros(copies.value.shape)
    for splits in copies.levels():
        shares = ledger.shares[copies.feature[splits], inputs[splits]][:, None]
        for children in (copies.left[splits], copies.right[splits]):
            credits[children] = credits[splits] + shares * (ledger.means[nodes[children]] - ledger.means[nodes[splits]])
    return credits


def _with_formulas(ledger: Ledger, copies: Forest, inputs: Ints, nodes: Ints) -> tuple[Forest, tuple[Feature, ...]]:
    """Gives each input its share of what a leaf's formula adds to the leaf's constant."""
    model, originals = ledger.model, ledger.forest.formula
    if originals is None:
        return copies, ()
    numbers = np.full(copies.n_nodes, NONE, np.int32)
    formulas: list[Feature] = []
    for leaf in np.flatnonzero(originals[nodes] != NONE):
        original = originals[nodes[leaf]]
        formula, share = model.definitions[original], float(ledger.shares[original, inputs[leaf]])
        if share and isinstance(formula, Linear):
            intercept = copies.value[leaf, 0] + share * (formula.intercept - ledger.means[nodes[leaf], 0])
            numbers[leaf] = len(model.definitions) + len(formulas)
            formulas.append(Linear(formula.sources, tuple(share * w for w in formula.weights), float(intercept)))
    return replace(copies, formula=numbers), tuple(formulas)
