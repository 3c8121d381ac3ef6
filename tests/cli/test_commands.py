"""Each command as a user runs it."""

import json
import re
import runpy
import sqlite3
from pathlib import Path
from typing import get_args

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc
from tests.support import require_program
from treecompile.backends import python
from treecompile.backends.c.devices import DEVICES
from treecompile.backends.c.program import INPUT_TYPES
from treecompile.backends.sql import DIALECTS
from treecompile.cli.options import Algorithm


@pytest.fixture
def frame(penguins):
    return pd.read_csv(penguins)


@pytest.fixture
def model(run, frame):
    """A small tree, saved as model.json."""
    model = tc.DecisionTreeClassifier(max_depth=3).fit(frame.drop(columns="species"), frame["species"]).to_model()
    model.save("model.json")
    return model


def test_the_main_job_writes_code_that_predicts_the_labels(run, penguins, frame):
    out = run("train", penguins, "--label", "species", "--to", "c,python,sql", "-o", "build").out
    for expected in ["classification (3 classes)", "11 (NA)", "Held out (68)", "Verified"]:
        assert expected in out
    assert {path.name for path in Path("build").iterdir()} == {
        f"model.{end}" for end in ["json", "h", "c", "py", "sql"]
    }
    predict = runpy.run_path("build/model.py")["predict"]
    assert [predict(row) for row in frame.to_dict("records")] == frame["species"].tolist()


def test_training_scores_are_those_of_the_same_estimator_in_python(run, penguins, frame):
    words = ["-l", "body_mass_g", "--max-depth", 3, "-p", "criterion=absolute_error", "--ignore", "year,island"]
    result = run("train", penguins, *words, "--weight", "bill_depth_mm", "--missing", "NA", status=2)
    assert "line 5: the weight" in result.err
    frame = frame.dropna(subset="body_mass_g")
    frame.to_csv("data.csv", index=False)
    result = run("train", "data.csv", *words, "--weight", "bill_depth_mm", "--holdout", 0, "--json").json
    X, y, weight = (
        frame[["species", "bill_length_mm", "flipper_length_mm", "sex"]],
        frame["body_mass_g"],
        frame["bill_depth_mm"],
    )
    expected = tc.DecisionTreeRegressor(max_depth=3, criterion="absolute_error", random_state=0).fit(X, y, weight)
    assert result["task"] == "regress"
    assert result["scores"]["training"]["r2"] == pytest.approx(expected.score(X, y, weight), abs=1e-12)
    assert result["files"] == []


@pytest.mark.parametrize("algorithm", ["tree", "oblique"])
def test_the_order_of_the_columns_changes_only_the_order_of_the_inputs(run, frame, algorithm):
    models = []
    for columns in (frame.columns, frame.columns[::-1]):
        frame[columns].to_csv("data.csv", index=False)
        run("train", "data.csv", "-l", "sex", "-a", algorithm, "--max-depth", 6, "--holdout", 0, "-o", ".")
        models.append(tc.load("model.json"))
        assert models[-1].schema.names == [name for name in columns if name != "sex"]
    mixed = frame.apply(np.random.default_rng(0).permutation)
    assert_array_equal(models[0].apply(mixed), models[1].apply(mixed))
    assert (models[0].predict(frame) == frame["sex"]).mean() > 0.85


def test_held_out_rows_are_not_learned_and_tuning_prefers_the_smaller_tree(run):
    generator = np.random.default_rng(0)
    x = generator.random((400, 3))
    pd.DataFrame(x, columns=list("abc")).assign(y=(x[:, 0] > 0.5) ^ (generator.random(400) < 0.2)).to_csv("noisy.csv")
    result = run("train", "noisy.csv", "-l", "y", "--json")
    assert result.json["scores"]["training"]["accuracy"] == 1
    assert result.json["scores"]["held_out"]["accuracy"] < 0.85
    tuned = run("train", "noisy.csv", "-l", "y", "--search", "max_depth=none,1", "--json").json
    assert tuned["parameters"]["max_depth"] == 1
    assert [trial["parameters"]["max_depth"] for trial in tuned["tuning"]] == [1, None]


@pytest.mark.parametrize("algorithm", get_args(Algorithm))
def test_every_algorithm_trains_and_tunes(run, penguins, algorithm):
    few = ["--trees", 2] if algorithm in ("forest", "extra-trees", "boosting") else []
    columns = ["--features", "island,flipper_length_mm"]
    result = run(
        "train", penguins, "-l", "species", "-a", algorithm, *few, *columns, "--tune", "--folds", 2, "--json"
    ).json
    assert result["scores"]["held_out"]["accuracy"] > 0.7


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-l specie", "Did you mean 'species'"),
        ("", "Missing option '--label'"),
        ("-l species -p max_dept=3", "Did you mean max_depth"),
        ("-l species -p criterion=best", "'criterion' parameter"),
        ("-l species --trees 5", "--trees does not apply"),
        ("-l body_mass_g -a c45", "only classifies"),
        ("-l species --task regress", "line 2: column 'species' holds 'Adelie'"),
        ("-l species --to rust", "not 'rust'"),
        ("-l species --to c --dialect sqlite", "sql target"),
        ("-l species --to c --name my-model", "name must be"),
        ("-l species --device z80", "device must be one of"),
        ("-l species --encoding klingon", "no known text encoding"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(error, penguins, words, message):
    assert message in error("train", penguins, *words.split())
    assert not list(Path().iterdir())


def test_export_takes_each_targets_options(run, model, frame):
    words = [
        "--dialect",
        "sqlite",
        "--table",
        "birds",
        "--keys",
        "id",
        "--where",
        "id < 5",
        "--package",
        "--name",
        "tux",
    ]
    result = run("export", "model.json", *words, "--contributions", "--json").json
    assert result["verification"]["ok"]
    assert result["contributions_verification"]["ok"]
    assert {"build/tux/pyproject.toml", "build/tux_contributions.sql"} < set(result["files"])
    database = sqlite3.connect(":memory:")
    frame.to_sql("birds", database, index_label="id")
    assert database.execute(Path("build/tux.sql").read_text()).fetchall() == [*enumerate(model.predict(frame[:5]))]


def test_a_mismatch_fails_and_writes_nothing(run, model, monkeypatch, penguins):
    sound = python.engine.module_text
    monkeypatch.setattr(
        python.engine, "module_text", lambda *given: sound(*given).replace("206.5", "207.5").replace("206.50", "207.50")
    )
    assert "MISMATCH" in run("export", "model.json", "--to", "python", status=1).out
    assert not Path("build").exists()
    assert not run("verify", "model.json", penguins, "--to", "python", "--json", status=1).json["ok"]


def test_a_target_that_cannot_run_here_is_said_to_be_unchecked(run, model):
    result = run("export", "model.json", "--dialect", "snowflake")
    assert "NOT VERIFIED" in result.out
    assert "sql (snowflake) cannot be run here" in result.err
    assert Path("build/model.sql").exists()
    run("verify", "model.json", "--dialect", "snowflake", status=3)


def test_a_pickle_opens_only_with_the_flag(run, error, frame):
    class Marker:
        def __reduce__(self):
            return Path.touch, (Path("opened"),)

    joblib.dump(Marker(), "marker.joblib", compress=3)
    assert re.search("runs any code.*--allow-pickle", error("show", "marker.joblib"))
    assert not Path("opened").exists()
    joblib.dump(
        DecisionTreeClassifier(max_depth=2).fit(frame[["year", "body_mass_g"]].values, frame["species"]), "tree.pkl"
    )
    result = run("verify", "tree.pkl", "--allow-pickle", "--feature-names", "year,mass", "--to", "python", "--json")
    assert "scikit-learn" in result.json["against"]


def test_a_skops_file_opens_unless_it_holds_unknown_types(run, error, frame):
    tree = DecisionTreeClassifier(max_depth=2).fit(frame[["year"]], frame["species"])
    skops.io.dump(tree, "tree.skops")
    assert run("show", "tree.skops", "--json").json["classes"] == tree.classes_.tolist()
    skops.io.dump(make_pipeline(FunctionTransformer(json.dumps), tree), "other.skops")
    assert re.search("json.dumps.*--allow-pickle", error("show", "other.skops"))


def test_no_output_replaces_an_input(error, model, penguins):
    Path("data.csv").write_bytes(penguins.read_bytes())
    Path("link.csv").symlink_to("data.csv")
    Path("model.py").write_bytes(Path("model.json").read_bytes())
    for words in [
        "predict model.json data.csv -o link.csv",
        "show model.json data.csv -o data.csv",
        "export model.py --to python -o .",
        "train model.json -l species -o .",
    ]:
        assert "is an input" in error(*words.split())
    assert Path("data.csv").read_bytes() == penguins.read_bytes()
    assert "is a file" in error("train", "data.csv", "-l", "species", "-o", "model.py/out")


def test_show_prints_rules_and_rows_and_writes_pages(run, error, model, penguins):
    assert str(tc.rules(model)).strip() in run("show", "model.json").out
    assert "Gentoo" in run("show", "model.json", penguins, "--row", 200).out
    assert "344 rows" in error("show", "model.json", penguins, "--row", 345)
    for name, start in [
        ("tree.svg", "<svg"),
        ("tree.dot", "digraph"),
        ("rules.csv", "leaf"),
        ("report.html", "Verified"),
    ]:
        run("show", "model.json", "-o", name)
        assert start in Path(name).read_text(encoding="utf-8")


def test_names_are_never_markup_or_control_codes_in_the_terminal(run):
    label, column = "\x1b[31m[/red]:smile:", "[bold]x\x1b]0;title\x07"
    Path("data.csv").write_text(f"y,{column}\n" + f"{label},1\nplain,2\n" * 5)
    for result in [run("train", "data.csv", "-l", "y", "-o", "."), run("show", "model.json")]:
        assert "[/red]:smile:" in result.out
        assert "[bold]x" in result.out
        assert not re.search("[\x1b\x07]", result.out + result.err)


def test_bench_times_every_target(run, model):
    results = run("bench", "model.json", "--rows", 200, "--seconds", 0, "--json").json["results"]
    assert [each["target"].split()[0] for each in results] == ["NumPy", "c", "python", "sql", "sql"]
    assert all(each["batch_rows"] in (100, 200) for each in results)


def test_help_lists_what_the_targets_take(run):
    words = set(re.findall(r"[\w-]+", run("export", "--help").out))
    assert {*DEVICES, *INPUT_TYPES, *DIALECTS} - {"mariadb"} <= words


@pytest.mark.system
def test_a_model_fitted_to_a_budget_measures_within_it(run, error, penguins):
    require_program("qemu-system-arm")
    result = run(
        "budget", penguins, "-l", "species", "--flash", 300, "--bundle", "cmake", "--plot", "a.png", "--json"
    ).json
    assert result["verification"]["ok"]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    flash = {each["layout"]: each["flash"] for each in run("size", "build/model.json", "--json").json}
    assert flash[result["best"]["layout"]] == result["best"]["flash"] <= 300
    assert "Mean instructions" in run("size", "build/model.json", penguins).out
    Path("weighed.csv").write_text("x,y,w\n" + "1,a,1\n1,a,1\n1,b,9\n" * 8)
    assert (
        run("budget", "weighed.csv", "-l", "y", "--weight", "w", "--flash", 300, "--json").json["best"]["score"] > 0.8
    )
    assert "smallest" in error("budget", penguins, "-l", "species", "--flash", 8)
