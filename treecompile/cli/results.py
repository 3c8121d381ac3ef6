"""Writes each batch's predictions as CSV, TSV, JSON Lines or Parquet."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from ..model.wording import FORMULA, HARMLESS
from .data.database import Database, literal
from .terminal import plain


@dataclass(frozen=True, eq=False)
class Result:
    """One column of the output: numbers, positions in ``classes``, or the column ``kept`` of the batch."""

    name: str
    values: np.ndarray | None = None
    classes: np.ndarray | None = None
    kept: int | None = None

    @property
    def may_be_text(self) -> bool:
        return self.kept is not None or self.classes is not None


class ResultWriter:
    """With ``verbatim``, text that a spreadsheet would take for a formula gets no apostrophe before it."""

    def __init__(self, database: Database, stream: BinaryIO, kind: str, verbatim: bool) -> None:
        self._database, self._stream, self._kind, self._verbatim = database, stream, kind, verbatim
        self._started = False
        self.escaped_formulas = False

    def write(self, results: Sequence[Result]) -> None:
        names = [result.name for result in results]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"the output would have two columns named {repeated[0]!r}")
        arrays = {f"r{index}": result.values for index, result in enumerate(results) if result.values is not None}
        self._database.connection.register("results", arrays)
        rows = "FROM results POSITIONAL JOIN batch" if len(arrays) < len(results) else "FROM results"
        cells = [_cell(index, result) for index, result in enumerate(results)]
        if self._kind == "parquet":
            start = "INSERT INTO output" if self._started else "CREATE TABLE output AS"
            self._database.run(f"{start} SELECT {', '.join(map(_aliased, cells, names))} {rows}")
        elif self._kind == "jsonl":
            pairs = ", ".join(f"{literal(name)}, {cell}" for name, cell in zip(names, cells, strict=True))
            self._copy(f"SELECT json_object({pairs}) {rows}", "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''")
        else:
            if not self._started:
                self._write_delimited([*map(literal, names)], [True] * len(names), "")
            self._write_delimited(cells, [result.may_be_text for result in results], rows)
        self._started = True

    def close(self) -> None:
        if self._kind == "parquet":
            self._copy("FROM output", "FORMAT parquet")

    def _write_delimited(self, cells: list[str], is_text: list[bool], rows: str) -> None:
        shown = [self._defused(cell, rows) if text else cell for cell, text in zip(cells, is_text, strict=True)]
        delimiter = "\t" if self._kind == "tsv" else ","
        self._copy(f"SELECT {', '.join(shown)} {rows}", f"FORMAT csv, HEADER false, DELIMITER '{delimiter}'")

    def _defused(self, cell: str, rows: str) -> str:
        text = f"({cell})::VARCHAR"
        is_formula = f"regexp_matches({text}, {literal(FORMULA)}) AND NOT regexp_full_match({text}, '{HARMLESS}')"
        if self._verbatim or not self._database.value(f"SELECT bool_or({is_formula}) {rows}"):
            return text
        self.escaped_formulas = True
        return f"CASE WHEN {is_formula} THEN '''' || {text} ELSE {text} END"

    def _copy(self, query: str, settings: str) -> None:
        part = self._database.scratch / "part"
        self._database.run(f"COPY ({query}) TO {literal(part)} ({settings})")
        if self._stream.isatty():
            cells = part.read_bytes().decode(errors="replace").split("\t")
            self._stream.write("\t".join(plain(cell).plain for cell in cells).encode())
        else:
            with part.open("rb") as content:
                shutil.copyfileobj(content, self._stream)
        self._stream.flush()


def _cell(index: int, result: Result) -> str:
    if result.kept is not None:
        return f"c{result.kept}"
    if result.classes is None:
        return f"r{index}"
    return f"[{', '.join(map(_typed, result.classes.tolist()))}][r{index} + 1]"


def _typed(label: object) -> str:
    if isinstance(label, int):
        return repr(label)
    return f"{literal(label)}::DOUBLE" if isinstance(label, float) else literal(label)


def _aliased(cell: str, name: str) -> str:
    return cell + ' AS "' + name.replace('"', '""').replace("\0", "\\0") + '"'
