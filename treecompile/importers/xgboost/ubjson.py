"""Reads Universal Binary JSON as XGBoost writes it. Arrays of one type become NumPy arrays without a copy."""

import struct
from typing import Any

import numpy as np

_NUMBERS = {ord(marker): struct.Struct(f">{code}") for marker, code in zip("iUIlLdD", "bBhiqfd", strict=True)}
_CONSTANTS = {ord("Z"): None, ord("T"): True, ord("F"): False}


def loads(content: bytes) -> Any:
    reader = _Reader(content)
    document = reader.value()
    if reader.position != len(content):
        raise ValueError("it has bytes after its end")
    return document


class _Reader:
    def __init__(self, content: bytes) -> None:
        self.content = memoryview(content)
        self.position = 0

    def value(self) -> Any:
        marker = self._take(1)[0]
        if marker in _NUMBERS:
            return self._number(marker)
        if marker in _CONSTANTS:
            return _CONSTANTS[marker]
        if marker == ord("S"):
            return self._text()
        if marker == ord("["):
            return self._array()
        if marker == ord("{"):
            return self._object()
        raise ValueError(f"byte {self.position - 1:,} starts no value")

    def _take(self, count: int) -> memoryview:
        start, self.position = self.position, self.position + count
        if not start <= self.position <= len(self.content):
            raise ValueError("it ends too soon")
        return self.content[start : self.position]

    def _skips(self, marker: bytes) -> bool:
        found = self.content[self.position : self.position + 1] == marker
        self.position += found
        return found

    def _form(self, marker: int) -> struct.Struct:
        if marker not in _NUMBERS:
            raise ValueError(f"byte {self.position - 1:,} starts no number")
        return _NUMBERS[marker]

    def _number(self, marker: int) -> Any:
        form = self._form(marker)
        return form.unpack(self._take(form.size))[0]

    def _count(self) -> int:
        return self._number(self._take(1)[0])

    def _text(self) -> str:
        return str(self._take(self._count()), "utf-8")

    def _array(self) -> Any:
        if self._skips(b"$"):
            form = self._form(self._take(2)[0])
            return np.frombuffer(self._take(self._count() * form.size), form.format)
        if self._skips(b"#"):
            return [self.value() for _ in range(self._count())]
        items = []
        while not self._skips(b"]"):
            items.append(self.value())
        return items

    def _object(self) -> dict[str, Any]:
        members = {}
        while not self._skips(b"}"):
            key = self._text()
            members[key] = self.value()
        return members
