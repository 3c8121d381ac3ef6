"""A data file as the columns and labels that a trainer takes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...model.tables import Column, Labels, Table
from ...model.wording import counted, listed, quoted
from ..options import Columns, Reading
from . import open_data
from .batch import Batch
from .headers import Header
from .kinds import MANY, Kind, ReadColumn, read_column


@dataclass(frozen=True, eq=False)
class TrainingData:
    X: Table
    y: np.ndarray
    weights: np.ndarray | None
    classifies: bool
    # For people: how each column of the file was read, and what else they should know.
    readings: list[dict[str, Any]]
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return self.X.names or []


def read_training_data(path: Path, reading: Reading, choice: Columns) -> TrainingData:
    with open_data(path, reading, [choice.label]) as file:
        batch = file.whole()
        notes = file.all_notes()
        header = Header(file.title, batch.names)
        at, weight = header.require(choice.label), None if choice.weight is None else header.require(choice.weight)
        if batch.ends_with_totals():
            notes.append(f"Left out the last row, which adds up the others ({batch.place(batch.n_rows - 1)}).")
            batch = batch.without_last_row()
        label = _read_label(batch, at, choice)
        weights = None if weight is None else _read_weights(batch, weight)
        features, readings = _read_features(batch, header, choice, {at, weight})
        notes += [note for column in [label, *features] for note in column.notes]
        kept = np.flatnonzero(~label.is_missing)
        if lost := batch.n_rows - len(kept):
            first = batch.place(int(label.is_missing.argmax()))
            notes.append(f"Left out {counted(lost, 'row')} without a label (the first: {first}).")
    if len(kept) < 2:
        raise ValueError(f"{file.title} has {counted(len(kept), 'row')} with a label, which is too few to learn from")
    y, classifies = _targets(_table([label]).take(kept).column(0), choice.task)
    return TrainingData(
        X=_table(features).take(kept),
        y=y,
        weights=None if weights is None else weights[kept],
        classifies=classifies,
        readings=[_reading(label, "label"), *readings],
        notes=notes + _rare_classes(y) if classifies else notes,
    )


def _read_label(batch: Batch, index: int, choice: Columns) -> ReadColumn:
    kinds: dict[str | None, Kind] = {"classify": "category", "regress": "number"}
    label = read_column(batch, index, kinds.get(choice.task), "--task classify", truth=choice.task == "regress")
    if label.unfit and choice.task is None and not label.is_missing.all():
        raise ValueError(f"column {quoted(label.name)} is no likely label: {label.unfit}. See --task")
    return replace(label, notes=label.notes if isinstance(label.cells, Labels) else [])


def _read_weights(batch: Batch, index: int) -> np.ndarray:
    weights = batch.numbers(index).values
    if (unusable := ~(np.isfinite(weights) & (weights >= 0))).any():
        place = batch.place(int(unusable.argmax()))
        raise ValueError(f"{place}: the weight in column {quoted(batch.names[index])} must be a number from 0 up")
    return weights


def _read_features(
    batch: Batch, header: Header, choice: Columns, taken: set[int | None]
) -> tuple[list[ReadColumn], list[dict[str, Any]]]:
    kinds: dict[int, Kind] = dict.fromkeys(header.select(choice.numeric), "number")
    kinds.update(dict.fromkeys(header.select(choice.categorical), "category"))
    chosen, ignored = set(header.select(choice.features)), set(header.select(choice.ignore))
    features, readings = [], []
    for index, name in enumerate(batch.names):
        if index in taken or index in ignored or (chosen and index not in chosen):
            continue
        if not name:
            if batch.first_match(index, r"\S"):
                readings.append(_left_out(f"(column {index + 1})", "it has no name"))
            continue
        header.require(name)
        column = read_column(batch, index, kinds.get(index), "--categorical")
        if column.unfit and (column.is_missing.all() or (index not in kinds and index not in chosen)):
            readings.append(_left_out(name, column.unfit))
        else:
            features.append(column)
            readings.append(_reading(column, "category" if isinstance(column.cells, Labels) else "number"))
    if not features:
        reasons = "".join(f"; {quoted(each['column'])} was left out, as {each['values']}" for each in readings[:3])
        raise ValueError(f"{header.title} has no column to learn from beside the label{reasons}")
    return features, readings


def _reading(column: ReadColumn, read_as: str) -> dict[str, Any]:
    missing = {"missing": int(column.is_missing.sum()), "missing_as": column.gaps}
    return {"column": column.name, "read_as": read_as, "values": column.description, **missing}


def _left_out(name: str, reason: str) -> dict[str, Any]:
    return {"column": name, "read_as": "left out", "values": reason, "missing": None, "missing_as": []}


def _targets(cells: Column, task: str | None) -> tuple[np.ndarray, bool]:
    """The labels, and whether they are classes. A few whole numbers that recur are taken for classes."""
    if isinstance(cells, Labels):
        whole = all(isinstance(name, int) and abs(name) < 2**63 for name in cells.names)
        classes = np.array(cells.names, np.int64) if whole else np.array([*map(str, cells.names)], object)
        return classes[cells.codes], True
    values = np.unique(cells)
    few = len(values) <= min(MANY, max(2, len(cells) / 2))
    if task is None and few and (values == values.round()).all() and np.abs(values).max() < 2**53:
        return cells.astype(np.int64), True
    return cells.astype(np.float64), False


def _rare_classes(y: np.ndarray) -> list[str]:
    classes, counts = np.unique(y, return_counts=True)
    rare = classes[counts == 1].tolist()
    return [f"Only one row has the label {listed(rare, 5)}."] if rare else []


def _table(columns: list[ReadColumn]) -> Table:
    names = [column.name for column in columns]
    return Table(len(columns[0].cells), len(columns), lambda index: columns[index].cells, names)
