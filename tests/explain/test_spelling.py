import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.random_models import AWKWARD
from treecompile.explain.spelling import percent, printable, short_bound
from treecompile.model.floats import below, float32_cut


@pytest.mark.parametrize(
    ("cut", "shown"),
    [
        (2.450000047683716, ("2.45", True)),
        (float32_cut(2013.5), ("2013.5", True)),
        (float32_cut(below(3.0)), ("3", False)),
        (1700000012.5000002, ("1700000012.5", True)),
        (37.774929, ("37.774929", True)),
        (1.0000000180025095e-35, ("0", True)),
        (-1.0000000180025095e-35, ("0", False)),
        (float32_cut(0.05949718505144119), ("0.0594972", False)),
    ],
)
def test_a_cut_is_shown_as_people_expect(cut, shown):
    assert short_bound(float(cut)) == shown


@settings(max_examples=300)
@given(st.integers(-999_999, 999_999), st.integers(-8, 8), st.integers(-6, 6))
def test_a_short_cut_sends_short_numbers_the_way_the_exact_one_does(digits, exponent, steps):
    value = float(f"{digits}e{exponent}")
    cut = value * (1 + steps * 2.0**-24)
    text, inclusive = short_bound(cut)
    for x in (value, float(f"{digits + 1}e{exponent}"), float(f"{digits - 1}e{exponent}"), np.floor(cut), np.ceil(cut)):
        assert (x <= float(text) if inclusive else x < float(text)) == (x <= cut)


def test_only_long_cuts_are_rounded():
    assert short_bound(16.795000076293945, rounding=0.01).text == "16.795"
    assert short_bound(0.05949718505144119, rounding=3e-5).text == "0.0595"


def test_names_stay_distinct_and_on_one_line():
    names = [*AWKWARD, "", " ", "red", "red ", "a  b", "\0", "'two\\nlines'", "two\\nlines", "\ud800"]
    shown = [printable(name) for name in names]
    assert len(set(shown)) == len(names)
    assert all(text.isprintable() and text.strip() for text in shown)
    assert printable("é 한글") == "é 한글"


def test_a_percentage_does_not_round_to_all_or_nothing():
    shown = {0: "0%", 1e-5: "<0.1%", 0.031: "3.1%", 0.5: "50%", 0.996: "99.6%", 0.99999: ">99.9%", 1: "100%"}
    assert {share: percent(share) for share in shown} == shown
