"""From the contents of a CatBoost file to a `Model`."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...model import NONE, Forest, Input, Missing, Model, Schema, Shapes, default_names
from ...model.floats import float32_cut
from ..building import Features, require
from ..naming import unhashed
from .counters import Counters
from .keys import Keys
from .losses import scoring_of
from .stored import Stored


def assemble(stored: Stored, output: str) -> Model:
    """``output`` is CatBoost's name for what `predict` is to give."""
    keys = Keys(dict.fromkeys(counter.counts for counter in stored.counters), stored.one_hot)
    schema = _schema(stored, keys)
    features = Features(len(schema.inputs))
    forest = _with_tests(Forest.of(stored.trees), stored, keys, features)
    scoring = scoring_of(stored, output, forest.width)
    is_multi_class = scoring.decision is not None and scoring.decision.cuts is None
    shapes = Shapes(prediction=(1,) if is_multi_class else None, leaves=(forest.n_trees,))
    return Model(schema, forest, scoring, features.all(), shapes, "CatBoost")


def _schema(stored: Stored, keys: Keys) -> Schema:
    columns = sorted([*stored.numeric.values(), *stored.categorical.values()], key=lambda column: column.position)
    require([column.position for column in columns] == [*range(len(columns))], "some of its columns are absent")
    named = any(column.name not in ("", str(column.position)) for column in columns)
    names = [str(column.name or column.position) for column in columns] if named else default_names(len(columns))
    inputs = [Input(name) for name in names]
    for number, column in stored.categorical.items():
        hashes = tuple(keys.hashes(number).astype(np.uint32).tolist())
        inputs[column.position] = hashed = Input(names[column.position], hashes, allows_missing=False, hashed=True)
        # The names are those of the data that the file was saved with, which may lack some.
        with suppress(ValueError):
            inputs[column.position] = unhashed(hashed, stored.names)
    return Schema(tuple(inputs), named)


def _all_tests(stored: Stored, keys: Keys, features: Features) -> np.ndarray:
    """A row of feature, cut, missing side and set for each test, in CatBoost's order."""

    def rows(feature: int, cuts: np.ndarray, side: Missing = Missing.LEFT, number: int = NONE) -> np.ndarray:
        return np.column_stack(np.broadcast_arrays(feature, cuts.astype(np.float64), side, number))

    tests = [np.empty((0, 4))]
    for column in stored.numeric.values():
        tests.append(rows(column.position, float32_cut(column.borders), Missing(not column.nan_is_above)))
    for number, (categorical, _) in enumerate(stored.one_hot):
        tests.append(rows(stored.categorical[categorical].position, np.zeros(1), Missing.RIGHT, number))
    counters = Counters(stored, keys, features)
    tests += [rows(counters.feature(counter), counter.borders) for counter in stored.counters]
    return np.concatenate(tests)


def _with_tests(forest: Forest, stored: Stored, keys: Keys, features: Features) -> Forest:
    """Puts each node's test in place of its number."""
    tests, splits = _all_tests(stored, keys, features), ~forest.is_leaf
    require((forest.feature[splits] >= 0).all() and forest.feature.max() < len(tests), "a node's test does not exist")
    arrays = {name: getattr(forest, name).copy() for name in ("feature", "cut", "missing", "set")}
    for array, column in zip(arrays.values(), tests.T, strict=True):
        array[splits] = column[forest.feature[splits]]
    sets = tuple(np.searchsorted(keys.hashes(column), [value]).astype(np.int32) for column, value in stored.one_hot)
    forest = replace(forest, sets=sets, **arrays)
    # CatBoost goes right when a test holds, but a set's members go left.
    return forest.tidied().swapped(forest.set != NONE)
