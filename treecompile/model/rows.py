"""Users' data as a model's inputs: matched by name, checked, and encoded as numbers a part at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import UnsupportedModelError
from .features import truncate
from .hashing import category_hash, name_with_hash
from .schema import Input, Schema
from .tables import Column, Labels, Table, read_table

_CELLS_A_PART = 2**22


@dataclass(frozen=True, eq=False)
class _Source:
    """One input's cells. With ``numbers``, ``data`` indexes it and ``names``, whose last entries mean missing."""

    data: np.ndarray
    numbers: np.ndarray | None = None
    names: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows ``start`` to ``stop`` of some data.

    Encoded, a text input holds its category's code, any other input its own number, and a missing value NaN.
    """

    schema: Schema
    start: int
    stop: int
    # The types in which the user gave the inputs.
    dtypes: tuple[np.dtype, ...]
    # Either a numeric array or CSR matrix that is already encoded, or a source for each input.
    whole: Any = None
    sources: tuple[_Source, ...] = ()
    # How many rows of the user's data come before this data.
    offset: int = 0

    @classmethod
    def encoded(cls, schema: Schema, matrix: Any) -> "Rows":
        """Rows that are already encoded."""
        return cls(schema, 0, matrix.shape[0], (matrix.dtype,) * matrix.shape[1], matrix)

    def __len__(self) -> int:
        return self.stop - self.start

    def parts(self, size: int) -> Iterator["Rows"]:
        for start in range(self.start, self.stop, size):
            yield replace(self, start=start, stop=min(start + size, self.stop))

    def take(self, indices: np.ndarray) -> "Rows":
        """A copy of the rows at these positions."""
        chosen = self.start + indices
        whole = None if self.whole is None else self.whole[chosen]
        sources = tuple(replace(source, data=source.data[chosen]) for source in self.sources)
        return replace(self, start=0, stop=len(chosen), whole=whole, sources=sources)

    @cached_property
    def array(self) -> np.ndarray | None:
        """The encoded rows as one array of any type and order, if the data came as one."""
        if self.whole is None:
            return None
        part = self.whole[self.start : self.stop]
        if not isinstance(part, np.ndarray):
            return _dense(part, self.schema)
        return part.astype(np.float32) if self.schema.rounds_integer_arrays and part.dtype.kind in "iu" else part

    def column(self, index: int) -> np.ndarray:
        """One encoded input, of any numeric type. It is a view of the user's data where that is possible."""
        if self.array is not None:
            return self.array[:, index]
        data, numbers = self.stored(index)
        return data if numbers is None else numbers.take(data)

    def stored(self, index: int) -> tuple[np.ndarray, np.ndarray | None]:
        """One input of rows that have no `array`: its values, or positions in the numbers that come with them."""
        source = self.sources[index]
        return source.data[self.start : self.stop], source.numbers

    def matrix(self, dtype: DTypeLike = np.float64) -> np.ndarray:
        """The encoded rows in C order."""
        with np.errstate(over="ignore"):
            if self.array is not None:
                return np.ascontiguousarray(self.array, dtype)
            return np.array([self.column(index) for index in range(len(self.sources))], dtype).T.copy()

    def cells(self, index: int) -> list[Any]:
        """One input as users write it: text or a float, and None where it is missing."""
        column = self.schema.inputs[index]
        if self.sources and (names := self.sources[index].names) is not None:
            return names.take(self.sources[index].data[self.start : self.stop]).tolist()
        if column.is_text:
            codes, inverse = np.unique(column.feature_values(self.column(index)), return_inverse=True)
            return np.array([_name(column, code) for code in codes], object)[inverse].tolist()
        values = self.column(index).astype(np.float64)
        return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]

    def unscorable(self) -> Iterator[tuple[Input, str, NDArray[np.bool_]]]:
        """The inputs that can make the source refuse a row, each with its reason and the rows that it refuses."""
        for index, column in enumerate(self.schema.inputs):
            if not column.allows_missing:
                yield column, "a missing value", np.isnan(self.column(index))
            if column.categories is not None and not column.allows_unseen:
                yield column, "an unknown category", column.feature_values(self.column(index)) == len(column.categories)

    def refused(self) -> NDArray[np.bool_]:
        """Marks the rows that the source model does not accept."""
        refused = np.zeros(len(self), bool)
        for *_, rows in self.unscorable():
            refused |= rows
        return refused

    def refuse_unscorable(self) -> None:
        for column, reason, refused in self.unscorable():
            if refused.any():
                row = int(refused.argmax())
                cell = self.cells(self.schema.inputs.index(column))[row]
                shown = "NaN" if cell is None else repr(cell)
                raise ValueError(
                    f"column {column.name!r} has {reason} ({shown}) in row {self.offset + self.start + row}, "
                    "which the source model does not accept"
                )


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
        table = read_table(_dense(table.matrix, schema))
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


def _name(column: Input, code: float) -> str | None:
    if np.isnan(code):
        return None
    if code == len(categories := column.categories or ()):
        return unseen_name(column)
    return name_with_hash(int(categories[int(code)])) if column.hashed else str(categories[int(code)])


def unseen_name(column: Input) -> str:
    """A name that is none of the input's categories."""
    name = "unseen"
    while _code(column, name) < len(column.categories or ()):
        name += "?"
    return name


def category_text(cell: Any) -> str:
    """The name that a cell has in a text input. The numbers 7 and 7.0 are both named "7"."""
    return str(int(cell)) if isinstance(cell, float | np.floating) and float(cell).is_integer() else str(cell)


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
        raise ValueError(f"X lacks the column{'s' * (len(absent) > 1)} {_listed(absent)}; it has {_listed(names)}")
    if repeated := [name for name in needed if counts[name] > 1]:
        raise ValueError(f"X has more than one column named {_listed(repeated)}")
    return [position.get(name, 0) for name in schema.names]


def _underscored(name: str) -> str:
    return re.sub(r"\s", "_", name)


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:12])) + (f" and {len(names) - 12:,} more" if len(names) > 12 else "")


def _has_other_codes(cells: Column) -> bool:
    """Whether the source would read the column's codes where its values differ from them."""
    return isinstance(cells, Labels) and cells.declared and cells.names != list(range(len(cells.names)))


def _encode(column: Input, cells: Column) -> _Source:
    if not column.is_text:
        if not isinstance(cells, Labels):
            return _Source(cells)
        return _Source(cells.codes, np.array([*(_number(column, name) for name in cells.names), np.nan]))
    if not isinstance(cells, Labels):
        cells = _numbers_as_labels(column, cells)
    if len(cells) < len(cells.names):
        cells = Labels(
            np.where(cells.codes < 0, -1, np.arange(len(cells))), [cells.names[code] for code in cells.codes]
        )
    names = [category_text(name) for name in cells.names]
    codes = np.array([*(_code(column, name) for name in names), np.nan], np.float32)
    return _Source(cells.codes, codes, np.array([*names, None], object))


def _from_codes(column: Input, cells: np.ndarray) -> _Source:
    if column.categories is None or column.is_text:
        return _Source(cells)
    codes = truncate(cells.astype(np.float64), len(column.categories))
    return _Source(np.nan_to_num(codes, nan=-1).astype(np.int32), np.array([*column.categories, np.inf, np.nan]))


def _numbers_as_labels(column: Input, cells: np.ndarray) -> Labels:
    values, codes = np.unique(cells, return_inverse=True)
    missing = np.isnan(cells)
    if not column.takes_numbers and not missing.all():
        examples = _listed([str(name) for name in column.categories or ()][:3])
        raise ValueError(f"column {column.name!r} holds numbers, but the model takes names there, such as {examples}")
    return Labels(np.where(missing, -1, codes), values.tolist())


def _code(column: Input, name: str) -> int:
    return column.code_of.get(category_hash(name) if column.hashed else name, len(column.code_of))


def _number(column: Input, cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        raise ValueError(f"column {column.name!r} must hold numbers, but it holds {cell!r}") from None


def _dense(part: Any, schema: Schema) -> np.ndarray:
    if schema.absent is None:
        raise UnsupportedModelError(
            "a sparse X is not supported for this model, since its steps compute otherwise on one than on an array"
        )
    dense = part.toarray()
    if schema.absent == "zero":
        return dense
    stored = type(part)((np.ones(len(part.data), bool), part.indices, part.indptr), shape=part.shape).toarray()
    return np.where(stored, dense, np.float32(np.nan))
