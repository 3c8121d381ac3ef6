"""Every kind of ``X`` as a table of columns, before any model's view of it."""

import numbers
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_NUMERIC_KINDS = "biuf"


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of text or of a category type. Cell ``i`` is ``names[codes[i]]``, or missing where its code is -1."""

    codes: np.ndarray
    names: list[Any]
    # The column's type lists the names, so their order is the user's and some may have no cell.
    declared: bool = False
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.codes)


# Numbers keep their own type, with NaN for a missing one.
Column = np.ndarray | Labels


@dataclass(frozen=True, eq=False)
class Table:
    """``column`` converts one column when asked, so that those a model does not read may hold anything."""

    n_rows: int
    n_columns: int
    column: Callable[[int], Column]
    names: list[str] | None = None
    # The whole of X, when it is a numeric array or a CSR matrix.
    matrix: Any = None


def read_table(X: Any) -> Table:
    """Takes an array, a list of rows or of mappings, a SciPy sparse matrix, or a pandas, Polars or Arrow table."""
    if isinstance(X, Table):
        return X
    if isinstance(X, np.ndarray):
        return _from_array(X)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
        return _from_sparse(X)
    if (pandas := sys.modules.get("pandas")) and isinstance(X, pandas.DataFrame):
        return Table(
            len(X), X.shape[1], lambda index: _from_pandas(X.iloc[:, index]), [str(name) for name in X.columns]
        )
    if isinstance(X, list | tuple):
        return _from_rows(X)
    import narwhals

    frame = narwhals.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, narwhals.DataFrame):
        return Table(*frame.shape, lambda index: _from_series(frame[:, index]), frame.columns)
    return _from_array(np.asarray(X))


def _from_array(array: np.ndarray) -> Table:
    if array.ndim != 2:
        hint = "; for one row, pass X[i:i+1] or [row]" if array.ndim == 1 else ""
        raise ValueError(f"X must have rows and columns, but its shape is {array.shape}{hint}")
    if isinstance(array, np.ma.MaskedArray):
        array = array.astype(np.result_type(array, np.float32) if array.dtype.kind in _NUMERIC_KINDS else object)
        array = np.ma.filled(array, np.nan)
    array = np.asarray(array)
    n_rows, n_columns = array.shape
    if array.dtype.kind in _NUMERIC_KINDS:
        return Table(n_rows, n_columns, lambda index: array[:, index], matrix=array)
    if array.dtype.kind not in "OUT":
        raise ValueError(f"X must hold real numbers or text, but its type is {array.dtype}")
    return Table(n_rows, n_columns, lambda index: _from_cells(array[:, index].tolist()))


def _from_sparse(X: Any) -> Table:
    if X.ndim != 2 or X.dtype.kind not in _NUMERIC_KINDS:
        raise ValueError(f"a sparse X must have rows and columns of real numbers, not {X.shape} of {X.dtype}")
    matrix = X.tocsr()
    return Table(X.shape[0], X.shape[1], lambda index: matrix[:, [index]].toarray().ravel(), matrix=matrix)


def _from_rows(rows: Sequence[Any]) -> Table:
    if rows and all(isinstance(row, dict) for row in rows):
        keys = list(rows[0])
        if any(row.keys() != rows[0].keys() for row in rows):
            raise ValueError("the rows of X do not all have the same keys")
        return Table(len(rows), len(keys), lambda at: _from_cells([row[keys[at]] for row in rows]), [*map(str, keys)])
    try:
        array = np.asarray(rows)
    except ValueError:
        raise ValueError("the rows of X do not all have the same length") from None
    # Beside text, NumPy would turn numbers into text too.
    return _from_array(array if array.dtype.kind in _NUMERIC_KINDS else np.asarray(rows, dtype=object))


def _from_cells(cells: Sequence[Any]) -> Column:
    seen: dict[Any, int] = {}
    try:
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], np.int32)
    except TypeError as error:
        raise TypeError(f"each cell of the argument must be a string or a number: {error}") from None
    present = np.array([not _is_missing(cell) for cell in seen], bool)
    names = [cell for cell, keep in zip(seen, present, strict=True) if keep]
    return _numbers_if_possible(Labels(np.where(present, present.cumsum() - 1, -1)[codes], names))


def _is_missing(cell: Any) -> bool:
    # pandas' NA has no truth value, even when compared with itself.
    same = cell == cell
    return cell is None or not (isinstance(same, bool | np.bool_) and same)


def _numbers_if_possible(labels: Labels) -> Column:
    if not all(isinstance(name, numbers.Number | np.bool_) for name in labels.names):
        return labels
    whole = all(isinstance(name, int | np.integer) and abs(int(name)) < 2**63 for name in labels.names)
    if whole and (labels.codes >= 0).all():
        return np.array(labels.names, np.int64)[labels.codes]
    return np.array([*labels.names, np.nan], np.float64)[labels.codes]


def _from_pandas(series: Any) -> Column:
    if series.dtype.name == "category":
        return Labels(series.array.codes, series.dtype.categories.tolist(), True, bool(series.dtype.ordered))
    if series.dtype.kind not in _NUMERIC_KINDS:
        codes, names = series.factorize()
        return _numbers_if_possible(Labels(codes, names.tolist()))
    if isinstance(series.dtype, np.dtype):
        return series.to_numpy()
    exact = series.dtype.numpy_dtype
    return (
        series.to_numpy(np.result_type(exact, np.float32), na_value=np.nan)
        if series.hasnans
        else series.to_numpy(exact)
    )


def _from_series(series: Any) -> Column:
    import narwhals

    dtype = series.dtype
    if dtype.is_integer() or dtype.is_float():
        return series.to_numpy()
    if dtype.is_numeric() or dtype == narwhals.Boolean:
        return series.cast(narwhals.Float64).to_numpy()
    if dtype not in (narwhals.String, narwhals.Categorical, narwhals.Enum):
        return _from_cells(series.to_list())
    text = series.cast(narwhals.String)
    is_enum = dtype == narwhals.Enum
    names = list(dtype.categories) if is_enum else text.unique().drop_nulls().sort().to_list()
    if not names:
        return np.full(len(series), np.nan)
    codes = text.fill_null(names[0]).replace_strict(names, range(len(names)), return_dtype=narwhals.Int32).to_numpy()
    return Labels(np.where(series.is_null().to_numpy(), -1, codes), names, declared=is_enum, ordered=is_enum)
