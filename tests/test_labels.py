"""Labels of unusual types and sizes, through a saved file and every target."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc

X = np.arange(3.0)[:, None]
LABELS = {
    "long text": np.array(["a" * 2000, "b", "c"]),
    "a wide type": np.array(["a", "b", "c"], "U6000000"),
    "past int64": np.array([1, 2**63 + 5, 2**64 - 1], np.uint64),
    "past int32": np.array([-1, 2**31, 2**40]),
    "float16": np.arange(3, dtype=np.float16),
}


@pytest.mark.parametrize("kind", LABELS)
def test_labels_are_kept(kind, tmp_path):
    tc.load(DecisionTreeClassifier().fit(X, LABELS[kind])).save(tmp_path / "model.json")
    model = tc.load(tmp_path / "model.json")
    assert model.predict(X).tolist() == LABELS[kind].tolist()
    report = tc.verify(model, targets={"c": {"layout": "ifelse"}, "python": {}, "sql": {"dialect": "duckdb"}})
    assert report.ok, report


@pytest.mark.parametrize(("label", "dialect"), [("\ud800", "duckdb"), (2**63 + 5, "sqlite")])
def test_a_label_that_an_engine_cannot_hold_is_refused(label, dialect):
    source = DecisionTreeClassifier().fit(X, np.array([label] * 3))
    with pytest.raises(tc.UnsupportedModelError, match="has no"):
        tc.export(source, "sql", dialect=dialect)
