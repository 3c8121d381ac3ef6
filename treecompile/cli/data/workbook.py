"""Spreadsheets, which are read as the CSV that they would save."""

import csv
import io
from collections.abc import Collection
from dataclasses import replace
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ...model.schema import category_text
from ...model.wording import listed, quoted
from ..options import Reading
from .cells import gist
from .database import Database
from .delimited import DelimitedFile
from .layout import MOST_TITLE_ROWS

Sheet = list[list[Any]]


def open_workbook(
    database: Database, title: str, reading: Reading, file: BinaryIO, wanted: Collection[str]
) -> DelimitedFile:
    try:
        book = CalamineWorkbook.from_filelike(file)
        if reading.sheet is not None and reading.sheet not in book.sheet_names:
            raise ValueError(f"{title} has no sheet {quoted(reading.sheet)}; it has {listed(book.sheet_names)}")
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        name, rows = _choose_sheet(book, visible if reading.sheet is None else [reading.sheet], wanted)
    except CalamineError as error:
        raise ValueError(f"{title} cannot be read as a spreadsheet: {error}") from None
    # The sheet's own fractions settle the decimal mark, whatever its cells of text suggest.
    has_fractions = any(isinstance(cell, float) and not cell.is_integer() for row in rows for cell in row)
    decimal = reading.decimal or ("." if has_fractions else None)
    text = io.StringIO(newline=None)
    csv.writer(text).writerows([_text(cell, decimal or ".") for cell in row] for row in rows)
    length = text.tell()
    text.seek(0)
    table = DelimitedFile(database, title, replace(reading, delimiter=",", decimal=decimal), text, length, wanted)
    if reading.sheet is None and (others := [other for other in visible if other != name]):
        table.notes.insert(0, f"Read the sheet {quoted(name)}; --sheet chooses {listed(others)}.")
    return table


def _choose_sheet(book: CalamineWorkbook, names: list[str], wanted: Collection[str]) -> tuple[str, Sheet]:
    """The first sheet that has a wanted column, or else the first that has anything."""
    gists = set(map(gist, wanted))
    first: tuple[str, Sheet] = "", []
    for name in names:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False, preserve_errors=True
        )
        if any(gist(str(cell)) in gists for row in rows[:MOST_TITLE_ROWS] for cell in row):
            return name, rows
        first = first if first[1] else (name, rows)
    return first


def _text(cell: Any, decimal: str) -> str:
    return category_text(cell).replace(".", decimal) if isinstance(cell, float) else str(cell)
