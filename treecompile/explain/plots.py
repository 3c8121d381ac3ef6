"""Plots of a fitted model. Each needs matplotlib, draws on ``ax`` or on a new figure, and returns the axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..importers import load
from ..model import Model
from . import colours
from .importances import Kind, checked_kind, feature_importances
from .layout import wrapped
from .outcomes import class_name, sureness
from .slices import Axis, Slice
from .spelling import TEMPLATES, percent, printable
from .subjects import input_subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DOTS: dict[str, Any] = {"s": 20, "edgecolors": "white", "linewidths": 0.5, "zorder": 2}
_MOST_KEYS = 12


def plot_regions(
    source: Any,
    X: Any,
    y: Any = None,
    features: Sequence[str | int] | None = None,
    *,
    output: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """The prediction over two inputs, by default the most important, with the rows of ``X`` as dots coloured by ``y``.

    Other inputs are held at their median or commonest value. ``output`` picks one of several labels or values.
    """
    from .canvas import axes, finish

    model = load(source)
    plane = Slice(model, X, [features] if isinstance(features, str) else features, 2, 300)
    target = _target(model, plane, y, output)
    ax, (across, up) = axes(ax), plane.axes
    predicted = plane.answers("prediction")[..., output].T
    if model.scoring.decision:
        _draw_classes(ax, plane, predicted, target, output)
    else:
        values = np.append(predicted, [] if target is None else target)
        scale: dict[str, Any] = {"cmap": "viridis", "vmin": np.nanmin(values), "vmax": np.nanmax(values)}
        mesh = ax.pcolormesh(across.edges, up.edges, predicted, rasterized=True, **scale)
        ax.scatter(
            across.points, up.points, **({"c": colours.INK} if target is None else {"c": target, **scale}), **_DOTS
        )
        ax.figure.colorbar(mesh, ax=ax, label="prediction").outline.set_visible(False)
    _label(ax.xaxis, across)
    _label(ax.yaxis, up)
    ax.set(xlim=across.edges[[0, -1]], ylim=up.edges[[0, -1]])
    return finish(ax)


def plot_steps(
    source: Any, X: Any, y: Any = None, feature: str | int | None = None, *, output: int = 0, ax: Axes | None = None
) -> Axes:
    """The prediction along one input, by default the most important, over the points of ``X`` and ``y``.

    Other inputs are held at their median or commonest value. A classifier shows the probability of each class.
    """
    from .canvas import axes, finish

    model = load(source)
    line = Slice(model, X, None if feature is None else [feature], 1, 2000)
    target = _target(model, line, y, output)
    ax, (axis,), decision = axes(ax), line.axes, model.scoring.decision
    if decision is None:
        curves = [line.answers("prediction")[:, output]]
        if target is not None:
            ax.scatter(axis.points, target, c=colours.tint(colours.MUTED, 0.6), **_DOTS)
    else:
        curves = list(_probabilities(line, output).T)
    steps = [
        ax.stairs(curve, axis.edges, baseline=None, color=colours.class_colour(at), linewidth=2, zorder=3)
        for at, curve in enumerate(curves)
    ]
    if decision:
        _legend(ax, steps, decision.classes[output])
    _label(ax.xaxis, axis)
    ax.set(xlim=axis.edges[[0, -1]], ylabel="probability" if decision else "prediction")
    return finish(ax)


def plot_importances(source: Any, kind: Kind | None = None, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """Bars for the ``top`` largest `feature_importances`."""
    from .canvas import axes, finish

    model = load(source)
    ranked = list(feature_importances(model, kind).items())[:top]
    names = [wrapped(printable(name), 260, 11) for name, _ in ranked]
    shares = [share for _, share in ranked]
    heights = np.array([0.8 + 0.7 * len(lines) for lines in names])
    places = heights.cumsum() - heights / 2
    ax = axes(ax, (6.4, 0.8 + 0.22 * heights.sum()))
    bars = ax.barh(places, shares, height=1.05, color=colours.class_colour(0))
    ax.bar_label(bars, [*map(percent, shares)], padding=4, color=colours.MUTED)
    ax.set_yticks(places, ["\n".join(lines) for lines in names])
    measure = TEMPLATES.macros("facts.txt.j2").measure(checked_kind(model, kind))
    ax.set(xticks=[], xlabel=measure, xlim=(0, 1.15 * max(shares, default=0) or 1), ylim=(heights.sum(), 0))
    ax.spines["bottom"].set_visible(False)
    return finish(ax)


def _target(model: Model, cut: Slice, y: Any, output: int) -> np.ndarray | None:
    """One column of ``y``, with labels as positions in their classes and -1 for any other."""
    if output not in range(model.widths["prediction"]):
        raise ValueError(f"output must be from 0 to {model.widths['prediction'] - 1}, not {output!r}")
    if y is None:
        return None
    if len(y) != len(cut.rows):
        raise ValueError(f"X has {len(cut.rows):,} rows, but y has {len(y):,}")
    column = np.asarray(y).reshape(len(y), -1)[:, output]
    if model.scoring.decision is None:
        return column.astype(np.float64)
    position = {label: at for at, label in enumerate(model.scoring.decision.classes[output].tolist())}
    return np.array([position.get(label, -1) for label in column.tolist()])


def _probabilities(cut: Slice, output: int) -> np.ndarray:
    """For one label. A model without probabilities is sure of its answer."""
    decision = cut.model.scoring.decision
    assert decision is not None
    start, stop = decision.bounds[output]
    if cut.model.widths.get("proba") == decision.bounds[-1][1]:
        return cut.answers("proba")[..., start:stop]
    return (cut.answers("prediction")[..., output, None] == np.arange(stop - start)) * 1.0


def _draw_classes(ax: Axes, plane: Slice, predicted: np.ndarray, target: np.ndarray | None, output: int) -> None:
    from matplotlib.colors import to_rgba_array
    from matplotlib.patches import Patch

    assert plane.model.scoring.decision is not None
    classes, (across, up) = plane.model.scoring.decision.classes[output], plane.axes
    palette = to_rgba_array([*map(colours.class_colour, range(len(classes))), colours.INK])[:, :3]
    strength = sureness(_probabilities(plane, output).max(axis=2).T, len(classes))
    shades = 1 - (0.12 + 0.28 * strength[..., None]) * (1 - palette[predicted])
    ax.pcolormesh(across.edges, up.edges, shades, rasterized=True)
    ax.scatter(across.points, up.points, c=palette[[-1] if target is None else target], **_DOTS)
    _legend(ax, [Patch(color=colour) for colour in palette[:-1]], classes)


def _legend(ax: Axes, handles: Sequence[Any], classes: np.ndarray) -> None:
    if len(classes) <= _MOST_KEYS:
        names = ["\n".join(wrapped(class_name(label), 180, 11)) for label in classes.tolist()]
        ax.legend(handles, names, loc="best", fontsize="small", handlelength=1, edgecolor="none")


def _label(side: Any, axis: Axis) -> None:
    subject = input_subject(axis.column)
    side.set_label_text("\n".join(wrapped(subject.name, 340, 11)))
    if axis.column.categories is not None:
        codes = range(0, len(axis.middles), 1 + len(axis.middles) // 25)
        names = ["\n".join(wrapped(subject.code_name(code), 130, 11)) for code in codes]
        side.set_ticks(codes, names, rotation=90 * (side.axis_name == "x" and len(codes) > 4))
