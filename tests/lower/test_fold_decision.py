from dataclasses import replace

import numpy as np
import pytest

from tests.random_models import chain_model
from treecompile.lower.fold_decision import fold_decision
from treecompile.model import Decision, Scoring
from treecompile.model.steps import Arithmetic, Complement, Sigmoid, run_steps


def deciding(steps, cuts):
    return replace(chain_model(1), scoring=Scoring((0.0,), prediction=steps, decision=Decision((np.arange(2),), cuts)))


@pytest.mark.parametrize(
    ("steps", "cuts"), [((Sigmoid(), Complement()), None), ((Arithmetic("/", (3.0,)), Sigmoid()), (0.7,))]
)
def test_the_cut_is_the_last_total_of_the_first_class(steps, cuts):
    model = deciding(steps, cuts)
    folded = fold_decision(model).scoring
    totals = np.array([folded.decision.cuts, np.nextafter(folded.decision.cuts, np.inf)])
    assert folded.prediction == ()
    assert model.scoring.decision.class_numbers(run_steps(steps, totals)).ravel().tolist() == [0, 1]


def test_a_step_that_reverses_the_order_stays():
    model = deciding((Arithmetic("*", (-1.0,)),), (0.0,))
    assert fold_decision(model) is model
