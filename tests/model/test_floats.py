import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from treecompile.model.floats import float32_cut, floor32, last_true, round32

LARGEST = float(np.finfo(np.float32).max)
numbers = st.floats(allow_nan=False) | st.floats(allow_nan=False, width=32)


@settings(max_examples=300)
@given(numbers)
@example(LARGEST)
@example(-LARGEST)
@example(-np.inf)
def test_a_moved_cut_is_the_last_double_that_rounds_under_the_threshold(threshold):
    cut = float32_cut(threshold)
    assert round32(cut) <= threshold
    assert cut == np.inf or round32(np.nextafter(cut, np.inf)) > threshold
    assert float(floor32(threshold)) <= threshold


@given(numbers)
def test_bisection_finds_the_boundary(boundary):
    assert last_true(lambda x: x <= boundary, 1)[0] == boundary


def test_bisection_says_when_nothing_holds():
    assert np.isnan(last_true(lambda x: x < -np.inf, 1)[0])
