import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.random_models import random_model, random_rows
from treecompile.lower import lower
from treecompile.model import InvalidModelError, Rows, UnsupportedModelError
from treecompile.model.storage import from_document, to_document


def document(seed):
    return json.loads(json.dumps(to_document(random_model(seed, refusals=True)), allow_nan=False))


def test_a_saved_model_comes_back_whole():
    for seed in range(100):
        model, loaded = random_model(seed, refusals=True), from_document(document(seed))
        assert to_document(loaded) == to_document(model)
        rows = random_rows(model, seed, 30)
        for output in model.widths:
            np.testing.assert_array_equal(loaded.answer(output, rows), model.answer(output, rows), strict=True)


def test_a_later_version_is_refused():
    with pytest.raises(UnsupportedModelError, match="version 2"):
        from_document({**document(0), "version": 2})


def test_an_unknown_field_is_refused():
    saved = document(0)
    saved["model"]["forest"]["colour"] = 1
    with pytest.raises(UnsupportedModelError, match="colour"):
        from_document(saved)


def test_a_cycle_is_refused():
    saved = document(0)
    saved["model"]["forest"]["left"]["data"][0] = 0
    with pytest.raises(InvalidModelError, match="do not form trees"):
        from_document(saved)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


DAMAGE = [None, True, -1, 0, 1, 7, 2**31, 2**62, 10**400, 0.5, "nan", "inf", "x", "object", "U900", [], [0], [[1]], {}]


@settings(max_examples=400)
@given(seed=st.integers(0, 30), data=st.data())
def test_a_damaged_file_is_refused_or_is_a_model_that_runs(seed, data):
    saved = json.loads(small_document(seed))
    holder, key = data.draw(st.sampled_from(list(places(saved))))
    holder[key] = data.draw(st.sampled_from(DAMAGE))
    try:
        model = from_document(saved)
    except (InvalidModelError, UnsupportedModelError):
        return
    rows = Rows.encoded(model.schema, np.zeros((2, model.n_inputs)))
    accepted = rows.take(np.flatnonzero(~rows.refused()))
    for output in model.widths:
        np.testing.assert_array_equal(lower(model).answer(output, accepted), model.answer(output, accepted))


@cache
def small_document(seed):
    return json.dumps(to_document(random_model(seed, n_trees=2, depth=1)))
