"""The targets. Each is a package with two functions.

``export(model, *, name, **options) -> Code`` generates the files, and ``compile(model, **options) -> Predictor`` runs
them.
"""

from importlib import import_module
from types import ModuleType

TARGETS = ("c", "python", "sql")


def backend(target: str) -> ModuleType:
    if target not in TARGETS:
        raise ValueError(f"target must be one of {', '.join(TARGETS)}, not {target!r}")
    return import_module(f"{__name__}.{target}")
