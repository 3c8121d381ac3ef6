"""`predict`: its answers, its formats, and how it ends when something stops it."""

import io
import signal
import subprocess
import sys
from pathlib import Path

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingRegressor

import treecompile as tc
from treecompile.cli import predict

COMMAND = [sys.executable, "-m", "treecompile"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")


@pytest.fixture
def frame(penguins):
    return pd.read_csv(penguins, dtype={"island": "category", "sex": "category"})


@pytest.fixture
def booster(run, frame):
    """Saved as model.txt."""
    X, y = frame.drop(columns="species"), frame["species"] == "Adelie"
    booster = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(X, y).booster_
    booster.save_model("model.txt")
    return booster


def table(text):
    return pd.read_csv(io.StringIO(text), engine="pyarrow", keep_default_na=False)


def saved_tree(column, labels):
    tc.DecisionTreeClassifier().fit(pd.DataFrame({"x": column}), labels).to_model().save("model.json")


@pytest.mark.parametrize("compiled", [False, True])
def test_batches_give_the_librarys_own_answers_in_order(run, booster, frame, monkeypatch, compiled):
    monkeypatch.setattr(predict, "BATCH_BYTES", 60_000)
    monkeypatch.setattr(predict, "_WORTH_COMPILING", 0 if compiled else np.inf)
    frame = frame.sample(4000, replace=True, random_state=0).assign(id=range(4000))
    frame[frame.columns[::-1]].rename(columns=lambda name: name.replace("_", " ").title()).to_csv(
        "data.csv", sep=";", decimal=",", index=False
    )
    got = table(run("predict", "model.txt", "data.csv", "--keep", "id", "--raw", "--leaves").out)
    X = frame.drop(columns=["species", "id"])
    assert_array_equal(got["Id"], frame["id"])
    assert_array_equal(got["raw"], booster.predict(X, raw_score=True))
    assert_array_equal(got.filter(like="leaf_"), booster.predict(X, pred_leaf=True))
    assert_allclose(got["prediction"], booster.predict(X), rtol=1e-15)


@pytest.mark.parametrize("labels", [["a", "A", 'b,"c"\n한'], [7, -1, 2**40], [False, True, True]])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_every_format_keeps_the_labels(run, labels, suffix):
    saved_tree([1, 2, 3], labels)
    run("predict", "model.json", "-", "--proba", "-o", f"out.{suffix}", stdin="x\n1\n2\n3\n")
    read = {"csv": pd.read_csv, "tsv": pd.read_table, "parquet": pd.read_parquet}
    got = read.get(suffix, lambda path: pd.read_json(path, lines=True))(f"out.{suffix}")
    assert got["prediction"].tolist() == labels
    assert_array_equal(got.iloc[:, 1:], np.array(labels)[:, None] == np.unique(labels))


def test_text_is_no_formula_in_a_spreadsheet(run):
    labels = ["=1+1", "'=1+1", "@A1", "-x", "-", "-1.5", "<=50K"]
    saved_tree(range(7), labels)
    data = "x,=id\n" + "".join(f"{at},+A{at}\n" for at in range(7))
    result = run("predict", "model.json", "-", "--keep", "=id", stdin=data)
    assert table(result.out)["prediction"].tolist() == ["'=1+1", "''=1+1", "'@A1", "'-x", *labels[4:]]
    assert table(result.out)["'=id"][0] == "'+A0"
    assert "--verbatim" in result.err
    assert table(run("predict", "model.json", "-", "--verbatim", stdin=data).out)["prediction"].tolist() == labels


def test_the_model_says_how_to_read_a_column(run):
    saved_tree(["007", "7", "NA", " é", None], list("abcde"))
    result = run("predict", "model.json", "-", stdin="n,x\n1,007\n1,7.0\n1,NA\n1,e\u0301\n1,N/A\n1,07\n")
    assert result.out.split()[1:6] == list("abcde")
    assert "not seen in 1 row: '07'" in result.err
    saved_tree([0, 1], ["no", "yes"])
    assert run("predict", "model.json", "-", stdin="x\nTrue\nFALSE\n").out.split()[1:] == ["yes", "no"]


def test_an_input_that_no_tree_tests_may_be_absent(run):
    X = pd.DataFrame({"x": [0, 1], "same": [5, 5], "word": ["a", "a"]})
    tc.DecisionTreeClassifier().fit(X, ["no", "yes"]).to_model().save("model.json")
    assert run("predict", "model.json", "-", stdin="x\n1\n0\n").out.split()[1:] == ["yes", "no"]


def test_unnamed_inputs_are_taken_by_position(run, error):
    source = GradientBoostingRegressor(n_estimators=2).fit([[0, 1], [1, 0], [2, 2]], [0, 1, 2])
    joblib.dump(source, "model.pkl")
    words = ["predict", "model.pkl", "-", "--allow-pickle"]
    expected = source.predict([[0, 1], [2, 2]])
    assert_array_equal(table(run(*words, "--no-header", stdin="0,1\n2,2\n").out)["prediction"], expected)
    assert_array_equal(table(run(*words, "--ignore", "y", stdin="a,y,b\n0,5,1\n2,5,2\n").out)["prediction"], expected)
    assert "--no-header" in error(*words, stdin="0,1\n2,2\n")
    assert "has 3 and the model has 2 inputs" in error(*words, stdin="a,y,b\n0,5,1\n")
    assert "line 3: column 'x1' has a missing value" in error(*words, stdin="a,b\n0,1\n2,\n")


def test_a_late_error_names_its_line_and_leaves_the_old_output(error, monkeypatch):
    monkeypatch.setattr(predict, "BATCH_BYTES", 40_000)
    saved_tree([0, 1], ["no", "yes"])
    Path("out.csv").write_text("old")
    message = error("predict", "model.json", "-", "-o", "out.csv", stdin="x\n" + "1.25\n" * 40_000 + "one\n")
    assert "line 40002: column 'x' holds 'one'" in message
    assert "no column 'x'" in error("predict", "model.json", "-", "-o", "out.csv", stdin="y\n1\n")
    assert sorted(path.name for path in Path().iterdir()) == ["model.json", "out.csv"]
    assert Path("out.csv").read_text() == "old"


def test_it_needs_neither_pandas_nor_arrow_nor_scikit_learn(booster, penguins):
    for package in ["pandas", "pyarrow", "polars", "sklearn", "lightgbm"]:
        # `python -m` looks in the current folder first.
        Path(f"{package}.py").write_text("raise ImportError")
    out = subprocess.check_output([*COMMAND, "predict", "model.txt", penguins, "--keep", "sex"])
    assert len(out.splitlines()) == 345


def test_help_imports_nothing_slow():
    imports = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "train", "--help"], capture_output=True)
    assert b"--label" in imports.stdout
    assert not {b"numpy", b"duckdb", b"jinja2"} & set(imports.stderr.split())


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing_behind(run, monkeypatch, number):
    saved_tree([0, 1], ["no", "yes"])
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    words = [*COMMAND, "predict", "model.json", "-", "-o", "out.csv"]
    # A shell's background job inherits an ignored SIGINT.
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE, **restore) as process:
        # Once the pipe has taken this much, the command is at work.
        process.stdin.write(b"x\n" + b"1\n" * 500_000)
        process.send_signal(number)
        assert (process.communicate()[1], process.returncode) == (b"", 128 + number)
    assert [path.name for path in Path().iterdir()] == ["model.json"]


@posix
def test_a_closed_pipe_is_quiet_and_a_full_disk_is_one_line(booster, penguins):
    words = [*COMMAND, "predict", "model.txt", penguins]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(words, stdout=full, stderr=subprocess.PIPE)
    assert (result.stderr, result.returncode) == (b"Error: No space left on device\n", 4)
    limited = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *COMMAND, "export", "model.txt", "--no-verify", "-o", "."]
    result = subprocess.run(limited, capture_output=True)
    assert (result.stderr, result.returncode) == (b"Error: .: File too large\n", 4)
    assert [path.name for path in Path().iterdir()] == ["model.txt"]


@posix
def test_a_signal_that_a_library_turns_into_an_error_prints_nothing():
    script = """
import signal
from treecompile.cli import app, main
def run(arguments):
    try:
        signal.raise_signal(signal.SIGTERM)
    except SystemExit:
        pass
    raise RuntimeError("Query interrupted")
app.run = run
main()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (result.stderr, result.returncode) == (b"", 143)
