"""The prediction methods that the reference and every compiled target share."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from .reading import read_in_parts
from .rows import Rows
from .scoring import Output

if TYPE_CHECKING:
    from .model import Model

# Engines get about this many cells at a time, which bounds the memory of converted input.
_CELLS = 2**22


class Engine(Protocol):
    """One way to run a model."""

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        """Shape (rows, ``model.widths[output]``), for one row or more. Labels are positions in their ``classes``."""


class Predicts(ABC):
    """``X`` is an array, a list of rows, a SciPy sparse matrix, or a pandas, Polars or Arrow table.

    Results have the shapes and the labels of the source model's own.
    """

    def predict(self, X: Any) -> np.ndarray:
        """The label or the value of each row."""
        return self.answer("prediction", X)

    def predict_proba(self, X: Any) -> Any:
        """Shape (rows, classes), or a list of those for a scikit-learn model with several outputs."""
        return self.answer("proba", X)

    def predict_raw(self, X: Any) -> np.ndarray:
        """The scores of each row before the link, such as log-odds."""
        return self.answer("raw", X)

    def apply(self, X: Any) -> np.ndarray:
        """The id of the leaf that each row reaches in each tree."""
        return self.answer("leaves", X)

    @abstractmethod
    def answer(self, output: Output, X: Any) -> Any:
        """One of the four results above, by name."""


class Predictor(Predicts):
    """Reads users' input for an engine, and shapes its results."""

    def __init__(self, model: Model, build: Callable[[Model], Engine]) -> None:
        self.model = model
        self._build = build
        self._engines: dict[tuple[int, ...], Engine] = {}
        self._choices = lru_cache(16)(lambda dtypes: tuple(feature.choose(dtypes) for feature in model.by_type))
        self.engine = self.engine_for((np.dtype(np.float64),) * model.n_inputs)

    def __repr__(self) -> str:
        return f"<{type(self.engine).__name__} for {self.model!r}>"

    @property
    def classes_(self) -> Any:
        return self.model.classes_

    def to_model(self) -> Model:
        return self.model

    def __reduce__(self) -> tuple[Any, ...]:
        # Engines are built anew, for the machine that unpickles them.
        return type(self), (self.model, self._build)

    def engine_for(self, dtypes: tuple[np.dtype, ...]) -> Engine:
        key = self._choices(dtypes) if self.model.by_type else ()
        if key not in self._engines:
            self._engines[key] = self._build(self.model.for_types(dtypes))
        return self._engines[key]

    def answer(self, output: Output, X: Any) -> Any:
        dtype = result_dtype(self.model, output)
        n_rows, parts = read_in_parts(self.model.schema, X)
        result = np.empty((n_rows, self.model.widths[output]), dtype)
        done = 0
        for rows in parts:
            self._fill(output, rows, result[done : done + len(rows)])
            done += len(rows)
        return shaped(self.model, output, result)

    def _fill(self, output: Output, rows: Rows, result: np.ndarray) -> None:
        engine = self.engine_for(rows.dtypes)
        for part in rows.parts(max(1, _CELLS // self.model.n_inputs)):
            part.refuse_unscorable()
            result[part.start - rows.start : part.stop - rows.start] = engine.run(output, part)


def result_dtype(model: Model, output: Output) -> np.dtype:
    """The type of an engine's result."""
    if output not in model.widths:
        raise AttributeError("this model has no probabilities: use predict or predict_raw")
    whole = output == "leaves" or (output == "prediction" and model.scoring.decision is not None)
    return np.dtype(np.int32 if whole else model.scoring.dtype)


def row_shape(model: Model, output: Output) -> tuple[int, ...]:
    """The shape of one row's result."""
    shape, width = getattr(model.shapes, output, None), model.widths[output]
    if shape is not None:
        return shape
    return () if width == 1 and output != "proba" else (width,)


def shaped(model: Model, output: Output, result: np.ndarray) -> Any:
    """An engine's result as the source would return it."""
    decision = model.scoring.decision
    if decision and output == "proba" and model.shapes.proba_per_label:
        return [result[:, start:stop] for start, stop in decision.bounds]
    if decision and output == "prediction":
        labels = [classes[numbers] for classes, numbers in zip(decision.classes, result.T, strict=True)]
        result = labels[0] if len(labels) == 1 else np.stack(labels, axis=1)
    return result.reshape(len(result), *row_shape(model, output))


def flat_answer(answer: Any) -> np.ndarray:
    """Any result of a prediction method, with shape (rows, columns)."""
    answer = np.concatenate(answer, axis=1) if isinstance(answer, list) else np.asarray(answer)
    return answer.reshape(len(answer), math.prod(answer.shape[1:]))
