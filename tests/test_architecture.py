import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from tests.support import ROOT

MAY_IMPORT = {
    "model": set(),
    "lower": {"model"},
    "train": {"model"},
    "importers": {"model"},
    "backends": {"model", "lower", "templating", "__version__"},
    "verification": {"model", "lower", "importers", "backends", "api"},
    "explain": {"model", "lower", "importers", "verification", "templating"},
}


def parts_imported_by(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "treecompile")


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_follow_the_arrows(part):
    allowed = MAY_IMPORT[part] | {part}
    files = (ROOT / "treecompile" / part).rglob("*.py")
    assert [(path.name, other) for path in files for other in parts_imported_by(path) if other not in allowed] == []


def test_compiling_imports_no_source_library():
    libraries = {"sklearn", "xgboost", "lightgbm", "catboost", "onnx", "pandas", "scipy", "matplotlib"}
    script = f"import sys, treecompile as tc; tc.compile, tc.verify; print(*{libraries} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
