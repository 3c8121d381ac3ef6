"""The generated module against the NumPy reference and against the source libraries."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import treecompile as tc
from tests.backends.python.generated import cells_of, full_tree, module_of, source_of, stump, summing
from tests.random_models import GRID, chain_model, random_model, random_rows, steep_models
from tests.support import as_python_and_sql_add
from treecompile.model import Decision, Forest, Input, Missing, Model, Schema, Scoring, Shapes, Tree, steps
from treecompile.model.features import Linear
from treecompile.model.floats import float32_cut

EXACT_STEPS = (steps.Arithmetic, steps.Complement, steps.Pool, steps.SignedSquare, steps.Sort, steps.Take)
NUMBERS = [Input(f"x{index}") for index in range(40)]


def assert_agrees(model, X, predictor=None):
    predictor = predictor or tc.compile(model, "python")
    widened = as_python_and_sql_add(model)
    for output in model.widths:
        got = np.asarray(predictor.answer(output, X))
        expected = np.asarray(widened.answer(output, X)).astype(got.dtype)
        if got.dtype.kind != "f" or all(isinstance(step, EXACT_STEPS) for step in model.scoring.steps(output)):
            np.testing.assert_array_equal(got, expected, strict=True)
        else:
            ulps = 4 * np.finfo(got.dtype).eps
            np.testing.assert_allclose(got, expected, rtol=ulps, atol=ulps, strict=True)


def assert_batches_agree(model, rows):
    """Checks that the bit-parallel code runs, and that it gives the very bits of the one-row code."""
    predictor = tc.compile(model, "python")
    module = predictor.engine.module
    module._parallel_leaves = spy = Mock(wraps=module._parallel_leaves)
    assert_agrees(model, rows, predictor)
    assert spy.call_count == len(model.widths)
    cells = cells_of(rows)
    assert module.predict_batch(cells, "raw")[::9] == [module.predict_raw(row) for row in cells[::9]]
    assert module.predict_batch(cells, "leaves")[::9] == [module.apply(row) for row in cells[::9]]


@pytest.mark.parametrize(("n_trees", "n_rows"), [(6, 200), (60, 3), (60, 2000)])
def test_float32_is_rounded_ahead_of_a_steep_curve(n_trees, n_rows):
    for model in steep_models(n_trees):
        rows = random_rows(model, 0, n_rows)
        np.testing.assert_array_equal(tc.compile(model, "python").predict(rows), model.predict(rows))


@pytest.mark.parametrize("seed", range(120))
def test_random_models(seed):
    model = random_model(seed, refusals=seed % 3 == 0)
    assert_agrees(model, random_rows(model, seed, 100))


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5, 6, 7, 8])
def test_random_ensembles_in_batches(seed):
    model = random_model(seed, forks=False, refusals=seed % 3 == 0, n_trees=30, depth=7)
    assert_batches_agree(model, random_rows(model, seed, 2001))


@pytest.mark.parametrize(
    "cuts", [[*GRID, np.inf, -np.inf, -0.0], float32_cut([*GRID, 3.4e38, -3.4e38])], ids=["64", "32"]
)
@pytest.mark.parametrize("n_features", [3, 40])
def test_numeric_ensembles_in_batches(cuts, n_features):
    rng = np.random.default_rng(0)
    model = summing(NUMBERS[:n_features], [full_tree(rng, 6, n_features, cuts) for _ in range(25)])
    rows = random_rows(model, 0, 2001)
    assert_batches_agree(model, rows)

    # Without None, a batch is packed as it stands. That includes NaN of either sign.
    X, module = rows.matrix(), module_of(model)
    X[::2] *= -1
    assert module.predict_batch(X.tolist()) == model.predict(X).tolist()
    X[0, 0] = 1e300
    assert module.predict_batch(X.tolist()) == model.predict(X).tolist()


def test_batches_of_several_blocks_keep_their_order():
    rng = np.random.default_rng(1)
    model = summing(NUMBERS[:3], [full_tree(rng, 8, 3, rng.normal(size=999)) for _ in range(8)])
    X, module = rng.normal(size=(2 * 4096 + 5, 3)), module_of(model)
    assert module.predict_batch(tuple(row) for row in X.tolist()) == model.predict(X).tolist()
    assert module.predict_batch([]) == []


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(20, max_depth=6, random_state=0),
        LGBMClassifier(n_estimators=20, min_child_samples=3, verbose=-1),
        XGBClassifier(n_estimators=20, min_child_weight=0),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_source_libraries(estimator):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((500, 4)) < 0.1, np.nan, rng.normal(size=(500, 4)))
    report = tc.verify(estimator.fit(X, rng.integers(3, size=500)), X, targets="python", max_rows=2000)
    assert report.ok, str(report)


def test_moons():
    X, y = make_moons(300, noise=0.25, random_state=42)
    module = module_of(DecisionTreeClassifier(max_depth=2).fit(X, y))
    ids, counts = np.unique([module.apply(row) for row in X], return_counts=True)
    assert (ids.tolist(), counts.tolist()) == ([2, 3, 5, 6], [21, 160, 113, 6])


@pytest.mark.parametrize("forks", [False, True])
def test_depth_2000(forks):
    model = chain_model(2000)
    if forks:
        forest = model.forest
        missing = np.where(forest.is_leaf, 0, Missing.BOTH).astype(np.int8)
        model = replace(model, forest=replace(forest, missing=missing, left_share=np.full(forest.n_nodes, 0.3)))
    X = np.array([[a, b] for a in (0.5, 77, 1500, 3000, np.nan) for b in (0, -900, -3000, np.nan)])
    assert model.apply(X).max() == 4000
    assert_agrees(model, X)


def test_5000_trees():
    rng = np.random.default_rng(0)
    model = summing(NUMBERS[:3], [stump(tree % 3, *rng.normal(size=2)) for tree in range(5000)])
    assert_agrees(model, rng.normal(size=(5, 3)))


def test_a_large_tree_is_cut_into_functions():
    rng = np.random.default_rng(0)
    model = summing(NUMBERS, [full_tree(rng, 11, 40, [-0.5, 0.0, 0.5])])
    assert "def _branch_" in source_of(model)
    assert_agrees(model, rng.normal(size=(500, 40)))


@pytest.mark.parametrize("step", [steps.Exp(), steps.Sigmoid(), steps.Softplus(), steps.Log(), steps.Softmax(1)])
@pytest.mark.parametrize("value", [-1e308, -800.0, -709.5, -30.0, 0.0, 1e-9, 709.5, 800.0])
def test_links_never_overflow(step, value):
    model = summing(NUMBERS[:1], [stump(0, value)], prediction=(step,))
    np.testing.assert_allclose(module_of(model).predict([-1]), model.predict([[-1]])[0], rtol=1e-15)


def test_a_linear_leaf_is_computed_only_when_reached():
    tree = Tree([1, -1, -1], [2, -1, -1], 0, 0.0, 0, [0.0, 5.0, 7.0], formula=[-1, 2, -1])
    module = module_of(
        Model(Schema(tuple(NUMBERS[:2])), Forest.of([tree]), Scoring((0.0,)), (Linear((1,), (2.0,), 1.0),))
    )
    module._linear = spy = Mock(wraps=module._linear)
    assert [module.predict(row) for row in ([1, 3], [-1, None], [-1, 3])] == [7.0, 5.0, 7.0]
    assert spy.call_count == 1


def test_results_have_the_shapes_of_the_source():
    tree = Tree([1, -1, -1], [2, -1, -1], 0, 0.0, 0, [[0.0] * 5, [0.25, 0.75, 1, 0, 0], [1, 0, 0, 0.5, 0.5]])
    scoring = Scoring((0.0,) * 5, proba=(), decision=Decision((np.array([True, False]), np.array([7, 8, 9]))))
    shapes = Shapes(leaves=(2, 1), proba_per_label=True)
    module = module_of(Model(Schema((Input("a"),)), Forest.of([tree, tree]), scoring, shapes=shapes))
    assert module.predict([1]) == [True, 8]
    assert module.predict_proba([-1]) == [[0.5, 1.5], [2.0, 0.0, 0.0]]
    assert module.apply([1]) == [[2], [2]]
