"""Times each stage, and measures its memory, at a usual size and at ten times that size.

python -m benchmarks.scaling
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

import treecompile as tc

from .common import flights, markdown_table

Stages = dict[str, Callable[[], object]]


def stages(factor: int, folder: Path) -> Stages:
    """The usual size is 20,000 training rows, a forest of 100,000 nodes, and a million rows to predict."""
    X, y = flights()
    forest = ExtraTreesRegressor(50 * factor, max_leaf_nodes=1000, max_features=2, random_state=0).fit(
        X[:3000], y[:3000]
    )
    model, path = tc.load(forest), folder / f"{factor}.json"
    small = tc.compile(ExtraTreesRegressor(20, max_depth=6, random_state=0).fit(X[:3000], y[:3000]), threads=1)
    many = np.resize(X, (1_000_000 * factor, X.shape[1]))
    some = slice(20_000 * factor)
    return {
        "train a tree": partial(tc.DecisionTreeRegressor().fit, X[some], y[some]),
        "train 20 stages of boosting": partial(tc.GradientBoostingRegressor(n_estimators=20).fit, X[some], y[some]),
        "import": partial(tc.load, forest),
        "save": partial(model.save, path),
        "open": partial(tc.load, path),
        "compile": partial(tc.compile, model),
        **{f"export {target}": partial(tc.export, model, target) for target in ("c", "python", "sql")},
        "verify the compiled C": partial(tc.verify, forest, layout="auto"),
        "predict an array": partial(small.predict, many),
        "predict a pandas table": partial(small.predict, pd.DataFrame(many).astype({0: "uint16", 5: "category"})),
    }


def measure(call: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and the most megabytes that Python and NumPy allocate. Tracing is slow, so it has a run of its own."""
    start = time.perf_counter()
    call()
    seconds = time.perf_counter() - start
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        usual, large = ({name: measure(call) for name, call in stages(n, Path(folder)).items()} for n in (1, 10))
    rows = [
        [name, *(f"{times[name][0]:.2f}" for times in (usual, large)), *(f"{t[name][1]:,.0f}" for t in (usual, large))]
        for name in usual
    ]
    print(markdown_table(["", "Seconds", "at ten times", "MB", "at ten times"], rows))


if __name__ == "__main__":
    main()
