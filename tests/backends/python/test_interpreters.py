"""The same files under other interpreters, with nothing on their paths."""

import ast
import subprocess
import sys

import numpy as np
import pytest

import treecompile as tc
from tests.backends.python.generated import cells_of, full_tree, module_of, stump, summing
from tests.random_models import GRID, chain_model, random_model, random_rows, steep_models
from tests.support import require_program
from treecompile.model import Input
from treecompile.model.floats import float32_cut

# Floats travel as their bytes, since not every interpreter reads and writes decimals exactly.
DRIVER = """
import struct, sys
sys.path.insert(0, ".")

def encoded(value):
    if isinstance(value, list):
        return [encoded(part) for part in value]
    return (struct.unpack("<q", struct.pack("<d", value))[0],) if isinstance(value, float) else value

def decoded(value):
    if isinstance(value, list):
        return [decoded(part) for part in value]
    return struct.unpack("<d", struct.pack("<q", value[0]))[0] if isinstance(value, tuple) else value

def answers(model, rows, repeats):
    by_name = [dict(zip(model.INPUTS, row)) for row in rows]
    found = [list(map(function, by_name)) for function in (model.apply, model.predict_raw, model.predict)]
    return encoded(found + [model.predict_batch(rows * repeats, "raw")[-len(rows) :]])
"""
driver = {}
exec(DRIVER.replace('sys.path.insert(0, ".")', ""), driver)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """A folder of modules, and each module as this interpreter has it, with its rows."""
    rng = np.random.default_rng(0)
    inputs = [Input("a"), Input("b")]
    models = [
        *(random_model(seed) for seed in range(40)),
        *(random_model(seed, forks=False, n_trees=30, depth=7) for seed in range(3)),
        summing(inputs, [full_tree(rng, 6, 2, float32_cut(GRID)) for _ in range(30)]),
        summing(inputs, [full_tree(rng, 12, 2, GRID)]),
        summing(inputs, [stump(tree % 2, *rng.normal(size=2)) for tree in range(5000)]),
        chain_model(2000),
        *steep_models(12),
    ]
    folder, found = tmp_path_factory.mktemp("modules"), {}
    for number, model in enumerate(models):
        tc.export(model, "python", name=f"model_{number}").write(folder)
        rows = cells_of(random_rows(model, number, 30))
        if model.schema.names == ["a", "b"]:
            rows += [[1e300, -1e300], [3000.0, -3000.0]]
        found[f"model_{number}"] = module_of(model), rows
    return folder, found


def run(command, cases, repeats):
    """For each module, that interpreter's answers and those of this one."""
    folder, found = cases
    lines = [
        f"print(answers(__import__({name!r}), decoded({driver['encoded'](rows)}), {repeats(module)}))"
        for name, (module, rows) in found.items()
    ]
    (folder / "driver.py").write_text(DRIVER + "\n".join(lines), encoding="utf-8")
    printed = subprocess.check_output([*command, "driver.py"], cwd=folder, encoding="utf-8").split("\n")[:-1]
    for line, (module, rows) in zip(printed, found.values(), strict=True):
        yield ast.literal_eval(line), driver["answers"](module, rows, 1)


def assert_same_bits(python, cases):
    command = [python, "-I", "-S", "-B", "-X", "utf8", "-W", "error"]
    for got, expected in run(command, cases, lambda module: 100 if hasattr(module, "_parallel_leaves") else 1):
        assert got == expected


def test_isolated_from_every_package(cases):
    assert_same_bits(sys.executable, cases)


def test_an_interpreter_with_single_precision_is_refused():
    class SinglePrecision(ast.NodeTransformer):
        def visit_Constant(self, node):
            return ast.parse(f"float32({node.value})", mode="eval").body if isinstance(node.value, float) else node

    source = tc.export(summing([Input("a")], [stump(0, 0.5, 1.0)]), "python").files["model.py"]
    with pytest.raises(ImportError, match="double-precision"):
        exec(ast.unparse(SinglePrecision().visit(ast.parse(source))), {"float32": np.float32})


@pytest.mark.system
@pytest.mark.parametrize("program", ["python3.9", "python3.15", "pypy3"])
def test_other_interpreters_give_the_same_bits(program, cases):
    assert_same_bits(require_program(program), cases)


@pytest.mark.system
def test_micropython(cases):
    for got, expected in run([require_program("micropython"), "-X", "heapsize=256M"], cases, lambda module: 1):
        assert got == expected
