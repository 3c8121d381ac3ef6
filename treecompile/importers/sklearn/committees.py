"""Puts several models of the same inputs side by side in one, for wrappers that then combine their scores."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from ...model import Forest, Model, Scoring, UnsupportedModelError
from ...model.steps import Arithmetic, Interpolate, Pool, Step, Take, width_after
from .columns import Wiring
from .grafting import Graft

Steps = tuple[Step, ...]


def proba_steps(model: Model) -> Steps:
    if model.scoring.proba is None:
        raise UnsupportedModelError(f"{model.origin} has no probabilities for a wrapper to use")
    return model.scoring.proba


class Committee:
    def __init__(self, source: Any, members: Sequence[Model]) -> None:
        self._name, self.members = type(source).__name__, members
        if len({member.scoring.dtype for member in members}) > 1:
            raise self._refusal("that add in different float types")
        if len(members) > 1 and any(member.scoring.median_weights for member in members):
            raise self._refusal("that take a median")
        # All trees of a forest feed as many scores, so a member with narrower ones gets spare totals to add zeros to.
        self._width = max(member.forest.width for member in members)
        sizes = [member.scoring.n_totals + self._width - member.forest.width for member in members]
        *self._firsts, self._n_totals = accumulate(sizes, initial=0)

    def steps(self, each: Sequence[Steps]) -> Steps:
        """The steps that give the result of each member's own, one after another."""
        widths = [member.scoring.n_totals for member in self.members]
        real = tuple(first + at for first, width in zip(self._firsts, widths, strict=True) for at in range(width))
        joined: list[Step] = [Take(real)] if len(real) < self._n_totals else []
        pending = [list(steps) for steps in each]
        while any(pending):
            heads = _next_steps(pending, widths)
            joined += heads if len(heads) == 1 else _pooled(heads, widths) or [self._joined(heads, widths)]
            widths = [width_after([head], width) for head, width in zip(heads, widths, strict=True)]
        return tuple(joined)

    def model(self, **scoring: Any) -> Model:
        """``scoring`` holds the fields of `Scoring` that follow the totals."""
        first = self.members[0]
        alike = all(member.schema.absent == first.schema.absent for member in self.members)
        wiring = Wiring(first.schema if alike else replace(first.schema, absent=None))
        columns = wiring.inputs().columns
        grafts = [Graft(member, columns, wiring) for member in self.members]
        forest = Forest.joined([*map(self._placed, grafts, self._firsts)])
        start = np.zeros(self._n_totals)
        for member, at in zip(self.members, self._firsts, strict=True):
            start[at : at + member.scoring.n_totals] = member.scoring.start
        totals = Scoring(tuple(start.tolist()), first.scoring.dtype, first.scoring.median_weights, **scoring)
        return Model(wiring.settled(), forest, totals, wiring.features.all())

    def _placed(self, graft: Graft, first_total: int) -> Forest:
        forest = graft.forest()
        value = np.pad(forest.value, [(0, 0), (0, self._width - forest.width)])
        return replace(forest, output=forest.output + first_total, value=value)

    def _joined(self, heads: Sequence[Any], widths: Sequence[int]) -> Step:
        first = heads[0]
        if any(type(head) is not type(first) for head in heads):
            raise self._refusal("with different links")
        if isinstance(first, Arithmetic):
            operands = [np.broadcast_to(head.operands, width) for head, width in zip(heads, widths, strict=True)]
            return replace(first, operands=tuple(np.concatenate(operands).tolist()))
        if isinstance(first, Take):
            starts = accumulate(widths, initial=0)
            return Take(tuple(start + at for head, start in zip(heads, starts, strict=False) for at in head.columns))
        if isinstance(first, Interpolate):
            knots, values = (sum((getattr(head, name) for head in heads), ()) for name in ("knots", "values"))
            return Interpolate(knots, values)
        if isinstance(first, Pool) or getattr(first, "columns", None) or any(head != first for head in heads):
            raise self._refusal("that combine their own scores in these ways")
        return first

    def _refusal(self, reason: str) -> UnsupportedModelError:
        return UnsupportedModelError(f"a {self._name} of models {reason} is not supported")


def _pooled(heads: Sequence[Any], widths: Sequence[int]) -> list[Step]:
    """If all members pool alike: every member's first run, then every second one and so on, pooled together."""
    if not isinstance(heads[0], Pool) or len({*zip(heads, widths, strict=True)}) > 1:
        return []
    columns = np.arange(sum(widths)).reshape(len(heads), -1, heads[0].width).swapaxes(0, 1)
    return [Take(tuple(columns.ravel().tolist())), Pool(len(heads) * heads[0].width)]


def _next_steps(pending: list[list[Step]], widths: Sequence[int]) -> list[Any]:
    """Takes each member's next step. While some do arithmetic or pick columns, the others do so to no effect."""
    heads = [steps[0] if steps else None for steps in pending]
    leader = next((head for head in heads if isinstance(head, Arithmetic | Take)), None)
    taken: list[Any] = []
    for steps, head, width in zip(pending, heads, widths, strict=True):
        if isinstance(leader, Arithmetic) and getattr(head, "operator", None) != leader.operator:
            taken.append(Arithmetic(leader.operator, (float(leader.operator != "+"),)))
        elif isinstance(leader, Take) and not isinstance(head, Take):
            taken.append(Take(tuple(range(width))))
        else:
            taken.append(steps.pop(0) if steps else None)
    return taken
