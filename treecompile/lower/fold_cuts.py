"""Folds fills, bands, scaling and rounding into the cuts and missing sides of the nodes that test them."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from ..model import NONE, Missing, Model
from ..model.features import OPERATORS, Band, Fill, Operator, Round32, Scale
from ..model.floats import Floats, below, float32_cut, last_true
from ..model.nodes import Flags, Ints


@dataclass
class _Tests:
    """The tests of all nodes while they are being rewritten."""

    feature: np.ndarray
    cut: np.ndarray
    missing: np.ndarray
    swapped: np.ndarray


def fold_cuts(model: Model) -> Model:
    folds = {Fill: _fold_fill, Band: _fold_band, Scale: _fold_scale, Round32: _fold_round32}
    if not any(type(feature) in folds for feature in model.features):
        return model
    forest = model.forest
    tests = _Tests(forest.feature.copy(), forest.cut.copy(), forest.missing.copy(), np.zeros(forest.n_nodes, bool))
    kinds = np.array([type(definition) for definition in model.definitions])
    sources = _field(model, "source", NONE)
    pending = np.flatnonzero((forest.feature >= model.n_inputs) & (forest.set == NONE))
    while pending.size:
        moved = []
        for kind, fold in folds.items():
            nodes = pending[(kinds == kind)[tests.feature[pending]]]
            moved.append(nodes[fold(model, tests, nodes)] if nodes.size else nodes)
        pending = np.concatenate(moved)
        tests.feature[pending] = sources[tests.feature[pending]]
    folded = replace(forest, feature=tests.feature, cut=tests.cut, missing=tests.missing)
    return replace(model, forest=folded.swapped(tests.swapped))


def _field(model: Model, name: str, default: object) -> np.ndarray:
    return np.array([getattr(definition, name, default) for definition in model.definitions])


# Each fold rewrites some of `nodes` to test their feature's source, and returns which.


def _fold_fill(model: Model, tests: _Tests, nodes: Ints) -> Flags:
    tests.missing[nodes] = _field(model, "value", 0.0)[tests.feature[nodes]] <= tests.cut[nodes]
    return np.ones(len(nodes), bool)


def _fold_round32(model: Model, tests: _Tests, nodes: Ints) -> Flags:
    tests.cut[nodes] = float32_cut(tests.cut[nodes])
    return np.ones(len(nodes), bool)


def _fold_band(model: Model, tests: _Tests, nodes: Ints) -> Flags:
    low, high, value = (_field(model, name, 0.0)[tests.feature[nodes]] for name in ("low", "high", "value"))
    cut = tests.cut[nodes]
    side = np.where(np.isnan(value), tests.missing[nodes], value <= cut)
    # A cut remains a cut if the band touches the side that it goes to.
    joins_left = (side == Missing.LEFT) & (below(low) <= cut)
    joins_right = (side == Missing.RIGHT) & (cut <= high) & (low > -np.inf)
    tests.cut[nodes] = np.select([joins_left, joins_right], [np.maximum(cut, high), np.minimum(cut, below(low))], cut)
    return joins_left | joins_right


def _fold_scale(model: Model, tests: _Tests, nodes: Ints) -> Flags:
    operators = _field(model, "operator", "")[tests.feature[nodes]]
    operands = _field(model, "operand", 0.0)[tests.feature[nodes]]
    falls = (operators != "+") & (operands < 0)
    # Swapping a fork would round its shares.
    folds = ~falls | (tests.missing[nodes] != Missing.BOTH)
    for operator in get_args(Operator):
        chosen = folds & (operators == operator)
        cut = _preimage(operator, operands[chosen], tests.cut[nodes[chosen]])
        # Without a last value above the cut, every value goes left as before.
        swaps = nodes[chosen][falls[chosen] & ~np.isnan(cut)]
        tests.cut[nodes[chosen]] = np.where(np.isnan(cut), np.inf, cut)
        tests.swapped[swaps] ^= True
        tests.missing[swaps] ^= 1
    return folds


def _preimage(operator: Operator, operands: Floats, cuts: Floats) -> Floats:
    """The last x on the side of each cut where -inf lands. Inverting the operation would round, so this bisects."""
    pairs, inverse = np.unique(np.stack([operands, cuts], axis=1).view(np.complex128), return_inverse=True)
    operand, cut = pairs.real.copy(), pairs.imag.copy()
    falls = (operand < 0) & (operator != "+")
    return last_true(lambda x: (OPERATORS[operator](x, operand) <= cut) != falls, len(pairs))[inverse.ravel()]
