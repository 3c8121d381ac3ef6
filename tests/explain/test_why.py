import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import treecompile as tc
from tests.explain.models import stump, weather
from tests.random_models import chain_model, random_model, random_rows
from treecompile.model import Missing


def test_a_path_reads_as_plain_words():
    assert str(tc.explain_row(weather(), {"outlook": "sunny", "humidity": 85})).splitlines() == [
        "Prediction: stay (probability 100%)",
        "",
        "Path:",
        "  outlook is sunny",
        "  humidity is 85, which is above 75",
        "  -> leaf 3 (3 samples) predicts stay",
        "",
        "How the probability for stay adds up:",
        "   0.357  base: the average before any test",
        "  +0.400  humidity is 85",
        "  +0.243  outlook is sunny",
        "   1.000  in all",
    ]


def test_a_multiway_split_is_one_step():
    assert [step.reason for step in tc.explain_row(weather(), ["rainy", 1]).path] == ["outlook is rainy"]
    assert "outlook is fog, which the model has not seen" in str(tc.explain_row(weather(), ["fog", 1]))
    assert "outlook is missing, so it counts as rainy" in str(tc.explain_row(weather(), [None, 1]))


def test_a_fork_is_followed_down_every_branch():
    found = tc.explain_row(weather(Missing.BOTH), [None, 60])
    assert {step.node: step.share for step in found.path if step.outcome} == pytest.approx(
        {2: 5 / 14, 4: 4 / 14, 5: 5 / 14}
    )
    assert "  for 36% of the row: outlook is missing, so it counts as sunny\n    humidity is 60" in str(found)


def test_a_short_cut_never_contradicts_the_value_beside_it():
    model = stump(2.450000047683716)
    assert tc.explain_row(model, [2.4]).path[0].reason == "a is 2.4, which is at most 2.45"
    assert tc.explain_row(model, [2.45000003]).path[0].reason == "a is 2.45000003, which is at most 2.45000004"
    assert tc.explain_row(model, np.float32([5.1])).path[0].reason == "a is 5.1, which is above 2.45"


def test_a_row_may_come_in_any_form():
    row = {"humidity": 85, "outlook": "sunny"}
    forms = [
        row,
        [row],
        ["sunny", 85],
        pd.Series(row),
        pd.DataFrame([row]),
        pl.DataFrame([row]),
        np.array(["sunny", 85], object),
    ]
    assert len({str(tc.explain_row(weather(), form)) for form in forms}) == 1


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ([[1], [2]], {}, "one row, but it has 2"),
        ({"b": 1}, {}, "lacks the column 'a'"),
        ([None], {}, "missing value"),
        ([1], {"score": 1}, "from 0 to 0"),
    ],
)
def test_bad_input_is_named(row, options, message):
    with pytest.raises(ValueError, match=message):
        tc.explain_row(stump(0), row, **options)


@pytest.mark.parametrize("seed", range(60))
def test_any_model_is_explained_with_its_own_answer_and_leaf(seed):
    model = random_model(seed)
    for row in random_rows(model, seed, 2).parts(1):
        found = tc.explain_row(model, row)
        np.testing.assert_array_equal(found.prediction, model.predict(row)[0])
        if not model.forest.has_forks:
            assert found.path[-1].node == model.apply(row).ravel()[found.tree]
        assert json.loads(json.dumps(found.to_dict()))["text"] == str(found)


def test_a_very_deep_path_needs_no_recursion():
    assert len(tc.explain_row(chain_model(1500), [np.inf, -np.inf]).path) == 1500
