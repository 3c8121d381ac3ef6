"""Moves a model's trees from its own inputs onto the columns of a larger model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model import NONE, Forest, Input, Model
from ...model.features import ByType, Feature, Truncate
from ...model.reference import used_features, with_sources
from .columns import Build, Column, Precision, Wiring


class Graft:
    """Making one declares what the model asks of its columns. Once all are made, `forest` builds the features."""

    def __init__(self, model: Model, columns: Sequence[Column], wiring: Wiring) -> None:
        if len(columns) != model.n_inputs:
            raise ValueError(f"{model.origin} takes {model.n_inputs} columns, but is given {len(columns)}")
        self._model, self._columns, self._wiring = model, columns, wiring
        self._inputs = [self._declared(*pair) for pair in zip(model.inputs, columns, strict=True)]

    def forest(self) -> Forest:
        model, forest = self._model, self._model.forest
        number = np.full(len(model.definitions) + 1, NONE, np.int32)
        for old in np.flatnonzero(with_sources(model, used_features(model))).tolist():
            definition = model.definitions[old]
            if isinstance(definition, Input):
                number[old] = self._inputs[old]()
            else:
                number[old] = self._moved(definition, number[list(definition.sources)].tolist())
        formula = None if forest.formula is None else number[forest.formula]
        return replace(forest, feature=number[forest.feature], formula=formula)

    def _declared(self, wanted: Input, column: Column) -> Build:
        if wanted.ignored:
            return column.build
        column.read(as_number=wanted.categories is None, allows_missing=wanted.allows_missing)
        if (categories := wanted.categories) is None:
            return column.build
        if column.origin is not None:
            column.origin.allows_unseen &= wanted.allows_unseen
        table = self._wiring.table(column, categories, hashed=wanted.hashed)

        def code() -> int:
            if self._wiring.is_input(column, categories):
                return column.build()
            codes = np.append(np.arange(len(categories) + 1), np.nan)
            return self._wiring.features.add(Truncate(table(codes), len(categories)))

        return code

    def _moved(self, feature: Feature, sources: list[int]) -> int:
        if isinstance(feature, ByType):
            precision = Precision.common([self._columns[position] for position in feature.inputs])
            return self._wiring.by_precision(precision, lambda single: sources[single])
        return self._wiring.features.add(feature.reading(sources))
