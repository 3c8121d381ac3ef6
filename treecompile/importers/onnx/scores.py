"""From the leaves of an ONNX ensemble to its outputs."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ...model import Decision, Scoring, UnsupportedModelError, limits
from ...model.steps import Arithmetic, Complement, Sigmoid, Softmax, Step, Take
from ..building import require_known
from .nodes import Attributes, Nodes


def scoring_of(attributes: Attributes, nodes: Nodes, dtype: Literal["float32", "float64"]) -> Scoring:
    labels = attributes.get("classlabels_int64s")
    if "classlabels_strings" in attributes:
        labels = np.array([label.decode() for label in attributes["classlabels_strings"]], object)
    width = int(attributes["n_targets"]) if labels is None else len(labels)
    limits.require_within(width, limits.MAX_SCORES, "scores")
    aggregate, transform = attributes.get("aggregate_function", "SUM"), attributes.get("post_transform", "NONE")
    links: dict[str, tuple[Step, ...]] = {"NONE": (), "LOGISTIC": (Sigmoid(),), "SOFTMAX": (Softmax(width),)}
    require_known([aggregate], ("SUM", "AVERAGE"), "the ONNX aggregate_function")
    require_known([transform], links, "the ONNX post_transform")

    raw: tuple[Step, ...] = (Arithmetic("/", (float(len(nodes.roots)),)),) if aggregate == "AVERAGE" else ()
    base = tuple(np.array(attributes.get("base_values", ()), dtype).tolist())
    raw += (Arithmetic("+", base),) if base else ()
    scoring = Scoring((0.0,) * width, dtype, raw=raw, prediction=raw)
    if labels is None:
        if width == 1 and transform != "NONE":
            raise UnsupportedModelError("runtimes disagree on a post_transform of one target, so it is not supported")
        return replace(scoring, prediction=raw + links[transform])
    if width == 2:
        return _binary(scoring, labels, nodes, len(base), transform)
    return replace(scoring, proba=raw + links[transform], decision=Decision((labels,)))


def _binary(scoring: Scoring, labels: np.ndarray, nodes: Nodes, n_bases: int, transform: str) -> Scoring:
    """The forms of two classes that converters write. ONNX Runtime has its own rules for them, and garbles the rest."""
    targets, signed = np.unique(nodes.target).tolist(), bool((nodes.weight < 0).any())
    if targets == [0] and n_bases < 2 and transform != "SOFTMAX":
        mirrored = (Take((0, 0)), Arithmetic("*", (-1.0, 1.0)))
        link = (*mirrored, Sigmoid()) if transform == "LOGISTIC" else mirrored if signed else (Complement(),)
        decision = Decision((labels,), (0.0 if signed else 0.5,))
        return replace(scoring, start=(0.0,), proba=(*scoring.raw, *link), decision=decision)
    if targets == [0, 1] and not n_bases and signed and transform == "LOGISTIC":
        # In this form it answers 0 or 1 whatever the labels, unless they are text.
        labels = labels if labels.dtype == object else np.arange(2)
        return replace(scoring, prediction=(Take((1,)),), proba=(Sigmoid(),), decision=Decision((labels,), (0.0,)))
    raise UnsupportedModelError(
        f"runtimes disagree on a binary ONNX classifier with weights for the classes {targets}, {n_bases} base values "
        f"and the post_transform {transform}, so it is not supported"
    )
