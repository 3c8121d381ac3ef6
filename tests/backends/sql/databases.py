"""One way to talk to every engine, and the comparison that the contract asks for."""

import json
import uuid
from dataclasses import dataclass
from typing import Any

import numpy as np

import treecompile as tc
from tests.support import as_python_and_sql_add
from treecompile.model import Forest, Input, Model, Schema, Scoring, Tree


@dataclass(frozen=True)
class Database:
    dialect: str
    connection: Any

    def run(self, statement):
        """The rows that a statement returns, as lists."""
        if self.dialect == "clickhouse":
            text = self.connection.query(statement, "JSONCompact").bytes()
            return json.loads(text)["data"] if text else []
        if self.dialect == "spark":
            return [list(row) for row in self.connection.sql(statement).collect()]
        cursor = self.connection if self.dialect == "duckdb" else self.connection.cursor()
        cursor.execute(statement)
        return [list(row) for row in cursor.fetchall()] if cursor.description else []

    def quoted(self, name):
        if self.dialect in ("mysql", "spark"):
            return "`" + name.replace("`", "``") + "`"
        return '"' + (name.replace("\\", "\\\\") if self.dialect == "clickhouse" else name).replace('"', '""') + '"'

    def table(self, columns, rows, name=None):
        """Makes a table with a column `id`. ``columns`` maps names to types, and ``rows`` hold SQL literals."""
        name = name or f"t{uuid.uuid4().hex}"
        table, types = self.quoted(name), [(self.quoted(column), kind) for column, kind in columns.items()]
        values = ", ".join(f"({', '.join(map(str, [number, *row]))})" for number, row in enumerate(rows))
        if self.dialect == "spark":
            casts = ", ".join(f"CAST(col{at} AS {kind}) AS {column}" for at, (column, kind) in enumerate(types, 2))
            self.run(f"CREATE TEMPORARY VIEW {table} AS SELECT col1 AS id, {casts} FROM VALUES {values}")
            return name
        form, engine = ("{} Nullable({})", "ENGINE = Memory") if self.dialect == "clickhouse" else ("{} {}", "")
        self.run(f"CREATE TABLE {table} (id INTEGER, {', '.join(form.format(*pair) for pair in types)}) {engine}")
        self.run(f"INSERT INTO {table} VALUES {values}")
        return name

    def sql(self, model, **options):
        return tc.export(model, "sql", dialect=self.dialect, **options).files[options.get("name", "model") + ".sql"]

    def score(self, model, table, **options):
        """The results of the exported query, in the order of the table's rows."""
        return [row[1:] for row in sorted(self.run(self.sql(model, table=table, keys="id", **options)))]

    def compile(self, model):
        return tc.compile(model, "sql", connection=self.connection)

    @property
    def double(self):
        return "DOUBLE PRECISION" if self.dialect == "postgresql" else "DOUBLE"

    @property
    def text(self):
        return "STRING" if self.dialect == "spark" else "TEXT"


def stumps(inputs, tests, missing=0):
    """Bit ``i`` of the prediction is set if the row goes right at ``tests[i]``: an input, and a cut or codes."""
    trees = [
        Tree([1, -1, -1], [2, -1, -1], feature, 0.0 if isinstance(test, list) else test, missing, [0, 0, 2.0**bit])
        for bit, (feature, test) in enumerate(tests)
    ]
    for tree, (_, test) in zip(trees, tests, strict=True):
        tree.sets = {0: test} if isinstance(test, list) else {}
    inputs = tuple(Input(column) if isinstance(column, str) else column for column in inputs)
    return Model(Schema(inputs), Forest.of(trees), Scoring((0.0,)))


def assert_same_answers(predictor, model, rows, outputs=None):
    """Ids, labels and sums are identical, and the rest within a few ulp."""
    widened = as_python_and_sql_add(model)
    for output in outputs or model.widths:
        # A lone tree's answers are worked out beforehand, in the source's own type.
        oracle = model if model.forest.n_trees == 1 and output == "prediction" and model.scoring.decision else widened
        got, expected = (_flat(source.answer(output, rows)) for source in (predictor, oracle))
        if output == "leaves" or (output == "prediction" and model.scoring.decision):
            np.testing.assert_array_equal(got, expected)
        elif model.scoring.dtype == "float32":
            np.testing.assert_allclose(got, expected, rtol=1e-6, atol=1e-6)
        else:
            np.testing.assert_allclose(got, expected, rtol=0 if output == "raw" else 2e-15, atol=0)


def _flat(answer):
    return np.hstack(answer) if isinstance(answer, list) else answer
