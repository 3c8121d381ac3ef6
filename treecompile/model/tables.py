"""Every kind of ``X`` as a table of columns, before any model's view of it."""

import numbers
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

_NUMERIC_KINDS = "biuf"
_ONE_FLOAT_TYPE = ({np.dtype(np.float32)}, {np.dtype(np.float64)})
# Up to this many rows, a library's cost for each call outweighs its speed for each cell.
_FEW_ROWS = 1000
# Up to this many, even pandas' cost for handing over a column does.
_HANDFUL = 8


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
    # Some of the rows as a table of their own, where that takes no copy.
    part: Callable[[int, int], "Table"] | None = None

    def take(self, rows: np.ndarray) -> "Table":
        """The rows at these positions."""

        def column(index: int) -> Column:
            cells = self.column(index)
            return replace(cells, codes=cells.codes[rows]) if isinstance(cells, Labels) else cells[rows]

        return Table(len(rows), self.n_columns, column, self.names, None if self.matrix is None else self.matrix[rows])


def read_table(X: Any) -> Table:
    """Takes an array, a list of rows or of mappings, a SciPy sparse matrix, or a pandas, Polars or Arrow table."""
    if isinstance(X, Table):
        return X
    if isinstance(X, np.ndarray):
        return _from_array(X)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
        return _from_sparse(X)
    if isinstance(X, list | tuple):
        return _from_rows(X)
    if _is_a(X, "pandas", "DataFrame"):
        return _from_pandas_frame(X)
    if _is_a(X, "polars", "DataFrame"):
        return _from_frame(X, X.get_columns(), X.columns, len(X), _from_polars)
    if _is_a(X, "pyarrow", "Table") or _is_a(X, "pyarrow", "RecordBatch"):
        return _from_frame(X, X.columns, X.column_names, len(X), _from_arrow)
    if isinstance(X, dict):
        raise TypeError("X is a dict: pass [X] for one row, or make a table of its columns")
    if hasattr(type(X), "columns"):
        # As an array, it would lose the names by which its columns are matched.
        raise TypeError(f"X is a {type(X).__name__}: collect it into a pandas, Polars or Arrow table")
    return _from_array(np.asarray(X))


def _is_a(X: Any, library: str, kind: str) -> bool:
    """A library that is not imported has made no objects."""
    return isinstance(X, getattr(sys.modules.get(library), kind, ()))


def _from_frame(sliceable: Any, columns: Any, names: list[str], n_rows: int, convert: Callable[[Any], Column]) -> Table:
    def part(start: int, stop: int) -> Table:
        return read_table(sliceable[start:stop])

    return Table(n_rows, len(names), lambda index: convert(columns[index]), names, part=part)


def _from_array(array: np.ndarray) -> Table:
    if fields := array.dtype.names:
        return Table(len(array), len(fields), lambda at: _from_array(array[fields[at]][:, None]).column(0), [*fields])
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
    return Table(
        n_rows,
        n_columns,
        lambda index: _from_cells(array[:, index].tolist()),
        part=lambda start, stop: _from_array(array[start:stop]),
    )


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
    if {*map(type, cells)} in ({float}, {int}) and (array := np.array(cells)).dtype.kind in "if":
        return array
    seen: dict[Any, int] = {}
    try:
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], np.int32)
    except TypeError as error:
        raise TypeError(f"each cell of the argument must be a string or a number: {error}") from None
    return _numbers_if_possible(_without_missing(Labels(codes, list(seen))))


def _without_missing(labels: Labels) -> Labels:
    """The labels with the code -1 for each name that means missing."""
    present = [type(name) is str or not _is_missing(name) for name in labels.names]
    if all(present):
        return labels
    codes = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)[labels.codes]
    return replace(labels, codes=codes, names=list(compress(labels.names, present)))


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


def _from_pandas_frame(X: Any) -> Table:
    # pandas' own types stand as None, since hashing a category type reads all its categories.
    each = X.dtypes.tolist()
    dtypes = {dtype if isinstance(dtype, np.dtype) else None for dtype in each}
    names = [*map(str, X.columns.tolist())]
    if len(X) <= _FEW_ROWS and dtypes in _ONE_FLOAT_TYPE:
        return _from_frame(X.iloc, X.to_numpy().T, names, len(X), np.asarray)
    if len(X) <= _HANDFUL and all(isinstance(dtype, np.dtype) or dtype.kind == "O" for dtype in each):
        cells = X.to_numpy(object).T.tolist()
        return Table(len(X), len(names), lambda index: _from_pandas_cells(cells[index], each[index]), names)
    table = _from_frame(X.iloc, [column for _, column in X.items()], names, len(X), _from_pandas)
    # Plain numbers are read where they lie, so they need no parts.
    plain = all(dtype is not None and dtype.kind in _NUMERIC_KINDS for dtype in dtypes)
    return replace(table, part=None) if plain else table


def _from_pandas(series: Any) -> Column:
    if series.dtype.name == "category":
        return Labels(series.array.codes, series.dtype.categories.tolist(), True, bool(series.dtype.ordered))
    if series.dtype.kind not in _NUMERIC_KINDS:
        codes, names = series.factorize()
        return _numbers_if_possible(Labels(codes, names.tolist()))
    if isinstance(series.dtype, np.dtype):
        return series.values
    exact = series.dtype.numpy_dtype
    return (
        series.to_numpy(np.result_type(exact, np.float32), na_value=np.nan)
        if series.hasnans
        else series.to_numpy(exact)
    )


def _from_pandas_cells(cells: list[Any], dtype: Any) -> Column:
    if dtype.kind in _NUMERIC_KINDS:
        return np.array(cells, dtype)
    if dtype.name != "category":
        return _from_cells(cells)
    names = dtype.categories
    codes = [-1 if _is_missing(cell) else names.get_loc(cell) for cell in cells]
    return Labels(np.array(codes, np.int32), names.tolist(), True, bool(dtype.ordered))


def _from_polars(series: Any) -> Column:
    import polars

    dtype = series.dtype
    if dtype.is_integer() or dtype.is_float():
        return series.to_numpy()
    if dtype.is_numeric() or dtype == polars.Boolean:
        return series.cast(polars.Float64).to_numpy()
    if dtype == polars.Enum:
        codes = series.to_physical().cast(polars.Int32).fill_null(-1).to_numpy()
        return Labels(codes, dtype.categories.to_list(), declared=True, ordered=True)
    if len(series) <= _FEW_ROWS or dtype not in (polars.String, polars.Categorical):
        return _from_cells(series.to_list())
    # Polars numbers the categories of all columns together, so these are numbered anew.
    series = series.cast(polars.Categorical) if dtype == polars.String else series
    present = series.unique().drop_nulls().sort()
    shared = present.to_physical().to_numpy()
    own = np.full(int(shared.max(initial=0)) + 2, -1, np.int32)
    own[shared] = np.arange(len(shared))
    return _numbers_if_possible(
        Labels(own.take(series.to_physical().fill_null(len(own) - 1).to_numpy()), present.to_list())
    )


def _from_arrow(cells: Any) -> Column:
    import pyarrow
    from pyarrow import types

    if types.is_integer(cells.type) or types.is_floating(cells.type):
        return np.asarray(cells.chunk(0) if getattr(cells, "num_chunks", 0) == 1 else cells)
    if types.is_boolean(cells.type) or types.is_decimal(cells.type) or types.is_null(cells.type):
        return np.asarray(cells.cast(pyarrow.float64()))
    if types.is_nested(cells.type):
        return _from_cells(cells.to_pylist())
    cells = pyarrow.chunked_array([cells] if isinstance(cells, pyarrow.Array) else cells)
    if types.is_dictionary(cells.type) and any(chunk.dictionary.null_count for chunk in cells.chunks):
        # Arrow cannot merge dictionaries that list a null.
        cells = cells.cast(cells.type.value_type)
    coded = cells.dictionary_encode().combine_chunks()
    codes = coded.indices.cast(pyarrow.int32()).fill_null(-1).to_numpy()
    labels = Labels(codes, coded.dictionary.to_pylist(), types.is_dictionary(cells.type), coded.type.ordered)
    labels = _without_missing(labels)
    return labels if labels.declared else _numbers_if_possible(labels)
