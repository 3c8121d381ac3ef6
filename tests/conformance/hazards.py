"""A fitted source, and the cells that are most likely to be scored wrongly."""

from dataclasses import dataclass
from functools import cache, cached_property

import catboost
import numpy as np
import pandas as pd
from hypothesis import strategies as st

import treecompile as tc
from treecompile.lower import lower
from treecompile.model.features import Band, Bucket, Linear

from . import booster_sources, onnx_sources, pipeline_sources, sklearn_sources
from .oracle import library_answers

STRUCTURES = booster_sources.SOURCES | sklearn_sources.SOURCES | pipeline_sources.SOURCES | onnx_sources.SOURCES
SOURCES = STRUCTURES | booster_sources.OBJECTIVES

TINY = float(np.float32(1e-35))
SMALL = [0.0, -0.0, 1e-40, -1e-46, TINY, -TINY, np.nextafter(TINY, 1), np.nextafter(-TINY, -1)]
AS_CODES = [-1, -0.5, 1, 2.9, 2.99999999, 33, 34, 70, 71, 2.0**24, 2.0**31, -999, -999.00001]


def around(value):
    """A value, its float32 neighbours, and the doubles beside the points where rounding turns from one to the next."""
    with np.errstate(over="ignore"):
        singles = np.nextafter(np.float32(value), np.float32([-np.inf, value, np.inf])).astype(np.float64)
    edges = np.array([value, *(singles[1:] + singles[:-1]) / 2])
    values = np.concatenate([singles, edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)])
    return values[np.abs(values) < 1e30].tolist()


@dataclass
class Case:
    source: object
    X: object
    model: tc.Model

    def planted(self, changes, dtype=np.float64):
        """Training rows, each with the cells of one of ``changes``, which map columns to values."""
        cells = np.array(self.X, object)[np.arange(len(changes)) % len(self.X)]
        for row, change in enumerate(changes):
            cells[row, list(change)] = np.array([*change.values()], object)
        with np.errstate(over="ignore"):
            if isinstance(self.X, np.ndarray):
                return cells.astype(dtype)
            return pd.DataFrame({name: self._series(name, cells[:, at], dtype) for at, name in enumerate(self.X)})

    def _series(self, name, cells, dtype):
        kind = self.X[name].dtype
        if isinstance(kind, pd.CategoricalDtype):
            # Not the order of training: categories are matched by name.
            return pd.Categorical(cells, sorted({cell for cell in cells if cell == cell}), kind.ordered)
        if kind.kind == "O" or (kind.kind == "i" and all(isinstance(cell, int) for cell in cells)):
            return pd.Series(cells, dtype=kind)
        return cells.astype(dtype)

    def is_numeric(self, column):
        return isinstance(self.X, np.ndarray) or self.X.dtypes.iloc[column].kind == "f"

    def accepts(self, column, value):
        try:
            library_answers(self.source, self.planted([{column: value}, {}]))
        except (ValueError, TypeError, catboost.CatBoostError):
            return False
        return True

    @cached_property
    def strange(self):
        """For a missing and an unseen value in each column: whether the library accepts it."""
        verdicts = {}
        for column, cells in enumerate(np.array(self.X, object).T):
            values = [None if any(cell is None for cell in cells) else np.nan]
            # XGBoost notices an unseen category only if it sorts last, and takes any other for its neighbour.
            values += [] if self.is_numeric(column) else [7777 if isinstance(cells[0], int) else "~never seen"]
            verdicts |= {(column, value): self.accepts(column, value) for value in values}
        return verdicts

    @cached_property
    def cells(self):
        """For each column, the hazards that the library accepts."""
        cells = {column: [] for column in range(self.X.shape[1])}
        for (column, value), accepted in self.strange.items():
            cells[column] += [value] * accepted
        lowered = [lower(self.model, dtype) for dtype in (np.float64, np.float32)]
        # Infinities have no place in a linear combination.
        linear = any(isinstance(feature, Linear) for feature in self.model.features)
        for column, values in cells.items():
            if not self.is_numeric(column):
                values += self.X.iloc[:, column].dropna().unique().tolist()
                continue
            cuts = {cut for model in lowered for cut in _cuts(model, column)}
            values += [*SMALL, *AS_CODES, *np.unique([value for cut in cuts for value in around(cut)]).tolist()]
            values += [np.inf, -np.inf, 1e300] * (not linear and self.accepts(column, np.inf))
        return cells

    def every_hazard(self, dtype):
        """Each hazard alone in a row. Infinities come apart, since XGBoost gives no leaves for them."""
        changes = [{column: value} for column, values in self.cells.items() for value in values]
        huge = [change for change in changes if {*change.values()} & {np.inf, -np.inf, 1e300}]
        usual = [change for change in changes if not {*change.values()} & {np.inf, -np.inf, 1e300}]
        return [self.planted(part, dtype) for part in ([{}] * 60 + usual, huge) if part]

    def random_rows(self):
        cell = {column: st.sampled_from(values) for column, values in self.cells.items()}
        cell |= {column: cell[column] | st.floats(-1e6, 1e6) for column in cell if self.is_numeric(column)}
        changes = st.lists(st.fixed_dictionaries({}, optional=cell), min_size=6, max_size=6)
        return st.builds(self.planted, changes, st.sampled_from([np.float64, np.float32]))


def _cuts(model, column):
    """Where the model's answer may turn. If such a place is slightly wrong, a value beside it shows that."""
    reading = {column}
    cuts = [*(model.inputs[column].categories or ())]
    for number, feature in enumerate(model.features, model.n_inputs):
        if isinstance(feature, Band | Bucket) and feature.source in reading:
            reading.add(number)
            cuts += [feature.low, feature.high] if isinstance(feature, Band) else feature.cuts.tolist()
    return cuts + model.forest.cut[np.isin(model.forest.feature, [*reading])].tolist()


@cache
def case(name):
    source, X = SOURCES[name]()
    return Case(source, X, tc.load(source))
