import io
import warnings

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treecompile as tc
from tests.explain.models import awkward_tree, stump, weather
from tests.random_models import random_model, random_rows
from tests.support import require

X, y = make_moons(150, noise=0.25, random_state=0)


@pytest.fixture
def ax():
    return Figure().subplots()


def cells(ax):
    """The middle and the colour or value of each cell of the regions."""
    corners = np.asarray(ax.collections[0].get_coordinates())
    middles = ((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2)
    return middles, np.asarray(ax.collections[0].get_array()).reshape(len(middles), -1)


@pytest.mark.parametrize("steps", [[], [PCA()]], ids=["plain", "rotated"])
def test_regions_have_the_colour_of_the_predicted_class(ax, steps):
    source = make_pipeline(*steps, DecisionTreeClassifier(max_depth=4, random_state=0)).fit(X, y)
    middles, shades = cells(tc.plot_regions(source, X, y, ax=ax))
    is_orange = shades[:, 0] > shades[:, 2]
    np.testing.assert_array_equal(is_orange, source.predict(middles))
    dots = ax.collections[1]
    np.testing.assert_array_equal(dots.get_offsets(), X)
    np.testing.assert_array_equal(dots.get_facecolors()[:, 0] > dots.get_facecolors()[:, 2], y)


def test_other_inputs_are_held_at_their_median(ax):
    wide = np.column_stack([X, np.arange(150.0)[::-1]])[:149]
    source = DecisionTreeRegressor(max_depth=5, random_state=0).fit(wide, wide[:, 0] * wide[:, 2] + 40 * wide[:, 1])
    middles, values = cells(tc.plot_regions(source, wide, features=["x1", 0], ax=ax))
    np.testing.assert_array_equal(values.ravel(), source.predict(np.insert(middles[:, ::-1], 2, 75, axis=1)))


def test_a_categorical_axis_is_named(ax):
    tc.plot_regions(weather(), [["sunny", 70], ["rainy", 90]], ["play", "stay"], ax=ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["sunny", "overcast", "rainy"]


def test_steps_fall_exactly_on_the_cuts(ax):
    source = DecisionTreeRegressor(max_depth=3).fit(X[:, :1], X[:, 1])
    values, edges, _ = tc.plot_steps(source, X[:, :1], X[:, 1], ax=ax).patches[0].get_data()
    np.testing.assert_allclose(edges[1:-1], np.sort(source.tree_.threshold[source.tree_.feature == 0]), rtol=1e-6)
    np.testing.assert_array_equal(values, source.predict(edges[1:, None] - 1e-5))


def test_importance_bars_are_the_largest_shares(ax):
    source = DecisionTreeClassifier(random_state=0).fit(*load_breast_cancer(return_X_y=True))
    widths = [bar.get_width() for bar in tc.plot_importances(source, top=5, ax=ax).patches]
    assert widths == pytest.approx(sorted(source.feature_importances_, reverse=True)[:5])


def test_validation_curves_are_cross_validated_scores(ax):
    tree, folds = DecisionTreeClassifier(random_state=0), StratifiedKFold(3)
    training, validation, _ = tc.plot_validation(tree, X, y, "max_depth", [1, 3, None], cv=folds, ax=ax).lines
    expected = cross_validate(tree.set_params(max_depth=3), X, y, cv=folds, return_train_score=True)
    assert training.get_ydata()[1] == expected["train_score"].mean()
    assert validation.get_ydata()[1] == expected["test_score"].mean()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "3", "None"]


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, tc.DecisionTreeClassifier])
def test_pruning_tries_each_tree_of_the_path_and_names_the_best(ax, kind):
    training, _, best = tc.plot_pruning(kind(random_state=0), X, y, cv=3, ax=ax).lines
    sizes = [kind(ccp_alpha=alpha, random_state=0).fit(X, y).get_n_leaves() for alpha in training.get_xdata()]
    assert sizes == sorted(set(sizes), reverse=True) and len(sizes) > 4
    assert best.get_label().endswith(f"({sizes[training.get_xdata().tolist().index(best.get_xdata()[0])]} leaves)")


@pytest.mark.parametrize("seed", range(24))
def test_any_model_can_be_plotted(ax, seed):
    model = random_model(seed, n_trees=1, depth=3)
    rows = random_rows(model, seed, 20)
    plot = tc.plot_regions if model.n_inputs > 1 and seed % 2 else tc.plot_steps
    assert plot(model, rows, model.predict(rows), ax=ax).get_xlabel()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax: tc.plot_regions(stump(0), [[1]], ax=ax), "use plot_steps"),
        (lambda ax: tc.plot_steps(stump(0), [[1]], feature="b", ax=ax), "no input 'b'"),
        (lambda ax: tc.plot_steps(stump(0), [[1]], [1, 2], ax=ax), "1 rows, but y has 2"),
        (lambda ax: tc.plot_regions(weather(), [["sunny", 1]], features=[1, 1], ax=ax), "2 different inputs"),
        (lambda ax: tc.plot_pruning(PCA(), X, y, ax=ax), "PCA has no cost-complexity pruning path"),
    ],
)
def test_bad_input_is_named(ax, draw, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw(ax)


@pytest.mark.system
def test_every_script_finds_a_font(tmp_path):
    require(any("CJK" in font.name for font in font_manager.fontManager.ttflist), "the Noto CJK fonts")
    source, table, labels = awkward_tree()
    figure = Figure()
    first, second, third = figure.subplots(3)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        tc.plot_regions(source, table, labels, [0, 2], ax=first)
        tc.plot_importances(source, ax=second)
        tc.plot_tree(source, max_depth=2, ax=third)
        figure.savefig(io.BytesIO())
    assert len(first.get_legend().get_texts()) == 3
