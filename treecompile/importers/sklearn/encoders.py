"""OneHotEncoder, OrdinalEncoder and TargetEncoder.

Each is tabulated by running it on every category, so that its options (dropped and infrequent categories, unknown
and missing values) mean here what they mean there.
"""

import copy
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from ...model import UnsupportedModelError
from ...model.features import Cross, Lookup, Truncate
from ...model.schema import Category
from ..naming import plain_categories
from .columns import Block, Column, Precision, Wiring


def vocabulary(stored: np.ndarray) -> tuple[Category, ...]:
    """An encoder's categories without those that stand for a missing value, which come last."""
    known = plain_categories(category for category in stored if category is not None and category == category)
    if len(stored) - len(known) > 1:
        raise UnsupportedModelError("an encoder that tells None from NaN is not supported: both are missing values")
    return known


def one_hot(encoder: Any, block: Block, wiring: Wiring) -> Block:
    def indicator(slot: Callable[[], int], position: int) -> int:
        match = wiring.features.add(Cross((slot(),), (1,), np.array([position], np.int64)))
        return wiring.features.add(Lookup(match, np.array([1.0, 0.0]), np.nan))

    def slot(table: Callable[[Any], int], ones: Any) -> int:
        """The code of the output column that holds the one."""
        positions = np.full(ones.shape[0], float(ones.shape[1]))
        positions[ones.row] = ones.col
        return wiring.features.add(Truncate(table(positions), ones.shape[1]))

    columns, precision = [], Precision.of(encoder.dtype)
    for _, table, ones in _tabulated(encoder, block, wiring, encoder._n_features_outs):
        hot = cache(partial(slot, table, ones.tocoo()))
        columns += [Column(partial(indicator, hot, position), precision) for position in range(ones.shape[1])]
    return Block(columns, sparse=encoder.sparse_output)


def numbered(encoder: Any, block: Block, wiring: Wiring) -> Block:
    """An encoder that gives a category one number, or one for each class."""
    width = len(encoder.classes_) if getattr(encoder, "target_type_", None) == "multiclass" else 1
    columns = []
    for column, table, numbers in _tabulated(encoder, block, wiring, [width] * len(block.columns)):
        precision = Precision.of(numbers.dtype)
        for values in numbers.T.astype(np.float64):
            missing_with = column.missing_with if np.isnan(values[-1]) else ()
            columns.append(Column(cache(partial(table, values)), precision, missing_with, levels=values))
    return Block(columns)


def _tabulated(
    encoder: Any, block: Block, wiring: Wiring, widths: list[int]
) -> Iterator[tuple[Column, Callable[[Any], int], Any]]:
    """For each column, its `Wiring.table` and the encoder's output for each entry of that."""
    strict = getattr(encoder, "handle_unknown", None) == "error"
    probes = [_probe(stored, strict) for stored in encoder.categories_]
    cells = np.stack([np.resize(probe, max(map(len, probes))) for probe in probes], axis=1)
    outputs = _transform(encoder, cells)
    stops = np.cumsum(widths)
    for column, stored, stop, width in zip(block.columns, encoder.categories_, stops, widths, strict=True):
        known = vocabulary(stored)
        if column.swapped(None) is not None and any(category is None for category in stored):
            raise UnsupportedModelError(
                "a SimpleImputer that fills NaN but leaves None is not supported, as both are missing values here. "
                "Give it missing_values=None, or the data NaN"
            )
        column.read(allows_missing=not strict or len(known) < len(stored))
        if strict and column.origin is not None:
            column.origin.allows_unseen = False
        yield column, wiring.table(column, known), outputs[: len(known) + 2, stop - width : stop]


def _probe(stored: np.ndarray, strict: bool) -> np.ndarray:
    """Each category, an unseen one and a missing value. The first category stands in for what the encoder refuses."""
    known = vocabulary(stored)
    unseen: Any = "?" + max(map(str, known), key=len, default="")
    if stored.dtype.kind not in "OU":
        unseen = np.nextafter(float(max(known, default=0)), np.inf)
    missing = stored[-1] if len(known) < len(stored) else stored[0] if strict else np.nan
    return np.array([*known, stored[0] if strict else unseen, missing], object)


def _transform(encoder: Any, cells: np.ndarray) -> Any:
    plain = copy.copy(encoder)
    vars(plain).pop("feature_names_in_", None)
    plain._sklearn_output_config = {"transform": "default"}
    plain.sparse_output = True
    with warnings.catch_warnings(action="ignore"):
        outputs = plain.transform(cells)
    return outputs if isinstance(outputs, np.ndarray) else outputs.tocsc()
