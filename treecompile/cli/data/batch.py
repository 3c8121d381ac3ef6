"""Some rows of a data file, and their columns as numbers or as names."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...model.tables import Labels
from ...model.wording import quoted
from .cells import TRUTH, Spelling, readings, tidy
from .database import Database, literal

# Columns are converted this many at a time, since a query for each would take most of the time on a wide table.
_GROUP = 32
IS_LAST = "rowid = (SELECT max(rowid) FROM batch)"


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column read as numbers. ``others`` holds the text of the cells that are none, whose ``values`` are NaN."""

    values: np.ndarray
    others: Labels
    # For each of the names in `others`: whether it is something else than a gap.
    is_stray: NDArray[np.bool_]

    @cached_property
    def stray_rows(self) -> np.ndarray:
        return np.flatnonzero(np.append(self.is_stray, False)[self.others.codes])

    @cached_property
    def strays(self) -> list[str]:
        return [name for name, stray in zip(self.others.names, self.is_stray, strict=True) if stray]

    def as_truth(self) -> np.ndarray | None:
        """The values with 1 for true and 0 for false, if those are the only strays and all else is 1 or 0."""
        if not all(tidy(name).casefold() in TRUTH for name in self.strays):
            return None
        truths = [TRUTH.get(tidy(name).casefold(), np.nan) for name in self.others.names]
        values = np.fmax(self.values, np.array([*truths, np.nan])[self.others.codes])
        return values if np.isin(values[~np.isnan(values)], (0, 1)).all() else None


@dataclass(frozen=True, eq=False)
class Batch:
    """A view of the database's table ``batch``, whose columns are c0, c1 and so on. The next batch replaces it."""

    database: Database
    names: list[str]
    spelling: Spelling
    # Where a row is in its file, such as "data.csv, line 7".
    place: Callable[[int], str]
    _converted: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def n_rows(self) -> int:
        return self.database.value("SELECT count(*) FROM batch")

    @cached_property
    def _types(self) -> list[str]:
        return [str(kind) for kind in self.database.connection.table("batch").types]

    def ends_with_totals(self) -> bool:
        """Whether most numbers in the last row are the sum of several above them."""
        (last,) = self.database.run(f"SELECT COLUMNS(*)::VARCHAR FROM batch WHERE {IS_LAST}").fetchall()
        sums = others = 0
        for index in (index for index, cell in enumerate(last) if readings(cell or "")):
            values = self.numbers(index).values
            above = np.nan_to_num(values[:-1], posinf=0, neginf=0)
            stands_out = np.count_nonzero(above) >= 5 and abs(values[-1]) > np.abs(above).max()
            if stands_out and np.isclose(values[-1], above.sum(), rtol=1e-4, atol=0):
                sums += 1
            else:
                others += 1
            # A few columns are enough to rule it out.
            if others > sums + 3:
                break
        return sums > others

    def without_last_row(self) -> "Batch":
        self.database.run(f"DELETE FROM batch WHERE {IS_LAST}")
        return replace(self)

    def labels(self, index: int, where: str = "true") -> Labels:
        """The cells of a column as they are written."""
        text = f"CASE WHEN {where} THEN c{index}::VARCHAR END"
        distinct = f"SELECT DISTINCT {text} AS name FROM batch WHERE name IS NOT NULL ORDER BY name"
        self.database.run(f"CREATE OR REPLACE TYPE names AS ENUM ({distinct})")
        (codes,) = self._fetch([f"coalesce(enum_code(({text})::names)::INTEGER, -1)"])
        return Labels(codes, self.database.value("SELECT enum_range(NULL::names)"))

    def numbers(self, index: int) -> Numbers:
        """DuckDB converts the plain cells, and each distinct one of the rest is then read once."""
        if index not in self._converted:
            group = range(len(self.names))[index - index % _GROUP :][:_GROUP]
            self._converted.update(zip(group, self._fetch([*map(self._plain_number, group)]), strict=True))
        fetched = self._converted[index]
        if not np.ma.is_masked(fetched):
            return Numbers(np.asarray(fetched), Labels(np.full(len(fetched), -1, np.int8), []), np.zeros(0, bool))
        rest = self.labels(index, where=f"{self._plain_number(index)} IS NULL")
        gaps = [self.spelling.is_missing(name, among_numbers=True) for name in rest.names]
        read = [None if gap else self.spelling.number(name) for name, gap in zip(rest.names, gaps, strict=True)]
        found = np.array([*read, None], fetched.dtype)
        values = np.where(np.ma.getmaskarray(fetched), found[rest.codes], np.ma.getdata(fetched))
        return Numbers(values, rest, np.isnan(found[:-1]) & ~np.array(gaps, bool))

    def first_match(self, index: int, pattern: str) -> str | None:
        """A cell of a text column that matches a regular expression, if any does."""
        if self._types[index] != "VARCHAR":
            return None
        return self.database.value(f"SELECT c{index} FROM batch WHERE regexp_matches(c{index}, '{pattern}') LIMIT 1")

    def stray_error(self, index: int, numbers: Numbers, advice: str) -> ValueError:
        """The error for the first cell that is no number, in a column that must hold numbers."""
        row, more = numbers.stray_rows[0], len(numbers.stray_rows) - 1
        text = tidy(numbers.others.names[numbers.others.codes[row]])
        found = f"{self.place(row)}: column {quoted(self.names[index])} holds {quoted(text)}"
        if self.spelling.decimal is None and readings(text):
            return ValueError(
                f"{found}, which can be read in two ways. Give the decimal mark: --decimal . or --decimal ,"
            )
        mark = f" with the decimal mark {self.spelling.decimal!r} (see --decimal)" if readings(text) else ""
        also = f", like {more:,} more of its cells" if more else ""
        return ValueError(f"{found}, which is no plain number{mark}{also}. {advice}")

    def _plain_number(self, index: int) -> str:
        cell, kind = f"c{index}", self._types[index]
        usable = [f"trim({cell}::VARCHAR) != {literal(text)}" for text in self.spelling.missing]
        if kind == "VARCHAR":
            # DuckDB would read 1_2 as twelve, and +-1 as minus one.
            banned = ["_", "+-", *([] if self.spelling.trusts_points else ["."])]
            usable += [f"NOT contains({cell}, '{text}')" for text in banned]
            cell = f"replace({cell}, ',', '.')" if self.spelling.decimal == "," else cell
        elif kind not in ("FLOAT", "DOUBLE"):
            # Through text, a decimal is rounded correctly, and true stays a word.
            cell += "::VARCHAR"
        number = f"TRY_CAST({cell} AS {'FLOAT' if kind == 'FLOAT' else 'DOUBLE'})"
        empty = f"c{index} IS NULL" + f" OR c{index} = ''" * (kind == "VARCHAR")
        return f"CASE WHEN {empty} THEN 'nan'::FLOAT WHEN {' AND '.join(usable) or 'true'} THEN {number} END"

    def _fetch(self, expressions: list[str]) -> list[np.ndarray]:
        named = ", ".join(f"{expression} AS a{at}" for at, expression in enumerate(expressions))
        return [*map(np.asanyarray, self.database.run(f"SELECT {named} FROM batch").fetchnumpy().values())]
