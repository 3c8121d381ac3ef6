"""The code for chips, built for this machine, where it can be run on far more rows."""

from dataclasses import replace

import numpy as np
import pytest

import treecompile as tc
from tests.backends.c.checks import assert_agrees, boundary_rows
from tests.random_models import random_model
from treecompile.backends.c.host import HostEngine
from treecompile.backends.c.program import Program
from treecompile.model import Decision, Forest, Input, Model, Rows, Schema, Scoring, Tree
from treecompile.model.features import Band, Linear, Truncate
from treecompile.model.floats import below, round32
from treecompile.model.steps import Arithmetic, Complement, Sigmoid, Softmax

N_TREES = 7
FRACTIONS = [0, 0.1, 0.2, 0.3, 0.7, 1 / 3, 2 / 3, 1]
SIGNED = [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]
MEAN = (Arithmetic("/", (float(N_TREES),)),)
THREE, TWO = (np.arange(3),), (np.arange(2),)


def on_host(program):
    return HostEngine(program.api, program.files(), threads=1)


def chip_program(model, layout, dtype="float32"):
    return Program.of(model, "model", layout, "cortex-m0", dtype)


@pytest.mark.parametrize("layout", ["ifelse", "table"])
@pytest.mark.parametrize("dtype", ["float32", "uint8", "int32"])
def test_random_models_agree_within_their_bounds(layout, dtype):
    for seed in range(ord(layout[0]) + ord(dtype[0]), 700, 45):
        model = random_model(seed, derived=seed % 2, refusals=seed % 3 == 0)
        program = chip_program(model, layout, dtype)
        assert_agrees(on_host(program), model, boundary_rows(model, seed, dtype), program.api.bounds)


def tying_model(values, scoring, width):
    """Each tree picks one of four leaves by an input of its own, so that rows meet every combination."""
    rng = np.random.default_rng(0)
    trees = []
    for number in range(N_TREES * scoring.n_totals // width):
        value = rng.choice(values, (7, width))
        value = round32(value) if scoring.dtype == "float32" else value
        left, cuts = np.array([1, 3, 5, -1, -1, -1, -1]), [1.5, 0.5, 2.5, 0, 0, 0, 0]
        trees.append(Tree(left, left + 1, number, cuts, number % 2, value, output=number * width % scoring.n_totals))
    return Model(Schema(tuple(Input(f"x{number}") for number in range(len(trees)))), Forest.of(trees), scoring)


@pytest.mark.parametrize("layout", ["ifelse", "table"])
@pytest.mark.parametrize(
    ("values", "scoring", "width"),
    [
        (FRACTIONS, Scoring((0.0,) * 3, prediction=MEAN, decision=Decision(THREE)), 3),
        (FRACTIONS, Scoring((0.0,) * 3, "float32", prediction=MEAN, decision=Decision(THREE)), 3),
        (SIGNED, Scoring((0.1, 0.0, -0.2), prediction=MEAN, decision=Decision(THREE)), 1),
        ([*SIGNED, 1e-25], Scoring((0.0,) * 3, "float32", decision=Decision(THREE)), 1),
        (SIGNED, Scoring((0.0,), decision=Decision(TWO, (float(below(0)),))), 1),
        (SIGNED, Scoring((0.0,), "float32", decision=Decision(TWO, (0.1,))), 1),
        (SIGNED, Scoring((0.0,), prediction=(Sigmoid(), Complement()), decision=Decision(TWO)), 1),
        (np.divide(SIGNED, 64), Scoring((0.0,) * 3, prediction=(Softmax(3),), decision=Decision(THREE)), 1),
    ],
    ids=["forest", "float32 forest", "signed", "tiny leaves", "cut", "float32 cut", "sigmoid", "softmax"],
)
def test_ties_fall_as_the_sources_rounding_has_them(layout, values, scoring, width):
    model = tying_model(values, scoring, width)
    matrix = np.random.default_rng(1).integers(4, size=(20_000, model.n_inputs)).astype(np.float32)
    rows, program = Rows.encoded(model.schema, matrix), chip_program(model, layout)
    totals = model.predict_raw(rows).reshape(len(rows), -1)
    cut = (scoring.decision.cuts or [0])[0]
    gaps = np.diff(np.sort(totals))[:, -1] if scoring.n_totals > 1 else np.abs(totals - cut)
    assert ((gaps > 0) & (gaps < 1e-6)).sum() > 10
    assert not program.floats_for
    assert_agrees(on_host(program), model, rows, outputs=["prediction"])
    assert_agrees(on_host(replace(program, always_ties=True)), model, rows, outputs=["prediction"])


def test_whole_votes_need_no_second_sum():
    model = tying_model([0, 1], Scoring((0.0,) * 3, prediction=MEAN, decision=Decision(THREE)), 3)
    program = chip_program(model, "ifelse")
    assert "MARGIN" not in program.files()["model.c"]
    assert_agrees(on_host(program), model, boundary_rows(model, 0, "float32"), program.api.bounds)


@pytest.mark.parametrize("size", [1e-300, 1e-15, 1e25, 1e300])
def test_leaves_of_any_size_stay_within_the_stated_bound(size):
    model = tying_model(np.multiply(SIGNED, size), Scoring((0.0,)), 1)
    program = chip_program(model, "table")
    assert program.api.bounds.get("raw", 0) < 1e-6 * size
    assert_agrees(on_host(program), model, boundary_rows(model, 0, "float32"), program.api.bounds)


def test_many_tests_of_few_inputs_still_route_missing_values():
    model = random_model(11, derived=False, categories=False, forks=False, n_trees=20, depth=4)
    program = chip_program(model, "ifelse")
    assert program.screened
    assert_agrees(on_host(program), model, boundary_rows(model, 0, "float32"), program.api.bounds)


@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_tables_packed_to_the_bit_give_the_same_answers(dtype):
    model = random_model(9, derived=False, forks=False, n_trees=30, depth=7)
    program = chip_program(model, "table", dtype)
    assert program.splits.tables["tests"].bits
    assert_agrees(on_host(program), model, boundary_rows(model, 0, dtype), program.api.bounds)


def stumps(features, sets):
    trees = [Tree([1, -1, -1], [2, -1, -1], 1, cut, 1, [0, 1, 2], sets=sets) for cut in (-1, 1)]
    return Model(Schema((Input("x"),)), Forest.of(trees), Scoring((0.0,)), features)


@pytest.mark.parametrize("dtype", ["float32", "int16"])
@pytest.mark.parametrize(
    "model", [stumps((Band(0, -1e-35, 1e-35, np.nan),), {}), stumps((Truncate(0, 101),), {0: [0, 2, 3, 4, 100]})]
)
def test_lightgbms_zeros_and_categories_need_no_floating_point(model, dtype):
    program = chip_program(model, "ifelse", dtype)
    assert not program.floats_for
    assert_agrees(on_host(program), model, boundary_rows(model, 0, dtype), program.api.bounds)


def test_avr_refuses_what_needs_a_double():
    with pytest.raises(tc.UnsupportedModelError, match=r"avr has no 64-bit double, .* a Linear feature"):
        tc.export(stumps((Linear((0,), (0.1,), 0.0),), {}), device="avr")


def test_avr_refuses_tables_that_it_cannot_address():
    trees = [Tree([1, -1, -1], [2, -1, -1], 0, number / 7, 0, [0, 1, 2]) for number in range(9000)]
    with pytest.raises(tc.UnsupportedModelError, match="avr addresses 64 KB"):
        tc.export(Model(Schema((Input("x"),)), Forest.of(trees), Scoring((0.0,))), device="avr")
