"""The C templates, and the filters that spell C's types and literals."""

import math
import textwrap

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ...templating import Templates

# A question mark could start a trigraph.
_PLAIN = frozenset(range(32, 127)) - frozenset(b'"\\?')
_LONGEST_COMMENT = 60


def c_type(dtype: DTypeLike) -> str:
    name = np.dtype(dtype).name
    return {"float64": "double", "float32": "float"}.get(name, f"{name}_t")


def number(value: float, dtype: DTypeLike = np.float64) -> str:
    """The shortest literal that is exactly ``value`` in that type. One that is not finite needs math.h."""
    dtype = np.dtype(dtype)
    if dtype.kind == "u":
        return f"{int(value)}u" if value >= 2**31 else str(int(value))
    if dtype.kind == "i":
        # C has no negative literals, and the magnitude of the smallest number needs a wider type.
        return f"({int(value) + 1} - 1)" if value in (-(2**31), -(2**63)) else str(int(value))
    if math.isnan(value):
        return "NAN"
    if math.isinf(value):
        return "INFINITY" if value > 0 else "-INFINITY"
    return f"{np.float32(value)!s}f" if dtype == np.float32 else repr(float(value))


def numbers(values: ArrayLike, dtype: DTypeLike | None = None) -> str:
    """The indented lines of a flat array's initializer. Rows that fit on a line are not broken."""
    array = np.asarray(values, dtype)
    distinct, inverse = np.unique(array.ravel().view(f"u{array.itemsize}"), return_inverse=True)
    spelt = [number(value, array.dtype) for value in distinct.view(array.dtype).tolist()]
    items, count = np.array(spelt, object)[inverse].tolist(), 112 // (max(map(len, spelt)) + 2)
    count = count - count % array[0].size or count
    return "\n".join("    " + ", ".join(items[start : start + count]) + "," for start in range(0, len(items), count))


def utf8(text: object) -> bytes:
    return str(text).encode(errors="surrogatepass")


def c_string(text: object) -> str:
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in utf8(text)) + '"'


def comment(value: object) -> str:
    """Users' text as one short line that cannot end a comment or open another."""
    text = str(value)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:_LONGEST_COMMENT])
    for pair in ("*/", "/*", "??", "??"):
        shown = shown.replace(pair, "\\".join(pair))
    return shown + "..." * (len(text) > _LONGEST_COMMENT)


def paragraph(text: str) -> str:
    """Text refilled as lines of a block comment."""
    return textwrap.fill(" ".join(text.split()), 116, initial_indent=" * ", subsequent_indent=" * ")


def narrowest(values: ArrayLike) -> np.dtype:
    """The smallest integer type that holds all of ``values``."""
    array = np.asarray(values)
    low, high = int(array.min(initial=0)), int(array.max(initial=0))
    return np.min_scalar_type(high if low >= 0 else min(low, -high - 1))


TEMPLATES = Templates(
    "c", {function.__name__: function for function in (c_string, c_type, comment, number, numbers, paragraph)}
)
