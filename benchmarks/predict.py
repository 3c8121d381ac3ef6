"""Times `tc.compile(model).predict` beside the other predictors, on one thread, and checks everyone's answers.

    python -m benchmarks.predict [WORKLOAD ...] [--seconds S] [--chart FILE] [--rebuild] [--quick]

Set OMP_NUM_THREADS=1. The first run takes some minutes, since lleaves and tl2cgen must build each model.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import treecompile as tc

from . import peers
from .common import CACHE, markdown_table, verdict
from .timing import batch_time
from .workloads import ROWS, WORKLOADS, Workload, fitted

SIZES = (ROWS, 1, 10, 100, 1000)
OURS = "treecompile"
PEERS = (*peers.IN_PROCESS, "tl2cgen", "lleaves")


@dataclass
class Result:
    workload: Workload
    # For each predictor, the seconds for each of SIZES.
    times: dict[str, list[float]] = field(default_factory=dict)
    builds: dict[str, float] = field(default_factory=dict)
    wrong: set[str] = field(default_factory=set)

    def fastest_peer(self, size: int) -> tuple[str, float]:
        """Wrong answers count too. Returns the peer, and its time over ours."""
        times = {name: seconds[SIZES.index(size)] for name, seconds in self.times.items()}
        ours = times.pop(OURS)
        name = min(times, key=times.__getitem__)
        return name, times[name] / ours


def measure(name: str, seconds: float, rebuild: bool, quick: bool) -> Result:
    model, X = fitted(name)
    result = Result(WORKLOADS[name])
    expected = peers.own_library(model, X)(X[:5000])

    def check(peer: str, got: np.ndarray) -> None:
        # Of two classes, some give both probabilities and some only the second.
        got, wanted = (np.reshape(answer, (5000, -1))[:, -1] for answer in (got, expected))
        if not np.allclose(got, wanted, rtol=1e-4, atol=1e-3):
            result.wrong.add(peer)

    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, TREECOMPILE_CACHE=empty):
        for build in (OURS, "cached"):
            start = time.perf_counter()
            ours = tc.compile(model, threads=1)
            result.builds[build] = time.perf_counter() - start
    predict = ours.predict_proba if hasattr(model, "predict_proba") else ours.predict
    if not np.array_equal(ours.predict(X), model.predict(X)):
        raise SystemExit(f"treecompile's answers differ on {name}")
    result.times[OURS] = [batch_time(predict, X, size, seconds) for size in SIZES]

    for peer, prepare in peers.IN_PROCESS.items():
        try:
            predict = prepare(model, X)
            check(peer, predict(X[:5000]))
        except Exception as error:
            print(f"{peer} does not take {name}: {error!s:.100}", file=sys.stderr)
        else:
            result.times[peer] = [batch_time(predict, X, size, seconds) for size in SIZES]
    folder = CACHE / "peers" / name
    if rebuild:
        shutil.rmtree(folder, ignore_errors=True)
    for peer in [] if quick else peers.compilers_for(model, ours.model.forest.n_nodes):
        timed, got = peers.run_compiler(peer, folder, model, X, SIZES, seconds)
        check(peer, got)
        result.times[peer] = timed["times"]
        if timed["build"]:
            result.builds[peer] = timed["build"]
    return result


def batch_table(results: list[Result]) -> str:
    def cell(result: Result, name: str) -> str:
        star = "\\*" * (name in result.wrong)
        return f"{result.times[name][0] / ROWS * 1e9:,.0f}{star}" if name in result.times else ""

    rows = [
        [
            r.workload.title,
            *(cell(r, name) for name in (OURS, *PEERS)),
            verdict(r.fastest_peer(ROWS)[1], r.workload.target),
        ]
        for r in results
    ]
    return markdown_table(["ns a row", OURS, *PEERS, "over the fastest"], rows)


def small_table(results: list[Result]) -> str:
    def cell(result: Result, size: int) -> str:
        ours = result.times[OURS][SIZES.index(size)]
        return f"{ours * 1e6:.1f}: {verdict(result.fastest_peer(size)[1], result.workload.small_target)}"

    rows = [[result.workload.title, *(cell(result, size) for size in SIZES[1:])] for result in results]
    return markdown_table(["µs a call, and over the fastest", *(f"{size:,} at a time" for size in SIZES[1:])], rows)


def build_table(results: list[Result]) -> str:
    names = (OURS, "cached", "tl2cgen", "lleaves")
    rows = [[r.workload.title, *(f"{r.builds[n]:.2f}" if n in r.builds else "" for n in names)] for r in results]
    return markdown_table(["seconds to build", *names], rows)


def draw_chart(results: list[Result], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 0.9 + 0.3 * len(results)), layout="constrained")
    axes: Any = figure.subplots()
    fastest = [result.fastest_peer(ROWS) for result in results]
    bars = axes.barh([result.workload.title for result in results], [ratio for _, ratio in fastest], color="#2a7f62")
    axes.bar_label(bars, [f"{ratio:.1f}x {peer}" for peer, ratio in fastest], padding=4)
    axes.axvline(1, color="0.3", linewidth=0.8)
    axes.set(xlabel=f"Speed over the fastest other predictor, {ROWS:,} rows, one thread", xmargin=0.22, ymargin=0.02)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": OURS}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--seconds", type=float, default=0.5, help="the time to spend on each figure")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw")
    parser.add_argument("--rebuild", action="store_true", help="make lleaves and tl2cgen build again, to time that")
    parser.add_argument("--quick", action="store_true", help="leave out lleaves and tl2cgen")
    options = parser.parse_args()
    results = [
        measure(name, options.seconds, options.rebuild, options.quick) for name in options.workloads or WORKLOADS
    ]
    print(batch_table(results), "\\* Gave wrong answers.", small_table(results), build_table(results), sep="\n\n")
    if options.chart:
        draw_chart(results, options.chart)


if __name__ == "__main__":
    main()
