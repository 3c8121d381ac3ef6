"""The linear scalers, SimpleImputer and PCA."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import sklearn
from sklearn.utils.fixes import parse_version

from ...model.features import Band, Fill, Linear, Operator, Round32, Scale
from ...model.floats import round32
from ...model.schema import Category
from ..naming import plain_categories
from .columns import Block, Column, Precision, Wiring

# An operator, with an operand for each column.
Operation = tuple[Operator, np.ndarray]


def standard(scaler: Any, block: Block, wiring: Wiring) -> Block:
    centring = _centring(scaler.mean_ if scaler.with_mean else None)
    # From that version on, it rounds its own numbers to the type of X.
    rounds = not block.sparse and parse_version(sklearn.__version__) >= parse_version("1.8")
    return _scaled(block, wiring, centring + _division(scaler.scale_, block), rounds_operands=rounds)


def robust(scaler: Any, block: Block, wiring: Wiring) -> Block:
    return _scaled(block, wiring, _centring(scaler.center_) + _division(scaler.scale_, block))


def min_max(scaler: Any, block: Block, wiring: Wiring) -> Block:
    limits = scaler.feature_range if scaler.clip else None
    return _scaled(block, wiring, [("*", scaler.scale_), ("+", scaler.min_)], limits)


def max_abs(scaler: Any, block: Block, wiring: Wiring) -> Block:
    return _scaled(block, wiring, _division(scaler.scale_, block), (-1, 1) if getattr(scaler, "clip", False) else None)


def _centring(centres: np.ndarray | None) -> list[Operation]:
    return [] if centres is None else [("+", -centres)]


def _division(scales: np.ndarray | None, block: Block) -> list[Operation]:
    if scales is None:
        return []
    return [("*", 1 / scales)] if block.sparse else [("/", scales)]


def _scaled(
    block: Block,
    wiring: Wiring,
    operations: Sequence[Operation],
    limits: tuple[float, float] | None = None,
    *,
    rounds_operands: bool = False,
) -> Block:
    add, precision = wiring.features.add, Precision.common(block.columns)

    def build(position: int, single: bool) -> int:
        feature = block.columns[position].build()
        for operator, operands in operations:
            operand = round32(operands[position]) if single and rounds_operands else operands[position]
            feature = add(Scale(feature, operator, float(operand)))
            feature = add(Round32(feature)) if single else feature
        if limits is None:
            return feature
        low, high = map(float, round32(limits) if single else limits)
        return add(Band(add(Band(feature, -np.inf, low, low)), high, np.inf, high))

    columns = [
        Column(cache(partial(wiring.by_precision, precision, partial(build, position))), precision, column.missing_with)
        for position, column in enumerate(column.read(as_number=True) for column in block.columns)
    ]
    return replace(block, columns=columns)


def imputed(imputer: Any, block: Block, wiring: Wiring) -> Block:
    sentinel = imputer.missing_values
    sentinel = plain_categories([sentinel])[0] if np.isscalar(sentinel) and sentinel == sentinel else None
    precision = Precision(double=True) if imputer._fit_dtype.kind == "O" else Precision.common(block.columns)
    columns = [replace(column, precision=precision).read(allows_missing=sentinel is None) for column in block.columns]
    # A column that was always missing has no statistic, and is dropped.
    kept = np.flatnonzero(imputer.statistics_ == imputer.statistics_)
    values = plain_categories(imputer.statistics_[kept].astype(getattr(imputer, "_fill_dtype", object)))
    outputs = [_filled(columns[at], sentinel, value, wiring) for at, value in zip(kept, values, strict=True)]
    if imputer.add_indicator:
        outputs += [_indicator(columns[at], sentinel, wiring) for at in imputer.indicator_.features_]
    return replace(block, columns=outputs)


def _filled(column: Column, sentinel: Category | None, value: Category, wiring: Wiring) -> Column:
    def build(single: bool) -> int:
        number = float(round32(float(value)) if single else value)
        if sentinel is None:
            return wiring.features.add(Fill(column.build(), number))
        equal = float(round32(float(sentinel)) if single else sentinel)
        return wiring.features.add(Band(column.build(), equal, equal, number))

    swaps = (*column.swaps, (sentinel, value))
    build_once = cache(partial(wiring.by_precision, column.precision, build))
    return replace(column, build=build_once, missing_with=(), swaps=swaps, levels=None)


def _indicator(column: Column, sentinel: Category | None, wiring: Wiring) -> Column:
    add = wiring.features.add
    if sentinel is None:
        return Column(lambda: add(Fill(add(Band(column.build(), -np.inf, np.inf, 0.0)), 1.0)), column.precision)
    return Column(partial(wiring.table(column, [sentinel]), np.array([1.0, 0.0, 0.0])), column.precision)


def projected(pca: Any, block: Block, wiring: Wiring) -> Block:
    columns = [column.read(as_number=True, allows_missing=False) for column in block.columns]
    intercepts = -(pca.mean_ @ pca.components_.T)
    spreads = np.sqrt(pca.explained_variance_).clip(min=np.finfo(pca.explained_variance_.dtype).eps)

    def build(component: int) -> int:
        sources, weights = tuple(column.build() for column in columns), tuple(pca.components_[component].tolist())
        feature = wiring.features.add(Linear(sources, weights, float(intercepts[component])))
        return wiring.features.add(Scale(feature, "/", float(spreads[component]))) if pca.whiten else feature

    return Block([Column(cache(partial(build, at)), Precision(double=True)) for at in range(len(intercepts))])
