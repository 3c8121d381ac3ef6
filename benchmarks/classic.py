"""Fitting speed of the classic algorithms: ``python -m benchmarks.classic [c45] [chaid] [scaling]``.

Needs Debian's ``weka`` for "c45", and PyPI's ``CHAID`` for "chaid".
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import treecompile as tc
from treecompile.train import classic

from .common import flights_frame, markdown_table, verdict
from .timing import best_time

N_ROWS = 100_000
WEKA_JAR = "/usr/share/java/weka.jar"
CHAID_DEPTH = 3


def customers(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Six numeric and six categorical columns, 3% gaps in one of each, and a noisy score."""
    random = np.random.default_rng(0)
    x = random.normal(size=(6, n_rows)).round(3)
    sizes = [2, 3, 4, 6, 10, 20]
    codes = [random.integers(size, size=n_rows) for size in sizes]
    effects = [np.cos(2.0 * column) for column in codes]
    score = x[0] + x[1] * effects[1] + np.abs(x[2]) - 0.8 + effects[3] + effects[5] / 2 + random.normal(size=n_rows)
    x[1, random.random(n_rows) < 0.03] = np.nan
    codes[3][random.random(n_rows) < 0.03] = -1
    columns: dict[str, Any] = {f"x{index}": column for index, column in enumerate(x)}
    for size, column in zip(sizes, codes, strict=True):
        columns[f"c{size}"] = pd.Categorical.from_codes(column, [f"v{code}" for code in range(size)])
    return pd.DataFrame(columns), score


def flights(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """The score is positive for a flight that arrived more than 15 minutes late."""
    frame, delay = flights_frame()
    return frame[:n_rows], delay[:n_rows] - 15


def fit_time(estimator: Any, X: pd.DataFrame, y: np.ndarray) -> float:
    return best_time(lambda: estimator.fit(X, y))


def j48(X: pd.DataFrame, y: np.ndarray) -> tuple[float, int]:
    """The seconds that Weka reports for the fit alone, and its number of leaves."""
    table = X.assign(label=pd.Categorical(y))
    kinds = [
        f"{{{','.join(map(str, c.cat.categories))}}}" if c.dtype == "category" else "real" for _, c in table.items()
    ]
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(table, kinds, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(f"@relation table\n{header}@data\n{table.to_csv(header=False, index=False, na_rep='?')}")
        command = ["java", "-Xmx4g", "-cp", WEKA_JAR, "weka.classifiers.trees.J48", "-no-cv", "-t", str(path)]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    (seconds,), (leaves,) = (re.findall(rf"{label}\s*:\s*([\d.]+)", report) for label in ("build model", "of Leaves"))
    return float(seconds), int(leaves)


def compare_c45() -> str:
    rows = []
    for data in (customers, flights):
        X, score = data(N_ROWS)
        tree = tc.C45Classifier()
        ours, (theirs, leaves) = fit_time(tree, X, score > 0), j48(X, score > 0)
        counts = f"{tree.get_n_leaves():,} and {leaves:,}"
        rows.append([data.__name__, f"{ours:.2f} s", f"{theirs:.2f} s", verdict(theirs / ours, 2), counts])
    return markdown_table(["Data", "C45Classifier", "J48", "Ratio", "Leaves"], rows)


def pypi_chaid(X: pd.DataFrame, y: np.ndarray) -> tuple[float, float]:
    """Seconds and training accuracy. It takes no numbers, so it gets their deciles, made outside the timing."""
    from CHAID import Tree

    kinds = {name: "nominal" if column.dtype == "category" else "ordinal" for name, column in X.items()}
    coded = {
        name: column.cat.codes if kinds[name] == "nominal" else pd.qcut(column, 10, labels=False, duplicates="drop")
        for name, column in X.items()
    }
    table, trees = pd.DataFrame(coded).assign(label=y.astype(int)), []

    def fit() -> None:
        limits = {"max_depth": CHAID_DEPTH, "min_parent_node_size": 20, "min_child_node_size": 7}
        trees.append(Tree.from_pandas_df(table, kinds, "label", **limits))
        trees[-1].build_tree()

    return best_time(fit), trees[-1].accuracy()


def compare_chaid() -> str:
    rows = []
    for data in (customers, flights):
        X, score = data(N_ROWS)
        tree = tc.CHAIDClassifier(max_depth=CHAID_DEPTH)
        ours, (theirs, accuracy) = fit_time(tree, X, score > 0), pypi_chaid(X, score > 0)
        accuracies = f"{tree.score(X, score > 0):.3f} and {accuracy:.3f}"
        rows.append([data.__name__, f"{ours:.2f} s", f"{theirs:.2f} s", verdict(theirs / ours, 10), accuracies])
    return markdown_table(["Data", "CHAIDClassifier", "PyPI CHAID", "Ratio", "Training accuracy"], rows)


def scaling() -> str:
    rows = []
    for name in classic.__all__:
        row = [name]
        for data in (customers, flights):
            X, score = data(N_ROWS)
            y = score > 0 if name.endswith("Classifier") else score
            small, large = (fit_time(getattr(tc, name)(), X[:count], y[:count]) for count in (N_ROWS // 10, N_ROWS))
            row += [f"{large:.2f} s", f"{large / small:.1f}x"]
        rows.append(row)
    return markdown_table(["Estimator", "customers", "over a tenth", "flights", "over a tenth"], rows)


if __name__ == "__main__":
    parts = {"c45": compare_c45, "chaid": compare_chaid, "scaling": scaling}
    for part in sys.argv[1:] or parts:
        print(parts[part](), end="\n\n", flush=True)
