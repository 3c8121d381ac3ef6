"""The filters that spell Python literals."""

import base64
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ...model import UnsupportedModelError
from ...model.floats import round32

_WIDTH = 120


def literal(value: Any) -> str:
    """A number, text, or a tuple of those. Lists and arrays become tuples."""
    value = _builtin(value)
    if isinstance(value, list | tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if type(value) not in (float, int, bool, str, bytes):
        raise UnsupportedModelError(f"generated Python cannot hold the {type(value).__name__} {value!r}")
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, str) and '"' not in value:
        return f'"{comment(value)}"'
    return repr(value)


def code_set(codes: Iterable[int]) -> str:
    members = ", ".join(map(str, codes))
    return f"{{{members}}}" if members else "set()"


def comment(text: str) -> str:
    """Text that cannot end its line."""
    return repr(text)[1:-1]


def fill(pieces: Iterable[str], indent: int = 4, separator: str = ", ") -> str:
    """Joins pieces into as few indented lines as fit the page, and never breaks a piece."""
    lines: list[str] = []
    for piece in pieces:
        if lines and len(lines[-1]) + len(piece) + 2 * len(separator) <= _WIDTH:
            lines[-1] += separator + piece
        else:
            lines.append(" " * indent + piece)
    return (separator.rstrip() + "\n").join(lines)


def as_base64(array: np.ndarray) -> str:
    text = base64.b64encode(array.astype(array.dtype.newbyteorder("<")).tobytes()).decode()
    return "\n".join(text[start : start + _WIDTH] for start in range(0, len(text), _WIDTH))


def label_types(labels: np.ndarray) -> list[str]:
    return sorted({type(_builtin(label)).__name__ for label in labels})


def _builtin(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


FILTERS: dict[str, Callable[..., Any]] = {
    "base64": as_base64,
    "code_set": code_set,
    "comment": comment,
    "fill": fill,
    "label_types": label_types,
    "literal": literal,
    "literals": lambda values, indent=4: fill(map(literal, values), indent),
    "prefixed": lambda item, prefix: f"{prefix}{item}",
    "round32": round32,
    "suffixed": lambda item, suffix: f"{item}{suffix}",
}
