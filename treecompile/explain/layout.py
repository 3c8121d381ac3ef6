"""Fits text into boxes and boxes into a tree, without a font at hand."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

_MOST_LINES = 8
# In ems, for DejaVu Sans, which is about the widest font that a viewer falls back to.
_WIDTHS = {"iljI.,:;'|/ ·": 0.34, "frt()[]-!\\": 0.42, "_*sczJ": 0.54, "mwMW%@…": 1.0, "≤≥≠<>=+#&~^": 0.84}


def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_character_width, text)) * size * (1.13 if bold else 1)


def wrapped(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Lines no wider than ``width``, broken between words where possible. Very long text loses its middle."""
    lines = [""]
    # A comparison stays with its number.
    for word in re.findall(r"(?:[≤≥≠<>=] )?[^ _]*[ _]?", text):
        for piece in [word] if text_width(word, size, bold) <= width else word:
            if text_width((lines[-1] + piece).rstrip(), size, bold) > width:
                lines.append("")
            lines[-1] += piece
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 4 : -3] = ["…"]
    return [line.strip() for line in lines if line.strip()]


def centres(children: Sequence[Sequence[int]], widths: Sequence[float], gap: float) -> np.ndarray:
    """The x of each node, from a left edge at 0. Parents must come before their children.

    Subtrees are pushed together until they are ``gap`` apart.
    """
    offsets = np.zeros(len(widths))
    # For each level of a subtree, its left and right edges, measured from the centre of the subtree's root.
    outlines: dict[int, np.ndarray] = {}
    for node in reversed(range(len(widths))):
        below = np.empty((0, 2))
        for child in children[node]:
            outline = outlines.pop(child)
            shared = min(len(below), len(outline))
            offsets[child] = (below[:shared, 1] - outline[:shared, 0]).max() + gap if shared else 0
            outline = outline + offsets[child]
            outline[:shared, 0] = below[:shared, 0]
            below = np.concatenate([outline, below[len(outline) :]])
        middle = offsets[children[node][-1]] / 2 if children[node] else 0
        offsets[list(children[node])] -= middle
        outlines[node] = np.concatenate([[[-widths[node] / 2, widths[node] / 2]], below - middle])
    offsets[0] = -outlines[0][:, 0].min()
    for node, own in enumerate(children):
        offsets[list(own)] += offsets[node]
    return offsets


@cache
def _character_width(character: str) -> float:
    if unicodedata.category(character) == "Mn":
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.3 if unicodedata.category(character) == "So" else 1.0
    listed = next((width for characters, width in _WIDTHS.items() if character in characters), None)
    if character.isascii():
        return listed or (0.74 if character.isupper() else 0.64)
    return listed or (0.85 if character.isupper() else 0.72)
