"""Folds the steps ahead of a choice between two classes into a cut on the total itself."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..model import Model
from ..model.floats import Floats, last_true
from ..model.steps import Arithmetic, Complement, Sigmoid, Step, run_steps


def fold_decision(model: Model) -> Model:
    scoring, decision = model.scoring, model.scoring.decision
    if decision is None or not scoring.prediction or not all(map(_keeps_order, scoring.prediction[:-1])):
        return model
    last = scoring.prediction[-1]
    rises = isinstance(last, Complement) if decision.cuts is None else _keeps_order(last)
    if not rises or [len(labels) for labels in decision.classes] != [2] * scoring.n_totals:
        return model

    def picks_first(totals: Floats) -> NDArray[np.bool_]:
        return decision.class_numbers(run_steps(scoring.prediction, totals[None].astype(scoring.dtype)))[0] == 0

    cuts = last_true(picks_first, scoring.n_totals)
    folded = replace(decision, cuts=tuple(np.where(np.isnan(cuts), -np.inf, cuts).tolist()))
    return replace(model, scoring=replace(scoring, prediction=(), decision=folded))


def _keeps_order(step: Step) -> bool:
    if isinstance(step, Arithmetic):
        return step.operator == "+" or min(step.operands) > 0
    return isinstance(step, Sigmoid)
