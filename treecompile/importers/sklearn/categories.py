"""The categories of estimators that encode and split them by themselves."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ...model import NONE, Schema
from ...model.nodes import Flags, Ints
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


def category_splits(
    splits: Flags, feature: Ints, missing_left: Flags, codes: Codes, goes_left: Callable[[Ints, Ints], Flags]
) -> tuple[dict[int, ArrayLike], Flags]:
    """A tree's sets and missing sides. ``goes_left`` takes nodes and the estimator's codes, and gives their grid."""
    sets: dict[int, ArrayLike] = {}
    missing_left = missing_left.copy()
    for position in np.unique(feature[splits]).tolist():
        nodes, theirs = np.flatnonzero(splits & (feature == position)), codes[position]
        left = np.where(theirs == NONE, missing_left[nodes, None], goes_left(nodes, theirs))
        sets.update((node, row.nonzero()[0]) for node, row in zip(nodes.tolist(), left[:, :-1], strict=True))
        missing_left[nodes] = left[:, -1]
    return sets, missing_left


def has_bits(words: np.ndarray, codes: Ints) -> Flags:
    """Whether each row of 32-bit words has each code's bit."""
    return (words.take(codes // 32, axis=1, mode="clip") >> (codes % 32).astype(np.uint32)) & 1 == 1
