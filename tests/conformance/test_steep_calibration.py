"""A sigmoid calibrator whose slope is in the hundreds, since its model's probabilities lie close together."""

from functools import partial

import pytest
from xgboost import XGBClassifier

import treecompile as tc
from treecompile.importers.libraries import installed_version

from .data import binary
from .oracle import assert_agrees, library_answers
from .sklearn_sources import calibrated


@pytest.mark.skipif(installed_version("sklearn") >= (1, 10), reason="the slope then multiplies a float32 logarithm")
@pytest.mark.parametrize("target", ["c", "python", "sql"])
def test_the_line_does_not_cancel_in_float32(target):
    source, X = calibrated(partial(XGBClassifier, n_estimators=30, learning_rate=1e-4), "sigmoid", binary)()
    assert_agrees(tc.compile(source, target), tc.load(source), X, library_answers(source, X))
