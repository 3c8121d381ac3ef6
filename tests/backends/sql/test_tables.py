"""Exported queries on users' own tables: their types, collations and names."""

from dataclasses import replace

import numpy as np
import pytest

from tests.backends.sql.conftest import dialects
from tests.backends.sql.databases import stumps
from tests.random_models import AWKWARD
from treecompile.model import Decision, Input, Scoring

HOSTILE = [*AWKWARD, "a`b", "[x]", "${x}", "100%", "?", "a.b", "{% raw %}", "tail\\", "\u2028"]


def test_every_numeric_type(database):
    single = {"postgresql": "REAL", "clickhouse": "Float32"}.get(database.dialect, "FLOAT")
    types = {"i": "BIGINT", "d": "DECIMAL(10, 3)", "b": "BOOLEAN", "f": single, "x": database.double}
    # As a float32, 0.1 lies above the double 0.1, and SQLite has only the double.
    cuts = [2.0**53, 4.35, 0.5, np.nextafter(0.1, 0) if database.dialect == "sqlite" else 0.1, 0.1]
    rows = [[2**53 + 1, "4.350", "FALSE", 0.09, 0.1], [2**53 + 2, "4.351", "TRUE", 0.1, "0.10000000000000002e0"]]
    table = database.table(types, [*rows, ["NULL"] * 5])
    assert database.score(stumps(types, list(enumerate(cuts)), missing=1), table) == [[0], [31], [0]]


# MariaDB has no NaN.
@pytest.mark.parametrize("database", dialects(without=("mysql",)), indirect=True)
def test_nan_is_missing(database):
    table = database.table({"x": database.double, "y": database.double}, [["'NaN'", "'NaN'"], ["'2'", "'2'"]])
    for missing, expected in (0, [[3], [1]]), (1, [[0], [1]]):
        assert database.score(stumps("xy", [(0, 0.5), (1, 5.0)], missing), table) == expected


@pytest.mark.parametrize("n_trees", [1, 2])
def test_categories_are_exact_whatever_the_collation(database, n_trees):
    if database.dialect == "postgresql":
        options = "provider = icu, locale = 'und-u-ks-level1', deterministic = false"
        database.run(f"CREATE COLLATION IF NOT EXISTS loose ({options})")
    kind = {
        "postgresql": "TEXT COLLATE loose",
        "mysql": "VARCHAR(9) CHARACTER SET latin1",
        "clickhouse": "String",
        "spark": "STRING COLLATE UTF8_LCASE",
    }.get(database.dialect, "TEXT COLLATE NOCASE")
    table = database.table({"c": kind}, [["'réd'"], ["'Réd'"], ["'réd '"], ["'red'"], ["''"], ["NULL"]])
    model = stumps([Input("c", ("réd", "", "blue"))], [(0, [0, 1])] * n_trees)
    right = 2**n_trees - 1
    assert database.score(model, table) == [[0], [right], [right], [right], [0], [right]]


def test_integer_columns_match_categories_that_are_digits(database):
    table = database.table({"c": "INTEGER"}, [[7], [8]])
    assert database.score(stumps([Input("c", ("7", "08"))], [(0, [0, 1])]), table) == [[0], [1]]


def test_any_column_name(database):
    names = [*HOSTILE, "id2", "total_0", "key_id", "prediction", "source_row", "model_inputs"]
    table = database.table(dict.fromkeys(names, database.double), [[at % 3 for at in range(len(names))]])
    model = stumps(names, [(at, 1.5) for at in range(len(names))])
    assert database.score(model, table) == [[sum(2**at for at in range(2, len(names), 3))]]


@pytest.mark.parametrize("name", ["model_inputs", "select", 'it\'s "a" `t`; --'])
def test_any_table_name(database, name):
    table = database.table({"x": database.double}, [[1]], name)
    assert database.score(stumps("x", [(0, 0.0), (0, 2.0)]), table) == [[1]]


def test_any_category_and_label(database):
    names = [*HOSTILE, "", " ", "'", "\r\t", "😀", *["a\0b"] * (database.dialect != "postgresql")]
    base = stumps([Input("c", tuple(names))], [(0, [code]) for code in range(len(names))])
    count = len(names)
    forest = replace(base.forest, value=np.tile([[0], [1], [0.0]], (count, 1)), output=np.arange(count, dtype=np.int32))
    scoring = Scoring((0.0,) * count, decision=Decision((np.array(names, object),)))
    model = replace(base, forest=forest, scoring=scoring)
    assert database.compile(model).predict(np.array(names, object)[:, None]).tolist() == names


@pytest.mark.parametrize("form", ["select", "expression"])
def test_a_misspelt_column_is_an_error(database, form):
    table = database.table({"width": database.double}, [[1]])
    text = database.sql(stumps(["widht"], [(0, 0.0)]), table=table, form=form)
    with pytest.raises(Exception, match="widht"):
        database.run(text if form == "select" else f"SELECT {text} FROM {table}")


def test_text_that_is_no_number_is_missing_on_sqlite(connect):
    database = connect("sqlite")
    table = database.table({"x": "TEXT"}, [["'10'"], ["'9'"], ["''"], ["'NA'"]])
    assert database.score(stumps("x", [(0, 9.5)]), table) == [[1], [0], [1], [1]]


@pytest.mark.system
def test_postgresql_reads_doubles_exactly_when_it_prints_them_rounded(connect):
    database = connect("postgresql")
    table = database.table({"x": "float8"}, [["0.10000000000000002"]])
    database.run("SET extra_float_digits = 0")
    try:
        assert database.score(stumps("x", [(0, 0.1)]), table) == [[1]]
        assert database.run("SHOW extra_float_digits") == [["0"]]
    finally:
        database.run("RESET extra_float_digits")
