"""What each XGBoost objective does with the base score and with the margin."""

import ctypes
import sys
from dataclasses import replace

import numpy as np

from ...model import Decision, Scoring, UnsupportedModelError
from ...model.steps import Complement, Exp, Sigmoid, Softmax, Sort
from ..building import label_cut, require_known

_LOGISTIC = {"binary:logistic", "reg:logistic"}
_LOGARITHMIC = {"count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"}
_PLAIN = {
    *("reg:squarederror", "reg:linear", "reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror"),
    *("reg:quantileerror", "reg:expectileerror", "rank:ndcg", "rank:pairwise", "rank:map", "binary:logitraw"),
}
_KNOWN = {*_LOGISTIC, *_LOGARITHMIC, *_PLAIN, "binary:hinge", "multi:softprob", "multi:softmax"}


def booster_scoring(objective: str, base: np.ndarray, version: list[int]) -> Scoring:
    """The scoring of a bare booster, from its float32 base score for each output."""
    require_known([objective], _KNOWN, "the XGBoost objective")
    width = len(base)
    scoring = Scoring(tuple(_base_margin(objective, base, version).tolist()), "float32")
    if objective == "reg:expectileerror" and width > 1:
        raise UnsupportedModelError("XGBoost's reg:expectileerror with several expectile_alpha is not supported")
    if objective == "reg:quantileerror" and width > 1 and version >= [3, 4]:
        return replace(scoring, prediction=(Sort(width),))
    if objective in _LOGARITHMIC:
        return replace(scoring, prediction=(Exp(),))
    if objective in _LOGISTIC:
        proba = (Sigmoid(), Complement()) if width == 1 else (Sigmoid(),)
        return replace(scoring, prediction=(Sigmoid(),), proba=proba)
    if objective == "binary:hinge":
        return replace(scoring, decision=Decision((np.arange(2, dtype=np.float32),) * width, (0.0,) * width))
    if objective == "multi:softprob":
        return replace(scoring, prediction=(Softmax(width),), proba=(Softmax(width),))
    if objective == "multi:softmax":
        return replace(scoring, proba=(Softmax(width),), decision=Decision((np.arange(width, dtype=np.float32),)))
    return scoring


def as_classifier(scoring: Scoring, objective: str, n_classes: int) -> Scoring:
    """The scoring of XGBClassifier, which reads whatever its booster predicts as probabilities."""
    width, link = scoring.n_totals, scoring.prediction
    if objective == "multi:softmax":
        return replace(scoring, decision=Decision((np.arange(width, dtype=np.int32),)))
    if width > 1 and n_classes != 2:
        return replace(scoring, proba=link, decision=Decision((np.arange(width),)))
    classes = (np.arange(2, dtype=np.int64 if width == 1 else np.float64),) * width
    if objective == "binary:hinge":
        return replace(scoring, decision=Decision(classes, (0.0,) * width))
    if objective == "multi:softprob":
        return replace(scoring, decision=Decision(classes, (0.5,) * width))
    decision = Decision(classes, (label_cut(link, dtype=np.float32),) * width)
    return replace(scoring, prediction=(), proba=(*link, Complement()) if width == 1 else link, decision=decision)


def _base_margin(objective: str, base: np.ndarray, version: list[int]) -> np.ndarray:
    if objective in _LOGISTIC:
        least = np.float32(1e-6 if version >= [3, 2] else 0)
        return -_logf(1 / base.clip(least, 1 - least) - 1)
    return _logf(base) if objective in _LOGARITHMIC else base


def _logf(values: np.ndarray) -> np.ndarray:
    """The C library's own function, as XGBoost calls it. Any other logarithm can differ in the last bit."""
    logf = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).logf
    logf.restype, logf.argtypes = ctypes.c_float, [ctypes.c_float]
    return np.array([logf(value) for value in values.tolist()], np.float32)
