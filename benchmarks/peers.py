"""The other predictors, each on one thread. A function returns a `predict`, or raises if it cannot take the model."""

import json
import subprocess
import sys
import venv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from .common import CACHE

Predict = Callable[[np.ndarray], np.ndarray]

_OLD_PINS = ["lleaves", "llvmlite==0.43.0", "tl2cgen", "numpy<2", "treelite==4.1.2"]
# Past this many nodes, lleaves and tl2cgen take an hour or more to build.
_MOST_NODES_TO_COMPILE = 200_000


def library_of(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


def own_library(model: Any, X: np.ndarray) -> Predict:
    """The quickest public call of the model's own library."""
    match library_of(model):
        case "lightgbm":
            booster = model.booster_
            return lambda X: booster.predict(X, num_threads=1)
        case "xgboost":
            return model.get_booster().inplace_predict
        case "catboost":
            return lambda X: model.predict(X, thread_count=1)
    return getattr(model, "predict_proba", model.predict)


def onedal(model: Any, X: np.ndarray) -> Predict:
    import daal4py

    daal4py.daalinit(1)
    converted = daal4py.mb.convert_model(_treelite(model) if library_of(model) == "sklearn" else model)
    return getattr(converted, "predict_proba", converted.predict)


def onnx_runtime(model: Any, X: np.ndarray) -> Predict:
    import onnxmltools
    import onnxruntime
    import skl2onnx
    from onnxmltools.convert.common.data_types import FloatTensorType

    types = [("X", FloatTensorType([None, X.shape[1]]))]
    match library_of(model):
        case "lightgbm":
            graph = onnxmltools.convert_lightgbm(model, initial_types=types, zipmap=False).SerializeToString()
        case "xgboost":
            graph = onnxmltools.convert_xgboost(model, initial_types=types).SerializeToString()
        case "catboost":
            model.save_model(str(CACHE / "catboost.onnx"), format="onnx")
            graph = (CACHE / "catboost.onnx").read_bytes()
        case _:
            graph = skl2onnx.to_onnx(
                model, X[:1], options={"zipmap": False} if is_classifier(model) else None
            ).SerializeToString()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(graph, options)
    name, outputs = session.get_inputs()[0].name, [session.get_outputs()[-1].name]
    return lambda X: session.run(outputs, {name: X})[0]


IN_PROCESS = {"own library": own_library, "oneDAL": onedal, "ONNX Runtime": onnx_runtime}


def compilers_for(model: Any, n_nodes: int) -> list[str]:
    if n_nodes > _MOST_NODES_TO_COMPILE or library_of(model) == "catboost":
        return []
    return ["tl2cgen", "lleaves"] if library_of(model) == "lightgbm" else ["tl2cgen"]


def run_compiler(
    peer: str, folder: Path, model: Any, X: np.ndarray, sizes: Sequence[int], seconds: float
) -> tuple[dict[str, Any], np.ndarray]:
    """The peer's times, and its predictions on the first rows. What it built stays in ``folder`` for the next run."""
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "X.npy", X)
    if not (folder / f"{peer}.so").exists():
        if peer == "lleaves":
            model.booster_.save_model(folder / "lightgbm.txt")
        else:
            _treelite(model).serialize(folder / "treelite.bin")
    script = Path(__file__).with_name("peer_compilers.py")
    command = [_old_python(), script, peer, folder, str(seconds), *map(str, sizes)]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return json.loads(printed.splitlines()[-1]), np.load(folder / f"{peer}.npy")


def _treelite(model: Any) -> Any:
    import treelite
    from sklearn.ensemble import RandomForestRegressor

    match library_of(model):
        case "lightgbm":
            return treelite.frontend.from_lightgbm(model.booster_)
        case "xgboost":
            return treelite.frontend.from_xgboost(model.get_booster())
    if hasattr(model, "tree_"):
        # treelite takes a single tree only as a forest of one.
        tree, model = model, RandomForestRegressor(1)
        model.estimators_, model.n_outputs_, model.n_features_in_ = [tree], 1, tree.n_features_in_
    return treelite.sklearn.import_model(model)


def _old_python() -> Path:
    folder = CACHE / "peer-compilers"
    if not (folder / "ready").exists():
        print("Installing lleaves and tl2cgen in an environment of their own", file=sys.stderr)
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", "-q", *_OLD_PINS], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"
