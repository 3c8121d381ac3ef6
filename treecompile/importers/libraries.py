"""Finds the importer of an object or a file, without importing the library that made it.

An importer is a module with these functions, and ``read`` only if its library has a file format:

- ``convert(source, categories) -> Model`` for one of the library's objects;
- ``read(content, categories) -> Model`` for the bytes of a file, or for its document if that is JSON;
- ``feed(source, rows) -> X`` and ``ask(source, X) -> {output: result}``, which put rows to the library itself.
"""

import os
import re
import sys
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from ..model import Model, UnsupportedModelError
from .naming import Categories


@dataclass(frozen=True)
class Library:
    title: str
    # The newest release that the importer was tested with, where a release can change what a model means.
    tested: tuple[int, int] | None = None
    # A pattern for the first bytes of its files, and a top-level key of its JSON files.
    signature: bytes | None = None
    json_key: str | None = None


# By the name of the library's package, which is also that of its importer.
LIBRARIES = {
    "sklearn": Library("scikit-learn", (1, 10)),
    "xgboost": Library("XGBoost", (3, 4), signature=rb"\{[LlIUi]", json_key="learner"),
    "lightgbm": Library("LightGBM", (4, 7), signature=rb"tree\r?\n"),
    "catboost": Library("CatBoost", (1, 2), signature=rb"CBM1", json_key="features_info"),
    "onnx": Library("ONNX", signature=rb"\x08[\x01-\x7f][\x12\x1a\x22\x28\x32\x3a]"),
}
_PREDICTING = {
    *("predict", "predict_proba", "decision_function", "score_samples", "transform"),
    *("_raw_predict", "_validate_X_predict", "_transform"),
}


def installed_version(package: str) -> tuple[int, ...]:
    """The major and minor version of a library that has been imported."""
    return tuple(map(int, re.findall(r"\d+", sys.modules[package].__version__)[:2]))


def untested_releases() -> list[str]:
    """The imported libraries that are newer than their importers."""
    return [
        f"{library.title} {sys.modules[package].__version__}"
        for package, library in LIBRARIES.items()
        if library.tested and sys.modules.get(package) and installed_version(package) > library.tested
    ]


def is_foreign(source: Any) -> bool:
    """Whether it is another library's object, which that library can run."""
    return not (isinstance(source, str | os.PathLike | Model) or hasattr(type(source), "to_model"))


def importer(package: str) -> ModuleType:
    return import_module(f".{package}", __package__)


def importer_of(source: Any) -> ModuleType:
    return importer(_package(library_class(source)))


def convert(source: Any, categories: Categories | None = None) -> Model:
    if isinstance(source, Model):
        return source
    if isinstance(source, type):
        raise TypeError(f"expected a fitted model, not the class {source.__name__}")
    if hasattr(type(source), "to_model"):
        return source.to_model()
    return importer_of(source).convert(source, categories or {})


def library_class(source: Any) -> type:
    """The library's own class of an object. A subclass passes for it, unless it changes how it predicts."""
    name, lineage = type(source).__name__, type(source).__mro__
    known = next((kind for kind in lineage if _package(kind) in LIBRARIES), None)
    # Every estimator has scikit-learn's base classes, whoever wrote it.
    if known is None or known.__module__.startswith(("sklearn.base", "sklearn.utils")):
        titles = ", ".join(library.title for library in LIBRARIES.values())
        raise UnsupportedModelError(f"{name} is not supported: it is not from treecompile, {titles}")
    for owner in (source, *lineage[: lineage.index(known)]):
        if overridden := _PREDICTING.intersection(getattr(owner, "__dict__", ())):
            raise UnsupportedModelError(
                f"{name} overrides {known.__name__}.{min(overridden)}, which cannot be compiled"
            )
    return known


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
