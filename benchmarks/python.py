"""Times the generated Python beside m2cgen, pure-predict and each model's own library.

Usage: python -m benchmarks.python [--prepare] [MODEL ...]
"""

import argparse
import importlib.util
import py_compile
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import m2cgen
import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from pure_sklearn.map import convert_estimator
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

import treecompile as tc

from .common import cached, flights, markdown_table, verdict
from .timing import best_time

TRAINING_ROWS, BATCH = 50_000, 2_000
ROUNDS = 9


def delays(*cuts: float) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    def data() -> tuple[np.ndarray, np.ndarray]:
        X, delay = flights()
        return X, np.digitize(delay, cuts) if cuts else delay

    return data


def synthetic() -> tuple[np.ndarray, np.ndarray]:
    return make_classification(TRAINING_ROWS + BATCH, n_features=20, n_informative=15, random_state=0)


@dataclass(frozen=True)
class Case:
    title: str
    data: Callable[[], tuple[np.ndarray, np.ndarray]]
    estimator: Any

    @property
    def is_forest(self) -> bool:
        return isinstance(self.estimator, RandomForestClassifier)


_LIGHTGBM = {"max_depth": 6, "num_leaves": 64, "n_jobs": 1, "verbose": -1}
# m2cgen needs to be told the base score.
_XGBOOST = {"n_estimators": 100, "max_depth": 6, "base_score": 0.5, "n_jobs": 1}
_FOREST = {"max_depth": 6, "random_state": 0}
CASES = {
    "forest": Case("Random forest, 3 classes", delays(-5, 15), RandomForestClassifier(**_FOREST)),
    "lightgbm": Case("LightGBM, 2 classes", delays(15), LGBMClassifier(**_LIGHTGBM)),
    "lightgbm-3": Case("LightGBM, 3 classes", delays(-5, 15), LGBMClassifier(**_LIGHTGBM)),
    "lightgbm-31": Case("LightGBM, regression, 31 leaves", delays(), LGBMRegressor(**_LIGHTGBM | {"num_leaves": 31})),
    "xgboost": Case("XGBoost, 2 classes", delays(15), XGBClassifier(**_XGBOOST)),
    "synthetic-forest": Case("Random forest, synthetic", synthetic, RandomForestClassifier(**_FOREST)),
    "synthetic-lightgbm": Case("LightGBM, synthetic", synthetic, LGBMClassifier(**_LIGHTGBM)),
    "synthetic-xgboost": Case("XGBoost, synthetic", synthetic, XGBClassifier(**_XGBOOST)),
}


@cached
def prepared(name: str) -> tuple[Any, np.ndarray, str]:
    """The fitted model, its held-out rows, and m2cgen's code for it."""
    X, y = CASES[name].data()
    X = X[: TRAINING_ROWS + BATCH].astype(np.float64)
    estimator = CASES[name].estimator.fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS])
    return estimator, X[TRAINING_ROWS:], m2cgen.export_to_python(estimator)


def best_times(calls: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The calls take turns, so that a slow spell of the machine falls on them all."""
    rounds = [{name: best_time(call, budget=0.03) for name, call in calls.items()} for _ in range(ROUNDS)]
    return {name: min(times[name] for times in rounds) for name in calls}


def import_time(path: Path, *, compiled: bool) -> float:
    """Seconds that a new interpreter takes to import the file, with or without its bytecode on disk."""
    if compiled:
        py_compile.compile(str(path), doraise=True)
    script = (
        f"import sys, time; sys.path.insert(0, {str(path.parent)!r}); start = time.perf_counter(); "
        f"import {path.stem}; print(time.perf_counter() - start)"
    )
    runs = range(9 if compiled else 2)
    return min(float(subprocess.check_output([sys.executable, "-I", "-S", "-B", "-c", script])) for _ in runs)


def load(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def measure(name: str, folder: Path) -> tuple[list[str], list[str]]:
    """One model's line in the table of speed, and in that of size."""
    case, (estimator, X, peer_code) = CASES[name], prepared(name)
    (our_path,), peer_path = tc.export(estimator, "python", name="ours").write(folder), folder / "peer.py"
    peer_path.write_text(peer_code)
    imports = [[import_time(path, compiled=compiled) for path in (our_path, peer_path)] for compiled in (False, True)]
    ours, peer, rows = load(our_path), load(peer_path), X.tolist()

    method, output = ("predict_proba", "proba") if hasattr(ours, "predict_proba") else ("predict", "prediction")
    one_row, own = getattr(ours, method), getattr(estimator, method)
    results = ours.predict_batch(rows, output)
    assert results == [one_row(row) for row in rows]
    assert np.array_equal(ours.predict_batch(rows, "leaves"), tc.load(estimator).apply(X))
    np.testing.assert_allclose(results, own(X), rtol=0, atol=1e-6 if own(X).dtype == np.float32 else 1e-15)

    times = best_times(
        {
            "m2cgen": lambda: [peer.score(row) for row in rows],
            "row": lambda: [one_row(row) for row in rows],
            "batch": lambda: ours.predict_batch(rows, output),
        }
    )
    per_row = {key: seconds / BATCH * 1e6 for key, seconds in times.items()}
    library = best_time(lambda: own(X[:1]), budget=0.1) * 1e6
    pure = "-"
    if case.is_forest:
        converted = convert_estimator(estimator)
        pure = f"{best_time(lambda: converted.predict_proba(rows[:1]), budget=0.1) * 1e6:.0f}"
        pure += f" / {best_time(lambda: converted.predict_proba(rows), budget=0) / BATCH * 1e6:.0f}"
    row_target, batch_target = (5, 8) if case.is_forest else (1.5, 3)
    speed = [
        f"{per_row['row']:.1f}",
        f"{per_row['batch']:.1f}",
        f"{per_row['m2cgen']:.1f}",
        verdict(times["m2cgen"] / times["row"], row_target),
        verdict(times["m2cgen"] / times["batch"], batch_target),
        pure,
        f"{library:.0f}",
    ]
    our_size, peer_size = our_path.stat().st_size, peer_path.stat().st_size
    share = f"{our_size / peer_size:.0%}"
    share += "" if case.is_forest else f" ({'meets' if our_size <= 0.6 * peer_size else 'MISSES'} 60%)"
    size = [f"{our_size / 1000:.0f} / {peer_size / 1000:.0f}", share]
    size += [f"{mine * 1000:.2f} / {theirs * 1000:.2f}, {verdict(theirs / mine, 1)}" for mine, theirs in imports]
    return [case.title, *speed], [case.title, *size]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=", ".join(CASES))
    parser.add_argument("--prepare", action="store_true", help="only fit the models, and keep them for the next run")
    options = parser.parse_args()
    lines = []
    for name in options.models or CASES:
        prepared(name)
        if not options.prepare:
            with tempfile.TemporaryDirectory() as folder:
                lines.append(measure(name, Path(folder)))
    if lines:
        speed = ["µs a row", "One row", "2,000 rows", "m2cgen", "One row, over m2cgen", "2,000 rows, over m2cgen"]
        print(markdown_table([*speed, "pure-predict, 1 / 2,000", "Own library, 1"], [line[0] for line in lines]))
        size = ["Ours / m2cgen", "KB", "Share", "First import, ms", "Import from bytecode, ms"]
        print("\n" + markdown_table(size, [line[1] for line in lines]))


if __name__ == "__main__":
    main()
