"""CSV and TSV."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import TextIO

import duckdb

from ...model.wording import counted
from ..options import Reading
from .batch import IS_LAST
from .database import Database, cause_of, file_literal, literal
from .files import TextFile
from .layout import find_layout, records

_HEAD = 2**16
_HEAD_LINES = 100
_LONGEST_CELL = 2**21
# DuckDB drops what follows an unclosed quote, so each batch ends with a row that must arrive.
_END = "end"


class DelimitedFile(TextFile):
    def __init__(
        self,
        database: Database,
        title: str,
        reading: Reading,
        text: TextIO,
        length: int | None,
        wanted: Collection[str],
    ) -> None:
        super().__init__(database, title, reading, text, length)
        head = self.read_lines(_HEAD).removeprefix("\ufeff")
        while head.count("\n") < _HEAD_LINES + (reading.skip_lines or 0) and (more := self.read_lines(len(head))):
            head += more
        try:
            layout = find_layout(head, reading, wanted)
        except ValueError as error:
            raise ValueError(f"{title}: {error}") from None
        self.names, self.delimiter = layout.names, layout.delimiter
        self.lines_read = layout.lines_before_data
        self.pending = head.split("\n", self.lines_read)[-1]
        # Where semicolons part the cells, a point is as likely to group thousands.
        trusts_points = layout.decimal == "." or (layout.decimal is None and self.delimiter != ";")
        self.spelling = replace(self.spelling, decimal=layout.decimal, trusts_points=trusts_points)
        self._empty_rows = 0
        if layout.title_lines:
            self.notes.append(f"Skipped {counted(layout.title_lines, 'line')} above the column names.")

    def load(self, size: float) -> bool:
        quotes = self._copy_rows(size)
        if self.lines_read == self.lines_before:
            return False
        try:
            sound = self._parse(has_quotes=quotes > 0)
        except duckdb.InvalidInputException as error:
            raise self._fault(cause_of(error)) from None
        if not sound:
            raise self._fault("a quote is not closed")
        return True

    def all_notes(self) -> list[str]:
        return self.notes + [f"Skipped {counted(self._empty_rows, 'empty row')}."] * bool(self._empty_rows)

    def place(self, row: int) -> str:
        with self.open_copy() as lines:
            return self.line(next(islice(records(lines, self.delimiter), row, None)).start)

    def _copy_rows(self, size: float) -> int:
        """Returns the number of quotes in them."""
        quotes = 0
        with self.open_copy("w") as copy:
            for block in self.blocks(size):
                copy.write(block)
                quotes += block.count('"')
            room = _LONGEST_CELL
            while quotes % 2 and room > 0 and (line := self.read_lines(0)):
                copy.write(line)
                quotes, room, self.lines_read = quotes + line.count('"'), room - len(line), self.lines_read + 1
            copy.write(self.delimiter * len(self.names) + _END + "\n")
        return quotes

    def _parse(self, has_quotes: bool) -> bool:
        """Whether each row has a cell for each column. One more, if it is empty, is only a trailing separator."""
        cells = [f"c{index}" for index in range(len(self.names))]
        columns = ", ".join(f"{cell}: 'VARCHAR'" for cell in [*cells, "surplus"])
        database = self.database
        # No cell is read as NULL, which is left to mark those that a short row lacks.
        database.run(
            f"""CREATE OR REPLACE TABLE batch AS FROM read_csv(
                {file_literal(self.copy)}, auto_detect = false, header = false, hive_partitioning = false,
                delim = {literal(self.delimiter)}, quote = '"', escape = '"', new_line = '\\n', columns = {{{columns}}},
                null_padding = true, nullstr = chr(13), parallel = {not has_quotes})"""
        )
        if not database.value(f"DELETE FROM batch WHERE {IS_LAST} AND surplus = '{_END}'"):
            return False
        blank = f"regexp_full_match(concat({', '.join(cells)}, surplus), '[\\s\\pZ]*')"
        self._empty_rows += database.value(f"DELETE FROM batch WHERE CASE WHEN c0 < '!' OR c0 > '~' THEN {blank} END")
        return not database.value(f"SELECT count(*) FROM batch WHERE {cells[-1]} IS NULL OR trim(surplus) != ''")

    def _fault(self, otherwise: str) -> ValueError:
        """Finds the first row that does not fit the header."""
        width, n_lines = len(self.names), self.lines_read - self.lines_before
        with self.open_copy() as lines:
            for row in records(lines, self.delimiter):
                fits = len(row.cells) == width or (len(row.cells) == width + 1 and not row.cells[-1].strip())
                if row.start < n_lines and (row.stop > n_lines or (not fits and row.stop > row.start + 1)):
                    return ValueError(f"{self.line(row.start)}: a quote opens here and is not closed")
                if row.start < n_lines and not fits:
                    return ValueError(
                        f"{self.line(row.start)}: the row has {counted(len(row.cells), 'cell')} parted by "
                        f"{self.delimiter!r}, but the table has {counted(width, 'column')}. "
                        "Correct or remove it, or see --delimiter and --skip-lines"
                    )
        return ValueError(f"{self.title}, counting from line {self.lines_before + 1}: {otherwise}")
