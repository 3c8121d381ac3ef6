"""A sort key that brings together the rows that take the same branches.

DuckDB pays for every node that any of 2,048 consecutive rows reaches, far more than for the rows themselves. In this
order they reach about 40% of an ensemble's nodes, and in a random one over 90%.
"""

from collections.abc import Collection

import numpy as np

from ...model import NONE
from .features import Features
from .writer import Writer

_KEY_BITS = 10
_MOST_BITS_AN_INPUT = 5
# Sorting costs as much as this many splits, and as many more for each column that it moves.
_SPLITS_A_SORT = 1000
_SPLITS_A_COLUMN = 50


def sort_key(features: Features, writer: Writer, inputs: Collection[str]) -> str | None:
    """Each bit halves the range of one of ``inputs``, the most tested first. None if sorting would not pay."""
    model, forest = features.model, features.model.forest
    is_read = np.array([column.name in inputs and column.categories is None for column in model.inputs])
    splits = np.flatnonzero((forest.set == NONE) & np.isin(forest.feature, np.flatnonzero(is_read)))
    if len(splits) < _SPLITS_A_SORT + _SPLITS_A_COLUMN * len(inputs):
        return None
    # A split matters by the nodes below it, which rows on its other side never reach.
    size = 2 * forest.leaves_under - 1
    importance = np.bincount(forest.feature[splits], size[splits])
    worth = importance[:, None] / 2 ** np.arange(_MOST_BITS_AN_INPUT)
    owners = np.argsort(-worth, axis=None, kind="stable")[: min(_KEY_BITS, np.count_nonzero(worth))]
    owners = owners[::-1] // _MOST_BITS_AN_INPUT

    terms = []
    for feature in np.unique(owners).tolist():
        nodes, places = splits[forest.feature[splits] == feature], np.flatnonzero(owners == feature)
        ranges = np.arange(2 ** len(places))
        cuts = np.quantile(forest.cut[nodes], ranges[1:] / len(ranges), weights=size[nodes], method="inverted_cdf")
        # The bits of a range's number, moved to this input's places in the key.
        bits = (ranges[:, None] >> np.arange(len(places)) & 1) @ 2**places
        terms.append(writer.search(features.cells[feature], [*map(writer.double, cuts.tolist())], [*map(str, bits)]))
    return writer.math.total(terms)
