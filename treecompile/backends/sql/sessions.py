"""How each engine is handed rows and a query, in a way that leaves its database and its transaction as they were."""

import importlib.util
import json
import sqlite3
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...model import TargetUnavailableError
from .dialects import DIALECTS, TEMPLATES, Dialect
from .query import TABLE
from .spelling import LARGEST, quoted

Results = list[Sequence[Any]]

# MariaDB gets its rows inside the statement, whose size it limits.
_MOST_MYSQL_CELLS = 50_000


class Column(NamedTuple):
    name: str
    is_text: bool
    cells: list[Any]


def find_runner(dialect: Dialect, connection: Any) -> Callable[[str, list[Column]], Results]:
    """A function that runs a query over some columns."""
    if dialect.name not in _RUNNERS:
        raise TargetUnavailableError(f"treecompile writes SQL for {dialect.title}, but cannot run it")
    if connection is not None:
        return partial(_RUNNERS[dialect.name], connection)
    if dialect.name not in _EMBEDDED:
        raise TargetUnavailableError(f"to run SQL on {dialect.title}, pass connection= from {dialect.drivers[0]}")
    if not importlib.util.find_spec(dialect.drivers[0]):
        raise TargetUnavailableError(f"to run SQL on {dialect.title}, install the package {dialect.drivers[0]}")
    return partial(_run_embedded, dialect.name)


def _run_embedded(dialect: str, query: str, columns: list[Column]) -> Results:
    with closing(_EMBEDDED[dialect]()) as connection:
        return _RUNNERS[dialect](connection, query, columns)


def _statements(dialect: str, columns: list[Column]) -> tuple[str, Any]:
    """A name that no table has, and the macros that put the columns under it."""
    table = f"treecompile_{uuid.uuid4().hex}"
    names = [quoted(DIALECTS[dialect], column.name) for column in columns]
    return table, TEMPLATES.macros("loading.sql.j2", table=table, columns=list(zip(names, columns, strict=True)))


def _rows(columns: list[Column]) -> list[tuple[Any, ...]]:
    return list(zip(*(column.cells for column in columns), strict=True))


def _run_sqlite(connection: Any, query: str, columns: list[Column]) -> Results:
    table, sql = _statements("sqlite", columns)
    with closing(connection.cursor()) as cursor:
        cursor.row_factory = None
        cursor.execute(sql.savepoint())
        try:
            cursor.execute(sql.sqlite_table())
            cursor.executemany(sql.sqlite_insert(), _rows(columns))
            return cursor.execute(query.replace(TABLE, table)).fetchall()
        finally:
            cursor.execute(sql.rollback()).execute(sql.release())


def _run_duckdb(connection: Any, query: str, columns: list[Column]) -> Results:
    table, sql = _statements("duckdb", columns)
    arrays, lists = {}, []
    # Without pandas, DuckDB scans only arrays of numbers, so text goes as positions in a list.
    for at, (_, is_text, cells) in enumerate(columns):
        if is_text:
            position = {name: number for number, name in enumerate(dict.fromkeys(cells), 1)}
            cells = [position[cell] for cell in cells]
            lists.append(list(position))
        arrays[f"c{at}"] = np.array(cells, np.int64 if is_text else np.float64)
    # A cursor has temporary objects and a transaction of its own.
    with connection.cursor() as cursor:
        cursor.register(f"{table}_arrays", arrays)
        cursor.execute(sql.duckdb_table(), lists)
        return cursor.execute(query.replace(TABLE, table)).fetchall()


def _run_postgresql(connection: Any, query: str, columns: list[Column]) -> Results:
    _, sql = _statements("postgresql", columns)
    statement = query.replace("%", "%%").replace(TABLE, sql.postgresql_rows(DIALECTS["postgresql"].flag_guard))
    in_transaction = connection.info.transaction_status != 0
    with connection.cursor() as cursor:
        if in_transaction:
            cursor.execute(sql.savepoint())
        try:
            return _tuples(cursor, statement, [column.cells for column in columns])
        finally:
            if in_transaction:
                cursor.execute(sql.rollback())
                cursor.execute(sql.release())
            else:
                connection.rollback()


def _run_mysql(connection: Any, query: str, columns: list[Column]) -> Results:
    _, sql = _statements("mysql", columns)
    statement = query.replace("%", "%%").replace(TABLE, sql.mysql_rows())
    # MySQL reads a JSON number less exactly than a string.
    rows = [[_finite_text(x) if isinstance(x, float) else x for x in row] for row in _rows(columns)]
    size = max(1, _MOST_MYSQL_CELLS // len(columns))
    with closing(connection.cursor()) as cursor:
        batches = (json.dumps(rows[at : at + size], ensure_ascii=False) for at in range(0, len(rows), size))
        return [row for batch in batches for row in _tuples(cursor, statement, [batch])]


def _finite_text(number: float) -> str:
    return repr(min(max(number, -LARGEST), LARGEST))


def _tuples(cursor: Any, statement: str, parameters: list[Any]) -> Results:
    """The results by position, also from a connection that is set to return dictionaries."""
    cursor.execute(statement, parameters)
    return [tuple(row.values()) if isinstance(row, dict) else row for row in cursor.fetchall()]


def _run_clickhouse(connection: Any, query: str, columns: list[Column]) -> Results:
    _, sql = _statements("clickhouse", columns)
    # Numbers travel as their bits, since ClickHouse's input formats may round.
    cells = [cells if is_text else np.array(cells, np.float64).view(np.int64).tolist() for _, is_text, cells in columns]
    lines = [json.dumps(row, ensure_ascii=False) for row in zip(*cells, strict=True)]
    statement = sql.clickhouse_select(query.replace(TABLE, sql.clickhouse_rows()))
    connection.query(sql.clickhouse_table())
    try:
        connection.query(sql.clickhouse_insert(lines))
        return json.loads(connection.query(statement, "JSONCompact").bytes())["data"]
    finally:
        connection.query(sql.clickhouse_drop())


def _run_spark(connection: Any, query: str, columns: list[Column]) -> Results:
    import pyarrow

    table, _ = _statements("spark", columns)
    arrays = {name: pyarrow.array(cells, "string" if is_text else "double") for name, is_text, cells in columns}
    # Spark's planner would score a local table itself, with other code than it runs on real ones.
    connection.createDataFrame(pyarrow.table(arrays)).coalesce(1).createTempView(table)
    try:
        return [tuple(row) for row in connection.sql(query.replace(TABLE, table)).collect()]
    finally:
        connection.catalog.dropTempView(table)


def _open_duckdb() -> Any:
    import duckdb

    return duckdb.connect()


def _open_clickhouse() -> Any:
    from chdb.session import Session

    session = Session()
    session.query(TEMPLATES.macros("loading.sql.j2").clickhouse_limits(2**31))
    return session


_EMBEDDED: dict[str, Callable[[], Any]] = {
    "sqlite": partial(sqlite3.connect, ":memory:"),
    "duckdb": _open_duckdb,
    "clickhouse": _open_clickhouse,
}
_RUNNERS = {
    "sqlite": _run_sqlite,
    "duckdb": _run_duckdb,
    "postgresql": _run_postgresql,
    "mysql": _run_mysql,
    "clickhouse": _run_clickhouse,
    "spark": _run_spark,
}
