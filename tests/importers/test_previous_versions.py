"""Files from the previous major version of each library, against the answers that it gave."""

import json
from pathlib import Path

import numpy as np
import pytest

import treecompile as tc

FOLDER = Path(__file__).parent / "previous"
FILES = "xgboost2.json xgboost2.ubj xgboost2-vector.json lightgbm3.txt catboost0.cbm catboost0.json"


@pytest.mark.parametrize("name", FILES.split())
def test_old_file_predicts_as_it_did(name):
    expected = json.loads((FOLDER / name).with_suffix(".expected").read_text())
    model, rows = tc.load(FOLDER / name), expected.pop("rows")
    for output, answer in expected.items():
        np.testing.assert_array_equal(model.answer(output, rows), answer, strict=False)
