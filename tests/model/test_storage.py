import json

import numpy as np
import pytest

from tests.random_models import random_model, random_rows
from treecompile.model import InvalidModelError, UnsupportedModelError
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
