"""The compiled predictor on a Spark cluster whose executors are separate processes."""

import importlib.util
import re
import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor

import treecompile as tc
from tests.backends.sql import servers
from tests.support import ROOT, require_module, require_program
from treecompile.spark import add_predictions


@pytest.fixture(scope="module")
def spark():
    require_module("pyspark")
    require_program("java")
    return servers.spark()


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(ROOT / "examples" / "penguins.csv").rename(columns={"body_mass_g": "mass.g"}).reset_index()


@pytest.mark.system
def test_labels_probabilities_and_leaves_are_the_sources(spark, penguins):
    X = penguins.drop(columns=["index", "species"]).astype({"island": "category", "sex": "category"})
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(X, penguins["species"])
    frame = spark.createDataFrame(penguins[penguins.columns[::-1]]).repartition(4)
    scored = add_predictions(frame, model, ["prediction", "proba", "leaf_14"])
    found = scored.toPandas().sort_values("index")
    assert scored.columns[: len(frame.columns)] == frame.columns
    assert found["prediction"].tolist() == model.predict(X).tolist()
    assert found["leaf_14"].tolist() == model.predict(X, pred_leaf=True)[:, 14].tolist()
    np.testing.assert_allclose(found[[f"proba_{name}" for name in model.classes_]], model.predict_proba(X), rtol=2e-15)
    # One call serves all the columns.
    assert scored._jdf.queryExecution().optimizedPlan().toString().count("score(") == 1


@pytest.mark.system
def test_each_executor_builds_a_model_at_most_once(spark, tmp_path, monkeypatch):
    compiler, log = tmp_path / "cc", tmp_path / "log"
    compiler.write_text(f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{require_program("cc")}" "$@"\n')
    compiler.chmod(0o755)
    monkeypatch.setitem(spark.sparkContext.environment, "CC", str(compiler))
    monkeypatch.setitem(spark.sparkContext.environment, "TREECOMPILE_CACHE", str(tmp_path))
    model = GradientBoostingRegressor(n_estimators=3).fit(pd.DataFrame({"id": [0, 9]}), [0, 1])
    for _ in range(2):
        frame = add_predictions(spark.range(0, 4000, numPartitions=6), model)
        assert frame.agg({"prediction": "count"}).first()[0] == 4000
    # The driver and two executors.
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3
    assert log.read_text().count("-shared") in (1, 2)


@pytest.mark.system
def test_refused_rows_get_nulls_and_any_numeric_type_is_read(spark):
    X = pd.DataFrame({"a": [0.0, 1, 2, 3], "b": [1.0, 0, 0, 1]})
    model = GradientBoostingRegressor(n_estimators=3).fit(X, [1, 2, 4, 8])
    frame = spark.sql("SELECT * FROM VALUES (2.00, false), (NULL, true), (3.00, true) AS t (a, b)")
    for partitions in 1, 3:
        scored = add_predictions(frame.repartitionByRange(partitions, "a"), model, prefix="my ").orderBy("a")
        assert [row["my prediction"] for row in scored.collect()] == [None, *model.predict(X[2:])]


@pytest.mark.system
def test_bad_frames_are_refused_on_the_driver(spark):
    model = GradientBoostingRegressor(n_estimators=1).fit(pd.DataFrame({"a": [0, 1]}), [0, 1])
    with pytest.raises(ValueError, match="lacks the column 'a'"):
        add_predictions(spark.range(1), model)
    with pytest.raises(ValueError, match="already has a column 'prediction'"):
        add_predictions(spark.sql("SELECT 1 AS a, 2 AS Prediction"), model)


def test_a_missing_pyspark_is_named(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(tc.TargetUnavailableError, match="pyspark"):
        add_predictions(None, None)


@pytest.mark.parametrize("library", ["polars", pytest.param("dask", marks=pytest.mark.system)])
def test_the_examples_score_every_penguin(library):
    require_module(library)
    script = ROOT / "examples" / f"{library}_scoring.py"
    printed = subprocess.run([sys.executable, script], check=True, capture_output=True, encoding="utf-8").stdout
    counts = re.findall(r"(?:Adelie|Chinstrap|Gentoo)\W+(\d+)", printed)
    assert sum(map(int, counts)) == 344
