"""Compiled predictors under AddressSanitizer and UBSan, on input as Python hands it over."""

import os
import subprocess
import sys

import numpy as np
import pytest

import treecompile as tc
from tests.random_models import random_model, random_rows
from tests.support import ROOT, require_program
from treecompile.model import Rows


def awkward_forms(matrix):
    unaligned = np.frombuffer(bytearray(matrix.nbytes + 1), matrix.dtype, offset=1).reshape(matrix.shape)
    unaligned[:] = matrix
    read_only = np.frombuffer(matrix.tobytes(), matrix.dtype).reshape(matrix.shape)
    strided = np.repeat(matrix, 2, axis=1)[:, ::2]
    return unaligned, read_only, strided, np.asfortranarray(matrix), matrix[::-1].copy()[::-1]


def run_layout(layout):
    for seed, n_trees, depth in ((4, 70, 4), (8, 3, 12), (7, 3, 4)):
        model = random_model(seed, forks=layout != "vector", n_trees=n_trees, depth=depth)
        predictor = tc.compile(model, layout=layout)
        for count in (0, 1, 33, 511, 512, 513, 1025):
            rows = random_rows(model, seed, count, (np.float32, np.float64)[count % 2])
            for form in awkward_forms(rows.matrix(rows.dtypes[0])):
                for output in ("leaves", "raw"):
                    got = predictor.answer(output, Rows.encoded(model.schema, form))
                    np.testing.assert_array_equal(got, model.answer(output, rows))


@pytest.mark.system
@pytest.mark.parametrize("layout", ["vector", "ifelse", "table"])
def test_no_stray_access_and_no_undefined_behaviour(layout):
    gcc = require_program("gcc")
    runtime = subprocess.run([gcc, "-print-file-name=libasan.so"], capture_output=True, text=True, check=True).stdout
    settings = {
        "CC": gcc,
        "CFLAGS": "-O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all",
        "LD_PRELOAD": runtime.strip(),
        "ASAN_OPTIONS": "detect_leaks=0",
    }
    script = f"from tests.backends.c.test_sanitized import run_layout; run_layout({layout!r})"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=os.environ | settings, check=True)
