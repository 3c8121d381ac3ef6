"""The generated SQL beside orbital's, on 100,000 flights.

    python -m venv orbital && orbital/bin/pip install orbital
    python -m benchmarks.sql orbital/bin/python [duckdb sqlite postgresql]

Each query writes its label and probabilities, or its value, to a table. The time includes planning.
"""

import argparse
import pickle
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor, RandomForestClassifier

import treecompile as tc
from tests.backends.sql import servers

from .common import FLIGHT_COLUMNS, cached, flights, markdown_table, verdict
from .timing import best_time

ROWS = 100_000
# The model, its rounds and the target. Larger ones pass SQLite's and PostgreSQL's limits on columns in orbital's SQL.
CASES = {
    "duckdb": [("binary", 100, 2.5), ("3-class", 100, 4), ("3-class forest", 100, 4), ("regression", 100, 2)],
    "sqlite": [("binary", 35, 3), ("3-class", 12, 3), ("3-class forest", 25, 3), ("regression", 25, 1.2)],
    "postgresql": [("binary", 35, 5), ("3-class", 12, 5)],
}


def orbital_options(dialect: str) -> list[dict[str, bool]]:
    """Those to try. orbital recommends `separate_trees` for DuckDB."""
    separate = [True] if dialect == "duckdb" else [False, True]
    return [{"separate_trees": trees, "optimize": optimize} for trees in separate for optimize in (True, False)]


def table() -> pd.DataFrame:
    return pd.DataFrame(flights()[0][-ROWS:].astype(np.float64), columns=FLIGHT_COLUMNS)


@cached
def fitted(kind: str, rounds: int) -> Any:
    X, delay = (array[:20_000] for array in flights())
    estimator, y = {
        "binary": (GradientBoostingClassifier, (delay > 15).astype(int)),
        "3-class": (GradientBoostingClassifier, np.digitize(delay, [0, 30])),
        "3-class forest": (RandomForestClassifier, np.digitize(delay, [0, 30])),
        "regression": (GradientBoostingRegressor, delay),
    }[kind]
    return estimator(n_estimators=rounds, max_depth=6, random_state=0).fit(pd.DataFrame(X, columns=FLIGHT_COLUMNS), y)


@cached(ignore=["python"])
def orbital_query(python: str, kind: str, rounds: int, dialect: str, options: dict[str, bool]) -> tuple[str, float]:
    """The query, and the seconds that orbital took to write it."""
    job = pickle.dumps((fitted(kind, rounds), FLIGHT_COLUMNS, dialect.replace("postgresql", "postgres"), options))
    script = Path(__file__).with_name("orbital_query.py")
    return pickle.loads(subprocess.run([python, script], input=job, stdout=subprocess.PIPE, check=True).stdout)


@contextmanager
def database(dialect: str, frame: pd.DataFrame) -> Iterator[Any]:
    """A connection at default settings, but for one thread, with the table `flights`."""
    if dialect == "duckdb":
        with duckdb.connect(config={"threads": 1}) as connection:
            connection.from_df(frame).create("flights")
            yield connection
    elif dialect == "sqlite":
        with closing(sqlite3.connect(":memory:")) as connection:
            frame.to_sql("flights", connection, index=False)
            yield connection
    else:
        with servers.postgresql() as connection:
            connection.execute(f"CREATE TABLE flights ({', '.join(f'{name} float8' for name in frame)})")
            with connection.cursor().copy("COPY flights FROM STDIN CSV") as copy:
                copy.write(frame.to_csv(index=False, header=False))
            connection.execute("VACUUM ANALYZE flights")
            connection.execute("SET max_parallel_workers_per_gather = 0")
            yield connection


def scored(connection: Any, query: str, estimator: Any, frame: pd.DataFrame) -> tuple[float, int]:
    """The best time, and the number of rows that are more than 1e-5 from the source's answer."""

    def run() -> None:
        connection.execute("DROP TABLE IF EXISTS scores")
        connection.execute(f"CREATE TEMPORARY TABLE scores AS {query}")

    seconds = best_time(run, budget=1.5)
    found = np.array(connection.execute("SELECT * FROM scores").fetchall(), np.float64)
    methods = [method for method in ("predict", "predict_proba") if hasattr(estimator, method)]
    expected = np.column_stack([getattr(estimator, method)(frame) for method in methods])
    return seconds, int((~np.isclose(found, expected, rtol=1e-5, atol=1e-5)).any(axis=1).sum())


def compare(python: str, dialect: str, kind: str, rounds: int, target: float) -> list[object]:
    estimator, frame = fitted(kind, rounds), table()
    outputs = ["prediction"] if kind == "regression" else ["prediction", "proba"]
    start = time.perf_counter()
    query = tc.export(estimator, "sql", dialect=dialect, table="flights", outputs=outputs).files["model.sql"]
    writing = time.perf_counter() - start
    with database(dialect, frame) as connection:
        seconds, wrong = scored(connection, query, estimator, frame)
        if dialect == "postgresql":
            # Only orbital's queries need this.
            connection.execute("SET jit = off")
        peers = [orbital_query(python, kind, rounds, dialect, options) for options in orbital_options(dialect)]
        best = min((*scored(connection, text, estimator, frame), took) for text, took in peers)
    times = [f"{seconds:.2f}", f"{best[0]:.2f}", verdict(best[0] / seconds, target)]
    return [dialect, f"{kind}, {rounds}", *times, f"{wrong} / {best[1]}", f"{writing:.2f} / {best[2]:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="an interpreter that has orbital")
    parser.add_argument("dialects", nargs="*", default=list(CASES))
    parser.add_argument("--model", help="only this kind of model")
    given = parser.parse_args()
    cases = [
        (dialect, *case) for dialect in given.dialects for case in CASES[dialect] if given.model in (None, case[0])
    ]
    header = ["Engine", "Model, rounds", "treecompile, s", "orbital, s", "Ratio", "Wrong rows", "Writing, s"]
    print(markdown_table(header, [compare(given.python, *case) for case in cases]))


if __name__ == "__main__":
    main()
