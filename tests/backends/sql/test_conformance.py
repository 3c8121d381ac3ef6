"""Every part of the IR on every engine, against the NumPy reference."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_moons

import treecompile as tc
from tests.backends.sql.databases import assert_same_answers, stumps
from tests.random_models import chain_model, random_model, random_rows, steep_models
from treecompile.model import Decision, Forest, Input, Missing, Model, Schema, Scoring, Tree
from treecompile.model import features as f
from treecompile.model import steps as s
from treecompile.model.floats import round32

MODELS = {"sqlite": 100, "duckdb": 20, "postgresql": 80, "mysql": 80, "clickhouse": 15, "spark": 2}
LARGEST = np.finfo(float).max


def finite_for(database, rows):
    """MariaDB has no infinities, and its largest double stands for one."""
    return rows.take(np.flatnonzero(~(abs(rows.matrix()) > 1e300).any(axis=1))) if database.dialect == "mysql" else rows


def returning(feature):
    """A model whose prediction is a function of its one input."""
    leaf = Tree([-1], [-1], -1, 0.0, 0, [-1.0], formula=[2])
    return Model(Schema((Input("x"),)), Forest.of([leaf]), Scoring((0.0,)), (feature, f.Linear((1,), (1.0,), 0.0)))


def test_random_models(database):
    for seed in range(100, 100 + MODELS[database.dialect]):
        model = random_model(seed, refusals=True)
        assert_same_answers(database.compile(model), model, finite_for(database, random_rows(model, seed, 80)))


def test_float32_is_rounded_ahead_of_a_steep_curve(database):
    for model in steep_models(60):
        rows = finite_for(database, random_rows(model, 0, 80))
        np.testing.assert_array_equal(database.compile(model).predict(rows), model.predict(rows))


def test_moons(database):
    X, y = make_moons(300, noise=0.25, random_state=42)
    leaves = database.compile(tc.DecisionTreeClassifier(max_depth=2).fit(X, y)).apply(X)
    assert [values.tolist() for values in np.unique(leaves, return_counts=True)] == [[2, 3, 5, 6], [21, 160, 113, 6]]


def test_rounding_to_float32_keeps_ties_subnormals_and_overflow(database):
    rng = np.random.default_rng(0)
    low = rng.integers(0, 0x7F7FFFFF, 300).astype(np.uint32).view(np.float32)
    low = np.append(low, np.array([0, 1, 2, 0x7FFFFF, 0x800000, 0x3F7FFFFF, 0x7F7FFFFE], np.uint32).view(np.float32))
    ties = np.append((low.astype(float) + np.nextafter(low, np.float32(np.inf))) / 2, 2.0**128 - 2.0**103)
    x = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), -ties])
    got = database.compile(returning(f.Round32(0))).predict(x[:, None])
    np.testing.assert_array_equal(got.clip(-1e300, 1e300), round32(x).clip(-1e300, 1e300))


@pytest.mark.parametrize("scale", [f.Scale(0, "*", -7.0), f.Scale(0, "/", 7.0), f.Scale(0, "+", -1e308)], ids=str)
def test_overflow_and_underflow_raise_no_error(database, scale):
    model = returning(scale)
    x = np.array([[5e-324], [2e-323], [1.5], [LARGEST], [-LARGEST]])
    np.testing.assert_array_equal(*(p.predict(x).clip(-1e300, 1e300) for p in (database.compile(model), model)))


def test_extreme_scores_raise_no_error(database):
    base = stumps("ab", [(0, 0.0), (1, 0.0)])
    forest = replace(base.forest, value=np.array([[0, -900, 900, 0, 0, 2.0]]).T, output=np.array([0, 1], np.int32))
    X = [[-1, -1], [1, 1]]
    for step in s.Sigmoid(), s.Softmax(2), s.Exp(), s.Softplus():
        model = replace(base, forest=forest, scoring=Scoring((0.0, 0.0), prediction=(step,)))
        got, expected = (source.predict(X).clip(max=100) for source in (database.compile(model), model))
        np.testing.assert_allclose(got, expected, rtol=1e-15)


def test_literals_read_back_exactly(database):
    rng = np.random.default_rng(0)
    count = 200 if database.dialect in ("spark", "clickhouse") else 2000
    anywhere = rng.integers(1, 0x7FF << 52, count).view(float)
    values = [*anywhere, *rng.normal(size=count), *rng.random(count).round(6), 5e-324, -2.2250738585072014e-308, 1e23]
    table = f.Lookup(1, np.array([*values, 0.0]), 0.0)
    leaf = Tree([-1], [-1], -1, 0.0, 0, [-1.0], formula=[3])
    features = (f.Truncate(0, len(values)), table, f.Linear((2,), (1.0,), 0.0))
    model = Model(Schema((Input("x"),)), Forest.of([leaf]), Scoring((0.0,)), features)
    kept = np.flatnonzero(np.abs(values) < 1e307)
    np.testing.assert_array_equal(database.compile(model).predict(kept[:, None]), np.array(values)[kept])


def test_refused_rows_get_null(database):
    inputs = [Input("a", allows_missing=False), Input("c", ("p", "q"), allows_unseen=False), Input("z", ignored=True)]
    rows = [[1, "'q'"], ["NULL", "'p'"], [1, "'other'"], [-1, "NULL"]]
    table = database.table({"a": database.double, "c": database.text}, rows)
    found = database.score(stumps(inputs, [(0, 0.0), (1, [0])]), table, outputs=["prediction", "leaves"])
    assert found == [[3, 2, 2], [None] * 3, [None] * 3, [2, 1, 2]]


def test_a_tree_of_depth_200(database):
    model = chain_model(200)
    X = np.array([[a, b] for a in (np.nan, -1, 7.5, 150, 199, 500) for b in (np.nan, 0, -8, -150.5, -500)])
    assert_same_answers(database.compile(model), model, X, ["prediction", "leaves"])


def test_forks_deeper_than_the_engine_nests(database):
    model = chain_model(70)
    forest = model.forest
    missing = np.where(forest.is_leaf, 0, Missing.BOTH).astype(np.int8)
    model = replace(model, forest=replace(forest, missing=missing, left_share=np.linspace(0.1, 0.9, forest.n_nodes)))
    X = np.array([[np.nan, np.nan], [np.nan, -30], [66, np.nan], [500, -500]])
    assert_same_answers(database.compile(model), model, X, ["raw", "leaves"])


def test_a_tree_bushier_than_sqlite_nests(connect):
    nodes = np.arange(2**14 - 1)
    level = np.log2(nodes + 1).astype(int)
    tree = Tree(np.where(level < 13, 2 * nodes + 1, -1), 2 * nodes + 2, level % 13, 0.0, nodes % 2, nodes % 5 / 4)
    model = Model(Schema(tuple(Input(f"x{i}") for i in range(13))), Forest.of([tree]), Scoring((0.0,)))
    assert_same_answers(connect("sqlite").compile(model), model, random_rows(model, 0), ["prediction"])


def test_3000_trees(database):
    rng = np.random.default_rng(0)
    trees = [Tree([1, -1, -1], [2, -1, -1], n % 2, rng.normal(), n % 3 % 2, rng.normal(size=3)) for n in range(3000)]
    model = Model(Schema((Input("a"), Input("b"))), Forest.of(trees), Scoring((0.5,)))
    X = [[0.1, np.nan], [-1, 1], [np.nan, 0.3]]
    if database.dialect == "clickhouse":
        (note,) = tc.export(model, "sql", dialect="clickhouse").notes
        database.run(note[note.index("SET") : -1])
    # SQLite and PostgreSQL allow fewer columns than there are leaf ids.
    outputs = ["raw", "leaves"] if database.dialect in ("sqlite", "postgresql") else ["raw"]
    assert_same_answers(database.compile(model), model, X, outputs)


def test_many_classes_and_categories(database):
    rng = np.random.default_rng(0)
    inputs = [Input(f"c{count}", tuple(f"name {i}" for i in range(count))) for count in (70, 200, 400)]
    base = stumps(inputs, [(at, list(range(at, len(inputs[at].categories) + 1, 3))) for at in range(3)])
    scoring = Scoring((0.0,) * 150, proba=(s.Softmax(150),), decision=Decision((np.arange(150),)))
    model = replace(base, forest=replace(base.forest, value=rng.normal(size=(9, 150))), scoring=scoring)
    outputs = ["prediction"] if database.dialect == "spark" else None
    assert_same_answers(database.compile(model), model, random_rows(model, 0), outputs)


def test_more_oblique_splits_than_sqlite_has_columns(connect):
    rng = np.random.default_rng(0)
    features = tuple(f.Linear((0, 1), tuple(rng.normal(size=2).tolist()), 0.1) for _ in range(2170))
    nodes = np.arange(63)
    left, tested = np.where(nodes < 31, 2 * nodes + 1, -1), 2 + np.arange(2170).reshape(70, 31)
    trees = [Tree(left, left + 1, np.resize(some, 63), 0.0, nodes % 2, rng.normal(size=(63, 2))) for some in tested]
    model = Model(Schema((Input("a"), Input("b"))), Forest.of(trees), Scoring((0.0, 0.0)), features)
    assert_same_answers(connect("sqlite").compile(model), model, [*rng.normal(size=(50, 2)), [1, np.nan]], ["raw"])


def test_a_weighted_median_adds_its_weights_in_sorted_order(database):
    rng = np.random.default_rng(0)
    base = stumps("abcdef", [(tree % 6, 0.0) for tree in range(12)])
    forest = replace(base.forest, value=rng.integers(8, size=(36, 1)).astype(float))
    model = replace(base, forest=forest, scoring=Scoring((0.0,), median_weights=(0.1, 0.2, 0.3) * 4))
    assert_same_answers(database.compile(model), model, rng.normal(size=(200, 6)), ["raw"])
