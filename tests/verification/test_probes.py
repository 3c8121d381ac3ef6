import numpy as np
import pytest

from tests.random_models import chain_model, random_model, random_rows
from treecompile.verification.probes import build_probes


def reached(model, rows):
    ids = model.apply(rows).reshape(len(rows), -1)
    return {(tree, leaf) for tree, column in enumerate(ids.T) for leaf in column.tolist()}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_probes_reach_every_leaf_that_random_rows_do(dtype):
    for seed in range(60):
        model = random_model(seed, derived=False, forks=False, refusals=True)
        rows, coverage = build_probes(model, np.dtype(dtype), 100_000)
        assert reached(model, random_rows(model, seed, 2000, dtype)) <= reached(model, rows), seed
        assert coverage.leaves_reached + coverage.unreachable == coverage.leaves, seed


def test_probes_are_rows_that_the_model_accepts():
    for seed in range(60):
        model = random_model(seed, refusals=True)
        rows, coverage = build_probes(model, np.dtype(np.float64), 2000)
        assert len(model.apply(rows)) == coverage.rows


def test_every_leaf_of_a_deep_tree_is_reached():
    _, coverage = build_probes(chain_model(300), np.dtype(np.float64), 100_000)
    assert coverage.leaves_reached == coverage.leaves == 301
