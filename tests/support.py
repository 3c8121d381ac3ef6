"""Helpers that tests of every part share."""

import importlib.util
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def require(available, what):
    """For a `system` test, which runs only when asked for, and so must not skip."""
    if not available:
        pytest.fail(f"needs {what}")


def require_program(name):
    path = shutil.which(name)
    require(path, f"the program {name}")
    return path


def require_module(name):
    require(importlib.util.find_spec(name), f"the Python package {name}")
    return importlib.import_module(name)


def reference_material(relative):
    """A path among the reference outputs that may lie beside the checkout."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"the reference material {relative} is not beside this checkout")
    return path


def as_python_and_sql_add(model):
    """The model with float64 sums, unless a calibrator would magnify the difference."""
    scoring = model.scoring
    return model if scoring.magnifies_rounding else replace(model, scoring=replace(scoring, dtype="float64"))
