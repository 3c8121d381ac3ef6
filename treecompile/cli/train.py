"""`treecompile train`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..model import Model
from ..model.wording import counted
from ..train.folds import hold_out
from . import terminal
from .data.training import TrainingData, read_training_data
from .estimators import Grid, build_estimator
from .export import Order, deliver
from .fitting import column_order, fit_in_view, in_file_order, scores_of, tune, with_columns
from .loading import Loaded
from .options import Columns, Learning, Reading

_COLUMNS_SHOWN = 40
_TRIALS_SHOWN = 5
# Of the training rows. The rows that verification builds reach the rest of the model.
_ROWS_CHECKED = 2000
# A gap in the first score that is worth a note.
_OVERFITTING = 0.1
_SCORE_TITLES = {"r2": "R²", "roc_auc": "ROC AUC"}


def run(path: Path, reading: Reading, columns: Columns, learning: Learning, order: Order, as_json: bool) -> None:
    data = read_and_describe(path, reading, columns, as_json)
    estimator, grid = build_estimator(learning, data)
    by_name = column_order(estimator, data.names)
    model, result = _learn(estimator, grid, with_columns(data, by_name), learning, as_json)
    deliver_trained(in_file_order(model, by_name), data, order, result, as_json)


def _learn(
    estimator: Any, grid: Grid, data: TrainingData, learning: Learning, as_json: bool
) -> tuple[Model, dict[str, Any]]:
    fitted, held = hold_out(data.y, data.classifies, learning.holdout, learning.seed)
    trials = _tune(estimator, grid, data, fitted, learning, as_json) if grid else []
    if trials:
        estimator.set_params(**trials[0]["parameters"])
    scores = _scores(fit_in_view(estimator, data, fitted), data, training=fitted, held_out=held) if len(held) else {}
    final = fit_in_view(estimator, data, np.arange(len(data.y)))
    scores = scores or _scores(final, data, training=fitted)
    if not as_json:
        _print_scores(final, scores, len(fitted), len(held), tuned=bool(grid))
    result = {"estimator": type(final).__name__, "parameters": estimator.get_params(), "tuning": trials}
    return final.to_model(), result | {"held_out_rows": len(held), "scores": scores}


def read_and_describe(path: Path, reading: Reading, columns: Columns, as_json: bool) -> TrainingData:
    with terminal.working(f"Reading {path}"):
        data = read_training_data(path, reading, columns)
    if not as_json:
        _print_columns(data)
    terminal.note(data.notes)
    return data


def deliver_trained(model: Model, data: TrainingData, order: Order, result: dict[str, Any], as_json: bool) -> None:
    checked = np.unique(np.linspace(0, len(data.y) - 1, _ROWS_CHECKED).astype(int))
    task = "classify" if data.classifies else "regress"
    facts = {"task": task, "rows": len(data.y), "columns": data.readings, "notes": data.notes}
    deliver(Loaded.of(model), data.X.take(checked), order, facts | result, as_json)


def _scores(estimator: Any, data: TrainingData, **parts: np.ndarray) -> dict[str, dict[str, float]]:
    with terminal.working("Scoring"):
        return {name: scores_of(estimator, data, rows) for name, rows in parts.items()}


def _print_columns(data: TrainingData) -> None:
    classes = counted(len(set(data.y.tolist())), "class", "classes")
    task = f"classification ({classes})" if data.classifies else "regression"
    size = f"{counted(len(data.y), 'row')} and {counted(len(data.names), 'column')}"
    terminal.say(f"Predicting {data.readings[0]['column']} by {task}, from {size}", "bold")
    terminal.say()
    # Of a wide table, the plain numbers are the columns that need no second look.
    shown = [each for at, each in enumerate(data.readings) if at < _COLUMNS_SHOWN or each["read_as"] != "number"]
    terminal.table(["Column", "Read as", "Values", "Missing"], map(_column_row, shown))
    if hidden := len(data.readings) - len(shown):
        terminal.say(f"and {hidden:,} more of numbers, which --json lists", "dim")
    terminal.say()


def _column_row(reading: dict[str, Any]) -> list[Any]:
    spellings = f" ({', '.join(reading['missing_as'])})" if reading["missing_as"] else ""
    missing = f"{reading['missing']:,}{spellings}" if reading["missing"] else ""
    style = {"label": "bold", "left out": "yellow"}.get(reading["read_as"], "")
    return [reading["column"], terminal.plain(reading["read_as"], style), reading["values"], missing]


def _tune(
    estimator: Any, grid: Grid, data: TrainingData, rows: np.ndarray, learning: Learning, as_json: bool
) -> list[dict[str, Any]]:
    trials = tune(estimator, grid, data, rows, learning.folds, learning.seed)
    if not as_json:
        terminal.say(
            f"The best of {counted(len(trials), 'setting')}, by {learning.folds}-fold cross-validation", "bold"
        )
        terminal.say()
        best = [[*map(t.parameters.get, grid), f"{t.mean:.3f} ± {t.deviation:.3f}"] for t in trials[:_TRIALS_SHOWN]]
        terminal.table([*grid, "accuracy" if data.classifies else "R²"], best, right=range(len(grid) + 1))
        terminal.say()
    return [asdict(trial) for trial in trials]


def _print_scores(final: Any, scores: dict[str, dict[str, float]], n_fitted: int, n_held: int, tuned: bool) -> None:
    forest = final.to_model().forest
    trees = f"{counted(forest.n_trees, 'tree')} with " if forest.n_trees > 1 else ""
    terminal.say(
        f"Trained a {type(final).__name__}: {trees}{counted(int(forest.is_leaf.sum()), 'leaf', 'leaves')}", "bold"
    )
    terminal.say()
    titles = ["Score", f"Training ({n_fitted:,})", f"Held out ({n_held:,})"][: 1 + len(scores)]
    rows = [
        [_SCORE_TITLES.get(name, name.replace("_", " ")), *(_figure(part[name]) for part in scores.values())]
        for name in scores["training"]
    ]
    terminal.table(titles, rows, right=[1, 2])
    if n_held:
        terminal.say(f"After this scoring, it was trained again on all {n_fitted + n_held:,} rows.", "dim")
    terminal.say()
    first = [next(iter(part.values())) for part in scores.values()]
    if first[0] - first[-1] > _OVERFITTING and not tuned and forest.n_trees == 1:
        terminal.note(["The tree fits its training rows much better than new ones. Try --tune or --algorithm forest."])


def _figure(score: float) -> str:
    if np.isnan(score):
        return "-"
    return format(score, ",.1f" if abs(score) >= 100 else ".2e" if 0 < abs(score) < 0.01 else ".3f")
