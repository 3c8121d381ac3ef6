"""Passes that make a model simpler to generate code for. Each returns a `Model` with the same answers."""

import numpy as np
from numpy.typing import DTypeLike

from ..model import Model
from .fold_codes import fold_codes
from .fold_cuts import fold_cuts
from .round_cuts import round_cuts


def lower(model: Model, input_dtype: DTypeLike = np.float64) -> Model:
    """The model for rows of ``input_dtype``, with as few derived features as exactness allows.

    Branches may be swapped, but every node keeps its id.
    """
    dtype = np.dtype(input_dtype)
    model = model.for_types([dtype] * model.n_inputs)
    model = fold_cuts(fold_codes(model))
    return round_cuts(model.without_unused(), dtype)
