"""Training beside scikit-learn and LightGBM, on one thread.

python -m benchmarks.train [trees] [small] [forests] [boosting] [slow_boosting] [memory] [scaling]
"""

import sys
import tracemalloc
from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np
from sklearn import ensemble, tree
from sklearn.datasets import make_friedman1
from sklearn.metrics import log_loss, mean_squared_error
from threadpoolctl import threadpool_limits

from treecompile import train

from .common import flights, markdown_table, verdict
from .timing import best_time

ROWS = 100_000
Lines = Iterator[list[object]]


class Task:
    """Rows to learn from, and 20,000 others to score."""

    def __init__(self, name: str, kind: str, X: np.ndarray, y: np.ndarray, n_rows: int) -> None:
        self.name, self.kind = name, kind
        self.learn, self.test = (X[:n_rows], y[:n_rows]), (X[-20_000:], y[-20_000:])

    def seconds(self, estimator: Any) -> float:
        return best_time(lambda: estimator.fit(*self.learn), budget=0.2)

    def loss(self, estimator: Any) -> float:
        X, y = self.test
        if self.kind == "Classifier":
            return log_loss(y, estimator.predict_proba(X))
        return mean_squared_error(y, estimator.predict(X))


def tasks(n_rows: int) -> Iterator[Task]:
    for name, (X, y) in {
        "flights": flights(),
        "Friedman": make_friedman1(120_000, 20, noise=1, random_state=0),
    }.items():
        yield Task(f"{name}, regression", "Regressor", X, y, n_rows)
        yield Task(f"{name}, 2 classes", "Classifier", X, y > np.median(y), n_rows)


def beside_sklearn(family: str, n_rows: int, target: float, **params: Any) -> Lines:
    for task in tasks(n_rows):
        modules = train, tree if family == "DecisionTree" else ensemble
        ours, theirs = (getattr(module, family + task.kind)(random_state=0, **params) for module in modules)
        mine, peer = task.seconds(ours), task.seconds(theirs)
        scores = " / ".join(f"{estimator.score(*task.test):.3f}" for estimator in (ours, theirs))
        label = ", ".join([family, *(f"{name}={value}" for name, value in params.items())])
        yield [label, f"{n_rows:,} {task.name}", f"{mine:.3g} / {peer:.3g} s", verdict(peer / mine, target), scores]


def trees() -> Lines:
    yield from beside_sklearn("DecisionTree", ROWS, 2.5, max_depth=12)
    yield from beside_sklearn("DecisionTree", ROWS, 1.5)


def small() -> Lines:
    for family in ("DecisionTree", "RandomForest", "ExtraTrees"):
        yield from beside_sklearn(family, 500, 0.5)


def forests() -> Lines:
    for family in ("RandomForest", "ExtraTrees"):
        yield from beside_sklearn(family, ROWS, 1.5, n_estimators=5)


def slow_boosting() -> Lines:
    yield from beside_sklearn("GradientBoosting", ROWS, 5, n_estimators=10)


def boosting() -> Lines:
    for task in tasks(ROWS):
        ours = getattr(train, "GradientBoosting" + task.kind)(max_leaf_nodes=31, max_depth=None, min_samples_leaf=20)
        theirs = getattr(lightgbm, "LGBM" + task.kind)(n_jobs=1, verbose=-1)
        mine, peer = task.seconds(ours), task.seconds(theirs)
        excess = task.loss(ours) / task.loss(theirs) - 1
        speed = f"{mine / peer:.1f}x the time ({'meets' if mine <= 4 * peer else 'MISSES'} 4x)"
        loss = f"loss {excess:+.1%} ({'meets' if excess <= 0.02 else 'MISSES'} 2%)"
        yield ["100 x 31 leaves, LightGBM", f"{ROWS:,} {task.name}", f"{mine:.3g} / {peer:.3g} s", speed, loss]


def memory() -> Lines:
    X, y = make_friedman1(1_000_000, 20, noise=1, random_state=0)
    fits = [
        (train.DecisionTreeRegressor(), y),
        (train.DecisionTreeClassifier(), y > 14),
        (train.RandomForestClassifier(2), y > 14),
        (train.GradientBoostingClassifier(n_estimators=3), y > 14),
    ]
    for estimator, target in fits:
        tracemalloc.start()
        estimator.fit(X, target)
        share = tracemalloc.get_traced_memory()[1] / X.nbytes
        tracemalloc.stop()
        yield [
            estimator,
            "1,000,000 x 20",
            "",
            f"{share:.1f}x the input ({'meets' if share <= 3 else 'MISSES'} 3x)",
            "",
        ]


def scaling() -> Lines:
    X, y = make_friedman1(ROWS, 10, noise=1, random_state=0)
    for criterion in ("squared_error", "poisson", "absolute_error"):
        stump = train.DecisionTreeRegressor(criterion=criterion, max_depth=3)
        few, many = (Task("", "Regressor", X, np.abs(y), n_rows).seconds(stump) for n_rows in (ROWS // 10, ROWS))
        yield [stump, "10,000 / 100,000 Friedman", f"{few:.3g} / {many:.3g} s", f"{many / few:.0f}x the time", ""]


def main() -> None:
    parts = {part.__name__: part for part in (trees, small, forests, boosting, slow_boosting, memory, scaling)}
    with threadpool_limits(1):
        lines = [line for name in sys.argv[1:] or parts for line in parts[name]()]
    print(markdown_table(["Estimator", "Data", "Ours / peer", "Result", "Held-out score, ours / peer"], lines))


if __name__ == "__main__":
    main()
