"""What the tests of generated C share."""

import subprocess

import numpy as np

from tests.random_models import random_rows
from treecompile.lower import lower
from treecompile.model import Rows
from treecompile.model.reference import Reference
from treecompile.model.steps import Exp, Log, Sigmoid, Softmax, Softplus

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]


def boundary_rows(model, seed, dtype, count=300):
    """Rows on and beside the cuts, with some that the model refuses, and with NaN of either sign."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        matrix = random_rows(lower(model, dtype), seed, count, dtype.type, scorable=False).matrix(dtype)
        matrix[::2] = np.where(np.isnan(matrix[::2]), -matrix[::2], matrix[::2])
    else:
        limits = np.iinfo(dtype)
        pool = np.clip([*range(-8, 11), 100, 101, 2**24 + 1, limits.min, limits.max], limits.min, limits.max)
        matrix = np.random.default_rng(seed).choice(pool, (count, model.n_inputs)).astype(dtype)
    return Rows.encoded(model.schema, matrix)


def assert_agrees(engine, model, rows, bounds=None, outputs=None):
    """Results are the reference's exactly, but for an output's stated bound, and a few ulp after an exponential."""
    for output in outputs or model.widths:
        got, expected = engine.run(output, rows), Reference(model).run(output, rows).astype(np.float64)
        expected[rows.refused()] = np.nan if got.dtype.kind == "f" else -1
        steps = model.scoring.steps(output) if got.dtype.kind == "f" else ()
        rounds = any(isinstance(step, Exp | Log | Sigmoid | Softmax | Softplus) for step in steps)
        ulps, bound = 8 * np.finfo(model.scoring.dtype).eps * rounds, (bounds or {}).get(output, 0)
        relative = ulps + bound * any(isinstance(step, Exp) for step in steps[-1:])
        np.testing.assert_allclose(got, expected, relative, ulps + bound, err_msg=f"{output} of {model.origin}")


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
