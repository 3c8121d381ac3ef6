"""How the generated module reads rows, and what it says about bad ones."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.backends.python.generated import full_tree, module_of, stump, summing
from treecompile.model import Input
from treecompile.model.hashing import category_hash

INPUTS = [
    Input("body_mass"),
    Input("island", ("Dream", "Biscoe")),
    Input("note", ignored=True),
    Input("ring", ("7", "x")),
    Input("year", (2008, 2007)),
]
TREES = [stump(0, 1.0, missing=1), stump(1, 2.0, codes=[1]), stump(3, 4.0, codes=[0]), stump(4, 8.0, codes=[1, 2])]
ROW = {"body_mass": -1, "island": "Biscoe", "note": object(), "ring": "7", "year": 2007}


@pytest.fixture(scope="module")
def module():
    return module_of(summing(INPUTS, TREES))


@pytest.mark.parametrize(
    "row",
    [
        ROW,
        list(ROW.values()),
        tuple(ROW.values()),
        pd.Series(ROW),
        np.array(list(ROW.values())),
        dict(reversed(ROW.items())) | {"extra": "text"},
        {name.replace("_", " "): cell for name, cell in ROW.items() if name != "note"},
    ],
)
def test_kinds_of_row(module, row):
    assert module.predict(row) == 15


@pytest.mark.parametrize(
    ("column", "cell", "total"),
    [
        *(("body_mass", gap, 15) for gap in (None, np.nan, pd.NA, pd.NaT, np.float32("nan"))),
        *(("island", gap, 13) for gap in (None, np.nan, pd.NA, np.float32("nan"))),
        *(("body_mass", number, 14) for number in (True, Decimal("0.1"), np.float32(2), "2.5")),
        *(("island", unseen, 13) for unseen in ("biscoe", "Biscoe ", "")),
        *(("ring", seven, 15) for seven in (7, 7.0, np.int8(7), np.float32(7))),
        *(("ring", other, 11) for other in (7.5, np.inf, "7.0")),
        ("year", 2007.0, 15),
        ("year", 2008, 7),
        ("year", 1999, 15),
        ("year", None, 7),
    ],
)
def test_cells_mean_what_they_do_to_the_reference(module, column, cell, total):
    row = ROW | {column: cell}
    assert module.predict(row) == total == summing(INPUTS, TREES).predict([row])[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, 2], "the row has 2 values, but the model has 5 inputs"),
        ({"body_mass": 1}, "the column 'island' is absent"),
        (ROW | {"body_mass": "heavy"}, "column 'body_mass' must hold numbers, but it holds 'heavy'"),
        (ROW | {"body_mass": 10**400}, "column 'body_mass' must hold numbers"),
        (ROW | {"year": "last"}, "column 'year' must hold numbers, but it holds 'last'"),
        (ROW | {"island": 1}, "column 'island' takes the names in CATEGORIES, but it holds 1"),
        ({"body mass": 1, "body\tmass": 2}, "the column 'body_mass' is repeated"),
    ],
)
def test_bad_rows(module, row, message):
    with pytest.raises(ValueError, match=message):
        module.predict(row)
    with pytest.raises(ValueError, match=f"row 1: {message}"):
        module.predict_batch([ROW, row])


@pytest.mark.parametrize("row", ["12345", 3.0, None])
def test_what_is_no_row(module, row):
    with pytest.raises(TypeError, match="a row must be a sequence or a mapping"):
        module.predict(row)


def test_an_output_that_the_model_lacks(module):
    assert not hasattr(module, "predict_proba")
    with pytest.raises(ValueError, match="one of prediction, raw, leaves, not 'proba'"):
        module.predict_batch([ROW], "proba")


@pytest.mark.parametrize(
    ("row", "message"),
    [([0.0], "the row has 1 values"), ([0.0, "b"], "column 'b'"), ({0: 1.0, 1: 2.0}, "the column 'a' is absent")],
)
def test_a_bad_row_in_a_large_batch(row, message):
    rng = np.random.default_rng(0)
    module = module_of(summing([Input("a"), Input("b")], [full_tree(rng, 6, 2, [0.5]) for _ in range(8)]))
    with pytest.raises(ValueError, match=f"row 8000: {message}"):
        module.predict_batch([[0.0, 0.0]] * 8000 + [row])


def test_rows_that_the_source_refuses():
    inputs = [Input("a", allows_missing=False), Input("b"), Input("c", ("x",), allows_unseen=False)]
    module = module_of(summing(inputs, [stump(0, 1.0)]))
    assert module.predict([-np.inf, np.inf, None]) == module.predict([-1, None, "x"]) == 1
    with pytest.raises(ValueError, match="column 'a' has a missing value"):
        module.apply([None, 1, "x"])
    with pytest.raises(ValueError, match="column 'c' has the unknown category 'y'"):
        module.predict([1, 1, "y"])


def test_a_model_without_names_reads_other_names_by_position():
    module = module_of(summing([Input("x0"), Input("x1")], [stump(0, 1.0)], named=False))
    assert module.predict({"x1": 1, "x0": -1}) == module.predict({"b": -1, "a": 1}) == 1
    with pytest.raises(ValueError, match="the column 'x0' is absent"):
        module.predict({"x1": 1, "x9": -1})


def test_hashed_categories():
    column = Input("city", (category_hash("Oslo"), category_hash("서울")), hashed=True)
    module = module_of(summing([column], [stump(0, 1.0, codes=[1]), stump(0, 2.0, codes=[2])]))
    assert module.predict_batch([["Oslo"], ["서울"], ["Lima"], [None]]) == [0, 1, 2, 0]
