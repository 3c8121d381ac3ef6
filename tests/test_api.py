import sqlite3

import pytest
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc

TREE = DecisionTreeClassifier().fit([[0], [1]], ["no", "yes"])


def test_export_takes_the_options_of_compile():
    options = {"target": "sql", "connection": sqlite3.connect(":memory:"), "threads": 1}
    assert tc.compile(TREE, **options).predict([[1]]).tolist() == ["yes"]
    assert tc.export(TREE, **options).files == tc.export(TREE, "sql", dialect="sqlite").files


def test_an_option_of_another_target_is_named_beside_the_right_ones():
    with pytest.raises(TypeError, match="no option 'layout' for the target 'sql'; it has dialect, connection"):
        tc.compile(TREE, "sql", layout="table")


def test_a_predictor_knows_its_classes_and_is_a_source_itself():
    predictor = tc.compile(TREE, "python")
    assert predictor.classes_.tolist() == ["no", "yes"]
    assert tc.export(predictor).files == tc.export(TREE).files
