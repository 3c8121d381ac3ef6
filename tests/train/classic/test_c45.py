import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import treecompile as tc
from tests.support import require, require_program
from tests.train.classic import oracles
from tests.train.classic.tables import grades, mixed, repeated
from treecompile.train.classic import multiway
from treecompile.train.classic.information import first_best

VARIANTS = {"default": {}, "unpruned": {"prune": False}, "no-raising": {"subtree_raising": False}}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", ["iris", "vote", "credit-g", "soybean"])
def test_j48s_trees(name, variant):
    (X, y), expected = oracles.data_set(name), oracles.outputs("c45", name, variant)
    tree = tc.C45Classifier(**VARIANTS[variant]).fit(X, y)
    assert tree.get_n_leaves() == oracles.summary("c45", name, variant).leaves
    assert tree.predict_proba(X) == pytest.approx(oracles.probabilities(expected, tree.classes_), abs=1e-6)
    assert list(oracles.out_of_fold(tree, X, y)) == list(expected.cv_predicted)


@pytest.mark.system
@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        ("-U", {"prune": False}),
        ("-S", {"subtree_raising": False}),
        ("-C 0.1 -M 5", {"confidence": 0.1, "min_cases": 5}),
    ],
)
def test_a_live_j48(options, parameters, tmp_path):
    jar = Path("/usr/share/java/weka.jar")
    require(jar.exists(), "Debian's weka")
    X, score = mixed(3000, seed=len(options))
    table = X.assign(label=grades(score))
    header = "@relation mixed\n"
    for name in table:
        if table[name].dtype == float:
            header += f"@attribute {name} real\n"
        else:
            cells = pd.Categorical(table[name])
            table[name] = cells.rename_categories(range(len(cells.categories))).as_unordered()
            header += f"@attribute {name} {{{','.join(map(str, table[name].cat.categories))}}}\n"
    path = tmp_path / "mixed.arff"
    path.write_text(f"{header}@data\n{table.to_csv(header=False, index=False, na_rep='?')}")
    command = [require_program("java"), "-cp", jar, "weka.classifiers.trees.J48", *options.split()]
    command += ["-t", path, "-T", path, "-p", "0", "-distribution"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    expected = np.array(re.findall(r"([\d.]+),\*?([\d.]+),\*?([\d.]+)", printed), float)
    X, y = table.drop(columns="label"), table["label"]
    # Weka prints three decimals.
    assert tc.C45Classifier(**parameters).fit(X, y).predict_proba(X) == pytest.approx(expected, abs=5.01e-4)


def test_cuts_are_values_of_the_training_set():
    forest = tc.C45Classifier().fit(*load_iris(return_X_y=True)).to_model().forest
    assert forest.cut[~forest.is_leaf].tolist() == [0.6, 1.7, 4.9, 1.5]


def test_a_missing_value_is_shared_among_the_branches():
    X, y = repeated({("a", "yes"): 6, ("b", "no"): 3, ("c", "no"): 3, (None, "yes"): 2})
    tree = tc.C45Classifier(prune=False).fit(X, y)
    rows = pd.DataFrame({"c0": ["a", "b", None]})
    assert tree.predict_proba(rows)[:, 1] == pytest.approx([1, 0.5 / 3.5, 8 / 14])
    assert list(tree.apply(rows)) == [1, 2, 0]


def test_a_split_needs_two_branches_of_the_minimum_size():
    def leaves(counts):
        X, y = repeated({(f"v{label}", label): count for label, count in enumerate(counts)})
        return tc.C45Classifier(prune=False).fit(X, y).get_n_leaves()

    assert (leaves([20, 2, 1]), leaves([20, 1, 1])) == (3, 1)


def test_pruning_removes_a_split_that_barely_helps():
    X, y = repeated({("a", 0): 8, ("a", 1): 4, ("b", 0): 4, ("b", 1): 5})
    assert [tc.C45Classifier(prune=prune).fit(X, y).get_n_leaves() for prune in (False, True)] == [2, 1]


def test_forks_past_the_limit_keep_the_shares(monkeypatch):
    monkeypatch.setattr(multiway, "MAX_CASES", 0)
    X, y = repeated({**{(f"v{code:02}", code % 2): 20 + code for code in range(40)}, (None, 0): 4000})
    forest = tc.ID3Classifier().fit(X, y).to_model().forest
    weights = forest.weight[forest.is_leaf][forest.id[forest.is_leaf].argsort()]
    assert (weights == weights.round()).all()
    assert weights == pytest.approx((20 + np.arange(40)) * len(X) / X.c0.count(), abs=3)


def test_a_later_score_must_be_clearly_better():
    random = np.random.default_rng(0)
    runs = [random.normal(size=size).cumsum() for size in random.integers(1, 30, 200)]
    starts = np.cumsum([0, *map(len, runs)])[:-1]
    expected = []
    for run in runs:
        best = 0
        for place, score in enumerate(run):
            best = place if score > run[best] + 1 else best
        expected.append(best)
    assert list(first_best(np.concatenate(runs), starts, 1) - starts) == expected
