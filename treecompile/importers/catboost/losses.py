"""How a CatBoost model's loss turns its raw scores into predictions."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...model import Decision, Scoring, UnsupportedModelError
from ...model.steps import Arithmetic, Complement, Exp, Sigmoid, Softmax, Step
from ..building import label_cut, require_known
from .stored import Stored

_BINARY = ("Logloss", "CrossEntropy", "Focal")
_MULTI_LABEL = ("MultiLogloss", "MultiCrossEntropy")
_MULTI_CLASS = ("MultiClass", "MultiClassOneVsAll")
_PLAIN = (
    *("RMSE", "MAE", "MAPE", "Quantile", "MultiQuantile", "Expectile", "LogLinQuantile", "Lq", "Huber", "LogCosh"),
    *("MultiRMSE", "MultiRMSEWithMissingValues", "Cox", "SurvivalAft", "RMSPE", "GroupQuantile", "QueryRMSE"),
    *("PairLogit", "PairLogitPairwise", "YetiRank", "YetiRankPairwise", "QuerySoftMax", "QueryCrossEntropy"),
    *("LambdaMart", "StochasticFilter", "StochasticRank", "PythonUserDefinedPerObject", "PythonUserDefinedMultiTarget"),
)
# What `predict` gives for each loss, by CatBoost's name for it.
_OUTPUTS = {
    **dict.fromkeys(_PLAIN, "RawFormulaVal"),
    **dict.fromkeys((*_BINARY, *_MULTI_LABEL, *_MULTI_CLASS), "Class"),
    **dict.fromkeys(("Poisson", "Tweedie"), "Exponent"),
    "RMSEWithUncertainty": "RMSEWithUncertainty",
}
_LABEL_TYPES = {"Integer": np.int64, "Float": np.float64, "Boolean": np.bool_, "String": object}


def default_output(stored: Stored) -> str:
    require_known([_loss(stored)], _OUTPUTS, "the CatBoost loss")
    return _OUTPUTS[_loss(stored)]


def scoring_of(stored: Stored, output: str, width: int) -> Scoring:
    raw: tuple[Step, ...] = (Arithmetic("*", (stored.scale,)),) if stored.scale != 1 else ()
    raw += (Arithmetic("+", tuple(stored.bias)),) if any(stored.bias) else ()
    links: dict[str, tuple[Step, ...]] = {
        "RawFormulaVal": (),
        "Exponent": (Exp(),),
        "RMSEWithUncertainty": (Arithmetic("*", (1.0, 2.0)), Exp((1,))),
    }
    scoring = Scoring((0.0,) * width, raw=raw, prediction=raw + links.get(output, ()))
    if "Class" not in (output, _OUTPUTS.get(_loss(stored))):
        return scoring
    per_score = _loss(stored) in (*_MULTI_LABEL, "MultiClassOneVsAll")
    link = (Sigmoid(),) if per_score else (Softmax(width),) if width > 1 else (Sigmoid(), Complement())
    return replace(scoring, proba=raw + link, decision=_decision(stored, width) if output == "Class" else None)


def _loss(stored: Stored) -> str:
    """A sum of models keeps no loss."""
    return stored.info.get("params", {}).get("loss_function", {}).get("type", "RMSE")


def _decision(stored: Stored, width: int) -> Decision:
    threshold = float(stored.info.get("binclass_probability_threshold", 0.5))
    cut = -math.log(1 / threshold - 1) + 0.0 if 0 < threshold < 1 else label_cut((Sigmoid(),), threshold)
    if _loss(stored) in _MULTI_LABEL:
        return Decision((np.arange(2),) * width, (cut,) * width)
    labels = _labels(stored.info.get("class_params", stored.info.get("multiclass_params", {})), max(width, 2))
    return Decision((labels,), (cut,) if width == 1 else None)


def _labels(parameters: dict[str, Any], count: int) -> np.ndarray:
    names, numbers = parameters.get("class_names"), parameters.get("class_to_label") or range(count)
    if max(len(names or ()), parameters.get("classes_count", 0)) > count:
        raise UnsupportedModelError("a CatBoost model with classes that its training data lacked is not supported")
    labels = [names[int(number)] for number in numbers] if names else numbers
    return np.array(labels, _LABEL_TYPES[parameters.get("class_label_type", "String" if names else "Integer")])
