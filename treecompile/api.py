"""From any source to any target."""

from typing import Any

from .backends import backend
from .backends.code import Code
from .backends.names import check_name
from .importers import load
from .model import Predictor


def compile(source: Any, target: str = "c", **options: Any) -> Predictor:
    """Generates code for a model, and returns an object whose prediction methods run that code.

    ``source`` is anything that `load` takes. ``target`` is "c", "python" or "sql", and ``options`` are that target's.
    """
    return backend(target).compile(load(source), **options)


def export(source: Any, target: str = "c", *, name: str = "model", **options: Any) -> Code:
    """Generates standalone code for a model. ``name`` names the files and prefixes what they define."""
    return backend(target).export(load(source), name=check_name(name), **options)
