"""Parquet."""

from pathlib import Path

import duckdb

from ..options import Reading
from .cells import tidy
from .database import Database, cause_of, file_literal
from .files import DataFile

_BYTES_A_CELL = 8


class ParquetFile(DataFile):
    def __init__(self, database: Database, title: str, reading: Reading, path: Path) -> None:
        super().__init__(database, title, reading)
        self._file = file_literal(path)
        self.names = self._column_names()
        self._n_rows = database.value(f"SELECT num_rows FROM parquet_file_metadata({self._file})")
        self._next_row = 0

    def load(self, size: float) -> bool:
        start = self._next_row
        if start == self._n_rows:
            return False
        self._next_row = int(min(self._n_rows, start + 1 + size / (_BYTES_A_CELL * len(self.names))))
        cells = ", ".join(f"c{index}" for index in range(len(self.names)))
        self._run(
            f"CREATE OR REPLACE TABLE batch AS SELECT {cells} "
            f"FROM read_parquet({self._file}, hive_partitioning = false) AS rows({cells}) "
            f"WHERE file_row_number >= {start} AND file_row_number < {self._next_row}"
        )
        return True

    def share_read(self) -> float | None:
        return self._next_row / max(1, self._n_rows)

    def _column_names(self) -> list[str]:
        """From the file's own schema, since DuckDB renames columns that differ only in letter case."""
        names: list[str] = []
        nested = 0
        for name, children in self._run(f"SELECT name, num_children FROM parquet_schema({self._file})").fetchall()[1:]:
            if not nested:
                names.append(tidy(name))
            nested += (children or 0) - bool(nested)
        return names

    def _run(self, query: str) -> duckdb.DuckDBPyConnection:
        try:
            return self.database.run(query)
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error as error:
            raise ValueError(f"{self.title} cannot be read as Parquet: {cause_of(error)}") from None
