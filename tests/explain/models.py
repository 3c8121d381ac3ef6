"""Small models for the tests of explanations."""

import functools

import numpy as np
import pandas as pd

from tests.support import ROOT
from treecompile.model import Decision, Forest, Input, Missing, Model, Schema, Scoring, Tree

NAMES = ["부리의 길이 (밀리미터 단위로 측정한 긴 이름)", "W" * 60, "</script><b>&amp; $x^$", 'a"b\\n\n\0{{ x }}']
LABELS = ["阿德利企鹅", "Папуанский пингвин (Pygoscelis papua)", "_<!-- $1 $2"]


@functools.cache
def penguins():
    table = pd.read_csv(ROOT / "examples" / "penguins.csv", dtype={"island": "category", "sex": "category"})
    return table.drop(columns="species"), table["species"]


@functools.cache
def awkward_tree():
    """A fitted tree with long, foreign and dangerous names, and its data."""
    from sklearn.datasets import load_iris
    from sklearn.tree import DecisionTreeClassifier

    X, y = load_iris(return_X_y=True)
    X, y = pd.DataFrame(X, columns=NAMES), np.array(LABELS)[y]
    return DecisionTreeClassifier(max_features=1, max_depth=4, random_state=2).fit(X, y), X, y


def weather(missing=Missing.RIGHT):
    """Outlook splits three ways, as a chain with the id 0. Humidity then splits the sunny days."""
    tree = Tree(
        left=[1, 3, 5, -1, -1, -1, -1],
        right=[2, 4, 6, -1, -1, -1, -1],
        feature=[0, 1, 0, -1, -1, -1, -1],
        cut=[0, 75, 0, 0, 0, 0, 0],
        sets={0: [0], 2: [1]},
        missing=missing,
        left_share=[5 / 14, 2 / 5, 4 / 9, 0, 0, 0, 0],
        value=[[5 / 14, 9 / 14], [0.6, 0.4], [2 / 9, 7 / 9], [0, 1], [1, 0], [0, 1], [0.4, 0.6]],
        weight=[14, 5, 9, 2, 3, 4, 5],
        id=[0, 1, 0, 2, 3, 4, 5],
    )
    inputs = Input("outlook", ("sunny", "overcast", "rainy")), Input("humidity")
    scoring = Scoring((0.0, 0.0), proba=(), decision=Decision((np.array(["stay", "play"]),)))
    return Model(Schema(inputs), Forest.of([tree]), scoring)


def stump(cut, inputs=None, features=(), feature=0, **fields):
    """One split, with no training statistics."""
    tree = Tree([1, -1, -1], [2, -1, -1], feature, cut, Missing.RIGHT, [np.nan, 1, 3], **fields)
    inputs = inputs or (Input("a", allows_missing=False),)
    return Model(Schema(tuple(inputs)), Forest.of([tree]), Scoring((0.0,)), tuple(features))
