"""What each LightGBM objective does with the raw score."""

from dataclasses import replace

import numpy as np

from ...model import Decision, Scoring
from ...model.steps import Arithmetic, Complement, Exp, Sigmoid, SignedSquare, Softmax, Softplus, Step
from ..building import label_cut, require, require_known

_PLAIN = ("regression", "regression_l1", "huber", "fair", "quantile", "mape", "lambdarank", "rank_xendcg", "custom")
_LINKS: dict[str, tuple[Step, ...]] = {
    **dict.fromkeys(_PLAIN, ()),
    **dict.fromkeys(("poisson", "gamma", "tweedie"), (Exp(),)),
    **dict.fromkeys(("binary", "multiclassova", "cross_entropy"), (Sigmoid(),)),
    "cross_entropy_lambda": (Softplus(),),
}


def booster_scoring(objective: str, width: int, averaged_rounds: int | None) -> Scoring:
    """The scoring of a bare booster, from the text's ``objective`` line. Its raw score is never averaged."""
    name, *words = objective.split()
    options = {key: value for key, _, value in (word.partition(":") for word in words)}
    require_known([name], [*_LINKS, "multiclass"], "the LightGBM objective")
    require_known(options, ("sigmoid", "num_class", "sqrt"), "the LightGBM objective's option")
    link = (Softmax(width),) if name == "multiclass" else _LINKS[name]
    if "sqrt" in options and not link:
        link = (SignedSquare(),)
    if (slope := float(options.get("sigmoid", 1))) != 1:
        require(slope > 0, "its sigmoid is not positive")
        link = (Arithmetic("*", (slope,)), *link)
    if averaged_rounds:
        link = (Arithmetic("/", (float(averaged_rounds),)), *link)
    gives_proba = bool(link) and isinstance(link[-1], Sigmoid | Softmax)
    return Scoring((0.0,) * width, prediction=link, proba=_proba(link, width) if gives_proba else None)


def as_classifier(scoring: Scoring, classes: np.ndarray) -> Scoring:
    """The scoring of LGBMClassifier, which reads whatever its booster predicts as probabilities."""
    link, width = scoring.prediction, scoring.n_totals
    # After training on a single class, there is still a score for a second.
    labels = (np.resize(classes, max(width, 2)),)
    if width > 1:
        return replace(scoring, proba=link, decision=Decision(labels))
    return replace(scoring, prediction=(), proba=_proba(link, width), decision=Decision(labels, (label_cut(link),)))


def _proba(link: tuple[Step, ...], width: int) -> tuple[Step, ...]:
    return (*link, Complement()) if width == 1 else link
