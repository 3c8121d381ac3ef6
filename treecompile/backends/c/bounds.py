"""How far float32 scores on a chip can be from the source's."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context

from ...model.steps import Arithmetic, Complement, Exp, Pool, Sigmoid, Softmax, Step, Take

# Half an ulp of a float32, relative to its value.
ROUNDING = 2.0**-24
# What an exponential and the few operations around it can add, on the chip and in the source together.
_LINK = 16 * ROUNDING
_LARGEST = 1e30


def bound_after(steps: Sequence[Step], width: int, size: float, error: float) -> float | None:
    """The error after ``steps`` on ``width`` totals of at most ``size`` that are within ``error``; None if unbounded.

    After a last exponential it is a relative error, for results above 1.
    """
    error += ROUNDING * size
    for position, step in enumerate(steps):
        match step:
            case Arithmetic(operator="+"):
                size += max(map(abs, step.operands))
                error += 3 * ROUNDING * size
            case Arithmetic():
                factors = [abs(operand) for operand in step.operands if operand] or [1.0]
                if not 1 / _LARGEST < min(factors) <= max(factors) < _LARGEST:
                    return None
                factor = max(factors) if step.operator == "*" else 1 / min(factors)
                size, error = size * factor, (error + 3 * ROUNDING * size) * factor
            case Sigmoid():
                size, error = 1.0, error / 4 + _LINK
            case Softmax():
                size, error = 1.0, (error + 2 * ROUNDING * size) / 2 + _LINK + 2 * step.width * ROUNDING
            case Exp() if position == len(steps) - 1 and size < math.log(_LARGEST):
                error = math.expm1(error) + _LINK
            case Complement():
                size, error, width = size + 1, error + 2 * ROUNDING * (size + 1), 2 * width
            case Pool():
                count, width = width // step.width, step.width
                size, error = size * count, (error + 2 * ROUNDING * size * count) * count
            case Take():
                width = len(step.columns)
            case _:
                return None
        if size > _LARGEST:
            return None
    return rounded_up(error)


def rounded_up(error: float) -> float:
    """To the two digits that a header shows."""
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(error))
