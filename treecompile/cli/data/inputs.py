"""A data file as a model's inputs. The model's schema says how to read each column."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...model import Input, Model, Rows, default_names, read_rows
from ...model.reference import used_features, with_sources
from ...model.tables import Column, Labels, Table
from ...model.wording import counted, listed, quoted
from .. import terminal
from ..options import Reading
from . import open_data
from .batch import Batch
from .cells import gist, tidy
from .headers import Header

_MOST_REMEMBERED = 1000


class InputReader:
    """``others`` are columns that are no inputs, which matters only where inputs are taken by position."""

    def __init__(self, model: Model, title: str, others: Sequence[str] = ()) -> None:
        self._schema, self._title, self._others = model.schema, title, others
        self._is_used = with_sources(model, used_features(model))
        self._positions: list[int | None] = []
        self._unseen: dict[Input, Counter[str | None]] = defaultdict(Counter)
        self._notes: list[str] = []

    def read(self, batch: Batch) -> Rows:
        if not self._positions:
            self._positions = self._locate(Header(self._title, batch.names))
            if batch.ends_with_totals():
                self._notes.append(f"{batch.place(batch.n_rows - 1)} holds totals, and was taken as one more row.")
        columns = [
            _stand_in(column, batch.n_rows) if index is None else self._column(batch, index, column)
            for column, index in zip(self._schema.inputs, self._positions, strict=True)
        ]
        return read_rows(self._schema, Table(batch.n_rows, len(columns), columns.__getitem__, self._schema.names))

    def notes(self) -> list[str]:
        return [*self._notes, *(_unseen_note(column, counts) for column, counts in self._unseen.items())]

    def _locate(self, header: Header) -> list[int | None]:
        inputs, taken = self._schema.inputs, frozenset(self._schema.names)
        found = [None if column.ignored else header.find(column.name, taken) for column in inputs]
        absent = [at for at, column in enumerate(inputs) if found[at] is None and not column.ignored]
        if absent and (not self._schema.named or header.names == default_names(len(header.names))):
            return self._locate_by_position(header)
        if needed := [inputs[at].name for at in absent if self._is_used[at]]:
            raise header.lacks(needed)
        return found

    def _locate_by_position(self, header: Header) -> list[int | None]:
        inputs, others = self._schema.inputs, header.select(self._others)
        found = [index for index, name in enumerate(header.names) if name and index not in others]
        if len(found) != len(inputs):
            raise ValueError(
                f"columns are taken by position here, but {self._title} has {len(found)} and the model has "
                f"{counted(len(inputs), 'input')}. Name them with --feature-names, or pass over columns with --ignore"
            )
        self._notes.append("The inputs or the columns have no names, so they were matched by position.")
        return [None if column.ignored else index for column, index in zip(inputs, found, strict=True)]

    def _column(self, batch: Batch, index: int, column: Input) -> Column:
        if column.is_text:
            return self._labels(batch, index, column)
        numbers = batch.numbers(index)
        values = numbers.as_truth() if numbers.strays else numbers.values
        if values is None:
            advice = "The model takes a number there: correct it, or name it as a gap with --missing"
            raise batch.stray_error(index, numbers, advice)
        return values

    def _labels(self, batch: Batch, index: int, column: Input) -> Labels:
        written = batch.labels(index)
        known = {} if column.hashed else column.code_of
        by_tidy_name = {tidy(str(name)): str(name) for name in known}
        names: list[str | None] = []
        for text in written.names:
            # A column of whole numbers that has gaps is often saved as 7.0, 8.0 and so on.
            spellings = (tidy(text), re.sub(r"(?<=\d)\.0+$", "", tidy(text)))
            match = text if text in known else next((by_tidy_name[s] for s in spellings if s in by_tidy_name), None)
            names.append(match if match is not None or batch.spelling.is_missing(text) else tidy(text))
        if known:
            self._count_unseen(column, names, written.codes)
        codes = np.array([*(-1 if name is None else code for code, name in enumerate(names)), -1], np.int32)
        kept = [name for name in names if name is not None]
        return Labels(np.where(codes < 0, -1, (codes >= 0).cumsum() - 1)[written.codes], kept)

    def _count_unseen(self, column: Input, names: list[str | None], codes: np.ndarray) -> None:
        for name, count in zip(names, np.bincount(codes + 1, minlength=len(names) + 1)[1:].tolist(), strict=True):
            if name is not None and name not in column.code_of:
                counts = self._unseen[column]
                counts[name if name in counts or len(counts) < _MOST_REMEMBERED else None] += count


def read_inputs(path: Path, reading: Reading, model: Model, others: Sequence[str] | None) -> Rows:
    """All the rows of a file. Prints the notes on how they were read."""
    with terminal.working(f"Reading {path}"), open_data(path, reading, model.schema.names) as file:
        reader = InputReader(model, file.title, others or ())
        rows = reader.read(file.whole())
    terminal.note([*file.all_notes(), *reader.notes()])
    return rows


def refuse_unscorable(rows: Rows, batch: Batch) -> None:
    for column, reason, refused in rows.unscorable():
        if refused.any():
            place = batch.place(int(refused.argmax()))
            raise ValueError(f"{place}: column {quoted(column.name)} has {reason}, which this model does not accept")


def _stand_in(column: Input, n_rows: int) -> Column:
    """Cells that the model accepts, for an input that it never looks at and the file lacks."""
    return Labels(np.zeros(n_rows, np.int8), [(column.categories or (0,))[0]])


def _unseen_note(column: Input, counts: Counter[str | None]) -> str:
    names = [name for name, _ in counts.most_common() if name is not None]
    # A spreadsheet drops the leading zeros of a code.
    known = {gist(str(name)).lstrip("0"): name for name in column.code_of}
    alike = next(((name, known[key]) for name in names if (key := gist(name).lstrip("0")) in known), None)
    hint = f" Is {quoted(alike[0])} meant to be {quoted(alike[1])}?" if alike else ""
    rows = counted(counts.total(), "row")
    return (
        f"Column {quoted(column.name)} has a category that the model has not seen in {rows}: {listed(names, 3)}.{hint}"
    )
