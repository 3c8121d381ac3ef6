"""The categories of estimators that encode and split them by themselves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model import NONE, Schema
from .encoders import vocabulary

# For each categorical input: the estimator's code for each of the input's own, and last for a missing value.
Codes = dict[int, np.ndarray]


def with_categories(schema: Schema, is_categorical: np.ndarray, listed: Sequence[np.ndarray]) -> tuple[Schema, Codes]:
    """``listed`` is the ``categories_`` of the estimator's encoder."""
    inputs, codes = list(schema.inputs), {}
    for position, stored in zip(np.flatnonzero(is_categorical).tolist(), listed, strict=True):
        known = vocabulary(stored)
        inputs[position] = replace(inputs[position], categories=known)
        # A NaN or an unseen category has no code, but None is a category like any other.
        of_missing = len(known) if any(category is None for category in stored) else NONE
        codes[position] = np.array([*range(len(known)), NONE, of_missing])
    return replace(schema, inputs=tuple(inputs)), codes


def category_split(codes: np.ndarray, goes_left: np.ndarray, missing_left: bool) -> tuple[np.ndarray, bool]:
    """The input's codes that go left, and whether a missing value does. ``goes_left`` is for each of ``codes``."""
    left = np.where(codes == NONE, missing_left, goes_left)
    return np.flatnonzero(left[:-1]), left[-1]
