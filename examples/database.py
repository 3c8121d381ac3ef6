"""Scores a table where it lies, with one SELECT, and gives the reasons for each score with another."""

from pathlib import Path

import duckdb

import treecompile as tc

database = duckdb.connect()
database.read_csv(str(Path(__file__).with_name("penguins.csv")), na_values="NA").to_table("penguins")

table = database.sql("SELECT * FROM penguins WHERE body_mass_g IS NOT NULL")
rows = [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]
masses = [row.pop("body_mass_g") for row in rows]
tree = tc.DecisionTreeRegressor(max_depth=2).fit(rows, masses)

code = tc.export(tree, target="sql", dialect="duckdb", table="penguins", keys=["species", "sex"])
code.write("sql")
print(code.files["model.sql"])
print(database.sql(code.files["model.sql"]).limit(5))

# One column for each input, in grams. With the base they add up to the prediction.
reasons = tc.export(tree, target="sql", dialect="duckdb", table="penguins", contributions=True)
print(database.sql(reasons.files["model.sql"]).select("prediction_species, prediction_sex, prediction_base").limit(5))

print(tc.verify(tree, rows, target="sql", dialect="duckdb"))
