"""From the options of `train` to an estimator, and the values that tuning tries."""

import ast
import difflib
from typing import Any

import treecompile

from .data.training import TrainingData
from .options import Learning

Grid = dict[str, list[Any]]

_SIZES: Grid = {"max_depth": [1, 2, 3, 4, 6, 8, 12, None], "min_samples_leaf": [50, 20, 5, 1]}
_FOREST: Grid = {"min_samples_leaf": [10, 3, 1], "max_features": ["sqrt", 0.5, 1.0]}
# For each algorithm: the start of its estimators' names, and what --tune tries, with the simplest model first.
_ALGORITHMS: dict[str, tuple[str, Grid]] = {
    "tree": ("DecisionTree", _SIZES),
    "forest": ("RandomForest", _FOREST),
    "extra-trees": ("ExtraTrees", _FOREST),
    "boosting": ("GradientBoosting", {"max_depth": [2, 4, 6], "learning_rate": [0.03, 0.1, 0.3]}),
    "id3": ("ID3", {"max_depth": _SIZES["max_depth"]}),
    "c45": ("C45", {"confidence": [0.05, 0.1, 0.25, 0.5], "min_cases": [20, 5, 2]}),
    "c50": ("C50", {"confidence": [0.05, 0.1, 0.25, 0.5], "min_cases": [20, 5, 2]}),
    "chaid": ("CHAID", {"max_depth": [2, 3, 4, 6], "min_samples_leaf": [50, 20, 5]}),
    "quest": ("QUEST", {"max_depth": _SIZES["max_depth"]}),
    "oblique": ("ObliqueTree", {"max_depth": [1, 2, 3, 4, 6], "min_samples_leaf": [20, 5, 1]}),
}
# The options that stand for a parameter, which not every estimator calls the same.
_SHORTHANDS = {
    "max_depth": ["max_depth"],
    "max_leaves": ["max_leaf_nodes"],
    "min_leaf": ["min_samples_leaf", "min_cases"],
    "trees": ["n_estimators", "trials"],
}
# Below this many cells, a forest is grown before more processes would have started.
_WORTH_PROCESSES = 100_000
_WORDS = {"none": None, "true": True, "false": False}


def build_estimator(learning: Learning, data: TrainingData) -> tuple[Any, Grid]:
    """The estimator, and the grid to search, which is empty without tuning."""
    family, usual_grid = _ALGORITHMS[learning.algorithm]
    name = family + ("Classifier" if data.classifies else "Regressor")
    if name not in treecompile.__all__:
        raise ValueError(f"{learning.algorithm} only classifies, and this label holds amounts. See --task")
    kind = getattr(treecompile, name)
    known = kind().get_params()
    given = {**_from_shorthands(learning, known), **dict(_setting(each, known, kind) for each in learning.param or ())}
    is_large = data.X.n_rows * data.X.n_columns > _WORTH_PROCESSES
    usual = {"random_state": learning.seed, "n_jobs": -1 if is_large else None}
    estimator = kind(**{name: value for name, value in (usual | given).items() if name in known})
    if learning.search:
        return estimator, dict(_candidates(each, known, kind) for each in learning.search)
    grid = {name: values for name, values in usual_grid.items() if learning.tune and name not in given}
    if learning.tune and not grid:
        raise ValueError("all that --tune would choose is given already; --search names other values to try")
    return estimator, grid


def _from_shorthands(learning: Learning, known: dict[str, Any]) -> dict[str, Any]:
    settings = {}
    for shorthand, names in _SHORTHANDS.items():
        if (value := getattr(learning, shorthand)) is None:
            continue
        if (name := next((name for name in names if name in known), None)) is None:
            raise ValueError(f"--{shorthand.replace('_', '-')} does not apply to --algorithm {learning.algorithm}")
        settings[name] = value
    return settings


def _setting(given: str, known: dict[str, Any], kind: type) -> tuple[str, Any]:
    name, text = _split(given, known, kind)
    return name, _value(text)


def _candidates(given: str, known: dict[str, Any], kind: type) -> tuple[str, list[Any]]:
    name, text = _split(given, known, kind)
    return name, [_value(part) for part in text.split(",")]


def _split(given: str, known: dict[str, Any], kind: type) -> tuple[str, str]:
    name, equals, text = given.partition("=")
    name = name.strip().replace("-", "_")
    if name not in known:
        close = difflib.get_close_matches(name, known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known)}"
        raise ValueError(f"{kind.__name__} has no parameter {name!r}. {advice}")
    if not equals:
        raise ValueError(f"the parameter {name} needs a value, as in {name}={known[name]}")
    return name, text


def _value(text: str) -> Any:
    """A Python literal, or else the text itself."""
    text = text.strip()
    try:
        return _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text
