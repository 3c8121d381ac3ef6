"""Plots of training and validation scores. Each needs matplotlib, and returns the axes that it drew on."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..importers import load
from . import colours
from .spelling import counted, number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ALPHAS = 25


def plot_validation(
    estimator: Any,
    X: Any,
    y: Any,
    parameter: str,
    values: Iterable[Any],
    *,
    cv: Any = 5,
    scoring: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The mean score on training and on held-out rows for each of a parameter's ``values``, with the best marked.

    ``cv`` and ``scoring`` are those of scikit-learn's `validation_curve`, but a number of folds shuffles the rows.
    """
    from .canvas import axes, finish

    values = list(values)
    scores = _scores(estimator, X, y, parameter, values, cv, scoring)
    ax = axes(ax)
    _draw(ax, estimator, parameter, values, scores, scoring)
    return finish(ax)


def plot_pruning(estimator: Any, X: Any, y: Any, *, cv: Any = 5, scoring: Any = None, ax: Axes | None = None) -> Axes:
    """`plot_validation` along a tree's cost-complexity pruning path, with the size of the best tree."""
    from sklearn.base import clone

    from .canvas import axes, finish

    if not hasattr(estimator, "cost_complexity_pruning_path"):
        raise TypeError(f"{type(estimator).__name__} has no cost-complexity pruning path; use plot_validation")
    alphas = np.unique(clone(estimator).cost_complexity_pruning_path(X, y).ccp_alphas.clip(min=0))
    # Each tree is the best from its alpha to the next, and is tried in the middle of that range.
    alphas = np.sqrt(alphas[:-1] * alphas[1:]) if len(alphas) > 1 else alphas
    if len(alphas) > _MOST_ALPHAS:
        # The last few cuts change the tree most, so they are the ones to keep.
        alphas = np.unique(alphas[-np.geomspace(1, len(alphas), _MOST_ALPHAS).round().astype(int)])
    scores = _scores(estimator, X, y, "ccp_alpha", alphas.tolist(), cv, scoring)
    best = len(alphas) - 1 - _best(scores[1][::-1])
    pruned = load(clone(estimator).set_params(ccp_alpha=alphas[best]).fit(X, y))
    ax, size = axes(ax), counted(int(pruned.forest.is_leaf.sum()), "leaf", "leaves")
    _draw(ax, estimator, "ccp_alpha", alphas.tolist(), scores, scoring, best, f" ({size})")
    return finish(ax)


def _scores(estimator: Any, X: Any, y: Any, parameter: str, values: list[Any], cv: Any, scoring: Any) -> Any:
    """Training and validation scores, each of shape (values, folds)."""
    from sklearn.base import is_classifier
    from sklearn.model_selection import check_cv, validation_curve

    if not values:
        raise ValueError(f"values lists nothing to try for {parameter}")
    if isinstance(cv, int):
        cv = type(check_cv(cv, y, classifier=is_classifier(estimator)))(cv, shuffle=True, random_state=0)
    options = {"cv": cv, "scoring": scoring, "error_score": "raise"}
    return validation_curve(estimator, X, y, param_name=parameter, param_range=values, **options)


def _best(validation: np.ndarray) -> int:
    return int(np.nan_to_num(validation.mean(axis=1), nan=-np.inf).argmax())


def _draw(
    ax: Axes,
    estimator: Any,
    parameter: str,
    values: list[Any],
    scores: Any,
    scoring: Any,
    best: int | None = None,
    note: str = "",
) -> None:
    from sklearn.base import is_classifier

    places = _place(ax, values)
    order = places.argsort()
    for at, (name, folds) in enumerate(zip(("training", "validation"), scores, strict=True)):
        mean, spread, colour = folds.mean(axis=1)[order], folds.std(axis=1)[order], colours.class_colour(at)
        ax.plot(places[order], mean, "o-", color=colour, markersize=3.5, label=name)
        ax.fill_between(places[order], mean - spread, mean + spread, color=colour, alpha=0.15, linewidth=0)
    best = _best(scores[1]) if best is None else best
    value = number(values[best], 3) if isinstance(values[best], float) else values[best]
    label = f"best: {scores[1][best].mean():.3f} at {value}{note}"
    ax.axvline(places[best], color=colours.MUTED, linestyle=":", linewidth=1.2, label=label)
    ax.legend(loc="best", fontsize="small", edgecolor="none", framealpha=0.6)
    ax.grid(axis="y", color=colours.LINE, alpha=0.35)
    default = "accuracy" if is_classifier(estimator) else "R²"
    ax.set(xlabel=parameter, ylabel=default if scoring is None else scoring if isinstance(scoring, str) else "score")


def _place(ax: Axes, values: list[Any]) -> np.ndarray:
    """Sets a scale that suits the values, and returns where they lie on it."""
    if not all(isinstance(value, numbers.Real) and not isinstance(value, bool) for value in values):
        ax.set_xticks(range(len(values)), [*map(str, values)])
        return np.arange(len(values))
    places = np.array(values)
    positive = places[places > 0]
    if positive.size and places.min() >= 0 and positive.max() >= 20 * positive.min():
        ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())), linscale=0.6)
        ax.set_xlim(0.8 * places.min(), 1.25 * places.max())
        ax.xaxis.set_major_formatter("{x:g}")
    elif places.dtype.kind == "i":
        ax.locator_params(axis="x", integer=True)
    return places
