"""Builds and times lleaves or tl2cgen. They pin old dependencies, so this script runs in an environment of their own.

Usage: python peer_compilers.py PEER FOLDER SECONDS [BATCH_SIZE ...]
FOLDER holds X.npy and the model. The predictions go there too, and the times are printed as JSON.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from timing import batch_time


def lleaves_predictor(folder: Path, built: Path):
    import lleaves

    model = lleaves.Model(str(folder / "lightgbm.txt"))
    model.compile(cache=str(built))
    return lambda X: model.predict(X, n_jobs=1)


def tl2cgen_predictor(folder: Path, built: Path):
    import tl2cgen
    import treelite

    if not built.exists():
        model = treelite.Model.deserialize(folder / "treelite.bin")
        tl2cgen.export_lib(model, "gcc", built, params={"quantize": 1, "parallel_comp": 16}, nthread=1)
    predictor = tl2cgen.Predictor(built, nthread=1)
    dtype = predictor.threshold_type
    return lambda X: predictor.predict(tl2cgen.DMatrix(X, dtype=dtype))


def main() -> None:
    peer, folder, seconds, *sizes = sys.argv[1:]
    built = Path(folder, f"{peer}.so")
    cold, start = not built.exists(), time.perf_counter()
    predict = {"lleaves": lleaves_predictor, "tl2cgen": tl2cgen_predictor}[peer](built.parent, built)
    build = time.perf_counter() - start if cold else None
    X = np.load(built.with_name("X.npy"))
    np.save(built.with_suffix(".npy"), predict(X[:5000]))
    print(json.dumps({"build": build, "times": [batch_time(predict, X, int(size), float(seconds)) for size in sizes]}))


if __name__ == "__main__":
    main()
