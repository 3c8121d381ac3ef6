"""How far float32 scores on a chip can be from the source's."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context

import numpy as np

from ...model.steps import Arithmetic, Complement, Exp, Pool, Sigmoid, SignedSquare, Softmax, Step, Take

# Half an ulp of a float32, relative to its value.
_ROUNDING = 2.0**-24
# What an exponential and the few operations around it can add, on the chip and in the source together.
_LINK = 16 * _ROUNDING
_LARGEST = 1e30


def bound_after(steps: Sequence[Step], ends: np.ndarray, error: float) -> float | None:
    """The error after ``steps`` on totals that are within ``error``, or None if there is no useful bound.

    ``ends`` has shape (2, totals), and holds both ends of each total's range. If the last step is an exponential, the
    bound is relative for results above 1.
    """
    error += _ROUNDING * np.abs(ends).max()
    for position, step in enumerate(steps, 1):
        before, width = np.abs(ends).max(), ends.shape[1]
        with np.errstate(all="ignore"):
            # All the steps below but a softmax keep or reverse the order within a column.
            ends = np.sort(step.compute(ends), axis=0)
        size = np.abs(ends).max()
        match step:
            case _ if not size < _LARGEST:
                return None
            case Arithmetic() if all(1 / _LARGEST < abs(operand) < _LARGEST for operand in step.operands if operand):
                operands = np.abs(step.operands)
                factor = 1 if step.operator == "+" else operands.max() if step.operator == "*" else 1 / operands.min()
                error = error * factor + 3 * _ROUNDING * max(size, before * factor)
            case SignedSquare():
                error = error * (2 * before + error) + 2 * _ROUNDING * size
            case Sigmoid():
                error = error / 4 + _LINK
            case Softmax():
                error = (error + 2 * _ROUNDING * before) / 2 + _LINK + 2 * step.width * _ROUNDING
                ends = np.repeat([[0.0], [1.0]], width, axis=1)
            case Exp():
                error = (np.expm1(error) + _LINK) * (1 if position == len(steps) else max(size, 1))
            case Complement():
                error += 2 * _ROUNDING * size
            case Pool():
                error = (error + 2 * _ROUNDING * before * width / step.width) * width / step.width
            case Take():
                pass
            case _:
                return None
    return rounded_up(error)


def rounded_up(error: float) -> float:
    """To the two digits that a header shows."""
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(error))
