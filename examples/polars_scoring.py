"""Scores a lazy Polars query, a batch at a time. Run: pip install polars"""

from pathlib import Path

import polars as pl

import treecompile as tc

penguins = pl.scan_csv(Path(__file__).with_name("penguins.csv"), null_values="NA")
sample = penguins.collect()
predictor = tc.compile(tc.DecisionTreeClassifier(max_depth=4).fit(sample.drop("species"), sample["species"]))

prediction = pl.struct(predictor.model.schema.names).map_batches(
    lambda rows: pl.Series(predictor.predict(rows.struct.unnest())), return_dtype=pl.String, is_elementwise=True
)
counts = penguins.group_by("species", prediction=prediction).len().sort("species", "prediction")
print(counts.collect(engine="streaming"))
