"""The C5.0 estimator."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_array
from sklearn.utils._param_validation import Interval

from ....model import Decision, Forest, Model, Scoring
from ....model.steps import Normalize, Take
from ...base import origin_of
from ...data import Data
from ..base import ClassicClassifier
from ..c45 import CONSTRAINTS
from ..chains import to_tree
from ..sample import Sample
from .boosting import boost
from .growing import C50Grower
from .learner import Learner
from .winnowing import winnow


class C50Classifier(ClassicClassifier):
    """C4.5's successor: it groups categories, prunes the whole tree once more, and can winnow, boost and weigh errors.

    Parameters
    ----------
    trials : int, default=1
        The most trees that boosting builds.
    subsets : bool, default=True
        Whether categories may share a branch.
    global_pruning : bool, default=True
    winnow : bool, default=False
        Whether to drop the columns that do not help a trial tree on half of the rows.
    costs : array of shape (classes, classes), optional
        At ``[i, j]``, the cost of predicting ``classes_[j]`` for a row of ``classes_[i]``.
    confidence : float, default=0.25
        Of the estimates of error, up to 0.5. Less prunes more.
    min_cases : float, default=2
        The weight that at least two branches of a split must have.
    max_depth : int, optional
    categorical_features : list of names, positions or booleans, optional
        Columns of numbers to read as categories.

    Attributes
    ----------
    n_trials_ : int
        The number of trees, which is below ``trials`` if boosting stopped early.
    winnowed_ : array of shape (columns,)
        Marks the columns that winnowing dropped.
    """

    _parameter_constraints: ClassVar = CONSTRAINTS | {
        "trials": [Interval(Integral, 1, None, closed="left")],
        "subsets": ["boolean"],
        "global_pruning": ["boolean"],
        "winnow": ["boolean"],
        "costs": ["array-like", None],
    }

    def __init__(
        self,
        *,
        trials: int = 1,
        subsets: bool = True,
        global_pruning: bool = True,
        winnow: bool = False,
        costs: Any = None,
        confidence: float = 0.25,
        min_cases: float = 2,
        max_depth: int | None = None,
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())

    def _fit(self, data: Data) -> Model:
        sample = Sample.of(data)
        grower = C50Grower(sample, self.max_depth, self.min_cases, self.subsets, list(range(data.n_columns)))
        learner = Learner(grower, self.confidence, self.global_pruning, self._costs(sample.n_classes), self._handicap)
        if self.winnow:
            learner = winnow(learner)
        trees = boost(learner, self.trials)
        self.n_trials_, self.winnowed_ = len(trees), ~np.isin(np.arange(data.n_columns), learner.grower.allowed)
        values = learner.leaf_values if len(trees) == 1 else learner.votes
        forest = Forest.of([to_tree(tree, sample, partial(values, tree)) for tree in trees])
        scoring = _scoring(data.classes[0], forest.width)
        return self._breaking_ties(Model(data.schema, forest, scoring, origin=origin_of(self)))

    def _costs(self, n_classes: int) -> np.ndarray | None:
        if self.costs is None:
            return None
        costs = check_array(self.costs, dtype=np.float64, input_name="costs")
        if costs.shape != (n_classes, n_classes):
            raise ValueError(f"costs must have a row and a column for each of {n_classes} classes, not {costs.shape}")
        if not np.array_equal(np.sign(costs), 1 - np.eye(n_classes)):
            raise ValueError("costs must be 0 on the diagonal, and above 0 elsewhere")
        return costs


def _scoring(classes: np.ndarray, width: int) -> Scoring:
    """The first scores are in proportion to the probabilities. With costs, as many more decide the label."""
    count = len(classes)
    scoring = Scoring((0.0,) * width, proba=(Normalize(count),), decision=Decision((classes,)))
    if width == count:
        return scoring
    first, second = Take(tuple(range(count))), Take(tuple(range(count, width)))
    return replace(scoring, raw=(first,), proba=(first, Normalize(count)), prediction=(second,))
