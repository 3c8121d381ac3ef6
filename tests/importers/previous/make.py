"""Made the files of this folder, with XGBoost 2.1.4, LightGBM 3.3.5 and CatBoost 0.26.1.

Run it here as `python make.py LIBRARY`, with that version installed. The data is random.
"""

import importlib
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
X = pd.DataFrame({"a": rng.normal(size=200).round(2), "b": rng.normal(size=200).round(2)})
X["c"] = pd.Categorical.from_codes(rng.integers(0, 4, 200), ["w", "z", "x", "y"])
y = X["a"] + X["b"] + 3 * X["c"].isin(["w", "x"])
X.loc[::7, "a"] = np.nan
classes = np.digitize(y, [0.5, 2.5])


def record(files, rows, **answers):
    document = {"rows": rows[:16].values.tolist(), **{name: array[:16].tolist() for name, array in answers.items()}}
    Path(f"{files}.expected").write_text(json.dumps(document) + "\n")


def xgboost(library):
    codes = X.assign(c=X["c"].cat.codes)
    model = library.XGBClassifier(n_estimators=2, max_depth=2, enable_categorical=True).fit(X, y > 2)
    model.save_model("xgboost2.json")
    model.save_model("xgboost2.ubj")
    raw = model.predict(X, output_margin=True)
    leaves = model.get_booster().predict(library.DMatrix(X, enable_categorical=True), pred_leaf=True)
    record("xgboost2", codes, prediction=model.predict(X), raw=raw, leaves=leaves)
    data = library.DMatrix(codes, np.stack([y, -y * y], axis=1))
    booster = library.train({"max_depth": 2, "multi_strategy": "multi_output_tree"}, data, 2)
    booster.save_model("xgboost2-vector.json")
    record("xgboost2-vector", codes, prediction=booster.predict(data))


def lightgbm(library):
    model = library.LGBMClassifier(n_estimators=1, num_leaves=4, min_data_per_group=5).fit(X, classes)
    model.booster_.save_model("lightgbm3.txt")
    record("lightgbm3", X, raw=model.predict(X, raw_score=True), leaves=model.predict(X, pred_leaf=True))


def catboost(library):
    model = library.CatBoostClassifier(2, depth=2, cat_features=["c"], verbose=0, allow_writing_files=False)
    model.fit(X, np.array(["low", "mid", "high"])[classes])
    del model.get_metadata()["catboost_version_info"]
    model.save_model("catboost0.cbm")
    model.save_model("catboost0.json", format="json")
    raw = model.predict(X, prediction_type="RawFormulaVal")
    record("catboost0", X, prediction=model.predict(X), raw=raw, leaves=model.calc_leaf_indexes(X))


if __name__ == "__main__":
    globals()[sys.argv[1]](importlib.import_module(sys.argv[1]))
