"""The best split that each column offers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..model import NONE, Missing, Schema
from .arrays import category_names
from .criteria import CLASSIFICATION_CRITERIA, CRITERIA
from .data import Data, read_data
from .grower import Sample, grow
from .level import Limits
from .search import exact_finder


@dataclass(frozen=True)
class ColumnSplit:
    """A row goes left if its value is at most ``threshold``, or is one of ``categories``. The other is None.

    A column that cannot split the rows has neither.
    """

    column: str
    # The impurity of the rows, less the weighted mean of that of the two sides.
    gain: float = 0.0
    threshold: float | None = None
    categories: tuple[Any, ...] | None = None
    missing_left: bool = False
    n_left: int = 0
    n_right: int = 0


def best_splits(
    X: Any,
    y: Any,
    *,
    criterion: str = "gini",
    sample_weight: Any = None,
    min_samples_leaf: int = 1,
    categorical_features: Any = None,
) -> list[ColumnSplit]:
    """Each column's best split of these rows, the largest gain first. ``pandas.DataFrame`` shows it as a table.

    For an inner node of a tree, pass the rows that its ``decision_path`` sends through that node.
    """
    if criterion not in CRITERIA:
        raise ValueError(f"criterion must be one of {', '.join(map(repr, CRITERIA))}, not {criterion!r}")
    classify = criterion in CLASSIFICATION_CRITERIA
    data = read_data(X, y, sample_weight, classify=classify, categorical=categorical_features)
    limits = Limits(max_depth=1, min_samples_leaf=min_samples_leaf)
    splits = [_best_split(_only_column(data, index), criterion, limits) for index in range(data.n_columns)]
    return sorted(splits, key=lambda split: -split.gain)


def _only_column(data: Data, index: int) -> Data:
    schema = Schema((data.schema.inputs[index],))
    return replace(data, schema=schema, values=data.values[[index]], ordered=data.ordered[[index]]).dense()


def _best_split(data: Data, criterion: str, limits: Limits) -> ColumnSplit:
    samples, (column,) = [Sample.of(data.weight, np.uint64(0))], data.schema.inputs
    stump = grow(exact_finder(data, None, False), CRITERIA[criterion](data), limits, samples).with_ordinal_sets(data)
    forest = stump.forest
    if forest.gain is None or forest.n_nodes == 1:
        return ColumnSplit(column.name)
    by_set = forest.set[0] != NONE
    return ColumnSplit(
        column.name,
        gain=float(forest.gain[0] / data.weight.sum()),
        threshold=None if by_set else float(stump.threshold[0]),
        categories=tuple(category_names(column, forest.sets[0])) if by_set else None,
        missing_left=bool(forest.missing[0] == Missing.LEFT),
        n_left=int(stump.count[1]),
        n_right=int(stump.count[2]),
    )
