"""The exported kernels as a user builds them: in a program of its own, with other compilers and for other machines."""

import subprocess
import sys

import numpy as np
import pytest
from lightgbm import LGBMRegressor

import treecompile as tc
from tests.random_models import random_model, random_rows
from tests.support import require_program
from treecompile.backends.c import vector
from treecompile.backends.c.host import HostEngine
from treecompile.backends.c.program import INPUT_TYPES

# Each batch gets memory of its exact size, so that a sanitizer sees any stray access. Two threads run at once.
MAIN = r"""
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "model.h"
static double rows[ROWS * MODEL_N_INPUTS];
static void *work(void *out) {
    static const size_t counts[] = {COUNTS};
    for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
        const size_t n = counts[k];
        double *x = malloc(n * MODEL_N_INPUTS * sizeof *x + !n);
        TOTAL *raw = malloc(n * MODEL_N_RAW * sizeof *raw + !n);
        int32_t *leaves = malloc(n * MODEL_N_TREES * sizeof *leaves + !n);
        memcpy(x, rows, n * MODEL_N_INPUTS * sizeof *x);
        model_predict_raw_batch(x, n, raw);
        model_apply_batch(x, n, leaves);
        if (out) fwrite(raw, sizeof *raw, n * MODEL_N_RAW, out), fwrite(leaves, sizeof *leaves, n * MODEL_N_TREES, out);
        free(x), free(raw), free(leaves);
    }
    return NULL;
}
int main(void) {
    pthread_t other;
    if (!fread(rows, sizeof rows, 1, stdin) || pthread_create(&other, NULL, work, NULL)) return 1;
    work(stdout);
    return pthread_join(other, NULL);
}
"""
COUNTS = (0, 1, 2, 5, 15, 17, 63, 65, 127, 129, 255, 257, 511, 512, 513, 1100)
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
CHECKED = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
BUILDS = {
    "gcc": (["gcc", "-O2", "-march=native", *STRICT], []),
    "clang": (["clang", "-O2", "-march=native", *STRICT], []),
    "plain C99": (["gcc", "-DPLAIN_C99", "-pedantic", *STRICT], []),
    "aarch64": (["aarch64-linux-gnu-gcc", "-O2", "-static", *STRICT], ["qemu-aarch64"]),
    "sanitized": (["gcc", "-march=native", *CHECKED], []),
    "sanitized AVX2": (["gcc", "-march=native", "-mno-avx512f", *CHECKED], []),
    "sanitized baseline": (["gcc", *CHECKED], []),
    "sanitized threads": (["gcc", "-O1", "-march=native", "-fsanitize=thread"], ["setarch", "-R"]),
}
# The last two have every kind of derived feature, with linear leaves, and a weighted median.
MODELS = [(4, 70, 4, None), (8, 3, 12, None), (13, 9, 7, None), (6, 12, 5, 60), (3, 11, 3, None)]


@pytest.mark.system
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(("seed", "n_trees", "depth", "n_features"), MODELS)
def test_a_program_built_from_the_export(build, seed, n_trees, depth, n_features, tmp_path):
    compiler, runner = BUILDS[build]
    for program in compiler[:1] + runner[:1]:
        require_program(program)
    model = random_model(seed, forks=False, refusals=True, n_trees=n_trees, depth=depth, n_features=n_features)
    assert vector.suits(model)
    tc.export(model, layout="vector").write(tmp_path)
    (tmp_path / "main.c").write_text(MAIN)
    rows = random_rows(model, seed, max(COUNTS), scorable=False)
    total = {"float32": "float", "float64": "double"}[model.scoring.dtype]
    macros = [f"-DROWS={len(rows)}", f"-DCOUNTS={str(COUNTS)[1:-1]}", f"-DTOTAL={total}"]
    subprocess.run([*compiler, "-c", "model.c"], cwd=tmp_path, check=True)
    subprocess.run([*compiler, *macros, "main.c", "model.o", "-lm", "-pthread"], cwd=tmp_path, check=True)
    done = subprocess.run(
        [*runner, tmp_path / "a.out"], input=rows.matrix().tobytes(), stdout=subprocess.PIPE, check=True
    )

    accepted = np.flatnonzero(~rows.refused())
    raw = np.full((len(rows), model.widths["raw"]), np.nan, model.scoring.dtype)
    leaves = np.full((len(rows), n_trees), -1, np.int32)
    raw[accepted] = model.predict_raw(rows.take(accepted)).reshape(len(accepted), -1)
    leaves[accepted] = model.apply(rows.take(accepted))
    assert done.stdout == b"".join(raw[:count].tobytes() + leaves[:count].tobytes() for count in COUNTS)


@pytest.mark.system
def test_zig_builds_the_kernels(monkeypatch):
    monkeypatch.setenv("CC", f"{sys.executable} -m ziglang cc")
    report = tc.verify(random_model(4, forks=False, n_trees=70, depth=4), layout="vector")
    assert report.ok, report


@pytest.mark.parametrize("dtype", INPUT_TYPES)
def test_the_exported_files_run_for_each_input_type(dtype):
    """LightGBM rounds an array of integers to float32, which moves those above 2 ** 24."""
    X = np.random.default_rng(0).integers(-100, 100, (300, 3)) + np.array([0, 100, 2**26])
    source = LGBMRegressor(n_estimators=5, verbose=-1).fit(X.astype(float), X.sum(axis=1))
    assert isinstance(tc.compile(source, layout="vector", input_dtype=dtype).engine, HostEngine)
    report = tc.verify(source, X * 1.0 if dtype == "int32" else None, layout="vector", input_dtype=dtype)
    assert report.ok, report
