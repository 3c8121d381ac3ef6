import multiprocessing
import pickle
import platform
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from scipy import sparse
from sklearn.ensemble import AdaBoostRegressor, GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

import treecompile as tc
from tests.random_models import chain_model, random_model, random_rows
from treecompile.backends.c import vector
from treecompile.backends.c.vector.runtime import VectorKernel

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 20)).round(2)
Y = X[:, 0] * X[:, 1] + np.abs(X[:, 19]) + RNG.normal(size=len(X))
# Around the sizes of a pass over lanes, a vector and a block.
ROW_COUNTS = (0, 1, 2, 4, 5, 17, 63, 65, 129, 511, 512, 513, 1030)


@pytest.fixture(scope="module")
def booster():
    source = LGBMRegressor(n_estimators=70, num_leaves=20, verbose=-1).fit(X, Y).booster_
    return source, tc.compile(source)


def assert_same(predictor, model, rows):
    for output in ("leaves", "raw"):
        np.testing.assert_array_equal(predictor.answer(output, rows), model.answer(output, rows), err_msg=model.origin)


def check_random_models(seeds):
    for seed in seeds:
        depth, n_trees = (3, 5, 6, 8, 12)[seed % 5], 70 if seed % 2 else None
        model = random_model(seed, forks=False, refusals=True, depth=depth, n_trees=n_trees)
        if vector.suits(model):
            predictor = tc.compile(model)
            for count in (1, 7, 600):
                assert_same(predictor, model, random_rows(model, seed, count, (np.float32, np.float64)[seed % 3 > 0]))


def test_random_models():
    check_random_models(range(12))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these flags are for x86-64")
@pytest.mark.parametrize("flags", ["-mno-avx512vbmi", "-mno-avx512f", "-mno-avx", "-mno-ssse3", "-DPLAIN_C99"])
def test_older_processors(flags, monkeypatch):
    monkeypatch.setenv("CFLAGS", flags)
    check_random_models(range(20, 25))


def with_gaps(A):
    return np.where(np.random.default_rng(1).random(A.shape) < 0.05, np.nan, A)


COMPUTED = {
    "linear leaves": lambda: LGBMRegressor(n_estimators=8, linear_tree=True, verbose=-1).fit(with_gaps(X), Y),
    "deep linear leaves": lambda: LGBMRegressor(
        n_estimators=3, num_leaves=400, min_child_samples=4, linear_tree=True, verbose=-1
    ).fit(X, Y),
    "median with ties": lambda: AdaBoostRegressor(
        DecisionTreeRegressor(max_depth=9), n_estimators=11, random_state=0
    ).fit(X, Y.round()),
}


@pytest.mark.parametrize("kind", COMPUTED)
def test_leaves_that_are_no_plain_sum(kind):
    source = COMPUTED[kind]()
    predictor, rows = tc.compile(source), with_gaps(X) if "linear" in kind else X
    assert isinstance(predictor.engine, VectorKernel)
    expected = source.predict(rows)
    for count in ROW_COUNTS:
        np.testing.assert_array_equal(predictor.predict(rows[:count]), expected[:count])


@pytest.mark.parametrize("weights", [(0.1, 0.2, 0.3) * 20, (1.0,) * 60, (0.0,) * 60, (1e308,) * 60])
def test_a_median_that_hangs_on_the_order_of_its_sums(weights):
    source = AdaBoostRegressor(n_estimators=60, learning_rate=0.05, random_state=0).fit(X, Y)
    source.estimator_weights_ = np.array(weights)
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(tc.compile(source).predict(X), source.predict(X))


def test_any_row_count(booster):
    source, predictor = booster
    expected, leaves = source.predict(X), source.predict(X, pred_leaf=True)
    for count in ROW_COUNTS:
        np.testing.assert_array_equal(predictor.predict(X[:count]), expected[:count], strict=True)
        np.testing.assert_array_equal(predictor.apply(X[:count]), leaves[:count])


def unaligned(array):
    copy = np.frombuffer(bytearray(array.nbytes + 1), array.dtype, offset=1).reshape(array.shape)
    copy[:] = array
    return copy


FORMS = {
    "float32": lambda A: A.astype(np.float32),
    "float16": lambda A: A.astype(np.float16),
    "int8": lambda A: A.astype(np.int8),
    "big-endian": lambda A: A.astype(">f8"),
    "Fortran": np.asfortranarray,
    "strided": lambda A: np.repeat(A, 2, axis=1)[:, ::2],
    "reversed": lambda A: A[::-1].copy()[::-1],
    "unaligned": unaligned,
    "read-only": lambda A: np.frombuffer(A.tobytes()).reshape(A.shape),
    "list": np.ndarray.tolist,
    "sparse": sparse.csc_array,
    "pandas": lambda A: pd.DataFrame(A).astype({3: "int64", 5: "float32", 7: "uint16", 9: "Int32"}),
    "Polars": pl.DataFrame,
    "Arrow": lambda A: pl.DataFrame(A).to_arrow(),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_input(booster, form):
    source, predictor = booster
    whole = np.abs(X * 2).round()
    for count in (3, 700):
        np.testing.assert_array_equal(predictor.predict(FORMS[form](whole[:count])), source.predict(whole[:count]))


def test_doubles_that_float32_cannot_tell_apart():
    close = 1 + RNG.integers(0, 600, (2000, 2)) * 2.0**-32
    source = LGBMRegressor(n_estimators=70, verbose=-1).fit(close, np.sin((close - 1) * 2**28).sum(axis=1)).booster_
    predictor = tc.compile(source)
    for count in (1, 9, 2000):
        np.testing.assert_array_equal(predictor.predict(close[:count]), source.predict(close[:count]))


@pytest.mark.parametrize(
    "source",
    [
        CatBoostRegressor(iterations=20, depth=7, verbose=0, allow_writing_files=False),
        RandomForestClassifier(5, random_state=0),
        XGBClassifier(n_estimators=20, max_depth=4),
    ],
    ids=["symmetric", "deep", "float32 classes"],
)
def test_shapes_of_trees(source):
    gaps = np.where(RNG.random(X.shape) < 0.1, np.nan, X)
    source.fit(gaps, np.digitize(Y, [0, 1]))
    predictor = tc.compile(source)
    for count in (1, 9, 3000):
        np.testing.assert_array_equal(predictor.predict(gaps[:count]), source.predict(gaps[:count]))


def test_a_tree_thousands_deep():
    model = chain_model(2000)
    assert_same(tc.compile(model), model, RNG.integers(-2100, 2100, (600, 2)) * [1, -1.0])


def test_a_missing_value_that_the_source_refuses():
    predictor = tc.compile(GradientBoostingRegressor(n_estimators=2, max_depth=1).fit(X, Y))
    for count in (1, 2000):
        gap = X[:count].copy()
        gap[-1, 11] = np.nan
        with pytest.raises(ValueError, match=f"'x11' has a missing value .* row {count - 1}"):
            predictor.predict(gap)


def test_threads_change_no_bit(booster):
    source, predictor = booster
    many = np.tile(X, (40, 1))
    expected = np.tile(source.predict(X), 40)
    np.testing.assert_array_equal(tc.compile(source, threads=3).predict(many), expected)
    np.testing.assert_array_equal(tc.compile(source, threads=3, layout="table").predict(many), expected)
    with ThreadPoolExecutor(6) as pool:
        for result in pool.map(predictor.predict, [many] * 6):
            np.testing.assert_array_equal(result, expected)
    with pytest.raises(ValueError, match="threads"):
        tc.compile(source, threads=0)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
def test_it_works_after_a_fork(booster):
    _, predictor = booster
    many = np.tile(X, (40, 1))
    expected = predictor.predict(many)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_array_equal(predictor.predict(many), expected)
    )
    child.start()
    child.join()
    assert child.exitcode == 0


def test_a_pickle_holds_the_model_and_no_machine_code(booster):
    source, predictor = booster
    pickled = pickle.dumps(predictor)
    assert b"\x7fELF" not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).predict(X), source.predict(X))


@pytest.mark.parametrize("form", ["Fortran", "float16", "pandas"])
def test_the_input_is_not_copied_whole(booster, form):
    _, predictor = booster
    many = FORMS[form](np.ones((400_000, 20)))
    tracemalloc.start()
    predictor.predict(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
