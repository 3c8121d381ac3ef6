"""Users' text and a model's numbers, written for people."""

import math
from typing import NamedTuple

from rich.cells import cell_len

from ..model.schema import category_text
from ..templating import Templates

# Importers move a cut by up to two float32 steps from the number that the source printed.
_FLOAT32_SLACK = 2.0**-22
_FLOAT64_SLACK = 2.0**-50
# LightGBM writes zero as 1e-35, and infinity as 1e300.
_TINY, HUGE = 1e-30, 1e300


class Bound(NamedTuple):
    """A cut as it is shown. The number itself goes left if it is ``inclusive``."""

    text: str
    inclusive: bool


def printable(value: object, separators: str = "") -> str:
    """One line of text, in quotes if it could otherwise be misread or mistaken for another."""
    text = category_text(value)
    plain = text.isprintable() and text == " ".join(text.split()) and text[:1] not in ("", "'", '"')
    return text if plain and not any(mark in text for mark in separators) else repr(text)


def padded(texts: list[str], right: bool = False) -> list[str]:
    """The texts at one width in a terminal."""
    widths = [*map(cell_len, texts)]
    widest = max(widths, default=0)
    gaps = [" " * (widest - width) for width in widths]
    return [gap + text if right else text + gap for text, gap in zip(texts, gaps, strict=True)]


def exact_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def number(value: float, digits: int = 4) -> str:
    """``digits`` significant digits, or all those before the point if that is more."""
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value + 0.0:.{digits}g}"


def signed(value: float) -> str:
    return "+" * (value > 0) + number(value)


def percent(share: float) -> str:
    """Only nothing is 0%, and only everything is 100%."""
    if math.isnan(share):
        return ""
    text = f"{share:.0%}" if 0.095 <= share < 0.99 or share in (0, 1) else f"{share:.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)


def counted(count: float, one: str, many: str = "") -> str:
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def short_bound(cut: float, *, room: float = math.inf, rounding: float = 0.0) -> Bound:
    """The shortest number that stands for a cut, and is no more than ``room`` from it.

    It sends every whole number, and every number of up to six digits, the way that the cut does. A long one is then
    moved by up to ``rounding``, which gives up that promise.
    """
    if abs(cut) < _TINY and abs(cut) <= room:
        return Bound("0", cut >= 0)
    shown, digits = _shortest(cut, min(abs(cut) * _FLOAT64_SLACK, room))
    if digits > 9:
        slack = min(abs(cut) * _FLOAT32_SLACK, 0.25 if abs(cut) < 2**53 else math.inf, room)
        shown, digits = _shortest(cut, slack)
        # Nobody expects this number in particular, so it may as well be one that reads "at most".
        if shown > cut and digits > 6 and not shown.is_integer():
            shown, digits = _shortest(cut - slack / 2, slack / 2)
    if digits > 5 and rounding:
        rough, fewer = _shortest(cut, rounding)
        if fewer < digits:
            return Bound(exact_number(rough), True)
    return Bound(exact_number(shown), shown <= cut)


def _shortest(value: float, slack: float) -> tuple[float, int]:
    for digits in range(1, 17):
        if abs((rounded := float(f"{value:.{digits}g}")) - value) <= slack:
            return rounded, digits
    return value, 17


def _dot_text(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


TEMPLATES = Templates(
    "explain",
    {"printable": printable, "number": number, "percent": percent, "counted": counted, "dot_text": _dot_text},
)
