"""`treecompile bench`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .. import api
from ..lower import lower
from ..model import Model, Rows, TargetUnavailableError, UnsupportedModelError
from . import terminal
from .data.inputs import read_inputs
from .loading import load_model
from .options import ModelFile, Reading, Timing


def run(file: ModelFile, data: Path | None, reading: Reading, timing: Timing, as_json: bool) -> None:
    model = load_model(file).model
    rows = _rows(model, data, reading, timing)
    builders: dict[str, Callable[[], Any]] = {
        "NumPy reference": lambda: model,
        "c": lambda: api.compile(model, "c", threads=timing.threads),
        "python": lambda: api.compile(model, "python"),
        "sql (duckdb)": lambda: api.compile(model, "sql", dialect="duckdb"),
        "sql (sqlite)": lambda: api.compile(model, "sql", dialect="sqlite"),
    }
    results = []
    with terminal.working("Timing") as progress:
        for title, build in builders.items():
            results.append({"target": title, **_measure(build, rows, timing.seconds)})
            progress(len(results) / len(builders))
    if as_json:
        terminal.print_json({"rows": "given" if data else "random", "results": results})
        return
    timed = [each for each in results if "skipped" not in each]
    header = ["Target", "Ready in", "One row", "Each row of a batch", "Batch", "Rows a second"]
    terminal.table(header, map(_table_row, timed), right=range(1, len(header)))
    source = f"the rows of {data}" if data else "random rows around the model's cuts; give DATA for real ones"
    terminal.say(f"Timed from Python, on {source}.", "dim")
    terminal.note(f"{each['target']} was not run: {each['skipped']}" for each in results if "skipped" in each)


def _rows(model: Model, data: Path | None, reading: Reading, timing: Timing) -> Rows:
    if data:
        given = read_inputs(data, reading, model, timing.ignore)
        return given.take(np.arange(timing.rows) % len(given))
    return Rows.encoded(model.schema, _random_rows(model, timing.rows))


def _random_rows(model: Model, count: int) -> np.ndarray:
    """Encoded rows that fall on both sides of the model's cuts."""
    generator, forest = np.random.default_rng(0), lower(model.for_types([np.dtype(float)] * model.n_inputs)).forest
    rows = generator.standard_normal((count, model.n_inputs))
    for index, column in enumerate(model.inputs):
        cuts = forest.cut[(forest.feature == index) & (np.abs(forest.cut) < 1e30)]
        if column.categories:
            rows[:, index] = generator.choice(len(column.categories) if column.is_text else column.categories, count)
        elif cuts.size:
            rows[:, index] = generator.choice(cuts, count) + rows[:, index] * (cuts.std() or 1.0) / 4
    return rows


def _measure(build: Callable[[], Any], rows: Rows, seconds: float) -> dict[str, Any]:
    """A slow target gets only as many of the rows as it can predict in the time."""
    start = time.perf_counter()
    try:
        predictor = build()
        predictor.predict(next(rows.parts(1)))
    except (TargetUnavailableError, UnsupportedModelError) as error:
        return {"skipped": str(error)}
    ready = time.perf_counter() - start
    one, size = _best_time(predictor, rows, 1, seconds / 4), min(100, len(rows))
    # A query takes a while to plan, so the batch also grows until its rows take longer than that.
    while size < len(rows) and _best_time(predictor, rows, size, 0) < max(seconds / 10, 3 * one):
        size = min(size * 10, len(rows))
    return {
        "seconds_to_build": ready,
        "seconds_for_one_row": one,
        "batch_rows": size,
        "seconds_a_row_in_a_batch": _best_time(predictor, rows, size, seconds) / size,
    }


def _best_time(predictor: Any, rows: Rows, size: int, seconds: float) -> float:
    part: Any = next(rows.parts(size))
    # An array is the quickest way in, as it would be for a caller.
    part = part.matrix() if rows.schema.arrays_are_encoded else part
    best, deadline = np.inf, time.perf_counter() + seconds
    while True:
        start = time.perf_counter()
        predictor.predict(part)
        best = min(best, time.perf_counter() - start)
        if time.perf_counter() >= deadline:
            return best


def _table_row(result: dict[str, Any]) -> list[str]:
    each = result["seconds_a_row_in_a_batch"]
    times = map(_duration, [result["seconds_to_build"], result["seconds_for_one_row"], each])
    return [result["target"], *times, f"{result['batch_rows']:,}", f"{float(f'{1 / each:.3g}'):,.0f}"]


def _duration(seconds: float) -> str:
    scale, unit = next((each for each in [(1, "s"), (1e-3, "ms"), (1e-6, "µs")] if seconds >= each[0]), (1e-9, "ns"))
    return f"{seconds / scale:,.1f} {unit}"
