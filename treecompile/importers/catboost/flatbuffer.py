"""Reads the tables of a FlatBuffer by the numbers of their fields. Every read is checked against the buffer's size."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike


class Buffer:
    def __init__(self, content: memoryview) -> None:
        self._content = content
        # Offsets can point at the same bytes over and over, which must not multiply the work.
        self._allowance = 16 * len(content)

    def root(self) -> "Table":
        return Table(self, self.follow(0))

    def take(self, start: int, size: int) -> memoryview:
        self._allowance -= size
        if start < 0 or start + size > len(self._content) or self._allowance < 0:
            raise ValueError("an offset points outside it")
        return self._content[start : start + size]

    def number(self, start: int, code: str) -> Any:
        return struct.unpack(f"<{code}", self.take(start, struct.calcsize(code)))[0]

    def follow(self, start: int) -> int:
        return start + self.number(start, "I")

    def vector(self, start: int, dtype: DTypeLike) -> np.ndarray:
        return np.frombuffer(self.take(start + 4, self.number(start, "I") * np.dtype(dtype).itemsize), dtype)


class Table:
    def __init__(self, buffer: Buffer, start: int) -> None:
        self._buffer = buffer
        layout = start - buffer.number(start, "i")
        offsets = struct.iter_unpack("<H", buffer.take(layout, buffer.number(layout, "H") & ~1)[4:])
        self.fields = {field: start + offset for field, (offset,) in enumerate(offsets) if offset}

    def number(self, field: int, code: str, default: float = 0) -> Any:
        return self._buffer.number(self.fields[field], code) if field in self.fields else default

    def array(self, field: int, dtype: DTypeLike) -> np.ndarray:
        return self._buffer.vector(self._target(field), dtype) if field in self.fields else np.empty(0, dtype)

    def text(self, field: int) -> str:
        return self.array(field, "u1").tobytes().decode()

    def table(self, field: int) -> "Table":
        return Table(self._buffer, self._target(field))

    def tables(self, field: int) -> list["Table"]:
        offsets = self.array(field, "<u4").tolist()
        first = self._target(field) + 4 if offsets else 0
        return [Table(self._buffer, first + 4 * index + offset) for index, offset in enumerate(offsets)]

    def _target(self, field: int) -> int:
        if field not in self.fields:
            raise ValueError("a table lacks one of its fields")
        return self._buffer.follow(self.fields[field])
