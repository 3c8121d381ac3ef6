"""Fits, scores and tunes an estimator on parts of the training data."""

import sys
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from ..model import Model
from ..model.tables import Table
from ..model.wording import counted
from ..train.folds import shuffled
from . import terminal
from .data.cells import gist
from .data.training import TrainingData
from .estimators import Grid


@dataclass(frozen=True)
class Trial:
    parameters: dict[str, Any]
    mean: float
    deviation: float


def column_order(estimator: Any, names: list[str]) -> list[int]:
    """By name, so that the file's order breaks no ties, unless a parameter's list relies on that order."""
    if any(isinstance(value, list | tuple) for value in estimator.get_params().values()):
        return list(range(len(names)))
    return sorted(range(len(names)), key=lambda index: (gist(names[index]), names[index]))


def with_columns(data: TrainingData, order: list[int]) -> TrainingData:
    names = [data.names[index] for index in order]
    return replace(data, X=Table(data.X.n_rows, len(order), lambda index: data.X.column(order[index]), names))


def in_file_order(model: Model, order: list[int]) -> Model:
    """Undoes `with_columns` in the model, so that generated code takes its inputs as the file has them."""
    schema = replace(model.schema, inputs=tuple(model.inputs[index] for index in np.argsort(order)))
    return model.renumbered(model.features, [*order, *range(len(order), len(model.definitions))], schema=schema)


def fit(estimator: Any, data: TrainingData, rows: np.ndarray, **parameters: Any) -> Any:
    return clone(estimator).set_params(**parameters).fit(data.X.take(rows), data.y[rows], **_weighted(data, rows))


def fit_in_view(estimator: Any, data: TrainingData, rows: np.ndarray) -> Any:
    """With a progress bar. An ensemble draws its own, which counts its trees."""
    if "verbose" in estimator.get_params() and sys.stderr.isatty():
        return fit(estimator, data, rows, verbose=1)
    with terminal.working(f"Training on {counted(len(rows), 'row')}"):
        return fit(estimator, data, rows)


def tune(estimator: Any, grid: Grid, data: TrainingData, rows: np.ndarray, folds: int, seed: int) -> list[Trial]:
    """Cross-validates each point of the grid. The best comes first, and among equals the earlier."""
    if len(rows) < 2 * folds:
        raise ValueError(f"{counted(len(rows), 'row')} are too few for {folds} folds; see --folds")
    rows, points = shuffled(data.y, data.classifies, rows, seed), ParameterGrid(grid)
    trials: list[Trial] = []
    fold_of = np.arange(len(rows)) % folds
    with terminal.working(f"Trying {counted(len(points), 'setting')} on {folds} folds") as progress:
        for point in points:
            scores = []
            for fold in range(folds):
                fitted, held = fit(estimator, data, np.sort(rows[fold_of != fold]), **point), rows[fold_of == fold]
                scores.append(fitted.score(data.X.take(held), data.y[held], **_weighted(data, held)))
                progress((len(trials) + (fold + 1) / folds) / len(points))
            trials.append(Trial(point, float(np.mean(scores)), float(np.std(scores))))
    return sorted(trials, key=lambda trial: -round(trial.mean, 12))


def scores_of(estimator: Any, data: TrainingData, rows: np.ndarray) -> dict[str, float]:
    """The first is the one that tuning maximises. A score that these rows leave undefined is NaN."""
    X, y, weighted = data.X.take(rows), data.y[rows], _weighted(data, rows)
    predicted = estimator.predict(X)
    with warnings.catch_warnings(action="ignore"):
        if not data.classifies:
            return {
                "r2": metrics.r2_score(y, predicted, **weighted),
                "root_mean_squared_error": metrics.root_mean_squared_error(y, predicted, **weighted),
                "mean_absolute_error": metrics.mean_absolute_error(y, predicted, **weighted),
            }
        scores = {
            "accuracy": metrics.accuracy_score(y, predicted, **weighted),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted, **weighted),
        }
        if len(estimator.classes_) == 2:
            chance = estimator.predict_proba(X)[:, 1]
            scores["roc_auc"] = metrics.roc_auc_score(y == estimator.classes_[1], chance, **weighted)
    return scores


def _weighted(data: TrainingData, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {} if data.weights is None else {"sample_weight": data.weights[rows]}
