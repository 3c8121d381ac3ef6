"""Estimators that wrap other models: searches, calibration, thresholds, votes, several outputs and scaled targets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...model import Decision, Model, Shapes, UnsupportedModelError
from ...model.floats import floor32, last_true
from ...model.steps import Arithmetic, Exp, Pool, Take
from ..building import require_known
from ..libraries import convert, library_class
from ..naming import Categories
from .calibration import calibrated_steps
from .committees import Committee, Steps, proba_steps


def convert_search(source: Any, categories: Categories) -> Model:
    if not source.refit:
        raise UnsupportedModelError(f"a {type(source).__name__} with refit=False holds no model")
    return convert(source.best_estimator_, categories)


def convert_frozen(source: Any, categories: Categories) -> Model:
    return convert(source.estimator, categories)


def convert_calibrated(source: Any, categories: Categories) -> Model:
    folds = source.calibrated_classifiers_
    if any(len(fold.estimator.classes_) != len(source.classes_) for fold in folds):
        raise UnsupportedModelError("a CalibratedClassifierCV with a fold that lacks a class is not supported")
    committee = Committee(source, [convert(fold.estimator, categories) for fold in folds])
    each = [calibrated_steps(fold, member) for fold, member in zip(folds, committee.members, strict=True)]
    proba = _mean(committee, each, len(source.classes_))
    return committee.model(raw=proba, prediction=proba, proba=proba, decision=Decision((source.classes_,)))


def convert_voting(source: Any, categories: Categories) -> Model:
    require_known([getattr(source, "voting", "soft")], ["soft"], "VotingClassifier's voting")
    committee = Committee(source, [convert(estimator, categories) for estimator in source.estimators_])
    if not hasattr(source, "classes_"):
        mean = _mean(committee, [_values(member) for member in committee.members], 1, source._weights_not_none)
        return committee.model(raw=mean, prediction=mean)
    mean = _mean(committee, [*map(proba_steps, committee.members)], len(source.classes_), source._weights_not_none)
    return committee.model(raw=mean, prediction=mean, proba=mean, decision=Decision((source.classes_,)))


def convert_multi_output(source: Any, categories: Categories) -> Model:
    committee = Committee(source, [convert(estimator, categories) for estimator in source.estimators_])
    scorings = [member.scoring for member in committee.members]
    steps = {name: committee.steps([getattr(scoring, name) for scoring in scorings]) for name in ("raw", "prediction")}
    shapes = Shapes(prediction=(len(scorings),))
    decisions = [scoring.decision for scoring in scorings if scoring.decision]
    if not decisions:
        return replace(committee.model(**steps), shapes=shapes)
    proba = committee.steps([*map(proba_steps, committee.members)])
    cuts = tuple(cut for decision in decisions for cut in decision.cuts or ())
    decision = Decision(tuple(decision.classes[0] for decision in decisions), cuts or None)
    return replace(
        committee.model(**steps, proba=proba, decision=decision), shapes=replace(shapes, proba_per_label=True)
    )


def convert_threshold(source: Any, categories: Categories) -> Model:
    estimator = getattr(source, "estimator_", source.estimator)
    model, tuned = convert(estimator, categories), hasattr(source, "best_threshold_")
    positive = source._curve_scorer._get_pos_label() if tuned else source.pos_label
    if positive is not None and positive != source.classes_[1]:
        raise UnsupportedModelError(f"a {type(source).__name__} whose pos_label is the first class is not supported")
    by_proba = source.response_method != "decision_function" and hasattr(estimator, "predict_proba")
    threshold = source.best_threshold_ if tuned else source.threshold
    threshold = 0.5 * by_proba if isinstance(threshold, str) else threshold
    dtype = model.scoring.dtype
    cut = last_true(lambda score: score.astype(dtype) < threshold, 1)[0]
    decision = Decision((source.classes_,), (float(floor32(cut) if dtype == "float32" else cut),))
    score = (*proba_steps(model), Take((1,))) if by_proba else model.scoring.raw
    return replace(model, scoring=replace(model.scoring, prediction=score, decision=decision))


def convert_transformed_target(source: Any, categories: Categories) -> Model:
    model, transformer = convert(source.regressor_, categories), source.transformer_
    name = library_class(transformer).__name__
    inverse: Steps = ()
    if name == "StandardScaler":
        inverse += (Arithmetic("*", tuple(transformer.scale_.tolist())),) if transformer.with_std else ()
        inverse += (Arithmetic("+", tuple(transformer.mean_.tolist())),) if transformer.with_mean else ()
    elif name == "FunctionTransformer" and transformer.inverse_func in (None, np.exp):
        inverse = (Exp(),) if transformer.inverse_func else ()
    else:
        shown = getattr(getattr(transformer, "inverse_func", None), "__name__", name)
        raise UnsupportedModelError(f"a TransformedTargetRegressor that ends with {shown} is not supported")
    shapes = replace(model.shapes, prediction=() if source._training_dim == 1 else (model.widths["prediction"],))
    return replace(model, scoring=replace(model.scoring, prediction=_values(model) + inverse), shapes=shapes)


def _mean(committee: Committee, each: Sequence[Steps], width: int, weights: Sequence[float] | None = None) -> Steps:
    if weights is not None:
        each = [(*steps, Arithmetic("*", (float(weight),))) for steps, weight in zip(each, weights, strict=True)]
    elif len(each) == 1:
        return committee.steps(each)
    total = len(each) if weights is None else np.sum(weights)
    return (*committee.steps(each), Pool(width), Arithmetic("/", (float(total),)))


def _values(model: Model) -> Steps:
    if model.scoring.decision is not None:
        raise UnsupportedModelError(f"a wrapper that computes with the labels of {model.origin} is not supported")
    return model.scoring.prediction
