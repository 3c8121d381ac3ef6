"""The forms and options of `export`."""

from dataclasses import replace

import jinja2
import numpy as np
import pytest
import sqlglot
from sklearn.datasets import load_iris
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc
from tests.backends.sql.databases import assert_same_answers, stumps
from tests.random_models import random_model, random_rows
from treecompile.backends.sql import DIALECTS
from treecompile.model import Forest, Input, Tree

X, CODES = load_iris(return_X_y=True)
Y = load_iris().target_names[CODES]
SOME = X[::15]
STUMP = stumps("x", [(0, 0.0)])


def sql(model, **options):
    return tc.export(model, "sql", **options).files["model.sql"]


def iris_table(database):
    return database.table({f"x{at}": database.double for at in range(4)}, [[f"{x}e0" for x in row] for row in SOME])


@pytest.fixture(scope="module")
def boosted():
    return GradientBoostingClassifier(n_estimators=3, max_depth=2, random_state=0).fit(X, Y)


def test_a_small_tree_reads_like_rules():
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, Y)
    assert sql(tc.load(model).renamed(["a", "b", "length", "width"])).endswith(
        """
SELECT
  CASE
    WHEN "width" <= 0.8000000417232512e0 THEN 'setosa'
    WHEN "width" > 1.7500000596046448e0 THEN 'virginica'
    WHEN "length" > 4.950000047683716e0 THEN 'virginica'
    ELSE 'versicolor'
  END AS prediction
FROM model_inputs
"""
    )


def test_a_lone_tree_names_its_categories():
    assert """WHEN "c" IN ('p', 'r') THEN""" in sql(stumps([Input("c", ("p", "q", "r", "s", "t"))], [(0, [0, 2])]))


def test_all_outputs_of_a_view_with_keys_and_a_filter(database, boosted):
    options = {"keys": ["id", "x2"], "where": "x0 > 4.9 -- a comment", "outputs": ["prediction", "proba", "leaves"]}
    text = database.sql(boosted, name="scored", form="view", table=iris_table(database), **options)
    database.run(text.replace("CREATE VIEW", "CREATE TEMPORARY VIEW") if database.dialect == "spark" else text)
    found = database.run("SELECT x2, prediction, proba_setosa, proba_virginica, leaf_8 FROM scored ORDER BY id")
    kept = SOME[SOME[:, 0] > 4.9]
    x2, labels, setosa, virginica, leaves = map(list, zip(*found, strict=True))
    assert (x2, labels) == (kept[:, 2].tolist(), boosted.predict(kept).tolist())
    assert leaves == boosted.apply(kept)[:, 2, 2].tolist()
    np.testing.assert_allclose(np.transpose([setosa, virginica]), boosted.predict_proba(kept)[:, ::2], rtol=2e-15)


def test_bare_expressions(database):
    model = GradientBoostingClassifier(n_estimators=3, max_depth=2, random_state=0).fit(X, CODES % 2)
    label, proba = (database.sql(model, form="expression", outputs=output) for output in ("prediction", "proba_1"))
    found = np.array(database.run(f"SELECT {label}, 2 * {proba} FROM {iris_table(database)} ORDER BY id"))
    np.testing.assert_array_equal(found[:, 0], model.predict(SOME))
    np.testing.assert_allclose(found[:, 1], 2 * model.predict_proba(SOME)[:, 1], rtol=2e-15)


def test_the_longest_bare_expression_runs(database):
    count = DIALECTS[database.dialect].max_terms
    trees = [Tree([1, -1, -1], [2, -1, -1], 0, float(cut), 0, [0, 0, 1.0]) for cut in range(count + 1)]
    table = database.table({"x": database.double}, [[6.5]])
    text = database.sql(replace(STUMP, forest=Forest.of(trees[:-1])), form="expression")
    assert database.run(f"SELECT {text} FROM {table}") == [[7]]
    with pytest.raises(tc.UnsupportedModelError, match="too large for one expression"):
        database.sql(replace(STUMP, forest=Forest.of(trees)), form="expression")


def test_a_dbt_model_renders_to_the_plain_query():
    model = stumps(["{{ x }}", Input("c", ("{% endraw %}", "{# y"))], [(0, 0.0), (1, [0])])
    functions = {"ref": lambda name: f'"{name}"', "source": lambda schema, name: f'"{schema}"."{name}"'}
    for table in "flights", "raw.flights":
        template = jinja2.Template(sql(model, form="dbt", table=table), keep_trailing_newline=True)
        assert template.render(functions) == sql(model, table=table)


def test_table_names_with_a_schema():
    assert 'FROM "main"."flights" AS' in sql(STUMP, table="main.flights")
    assert 'FROM "v1.2 final" AS' in sql(STUMP, table="v1.2 final")
    assert 'FROM "a"."b.c" AS' in sql(STUMP, table=("a", "b.c"))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_test_is_written_once_for_all_outputs(dialect):
    forest = RandomForestClassifier(4, max_depth=3, random_state=0).fit(X, Y)
    text = sql(forest, dialect=dialect, outputs=["prediction", "proba", "raw", "leaves"])
    opening, closing = DIALECTS[dialect].quotes
    tests = sum(text.count(f"WHEN {opening}x{at}{closing} ") for at in range(4))
    assert tests == sum(tree.tree_.n_leaves - 1 for tree in forest.estimators_)


def test_sqlite_computes_the_trees_once_a_row(connect, boosted):
    database = connect("sqlite")
    table = iris_table(database)
    one, many = (database.sql(boosted, table=table, outputs=outputs) for outputs in ("raw", ["prediction", "proba"]))
    counts = [sum(row[1] in ("Le", "Gt") for row in database.run(f"EXPLAIN {text}")) for text in (one, many)]
    assert 0 < counts[0] <= counts[1] < 1.5 * counts[0]


def test_duckdb_sorts_the_rows_for_a_large_model_and_restores_their_order(connect):
    database = connect("duckdb")
    rows = np.random.default_rng(0).normal(size=(3000, 3))
    model = ExtraTreesRegressor(4, max_leaf_nodes=400, random_state=0).fit(rows, rows.sum(axis=1))
    rows[::9, 1] = np.nan
    database.connection.register("shuffled", {f"x{at}": rows[:, at].copy() for at in range(3)})
    assert "ORDER BY" in sql(model)
    assert "ORDER BY" not in sql(model, stream=True) + sql(model, form="view")
    np.testing.assert_array_equal(np.ravel(database.run(sql(model, table="shuffled"))), model.predict(rows))


@pytest.mark.system
@pytest.mark.parametrize(("n_trees", "depth"), [(60, 5), (1, 14)])
def test_postgresql_leaves_the_trees_out_of_jit_compilation(connect, n_trees, depth):
    database = connect("postgresql")
    model = random_model(1, derived=False, categories=False, forks=False, n_trees=n_trees, depth=depth)
    model = model.renamed([f"x{at}" for at in range(model.n_inputs)])
    columns = ", ".join(f"random() AS {name}" for name in model.schema.names)
    database.run(f"CREATE TABLE large AS SELECT {columns} FROM generate_series(1, 100000); ANALYZE large")
    (((explained,),),) = database.run("EXPLAIN (FORMAT JSON) " + database.sql(model, table="large", outputs="leaves"))
    database.run("DROP TABLE large")
    # Without a subplan, PostgreSQL would set the row of VALUES up anew for each row of the table.
    assert "'Parent Relationship': 'SubPlan'" in str(explained)
    assert "JIT" not in explained
    assert explained["Plan"]["Plan Rows"] == 100_000
    assert_same_answers(database.compile(model), model, random_rows(model, 0))


@pytest.mark.parametrize(("dialect", "parser"), [("bigquery",) * 2, ("snowflake",) * 2, ("sqlserver", "tsql")])
def test_dialects_that_are_not_run_parse(dialect, parser):
    for seed in range(12):
        model = random_model(seed, refusals=True, n_trees=1 + seed % 2, depth=2)
        text = sql(model, dialect=dialect, outputs=list(model.widths), keys="id", where="id > 0")
        query = sqlglot.parse_one(text, read=parser)
        assert len(query.selects) == 1 + sum(model.widths.values())
        assert {table.name for table in query.find_all(sqlglot.exp.Table)} >= {"data"}


def test_a_query_past_the_size_limit_says_what_to_raise():
    model = random_model(1, derived=False, forks=False, n_trees=200, depth=6)
    code = tc.export(model, "sql", dialect="clickhouse")
    assert "SET max_query_size" in code.notes[0]
    assert f"-- {code.notes[0]}\n" in code.files["model.sql"]
    assert tc.export(model, "sql").notes == ()


def test_hashed_categories_are_refused_by_name():
    with pytest.raises(tc.UnsupportedModelError, match=r"'city'.*categories="):
        sql(stumps([Input("city", (11, 12), hashed=True)], [(0, [0])]))


def test_the_origin_stays_in_its_comment(connect):
    database = connect("sqlite")
    table = database.table({"x": "REAL"}, [[1]])
    assert database.score(replace(STUMP, origin="a\nnonsense\r\0"), table) == [[1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "oracle"}, "dialect must be one of sqlite"),
        ({"form": "table"}, "form must be one of select"),
        ({"outputs": "probability"}, "outputs must be among prediction, proba"),
        ({"outputs": []}, "outputs must be among"),
        ({"keys": "Prediction"}, "'Prediction' and 'prediction' apart"),
        ({"table": ""}, "cannot be a name"),
        ({"table": ()}, "cannot be a name"),
        ({"form": "expression", "keys": "id"}, "no keys"),
        ({"form": "expression", "outputs": "proba"}, "such as 'proba_virginica'"),
        ({"form": "expression"}, "more than once"),
    ],
)
def test_bad_options_are_named(boosted, options, message):
    with pytest.raises(ValueError, match=message):
        sql(boosted, **options)


def test_what_an_engine_cannot_hold_is_refused():
    with pytest.raises(ValueError, match="cannot tell the inputs 'a' and 'A' apart"):
        sql(stumps("aA", [(0, 0.0), (1, 0.0)]))
    with pytest.raises(tc.UnsupportedModelError, match="NUL"):
        sql(stumps([Input("c", ("a\0",))], [(0, [0])]), dialect="postgresql")
    many = random_model(1, derived=False, n_trees=1700, depth=1)
    with pytest.raises(tc.UnsupportedModelError, match="columns, and PostgreSQL allows 1,664"):
        sql(many, dialect="postgresql", outputs="leaves")
