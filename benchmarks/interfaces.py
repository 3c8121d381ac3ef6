"""Times the other ways to call a compiled predictor: kinds of input, threads, `apply` and `predict_proba`.

python -m benchmarks.interfaces
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from lightgbm import LGBMRegressor

import treecompile as tc

from .common import cached, flights_frame, markdown_table, verdict
from .peers import library_of, own_library
from .timing import best_time
from .workloads import ROWS, WORKLOADS, fitted

SECONDS = 0.2


@cached
def with_named_categories() -> tuple[Any, pd.DataFrame]:
    frame, delay = flights_frame()
    model = LGBMRegressor(n_estimators=500, n_jobs=1, verbose=-1).fit(frame[:ROWS], delay[:ROWS])
    return model, frame[ROWS : 2 * ROWS]


def input_row(title: str, model: Any, X: np.ndarray, frame: pd.DataFrame) -> list[str]:
    predict, table = tc.compile(model, threads=1).predict, pl.from_pandas(frame)
    forms = [X, X.astype(np.float64), np.asfortranarray(X), frame, table, table.to_arrow()]
    times = [best_time(partial(predict, form), SECONDS) / ROWS * 1e9 for form in forms]
    return [title, *(f"{time:.0f}" for time in times), f"{max(times) / min(times):.2f}x"]


def input_table() -> str:
    rows = []
    for name in ("lightgbm", "xgboost", "wide-lightgbm", "tree"):
        model, X = fitted(name)
        rows.append(input_row(WORKLOADS[name].title, model, X, pd.DataFrame(X).rename(columns=str)))
    model, frame = with_named_categories()
    codes = frame.assign(**{name: frame[name].cat.codes for name in frame.select_dtypes("category")})
    rows.append(input_row("LightGBM, named categories", model, np.ascontiguousarray(codes, np.float32), frame))
    header = ["ns a row", "float32", "float64", "Fortran order", "pandas", "Polars", "Arrow", "worst over best"]
    return markdown_table(header, rows)


def own_apply(model: Any, X: np.ndarray) -> Any:
    match library_of(model):
        case "lightgbm":
            return model.booster_.predict(X, pred_leaf=True, num_threads=1)
        case "catboost":
            return model.calc_leaf_indexes(X, thread_count=1)
    return model.apply(X)


def output_table() -> str:
    rows = []
    for name in ("lightgbm", "xgboost", "classes-xgboost", "forest", "deep-forest", "catboost", "tree"):
        model, X = fitted(name)
        X, many = X[:20_000], np.tile(X, (5, 1))
        one, two = (tc.compile(model, threads=threads) for threads in (1, 2))
        calls = [(partial(own_apply, model, X), partial(one.apply, X))]
        calls.append((partial(one.predict, many), partial(two.predict, many)))
        if hasattr(model, "predict_proba"):
            calls.append((partial(own_library(model, X), X), partial(one.predict_proba, X)))
        ratios = [best_time(slow, SECONDS) / best_time(fast, SECONDS) for slow, fast in calls]
        rows.append([WORKLOADS[name].title, *map(verdict, ratios, (2, 1.8, 2)), ""][:4])
    return markdown_table(["", "`apply` over the source's", "two threads over one", "`predict_proba`"], rows)


if __name__ == "__main__":
    print(input_table(), output_table(), sep="\n\n")
