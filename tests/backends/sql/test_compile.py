"""`compile` and `verify` on users' own connections."""

import pickle
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import treecompile as tc
from tests.backends.sql.conftest import dialects
from tests.backends.sql.databases import stumps
from tests.support import require_module
from treecompile.model import Input
from treecompile.model.hashing import category_hash

MODEL = stumps(["100%", Input("c", ("%s", "q"))], [(0, 0.0), (1, [0])])
ROWS, ANSWERS = [[1.0, "%s"], [-1.0, "q"]], [1, 2]
LISTINGS = {
    "sqlite": "SELECT name FROM sqlite_master UNION ALL SELECT name FROM sqlite_temp_master",
    "duckdb": "SHOW ALL TABLES",
    "postgresql": "SELECT relname FROM pg_class ORDER BY 1",
    "mysql": "SHOW TABLES",
    "clickhouse": "SELECT name FROM system.tables WHERE database IN ('', currentDatabase()) ORDER BY 1",
    "spark": "SHOW TABLES",
}


def test_verify_leaves_nothing_behind(database):
    X, y = load_iris(return_X_y=True)
    X[::7, 2] = np.nan
    before = database.run(LISTINGS[database.dialect])
    report = tc.verify(RandomForestClassifier(2, random_state=0).fit(X, y), X, connection=database.connection)
    assert report.ok
    assert not any(check.skipped for check in report.checks)
    assert database.run(LISTINGS[database.dialect]) == before


# The others have no transactions.
@pytest.mark.parametrize("database", dialects(without=("clickhouse", "spark")), indirect=True)
def test_an_open_transaction_stays_open(database):
    table = database.table({"x": database.double}, [[1]])
    database.run("BEGIN")
    database.run(f"DELETE FROM {table}")
    assert database.compile(MODEL).predict(ROWS).tolist() == ANSWERS
    assert database.run(f"SELECT count(*) FROM {table}") == [[0]]
    database.run("ROLLBACK")
    assert database.run(f"SELECT count(*) FROM {table}") == [[1]]


@pytest.mark.system
@pytest.mark.parametrize("driver", ["psycopg", "psycopg2"])
def test_a_read_only_postgresql_connection_is_left_idle(connect, driver):
    address = connect("postgresql").connection.info.dsn
    with closing(require_module(driver).connect(address, options="-c default_transaction_read_only=on")) as connection:
        assert tc.compile(MODEL, "sql", connection=connection).predict(ROWS).tolist() == ANSWERS
        assert connection.info.transaction_status == 0


def test_read_only_files(tmp_path):
    duckdb.connect(tmp_path / "a.duckdb").close()
    (tmp_path / "a.sqlite").touch()
    lite = sqlite3.connect(f"{(tmp_path / 'a.sqlite').as_uri()}?mode=ro", uri=True)
    lite.row_factory = lambda cursor, row: dict(enumerate(row))
    for connection in duckdb.connect(tmp_path / "a.duckdb", read_only=True), lite:
        with closing(connection):
            assert tc.compile(MODEL, "sql", connection=connection).predict(ROWS).tolist() == ANSWERS


@pytest.mark.parametrize("dialect", [None, "sqlite", pytest.param("clickhouse", marks=pytest.mark.system)])
def test_embedded_engines_need_no_connection_and_pickle(dialect):
    if dialect == "clickhouse":
        require_module("chdb")
    predictor = pickle.loads(pickle.dumps(tc.compile(MODEL, "sql", dialect=dialect)))
    assert predictor.predict(ROWS).tolist() == ANSWERS
    assert predictor.predict([[np.nan, None]]).tolist() == [3]
    assert predictor.predict(np.empty((0, 2), object)).shape == (0,)


def test_hashed_categories_run():
    model = stumps([Input("city", (category_hash("Oslo"), category_hash("Lima")), hashed=True)], [(0, [1])])
    assert tc.compile(model, "sql").predict([["Oslo"], ["Lima"], ["Rome"], [None]]).tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize("names", [["a", "A"], ["", "b"], ["a\0", "b"], ["treecompile_row", "b"]])
def test_inputs_that_no_table_can_name(names):
    assert tc.compile(stumps(names, [(0, 0.0), (1, 0.0)]), "sql").predict([[1, 0], [0, 1]]).tolist() == [1, 2]


def test_bad_connections_are_named():
    with pytest.raises(tc.TargetUnavailableError, match="pass connection= from psycopg"):
        tc.compile(MODEL, "sql", dialect="postgres")
    with pytest.raises(tc.TargetUnavailableError, match="BigQuery, but cannot run it"):
        tc.compile(MODEL, "sql", dialect="bigquery")
    with pytest.raises(TypeError, match="not a str"):
        tc.compile(MODEL, "sql", connection="a.db")
    with duckdb.connect() as connection, pytest.raises(ValueError, match="the connection is to DuckDB"):
        tc.compile(MODEL, "sql", dialect="sqlite", connection=connection)
