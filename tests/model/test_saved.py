"""Files of each released format version, with the answers that they gave when they were saved. Never rewrite them."""

import json
import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import treecompile as tc
from treecompile.model.features import Feature
from treecompile.model.steps import Step

FILES = sorted(Path(__file__).with_name("saved").glob("v*[0-9].json"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_saved_model_still_gives_its_answers(path):
    model, answers = tc.load(path), json.loads(path.with_suffix(".answers.json").read_text())
    rows = answers.pop("rows")
    for output, expected in answers.items():
        got = model.answer(output, rows)
        if output in ("prediction", "proba") and got.dtype.kind == "f":
            # Another machine's exp may differ in the last place.
            np.testing.assert_allclose(got, expected, 4 * np.finfo(got.dtype).eps, 4 * np.finfo(got.dtype).eps)
        else:
            np.testing.assert_array_equal(got, expected)


def test_the_files_hold_every_feature_and_step():
    saved = {name for path in FILES for name in re.findall(r'"type":"(\w+)"', path.read_text())}
    assert {kind.__name__ for kind in get_args(Feature) + get_args(Step)} <= saved
