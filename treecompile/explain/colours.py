"""The colours that pictures, plots and the report share."""

import colorsys
import math

from .outcomes import Outcome

INK, MUTED, LINE, ACCENT = "#1c2430", "#4d5868", "#b9c1cc", "#5b34d6"

_PALETTE = (
    "#3b82d6",
    "#ee8434",
    "#2fa878",
    "#d65a9c",
    "#d9b310",
    "#2bb3c9",
    "#d9484b",
    "#8f6bd0",
    "#9a7451",
    "#7c8a99",
)


def class_colour(position: int) -> str:
    if position < len(_PALETTE):
        return _PALETTE[position]
    # Steps of the golden angle keep neighbouring hues apart.
    return _hex(colorsys.hls_to_rgb(position * 0.381966 % 1, 0.42 + position % 3 * 0.08, 0.55))


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour at 1."""
    return _hex(tuple(1 - strength * (1 - part / 255) for part in bytes.fromhex(colour[1:])))


def hue(outcome: Outcome) -> str:
    """Low and high numbers take the colours of the first and the second class."""
    return class_colour(int(outcome.strength > 0) if outcome.leaning is None else outcome.leaning)


def fill(outcome: Outcome) -> str:
    """Deeper for a purer node, and never too deep for dark text."""
    strength = abs(outcome.strength)
    return tint(hue(outcome), 0.04 + 0.42 * (0 if math.isnan(strength) else strength))


def bar(outcome: Outcome) -> list[tuple[str, float]]:
    """The colour and the share of each class that a node holds enough of to see."""
    return [(class_colour(at), round(share, 3)) for at, share in enumerate(outcome.shares) if share >= 0.005]


def _hex(parts: tuple[float, ...]) -> str:
    return "#" + bytes(round(part * 255) for part in parts).hex()
