"""The DuckDB database in which data files are parsed and results are formatted."""

import glob
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

_SETTINGS: dict[str, Any] = {
    # Every reader that is used is built in, so nothing may be fetched.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


@dataclass(frozen=True)
class Database:
    connection: duckdb.DuckDBPyConnection
    # A private folder, which is removed with the database.
    scratch: Path

    def run(self, query: str) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(query)

    def value(self, query: str) -> Any:
        """The first cell of a query's result, or None if it has no rows."""
        rows = self.run(query).fetchall()
        return rows[0][0] if rows else None


@contextmanager
def scratch_database() -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="treecompile-") as folder:
        try:
            with duckdb.connect(config={**_SETTINGS, "temp_directory": str(Path(folder, "spill"))}) as connection:
                connection.execute("SET enable_progress_bar = false")
                try:
                    yield Database(connection, Path(folder))
                finally:
                    # After a signal, closing would wait for the query that its threads are still running.
                    connection.interrupt()
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
        except duckdb.IOException as error:
            raise OSError(cause_of(error)) from error


def cause_of(error: duckdb.Error) -> str:
    """DuckDB's first line, without the kind of error before it."""
    return str(error).splitlines()[0].partition("Error: ")[2]


def literal(text: object) -> str:
    # Binding a parameter would make DuckDB import pandas wherever that is installed, which takes longer than most jobs.
    return "'" + str(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def file_literal(path: Path) -> str:
    """A path that DuckDB takes for neither a pattern nor a URL."""
    return literal(glob.escape(str(path.absolute())))
