"""Reads users' data as a model's inputs: matched by name, and encoded as numbers a part at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .features import truncate
from .rows import Rows, Source, dense
from .schema import Input, Schema, category_text
from .tables import Column, Labels, Table, read_table
from .wording import listed

_CELLS_A_PART = 2**22


def read_in_parts(schema: Schema, X: Any) -> tuple[int, Iterator[Rows]]:
    """The number of rows, and the rows in parts. A large table is converted a part at a time, to bound memory."""
    if isinstance(X, Rows):
        return len(X), iter([X])
    table = read_table(X)
    size, part = max(1, _CELLS_A_PART // len(schema.inputs)), table.part
    if part is None or table.n_rows <= 2 * size:
        return table.n_rows, iter([read_rows(schema, table)])
    starts = range(0, table.n_rows, size)
    return table.n_rows, (replace(read_rows(schema, part(start, start + size)), offset=start) for start in starts)


def read_rows(schema: Schema, X: Any) -> Rows:
    if isinstance(X, Rows):
        return X
    table = read_table(X)
    positions = input_positions(schema, table)
    holds_codes = table.matrix is not None and schema.codes_in_arrays
    if table.matrix is not None and schema.arrays_are_encoded:
        return Rows.encoded(schema, table.matrix)
    if table.matrix is not None and not isinstance(table.matrix, np.ndarray):
        table = read_table(dense(table.matrix, schema))
    sources, dtypes = [], []
    for column, position in zip(schema.inputs, positions, strict=True):
        cells = np.broadcast_to(0.0, table.n_rows) if column.ignored else table.column(position)
        if schema.codes_in_arrays and column.categories is None and _has_other_codes(cells):
            raise ValueError(
                f"column {column.name!r} has a category type, but the model knows no categories there: "
                "pass plain numbers or codes, or give load the categories"
            )
        coded = holds_codes and isinstance(cells, np.ndarray)
        sources.append(_from_codes(column, np.asarray(cells)) if coded else _encode(column, cells))
        dtypes.append(np.dtype(object) if isinstance(cells, Labels) else cells.dtype)
    return Rows(schema, 0, table.n_rows, tuple(dtypes), sources=tuple(sources))


def input_positions(schema: Schema, table: Table) -> list[int]:
    """Where each input is in the table."""
    names = table.names
    if names is None or (not schema.named and set(names).isdisjoint(schema.names)):
        if table.n_columns != len(schema.inputs):
            raise ValueError(f"X has {table.n_columns} columns, but the model has {len(schema.inputs)} inputs")
        return list(range(table.n_columns))
    if names == schema.names:
        return list(range(table.n_columns))
    # LightGBM writes white space in a name as underscores.
    exact = set(schema.names) & set(names)
    spelt = [name if name in exact or _underscored(name) in exact else _underscored(name) for name in names]
    position, counts = {name: index for index, name in enumerate(spelt)}, Counter(spelt)
    needed = [column.name for column in schema.inputs if not column.ignored]
    if absent := [name for name in needed if name not in position]:
        raise ValueError(f"X lacks the column{'s' * (len(absent) > 1)} {listed(absent)}; it has {listed(names)}")
    if repeated := [name for name in needed if counts[name] > 1]:
        raise ValueError(f"X has more than one column named {listed(repeated)}")
    return [position.get(name, 0) for name in schema.names]


def _underscored(name: str) -> str:
    return re.sub(r"\s", "_", name)


def _has_other_codes(cells: Column) -> bool:
    """Whether the source would read the column's codes where its values differ from them."""
    return isinstance(cells, Labels) and cells.declared and cells.names != list(range(len(cells.names)))


def _encode(column: Input, cells: Column) -> Source:
    if not column.is_text:
        if not isinstance(cells, Labels):
            return Source(cells)
        return Source(cells.codes, np.array([*(_number(column, name) for name in cells.names), np.nan]))
    if not isinstance(cells, Labels):
        cells = _numbers_as_labels(column, cells)
    if len(cells) < len(cells.names):
        cells = Labels(
            np.where(cells.codes < 0, -1, np.arange(len(cells))), [cells.names[code] for code in cells.codes]
        )
    names = [category_text(name) for name in cells.names]
    codes = np.array([*(column.code(name) for name in names), np.nan], np.float32)
    return Source(cells.codes, codes, np.array([*names, None], object))


def _from_codes(column: Input, cells: np.ndarray) -> Source:
    if column.categories is None or column.is_text:
        return Source(cells)
    codes = truncate(cells.astype(np.float64), len(column.categories))
    return Source(np.nan_to_num(codes, nan=-1).astype(np.int32), np.array([*column.categories, np.inf, np.nan]))


def _numbers_as_labels(column: Input, cells: np.ndarray) -> Labels:
    values, codes = np.unique(cells, return_inverse=True)
    missing = np.isnan(cells)
    if not column.takes_numbers and not missing.all():
        examples = listed([str(name) for name in column.categories or ()][:3])
        raise ValueError(f"column {column.name!r} holds numbers, but the model takes names there, such as {examples}")
    return Labels(np.where(missing, -1, codes), values.tolist())


def _number(column: Input, cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        raise ValueError(f"column {column.name!r} must hold numbers, but it holds {cell!r}") from None
