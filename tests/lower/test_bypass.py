from dataclasses import replace

import numpy as np
import pytest

from tests.random_models import random_model, random_rows
from treecompile.lower import lower
from treecompile.lower.bypass import drop_settled, merge_leaves
from treecompile.model import NONE, Rows


@pytest.mark.parametrize("dtype", [np.dtype("int8"), np.dtype("uint8")])
def test_only_cuts_inside_the_type_remain(dtype):
    limits = np.iinfo(dtype)
    for seed in range(30):
        model = random_model(seed, derived=False, categories=False)
        matrix = np.random.default_rng(seed).choice([limits.min, 0, 1, 3, 100, limits.max], (99, model.n_inputs))
        rows, smaller = Rows.encoded(model.schema, matrix), drop_settled(lower(model, dtype), dtype)
        cuts = smaller.forest.cut[smaller.forest.feature != NONE]
        assert ((limits.min <= cuts) & (cuts < limits.max)).all()
        assert not smaller.forest.has_forks
        np.testing.assert_array_equal(smaller.apply(rows), model.apply(rows))


def test_merging_equal_leaves_keeps_the_scores():
    model = random_model(3, derived=False, forks=False, n_trees=4, depth=6)
    model = replace(model, forest=replace(model.forest, value=(model.forest.value > 1.2) * 1.0))
    merged, rows = replace(model, forest=merge_leaves(model.forest)), random_rows(model, 0)
    assert merged.forest.n_nodes < model.forest.n_nodes
    np.testing.assert_array_equal(merged.predict_raw(rows), model.predict_raw(rows))
