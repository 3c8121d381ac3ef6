"""What every estimator shares: reading data, and predicting through its `Model`."""

from abc import ABCMeta, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, column_or_1d, get_tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted

from ..model import Forest, Model, Output, Scoring, Shapes
from ..model.features import Feature
from ..model.importance import gains, importances
from .data import Data, checked_table, read_data, read_weights


class Estimator(BaseEstimator, metaclass=ABCMeta):
    """A subclass writes `_fit`. The parameters ``categorical_features`` and ``class_weight`` work if it has them."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {}
    # The type in which the trainer sees X.
    _dtype: ClassVar[type] = np.float32

    @abstractmethod
    def _fit(self, data: Data) -> Model: ...

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns from ``X``, of shape (rows, columns), which may hold text, categories and missing values."""
        self._validate_params()
        data = self._read(X, y, sample_weight)
        self.model_ = self._fit(data)
        self._describe(data)
        return self

    def to_model(self) -> Model:
        """The fitted model, which every target is generated from."""
        check_is_fitted(self, "model_")
        return self.model_

    def predict(self, X: Any) -> np.ndarray:
        """The label or the value of each row: shape (rows,), or (rows, outputs)."""
        return self._answer("prediction", X)

    def apply(self, X: Any) -> np.ndarray:
        """The id of the leaf that each row reaches: shape (rows,), or (rows, trees) for an ensemble."""
        return self._answer("leaves", X).astype(np.intp)

    @property
    def n_features_(self) -> int:
        return self.n_features_in_

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the gain of all splits. A linear combination shares its gain among its terms."""
        model = self.to_model()
        return importances(model, gains(model))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _store(self, arguments: dict[str, Any]) -> None:
        """Sets attributes, such as a constructor's ``locals()``, which scikit-learn wants kept unchanged."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        categorical = getattr(self, "categorical_features", None)
        classify = isinstance(self, Classifier)
        data = read_data(X, y, sample_weight, classify=classify, categorical=categorical, dtype=self._dtype)
        if np.asarray(y).ndim > 1 and not get_tags(self).target_tags.multi_output:
            column_or_1d(y, warn=True)
        return data

    def _describe(self, data: Data) -> None:
        self.n_features_in_, self.n_outputs_ = data.n_columns, data.y.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if data.schema.named:
            self.feature_names_in_ = np.array(data.schema.names, object)

    def _answer(self, output: Output, X: Any) -> Any:
        return self.to_model().answer(output, self._table(X))

    def _table(self, X: Any) -> Any:
        expected = self.to_model().n_inputs
        table = checked_table(X)
        if table.names is None and table.n_columns != expected:
            name = type(self).__name__
            raise ValueError(f"X has {table.n_columns} features, but {name} is expecting {expected} features as input.")
        return table


class Classifier(ClassifierMixin, Estimator):
    def predict_proba(self, X: Any) -> Any:
        """Shape (rows, classes), in the order of ``classes_``; a list of those for several outputs."""
        return self._answer("proba", X)

    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba`."""
        proba = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return [np.log(part) for part in proba] if isinstance(proba, list) else np.log(proba)

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        data = super()._read(X, y, sample_weight)
        if (class_weight := self._class_weight()) is None:
            return data
        labels = np.stack([classes[codes] for classes, codes in zip(data.classes, data.y.T, strict=True)], axis=1)
        weight = data.weight * compute_sample_weight(class_weight, labels)
        return replace(data, weight=read_weights(weight, data.n_rows))

    def _class_weight(self) -> Any:
        return getattr(self, "class_weight", None)

    def _describe(self, data: Data) -> None:
        super()._describe(data)
        several = len(data.classes) > 1
        self.classes_ = list(data.classes) if several else data.classes[0]
        self.n_classes_ = np.array([*map(len, data.classes)]) if several else len(data.classes[0])


class Regressor(RegressorMixin, Estimator):
    """Predicts numbers."""


def mean_model(estimator: Estimator, data: Data, forest: Forest, features: Sequence[Feature] = ()) -> Model:
    """The model that averages its trees, whose nodes hold class fractions or predicted values."""
    scoring = Scoring.mean(forest.n_trees, forest.width, data.classes)
    shapes = Shapes(proba_per_label=len(data.classes) > 1)
    return Model(data.schema, forest, scoring, tuple(features), shapes, origin_of(estimator))


def origin_of(estimator: Estimator) -> str:
    return f"treecompile {type(estimator).__name__}"
