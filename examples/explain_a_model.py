"""Shows a tree as rules, as a picture and as a page, and says why one penguin gets its answer."""

from pathlib import Path

import duckdb

import treecompile as tc

table = duckdb.read_csv(str(Path(__file__).with_name("penguins.csv")), na_values="NA")
rows = [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]
species = [row.pop("species") for row in rows]
tree = tc.DecisionTreeClassifier(max_leaf_nodes=5, random_state=0).fit(rows, species)

print(tc.describe(tree), tc.rules(tree), tc.explain_row(tree, rows[300]), sep="\n\n")

tc.plot_tree(tree, row=rows[300]).save("penguins.svg")
tc.html_report(tree, title="Penguins", check=tc.verify(tree, rows, target="python")).save("penguins.html")
print("\nWrote penguins.svg and penguins.html")
