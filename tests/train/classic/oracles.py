"""The data sets and the outputs of the reference programs, which may lie beside the checkout."""

import json

import numpy as np
import pandas as pd
from sklearn.base import clone

from tests.support import reference_material


def _read(path):
    return pd.read_csv(reference_material(f"oracles/{path}"), dtype=str, keep_default_na=False)


def data_set(name):
    """X and y, with each column's categories in their declared order."""
    schema = json.loads(reference_material("oracles/data/schema.json").read_text())[name]
    frame = _read(f"data/{name}.csv").replace("", np.nan)
    for column, kind in schema["columns"].items():
        ordered = column in schema["ordinal"]
        frame[column] = frame[column].astype(float if kind == "numeric" else pd.CategoricalDtype(kind, ordered))
    return frame.drop(columns="class"), frame["class"]


def outputs(algorithm, name, variant, kind="predictions"):
    return _read(f"{algorithm}/{name}.{variant}.{kind}.csv")


def summary(algorithm, name, variant):
    table = pd.read_csv(reference_material("oracles/summary.csv"), index_col=[0, 1, 2])
    return table.loc[algorithm, name, variant]


def probabilities(expected, classes):
    return expected[[f"p_{label}" for label in classes]].to_numpy(float)


def out_of_fold(estimator, X, y):
    fold, labels = np.arange(len(y)) % 10, np.empty(len(y), object)
    for number in range(10):
        held = fold == number
        labels[held] = clone(estimator).fit(X[~held], y[~held]).predict(X[held])
    return labels
