"""Users' training data, checked and encoded as numbers."""

import numbers
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight

from ..model import Input, Schema, default_names, read_rows
from ..model.schema import category_text
from ..model.tables import Column, Labels, Table, read_table


@dataclass(frozen=True, eq=False)
class Data:
    """Rows to learn from. Some may have no weight, and a declared category may have no rows."""

    schema: Schema
    # Shape (columns, rows): numbers or category codes, and NaN where missing. CSR if X was sparse.
    values: Any
    # For each column, whether the order of its categories has a meaning.
    ordered: np.ndarray
    # Shape (rows, outputs): positions in `classes`, or float64 targets.
    y: np.ndarray
    weight: np.ndarray
    # The sorted labels of each output. A regression has none.
    classes: tuple[np.ndarray, ...] = ()

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    @property
    def n_columns(self) -> int:
        return self.values.shape[0]

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    @cached_property
    def n_categories(self) -> np.ndarray:
        """For each column; 0 for a numeric one. It is also the code of an unseen category."""
        return np.array([len(column.categories or ()) for column in self.schema.inputs])

    @cached_property
    def nominal(self) -> np.ndarray:
        """Marks the columns whose categories have no order."""
        return (self.n_categories > 0) & ~self.ordered

    def take(self, rows: np.ndarray) -> "Data":
        """The rows at these positions."""
        values = self.values[:, rows] if self.is_sparse else self.values.take(rows, axis=1)
        return replace(self, values=values, y=self.y[rows], weight=self.weight[rows])

    def dense(self) -> "Data":
        return replace(self, values=self.values.toarray()) if self.is_sparse else self


def read_data(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    classify: bool,
    categorical: Sequence[Any] | None = None,
    dtype: type = np.float32,
) -> Data:
    """Text and category columns become categorical inputs, and so do those that ``categorical`` picks."""
    table = checked_table(X)
    targets, classes = _read_targets(y, classify)
    check_consistent_length(np.empty((table.n_rows, 0)), targets)
    schema, ordered = _infer_schema(table, categorical)
    weight = read_weights(sample_weight, len(targets))
    return Data(schema, _encode(schema, table, dtype), ordered, targets, weight, classes)


def read_held_out(schema: Schema, classes: Sequence[np.ndarray], X: Any, y: Any, sample_weight: Any = None) -> Data:
    """More rows, encoded as those of an earlier fit were. A label that it has not seen becomes -1."""
    table = checked_table(X)
    targets, found = _read_targets(y, bool(classes))
    check_consistent_length(np.empty((table.n_rows, 0)), targets)
    for output, (known, labels) in enumerate(zip(classes, found, strict=False)):
        position = {label: index for index, label in enumerate(known.tolist())}
        targets[:, output] = np.array([position.get(label, -1) for label in labels.tolist()])[targets[:, output]]
    values, weight = _encode(schema, table, np.float32), read_weights(sample_weight, len(targets))
    return Data(schema, values, np.zeros(len(schema.inputs), bool), targets, weight, tuple(classes))


def checked_table(X: Any) -> Table:
    """`read_table`, with scikit-learn's errors for an array of the wrong shape or type."""
    if isinstance(X, np.ndarray) and (X.ndim != 2 or X.dtype.kind == "c"):
        check_array(X, dtype=None, ensure_all_finite=False)
    table = read_table(X)
    shape = (table.n_rows, table.n_columns)
    if 0 in shape:
        what = "feature(s)" if table.n_rows else "sample(s)"
        raise ValueError(f"Found array with 0 {what} (shape={shape}) while a minimum of 1 is required.")
    return table


def read_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    weight = _check_sample_weight(sample_weight, np.empty((n_rows, 0)), dtype=np.float64, ensure_non_negative=True)
    if not weight.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weight


def _read_targets(y: Any, classify: bool) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    y = check_array(y, ensure_2d=False, dtype=None if classify else np.float64, input_name="y")
    columns = y.reshape(len(y), -1)
    if not classify:
        return columns, ()
    if y.dtype == object and any(label is None for label in y.flat):
        raise ValueError("Input y contains a missing label.")
    check_classification_targets(y)
    classes, codes = zip(*(np.unique(column, return_inverse=True) for column in columns.T), strict=True)
    return np.stack(codes, axis=1), classes


def _infer_schema(table: Table, categorical: Sequence[Any] | None) -> tuple[Schema, np.ndarray]:
    # pandas numbers the columns that nobody named.
    named = table.names not in (None, [str(index) for index in range(table.n_columns)])
    names = table.names if named and table.names else default_names(table.n_columns)
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"X has more than one column named {name!r}")
    picked = _picked(names, categorical)
    inputs, ordered = [Input(name) for name in names], np.zeros(len(names), bool)
    for index in range(len(names)) if table.matrix is None else picked:
        cells = table.column(index)
        if isinstance(cells, Labels) or index in picked:
            inputs[index] = Input(names[index], _categories(names[index], cells) or None)
            ordered[index] = isinstance(cells, Labels) and cells.ordered
    return Schema(tuple(inputs), named), ordered


def _picked(names: list[str], categorical: Sequence[Any] | None) -> set[int]:
    """The positions that a list of names, a list of positions or a mask stands for."""
    chosen = np.asarray([] if categorical is None else categorical)
    if chosen.dtype == bool and chosen.shape == (len(names),):
        return set(np.flatnonzero(chosen).tolist())
    if chosen.dtype == bool or chosen.ndim != 1:
        raise ValueError(f"categorical_features must list names, positions, or {len(names)} booleans")
    position = {key: index for index, name in enumerate(names) for key in (name, index)}
    if unknown := [key for key in chosen.tolist() if key not in position]:
        raise ValueError(f"categorical_features lists {unknown[0]!r}, which is not a column of X")
    return {position[key] for key in chosen.tolist()}


def _categories(name: str, cells: Column) -> tuple[Any, ...]:
    """In their declared order, or else sorted."""
    found = cells.names if isinstance(cells, Labels) else np.unique(cells[~np.isnan(cells)]).tolist()
    declared = isinstance(cells, Labels) and cells.declared
    odd = [cell for cell in found if not isinstance(cell, str | numbers.Real | np.bool_)]
    if odd and not declared:
        raise ValueError(f"column {name!r} must hold numbers, text or categories, but it holds {odd[0]!r}")
    if not all(isinstance(cell, int | float) and -(2**53) <= cell <= 2**53 for cell in found):
        found = list(dict.fromkeys(map(category_text, found)))
    return tuple(found if declared else sorted(found))


def _encode(schema: Schema, table: Table, dtype: type) -> Any:
    rows = read_rows(schema, table)
    with np.errstate(over="ignore"):
        if sparse.issparse(table.matrix) and schema.arrays_are_encoded:
            values = sparse.csr_array(table.matrix.T, dtype=dtype, copy=True)
            values.sum_duplicates()
            values.eliminate_zeros()
            infinite = values.tocoo().row[np.isinf(values.data)]
        else:
            values = np.empty((len(schema.inputs), table.n_rows), dtype)
            for index, column in enumerate(schema.inputs):
                cells = rows.column(index)
                values[index] = cells if column.categories is None else column.feature_values(cells)
            infinite = np.flatnonzero(np.isinf(values).any(axis=1))
    if infinite.size:
        raise ValueError(
            f"Input X contains infinity or a value too large for {values.dtype!r}, "
            f"in column {schema.names[infinite[0]]!r}."
        )
    return values
