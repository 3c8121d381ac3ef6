import numpy as np
import pytest

from tests.random_models import random_model, random_rows
from treecompile.lower import lower
from treecompile.model import Forest, Input, Model, Rows, Schema, Scoring, Tree
from treecompile.model.features import Fill, Lookup, Round32, Scale


def stump(inputs, features, cut):
    tree = Tree([1, -1, -1], [2, -1, -1], len(inputs) + len(features) - 1, cut, 0, [0, 1, 2])
    return Model(Schema(inputs), Forest.of([tree]), Scoring((0.0,)), features)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_lowering_keeps_every_answer(dtype):
    for seed in range(300):
        model = random_model(seed)
        lowered = lower(model, dtype)
        rows = random_rows(lowered, seed, dtype=dtype)
        np.testing.assert_array_equal(lowered.apply(rows), model.apply(rows), err_msg=f"seed {seed}")
        np.testing.assert_array_equal(lowered.predict_raw(rows), model.predict_raw(rows), err_msg=f"seed {seed}")


def test_integer_cuts_keep_every_answer():
    for seed in range(50):
        model = random_model(seed, categories=False)
        rows = Rows.encoded(model.schema, np.random.default_rng(seed).integers(-8, 8, (100, model.n_inputs)))
        np.testing.assert_array_equal(lower(model, np.int16).apply(rows), model.apply(rows))


@pytest.mark.parametrize("divisor", [0.3, -0.3])
def test_an_imputer_and_a_scaler_fold_into_the_exact_cut(divisor):
    model = stump((Input("x"),), (Fill(0, 9.0), Scale(1, "+", -5.1), Scale(2, "/", divisor), Round32(3)), 0.7)
    lowered = lower(model)
    cut = lowered.forest.cut[0]
    X = [[cut], [np.nextafter(cut, np.inf)], [np.nan]]
    assert not lowered.features
    assert len(set(model.apply(X[:2]))) == 2
    np.testing.assert_array_equal(lowered.apply(X), model.apply(X))


def test_an_encoder_folds_into_a_set():
    lowered = lower(stump((Input("c", ("a", "b", "c")),), (Lookup(0, np.array([0.0, 1.0, 0.0, 0.0]), 0.0),), 0.5))
    assert not lowered.features
    assert [codes.tolist() for codes in lowered.forest.sets] == [[1]]
    assert lowered.predict([["a"], ["b"], ["z"], [None]]).tolist() == [1, 2, 1, 1]
