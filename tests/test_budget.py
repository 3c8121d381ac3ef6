from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_iris

import treecompile as tc
from tests.support import ROOT, require_program


@cache
def penguins_in(flash):
    require_program("arm-none-eabi-gcc")
    frame = pd.read_csv(ROOT / "examples" / "penguins.csv")
    return tc.fit_to_budget(frame.drop(columns="species"), frame["species"], device="cortex-m0", flash=flash)


@pytest.mark.system
def test_the_best_model_that_fits_is_returned_as_it_was_measured():
    require_program("qemu-system-arm")
    found = penguins_in("1.5KB")
    best = found.best
    assert {candidate.family for candidate in found.candidates} == {"Tree", "Forest", "Boosting"}
    assert best.score == max(candidate.score for candidate in found.candidates if candidate.flash <= 1536) > 0.93
    assert best.flash == tc.measure_size(best.estimator, device="cortex-m0", layouts=[best.layout])[0].flash <= 1536
    assert found.export().files == tc.export(best.estimator, device="cortex-m0", layout=best.layout).files
    assert best.description in str(found)


@pytest.mark.system
def test_the_plot_shows_every_candidate():
    found = penguins_in("1.5KB")
    (ax,) = found.plot().axes
    points = {tuple(point) for collection in ax.collections for point in collection.get_offsets().tolist()}
    assert points == {(candidate.flash, candidate.score) for candidate in found.candidates}


@pytest.mark.system
def test_a_regression_is_scored_by_r_squared():
    require_program("avr-gcc")
    X, y = load_diabetes(return_X_y=True)
    seen = []
    found = tc.fit_to_budget(np.rint(X * 500), y, device="avr", flash=600, input_dtype="int8", progress=seen.append)
    assert (found.metric, tuple(seen)) == ("R²", found.candidates)
    assert found.best.score > 0.2


@pytest.mark.system
def test_an_impossible_budget_says_what_the_smallest_model_needs():
    require_program("arm-none-eabi-gcc")
    with pytest.raises(
        ValueError, match=r"no model fits in 8 bytes on cortex-m0: the smallest, one split, needs \d\d$"
    ):
        tc.fit_to_budget(*load_iris(return_X_y=True), device="cortex-m0", flash=8)


@pytest.mark.parametrize("flash", ["lots", -1, "8GB"])
def test_a_bad_limit_is_named(flash):
    with pytest.raises(ValueError, match="flash must be a number of bytes"):
        tc.fit_to_budget([[0]], [0], device="avr", flash=flash)
