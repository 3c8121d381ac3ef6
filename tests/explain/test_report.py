import re

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier

import treecompile as tc
from tests.explain.models import LABELS, NAMES, awkward_tree, stump, weather
from tests.random_models import chain_model, random_model, random_rows
from tests.support import require_module, require_program
from treecompile.explain.spelling import printable
from treecompile.model import Input, Missing, Rows
from treecompile.model.features import Linear

FLAGS = ["gpu", "quic", "background-networking", "component-update", "sync"]

# Sets the form as typing would, and returns the ids of the leaves that the page then names.
ENTER = """row => {
    for (const field of document.querySelectorAll("form [name]")) field.value = row[field.name] ?? "";
    document.querySelector("form").dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("#answer p")].map(ending => Number(ending.dataset.id));
}"""


@pytest.fixture(scope="module")
def browser():
    program = require_program("chromium")
    require_module("playwright")
    with require_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[f"--disable-{flag}" for flag in FLAGS])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from a file, and afterwards fails if it raised an error or asked for anything else."""
    page, faults = browser.new_page(offline=True), []
    page.set_default_timeout(180_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))

    def show(html):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert not faults


def test_the_page_is_one_stable_file(tmp_path):
    tc.html_report(weather(), title="Play <today>").save(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert html == tc.html_report(weather(), title="Play <today>").html
    assert "<h1>Play &lt;today&gt;</h1>" in html and "No check was run" in html
    assert not re.search(r"\b(src|href)=|url\(|@import", html)


def test_a_large_model_gives_a_small_page_that_says_what_it_leaves_out():
    forest = RandomForestClassifier(30, max_depth=4, random_state=0).fit(*load_digits(return_X_y=True))
    assert "the first 3 of 30 trees" in tc.html_report(forest, max_trees=3).html
    html = tc.html_report(chain_model(3000)).html
    assert len(html) < 300_000 and "and 2,801 more rules" in html


@pytest.mark.system
def test_typing_a_row_marks_its_path_everywhere(show):
    page = show(tc.html_report(weather(), check=tc.verify(weather(), targets="python")).html)
    assert page.inner_text(".badge") == "passed" and "python" in page.inner_text("#check")
    assert page.locator("#importances tr").count() == 2 and page.locator("#rules tbody tr").count() == 4
    page.get_by_text("Collapse all").click()
    page.get_by_label("outlook").select_option(label="sunny")
    page.get_by_label("humidity").fill("75")
    assert page.locator(".row.on-path:visible .test").all_inner_texts() == [
        "All rows",
        "outlook = sunny",
        "humidity ≤ 75",
    ]
    assert page.locator("g.on-path").count() == 3
    assert page.get_attribute("tr.on-path", "data-leaf") == "2"
    assert page.inner_text("#answer b") == "play"
    page.get_by_label("humidity").fill("75.001")
    assert page.inner_text("#answer b") == "stay"
    page.get_by_text("Clear").click()
    page.wait_for_selector(".on-path", state="detached")


@pytest.mark.system
def test_branches_fold_and_unfold(show):
    page = show(tc.html_report(weather()).html)
    counts = []
    for text in ("outlook = sunny", "Collapse all", "Expand all"):
        page.locator("summary, button").filter(has_text=text).click()
        counts.append(page.locator(".row:visible").count())
    assert counts == [4, 1, 6]


@pytest.mark.system
def test_a_fork_lists_each_leaf_with_its_share(show):
    page = show(tc.html_report(weather(Missing.BOTH)).html)
    assert sorted(page.evaluate(ENTER, [None, 90])) == [3, 4, 5]
    assert "29% of the row" in page.inner_text("#answer")


@pytest.mark.system
def test_a_value_that_the_model_needs_is_asked_for(show):
    inputs = Input("a", allows_missing=False), Input("b")
    page = show(tc.html_report(stump(0, inputs, [Linear((0, 1), (1.0, 1.0), 0.0)], 2)).html)
    page.get_by_label("b", exact=True).fill("1")
    assert page.inner_text("#answer").startswith("a needs a value") and not page.locator(".on-path").count()


@pytest.mark.system
def test_the_page_reaches_the_leaves_that_any_model_does(show):
    compared = 0
    for seed in range(30):
        model = random_model(seed, forks=False, n_trees=2, depth=5)
        page = show(tc.html_report(model).html)
        page.select_option("#which", index=1)
        # Nobody can type an infinity.
        rows = Rows.encoded(model.schema, random_rows(model, seed, 25).matrix().clip(-1e300, 1e300))
        values = np.stack([column.feature_values(rows.column(at)) for at, column in enumerate(model.inputs)], axis=1)
        typed = np.where(np.isnan(values), None, values).tolist()
        for endings, leaf in zip(page.evaluate(f"rows => rows.map({ENTER})", typed), model.apply(rows), strict=True):
            assert endings in ([leaf[1]], [])
            compared += len(endings)
    assert compared > 650


@pytest.mark.system
def test_names_stay_text_and_inside_their_boxes(show):
    page = show(tc.html_report(awkward_tree()[0]).html)
    assert page.locator("label span").all_inner_texts() == [*map(printable, NAMES)]
    assert all(label in page.inner_text("header") and label in page.inner_text("#outline") for label in LABELS)
    assert page.evaluate("""() => [...document.querySelectorAll("svg g")].every(node =>
        [...node.querySelectorAll("text")].every(text =>
            text.getBBox().width < node.querySelector(".box").getBBox().width))""")
    for width in (1280, 380):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.system
def test_it_works_inside_a_notebook(show):
    frame = show('<meta charset="utf-8">' + tc.html_report(weather())._repr_html_()).frame_locator("iframe")
    frame.get_by_label("outlook").select_option(label="overcast")
    assert frame.locator("#answer b").inner_text() == "play"
