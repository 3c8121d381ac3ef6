"""Rounds the cuts on inputs down to values of the input type, which sends every such input the same way."""

from dataclasses import replace

import numpy as np

from ..model import Model
from ..model.floats import float32_cut, floor32


def round_cuts(model: Model, dtype: np.dtype) -> Model:
    """An integer cut may lie outside the type's range, or be infinite."""
    if dtype == np.float64:
        return model
    forest = model.forest
    if dtype == np.float32:
        rounded = floor32(forest.cut).astype(np.float64)
    else:
        rounded = np.floor(float32_cut(forest.cut) if model.schema.rounds_integer_arrays else forest.cut)
    return replace(model, forest=replace(forest, cut=np.where(forest.feature < model.n_inputs, rounded, forest.cut)))
