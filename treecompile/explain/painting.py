"""Paints a tree's scene with matplotlib."""

from pathlib import Path as FilePath

import numpy as np

from . import colours
from .canvas import Axes, font_families
from .scene import Box, Line, Scene

# isort: split
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

_UNITS_PER_INCH = 96
_MOST_PIXELS, _LONGEST_SIDE = 50e6, 60_000
_CURVE = [Path.MOVETO, Path.LINETO, Path.CURVE4, Path.CURVE4, Path.CURVE4, Path.LINETO]


def save_scene(scene: Scene, path: FilePath) -> None:
    figure = Figure(figsize=(scene.width / _UNITS_PER_INCH, scene.height / _UNITS_PER_INCH))
    paint_scene(scene, figure.add_axes((0, 0, 1, 1)))
    zoom = min(2, (_MOST_PIXELS / scene.width / scene.height) ** 0.5, _LONGEST_SIDE / max(scene.width, scene.height))
    figure.savefig(path, dpi=_UNITS_PER_INCH * zoom, facecolor="white")


def paint_scene(scene: Scene, ax: Axes) -> None:
    """Text is drawn as outlines, which shrink with the boxes on axes of any size."""
    ax.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal", anchor="N")
    ax.set_axis_off()
    points = 72 / ax.figure.dpi * min(ax.bbox.width / scene.width, ax.bbox.height / scene.height)
    lines = [key.line for key in scene.keys] + [line for box in scene.boxes for line, _ in box.texts()]
    families = font_families("".join(line.text for line in lines))
    for box in sorted(scene.boxes[1:], key=lambda box: box.is_on_path):
        colour = colours.ACCENT if box.is_on_path else colours.LINE
        ax.add_artist(PathPatch(Path(scene.curve(box), _CURVE), fc="none", ec=colour, lw=box.thickness * points))
    for box in scene.boxes:
        _paint_box(ax, box, points)
        for line, baseline in box.texts():
            _paint_text(ax, line, families, box.x, baseline, centred=True)
    for key in scene.keys:
        if key.colour:
            ax.add_artist(Rectangle((key.x - 16, key.y - 10), 11, 11, fc=key.colour, lw=0))
        _paint_text(ax, key.line, families, key.x, key.y, centred=False)


def _paint_box(ax: Axes, box: Box, points: float) -> None:
    stroke, thickness = (colours.ACCENT, 2.5) if box.is_on_path else (box.stroke, 1.2)
    corner, dashes = (box.x - box.width / 2, box.y), "--" if box.is_cut_off else "-"
    shape = "round,pad=0,rounding_size=8"
    ax.add_artist(
        FancyBboxPatch(corner, box.width, box.height, shape, fc=box.fill, ec=stroke, lw=thickness * points, ls=dashes)
    )
    for colour, x, y, width, height in box.bar_parts():
        ax.add_artist(Rectangle((x, y), width, height, fc=colour, lw=0))


def _paint_text(ax: Axes, line: Line, families: list[str], x: float, y: float, centred: bool) -> None:
    font = FontProperties(family=families, weight="bold" if line.bold else "normal")
    vertices, codes = text_to_path.get_text_path(font, line.text)
    if not len(vertices):
        return
    outline = np.array(vertices) * line.size / text_to_path.FONT_SCALE
    width = outline[:, 0].max()
    squeeze = min(1, line.width / width) if width > 0 else 1
    outline = outline * [squeeze, -1] + [x - width * squeeze / 2 * centred, y]
    ax.add_artist(PathPatch(Path(outline, codes), fc=line.colour, lw=0, snap=False))
