"""How long `load` takes on large models, and how that grows with their size: python -m benchmarks.importing"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import xgboost
from skl2onnx import to_onnx
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, HistGradientBoostingRegressor

import treecompile as tc

from .common import cached, flights, flights_frame, markdown_table
from .timing import best_time

TREES, ROWS = 1000, 5000
FOREST_TARGET, BOOSTER_TARGET = 2.0, 1.0
CATEGORIES = ["carrier", "origin", "dest"]
QUIET = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
BOOSTERS: dict[str, Callable[[int], Any]] = {
    "LightGBM": lambda trees: lightgbm.LGBMRegressor(n_estimators=trees, n_jobs=1, verbose=-1),
    "XGBoost": lambda trees: xgboost.XGBRegressor(n_estimators=trees, learning_rate=0.05, n_jobs=1),
    "CatBoost": lambda trees: catboost.CatBoostRegressor(trees, **QUIET),
    "CatBoost with counters": lambda trees: catboost.CatBoostRegressor(trees, cat_features=CATEGORIES, **QUIET),
    "HistGradientBoosting": lambda trees: HistGradientBoostingRegressor(max_iter=trees),
    "GradientBoosting": lambda trees: GradientBoostingRegressor(n_estimators=trees, max_depth=5, max_features=2),
}
FILES = {"LightGBM": ["txt"], "XGBoost": ["json", "ubj"], "CatBoost": ["json"], "CatBoost with counters": ["json"]}


def data(name: str, rows: int) -> tuple[Any, np.ndarray]:
    X, y = flights_frame() if "counters" in name else flights()
    return X[:rows], y[:rows]


@cached
def fitted(name: str, trees: int) -> Any:
    """A forest's trees have about 10,000 nodes each."""
    if name == "ExtraTrees":
        return ExtraTreesRegressor(trees, random_state=0).fit(*data(name, 5500))
    return BOOSTERS[name](trees).fit(*data(name, ROWS))


@cached
def as_onnx(name: str, trees: int) -> bytes:
    return to_onnx(fitted(name, trees), data(name, 1)[0]).SerializeToString()


def forms(name: str, trees: int, folder: Path) -> Iterator[tuple[str, Any]]:
    """The fitted model, and each kind of file that it can be saved as."""
    source = fitted(name, trees)
    yield "object", source
    for suffix in FILES.get(name, []):
        path = folder / f"{trees}.{suffix}"
        options = {"format": suffix} if isinstance(source, catboost.CatBoost) else {}
        getattr(source, "booster_", source).save_model(str(path), **options)
        yield f".{suffix}", path
    if name == "GradientBoosting":
        (path := folder / f"{trees}.onnx").write_bytes(as_onnx(name, trees))
        yield ".onnx", path


def measure(name: str, trees: int, target: float, folder: Path) -> Iterator[list[object]]:
    X, _ = data(name, 200)
    for (form, large), (_, small) in zip(forms(name, trees, folder), forms(name, trees // 10, folder), strict=True):
        model, expected = tc.load(large), fitted(name, trees).predict(X)
        # ONNX keeps the leaves as float32.
        np.testing.assert_allclose(model.predict(X).ravel(), expected, rtol=0, atol=1e-3 * (form == ".onnx"))
        seconds, tenth = (best_time(lambda source=source: tc.load(source), 0.3) for source in (large, small))
        verdict = f"{'meets' if seconds < target else 'MISSES'} {target:g} s"
        yield [
            name,
            form,
            f"{trees:,}",
            f"{model.forest.n_nodes:,}",
            f"{seconds:.2f} s",
            verdict,
            f"{seconds / tenth:.1f}x",
        ]


def main() -> None:
    jobs = [("ExtraTrees", 100, FOREST_TARGET), *((name, TREES, BOOSTER_TARGET) for name in BOOSTERS)]
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for job in jobs for row in measure(*job, Path(folder))]
    print(markdown_table(["Source", "Form", "Trees", "Nodes", "Load", "Target", "Against a tenth of the trees"], rows))


if __name__ == "__main__":
    main()
