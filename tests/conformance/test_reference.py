"""Every source against the NumPy reference, with its own library as the oracle."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treecompile.importers import source_answers
from treecompile.model import read_rows

from .hazards import SOURCES, STRUCTURES, case
from .oracle import assert_agrees, library_answers

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("name", SOURCES)
def test_each_hazard(name):
    fitted = case(name)
    for X in (*fitted.every_hazard(np.float64), *fitted.every_hazard(np.float32)):
        assert_agrees(fitted.model, fitted.model, X, library_answers(fitted.source, X))


@pytest.mark.parametrize("name", STRUCTURES)
@settings(max_examples=4)
@given(st.data())
def test_hazards_together(name, data):
    fitted = case(name)
    X = data.draw(fitted.random_rows())
    assert_agrees(fitted.model, fitted.model, X, library_answers(fitted.source, X))


@pytest.mark.parametrize("name", STRUCTURES)
def test_refuses_what_the_source_refuses(name):
    fitted = case(name)
    for (column, value), accepted in fitted.strange.items():
        X = fitted.planted([{column: value}, {}])
        if accepted:
            assert len(fitted.model.predict(X)) == 2
        else:
            with pytest.raises(ValueError, match="which the source model does not accept"):
                fitted.model.predict(X)


@pytest.mark.parametrize("name", STRUCTURES)
def test_verification_asks_the_source_the_same_question(name):
    fitted = case(name)
    X = fitted.every_hazard(np.float32)[0]
    answers = source_answers(fitted.source, fitted.model, read_rows(fitted.model.schema, X))
    for output, expected in library_answers(fitted.source, X).items():
        np.testing.assert_equal(answers[output], expected)
