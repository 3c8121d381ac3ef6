"""What all drawing with matplotlib shares. Importing this module needs matplotlib."""

from functools import lru_cache

from ..model import TargetUnavailableError
from . import colours

try:
    from matplotlib import font_manager, rcParams
    from matplotlib.axes import Axes
    from matplotlib.text import Text
except ImportError as error:
    raise TargetUnavailableError("this picture needs matplotlib: pip install 'treecompile[plot]'") from error

__all__ = ["Axes", "axes", "finish", "font_families"]


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """The user's axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def finish(ax: Axes) -> Axes:
    """Quietens the frame, and shows users' text as it is: in any script, with no mathematics between $ signs."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_color(colours.LINE)
    ax.tick_params(color=colours.LINE, labelcolor=colours.MUTED)
    texts = [text for text in ax.findobj(Text) if "\\mathdefault" not in text.get_text()]
    families = font_families("".join(text.get_text() for text in texts))
    for text in texts:
        text.set(fontfamily=families, parse_math="$" not in text.get_text())
    return ax


def font_families(text: str) -> list[str]:
    """The default font families, then installed ones for the characters of ``text`` that those lack."""
    families = list(rcParams["font.family"])
    lacking = {ord(character) for character in text if character.isprintable()}
    lacking -= _characters(font_manager.findfont(font_manager.FontProperties()))
    # Plain sans-serif faces come first. The last resort has only a placeholder for each character.
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        if lacking and font.name not in families and "Last Resort" not in font.name:
            found = lacking & _characters(font.fname)
            families += [font.name] * bool(found)
            lacking -= found
    return families


@lru_cache(maxsize=8)
def _characters(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
