import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import make_moons

import treecompile as tc
from tests.support import ROOT

WAYS = [
    {},
    {"layout": "ifelse"},
    {"target": "python"},
    *({"target": "sql", "dialect": d} for d in ("sqlite", "duckdb")),
]


def test_two_moons_reach_the_same_leaves_everywhere():
    X, y = make_moons(300, noise=0.25, random_state=42)
    tree = tc.DecisionTreeClassifier(max_depth=2).fit(X, y)
    for predictor in (tree, *(tc.compile(tree, **options) for options in WAYS)):
        ids, counts = np.unique(predictor.apply(X), return_counts=True)
        assert (ids.tolist(), counts.tolist()) == ([2, 3, 5, 6], [21, 160, 113, 6])


@pytest.mark.system
def test_a_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path, ROOT]
    subprocess.run(install, check=True)
    job = ["train", ROOT / "examples/penguins.csv", "--label", "species", "--to", "c,python,sql", "-o", "build"]
    subprocess.run([sys.executable, "-m", "treecompile", *job], cwd=tmp_path, check=True)
    assert (tmp_path / "treecompile/templates/c").is_dir()
    written = {path.name for path in (tmp_path / "build").iterdir()}
    assert written == {"model.json", "model.c", "model.h", "model.py", "model.sql"}
