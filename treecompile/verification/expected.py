"""What a target must answer on some rows: the source's own answers, and how near the contract asks it to be."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..importers import source_answers
from ..lower import lower
from ..model import Model, Output, Rows, steps
from ..model.features import Linear
from ..model.floats import round32
from ..model.nodes import Flags
from ..model.predictor import Predicts, flat_answer
from .probes import MODERATE

_ULPS = 8
_HALVINGS = 7
_EXACT_STEPS = (steps.Arithmetic, steps.Complement, steps.Pool, steps.SignedSquare, steps.Sort, steps.Take)


def answers_of(predictor: Predicts, model: Model, rows: Rows) -> dict[Output, np.ndarray]:
    return {output: flat_answer(predictor.answer(output, rows)) for output in model.widths}


class Expected:
    """The reference stands in wherever the source has no answer: for a file, or for an output that it lacks."""

    def __init__(self, source: Any, model: Model, rows: Rows) -> None:
        self.model, self.rows = model, rows
        self.reference = answers_of(model, model, rows)
        self.answers = {output: answer.copy() for output, answer in self.reference.items()}
        self.from_source = False
        # The outputs that the source gives as float32.
        self._rounded: set[Output] = set()
        extreme = (np.abs(rows.matrix()) > MODERATE).any(axis=1)
        settled = ~self._near_linear_cut()
        error = self._ask_in_halves(source, np.flatnonzero(~extreme & settled), _HALVINGS)
        if error and not self.from_source:
            raise error
        self._ask_in_halves(source, np.flatnonzero(extreme & settled), 0)

    def differences(self, output: Output, got: np.ndarray, *, adds_in_float64: bool, bound: float) -> Flags:
        """Marks the results that break the contract. ``bound`` is the error that a device's code states."""
        wrong = self._far(output, self.answers[output], got, bound)
        scoring = self.model.scoring
        if wrong.any() and adds_in_float64 and scoring.dtype == "float32" and not scoring.magnifies_rounding:
            # Such a target may part from the source only by doing exactly the same sums without float32's rounding.
            rounding_only = ~self._far(output, self.answers[output], self.reference[output], 0)
            widened = flat_answer(self._widened.answer(output, self.rows)).astype(got.dtype)
            wrong &= ~rounding_only | self._far(output, widened, got, 0)
        return wrong

    @cached_property
    def _widened(self) -> Model:
        return replace(self.model, scoring=replace(self.model.scoring, dtype="float64"))

    def _ask_in_halves(self, source: Any, chosen: np.ndarray, halvings: int) -> Exception | None:
        """Some sources refuse a batch for one number that is too large, or that a scaler makes so."""
        try:
            self._ask(source, chosen)
        except Exception as error:  # Each library has its own error for that.
            for half in np.array_split(chosen, 2) if halvings else ():
                self._ask_in_halves(source, half, halvings - 1)
            return error
        return None

    def _ask(self, source: Any, chosen: np.ndarray) -> None:
        answers = source_answers(source, self.model, self.rows.take(chosen)) if chosen.size else None
        for output, answer in (answers or {}).items():
            if output in self.answers:
                answer = flat_answer(answer)
                kept = self.answers[output]
                if output != "leaves":
                    self.answers[output] = kept = kept.astype(_common_type(kept, answer))
                kept[chosen] = answer
                self.from_source = True
                if answer.dtype == np.float32:
                    self._rounded.add(output)

    def _near_linear_cut(self) -> Flags:
        """The rows whose leaves depend on the order in which the source adds up a linear combination."""
        if not any(isinstance(feature, Linear) for feature in self.model.features):
            return np.zeros(len(self.rows), bool)
        model = lower(self.model.for_types(self.rows.dtypes))
        forest = model.forest
        precision = np.finfo(np.float32 if np.float32 in self.rows.dtypes else np.float64).eps
        margin = np.where(forest.feature >= model.n_inputs, 64 * precision * np.abs(forest.cut).clip(1, MODERATE), 0)
        low, high = (replace(model, forest=replace(forest, cut=forest.cut + sign * margin)) for sign in (-1, 1))
        return np.any(flat_answer(low.apply(self.rows)) != flat_answer(high.apply(self.rows)), axis=1)

    def _far(self, output: Output, expected: np.ndarray, got: np.ndarray, bound: float) -> Flags:
        scoring = self.model.scoring
        if output == "leaves" or (output == "prediction" and scoring.decision):
            return expected != got
        if output in self._rounded:
            expected, got = round32(expected), round32(got)
        applied = scoring.steps(output)
        relative = absolute = 0.0
        if not all(isinstance(step, _EXACT_STEPS) for step in applied):
            precision = np.finfo(np.float32 if bound or output in self._rounded else scoring.dtype)
            relative = _ULPS * float(precision.eps) + bound
            # After a subtraction, the error is that of the terms, which are near 1.
            absolute = float(precision.tiny) if isinstance(applied[-1], steps.Exp) else relative
        with np.errstate(all="ignore"):
            return ~np.isclose(got, expected.astype(np.float64), relative, absolute + bound, equal_nan=True)


def _common_type(first: np.ndarray, second: np.ndarray) -> Any:
    return np.result_type(first, second) if first.dtype.kind == second.dtype.kind else object
