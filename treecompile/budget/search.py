"""Grows each family of models towards a limit on flash, and measures each by building it."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import column_or_1d

from .. import train
from ..backends.c import size
from ..backends.c.cross import find_compiler
from ..backends.c.devices import find_device
from ..backends.c.program import Program, input_type
from ..model import Rows, UnsupportedModelError, read_rows
from ..model.tables import Table, read_table
from ..train.data import read_weights
from ..train.folds import hold_out
from .families import FAMILIES, Family
from .results import Budget, Candidate

_ROWS_A_HELD_OUT = 4
_MOST_FITS_A_FAMILY = 7
# A model this small may take less flash as branches than as tables.
_FEW_NODES = 32


def fit_to_budget(
    X: Any,
    y: Any,
    *,
    device: str,
    flash: int | str,
    task: str | None = None,
    sample_weight: Any = None,
    input_dtype: DTypeLike | None = None,
    random_state: int | None = 0,
    progress: Callable[[Candidate], None] | None = None,
) -> Budget:
    """Searches trees, forests and boosted models for the best whose predict function fits in ``flash``.

    ``flash`` is a number of bytes, or text such as "8KB". Each model learns from three quarters of the rows, is scored
    on the rest, and is built for the device to measure it. ``task`` is "classification" or "regression"; by default
    labels that are floats mean regression. ``progress`` is called with each candidate.
    """
    limit, dtype = _bytes(flash), input_type(input_dtype, device)
    find_compiler(find_device(device))
    if task not in (None, "classification", "regression"):
        raise ValueError(f'task must be "classification" or "regression", not {task!r}')
    table, y = read_table(X), column_or_1d(y)
    weight = read_weights(sample_weight, table.n_rows)
    if len(y) != table.n_rows or len(y) < 2 * _ROWS_A_HELD_OUT:
        raise ValueError(f"X and y must have the same number of rows, at least 8, not {table.n_rows} and {len(y)}")
    classifies = task == "classification" if task else y.dtype.kind != "f"
    trial, candidates = _Trial(table, y, weight, classifies, device, dtype, random_state), []
    for family in FAMILIES:
        for candidate in _closing_in(trial, family, limit):
            candidates.append(candidate)
            if progress:
                progress(candidate)
        # The first family holds the smallest model of all.
        if (least := min(candidate.flash for candidate in candidates)) > limit:
            raise ValueError(f"no model fits in {limit:,} bytes on {device}: the smallest, one split, needs {least:,}")
    return Budget(tuple(candidates), device, dtype, limit, "accuracy" if classifies else "R²")


@dataclass(frozen=True, eq=False)
class _Trial:
    """Fits, scores and measures models on one split of the data."""

    table: Table
    y: np.ndarray
    weight: np.ndarray
    classifies: bool
    device: str
    dtype: np.dtype
    seed: int | None

    @cached_property
    def _split(self) -> tuple[np.ndarray, np.ndarray]:
        return hold_out(self.y, self.classifies, 1 / _ROWS_A_HELD_OUT, self.seed)

    def candidate(self, family: Family, number: int) -> Candidate:
        learnt, held_out = self._split
        kind = getattr(train, family.estimator + ("Classifier" if self.classifies else "Regressor"))
        estimator = kind(**family.parameters(number), random_state=self.seed)
        model = estimator.fit(self.table.take(learnt), self.y[learnt], self.weight[learnt]).to_model()
        rows = Rows.encoded(model.schema, read_rows(model.schema, self.table).typed(self.dtype)[held_out])
        metric = accuracy_score if self.classifies else r2_score
        score = float(metric(self.y[held_out], model.predict(rows), sample_weight=self.weight[held_out]))
        layouts = ["table", "ifelse"] if model.forest.n_nodes < _FEW_NODES else ["table"]
        programs = (Program.of(model, "model", layout, self.device, self.dtype) for layout in layouts)
        flash, layout = min((size.flash(program), program.layout) for program in programs)
        return Candidate(estimator, model, family.name, family.description.format(number), layout, flash, score)


def _closing_in(trial: _Trial, family: Family, limit: int) -> Iterator[Candidate]:
    """Members on the way to the largest that fits. Flash grows about in proportion to a member's number."""
    number, fitting, too_large = family.least, family.least - 1, family.most + 1
    last_number = last_flash = last_nodes = 0
    for _ in range(_MOST_FITS_A_FAMILY):
        try:
            candidate = trial.candidate(family, number)
        except UnsupportedModelError:
            # It has outgrown what the device can address.
            return
        if candidate.model.forest.n_nodes == last_nodes:
            return
        yield candidate
        fitting, too_large = (number, too_large) if candidate.flash <= limit else (fitting, number)
        if fitting + 1 == too_large:
            return
        slope = max((candidate.flash - last_flash) / (number - last_number), 1)
        last_number, last_flash, last_nodes = number, candidate.flash, candidate.model.forest.n_nodes
        number = max(fitting + 1, min(number + math.floor((limit - last_flash) / slope), 4 * number, too_large - 1))


def _bytes(flash: int | str) -> int:
    if isinstance(flash, Integral) and flash > 0:
        return int(flash)
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([KM])I?)?B?", str(flash).strip().upper())
    if match is None:
        raise ValueError(f'flash must be a number of bytes or a size such as "8KB", not {flash!r}')
    return int(float(match[1]) * {None: 1, "K": 2**10, "M": 2**20}[match[2]])
