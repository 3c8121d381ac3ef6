"""Finds the separator and the header in the first lines of a delimited file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from ...model import default_names
from ..options import Reading
from .cells import decimal_mark, gist, readings, tidy

# A comma comes last, since it also stands within numbers and prose.
_DELIMITERS = "\t;|,"
MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class Record:
    # The lines that it takes, counted from 0 and without `stop`.
    start: int
    stop: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]
    decimal: str | None
    # The lines above the table, and those above its first row of data.
    title_lines: int
    lines_before_data: int


def records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """The rows that are not blank."""
    csv.field_size_limit(2**31 - 1)
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for cells in reader:
        if "".join(cells).strip():
            yield Record(start, reader.line_num, cells)
        start = reader.line_num


def find_layout(head: str, reading: Reading, wanted: Collection[str]) -> Layout:
    """``wanted`` are names that the header should hold, which tell it from the titles above it."""
    lines = io.StringIO(head).readlines()
    skipped = reading.skip_lines or 0
    declared = re.fullmatch(r'"?sep=(.)"?\s*', "".join(lines[:1]))
    lines[:skipped] = ["\n"] * len(lines[:skipped])
    if declared:
        lines[0] = "\n"
    delimiter = reading.delimiter or (declared and declared[1]) or max(_DELIMITERS, key=lambda d: _regularity(lines, d))
    rows = list(records(lines, delimiter))
    if not rows:
        raise ValueError("there is nothing in it")
    searches = not reading.no_header and reading.skip_lines is None
    first = _header_row(rows, wanted) if searches else 0
    top = rows[first]
    if searches and _holds_numbers(top, wanted):
        raise ValueError(
            f"line {top.stop} holds numbers. Pass --no-header if the columns have no names, "
            f"or --skip-lines {top.start} if these are their names"
        )
    names = default_names(len(top.cells)) if reading.no_header else [tidy(cell) for cell in top.cells]
    data = rows[first + (not reading.no_header) :]
    decimal = reading.decimal or decimal_mark(cell for row in data for cell in row.cells)
    return Layout(delimiter, names, decimal, top.start if first else 0, top.start if reading.no_header else top.stop)


def _regularity(lines: list[str], delimiter: str) -> int:
    """How many rows this delimiter cuts into the same number of cells, or 0 if it leaves most of them whole."""
    widths = Counter(len(row.cells) for row in records(lines[: 4 * MOST_TITLE_ROWS], delimiter))
    whole = widths.pop(1, 0)
    if not widths:
        # One column: any delimiter that the file lacks will do.
        return 1
    most = max(widths.values())
    # In one column of decimal commas, only the header is left whole.
    decimal_commas = whole and all(readings(line) or not line.strip() for line in lines[1:]) and "," not in lines[0]
    return 0 if decimal_commas or whole > 2 * most else 1 + most


def _header_row(rows: list[Record], wanted: Collection[str]) -> int:
    gists, candidates = set(map(gist, wanted)), rows[:MOST_TITLE_ROWS]
    matches = [len(gists.intersection(map(gist, row.cells))) for row in candidates]
    if any(matches):
        return max(range(len(candidates)), key=lambda at: (matches[at], candidates[at].filled))
    # A header may leave one name out, that of the row numbers.
    most = max(row.filled for row in candidates)
    return next(at for at, row in enumerate(candidates) if row.filled >= min(most, max(2, most - 1)))


def _holds_numbers(header: Record, wanted: Collection[str]) -> bool:
    names = [name for cell in header.cells if (name := tidy(cell))]
    # pandas numbers the columns that have no names.
    numbered = len(names) > 4 and names == [str(number) for number in range(len(names))]
    return not numbered and not set(wanted) & set(names) and 2 * sum(bool(readings(n)) for n in names) > len(names)
