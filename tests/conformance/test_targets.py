"""Every source in every target, with its own library as the oracle."""

import os
from functools import lru_cache

import numpy as np
import pytest
from hypothesis import given, settings

import treecompile as tc

from .hazards import SOURCES, case
from .oracle import assert_agrees, library_answers

pytestmark = pytest.mark.filterwarnings("ignore")

TARGETS = {
    "c-auto": {},
    "c-ifelse": {"layout": "ifelse"},
    "c-table": {"layout": "table"},
    "python": {"target": "python"},
    "sqlite": {"target": "sql", "dialect": "sqlite"},
    "duckdb": {"target": "sql", "dialect": "duckdb"},
}


@lru_cache(maxsize=1)
def questions(name):
    fitted = case(name)
    drawn = []
    # Hypothesis draws the rows once, for all targets.
    settings(max_examples=4)(given(rows=fitted.random_rows())(lambda rows: drawn.append(rows)))()
    return [(X, library_answers(fitted.source, X)) for X in (*fitted.every_hazard(np.float64), drawn[-1])]


def with_names(fitted):
    """SQL cannot hash a name, so it needs those that CatBoost did not keep."""
    if not any(column.hashed for column in fitted.model.inputs):
        return fitted.model
    names = {column.name: fitted.X[column.name].dropna().unique() for column in fitted.model.inputs if column.hashed}
    return tc.load(fitted.source, categories={name: [*listed, "none"] for name, listed in names.items()})


def cells():
    """Building C is most of the work, so by default the layouts take turns."""
    layouts = [target for target in TARGETS if target.startswith("c-")]
    for turn, name in enumerate(SOURCES):
        skipped = set() if os.environ.get("TREECOMPILE_ALL_LAYOUTS") else {*layouts} - {layouts[turn % len(layouts)]}
        yield from ((name, target) for target in TARGETS if target not in skipped)


@pytest.mark.parametrize(("name", "target"), list(cells()))
def test_target(name, target):
    fitted, options = case(name), TARGETS[target]
    model = with_names(fitted) if "dialect" in options else fitted.model
    predictor = tc.compile(model, **options)
    for X, expected in questions(name):
        assert_agrees(predictor, model, X, expected, adds_in_float64="target" in options)
