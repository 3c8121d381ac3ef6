"""Rows for a self-test or a measurement, when there is no data."""

import numpy as np

from ...model import NONE, Model


def sample_rows(model: Model, dtype: np.dtype, count: int) -> np.ndarray:
    """Encoded rows that the model accepts: known categories, and numbers on or just above its cuts."""
    forest, rng = model.forest, np.random.default_rng(0)
    nodes = np.flatnonzero((forest.set == NONE) & (np.abs(forest.cut) < 1e30))
    nodes = nodes[forest.feature[nodes].argsort(kind="stable")]
    edges = np.searchsorted(forest.feature[nodes], np.arange(model.n_inputs + 1))
    matrix = np.empty((count, model.n_inputs), dtype)
    for index, column in enumerate(model.inputs):
        cuts = forest.cut[nodes[edges[index] : edges[index + 1]]]
        if column.categories:
            choices = np.array(range(len(column.categories)) if column.is_text else column.categories, np.float64)
        elif cuts.size:
            with np.errstate(under="ignore"):
                choices = np.append(cuts, np.nextafter(cuts.astype(dtype), np.inf) if dtype.kind == "f" else cuts + 1)
        else:
            choices = np.arange(-2.0, 8.0)
        limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
        matrix[:, index] = rng.choice(choices, count).clip(limits.min, limits.max)
    return matrix
