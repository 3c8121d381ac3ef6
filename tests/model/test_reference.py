import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.random_models import chain_model, random_model, random_rows
from treecompile.model import Forest, Input, InvalidModelError, Missing, Model, Schema, Scoring, Tree
from treecompile.model.reference import feature_values


def plain_walk(model, x, node):
    """The id and the value that one row gets from one tree, by the IR's definition."""
    forest = model.forest
    if forest.is_leaf[node]:
        formula = -1 if forest.formula is None else forest.formula[node]
        computed = formula >= 0 and not any(math.isnan(x[source]) for source in model.definitions[formula].sources)
        return forest.id[node], x[formula, None] if computed else forest.value[node]
    value = x[forest.feature[node]]
    if not math.isnan(value):
        left = value <= forest.cut[node] if forest.set[node] < 0 else value in forest.sets[forest.set[node]]
    elif forest.missing[node] == Missing.BOTH:
        share = forest.left_share[node]
        (_, left), (_, right) = plain_walk(model, x, forest.left[node]), plain_walk(model, x, forest.right[node])
        return forest.id[node], share * left + (1 - share) * right
    else:
        left = forest.missing[node] == Missing.LEFT
    return plain_walk(model, x, forest.left[node] if left else forest.right[node])


def test_the_reference_equals_a_plain_walk():
    for seed in range(150):
        model = random_model(seed)
        model = replace(model, scoring=Scoring(model.scoring.start, model.scoring.dtype))
        rows = random_rows(model, seed, 15)
        leaves, raw = model.apply(rows).reshape(15, -1), model.predict_raw(rows).reshape(15, -1)
        for row, x in enumerate(feature_values(model, rows).T):
            totals = np.array(model.scoring.start, model.scoring.dtype)
            for tree, (root, output) in enumerate(zip(model.forest.root, model.forest.output, strict=True)):
                leaf, value = plain_walk(model, x, root)
                totals[output : output + len(value)] += value.astype(totals.dtype)
                assert leaves[row, tree] == leaf, seed
            np.testing.assert_array_equal(raw[row], totals, err_msg=f"seed {seed}")


def test_a_model_that_has_predicted_can_be_pickled():
    model = random_model(2)
    rows = random_rows(model, 2)
    expected = model.predict(rows)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(rows), expected)


def test_depth_needs_no_recursion():
    assert chain_model(5000).apply([[1e9, -1e9]]).tolist() == [10_000]


def test_no_rows_give_no_answers():
    model = random_model(1, categories=False)
    assert len(model.predict(np.empty((0, model.n_inputs)))) == 0


@pytest.mark.parametrize(
    ("left", "right", "feature", "message"),
    [
        ([1, 2, -1], [2, 1, -1], 0, "several parents"),
        ([1, -1, -1], [1, -1, -1], 0, "several parents"),
        ([1, -1, -1], [9, -1, -1], 0, "outside its tree"),
        ([1, -1, -1], [2, -1], 0, "one entry for each node"),
        ([1, -1, -1], [2, -1, -1], 4, "feature that does not exist"),
    ],
)
def test_what_is_no_tree_is_refused(left, right, feature, message):
    with pytest.raises(InvalidModelError, match=message):
        Model(Schema((Input("x"),)), Forest.of([Tree(left, right, feature, 0.0, 0, [0, 1, 2])]), Scoring((0.0,)))
