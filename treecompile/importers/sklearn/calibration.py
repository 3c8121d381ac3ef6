"""The steps from a classifier's totals to the probabilities of one fold of CalibratedClassifierCV."""

from typing import Any

import numpy as np

from ...model import Model
from ...model.floats import Floats, round32
from ...model.steps import Arithmetic, Complement, Interpolate, Log, Normalize, Pool, Sigmoid, Softmax, Take
from ..building import require_known
from ..libraries import installed_version
from .committees import Steps, proba_steps


def calibrated_steps(fold: Any, model: Model) -> Steps:
    require_known([fold.method], ("sigmoid", "isotonic", "temperature"), "the calibration method")
    n_classes, calibrators = len(fold.classes), fold.calibrators
    scores = _scores(fold, model)
    if fold.method == "temperature":
        return (*scores, Arithmetic("*", (float(calibrators[0].beta_),)), Softmax(n_classes))
    if fold.method == "sigmoid":
        slopes, intercepts = (np.array([-getattr(one, name) for one in calibrators], float) for name in ("a_", "b_"))
        curve: Steps = (*_lines(slopes, intercepts, model.scoring.dtype), Sigmoid())
    else:
        knots = tuple(one.X_thresholds_.astype(np.float64) for one in calibrators)
        curve = (Interpolate(knots, tuple(one.y_thresholds_.astype(np.float64) for one in calibrators)),)
    return (*scores, *curve, Complement() if n_classes == 2 else Normalize(n_classes))


def _lines(slopes: Floats, intercepts: Floats, dtype: str) -> Steps:
    """The source computes these in float64. In float32 the terms would cancel, so each line starts from its root."""
    shift: Steps = ()
    if dtype == "float32":
        roots = round32(np.divide(-intercepts, slopes, out=np.zeros(len(slopes)), where=abs(slopes) > 1))
        shift, intercepts = (Arithmetic("+", tuple((-roots).tolist())),), intercepts + slopes * roots
    return *shift, Arithmetic("*", tuple(slopes.tolist())), Arithmetic("+", tuple(intercepts.tolist()))


def _scores(fold: Any, model: Model) -> Steps:
    """What the calibrators take. From 1.10 on, probabilities come before margins, and are turned into logits."""
    binary, by_logits = len(fold.classes) == 2, installed_version("sklearn") >= (1, 10)
    if hasattr(fold.estimator, "decision_function") and not (by_logits and hasattr(fold.estimator, "predict_proba")):
        both_signs: Steps = (Take((0, 0)), Arithmetic("*", (-1.0, 1.0)))
        return model.scoring.raw + (both_signs if binary and fold.method == "temperature" else ())
    proba = proba_steps(model) + ((Take((1,)),) if binary else ())
    width, both_classes = (1, (Complement(),)) if binary else (len(fold.classes), ())
    eps = float(np.finfo(model.scoring.dtype).eps)
    ends = (np.array([eps, 1 - eps]),) * width
    clip = Interpolate(ends, ends)
    if fold.method == "temperature" and by_logits:
        return (*proba, clip, *both_classes, Log())
    if fold.method == "temperature":
        return (*proba, *both_classes, Arithmetic("+", (1e-12,)), Log())
    return (*proba, clip, *_logit(width)) if fold.method == "sigmoid" and by_logits else proba


def _logit(width: int) -> Steps:
    """``log(p) - log(1 - p)`` for each column."""
    by_side = Take((*range(1, 2 * width, 2), *range(0, 2 * width, 2)))
    return Complement(), Log(), by_side, Arithmetic("*", (1.0,) * width + (-1.0,) * width), Pool(width)
