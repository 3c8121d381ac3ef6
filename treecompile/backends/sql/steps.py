"""The steps from a model's totals to its outputs, each from a list of expressions to another."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...model import steps as s
from ...model.floats import round32
from .writer import Writer


class Steps:
    def __init__(self, totals: list[str], writer: Writer, *, rounds: bool) -> None:
        """``rounds`` asks for each result to be rounded to float32."""
        self._writer, self._rounds = writer, rounds
        # Outputs that begin with the same steps share them.
        self._done: dict[tuple[s.Step, ...], list[str]] = {(): totals}

    def after(self, steps: tuple[s.Step, ...]) -> list[str]:
        for count, step in enumerate(steps, 1):
            if steps[:count] not in self._done:
                texts = self._written(step, self._done[steps[: count - 1]])
                stem = type(step).__name__.lower()
                if not isinstance(step, s.Take | s.Sort | s.Pool):
                    texts = [self._rounded(stem, text) for text in texts]
                self._done[steps[:count]] = self._defined(stem, texts)
        return self._done[steps]

    def _defined(self, stem: str, texts: Sequence[str]) -> list[str]:
        return [self._writer.define(f"{stem}_{at}", text) for at, text in enumerate(texts)]

    def _rounded(self, name: str, text: str) -> str:
        writer = self._writer
        return writer.define(name, writer.math.round32(writer.define(name, text))) if self._rounds else text

    def _written(self, step: s.Step, xs: list[str]) -> list[str]:
        math = self._writer.math
        match step:
            case s.Arithmetic():
                operands = np.broadcast_to(round32(step.operands) if self._rounds else step.operands, len(xs)).tolist()
                return [math.arithmetic(x, step.operator, operand) for x, operand in zip(xs, operands, strict=True)]
            case s.Exp():
                return [math.exp(x) if step.columns is None or at in step.columns else x for at, x in enumerate(xs)]
            case s.Log():
                return [math.log(x) for x in xs]
            case s.Sigmoid() if self._rounds:
                powers = self._powers([math.arithmetic(x, "*", -1.0) for x in xs])
                divisors = [self._rounded("divisor", math.arithmetic(power, "+", 1.0)) for power in powers]
                return [math.quotient(self._writer.double(1.0), divisor) for divisor in divisors]
            case s.Sigmoid():
                return [math.sigmoid(x) for x in xs]
            case s.Softplus():
                return [math.log1p(power) for power in self._powers(xs)]
            case s.SignedSquare():
                return [math.signed_square(x) for x in xs]
            case s.Softmax():
                return [share for run in _runs(xs, step.width) for share in self._softmax(run)]
            case s.Normalize():
                runs = [(run, self._run_sum(run)) for run in _runs(xs, step.width)]
                return [math.share(x, total, 1 / step.width) for run, total in runs for x in run]
            case s.Sort():
                return [x for run in _runs(xs, step.width) for x in self._sorted(run)]
            case s.Complement():
                return [text for x in xs for text in (math.complement(x), x)]
            case s.Take():
                return [xs[column] for column in step.columns]
            case s.Pool():
                add = self._writer.total32 if self._rounds else self._writer.total
                return [add(f"pool_{at}", xs[at :: step.width]) for at in range(step.width)]
            case s.Interpolate():
                return [self._curve(*curve) for curve in zip(xs, step.knots, step.values, strict=True)]

    def _powers(self, xs: list[str]) -> list[str]:
        return self._defined("power", [self._rounded("power", self._writer.math.exp(x)) for x in xs])

    def _run_sum(self, xs: list[str]) -> str:
        return self._rounded("run_sum", self._writer.total("run_sum", xs))

    def _softmax(self, xs: list[str]) -> list[str]:
        math, highest = self._writer.math, self._writer.greatest(xs)
        powers = self._powers([self._rounded("gap", math.difference(x, highest)) for x in xs])
        total = self._run_sum(powers)
        return [math.quotient(power, total) for power in powers]

    def _sorted(self, xs: list[str]) -> list[str]:
        ranks = self._writer.ranks(xs, "scores")
        return [self._writer.math.matched(place, ranks, xs) for place in range(len(xs))]

    def _curve(self, x: str, knots: np.ndarray, values: np.ndarray) -> str:
        writer = self._writer
        points = list(zip(knots.tolist(), values.tolist(), strict=True))
        lines = [
            writer.math.line(x, *start, (stop[1] - start[1]) / (stop[0] - start[0])) for start, stop in pairwise(points)
        ]
        # A knot belongs to the line that starts there, which gives its value without rounding.
        bounds = [writer.double(bound) for bound in np.nextafter(knots, -np.inf).tolist()]
        return writer.search(x, bounds, [writer.double(points[0][1]), *lines, writer.double(points[-1][1])])


def _runs(xs: list[str], width: int) -> list[list[str]]:
    return [xs[start : start + width] for start in range(0, len(xs), width)]
