"""Names and literals that an engine reads back exactly."""

import math
import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from ...model import UnsupportedModelError
from .dialects import Dialect

LARGEST = sys.float_info.max

# What some engine, setting or client would read as more than itself: escapes, line ends, and Spark's ${variable}.
_UNSAFE = re.compile(r"([\x00-\x1f\x7f\\]|\$(?=\{))")
_RESCALE = 2.0**600


def quoted(dialect: Dialect, name: str) -> str:
    if not name or "\0" in name:
        raise ValueError(f"{name!r} cannot be a name in SQL")
    opening, closing = dialect.quotes
    return opening + name.translate(str.maketrans(dialect.quote_escapes)) + closing


def name_key(dialect: Dialect, name: str) -> bytes:
    """What the engine keeps of a name, to tell it from others."""
    return (name.lower() if dialect.ignores_case else name).encode()[: dialect.longest_name]


def require_distinct(dialect: Dialect, names: Iterable[str], what: str) -> None:
    seen: dict[bytes, str] = {}
    for name in names:
        if (key := name_key(dialect, name)) in seen:
            raise ValueError(f"{dialect.title} cannot tell the {what} {seen[key]!r} and {name!r} apart")
        seen[key] = name


def literal(dialect: Dialect, value: Any) -> str:
    """A label, a category or an id, in its own type."""
    if isinstance(value, bool):
        return dialect.booleans[value]
    if isinstance(value, int):
        if value >= 2**63 and not dialect.holds_uint64:
            raise UnsupportedModelError(f"{dialect.title} has no whole number as large as {value}")
        return str(value)
    return double(dialect, value) if isinstance(value, float) else string(dialect, str(value))


def string(dialect: Dialect, text: str) -> str:
    if "\0" in text and not dialect.holds_nul:
        raise UnsupportedModelError(f"{dialect.title} has no text with a NUL character, as in {text!r}")
    if re.search("[\ud800-\udfff]", text):
        raise UnsupportedModelError(f"SQL has no text with half of a surrogate pair, as in {text!r}")
    parts = [
        dialect.character.format(ord(part)) if odd % 2 else dialect.string.format(part.replace("'", dialect.apostrophe))
        for odd, part in enumerate(_UNSAFE.split(text))
        if part or not text
    ]
    if not _UNSAFE.search(text):
        return parts[0]
    return dialect.concatenated.format(dialect.concatenation.join(parts))


def double(dialect: Dialect, value: float) -> str:
    """NaN is NULL. On an engine without infinities, the largest double stands for one."""
    if math.isnan(value):
        return "NULL"
    if math.isinf(value):
        return "-" * (value < 0) + (dialect.infinity or double(dialect, LARGEST))
    if 0 < abs(value) < dialect.smallest_literal:
        return f"({double(dialect, value * _RESCALE)} / {double(dialect, _RESCALE)})"
    return dialect.double.format(_digits(float(value)))


def _digits(value: float) -> str:
    """The shortest digits, unless they lie so near the next double that a parser that rounds twice might take that."""
    digits = repr(value)
    if abs(float(Decimal(digits) - Decimal(value))) > 0.47 * math.ulp(math.nextafter(value, 0)):
        return f"{value:.16e}"
    # Without an exponent, most engines would read a decimal.
    return digits if "e" in digits else digits.removesuffix(".0") + "e0"
