import csv
import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc
from tests.explain.models import awkward_tree, penguins, stump, weather
from tests.random_models import chain_model, random_model, random_rows
from treecompile.lower import lower
from treecompile.model import Input, Missing
from treecompile.model import features as f
from treecompile.model.reference import feature_values


def holds(rule, row):
    """Reads a rule's text as a person would, with Python's help."""
    for clause in rule.split(" and "):
        test, *extras = clause.strip("()").split(" or ")
        name = next(word for word in test.split() if word in row)
        if pd.isna(row[name]):
            passes = "missing" in extras or test.endswith("is missing")
        elif isinstance(row[name], str):
            passes = (row[name] in re.findall(r"\w+", test)) != ("!=" in test or "not in" in test)
        else:
            passes = "any number" in test or (not test.endswith("is missing") and eval(test, {}, row))
        if not passes:
            return False
    return True


def encoded_tree():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(), ["island", "sex"]), remainder=numbers)
    return make_pipeline(columns, DecisionTreeClassifier(random_state=0))


def boosted(library):
    if library == "lightgbm":
        return pytest.importorskip(library).LGBMClassifier(n_estimators=2, min_data_per_group=5, verbose=-1)
    return pytest.importorskip(library).XGBClassifier(n_estimators=2, enable_categorical=True)


@pytest.mark.parametrize("kind", ["pipeline", "lightgbm", "xgboost"])
def test_each_row_meets_the_text_of_its_own_leaf_and_no_other(kind):
    X, y = penguins()
    source = (encoded_tree() if kind == "pipeline" else boosted(kind)).fit(X, y.factorize()[0])
    X, found = X[::3], list(tc.rules(source))
    if kind == "pipeline":
        leaves = source[-1].apply(source[:-1].transform(X))[:, None]
    else:
        leaves = source.predict(X, pred_leaf=True) if kind == "lightgbm" else source.apply(X)
    for row, reached in zip(X.to_dict("records"), leaves, strict=True):
        assert [(rule.tree, rule.leaf) for rule in found if holds(rule.text, row)] == list(enumerate(reached))


@pytest.mark.parametrize("seed", range(60))
def test_the_conditions_of_any_model_share_out_each_row_as_the_model_does(seed):
    model = random_model(seed, n_trees=2)
    rows, found = random_rows(model, seed, 12), list(tc.rules(model, tree=-1))
    leaves = model.apply(rows).reshape(len(rows), -1)[:, -1]
    for values, leaf in zip(feature_values(lower(model), rows).T, leaves, strict=True):
        shares = {rule.leaf: np.prod([one.share(values[one.feature]) for one in rule.conditions]) for rule in found}
        assert sum(shares.values()) == pytest.approx(1)
        assert shares[leaf] == 1 if leaf in shares else model.forest.has_forks
    json.dumps(tc.rules(model).table(), allow_nan=False)
    assert len(str(tc.rules(model)).splitlines()) > len(tc.rules(model)) == model.forest.is_leaf.sum()


def test_conditions_are_merged_and_come_with_support_and_purity():
    X, y = load_iris(return_X_y=True)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, np.array(["a", "b", "c"])[y])
    assert str(tc.rules(tree, show_missing=False)).splitlines() == [
        "leaf  samples  share  purity  predicts  rule",
        "   1       50    33%    100%  a         x3 <= 0.8",
        "   3       54    36%     91%  b         0.8 < x3 <= 1.75",
        "   4       46    31%     98%  c         x3 > 1.75",
    ]
    table = tc.rules(tree).table()
    assert table["purity"] == pytest.approx([1, 49 / 54, 45 / 46])
    assert table["exact_rule"][0] == f"x3 <= {float(tc.load(tree).forest.cut[0])!r}"


def test_categories_go_by_name_and_forks_by_share():
    assert tc.rules(weather()).table()["rule"] == [
        "outlook = sunny and humidity <= 75",
        "outlook = sunny and (humidity > 75 or missing)",
        "outlook = overcast",
        "(outlook = rainy or unseen or missing)",
    ]
    assert tc.rules(weather(Missing.BOTH)).table()["rule"][2] == "(outlook = overcast or 29% of missing)"


@pytest.mark.parametrize(
    ("features", "cut", "sets", "left"),
    [
        ([f.Scale(0, "+", -10.0), f.Scale(2, "/", 4.0)], 0.5, {}, "a <= 12"),
        ([f.Scale(0, "*", 2.0), f.Linear((2, 0), (1.5, -1.0), -4.0)], 1, {}, "2 * a - 4 <= 1"),
        ([f.Band(0, -1e-35, 1e-35, np.nan)], 5, {}, "a (0 as missing) <= 5"),
        ([f.Truncate(0, 9)], 0, {0: [2, 5]}, "a in {2, 5}"),
        ([f.Bucket(0, np.array([1.0, 2, 3, 4]))], 0, {0: [1, 2]}, "(1 < a <= 3)"),
        ([f.Truncate(0, 3), f.Cross((1, 2), (1, 3), np.array([1, 7, 9]))], 0, {0: [1]}, "(b, a) = ('x, y', 2)"),
        ([f.Lookup(1, np.array([1.0, 0, 0]), 0), f.Linear((0, 2), (1.0, 2.0), 0)], 1, {}, "1 * a + 2 * [b = w] <= 1"),
    ],
)
def test_derived_features_are_told_in_the_users_columns(features, cut, sets, left):
    inputs = Input("a", allows_missing=False), Input("b", ("w", "x, y"))
    assert next(iter(tc.rules(stump(cut, inputs, features, len(features) + 1, sets=sets)))).text == left


def test_a_long_combination_gets_a_name_and_its_formula_is_given_once():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    source = make_pipeline(PCA(2), DecisionTreeClassifier(max_depth=1)).fit(X, y)
    _, first, _, _, note = str(tc.rules(source)).splitlines()
    name, formula = note.split(" = ")
    assert name == "mix(worst area, mean area, ...)" and name in first
    weights = [float(weight.replace(" ", "")) for weight in re.findall(r"(-? ?[\d.e-]+) \*", formula)]
    assert weights == pytest.approx(source[0].components_[0], rel=1e-5)


def test_a_value_that_no_node_lists_is_not_called_unseen():
    model = stump(0, features=[f.Truncate(0, 1)], feature=1, sets={0: [0]})
    assert tc.rules(model).table()["rule"] == ["a = 0", "a != 0"]
    assert tc.explain_row(model, [7]).path[0].reason == "a is 7, which is not 0"


def test_a_model_without_statistics_shows_none():
    assert str(tc.rules(stump(2))).splitlines() == [
        "leaf  predicts  rule",
        "   1  1         a <= 2",
        "   2  3         a > 2",
    ]
    assert tc.rules(stump(2)).table()["support"] == [None, None]


def test_a_very_deep_tree_keeps_short_rules():
    found = tc.rules(chain_model(3000))
    assert max(len(rule.conditions) for rule in found) == 2
    assert repr(found).endswith("... and 2,941 more rules")


def test_files_keep_awkward_names(tmp_path):
    found = tc.rules(awkward_tree()[0])
    found.save(tmp_path / "rules.csv")
    found.save(tmp_path / "rules.txt")
    with (tmp_path / "rules.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["prediction"], row["rule"]) for row in csv.DictReader(file)] == [
            (rule.prediction, rule.text) for rule in found
        ]
    assert len((tmp_path / "rules.txt").read_text("utf-8").splitlines()) == len(found) + 1
    assert "</script>" in str(found) and "</script>" not in found.html()


def test_a_spreadsheet_cannot_take_a_rule_for_a_formula(tmp_path):
    tc.rules(stump(2, [Input("=A1", allows_missing=False)])).save(tmp_path / "rules.csv")
    assert pd.read_csv(tmp_path / "rules.csv")["rule"].tolist() == ["'=A1 <= 2", "'=A1 > 2"]


def test_a_tree_that_does_not_exist_is_named():
    with pytest.raises(ValueError, match="from 0 to 0, not 3"):
        tc.rules(weather(), tree=3)
