"""What a model costs on a chip, and the best model that fits in a given amount of flash."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import column_or_1d

from . import api, train
from .backends.c import size
from .backends.c.cross import find_compiler
from .backends.c.devices import find_device
from .backends.c.host import typed_matrix
from .backends.c.program import Program, input_type
from .backends.code import Code
from .importers import load
from .model import Model, Rows, UnsupportedModelError, read_rows
from .model.tables import Table, read_table
from .train.data import read_weights

_ROWS_A_HELD_OUT = 4
_MOST_FITS_A_FAMILY = 7
# A model this small may take less flash as branches than as tables.
_FEW_NODES = 32


def measure_size(
    source: Any,
    *,
    device: str,
    X: Any = None,
    input_dtype: DTypeLike | None = None,
    layouts: Iterable[str] = ("ifelse", "table"),
) -> list[size.Size]:
    """Builds each layout's predict function for a device, and runs it there on up to 2,000 rows of ``X``.

    Without ``X``, the rows are made from the model's own cuts.
    """
    model = load(source)
    return [size.measure(Program.of(model, "model", layout, device, input_dtype), X) for layout in layouts]


@dataclass(frozen=True)
class Candidate:
    """A fitted model, the flash that its predict function takes in ``layout``, and its score on held-out rows."""

    estimator: Any = field(repr=False)
    model: Model = field(repr=False)
    family: str
    description: str
    layout: str
    flash: int
    score: float


@dataclass(frozen=True, repr=False)
class Budget:
    """All the models that `fit_to_budget` tried, of which some may be over the limit ``flash``."""

    candidates: tuple[Candidate, ...]
    device: str
    input_dtype: np.dtype
    flash: int
    metric: str

    @property
    def best(self) -> Candidate:
        """The smallest of those that fit and score highest."""
        fitting = [candidate for candidate in self.candidates if candidate.flash <= self.flash]
        return max(fitting, key=lambda candidate: (candidate.score, -candidate.flash))

    def __repr__(self) -> str:
        best = self.best
        return (
            f"{best.description}: {self.metric} {best.score:.4f} on held-out rows, in {best.flash:,} of {self.flash:,} "
            f"bytes on {self.device} ({best.layout} layout, best of {len(self.candidates)} models)"
        )

    def to_model(self) -> Model:
        return self.best.model

    def export(self, *, name: str = "model", package: str | None = None) -> Code:
        """The best model's C, just as it was measured."""
        layout, dtype = self.best.layout, self.input_dtype
        return api.export(self, name=name, device=self.device, layout=layout, input_dtype=dtype, package=package)

    def plot(self, ax: Any = None) -> Any:
        """Draws score against bytes, on ``ax`` if given, and returns the matplotlib figure."""
        from .explain import canvas, colours

        ax, best = canvas.axes(ax), self.best
        for position, family in enumerate(dict.fromkeys(candidate.family for candidate in self.candidates)):
            points = [(candidate.flash, candidate.score) for candidate in self.candidates if candidate.family == family]
            ax.scatter(*zip(*points, strict=True), color=colours.class_colour(position), s=22, label=family)
        ax.scatter(best.flash, best.score, s=150, facecolors="none", edgecolors=colours.INK, label=best.description)
        ax.axvline(self.flash, color=colours.MUTED, linestyle="--", label=f"Limit: {self.flash:,} bytes")
        ax.set(xscale="log", xlabel=f"Bytes of flash on {self.device}", ylabel=f"Held-out {self.metric}")
        ax.legend(frameon=False, loc="upper left")
        return canvas.finish(ax).figure


class _Family(NamedTuple):
    """Models that grow with one number, from ``least`` to ``most``."""

    name: str
    estimator: str
    parameters: Callable[[int], dict[str, Any]]
    description: str
    least: int
    most: int


def _forests(leaves: int) -> _Family:
    description = f"A forest of {{}} trees of up to {leaves} leaves"
    return _Family(
        "Forest", "RandomForest", lambda n: {"n_estimators": n, "max_leaf_nodes": leaves}, description, 3, 100
    )


def _boosters(depth: int) -> _Family:
    def parameters(n: int) -> dict[str, Any]:
        # A few rounds must take long steps to get anywhere.
        return {"n_estimators": n, "max_depth": depth, "learning_rate": min(0.6, 1.5 / math.sqrt(n * depth))}

    return _Family("Boosting", "GradientBoosting", parameters, f"{{}} rounds of boosting at depth {depth}", 2, 300)


_FAMILIES = (
    _Family("Tree", "DecisionTree", lambda n: {"max_leaf_nodes": n}, "A tree of up to {} leaves", 2, 4096),
    *map(_forests, (8, 32, 128)),
    *map(_boosters, (1, 2, 3, 5)),
)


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
    for family in _FAMILIES:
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
        """The rows to learn from, and those to score on, which are the same share of each class."""
        order = np.random.default_rng(self.seed).permutation(len(self.y))
        if self.classifies:
            order = order[self.y[order].astype(str).argsort(kind="stable")]
        held_out = order[_ROWS_A_HELD_OUT - 1 :: _ROWS_A_HELD_OUT]
        return np.setdiff1d(order, held_out), held_out

    def candidate(self, family: _Family, number: int) -> Candidate:
        learnt, held_out = self._split
        kind = getattr(train, family.estimator + ("Classifier" if self.classifies else "Regressor"))
        estimator = kind(**family.parameters(number), random_state=self.seed)
        model = estimator.fit(self.table.take(learnt), self.y[learnt], self.weight[learnt]).to_model()
        rows = Rows.encoded(model.schema, typed_matrix(read_rows(model.schema, self.table), self.dtype)[held_out])
        metric = accuracy_score if self.classifies else r2_score
        score = float(metric(self.y[held_out], model.predict(rows), sample_weight=self.weight[held_out]))
        layouts = ["table", "ifelse"] if model.forest.n_nodes < _FEW_NODES else ["table"]
        programs = (Program.of(model, "model", layout, self.device, self.dtype) for layout in layouts)
        flash, layout = min((size.flash(program), program.layout) for program in programs)
        return Candidate(estimator, model, family.name, family.description.format(number), layout, flash, score)


def _closing_in(trial: _Trial, family: _Family, limit: int) -> Iterator[Candidate]:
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
