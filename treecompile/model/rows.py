"""Users' data as a model's inputs, in the form that engines read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import UnsupportedModelError
from .schema import Input, Schema


@dataclass(frozen=True, eq=False)
class Source:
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
    sources: tuple[Source, ...] = ()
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
            return dense(part, self.schema)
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

    def typed(self, dtype: np.dtype) -> np.ndarray:
        """`matrix` for code that takes one type. Floats are rounded to a float type, but must fit an integer type."""
        if dtype.kind == "f":
            return np.require(self.matrix(dtype), requirements="A")
        # The code does its source's rounding of integers itself.
        rows = replace(self, schema=replace(self.schema, rounds_integer_arrays=False))
        matrix, limits = rows.matrix(), np.iinfo(dtype)
        ignored = [column.ignored for column in rows.schema.inputs]
        matrix = np.where(ignored, 0, matrix)
        wrong = ~((matrix == np.floor(matrix)) & (limits.min <= matrix) & (matrix <= limits.max))
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise ValueError(
                f"column {rows.schema.names[column]!r} holds {matrix[row, column]:g} in row "
                f"{self.offset + self.start + row}, but the code was made for {dtype} input"
            )
        return np.ascontiguousarray(matrix, dtype)

    def cells(self, index: int) -> list[Any]:
        """One input as users write it: text or a float, and None where it is missing."""
        column = self.schema.inputs[index]
        if self.sources and (names := self.sources[index].names) is not None:
            return names.take(self.sources[index].data[self.start : self.stop]).tolist()
        if column.is_text:
            codes, inverse = np.unique(column.feature_values(self.column(index)), return_inverse=True)
            names = np.array([None if np.isnan(code) else column.name_of(int(code)) for code in codes], object)
            return names[inverse].tolist()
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


def dense(part: Any, schema: Schema) -> np.ndarray:
    if schema.absent is None:
        raise UnsupportedModelError(
            "a sparse X is not supported for this model, since its steps compute otherwise on one than on an array"
        )
    dense = part.toarray()
    if schema.absent == "zero":
        return dense
    stored = type(part)((np.ones(len(part.data), bool), part.indices, part.indptr), shape=part.shape).toarray()
    return np.where(stored, dense, np.float32(np.nan))
