"""How a forest is grown, scored out of bag, and taken apart."""

import warnings
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.metrics import r2_score
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from ..model import Model, Scoring
from .bagging import Bootstrap
from .base import Classifier, Regressor, mean_model
from .chance import draw_seeds
from .criteria import CLASSIFICATION_CRITERIA, CRITERIA, REGRESSION_CRITERIA, Criterion
from .data import Data
from .grower import Sample, grow
from .grown import Grown
from .held_out import reached
from .level import Finder, Limits
from .parameters import ENSEMBLE, IMPURITY, POSITIVE_WHOLE, SHARE, count_features, earlier_trees, limits_of
from .progress import progress
from .search import exact_finder
from .trees import Cart, DecisionTreeClassifier, DecisionTreeRegressor

# Trees grow together until their levels have about this many rows, which spreads the cost of each NumPy call.
_BATCH_ROWS = 2**19
_BATCH_TREES = 25


@dataclass(frozen=True, eq=False)
class _Job:
    """All that a worker needs to grow trees from their seeds."""

    finder: Finder
    criterion: Criterion
    limits: Limits
    weight: np.ndarray
    bootstrap: Bootstrap | None
    ccp_alpha: float

    def grow(self, seeds: np.ndarray) -> Grown:
        samples = [self.bootstrap.sample(seed) if self.bootstrap else Sample.of(self.weight, seed) for seed in seeds]
        return grow(self.finder, self.criterion, self.limits, samples).cost_complexity_pruned(self.ccp_alpha)


class _Forest(Cart):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **ENSEMBLE,
        **IMPURITY,
        "bootstrap": ["boolean"],
        "oob_score": ["boolean", callable],
        "max_samples": [POSITIVE_WHOLE, SHARE, None],
        "n_jobs": [Integral, None],
    }
    _splitter: ClassVar[str]
    n_estimators: int
    bootstrap: bool
    oob_score: Any
    max_samples: float | None
    n_jobs: int | None
    _seeds: np.ndarray

    @property
    def estimators_(self) -> list[Any]:
        """Each tree as a fitted ``DecisionTreeClassifier`` or ``DecisionTreeRegressor``."""
        model = self.to_model()
        if not self._trees:
            self._trees += [self._tree(self._grown.tree(number), model) for number in range(model.forest.n_trees)]
        return self._trees

    @property
    def estimators_samples_(self) -> list[np.ndarray]:
        """The rows that each tree drew, with repeats."""
        check_is_fitted(self)
        draws = (self._bootstrap.counts(seed) if self._bootstrap else 1 for seed in self._seeds)
        return [np.arange(self._n_rows).repeat(counts) for counts in draws]

    def decision_path(self, X: Any) -> tuple[sparse.csr_matrix, np.ndarray]:
        """The `decision_path` of all trees side by side, and the column at which each starts and the last stops."""
        paths = [tree.tree_.paths(leaves) for tree, leaves in zip(self.estimators_, self.apply(X).T, strict=True)]
        return sparse.hstack(paths, format="csr"), np.cumsum([0, *(path.shape[1] for path in paths)])

    def _fit(self, data: Data) -> Model:
        job, parts = self._job(data), earlier_trees(self, data)
        seeds = draw_seeds(self.random_state, self.n_estimators)
        if parts:
            seeds[: len(self._seeds)] = self._seeds
        new = seeds[len(self._seeds) :] if parts else seeds
        # The batches depend on the data alone, so any `n_jobs` gives the same model.
        size = int(np.clip(_BATCH_ROWS // data.n_rows, 1, _BATCH_TREES))
        calls = (delayed(job.grow)(new[start : start + size]) for start in range(0, len(new), size))
        with progress(self, len(new)) as advance:
            for part in Parallel(self.n_jobs, return_as="generator")(calls):
                parts.append(part.with_ordinal_sets(data))
                advance(part.forest.n_trees)
        self._grown, self._seeds, self._trees = Grown.joined(parts), seeds, list[Any]()
        self._bootstrap, self._n_rows = job.bootstrap, data.n_rows
        model = mean_model(self, data, self._grown.forest)
        if self.oob_score and job.bootstrap:
            self._score_out_of_bag(data, job.bootstrap)
        return replace(model, shapes=replace(model.shapes, leaves=(self.n_estimators,)))

    def _job(self, data: Data) -> _Job:
        balanced = getattr(self, "class_weight", None) == "balanced_subsample"
        if not self.bootstrap and self.max_samples is not None:
            raise ValueError("max_samples cannot be set if bootstrap=False")
        if not self.bootstrap and self.oob_score:
            raise ValueError("Out of bag estimation only available if bootstrap=True")
        criterion, limits = CRITERIA[self.criterion](data), limits_of(self, data)
        n_features = count_features(self.max_features, data)
        finder = exact_finder(data, n_features, self._splitter == "random", criterion.additive)
        bootstrap = Bootstrap(data, self.max_samples, balanced) if self.bootstrap else None
        return _Job(finder, criterion, limits, data.weight, bootstrap, self.ccp_alpha)

    def _score_out_of_bag(self, data: Data, bootstrap: Bootstrap) -> None:
        totals, votes = np.zeros((data.n_rows, self._grown.forest.width)), np.zeros((data.n_rows, 1))
        for number, seed in enumerate(self._seeds):
            rows, tree = np.flatnonzero(bootstrap.counts(seed) == 0), self._grown.tree(number).forest
            if rows.size:
                totals[rows] += tree.value[reached(tree, data.take(rows))[:, 0]]
                votes[rows] += 1
        scored = votes[:, 0] > 0
        if not scored.all():
            message = "Some inputs do not have OOB scores, since every tree drew them. Use more trees."
            warnings.warn(message, UserWarning, stacklevel=4)
        with np.errstate(invalid="ignore"):
            predicted = self._keep_out_of_bag(totals / votes, data)
        metric = self.oob_score if callable(self.oob_score) else _accuracy if data.classes else r2_score
        pairs = (values[scored] if data.y.shape[1] > 1 else values[scored, 0] for values in (data.y, predicted))
        self.oob_score_ = metric(*pairs) if scored.any() else np.nan

    def _keep_out_of_bag(self, means: np.ndarray, data: Data) -> np.ndarray:
        """Sets the attribute for these scores, and returns the predictions that they make."""
        if not data.classes:
            self.oob_prediction_ = means if means.shape[1] > 1 else means[:, 0]
            return means
        outputs = np.split(means, np.cumsum([*map(len, data.classes)])[:-1], axis=1)
        self.oob_decision_function_ = outputs if len(outputs) > 1 else outputs[0]
        return np.stack([proba.argmax(axis=1) for proba in outputs], axis=1)

    def _tree(self, grown: Grown, model: Model) -> Any:
        tree = DecisionTreeClassifier() if model.scoring.decision else DecisionTreeRegressor()
        shared = tree.get_params().keys() & self.get_params().keys() - {"class_weight", "random_state"}
        tree.set_params(splitter=self._splitter, **{name: getattr(self, name) for name in shared})
        learned = ("n_features_in_", "n_outputs_", "feature_names_in_", "classes_", "n_classes_")
        tree._store({name: getattr(self, name) for name in learned if hasattr(self, name)})
        scoring = Scoring.mean(1, grown.forest.width, model.scoring.decision.classes if model.scoring.decision else ())
        shapes = replace(model.shapes, leaves=None)
        tree._adopt(grown, replace(model, forest=grown.forest, scoring=scoring, shapes=shapes))
        return tree


def _accuracy(y: np.ndarray, predicted: np.ndarray) -> float:
    """A row with several outputs is right if all are."""
    return float((y == predicted).reshape(len(y), -1).all(axis=1).mean())


class ForestClassifier(Classifier, _Forest):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_Forest._parameter_constraints,
        "criterion": [StrOptions(set(CLASSIFICATION_CRITERIA))],
        "class_weight": [dict, list, StrOptions({"balanced", "balanced_subsample"}), None],
    }

    def _class_weight(self) -> Any:
        if super()._class_weight() != "balanced_subsample":
            return super()._class_weight()
        # With a bootstrap, each sample weighs its own classes.
        return None if self.bootstrap else "balanced"


class ForestRegressor(Regressor, _Forest):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_Forest._parameter_constraints,
        "criterion": [StrOptions(set(REGRESSION_CRITERIA))],
    }
