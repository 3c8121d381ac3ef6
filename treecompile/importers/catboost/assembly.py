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


def _with_tests(forest: Forest, stored: Stored, keys: Keys, features: Features) -> Forest:
    """Puts each node's test in place of its number. CatBoost goes right when a test holds."""
    numeric, counters = list(stored.numeric.values()), stored.counters
    # Each test has an owner: a numeric column, a one-hot value or a counter.
    borders = [*(column.borders for column in numeric), np.zeros(len(stored.one_hot)), *(c.borders for c in counters)]
    sizes = [
        *(len(column.borders) for column in numeric),
        *[1] * len(stored.one_hot),
        *(len(c.borders) for c in counters),
    ]
    splits = np.flatnonzero(~forest.is_leaf)
    tests = forest.feature[splits]
    require(tests.min(initial=0) >= 0 and tests.max(initial=-1) < sum(sizes), "a node has a test that does not exist")
    owner, border = np.repeat(np.arange(len(sizes)), sizes)[tests], np.concatenate(borders).astype(np.float64)[tests]

    first_counter, builder = len(numeric) + len(stored.one_hot), Counters(stored, keys, features)
    feature_of = np.full(len(sizes), NONE)
    feature_of[: len(numeric)] = [column.position for column in numeric]
    feature_of[len(numeric) : first_counter] = [stored.categorical[column].position for column, _ in stored.one_hot]
    for used in np.unique(owner[owner >= first_counter]).tolist():
        feature_of[used] = builder.feature(counters[used - first_counter])
    missing_of = np.full(len(sizes), Missing.LEFT, np.int8)
    missing_of[: len(numeric)] = [not column.nan_is_above for column in numeric]

    feature, cut, missing, set_number = (getattr(forest, name).copy() for name in ("feature", "cut", "missing", "set"))
    feature[splits], missing[splits] = feature_of[owner], missing_of[owner]
    cut[splits] = np.where(owner < len(numeric), float32_cut(np.concatenate(borders))[tests], border)
    one_hot = (owner >= len(numeric)) & (owner < first_counter)
    set_number[splits[one_hot]] = owner[one_hot] - len(numeric)
    sets = tuple(np.searchsorted(keys.hashes(column), [value]).astype(np.int32) for column, value in stored.one_hot)
    tested = replace(forest, feature=feature, cut=cut, missing=missing, set=set_number, sets=sets)
    if not one_hot.any():
        return tested.tidied()
    # A set's members go left.
    swapped = set_number != NONE
    return tested.relinked(np.where(swapped, forest.right, forest.left), np.where(swapped, forest.left, forest.right))
