"""From any source to any target."""

from typing import Any

from .backends import backend
from .backends.code import Code
from .backends.names import check_name
from .importers import load
from .model import Model, Predictor


def compile(source: Any, target: str = "c", *, contributions: bool = False, **options: Any) -> Predictor:
    """Generates code for a model, and returns an object whose prediction methods run that code.

    ``source`` is anything that `load` takes. ``target`` is "c", "python" or "sql", and ``options`` are that target's.
    With ``contributions``, the prediction is each input's share of the raw score, followed by the base score.
    """
    return backend(target).compile(_model(source, contributions), **options)


def export(source: Any, target: str = "c", *, name: str = "model", contributions: bool = False, **options: Any) -> Code:
    """Generates standalone code for a model. ``name`` names the files and prefixes what they define."""
    return backend(target).export(_model(source, contributions), name=check_name(name), **options)


def _model(source: Any, contributions: bool) -> Model:
    if not contributions:
        return load(source)
    from .explain import contributions_model

    return contributions_model(source)
