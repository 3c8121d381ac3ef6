"""Tables for linear leaves. All leaves of a tree get as many terms, so that the loop over them is predictable."""

import numpy as np

from ....model import NONE, Model
from ....model.features import Linear
from ....model.nodes import Ints
from ....model.spans import ranges, starts
from .tables import Tables


def leaf_formulas(model: Model) -> dict[int, Linear]:
    """By their numbers among the features."""
    numbers = [] if model.forest.formula is None else np.setdiff1d(model.forest.formula, [NONE]).tolist()
    return {number: formula for number in numbers if isinstance(formula := model.definitions[number], Linear)}


def add_formulas(tables: Tables, model: Model, leaves: Ints, column: Ints) -> None:
    """A leaf's first term holds its intercept. Padding multiplies a column of zeros by -0.0, which changes no sum."""
    forest, formulas = model.forest, leaf_formulas(model)
    tables.define(FORMULAS=bool(formulas))
    if forest.formula is None or not formulas:
        return
    computed = np.flatnonzero(forest.formula[leaves] != NONE)
    linears = [formulas[number] for number in forest.formula[leaves[computed]].tolist()]
    sizes, n_terms = np.array([len(linear.sources) for linear in linears]), np.zeros(forest.n_trees, np.int64)
    np.maximum.at(n_terms, forest.tree[leaves[computed]], sizes)
    lengths = 1 + n_terms[forest.tree[leaves]]
    first = starts(lengths)
    weight, source = np.full(lengths.sum(), -0.0), np.full(lengths.sum(), NONE)
    weight[first] = forest.value[leaves, 0]
    weight[first[computed]] = [linear.intercept for linear in linears]
    places = ranges(first[computed] + 1, sizes)
    weight[places] = [each for linear in linears for each in linear.weights]
    source[places] = [each for linear in linears for each in linear.sources]
    tables.add_records("term", weight=(np.float64, weight), column=(np.int64, column[source]))
    tables.add("first_term", np.int32, first)
    tables.add("n_terms", np.int32, n_terms)
    tables.define(N_TERMS=n_terms.sum())
