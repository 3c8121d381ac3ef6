"""Imports generated modules, and gives them rows as users write them."""

from types import ModuleType

import numpy as np

import treecompile as tc
from treecompile.model import Forest, Model, Schema, Scoring, Tree


def source_of(model):
    return tc.export(model, "python").files["model.py"]


def module_of(model):
    module = ModuleType("model")
    exec(source_of(model), vars(module))
    return module


def cells_of(rows):
    return [list(row) for row in zip(*map(rows.cells, range(len(rows.schema.inputs))), strict=True)]


def stump(feature, value, cut=0.0, codes=None, missing=0):
    """Adds ``value`` for a row that goes left."""
    sets = {} if codes is None else {0: codes}
    return Tree([1, -1, -1], [2, -1, -1], feature, cut, missing, [0.0, value, 0.0], sets=sets)


def summing(inputs, trees, named=True, **scoring):
    return Model(Schema(tuple(inputs), named=named), Forest.of(trees), Scoring((0.0,), **scoring))


def full_tree(rng, depth, n_features, cuts):
    nodes = np.arange(2 ** (depth + 1) - 1)
    left = np.where(nodes < 2**depth - 1, 2 * nodes + 1, -1)
    count = len(nodes)
    feature, missing = rng.integers(n_features, size=count), rng.integers(2, size=count)
    return Tree(left, left + 1, feature, rng.choice(cuts, count), missing, rng.normal(size=count))
