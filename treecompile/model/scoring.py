"""How the leaves that a row reaches become its scores, probabilities and label."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .steps import Arithmetic, Interpolate, Log, Sigmoid, Softmax, Step, run_steps, width_after

Output = Literal["prediction", "proba", "raw", "leaves"]


@dataclass(frozen=True, eq=False)
class Decision:
    """The rule from scores to labels. ``classes`` has one array of labels for each label that a row gets.

    With ``cuts``, score ``j`` picks the second of ``classes[j]`` when it is above ``cuts[j]``. Without, each label owns
    one score per class, and the first of the largest wins.
    """

    classes: tuple[np.ndarray, ...]
    cuts: tuple[float, ...] | None = None

    @property
    def bounds(self) -> list[tuple[int, int]]:
        """Where each label's classes start and stop, among the classes of all labels."""
        stops = np.cumsum([len(labels) for labels in self.classes]).tolist()
        return list(zip([0, *stops], stops, strict=False))

    def class_numbers(self, scores: np.ndarray) -> np.ndarray:
        """Shape (rows, labels): each label's position in its ``classes``."""
        if self.cuts is not None:
            return (scores > np.array(self.cuts)).astype(np.int32)
        winners = [scores[:, start:stop].argmax(axis=1) for start, stop in self.bounds]
        return np.stack(winners, axis=1, dtype=np.int32)


@dataclass(frozen=True, eq=False)
class Scoring:
    """The totals begin at ``start``, and the trees add their leaves in order, in the type ``dtype``.

    Each output then applies its own steps to the totals. A prediction ends with the ``decision``, if there is one.
    """

    start: tuple[float, ...]
    dtype: Literal["float32", "float64"] = "float64"
    # If set, the one total is no sum: it is the smallest leaf at which the trees' weights reach half of their sum.
    median_weights: tuple[float, ...] | None = None
    raw: tuple[Step, ...] = ()
    prediction: tuple[Step, ...] = ()
    # None for a model without probabilities.
    proba: tuple[Step, ...] | None = None
    decision: Decision | None = None
    # What each column of the prediction is called, if the columns have names.
    names: tuple[str, ...] | None = None

    @classmethod
    def mean(cls, n_trees: int, width: int, classes: tuple[np.ndarray, ...] = ()) -> "Scoring":
        """The mean of trees whose leaves hold values, or the fractions of ``classes``."""
        steps = (Arithmetic("/", (float(n_trees),)),) if n_trees > 1 else ()
        scoring = cls((0.0,) * width, raw=steps, prediction=steps)
        return replace(scoring, proba=steps, decision=Decision(classes)) if classes else scoring

    @property
    def n_totals(self) -> int:
        return len(self.start)

    @property
    def magnifies_rounding(self) -> bool:
        """A step may be so steep, as a calibrator is, that a target must round to float32 wherever the source does."""
        return self.dtype == "float32" and any(map(_may_be_steep, (self.raw, self.prediction, self.proba or ())))

    def steps(self, output: Output) -> tuple[Step, ...]:
        return {"prediction": self.prediction, "proba": self.proba or (), "raw": self.raw, "leaves": ()}[output]

    def step_widths(self, output: Output) -> list[int]:
        """The number of scores ahead of each of an output's steps, and after the last."""
        widths = [self.n_totals]
        for step in self.steps(output):
            widths.append(width_after([step], widths[-1]))
        return widths

    def finish(self, output: Output, totals: np.ndarray) -> np.ndarray:
        """An output for each row of totals. Labels are positions in their ``classes``."""
        scores = run_steps(self.steps(output), totals)
        return self.decision.class_numbers(scores) if output == "prediction" and self.decision else scores


def _may_be_steep(steps: tuple[Step, ...]) -> bool:
    """A second link is a curve that was fitted to the first one's probabilities."""
    n_links = sum(isinstance(step, Sigmoid | Softmax) for step in steps)
    return n_links > 1 or any(isinstance(step, Interpolate | Log) for step in steps)


@dataclass(frozen=True)
class Shapes:
    """The shape of one row's result where the source has its own. By default, a single column is squeezed."""

    prediction: tuple[int, ...] | None = None
    raw: tuple[int, ...] | None = None
    leaves: tuple[int, ...] | None = None
    # `predict_proba` returns a list with an array for each label, as scikit-learn does for several outputs.
    proba_per_label: bool = False
