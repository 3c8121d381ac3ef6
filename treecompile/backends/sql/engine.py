"""Runs a model's queries on a database, and reads their results back as arrays."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ...model import Model, Output, Rows
from .columns import column_names
from .dialects import DIALECTS, Dialect
from .query import Query, Reading, write_query
from .sessions import Column, find_runner
from .spelling import name_key

_KEY = "treecompile_row"
# The leaf ids of a large ensemble take several queries, as engines limit the columns of one.
_MOST_LEAF_COLUMNS = 1000
# What every engine accepts as the name of a table's column.
_PORTABLE_NAME = re.compile(r"(?!.*\$\{)[^\0\U00010000-\U0010ffff]*[^\0\s\U00010000-\U0010ffff]", re.DOTALL)


class SqlEngine:
    """Where a query gives NULL, for a row that the source refuses, `run` gives NaN or -1."""

    def __init__(self, model: Model, dialect: str, connection: Any = None) -> None:
        self._dialect = DIALECTS[dialect]
        self._run = find_runner(self._dialect, connection)
        self._model = _loadable(model, self._dialect)
        self._queries = cache(self._written)
        # A model that this dialect cannot hold is refused now, and not at its first use.
        self._queries("prediction")

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        parts = []
        for query in self._queries(output):
            found = self._run(query.text, self._columns(query, rows))
            parts.append(np.array(sorted(found, key=lambda row: row[0]), object)[:, 1:])
        cells = np.hstack(parts)
        decision = self._model.scoring.decision
        if output == "prediction" and decision:
            return np.stack([*map(_class_numbers, decision.classes, cells.T)], axis=1)
        numbers = cells.astype(np.float64)
        return np.nan_to_num(numbers, nan=-1).astype(np.int32) if output == "leaves" else numbers

    def _written(self, output: Output) -> list[Query]:
        names = column_names(self._model)[output]
        size = _MOST_LEAF_COLUMNS if output == "leaves" else len(names)
        groups = [names[start : start + size] for start in range(0, len(names), size)]
        return [write_query(self._model, self._dialect, group, Reading(keys=[_KEY])) for group in groups]

    def _columns(self, query: Query, rows: Rows) -> list[Column]:
        columns = [Column(_KEY, False, np.arange(len(rows), dtype=np.float64).tolist())]
        encoded = Rows.encoded(self._model.schema, rows.matrix())
        for index, column in enumerate(self._model.inputs):
            if column.name in query.inputs:
                # The query knows a hashed category by its hash, which follows from its code.
                named = encoded if rows.schema.inputs[index].hashed else rows
                columns.append(Column(column.name, column.is_text, named.cells(index)))
        return columns


def _loadable(model: Model, dialect: Dialect) -> Model:
    """The model with hashes as category names, and with numbered inputs if a table cannot have its own."""
    inputs = [
        replace(column, categories=tuple(map(str, column.categories or ())), hashed=False) if column.hashed else column
        for column in model.inputs
    ]
    model = replace(model, schema=replace(model.schema, inputs=tuple(inputs)))
    names = [_KEY, *model.schema.names]
    fit = all(_PORTABLE_NAME.fullmatch(name) and len(name.encode()) <= dialect.longest_name for name in names)
    if fit and len({name_key(dialect, name) for name in names}) == len(names):
        return model
    return model.renamed([f"x{index}" for index in range(model.n_inputs)])


def _class_numbers(classes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    known = [label if isinstance(label, int | float) else str(label) for label in classes.tolist()]
    number = {label: at for at, label in enumerate(known)} | {None: -1}
    return np.array([number[label] for label in labels], np.int32)
