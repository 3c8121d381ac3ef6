"""Models that other exporters have been reported to get wrong."""

import runpy

import pytest

import treecompile as tc
from tests.support import reference_material

from .oracle import assert_agrees, library_answers


@pytest.mark.filterwarnings("ignore")
def test_reported_cases():
    for fit in runpy.run_path(str(reference_material("cases.py")))["CASES"].values():
        source, X = fit()
        model, expected = tc.load(source), library_answers(source, X)
        assert_agrees(model, model, X, expected)
        for options in ({"target": "python"}, {"target": "sql", "dialect": "sqlite"}):
            assert_agrees(tc.compile(model, **options), model, X, expected, adds_in_float64=True)
