"""Releases of a library that are newer than its importer."""

import numpy as np
import pytest
import sklearn
from sklearn.tree import DecisionTreeRegressor

import treecompile as tc
from tests.conformance.data import with_gaps
from tests.conformance.hazards import STRUCTURES, case
from treecompile.importers.libraries import LIBRARIES, Library

X, Y = with_gaps()


@pytest.mark.parametrize("name", [*STRUCTURES][::9])
def test_a_release_that_predicts_as_before_is_taken(name, monkeypatch):
    known = case(name)
    monkeypatch.setitem(LIBRARIES, "sklearn", Library("scikit-learn", (0, 1)))
    np.testing.assert_array_equal(tc.load(known.source).predict(known.X), known.model.predict(known.X))


@pytest.mark.parametrize("use", [tc.load, tc.compile, tc.export])
def test_a_release_that_predicts_in_another_way_is_refused(use, monkeypatch):
    source, predict = DecisionTreeRegressor(max_depth=4).fit(X, Y), DecisionTreeRegressor.predict
    monkeypatch.setattr(DecisionTreeRegressor, "predict", lambda self, X: predict(self, X).clip(min=0))
    monkeypatch.setattr(sklearn, "__version__", "7.0.dev0")
    with pytest.raises(tc.UnsupportedModelError, match=r"scikit-learn 7\.0\.dev0 is newer"):
        use(source)
