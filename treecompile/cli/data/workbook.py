"""Spreadsheets, which are read as the CSV that they would save."""

import csv
import io
from typing import BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ...model.rows import category_text
from ..wording import listed, quoted


def sheet_as_csv(file: BinaryIO, title: str, sheet: str | None) -> tuple[str, list[str]]:
    """The text of the named sheet, or else of the first that shows anything, and notes on that choice."""
    try:
        book = CalamineWorkbook.from_filelike(file, load_merged_cells=False)
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"{title} has no sheet {quoted(sheet)}; it has {listed(book.sheet_names)}")
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        for name in visible if sheet is None else [sheet]:
            if rows := book.get_sheet_by_name(name).to_python(skip_empty_area=False):
                break
        else:
            return "", []
    except CalamineError as error:
        raise ValueError(f"{title} cannot be read as a spreadsheet: {error}") from None
    text = io.StringIO()
    csv.writer(text).writerows(map(category_text, row) for row in rows)
    others = [other for other in visible if other != name and sheet is None]
    return text.getvalue(), [f"Read the sheet {quoted(name)}; --sheet chooses {listed(others)}."] * bool(others)
