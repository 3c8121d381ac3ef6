"""Quinlan's ID3."""

from typing import Any

import numpy as np

from ...model import Model
from ..data import Data
from .base import ClassicClassifier
from .growing import Level
from .information import InformationGrower, Offer, first_best_offer
from .sample import Sample


class ID3Classifier(ClassicClassifier):
    """Splits on the column with the most information gain, one branch for each category, until nothing is gained.

    ID3 defines neither numbers nor missing values. Here a number or an ordered category is cut in two, and a missing
    value goes down every branch, as in C4.5.

    Parameters
    ----------
    max_depth : int, optional
    categorical_features : list of names, positions or booleans, optional
        Columns of numbers to read as categories.
    """

    def __init__(self, *, max_depth: int | None = None, categorical_features: Any = None) -> None:
        self._store(locals())

    def _fit(self, data: Data) -> Model:
        sample = Sample.of(data)
        # A branch needs one case, or the fractions of missing rows would be split without end.
        grower = _Grower(sample, self.max_depth, min_cases=min(1.0, sample.weight.min()))
        return self._tree_model(grower.grow(sample.weight), sample)


class _Grower(InformationGrower):
    def choose(self, level: Level, columns: list[int], offers: list[Offer]) -> np.ndarray:
        return first_best_offer(np.array([offer.gain for offer in offers]), self.cut_margin)
