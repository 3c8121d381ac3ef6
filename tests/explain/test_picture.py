import itertools
import json
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pytest
from sklearn.datasets import load_digits, make_moons
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc
from tests.explain.models import LABELS, NAMES, awkward_tree, weather
from tests.random_models import chain_model, random_model, random_rows
from tests.support import require_program
from treecompile.explain import colours
from treecompile.explain.spelling import printable

SVG = "{http://www.w3.org/2000/svg}"


def nodes(picture):
    """The texts and the rectangle of each node, read from the SVG."""
    groups = ElementTree.fromstring(picture.svg).iter(f"{SVG}g")
    return [([text.text for text in group.iter(f"{SVG}text")], group.find(f"{SVG}rect").attrib) for group in groups]


def test_a_node_shows_its_test_values_samples_and_impurity():
    tree = DecisionTreeClassifier(max_depth=2).fit(*make_moons(300, noise=0.25, random_state=42))
    shown = [texts for texts, _ in nodes(tc.plot_tree(tree, show_missing=False))]
    assert shown[0][1:] == ["class 0, 50%", "300 samples", "150 | 150", "impurity 0.5"]
    assert float(shown[0][0].removeprefix("x1 ≤ ")) == pytest.approx(tree.tree_.threshold[0], rel=5e-4)
    assert [texts[3] for texts in shown[3:]] == ["21 samples", "160 samples", "113 samples", "6 samples"]


def test_colour_follows_class_and_purity():
    fills = {texts[0]: box["fill"] for texts, box in nodes(tc.plot_tree(weather(), show_missing=False))}
    assert fills["yes"] == fills["overcast"] != fills["no"]
    assert sum(bytes.fromhex(fills["rainy"][1:])) > sum(bytes.fromhex(fills["overcast"][1:]))


def test_a_multiway_split_is_one_node():
    shown = [texts for texts, _ in nodes(tc.plot_tree(weather()))]
    assert [texts[0] for texts in shown] == ["outlook", "sunny", "overcast", "rainy", "yes", "no"]
    assert shown[3][:4] == ["rainy", "or unseen", "or missing", "play"]


def test_a_rows_path_is_marked():
    shown = nodes(tc.plot_tree(weather(), row=["sunny", 90]))
    assert [texts[0] for texts, box in shown if box["stroke"] == colours.ACCENT] == ["outlook", "sunny", "no"]


@pytest.mark.parametrize("seed", range(50))
def test_no_boxes_overlap_in_any_model(seed):
    model = random_model(seed)
    picture = tc.plot_tree(model, tree=-1, max_depth=9, row=random_rows(model, seed, 1))
    boxes = [[float(box[name]) for name in ("x", "y", "width", "height")] for _, box in nodes(picture)]
    assert len(boxes) == model.forest.sizes[-1]
    assert all(x >= 0 and x + w <= picture.scene.width and y + h <= picture.scene.height for x, y, w, h in boxes)
    for (x, y, w, h), (x2, y2, w2, h2) in itertools.combinations(boxes, 2):
        assert x + w < x2 or x2 + w2 < x or y + h < y2 or y2 + h2 < y


def test_a_large_tree_stops_at_a_readable_depth_and_says_what_is_left():
    tree = DecisionTreeClassifier(random_state=0).fit(*load_digits(return_X_y=True))
    assert len(nodes(tc.plot_tree(tree))) <= 40
    ends = [texts[-1].split() for texts, _ in nodes(tc.plot_tree(tree, max_depth=1))[1:]]
    assert sum(int(count) for _, count, _, _ in ends) == tree.get_n_leaves()
    assert len(nodes(tc.plot_tree(tree, max_depth=0))) == 1


def test_a_very_deep_tree_is_drawn_or_refused_with_the_depth_that_fits():
    assert len(tc.plot_tree(chain_model(1100), max_depth=1100).scene.boxes) == 2201
    with pytest.raises(ValueError, match="max_depth can be up to 2499"):
        tc.plot_tree(chain_model(3000), max_depth=3000)


def test_names_stay_whole_and_stay_text():
    text = "".join(line for texts, _ in nodes(tc.plot_tree(awkward_tree()[0])) for line in texts).replace(" ", "")
    assert all(printable(name).replace(" ", "") in text for name in [*NAMES, *LABELS])


def test_each_format_is_written(tmp_path):
    picture = tc.plot_tree(weather())
    for suffix in ("svg", "dot", "png", "pdf"):
        picture.save(tmp_path / f"tree.{suffix}")
    assert (tmp_path / "tree.svg").read_text("utf-8") == picture._repr_svg_()
    assert (tmp_path / "tree.dot").read_text("utf-8").count("->") == 5
    assert (tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")
    pixels = matplotlib.image.imread(tmp_path / "tree.png")
    for box in picture.scene.boxes:
        inside = pixels[round(2 * (box.y + box.height / 2)), round(2 * (box.x - box.width / 2 + 4)), :3]
        np.testing.assert_allclose(inside * 255, list(bytes.fromhex(box.fill[1:])), atol=1)
    with pytest.raises(ValueError, match=r"not as 'tree\.bmp'"):
        picture.save(tmp_path / "tree.bmp")


def test_only_png_and_plots_need_matplotlib(tmp_path):
    weather().save(tmp_path / "model.json")
    script = (
        "import sys; sys.modules['matplotlib'] = None; import treecompile as tc; m = 'model.json'\n"
        "tc.plot_tree(m).save('a.svg'); tc.html_report(m).save('a.html'); tc.rules(m).save('a.csv')\n"
        "tc.plot_tree(m).save('a.png')"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "TargetUnavailableError: this picture needs matplotlib: pip install 'treecompile[plot]'" in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", "a.svg", "a.html", "a.csv"}


@pytest.mark.system
def test_graphviz_draws_the_same_text():
    picture = tc.plot_tree(awkward_tree()[0], row=awkward_tree()[1][:1])
    drawn = subprocess.run(
        [require_program("dot"), "-Tjson"], input=picture.dot.encode(), capture_output=True, check=True
    )
    texts = [
        [step["text"] for step in node["_ldraw_"] if "text" in step] for node in json.loads(drawn.stdout)["objects"]
    ]
    assert texts == [[line.text for line in box.lines] for box in picture.scene.boxes]
