"""One Python module that needs only the standard library."""

import keyword
import sys

from ...model import Model, Predictor
from ..code import Code
from .engine import PythonEngine
from .module import TEMPLATES, module_text


def export(model: Model, *, name: str = "model", package: bool = False) -> Code:
    """The file ``NAME.py``, or with ``package`` a folder ``NAME`` that pip installs."""
    if keyword.iskeyword(name) or name in sys.stdlib_module_names:
        raise ValueError(f"Python itself uses the name {name!r}, so a module cannot have it; choose another")
    text = module_text(model, name)
    if not package:
        return Code({f"{name}.py": text})
    return Code(
        {
            f"{name}/pyproject.toml": TEMPLATES.render("package/pyproject.toml.j2", name=name),
            f"{name}/src/{name}/__init__.py": text,
            f"{name}/src/{name}/__main__.py": TEMPLATES.render("package/main.py.j2"),
            f"{name}/src/{name}/py.typed": "",
        }
    )


def compile(model: Model) -> Predictor:
    """Runs the module that `export` writes, in this process."""
    return Predictor(model, PythonEngine)
