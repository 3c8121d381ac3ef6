"""The files that `export` writes."""

import ast
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

import treecompile as tc
from tests.backends.python.generated import module_of, source_of, stump, summing
from tests.random_models import AWKWARD, random_model
from tests.support import require_module
from treecompile.model import Decision, Input

HOSTILE = [*AWKWARD, '"""', "nul\0", "\r\u2028\x0c", "\ud800", "x", "X", "class", "float", "set", "_read", "1"]


def test_a_small_tree_is_plain_if_else():
    iris = load_iris(as_frame=True)
    tree = DecisionTreeClassifier(max_depth=1).fit(iris.data[["petal length (cm)"]], iris.target)
    assert "    if petal_length_cm <= 2.45:\n        return 1, (1.0, 0.0, 0.0)\n    else:\n" in source_of(tree)


def test_a_set_names_its_categories():
    model = summing([Input("island", ("Dream", "Biscoe"))], [stump(0, 1.0, codes=[1, 2])])
    assert 'if island in {1, 2}:  # "Biscoe", unseen\n' in source_of(model)


@pytest.mark.parametrize("count", [1, 9])
def test_users_text_stays_text(count, tmp_path):
    inputs = [Input(name, tuple(HOSTILE)) for name in HOSTILE]
    decision = Decision((np.array(HOSTILE[2:4]),), (0.5,))
    for at in range(0, len(HOSTILE), 7):
        trees = [
            stump((at + tree) % len(HOSTILE), 1.0, codes=range(at, at + 7)[: len(HOSTILE) - at]) for tree in range(7)
        ]
        model = replace(summing(inputs, trees * count, decision=decision), origin='\n"""\nimport nothing\0')
        tc.export(model, "python").write(tmp_path)
        module = module_of(model)
        assert module.INPUTS == module.CATEGORIES["x"] == tuple(HOSTILE)
        rows = [dict.fromkeys(HOSTILE, name) for name in HOSTILE]
        assert module.predict_batch(rows) == [HOSTILE[3 if at <= code < at + 7 else 2] for code in range(len(HOSTILE))]


@pytest.mark.parametrize("seed", range(4))
def test_only_the_standard_library_is_imported(seed):
    text = source_of(random_model(seed, forks=False, n_trees=30, depth=6))
    nodes = list(ast.walk(ast.parse(text, feature_version=(3, 9))))
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module.partition(".")[0] for node in nodes if isinstance(node, ast.ImportFrom)}
    assert imported <= sys.stdlib_module_names
    assert text == source_of(random_model(seed, forks=False, n_trees=30, depth=6))


@pytest.mark.parametrize("name", ["class", "struct"])
def test_a_name_that_could_not_be_imported(name):
    with pytest.raises(ValueError, match=f"Python itself uses the name '{name}'"):
        tc.export(random_model(0), "python", name=name)


def test_a_label_without_a_literal():
    decision = Decision((np.array(["2026-01-01", "2027-01-01"], "datetime64[D]"),), (0.5,))
    with pytest.raises(tc.UnsupportedModelError, match="cannot hold the date"):
        source_of(summing([Input("a")], [stump(0, 1.0)], decision=decision))


@pytest.mark.system
def test_generated_code_passes_strict_type_checks(tmp_path):
    require_module("mypy")
    models = [
        *map(random_model, range(24)),
        *(random_model(seed, forks=False, n_trees=12, depth=6) for seed in range(4)),
    ]
    for number, model in enumerate(models):
        tc.export(model, "python", name=f"model_{number}").write(tmp_path)
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "."], cwd=tmp_path, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout


@pytest.mark.system
def test_pip_installs_the_package(tmp_path):
    require_module("flit_core")
    tc.export(summing([Input("a")], [stump(0, 2.5)]), "python", name="my_model", package=True).write(tmp_path)
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", "site", "./my_model"]
    subprocess.run([sys.executable, "-m", "pip", *install], cwd=tmp_path, check=True)
    assert (tmp_path / "site/my_model/py.typed").exists()
    command = [sys.executable, "-S", "-m", "my_model"]
    assert subprocess.check_output(command, cwd=tmp_path / "site", input="a\n-1\n", text=True) == "prediction\n2.5\n"
