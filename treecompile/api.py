"""From any source to any target."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from .backends import backend
from .backends.code import Code
from .backends.names import check_name
from .importers import load
from .model import Model, Predictor


def compile(
    source: Any, target: str = "c", *, threads: int | None = None, contributions: bool = False, **options: Any
) -> Predictor:
    """Generates code for a model, and returns an object whose prediction methods run that code.

    ``source`` is anything that `load` takes. ``target`` is "c", "python" or "sql", and ``options`` are that target's.
    ``threads`` is the most that a call may start; by default, C uses every core on a large batch. With
    ``contributions``, the prediction is each input's share of the raw score, followed by the base score.
    """
    if target == "c":
        options["threads"] = threads
    return _call(backend(target).compile, target, _model(source, contributions), options)


def export(
    source: Any,
    target: str = "c",
    *,
    name: str = "model",
    threads: int | None = None,
    contributions: bool = False,
    **options: Any,
) -> Code:
    """Generates standalone code for a model. ``name`` names the files and prefixes what they define.

    It takes the options of `compile` too. Exported code starts no threads, whatever ``threads`` is.
    """
    return _call(backend(target).export, target, _model(source, contributions), {"name": check_name(name), **options})


def _model(source: Any, contributions: bool) -> Model:
    if not contributions:
        return load(source)
    from .explain import contributions_model

    return contributions_model(source)


def _call(function: Callable[..., Any], target: str, model: Model, options: dict[str, Any]) -> Any:
    known = list(signature(function).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        listed = ", ".join(known) or "none"
        raise TypeError(f"{function.__name__} has no option {unknown[0]!r} for the target {target!r}; it has {listed}")
    return function(model, **options)
