"""Runs each example in an empty folder, and checks that it shows what it sets out to show."""

import re
import runpy
import subprocess
import sys

import matplotlib.pyplot as plt
import pytest

from tests.support import ROOT, require_module

SCRIPTS = sorted(path.name for path in (ROOT / "examples").glob("*.py"))
# These start processes that import the script again, and need a package beyond the `test` extra.
CLUSTERS = {"dask_scoring.py": "distributed"}


def figures(pattern, output):
    return [float(found) for found in re.findall(pattern, output)]


def best_is(position, pattern, best=max):
    return lambda output: (found := figures(pattern, output)).count(best(found)) == 1 and found[position] == best(found)


LESSONS = {
    "firmware.py": lambda output: "wine_predict" in output and "MISMATCH" not in output,
    "database.py": lambda output: "Verified" in output and "base" in output,
    "plain_python.py": lambda output: "Verified" in output and "\nversicolor [" in output,
    "explain_a_model.py": lambda output: "Prediction: Chinstrap" in output,
    "hyperparameters.py": lambda output: max(found := figures(r"new data ([\d.]+)%", output)) > found[0],
    "pruning.py": best_is(1, r"held out ([\d.]+)%"),
    "regression_curve.py": best_is(1, r"error ([\d.]+)", min),
    "rotation.py": lambda output: min(found := figures(r"([\d.]+)% on new data", output)) == found[0],
    "growth_order.py": best_is(1, r"error ([\d.]+)", min),
    "grid_search.py": best_is(1, r"tuned ([\d.]+)%"),
}


@pytest.mark.parametrize("name", [name for name in SCRIPTS if name not in CLUSTERS])
def test_example(name, tmp_path, monkeypatch, capfd):
    script = str(ROOT / "examples" / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script])
    plt.switch_backend("agg")
    runpy.run_path(script, run_name="__main__")
    plt.close("all")
    output = capfd.readouterr().out
    assert LESSONS.get(name, bool)(output), output
    for line in re.findall("^Wrote (.*)", output, re.MULTILINE):
        assert all((tmp_path / file).stat().st_size for file in re.findall(r"\S+\.\w+", line))


@pytest.mark.system
@pytest.mark.parametrize("name", [name for name in SCRIPTS if name in CLUSTERS])
def test_example_with_a_cluster(name, tmp_path):
    require_module(CLUSTERS[name])
    assert subprocess.check_output([sys.executable, ROOT / "examples" / name], cwd=tmp_path)


def test_the_readme_lists_every_script():
    listed = re.findall(r"\]\((\w+\.py)\)", (ROOT / "examples" / "README.md").read_text("utf-8"))
    assert sorted(listed) == SCRIPTS
