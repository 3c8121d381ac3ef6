"""A model's answers along one or two inputs, with the others held at typical values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..lower import lower
from ..model import NONE, Input, Model, Output, Rows, read_rows
from ..model.floats import Floats
from ..model.reference import Reference, used_features
from .importances import feature_importances
from .spelling import HUGE

_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Axis:
    """One input, cut into cells. The categories of a categorical one lie at 0, 1, 2 and so on."""

    number: int
    column: Input
    edges: Floats
    # The encoded value that stands for each cell, and where each of the user's rows lies.
    middles: Floats
    points: Floats


class Slice:
    """Where the model tests the inputs themselves, cells end at its cuts, so that every boundary is drawn exactly."""

    def __init__(self, model: Model, X: Any, features: Sequence[str | int] | None, count: int, most_cells: int) -> None:
        self.rows = read_rows(model.schema, X)
        if not len(self.rows):
            raise ValueError("X has no rows, and the plot takes its ranges from them")
        self.model = lower(model.for_types(self.rows.dtypes))
        self.axes = [self._axis(number, most_cells) for number in _chosen(model, features, count)]

    def answers(self, output: Output) -> np.ndarray:
        """Shape (cells of the first axis, ..., columns). Labels are positions in their classes."""
        grids = np.meshgrid(*(axis.middles for axis in self.axes), indexing="ij")
        points = np.stack([grid.ravel() for grid in grids], axis=1)
        typical = [_typical(column, self.rows.column(number)) for number, column in enumerate(self.model.inputs)]
        reference, parts = Reference(self.model), []
        for part in np.array_split(points, min(len(points), 1 + len(points) * len(typical) // _CELLS)):
            matrix = np.tile(typical, (len(part), 1))
            matrix[:, [axis.number for axis in self.axes]] = part
            parts.append(reference.run(output, Rows.encoded(self.model.schema, matrix)))
        return np.concatenate(parts).reshape(*grids[0].shape, -1)

    def _axis(self, number: int, most_cells: int) -> Axis:
        column, forest = self.model.inputs[number], self.model.forest
        values = column.feature_values(self.rows.column(number))
        if column.categories is not None:
            codes = np.arange(len(column.categories) + 1.0)
            jitter = np.random.default_rng(number).uniform(-0.3, 0.3, len(values))
            middles = codes[:-1] if column.is_text else np.array(column.categories, np.float64)
            return Axis(number, column, codes - 0.5, middles, values + jitter)
        values = np.where(np.abs(values) < HUGE, values, np.nan)
        finite = values[~np.isnan(values)]
        if not finite.size:
            raise ValueError(f"column {column.name!r} has no numbers in X")
        margin = 0.05 * np.ptp(finite) or 0.5
        low, high = finite.min() - margin, finite.max() + margin
        cuts = np.unique(forest.cut[(forest.feature == number) & (forest.set == NONE)])
        edges = np.concatenate([[low], cuts[(low < cuts) & (cuts < high)], [high]])
        if len(edges) > most_cells or (used_features(self.model) >= self.model.n_inputs).any():
            edges = np.linspace(low, high, most_cells)
        return Axis(number, column, edges, (edges[:-1] + edges[1:]) / 2, values)


def _chosen(model: Model, features: Sequence[str | int] | None, count: int) -> list[int]:
    """By default, the most important inputs."""
    names = model.schema.names
    if model.n_inputs < count:
        raise ValueError("the model has one input, so it has no regions in two; use plot_steps")
    if features is None:
        return sorted(names.index(name) for name in list(feature_importances(model))[:count])
    for feature in features:
        if feature not in (names if isinstance(feature, str) else range(len(names))):
            raise ValueError(f"the model has no input {feature!r}; it has {', '.join(map(repr, names[:12]))}")
    numbers = [names.index(feature) if isinstance(feature, str) else int(feature) for feature in features]
    if len(numbers) != count or len(set(numbers)) != count:
        raise ValueError(f"features must name {count} different inputs, not {features!r}")
    return numbers


def _typical(column: Input, values: np.ndarray) -> float:
    """The median, or the commonest category."""
    known = values[np.isfinite(values)].astype(np.float64)
    if not known.size:
        return np.nan
    if column.categories is None:
        return float(np.quantile(known, 0.5, method="lower"))
    distinct, counts = np.unique(known, return_counts=True)
    return float(distinct[counts.argmax()])
