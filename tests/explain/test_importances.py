import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc
from tests.explain.models import penguins, weather


@pytest.mark.parametrize(
    "source",
    [DecisionTreeClassifier(), RandomForestClassifier(5), GradientBoostingClassifier(n_estimators=3)],
    ids=lambda source: type(source).__name__,
)
def test_they_match_scikit_learns(source):
    X, y = load_wine(return_X_y=True, as_frame=True)
    found = tc.feature_importances(source.set_params(random_state=0).fit(X, y))
    assert found == pytest.approx(dict(zip(X.columns, source.feature_importances_, strict=True)))
    assert list(found.values()) == sorted(found.values(), reverse=True)


@pytest.mark.parametrize(("kind", "theirs"), [("gain", "gain"), ("splits", "split")])
def test_they_match_lightgbms(kind, theirs):
    X, y = penguins()
    booster = pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=4, verbose=-1).fit(X, y).booster_
    expected = booster.feature_importance(theirs)
    # The model's text keeps six digits of each gain.
    expected = pytest.approx(dict(zip(X.columns, expected / expected.sum(), strict=True)), rel=1e-5)
    assert tc.feature_importances(booster, kind) == expected


def test_an_oblique_trees_do_not_depend_on_units():
    X, y = penguins()
    in_grams, in_other_units = (
        tc.ObliqueTreeClassifier(max_depth=2).fit(X.assign(body_mass_g=X["body_mass_g"] / unit), y)
        for unit in (1, 1024)
    )
    found = tc.feature_importances(in_grams)
    assert found["body_mass_g"] > 0.1 and found == pytest.approx(tc.feature_importances(in_other_units))
    assert [found.get(name, 0) for name in X] == pytest.approx(in_grams.feature_importances_)


def test_without_gains_each_split_counts_once():
    assert tc.feature_importances(weather()) == {"outlook": 0.5, "humidity": 0.5}
    with pytest.raises(ValueError, match="does not keep the gains"):
        tc.feature_importances(weather(), "gain")
    with pytest.raises(ValueError, match="not 'cover'"):
        tc.feature_importances(weather(), "cover")


def test_the_summary_says_what_the_model_is():
    assert tc.describe(weather()).splitlines()[1:5] == [
        "Chooses among 2 classes: stay, play",
        "1 tree, 4 leaves, depth 2",
        "Reads 2 of 2 inputs, by share of all splits:",
        "  outlook      50%  " + "#" * 30,
    ]
