"""The command's start-up time, and `predict` on ten million CSV rows beside pandas and LightGBM.

The peer takes minutes, and `--rows` chooses a smaller file. `--alone` leaves the peer out.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np

from .common import CACHE, flights_frame, markdown_table, verdict

COMMAND = [sys.executable, "-m", "treecompile"]
# Both sides may use every core, and each reads the file, predicts and writes a CSV.
PEER = """
import sys, lightgbm, pandas
model, data, output = sys.argv[1:]
frame = pandas.read_csv(data, dtype=dict.fromkeys(["carrier", "origin", "dest"], "category"))
pandas.DataFrame({"prediction": lightgbm.Booster(model_file=model).predict(frame)}).to_csv(output, index=False)
"""
# A child's peak memory starts from its parent's, so a small process in between starts and measures it.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def model_file() -> Path:
    path = CACHE / "cli-lightgbm-500.txt"
    if not path.exists():
        import lightgbm

        lightgbm.LGBMRegressor(n_estimators=500, verbose=-1).fit(*flights_frame()).booster_.save_model(path)
    return path


def data_file(n_rows: int) -> Path:
    """The flights, over and over."""
    path = CACHE / f"cli-flights-{n_rows}.csv"
    if not path.exists():
        header, *lines = flights_frame()[0].to_csv(index=False, float_format="%g").splitlines(keepends=True)
        with path.open("w") as file:
            file.write(header)
            for start in range(0, n_rows, len(lines)):
                file.writelines(lines[: n_rows - start])
    return path


def measure(command: list[str | Path], **environment: str) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    settings = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"} | environment
    seconds, peak = subprocess.check_output([sys.executable, "-c", METER, *command], env=settings).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def predictions(path: Path) -> np.ndarray:
    return duckdb.read_csv(str(path), dtype=["DOUBLE"]).fetchnumpy()["prediction"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--alone", action="store_true")
    arguments = parser.parse_args()
    model, data = model_file(), data_file(arguments.rows)
    table = []
    for words in (["--help"], ["train", "--help"]):
        seconds = float(np.median([measure([*COMMAND, *words])[0] for _ in range(5)]))
        table.append([" ".join(words), f"{seconds:.2f} s", "", f"{'meets' if seconds < 0.3 else 'MISSES'} 0.3 s"])
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.csv"), Path(folder, "theirs.csv")
        # An empty cache, so that the time includes compiling the model.
        seconds, peak = measure([*COMMAND, "predict", model, data, "-o", ours], TREECOMPILE_CACHE=f"{folder}/cache")
        memory = f"{'meets' if peak < 1000 else 'MISSES'} 1 GB"
        table.append([f"predict, {arguments.rows:,} rows", f"{seconds:.1f} s", f"{peak:,.0f} MB", memory])
        if not arguments.alone:
            slower, peak = measure([sys.executable, "-c", PEER, model, data, theirs])
            np.testing.assert_array_equal(predictions(ours), predictions(theirs))
            table.append(["pandas and LightGBM", f"{slower:.1f} s", f"{peak:,.0f} MB", verdict(slower / seconds, 3)])
    print(markdown_table(["Work", "Time", "Peak memory", "Target"], table))


if __name__ == "__main__":
    main()
