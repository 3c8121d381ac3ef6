"""Gradient boosting, with histograms and second-order gains."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.utils._param_validation import Interval, StrOptions

from ..model import Model, Output, Shapes
from ..model.predictor import shaped
from .base import Classifier, Estimator, Regressor, origin_of
from .chance import draw_seeds
from .data import Data
from .grown import Grown
from .losses import loss_for
from .parameters import ENSEMBLE, NON_NEGATIVE, POSITIVE_WHOLE, count_features, earlier_trees
from .progress import progress
from .stages import Booster, Scores


class _GradientBoosting(Estimator):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **ENSEMBLE,
        "learning_rate": [NON_NEGATIVE],
        "subsample": [Interval(Real, 0, 1, closed="right")],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_iter_no_change": [POSITIVE_WHOLE, None],
        "tol": [NON_NEGATIVE],
        "l2_regularization": [NON_NEGATIVE],
        "max_bins": [Interval(Integral, 2, 2**16, closed="both")],
    }
    loss: str
    n_estimators: int
    max_features: Any
    validation_fraction: float
    n_iter_no_change: int | None
    tol: float
    random_state: Any

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """The prediction after each stage."""
        return self._staged("prediction", X)

    def _fit(self, data: Data) -> Model:
        earlier = earlier_trees(self, data)
        split_seed, seeds = np.split(draw_seeds(self.random_state, 1 + self.n_estimators), [1])
        parts = self._split(data, split_seed[0])
        loss = loss_for(self.loss, getattr(self, "alpha", 0.5), parts[0])
        scoring = self.model_.scoring if earlier else loss.scoring(parts[0])
        scores = [Scores(part, loss, scoring.start) for part in parts]
        if earlier:
            for part in scores:
                part.add(earlier[0].forest)
        else:
            self.train_score_, self.validation_score_ = np.empty(0), np.empty(0)
        self._grown = Grown.joined(earlier + self._boost(scores, seeds[len(self.train_score_) :]))
        self.n_estimators_, self.n_trees_per_iteration_ = len(self.train_score_), scoring.n_totals
        self.max_features_ = count_features(self.max_features, data)
        shapes = Shapes(leaves=(self.n_estimators_, scoring.n_totals) if data.classes else (self.n_estimators_,))
        forest = replace(self._grown.forest, impurity=None)
        return Model(data.schema, forest, scoring, shapes=shapes, origin=origin_of(self))

    def _split(self, data: Data, seed: np.uint64) -> list[Data]:
        """The rows with a weight: those to learn from, then any that early stopping holds out."""
        rows = np.flatnonzero(data.weight)
        if self.n_iter_no_change is None:
            return [data if len(rows) == data.n_rows else data.take(rows)]
        labels = data.y[rows, 0] if data.classes else None
        state = int(seed) % 2**32
        parts = train_test_split(rows, test_size=self.validation_fraction, stratify=labels, random_state=state)
        return [data.take(np.sort(part)) for part in parts]

    def _boost(self, scores: list[Scores], seeds: np.ndarray) -> list[Grown]:
        """Grows stages until the held-out rows stop it, and extends the records of the losses."""
        booster, stages = Booster(self, scores[0]), []
        learned, checked = self.train_score_.tolist(), self.validation_score_.tolist()
        with progress(self, len(seeds)) as advance:
            for seed in seeds:
                stages.append(booster.stage(seed))
                learned.append(scores[0].mean_loss())
                advance(1)
                if patience := self.n_iter_no_change:
                    scores[1].add(stages[-1].forest)
                    checked.append(scores[1].mean_loss())
                    if len(checked) > patience and checked[-1] + self.tol >= max(checked[-patience - 1 : -1]):
                        break
        self.train_score_, self.validation_score_ = np.array(learned), np.array(checked)
        return stages

    def _staged(self, output: Output, X: Any) -> Iterator[np.ndarray]:
        model = self.to_model()
        forest, scoring = model.forest, model.scoring
        value = np.empty(forest.n_nodes)
        value[forest.root[forest.tree] + forest.id] = forest.value[:, 0]
        leaves = self.apply(X).reshape(-1, self.n_estimators_, scoring.n_totals)
        totals = np.array(scoring.start)
        for stage, roots in enumerate(forest.root.reshape(self.n_estimators_, -1)):
            totals = totals + value[roots + leaves[:, stage]]
            yield shaped(model, output, scoring.finish(output, totals.copy()))


class GradientBoostingClassifier(Classifier, _GradientBoosting):
    """Boosted trees for the log loss, with one tree a stage for two classes and one for each class otherwise.

    It takes the parameters of scikit-learn's, those that `DecisionTreeClassifier` adds, and:

    l2_regularization
        Added to the curvature of each leaf, which shrinks the light ones.
    max_bins
        The most values, or categories, that a column is reduced to.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_GradientBoosting._parameter_constraints,
        "loss": [StrOptions({"log_loss"})],
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        random_state: Any = None,
        max_features: float | str | None = None,
        verbose: int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        l2_regularization: float = 0.0,
        max_bins: int = 255,
        class_weight: Any = None,
        monotonic_cst: Any = None,
        growth: str = "auto",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds of the second of two classes, or else a score for each class."""
        return self._answer("raw", X)

    def staged_decision_function(self, X: Any) -> Iterator[np.ndarray]:
        """`decision_function` after each stage."""
        return self._staged("raw", X)

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """`predict_proba` after each stage."""
        return self._staged("proba", X)


class GradientBoostingRegressor(Regressor, _GradientBoosting):
    """Boosted trees for the squared, absolute, Huber or quantile loss. See `GradientBoostingClassifier`."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_GradientBoosting._parameter_constraints,
        "loss": [StrOptions({"squared_error", "absolute_error", "huber", "quantile"})],
        "alpha": [Interval(Real, 0, 1, closed="neither")],
    }

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        alpha: float = 0.9,
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        random_state: Any = None,
        max_features: float | str | None = None,
        verbose: int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        l2_regularization: float = 0.0,
        max_bins: int = 255,
        monotonic_cst: Any = None,
        growth: str = "auto",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())
