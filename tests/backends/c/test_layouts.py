"""The if-else and table layouts on this machine."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc
from tests.backends.c.checks import assert_agrees, boundary_rows
from tests.random_models import chain_model, random_model
from treecompile.model import Forest, Input, Missing, Schema, Tree

LAYOUTS = ["ifelse", "table"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["float64", "float32", "int8"])
def test_random_models_agree_with_the_reference(layout, dtype):
    for seed in range(ord(layout[0]) + len(dtype), 600, 50):
        model = random_model(seed, refusals=seed % 3 == 0)
        engine = tc.compile(model, layout=layout, input_dtype=dtype).engine
        assert_agrees(engine, model, boundary_rows(model, seed, dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "has",
    [
        lambda model: model.forest.has_forks and model.forest.width > 1,
        lambda model: model.forest.formula is not None,
        lambda model: model.scoring.median_weights is not None,
        lambda model: any(len(feature.sources) > 1 and hasattr(feature, "keys") for feature in model.features),
    ],
    ids=["forks", "linear leaves", "median", "crosses"],
)
def test_the_rarer_parts_of_the_ir(layout, has):
    model = next(filter(has, (random_model(seed, n_trees=5, depth=4) for seed in range(1000))))
    assert_agrees(tc.compile(model, layout=layout).engine, model, boundary_rows(model, 0, "float64"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_moons_reach_their_four_leaves(layout):
    X, y = make_moons(300, noise=0.25, random_state=42)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, y)
    fast = tc.compile(tree, layout=layout)
    assert dict(zip(*np.unique(fast.apply(X), return_counts=True), strict=True)) == {2: 21, 3: 160, 5: 113, 6: 6}
    np.testing.assert_array_equal(fast.predict_proba(X), tree.predict_proba(X))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fast)).predict(X), tree.predict(X))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_tree_deeper_than_c_may_nest(layout):
    model = chain_model(400)
    assert_agrees(tc.compile(model, layout=layout).engine, model, boundary_rows(model, 0, "float64"))
    source = tc.export(model, layout=layout).files["model.c"]
    assert max(len(line) - len(line.lstrip()) for line in source.splitlines()) <= 4 * 50


def test_a_large_model_is_exported_as_tables():
    small = chain_model(3)
    stump = Tree([1, -1, -1], [2, -1, -1], 0, 0.5, Missing.LEFT, [0, 1, 2])
    large = replace(small, forest=Forest.of([stump] * 20_000))
    assert "tree_0(" in tc.export(small).files["model.c"]
    assert "tree_0(" not in tc.export(large).files["model.c"]


def test_auto_runs_what_the_vector_layout_cannot():
    model = next(model for model in map(random_model, range(1000)) if model.forest.has_forks)
    assert_agrees(tc.compile(model).engine, model, boundary_rows(model, 0, "float64"))
    assert "does not suit" in tc.export(model, layout="vector").notes[0]


@pytest.mark.parametrize("value", [0.5, 128, np.nan])
def test_a_value_that_the_input_type_cannot_hold_is_refused(value):
    with pytest.raises(ValueError, match=r"column 'b' holds .* in row 1, but the code was made for int8"):
        tc.compile(chain_model(2), input_dtype="int8").predict([[0, 0], [0, value]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "fast"}, "layout must be auto, ifelse, table or vector"),
        ({"layout": "vector", "device": "avr"}, "layout must be auto, ifelse or table on a device"),
        ({"device": "z80"}, "device must be one of cortex-m0"),
        ({"input_dtype": "text"}, "input_dtype must be one of float64"),
        ({"input_dtype": "float64", "device": "avr"}, "input_dtype on a device must be one of float32"),
        ({"package": "zip"}, "package must be one of"),
        ({"package": "arduino"}, "needs a device"),
        ({"name": "math"}, "would hide C's own math.h"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        tc.export(chain_model(2), **options)


def test_codes_must_fit_the_input_type():
    model = chain_model(1)
    inputs = (Input("a"), Input("town", tuple(map(str, range(128)))))
    with pytest.raises(ValueError, match="int8 cannot hold the codes of the 128 categories of 'town'"):
        tc.export(replace(model, schema=Schema(inputs)), input_dtype="int8")
