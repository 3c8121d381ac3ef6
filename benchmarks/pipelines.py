"""Times models that compute features or leaves beside their own library, which is the only peer that takes them all.

OMP_NUM_THREADS=1 python -m benchmarks.pipelines
"""

from functools import partial
from typing import Any

import numpy as np
from catboost import CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostRegressor, IsolationForest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBRegressor

import treecompile as tc

from .common import cached, flights, flights_frame, markdown_table, verdict
from .timing import best_time

ROWS, TRAINING_ROWS, TARGET = 100_000, 30_000, 2
CATEGORIES = ["carrier", "origin", "dest"]
_LIGHT = {"n_jobs": 1, "verbose": -1}
_ENCODER = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), CATEGORIES), remainder=StandardScaler(), sparse_threshold=0
)
# Each with whether it takes a table with categories.
MODELS = {
    "CatBoost with counters, 200 trees": (
        CatBoostRegressor(200, cat_features=CATEGORIES, verbose=0, allow_writing_files=False),
        True,
    ),
    "One-hot and scaling, XGBoost": (make_pipeline(_ENCODER, XGBRegressor(n_jobs=1)), True),
    "Scaling and PCA, LightGBM": (make_pipeline(StandardScaler(), PCA(10), LGBMRegressor(**_LIGHT)), False),
    "LightGBM with linear leaves": (LGBMRegressor(linear_tree=True, **_LIGHT), False),
    "Calibrated LightGBM, 3 folds": (CalibratedClassifierCV(LGBMClassifier(**_LIGHT), method="isotonic", cv=3), False),
    "AdaBoostRegressor": (AdaBoostRegressor(learning_rate=0.1, random_state=0), False),
    "IsolationForest": (IsolationForest(random_state=0), False),
}


@cached
def fitted(title: str) -> tuple[Any, Any]:
    estimator, takes_table = MODELS[title]
    X, y = flights_frame() if takes_table else flights()
    X, y = X if takes_table else X.astype(np.float64), y > 15 if hasattr(estimator, "predict_proba") else y
    return estimator.fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS]), X[-ROWS:]


def compare(title: str) -> list[str]:
    model, X = fitted(title)
    ours = tc.compile(model, threads=1).predict
    theirs = partial(model.predict, thread_count=1) if isinstance(model, CatBoostRegressor) else model.predict
    if not np.array_equal(ours(X), theirs(X)):
        raise SystemExit(f"treecompile's answers differ on {title}")
    (batch, peer_batch), (one, peer_one) = (
        [best_time(partial(predict, rows)) for predict in (ours, theirs)] for rows in (X, X[:1])
    )
    nanoseconds = (f"{seconds / ROWS * 1e9:,.0f}" for seconds in (batch, peer_batch))
    return [
        title,
        *nanoseconds,
        verdict(peer_batch / batch, TARGET),
        f"{one * 1e6:.1f}",
        verdict(peer_one / one, TARGET),
    ]


if __name__ == "__main__":
    header = ["", "ns a row", "Its own library", "Ratio", "µs for one row", "Ratio"]
    print(markdown_table(header, [*map(compare, MODELS)]))
