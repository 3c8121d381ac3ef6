"""Turn trained decision trees into exact, fast, standalone C, Python and SQL."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_ESTIMATORS = [
    family + task
    for family in ("DecisionTree", "RandomForest", "ExtraTrees", "GradientBoosting")
    for task in ("Classifier", "Regressor")
]
_CLASSIC = [
    *(family + "Classifier" for family in ("ID3", "C45", "C50", "CHAID", "QUEST", "ObliqueTree")),
    *(family + "Regressor" for family in ("CHAID", "ObliqueTree")),
]
# Each name is imported on first use, so that the command starts quickly and predicting never loads scikit-learn.
_HOMES = {
    "api": ["compile", "export", "load", "measure_size"],
    "verification": ["Report", "verify"],
    "model": ["InvalidModelError", "Model", "Predictor", "TargetUnavailableError", "UnsupportedModelError"],
    "backends.code": ["Code"],
    "explain": [
        *("contributions", "contributions_model", "describe", "explain_row", "feature_importances", "html_report"),
        *("plot_importances", "plot_pruning", "plot_regions", "plot_steps", "plot_tree", "plot_validation", "rules"),
    ],
    "spark": ["add_predictions"],
    "budget": ["fit_to_budget"],
    "train": [*_ESTIMATORS, "best_splits", "entropy", "gain_ratio", "gini", "information_gain", "variance_reduction"],
    "train.classic": _CLASSIC,
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f".{_HOME_OF[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
