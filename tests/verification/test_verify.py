from dataclasses import replace
from functools import wraps

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

import treecompile as tc
from treecompile import verification
from treecompile.backends import backend

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 4)).round(2)
Y = X[:, 0] + X[:, 1] * X[:, 2] + RNG.normal(0, 0.3, len(X))
GAPS = np.where(RNG.random(X.shape) < 0.1, np.nan, X)

TARGETS = {
    "vector": {"c": {"layout": "vector"}},
    "ifelse": {"c": {"layout": "ifelse"}},
    "table": {"c": {"layout": "table"}},
    "python": {"python": {}},
    "sqlite": {"sql": {"dialect": "sqlite"}},
    "duckdb": {"sql": {"dialect": "duckdb"}},
}


def moved_cut(forest, node):
    cut = forest.cut.copy()
    cut[node] = np.nextafter(cut[node], np.inf)
    return replace(forest, cut=cut)


def flipped_missing_side(forest, node):
    missing = forest.missing.copy()
    missing[node] ^= 1
    return replace(forest, missing=missing)


def wrong_leaf(forest, node):
    value = forest.value.copy()
    value[node] += 1e-9
    return replace(forest, value=value)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("fault", "node"), [(moved_cut, 2), (flipped_missing_side, 0), (wrong_leaf, 11)])
def test_a_planted_fault_is_found_and_placed(target, fault, node, monkeypatch):
    source = DecisionTreeRegressor(max_depth=3, random_state=0).fit(GAPS, Y)
    module = backend(next(iter(TARGETS[target])))
    real = module.compile
    faulty = wraps(real)(lambda model, **options: real(replace(model, forest=fault(model.forest, node)), **options))
    monkeypatch.setattr(module, "compile", faulty)
    report = tc.verify(source, targets=TARGETS[target])
    mismatch = report.checks[-1].mismatch
    assert not report.ok
    assert (mismatch.tree, mismatch.node) == (0, tc.load(source).forest.id[node])
    assert f"node {mismatch.node} of tree 0" in str(report)


def test_a_fault_of_the_importer_is_found(monkeypatch):
    source = LGBMRegressor(n_estimators=3, verbose=-1).fit(X, Y)
    model = tc.load(source)
    monkeypatch.setattr(verification, "load", lambda _: replace(model, forest=moved_cut(model.forest, 0)))
    assert [check.ok for check in tc.verify(source, targets="python").checks] == [False, False]


@pytest.mark.parametrize(
    ("source", "y"),
    [(RandomForestClassifier(3, max_depth=5, random_state=0), Y > 0), (XGBClassifier(n_estimators=5), Y > 0)],
    ids=["forest", "float32"],
)
def test_a_right_model_passes_in_every_target(source, y):
    report = tc.verify(source.fit(GAPS, y), GAPS)
    assert report.ok, report
    assert len(report.checks) == 6
    assert report.coverage.leaves_reached + report.coverage.unreachable == report.coverage.leaves
    assert report.to_dict()["given_rows"] == len(X)


def test_a_large_model_is_sampled_and_says_so():
    report = tc.verify(DecisionTreeRegressor().fit(X, Y), targets="python", max_rows=300)
    assert report.ok
    assert "sampled" in str(report)
    assert 0 < report.coverage.leaves_reached < report.coverage.leaves


def test_rows_that_the_source_refuses_are_counted():
    report = tc.verify(GradientBoostingRegressor(n_estimators=2).fit(X, Y), GAPS, targets="python")
    assert report.ok
    assert report.refused_rows == np.isnan(GAPS).any(axis=1).sum()


def test_a_target_that_cannot_run_is_no_pass(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    report = tc.verify(DecisionTreeRegressor(max_depth=2).fit(X, Y), targets="c")
    assert not report.ok
    assert "not run: CC names the C compiler 'no-such-compiler'" in str(report)


def test_a_named_target_must_run_but_not_every_default_one(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    source = DecisionTreeRegressor(max_depth=2).fit(X, Y)
    assert tc.verify(source).ok
    report = tc.verify(source, targets=["c", "python"])
    assert not report.ok
    assert str(report).startswith("NOT VERIFIED: c (vector), c could not be run")


def test_it_takes_all_the_options_of_compile():
    source = DecisionTreeRegressor(max_depth=2).fit(X, Y)
    assert len(tc.verify(source, threads=1).checks) == len(tc.verify(source).checks)
    report = tc.verify(source, X, target="python", contributions=True, threads=1)
    assert report.ok
    assert report.coverage.leaves == tc.contributions_model(source).forest.is_leaf.sum()
    with pytest.raises(TypeError, match="no option 'colour'"):
        tc.verify(source, colour="red")
